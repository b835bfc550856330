"""Rows and labels for a model, by the public evaluator."""

import random

import polars as pl

import tiltpoint


def labelled(truth, count, seed=0, *, noise=0.0, gaps=0.0):
    """Random rows, with the goal's class under "seen". A ``noise`` share of those is off by one."""
    rng, goal = random.Random(seed), truth.goal()
    frame = pl.DataFrame(
        {
            node.name: [rng.randrange(40, 230) for _ in range(count)]
            if node.continuous
            else rng.choices(node.scale.values, k=count)
            for node in truth.inputs
        }
    )
    values, seen = goal.scale.values, []
    for name in classes(truth, frame):
        place = values.index(name)
        near = [other for other in (place - 1, place + 1) if 0 <= other < len(values)]
        seen.append(values[rng.choice(near) if rng.random() < noise else place])
    blanked = {name: [None if rng.random() < gaps else cell for cell in frame[name]] for name in frame.columns}
    return pl.DataFrame(blanked | {"seen": seen})


def classes(model, frame):
    return tiltpoint.evaluate_all(model, frame.drop("seen", strict=False))[model.goal().name].to_list()


def errors(model, frame):
    return sum(given != seen for given, seen in zip(classes(model, frame), frame["seen"], strict=True))
