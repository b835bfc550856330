"""The cheapest-change question as a plain integer program, for HiGHS and for CP-SAT.

There is a 0/1 variable for each value, and one for each rule, whose sums match those of its arguments and of
its result. Both are built once for a model; a solve only sets the objective and the bounds.
"""

import numpy as np
from scipy import optimize, sparse


def at_least(node, value, to=None):
    """The indices of ``value`` and all above it; or, with ``to``, of the "better" ones or the "best"."""
    ranks = node.scale.ranks
    least = len(ranks) - 1 if to == "best" else ranks[node.scale.index(value)] + (to == "better")
    return [index for index, rank in enumerate(ranks) if rank >= least]


class Program:
    """The constraints that the rules below ``tops`` put on the attributes' values."""

    def __init__(self, model, *tops):
        self.model = model
        cone = model.cone(*tops)
        self.first = {}
        self.values = 0
        for node in cone:
            self.first[node.index] = self.values
            self.values += len(node.scale)
        self.inputs = [node for node in cone if node.is_input]
        self.width = self.values
        self.equations = [(list(self.columns(node)), None) for node in self.inputs]
        for node in cone:
            if node.rules is not None:
                rows, results = np.nonzero(node.rules.allowed)
                parts = (*np.unravel_index(rows, node.rules.shape), results)
                for index, held in zip((*node.arguments, node.index), parts, strict=True):
                    for value, column in enumerate(self.columns(model.nodes[index])):
                        self.equations.append(((self.width + np.flatnonzero(held == value)).tolist(), column))
                self.width += len(rows)

    def columns(self, node):
        return range(self.first[node.index], self.first[node.index] + len(node.scale))

    def question(self, start, accepted, prices=None):
        """The objective, the upper bounds, and which variables stand for a change.

        ``start`` holds value names, ``accepted`` the value indices that some nodes may take, and ``prices``
        the cost per step of some inputs.
        """
        cost, upper, moved = np.zeros(self.width), np.ones(self.width), np.zeros(self.width)
        for node in self.inputs:
            distance = np.abs(np.arange(len(node.scale)) - node.scale.values.index(start[node.name]))
            price = (prices or {}).get(node.name, 1)
            moved[self.columns(node)] = distance > 0
            if price == np.inf:
                upper[self.columns(node)] = distance == 0
            else:
                cost[self.columns(node)] = price * (distance if node.scale.ordered else distance > 0)
        for node, values in accepted.items():
            upper[self.columns(node)] *= np.isin(np.arange(len(node.scale)), values)
        return cost, upper, moved


class Highs(Program):
    def __init__(self, model, *tops):
        super().__init__(model, *tops)
        matrix = sparse.lil_array((len(self.equations), self.width))
        for row, (terms, total) in enumerate(self.equations):
            matrix[row, terms] = 1
            if total is not None:
                matrix[row, total] = -1
        sums = [total is None for _, total in self.equations]
        self.constraint = optimize.LinearConstraint(matrix.tocsc(), sums, sums)

    def solve(self, start, accepted, prices=None, max_changes=None):
        """The least cost, or ``None`` if there is no plan."""
        cost, upper, moved = self.question(start, accepted, prices)
        cap = [] if max_changes is None else [optimize.LinearConstraint(moved, 0, max_changes)]
        return least_cost(cost, [self.constraint, *cap], np.arange(self.width) < self.values, optimize.Bounds(0, upper))


class HighsWithActions(Highs):
    """Only ``actions``, each with ``steps`` on ascending or descending scales, move the inputs.

    Each has a 0/1 variable. An input's rank is its start plus the steps taken, except at an end of its scale.
    """

    def __init__(self, model, goal, actions):
        super().__init__(model, goal)
        self.actions = actions
        matrix = sparse.hstack([self.constraint.A, sparse.csc_array((len(self.equations), len(actions)))])
        self.constraint = optimize.LinearConstraint(matrix.tocsc(), self.constraint.lb, self.constraint.ub)

    def posed(self, start, accepted):
        """A function that solves the question, giving the least cost or ``None``."""
        _, upper, _ = self.question(start, accepted)
        matrix, lower = sparse.lil_array((2 * len(self.inputs), self.width + len(self.actions))), []
        for number, node in enumerate(self.inputs):
            steps = np.array([action["steps"].get(node.name, 0) for action in self.actions])
            ranks, top = np.array(node.scale.ranks), len(node.scale) - 1
            now = ranks[node.scale.index(start[node.name])]
            low, high = now + steps[steps < 0].sum(), now + steps[steps > 0].sum()
            upper[self.columns(node)] = (low <= ranks) & (ranks <= high)
            # At an end of the scale, the sum may lie anywhere beyond it.
            most, least = np.where(ranks == top, max(high, top), ranks), np.where(ranks == 0, min(low, 0), ranks)
            matrix[2 * number, self.columns(node)], matrix[2 * number, self.width :] = most, -steps
            matrix[2 * number + 1, self.columns(node)], matrix[2 * number + 1, self.width :] = -least, steps
            lower += now, -now
        cost = np.append(np.zeros(self.width), [action["cost"] for action in self.actions])
        constraints = [self.constraint, optimize.LinearConstraint(matrix.tocsc(), lower, np.inf)]
        whole = (np.arange(len(cost)) < self.values) | (np.arange(len(cost)) >= self.width)
        bounds = optimize.Bounds(0, np.append(upper, np.ones(len(self.actions))))
        return lambda: least_cost(cost, constraints, whole, bounds)


def least_cost(cost, constraints, whole, bounds):
    result = optimize.milp(cost, constraints=constraints, integrality=whole, bounds=bounds, options={"mip_rel_gap": 0})
    if result.status not in (0, 2):
        raise RuntimeError(result.message)
    return None if result.status == 2 else round(result.fun, 4)


class CpSat(Program):
    def __init__(self, model, *tops):
        from ortools.sat.python import cp_model

        super().__init__(model, *tops)
        self.program = cp_model.CpModel()
        self.variables = [self.program.new_bool_var("") for _ in range(self.width)]
        for terms, total in self.equations:
            others = [] if total is None else [~self.variables[total]]
            self.program.add_exactly_one([self.variables[term] for term in terms] + others)

    def solve(self, start, accepted, time_limit=np.inf):
        """The least number of steps, or ``None`` if there is no plan or no proof in time."""
        from ortools.sat.python import cp_model

        cost, upper, _ = self.question(start, accepted)
        program = self.program.clone()
        program.add_bool_and([~self.variables[column] for column in np.flatnonzero(upper == 0)])
        program.minimize(sum(int(cost[column]) * self.variables[column] for column in np.flatnonzero(cost)))
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        solver.parameters.max_time_in_seconds = time_limit
        return solver.objective_value if solver.solve(program) == cp_model.OPTIMAL else None
