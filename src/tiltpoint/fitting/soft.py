"""Soft tables: each rule gives every result some chance, so that gradients can fit all tables at once.

A rule's score is a sum of one term for each argument's value, plus a small part of its own, and thresholds cut the
score into results (an ordinal logit). Experts' tables are close to such sums, which is what lets few rows fix many
rules. Chances pass up the tree as if arguments were independent, which is exact without links.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tiltpoint.fitting.cases import Completions, Floats, Ints
from tiltpoint.fitting.moves import Marks, natural_directions
from tiltpoint.fitting.network import Aggregate, Network
from tiltpoint.model.rules import VAGUE

Chances = NDArray[np.float32]
_ROUNDS, _BATCH, _RATE = 800, 256, 0.08
_SHARPNESS = (3.0, 12.0)
"""At first and at last, for scores with a spread of 1. Soft edges let the gradient see past a wrong threshold."""
_OWN_RATE, _OWN_PULL = 0.6, 64.0
"""A rule's own part moves more slowly than the sum, and has a normal prior of this precision."""
_EQUAL_PULL = 4.0
"""The precision of the normal prior that holds the logs of the steps near equal weights."""
_NOISE = 0.02
"""Added to each row's likelihood, so that a wrong label pulls only so hard."""


class _SoftTable:
    """``free`` holds what is fitted: the logs of the steps between values, the thresholds, and the own parts."""

    def __init__(self, network: Network, step: Aggregate, often: Floats, fixed: Marks) -> None:
        """Equal weights, and thresholds that give each result about as often, if the rules fire as ``often``."""
        shape, places = step.rules.shape, np.indices(step.rules.shape).reshape(len(step.rules.shape), -1)
        signs = natural_directions(network.model, step)
        terms = [(axis, sign, value) for axis, sign in enumerate(signs) for value in range(1, shape[axis])]
        columns = [sign * (places[axis] >= value) if sign else places[axis] == value for axis, sign, value in terms]
        design = np.array(columns, float).reshape(len(terms), len(often)).T
        design -= often @ design
        steps = np.array([1 / (shape[axis] - 1) if sign else 0.1 * value for axis, sign, value in terms])
        steps /= np.sqrt(often @ (design @ steps) ** 2) + 1e-3
        levels = np.arange(1, step.size) / step.size
        self.step, self._fixed, self._design = step, fixed, design.astype(np.float32)
        self._positive = np.array([sign != 0 for _, sign, _ in terms], bool)
        self._equal = np.where(self._positive, np.log(steps), steps)
        # The logit, scaled to be near the normal quantile.
        cuts = 0.62 * np.log(levels / (1 - levels))
        self.free: Chances = np.concatenate([self._equal, cuts, np.zeros(len(often))]).astype(np.float32)

    def parts(self, flat: Chances) -> tuple[Chances, Chances, Chances]:
        first, second = len(self._equal), len(self._equal) + self.step.size - 1
        return flat[:first], flat[first:second], flat[second:]

    def chances(self, sharpness: float) -> Chances:
        """Results by rules."""
        logs, cuts, own = self.parts(self.free)
        cuts.sort()
        steps = np.where(self._positive, np.exp(logs), logs)
        above = 0.5 + 0.5 * np.tanh((self._design @ steps + own - cuts[:, None]) * (sharpness / 2))
        self._by_log = np.where(self._positive, steps, 1)
        self._steepness = above * (1 - above) * sharpness * ~self._fixed
        found = np.zeros((self.step.size, len(own)), np.float32)
        found[0], found[1:] = 1, above
        found[:-1] -= above
        found[:, self._fixed] = self.step.rules.chances.T[:, self._fixed]
        return found

    def slope(self, by_chance: Chances, prior: float) -> Chances:
        """The gradient by ``free``, from that by the last ``chances``, with this share of the priors."""
        by_margin, (logs, _, own) = (by_chance[1:] - by_chance[:-1]) * self._steepness, self.parts(self.free)
        by_score = by_margin.sum(0)
        by_log = by_score @ self._design * self._by_log - prior * _EQUAL_PULL * (logs - self._equal)
        return np.concatenate([by_log, -by_margin.sum(1), by_score - prior * _OWN_PULL * own])


