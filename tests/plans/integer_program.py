"""A whole question as one integer program for HiGHS, with a copy of the rules for each case.

It takes prices from the oracle's reading of the scenario, and shares no code with the search or the solver.
"""

import math
from itertools import combinations, product

import numpy as np
from scipy import optimize, sparse

from tests.oracle import Oracle


class Terms(Oracle):
    """The oracle, without trying any plan."""

    def all_trials(self):
        return ()


class IntegerProgram:
    def __init__(self, terms):
        self.terms, self.costs, self.rows = terms, [], []
        model, scenario = terms.model, terms.scenario
        actions = {action["name"]: action for action in scenario.get("action", ())}
        self.taken = {name: self.action(action) for name, action in actions.items()}
        for name, action in actions.items():
            for other in action.get("needs", ()):
                self.add([self.taken[name]], [self.taken[other]], -1, 0)
            for other in action.get("excludes", ()):
                self.add([self.taken[name], self.taken[other]], [], 0, 1)
        self.picks = {node: self.options(node, actions.values()) for node in model.inputs}
        direct = [column for picks in self.picks.values() for column, move, _ in picks if move]
        self.changes = [*self.taken.values(), *direct]
        self.add(self.changes, [], 0, scenario.get("max_changes", math.inf))
        for combination in scenario.get("forbid", ()):
            hits = [
                column
                for node in map(model.find, combination)
                for column, _, ends in self.picks[node]
                if any(node.scale.values[end] in combination[node.name] for end in ends.values())
            ]
            self.add(hits, [], 0, len(combination) - 1)
        for (_, inputs, rules), today in zip(terms.cases, terms.today, strict=True):
            self.copy(inputs, rules, today)

    def variable(self, cost=0):
        self.costs.append(float(cost))
        return len(self.costs) - 1

    def add(self, plus, minus, low, high):
        self.rows.append((plus, minus, low, high))

    def action(self, action):
        offered = self.terms.may_take([action | {"needs": ()}])
        column = self.variable(self.terms.action_cost(action) if offered else 0)
        self.add([column], [], 0, offered)
        return column

    def options(self, node, actions):
        """A variable for each set of the actions that move this input, with each direct move that may follow."""
        movers = [action for action in actions if node.name in (*action.get("set", ()), *action.get("steps", ()))]
        subsets = (subset for size in range(len(movers) + 1) for subset in combinations(movers, size))
        picks = [
            (self.variable(move[1] if move else 0), subset, move, ends)
            for subset in subsets
            for move, ends in self.terms.choices(node, subset)
        ]
        self.add([pick[0] for pick in picks], [], 1, 1)
        for action in movers:
            self.add([pick[0] for pick in picks if action in pick[1]], [self.taken[action["name"]]], 0, 0)
        return [(column, move, ends) for column, _, move, ends in picks]

    def copy(self, inputs, rules, today):
        model, having = self.terms.model, {}
        for (node, picks), start in zip(self.picks.items(), inputs, strict=True):
            having[node.index] = [[c for c, _, ends in picks if ends[start] == v] for v in range(len(node.scale))]
        for node in (node for node in model.order if node.children):
            rows = list(product(*map(range, node.rules.shape)))
            fired = self.one_of(rows, node.arguments, having)
            results = [rules[node.index, row] for row in range(len(rows))]
            having[node.index] = [
                [column for column, result in zip(fired, results, strict=True) if result == value]
                for value in range(len(node.scale))
            ]
        scenario = self.terms.scenario
        kept = {self.terms.goal, *map(model.find, (*scenario.get("keep", ()), *scenario.get("require", ())))}
        indices, ends = [node.index for node in kept], product(*(range(len(node.scale)) for node in kept))
        self.one_of([e for e in ends if self.terms.accepts(today, dict(zip(indices, e, strict=True)))], indices, having)

    def one_of(self, rows, indices, having):
        """A variable for each of ``rows``, which are the values that these attributes may have together."""
        columns = [self.variable() for _ in rows]
        for place, index in enumerate(indices):
            for value, holding in enumerate(having[index]):
                self.add([c for c, row in zip(columns, rows, strict=True) if row[place] == value], holding, 0, 0)
        return columns

    def least_cost(self):
        """0 if nothing needs to change, and infinite if there is no plan."""
        matrix = sparse.lil_array((len(self.rows), len(self.costs)))
        for number, (plus, minus, *_) in enumerate(self.rows):
            matrix[number, plus], matrix[number, minus] = 1, -1
        rows = optimize.LinearConstraint(matrix.tocsc(), *np.array([row[2:] for row in self.rows], float).T)
        idle = np.ones(len(self.costs))
        idle[self.changes] = 0
        for upper in (idle, 1):
            bounds, gap = optimize.Bounds(0, upper), {"mip_rel_gap": 0}
            result = optimize.milp(self.costs, constraints=rows, integrality=1, bounds=bounds, options=gap)
            assert result.status in (0, 2)
            if result.status == 0:
                return result.fun
        return math.inf
