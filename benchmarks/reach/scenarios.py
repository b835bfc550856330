"""Catalogues of actions, and tables with gaps, beside HiGHS: ``python -m benchmarks.reach.scenarios``.

All times are processor time, and means. HiGHS is timed on its solves alone, on the first rows that need one, and
every cost that it finds is compared with ours. For gaps it gets only the worst case. A single question is timed
straight after HiGHS's solve of the same row, when the caches are cold.
"""

import math
import random
import statistics
import time
from functools import partial

import polars as pl

import tiltpoint
from benchmarks.common import catalogue, duration, load, print_rows, random_starts, times
from benchmarks.reach.peers import Highs, HighsWithActions, at_least

SEED = 2027
ROWS, ROWS_WITH_GAPS = 200, 10_000
CATALOGUES = [("masc2", 12), ("masc2", 30), ("masc2", 60), ("dexifruits", 30), ("agrifood_full", 60)]
"""The search was not tuned on the last model, nor on this seed."""
SOLVES = {"masc2": 40, "dexifruits": 15, "agrifood_full": 15}


def with_gaps(starts, share, seed):
    rng = random.Random(seed)
    return [{name: None if rng.random() < share else value for name, value in start.items()} for start in starts]


def spent(work):
    started = time.process_time()
    result = work()
    return time.process_time() - started, result


def compared(model, starts, scenario, pose, solves, *, exact=True):
    """The cells of one line. Unless ``exact``, HiGHS solves a part of the question, and so gives a lower bound."""
    goal, frame = model.goal(), pl.DataFrame(starts, dict.fromkeys(starts[0], pl.String))
    ask = partial(tiltpoint.reach_all, model, frame, scenario=scenario)
    costs = ask()["cost"].fill_null(math.inf)
    row = statistics.median(spent(ask)[0] for _ in range(3)) / len(starts)
    theirs, ours = [], []
    for start, cost in zip(starts, costs, strict=True):
        worst = {node.name: start[node.name] or node.scale.values[node.scale.worst_first[0]] for node in model.inputs}
        today = tiltpoint.evaluate(model, worst)[goal.name]
        if today == goal.scale.values[goal.scale.worst_first[-1]]:
            continue
        seconds, least = spent(pose(worst, {goal: at_least(goal, today, scenario.to)}))
        alone, advice = spent(partial(tiltpoint.reach, model, start, scenario=scenario))
        least = math.inf if least is None else least
        if not advice.proven or advice.cost != cost or cost < least or (exact and cost != least):
            raise AssertionError(f"The costs differ for {start}.")
        theirs.append(seconds)
        ours.append(alone)
        if len(theirs) == solves:
            break
    highs = statistics.mean(theirs)
    return duration(highs), *(f"{duration(each)} ({times(highs / each)})" for each in (row, statistics.mean(ours)))


def lines():
    for name, count in CATALOGUES:
        model = load(name)
        actions = catalogue(model, count, SEED)
        pose, starts = HighsWithActions(model, model.goal(), actions).posed, random_starts(model, ROWS, SEED)
        for to in ("better", "best"):
            scenario = tiltpoint.Scenario(to=to, action=actions, default_cost=math.inf)
            yield f"`{name}`, {count} actions", to, *compared(model, starts, scenario, pose, SOLVES[name])
    for name, share in (("masc2", 0.05), ("masc2", 0)):
        model = load(name)
        starts = with_gaps(random_starts(model, ROWS_WITH_GAPS, SEED), share, SEED + 1)
        pose = partial(partial, Highs(model, model.goal()).solve)
        for to in ("better", "best"):
            cells = compared(model, starts, tiltpoint.Scenario(to=to), pose, 100, exact=to == "best" or not share)
            yield f"`{name}`, {share:.0%} of cells empty", to, *cells


def empty_rows():
    model = load("masc2")
    for to in ("better", "best"):
        seconds, advice = spent(partial(tiltpoint.reach, model, dict.fromkeys(n.name for n in model.inputs), to=to))
        yield to, duration(seconds), advice.status


def main():
    print_rows(["Table", "To", "HiGHS", "A row", "One question"], lines())
    print_rows(["An empty `masc2` row, to", "Time", "Status"], empty_rows())


if __name__ == "__main__":
    main()
