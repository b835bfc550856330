"""Compiling a model into a circuit, and the passes over it that find the cheapest plans.

Eliminating a model's attributes one by one, and keeping only the combinations that the rules allow, turns it into a
circuit of sums and products whose leaves say "input i has value v". Nothing assumes that rules are monotone.

1. Order (``ordering``). Each table and each input is a factor. Nested scopes join first, which is all that a tree
   needs; the rest join greedily. Simulated annealing by tree rotations then improves large orders.
2. Join (``joins``). A join is a list of rows: left state, right state, output state.
3. Merge. From the bottom up, states with the same rows merge. From the top down, states that lead nowhere go, and
   states that are used alike merge. A hash proposes each merge, and a comparison row by row confirms it.
4. Lay out (``passes``). States are numbered level by level, so that a pass is a few array operations for each level.

The roots are the combinations of the goal and the aggregates in ``keep`` and ``require``.

A weight packs three whole numbers: the cost, the number of changes, and the free steps taken beyond need. Sums of
weights are exact, and their order is the order of plans. A table's rows pass together in blocks, in the narrowest
integer type that cannot overflow, and break ties just as a single query does. A cap on changes is first ignored. Only
if the lightest plan breaks it, and some plan does not, is the circuit expanded to count changes.
"""
