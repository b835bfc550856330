"""Programmes on MASC 2, beside ``reach_all`` and beside one integer program over all rows.

    python -m benchmarks.programme.speed

Times are processor times. Rows are random, and sizes are log-normal hectares to two decimals. The budget is a third
of what buys everything. HiGHS is timed on its solve alone, and is asked only for the gain, not for the least spending.
"""

import time
import warnings

import numpy as np
import polars as pl
from scipy import optimize, sparse

import tiltpoint
from benchmarks.common import catalogue, duration, load, print_rows, random_starts, times
from benchmarks.reach.peers import Highs
from benchmarks.reach.scenarios import with_gaps

PEER_SECONDS = 60


def table(model, rows, seed, gaps=0):
    rng = np.random.default_rng(seed)
    return pl.DataFrame(with_gaps(random_starts(model, rows, seed), gaps, seed)).with_columns(
        ha=rng.lognormal(3.5, 0.8, rows).round(2), zone=rng.choice(list("ABCDE"), rows, p=[0.4, 0.3, 0.1, 0.1, 0.1])
    )


def prices(model, seed):
    rng = np.random.default_rng(seed)
    return {node.name: int(rng.integers(20, 301)) for node in model.inputs}


def spent(work, repeats=3):
    seconds = []
    for _ in range(repeats):
        started, result = time.process_time(), work()
        seconds.append(time.process_time() - started)
    return min(seconds), result


def a_third(model, frame, **options):
    return round(tiltpoint.programme(model, frame, budget=1e15, **options).cost / 3)


def beside_reach_all(model):
    priced, actions = {"cost": prices(model, 7)}, {"action": catalogue(model, 12, 7), "default_cost": np.inf}
    sized = {"size": "ha"}
    for name, rows, gaps, scenario, terms in (
        ("Plain steps", 30_000, 0, {}, {}),
        ("Plain steps, sizes", 30_000, 0, {}, sized),
        ("Prices, sizes", 30_000, 0, priced, sized),
        (
            "Prices, sizes, 5 groups of 15% to 25%",
            30_000,
            0,
            priced,
            sized | {"by": "zone", "min_share": 0.15, "max_share": 0.25},
        ),
        ("Prices, sizes, 5% of cells empty", 3000, 0.05, priced, sized),
        ("12 actions, sizes", 3000, 0, actions, sized),
    ):
        frame = table(model, rows, 11, gaps)
        budget = a_third(model, frame, **scenario, size=terms.get("size"))
        reach, _ = spent(lambda: tiltpoint.reach_all(model, frame, **scenario))  # noqa: B023
        ours, found = spent(lambda: tiltpoint.programme(model, frame, budget=budget, **scenario, **terms), 2)  # noqa: B023
        yield name, f"{rows:,}", duration(reach), duration(ours), times(ours / reach), found.status


def one_program(model, frame, budget, costs, size):
    """The seconds, the gain found, and the bound on it."""
    goal = model.goal()
    peer, ranks = Highs(model, goal), np.array(goal.scale.ranks)
    today = tiltpoint.evaluate_all(model, frame)[goal.name]
    gain, cost = np.zeros((2, len(frame), peer.width))
    for row, start in enumerate(frame.to_dicts()):
        area = start[size] if size else 1
        cost[row] = peer.question(start, {}, costs)[0] * area
        gain[row, peer.columns(goal)] = (ranks - ranks[goal.scale.index(today[row])]) * area
    sums = np.tile(peer.constraint.lb, len(frame))
    constraints = [
        optimize.LinearConstraint(sparse.block_diag([peer.constraint.A] * len(frame)), sums, sums),
        optimize.LinearConstraint(cost.ravel(), 0, budget),
    ]
    whole, options = (
        np.tile(np.arange(peer.width) < peer.values, len(frame)),
        {"mip_rel_gap": 0, "time_limit": PEER_SECONDS},
    )
    seconds, result = spent(
        lambda: optimize.milp(
            -gain.ravel(), constraints=constraints, integrality=whole, bounds=(0, 1), options=options
        ),
        1,
    )
    return seconds, -(result.fun or 0), -(result.mip_dual_bound or -np.inf)


def beside_highs(model):
    for name, rows, costs, size in (
        ("Prices, sizes", 4, prices(model, 3), "ha"),
        ("Plain steps", 200, None, None),
        ("Prices, sizes", 200, prices(model, 3), "ha"),
    ):
        frame = table(model, rows, 5)
        budget = a_third(model, frame, cost=costs, size=size)
        ours, found = spent(lambda: tiltpoint.programme(model, frame, budget=budget, cost=costs, size=size))  # noqa: B023
        theirs, gain, bound = one_program(model, frame, budget, costs, size)
        assert found.proven
        assert gain - 1e-4 <= found.gain <= bound + 1e-4
        ended = bound - gain < (0.01 if size else 1)
        said = f"{gain:g}" if ended else f"{gain:g} to {bound:g}, unfinished"
        yield (
            name,
            rows,
            duration(ours),
            duration(theirs),
            "over " * (not ended) + times(theirs / ours),
            found.gain,
            said,
        )


def main():
    warnings.simplefilter("ignore", tiltpoint.InputWarning)
    model = load("masc2")
    print_rows(["Scenario", "Rows", "`reach_all`", "`programme`", "Ratio", "Status"], beside_reach_all(model))
    print_rows(["Scenario", "Rows", "`programme`", "HiGHS", "Ratio", "Gain", "HiGHS's gain"], beside_highs(model))


if __name__ == "__main__":
    main()
