"""The plan search: branch and bound for many rows at once, with bounds from the circuit.

Every row's open branches are in one batch, and one alternative is a batch of one. Where it is complete and one pass
settles it, ``plans.at_once`` makes that same pass without the arrays.

- ``actions`` branches on taking an action or ruling it out, and hands over each set that may be worth taking.
- ``sharing`` bounds those nodes. Each open action's cost is shared among the inputs that it moves, each input may buy
  its part alone, and one pass gives the cheapest such plan. The shares then move towards the parts that were bought,
  which raises the bound.
- ``branching`` and ``passes`` find, for a set of actions, the lightest direct moves in one case, which bounds the plans
  that work in all. A plan that fails gives way to that of a harder case. Otherwise its branch is split, as in Lawler's
  method for the k best solutions. The same split rules out a forbidden combination, or all plans that contain an
  earlier one.
- ``all_cases`` solves a branch on a monotone tree for all its cases at once, from the inputs up. Rows with very many
  cases, or that keep being split, use it.
- ``checks`` judges all rows' plans in every case, straight from the rules. Where the unknown inputs act monotonely, the
  worst and the best case often decide. The other plans go through the joint pass together, which names the least
  favourable failing case.

Nothing here needs monotone rules; they only save work. Where a circuit has over 20,000 rows and only actions move
inputs, the bound uses a small one that ignores links (``circuit.loose``). All sets of actions that could tie are tried,
so a row's plan does not depend on the rest of its table.
"""