def soft_tables(
    network: Network, cases: Completions, rows: Ints, frozen: Marks, rng: np.random.Generator, jitter: float
) -> dict[Aggregate, Chances]:
    """For each aggregate, results by rules: the chances that make what was observed in these ``rows`` likeliest.

    The start is moved at random by about ``jitter``.
    """
    leaves = _leaves(network, cases)
    tables = list(_first_tables(network, leaves, frozen))
    free = np.concatenate([table.free for table in tables])
    mean, square, rate = np.zeros_like(free), np.zeros_like(free), np.full_like(free, _RATE)
    bounds = np.cumsum([len(table.free) for table in tables])
    for table, own, rates in zip(tables, np.split(free, bounds), np.split(rate, bounds), strict=False):
        table.free = own
        for part in table.parts(own)[:2]:
            part += rng.normal(0, jitter, len(part))
        table.parts(rates)[2][:] *= _OWN_RATE
    firsts = cases.rows.searchsorted(rows)
    for done, sharpness in enumerate(np.geomspace(*_SHARPNESS, _ROUNDS).tolist()):
        batch = rng.integers(len(rows), size=_BATCH)
        seen = {index: own[firsts[batch]] for index, own in cases.seen.items()}
        slopes = _slopes(tables, {key: own.take(rows[batch], 1) for key, own in leaves.items()}, seen, sharpness)
        slope = np.concatenate([table.slope(slopes[table], _BATCH / len(rows)) for table in tables])
        # Adam (Kingma and Ba 2015), with a rate that falls to nearly nothing.
        mean += 0.1 * (slope - mean)
        square += max(0.01, 1 / (done + 1)) * (slope**2 - square)
        free += rate * (1.02 - done / _ROUNDS) * mean / (np.sqrt(square) + 1e-6)
    return {table.step: table.chances(_SHARPNESS[1]) for table in tables}


def _leaves(network: Network, cases: Completions) -> dict[tuple[int, int], Chances]:
    """By aggregate and axis, for each argument that is an input: values by rows, their chances."""
    count, found = int(cases.rows[-1]) + 1, {}
    fired, copies = network.run(network.given, cases).fired, np.bincount(cases.rows).clip(1)
    for step in network.steps:
        for axis, (index, size) in enumerate(zip(step.node.arguments, step.rules.shape, strict=True)):
            if index in cases.inputs:
                values = cases.inputs[index].astype(np.intp) if step.cuts is None else fired[step.node.index]
                counts = np.bincount(values * count + cases.rows, minlength=size * count).reshape(size, count)
                found[step.node.index, axis] = (counts / copies).astype(np.float32)
    return found


def _first_tables(network: Network, leaves: dict[tuple[int, int], Chances], frozen: Marks) -> Iterator[_SoftTable]:
    usual: dict[int, Floats] = {}
    for step in network.steps:
        often = np.ones(1)
        for axis, index in enumerate(step.node.arguments):
            shares = usual[index] if index in usual else leaves[step.node.index, axis].mean(1)
            often = np.multiply.outer(often, shares + 1e-3).ravel()
        often /= often.sum()
        table = _SoftTable(network, step, often, frozen[step.knobs])
        usual[step.node.index] = table.chances(_SHARPNESS[0]) @ often
        yield table


def _slopes(
    tables: list[_SoftTable],
    leaves: dict[tuple[int, int], Chances],
    seen: dict[int, NDArray[np.uint8]],
    sharpness: float,
) -> dict[_SoftTable, Chances]:
    """The gradient of the log likelihood by each table's chances: one pass up and one down."""
    values: dict[int, Chances] = {}
    kept = []
    for table in tables:
        node = table.step.node
        arguments = [values[i] if i in values else leaves[node.index, axis] for axis, i in enumerate(node.arguments)]
        joints = [arguments[0]]
        for argument in arguments[1:]:
            joints.append((joints[-1][:, None] * argument).reshape(-1, argument.shape[1]))
        chances = table.chances(sharpness)
        values[node.index] = chances @ joints[-1]
        kept.append((table, chances, arguments, joints))
    back = {index: np.zeros_like(own) for index, own in values.items()}
    for index, classes in seen.items():
        rows = np.flatnonzero(classes != VAGUE)
        back[index][classes[rows], rows] = 1 / (values[index][classes[rows], rows] + _NOISE)
    found = {}
    for table, chances, arguments, joints in reversed(kept):
        node = table.step.node
        found[table] = back[node.index] @ joints[-1].T
        inner = [axis for axis, index in enumerate(node.arguments) if index in back]
        if not inner:
            continue
        rest = chances.T @ back[node.index]
        for axis in range(len(arguments) - 1, max(inner[0], 1) - 1, -1):
            rest = rest.reshape(-1, *arguments[axis].shape)
            if axis in inner:
                back[node.arguments[axis]] += np.einsum("rvb,rb->vb", rest, joints[axis - 1])
            rest = np.einsum("rvb,vb->rb", rest, arguments[axis])
        if inner[0] == 0:
            back[node.arguments[0]] += rest
    return found
