"""How ``reach`` grows with a model's size and links: ``python -m benchmarks.reach.scaling``."""

import random
import statistics

import polars as pl

import tiltpoint
from benchmarks.common import MODELS, duration, print_rows, random_starts, timed
from benchmarks.models import generate
from benchmarks.reach.peers import CpSat
from benchmarks.reach.speed import solve_seconds
from tiltpoint.engine.compile import compiled

SEED = 2027


def measured(model, goal, starts, rows):
    """The circuit's rows, then seconds to compile, for the median query, and for a row of a table."""
    options = {"goal": goal.name, "to": "best" if goal.scale.ordered else goal.scale.values[-1]}
    compiling, circuit = timed(compiled, model, [goal])
    tiltpoint.reach(model, starts[0], **options)
    query = statistics.median(timed(tiltpoint.reach, model, start, **options)[0] for start in starts[:9])
    if circuit is None:
        return None, compiling, query, None
    frame = pl.DataFrame((starts * rows)[:rows])
    return len(circuit), compiling, query, timed(tiltpoint.reach_all, model, frame, **options)[0] / rows


def cells(size, *seconds):
    return "solver" if size is None else f"{size:,}", *("" if each is None else duration(each) for each in seconds)


def shared_models():
    for path in sorted(MODELS.glob("*.dxi")):
        model = tiltpoint.load(path)
        finished = [node for node in model.order if node.children and node.index not in model.faults]
        if finished:
            goal = max(finished, key=lambda node: len(model.cone(node)))
            starts = random_starts(model, 1000, SEED)
            yield f"`{path.stem}`", len(model.inputs_of(goal)), *cells(*measured(model, goal, starts, 1000))


def generated(shapes):
    """Starts are low or medium throughout, so that plans are long."""
    for inputs, links in shapes:
        model, rng = generate(inputs, links=links, seed=SEED), random.Random(SEED)
        starts = [{node.name: rng.choice(node.scale.values[:2]) for node in model.inputs} for _ in range(9)]
        size, *seconds = measured(model, model.goal(), starts, 200)
        bare = None if size else solve_seconds(CpSat(model, model.goal()), model, starts, "best")
        yield f"{inputs:,}", links, *cells(size, *seconds, bare)


def main():
    figures = ["Circuit rows", "Compiling", "One query", "A row"]
    print_rows(["Model", "Inputs", *figures], shared_models())
    shapes = [(inputs, 0) for inputs in (100, 1000, 10_000)] + [(60, links) for links in (10, 20, 25, 30, 40, 60)]
    print_rows(["Inputs", "Links", *figures, "Bare CP-SAT"], generated(shapes))


if __name__ == "__main__":
    main()
