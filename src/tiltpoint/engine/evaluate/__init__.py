"""Evaluating alternatives: by look-up where all is known, and by weights where it is not.

One pass (``joint``) serves ``evaluate``, the analyses, files for DEXi and the checker. It holds uncertain attributes in
independent groups, each a list of the combinations of values that are possible together, with weights. At each
aggregate it joins the arguments' groups, fires the rules, and merges the combinations that differ only in what no later
rule reads. A linked attribute stays in its group until its last reader, so it has one value everywhere.

- A method is its arithmetic (``methods``): max and × on 0 and 1 for sets, + and × for probabilities, and max and min
  for memberships.
- A table's rows pass together, and each combination belongs to one row.
- Before and after a plan, each attribute has two values. An interval rule that fires in both gives both one result.
- With ``like_dexi``, each reader gets its own copy of an argument's weights, and DEXi's ways of normalising apply.

Two cases leave the pass. One alternative first goes through the same steps in plain Python (``single``), because it
fires so few rules that NumPy's overhead would dominate; only aggregates that an uncertain attribute reaches along two
paths need the groups. And where one row's groups would pass 30 million cells, the aggregate's circuit gives its
weights.
"""
