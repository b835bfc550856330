"""Satisfiable random 3-SAT formulas. A literal is ``v + 1`` for variable ``v``, or ``-(v + 1)`` if negated."""

import numpy as np
from ortools.sat.python import cp_model

# The sizes that Reches, Gal and Kraus (2013) give for the same experiment.
VARIABLES = 100
CLAUSES = 430


def random_formula(rng, *, variables=VARIABLES, clauses=CLAUSES):
    """A row for each clause: three different variables, each negated with probability one half."""
    chosen = rng.random((clauses, variables)).argpartition(3)[:, :3] + 1
    return chosen * rng.choice([-1, 1], size=chosen.shape)


def is_satisfiable(formula):
    """Decided by a complete solver: filtering with local search would keep only formulas that suit it."""
    model = cp_model.CpModel()
    variables = [model.new_bool_var("") for _ in range(np.abs(formula).max())]
    for clause in formula.tolist():
        model.add_bool_or([variables[v - 1] if v > 0 else ~variables[-v - 1] for v in clause])
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.cp_model_presolve = False
    solver.parameters.linearization_level = 0
    return solver.solve(model) == cp_model.OPTIMAL


def satisfiable_formulas(count, *, seed):
    """The first ``count`` satisfiable formulas of a seeded stream."""
    rng = np.random.default_rng(seed)
    found = []
    while len(found) < count:
        formula = random_formula(rng)
        if is_satisfiable(formula):
            found.append(formula)
    return np.array(found)
