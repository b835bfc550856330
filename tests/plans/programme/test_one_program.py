"""A programme gains what one integer program over all rows does, with gaps, actions, fixed costs and groups."""

import math

import numpy as np
import pytest
from scipy import optimize, sparse

import tiltpoint
from tests.plans.integer_program import IntegerProgram, Terms
from tests.plans.programme.test_programme import Rising, random_case


class RisingTerms(Rising, Terms):
    pass


def most_gain(model, scenario, rows, groups, budget, most):
    """Each row has a copy of its whole question for each gain, which a 0/1 variable switches on."""
    fixed = {action["name"]: action["fixed_cost"] for action in scenario["action"]}
    gains, costs, owners, switches, lines = [], [], [], [], []
    for number, (row, size) in enumerate(rows):
        for classes in range(1, len(model.find(scenario["goal"]).scale)):
            part, first = IntegerProgram(RisingTerms(classes, model, row, scenario)), len(costs)
            costs += [*(cost * size for cost in part.costs), 0]
            for name, column in part.taken.items():
                costs[first + column] += fixed[name]
            gains += [0] * len(part.costs) + [classes * size]
            switches += [False] * len(part.costs) + [True]
            owners += [number] * (len(part.costs) + 1)
            for plus, minus, low, high in part.rows:
                terms = {first + c: 1 for c in plus} | {first + c: -1 for c in minus}
                lines.append(terms | {len(costs) - 1: -low})
                lines += [{c: -v for c, v in terms.items()} | {len(costs) - 1: high}] * (high < math.inf)
    matrix = sparse.lil_array((len(lines), len(costs)))
    for number, line in enumerate(lines):
        matrix[number, list(line)] = list(line.values())
    constraints = [
        optimize.LinearConstraint(matrix.tocsc(), 0, math.inf),
        optimize.LinearConstraint(np.eye(len(rows))[owners].T * switches, 0, 1),
        optimize.LinearConstraint([(np.array(groups)[owners] == g) * costs for g in set(groups)], -math.inf, most),
        optimize.LinearConstraint(costs, -math.inf, budget),
    ]
    options = {"mip_rel_gap": 0}
    return -optimize.milp(-np.array(gains), constraints=constraints, integrality=1, bounds=(0, 1), options=options).fun


@pytest.mark.parametrize("seed", range(20))
def test_the_gain_is_that_of_one_program(seed):
    _, model, scenario, frame, rows = random_case(seed, ["catalogue"])
    while not model.find(scenario["goal"]).scale.ordered:
        _, model, scenario, frame, rows = random_case(seed := seed + 100, ["catalogue"])
    scenario |= {"to": "better", "or_worse": False}
    found = tiltpoint.programme(model, frame, budget=10, size="ha", by="zone", max_share=0.6, scenario=scenario)
    assert found.gain == pytest.approx(most_gain(model, scenario, rows, frame["zone"].to_list(), 10, 6), abs=1e-5)
