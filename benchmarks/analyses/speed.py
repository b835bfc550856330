"""Each job that DEXiPy also does, side by side, on models without links.

    python -m benchmarks.analyses.speed

Both programs start from a loaded model and from alternatives that are not yet evaluated. DEXiPy is given value
indices, its fastest input, and Tiltpoint names. DEXiPy's analyses exist only as printed text, so its time includes
laying that out, into memory. Each figure is the best of five rounds of processor time.
"""

import io
import random
from contextlib import redirect_stdout

import numpy as np
from dexipy import dexi

import tiltpoint
from benchmarks.common import MODELS, best_seconds, duration, print_rows, times
from tiltpoint.engine.evaluate.lookup import lookup

SAMPLE = 20
MILLION = 1_000_000


def seconds(work):
    with redirect_stdout(io.StringIO()):
        return best_seconds(work)


def sample(ours, theirs, rng, uncertain=None):
    """Random alternatives for each program. With ``uncertain``, a third of the inputs are sets or distributions."""
    ids = {node: attribute.id for node, attribute in zip(ours.nodes, theirs.attributes[1:], strict=True)}
    mine, its = [], []
    for number in range(SAMPLE):
        mine.append({})
        its.append({"name": str(number)})
        vague = rng.sample(ours.inputs, len(ours.inputs) // 3) if uncertain else ()
        for node in ours.inputs:
            names = node.scale.values
            first, second = rng.sample(range(len(names)), 2)
            if node not in vague:
                values = names[first], first
            elif uncertain == "set":
                values = (names[first], names[second]), {first, second}
            else:
                weights = [{first: 0.3, second: 0.7}.get(index, 0.0) for index in range(len(names))]
                values = {names[first]: 0.3, names[second]: 0.7}, weights
            mine[-1][node.name], its[-1][ids[node]] = values
    return mine, its


def jobs(name):
    """Each job's name, and the time of one in Tiltpoint and in DEXiPy."""
    path = MODELS / f"{name}.dxi"
    ours, theirs = tiltpoint.load(path), dexi.read_dexi(str(path))
    rng = random.Random(0)

    def each(work, alternatives):
        return seconds(lambda: [work(alternative) for alternative in alternatives]) / len(alternatives)

    yield "load", seconds(lambda: tiltpoint.load(path)), seconds(lambda: dexi.read_dexi(str(path)))
    mine, its = sample(ours, theirs, rng)
    crisp = seconds(lambda: theirs.evaluate(its)) / SAMPLE
    yield "evaluate, crisp", each(lambda one: tiltpoint.evaluate(ours, one), mine), crisp
    for method in ("set", "prob", "fuzzy", "fuzzynorm"):
        vague, its_vague = sample(ours, theirs, rng, method)
        yield (
            f"evaluate, {method}",
            each(lambda one, method=method: tiltpoint.evaluate(ours, one, method=method), vague),
            each(lambda one, method=method: theirs.evaluate(one, method=method), its_vague),
        )
    yield (
        "plus-minus",
        each(lambda one: tiltpoint.plus_minus(ours, one), mine[:2]),
        each(lambda one: theirs.plus_minus(theirs.evaluate(one)), its[:2]),
    )
    yield (
        "selective explanation",
        each(lambda one: tiltpoint.selective_explanation(ours, one), mine),
        each(lambda one: theirs.selective_explanation(theirs.evaluate(one)), its),
    )
    yield (
        "compare four",
        seconds(lambda: tiltpoint.compare(ours, mine[0], mine[1:4])),
        seconds(lambda: theirs.compare_alternatives(theirs.evaluate(its[0]), theirs.evaluate(its[1:4]))),
    )
    generator, goal = np.random.default_rng(0), ours.goal()
    encoded = np.array([generator.integers(len(node.scale), size=MILLION, dtype=np.uint8) for node in ours.inputs])
    yield "a row of a million, encoded", seconds(lambda: lookup(ours, goal).many(encoded, [goal])) / MILLION, crisp


def main():
    print_rows(
        ["Model", "Job", "Tiltpoint", "DEXiPy", "Times faster"],
        (
            (f"`{name}`", job, duration(ours), duration(theirs), times(theirs / ours))
            for name in ("car", "masc2")
            for job, ours, theirs in jobs(name)
        ),
    )


if __name__ == "__main__":
    main()
