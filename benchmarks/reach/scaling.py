"""How ``reach`` grows with a model's size and links: ``python -m benchmarks.reach.scaling``."""

import random
import statistics

import polars as pl

import tiltpoint
from benchmarks.common import MODELS, duration, print_rows, random_starts, timed
from benchmarks.models import generate
from benchmarks.reach.peers import CpSat
from tiltpoint.engine.circuit.compile import compiled

SEED = 2027
SOLVES = 3
LIMIT = 10


def measured(model, goal, starts, rows):
    """The circuit's rows, then seconds to compile, for the median query, and for a row of a table."""
    options = {"goal": goal.name, "to": "best" if goal.scale.ordered else goal.scale.values[-1]}
    compiling, circuit = timed(compiled, model, [goal])
    tiltpoint.reach(model, starts[0], **options)
    query = statistics.median(timed(tiltpoint.reach, model, start, **options)[0] for start in starts[:9])
    frame = pl.DataFrame((starts * rows)[:rows])
    return len(circuit), compiling, query, timed(tiltpoint.reach_all, model, frame, **options)[0] / rows


def cells(size, *seconds):
    return f"{size:,}", *map(duration, seconds)


def shared_models():
    for path in sorted(MODELS.glob("*.dxi")):
        model = tiltpoint.load(path)
        finished = [node for node in model.order if node.children and node.index not in model.faults]
        if finished:
            goal = max(finished, key=lambda node: len(model.cone(node)))
            starts = random_starts(model, 1000, SEED)
            yield f"`{path.stem}`", len(model.inputs_of(goal)), *cells(*measured(model, goal, starts, 1000))


def generated(inputs, links):
    """A model, and starts that are low or medium throughout, so that plans are long."""
    model, rng = generate(inputs, links=links, seed=SEED), random.Random(SEED)
    return model, [{node.name: rng.choice(node.scale.values[:2]) for node in model.inputs} for _ in range(9)]


def on_the_circuit(shapes):
    for inputs, links in shapes:
        model, starts = generated(inputs, links)
        yield f"{inputs:,}", links, *cells(*measured(model, model.goal(), starts, 200))


def with_the_solver(shapes):
    for inputs, links in shapes:
        model, starts = generated(inputs, links)
        goal = model.goal()
        trying, circuit = timed(compiled, model, [goal])
        if circuit is not None:
            raise AssertionError(f"{links} links now fit a circuit.")
        peer = CpSat(model, goal)
        ours = [timed(tiltpoint.reach, model, start, to="best", time_limit=LIMIT) for start in starts[:SOLVES]]
        bare = [timed(peer.solve, start, {goal: [len(goal.scale) - 1]}, LIMIT) for start in starts[:SOLVES]]
        proofs = sum(advice.status == "optimal" for _, advice in ours), sum(cost is not None for _, cost in bare)
        medians = (statistics.median(seconds for seconds, _ in runs) for runs in (ours, bare))
        told = (
            f"{duration(median)}, {proven} of {SOLVES} proven" for median, proven in zip(medians, proofs, strict=True)
        )
        yield inputs, links, duration(trying), *told


def main():
    figures = ["Circuit rows", "Compiling", "One query", "A row"]
    print_rows(["Model", "Inputs", *figures], shared_models())
    shapes = [(100, 0), (1000, 0), (10_000, 0), (60, 10), (60, 20), (60, 25)]
    print_rows(["Inputs", "Links", *figures], on_the_circuit(shapes))
    print_rows(
        ["Inputs", "Links", "Trying to compile", "One query", "Bare CP-SAT"], with_the_solver([(60, 30), (60, 60)])
    )


if __name__ == "__main__":
    main()
