"""From soft tables to rules: Gibbs sampling among monotone tables, then each rule's usual result."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from tiltpoint.fitting.cases import Completions, Floats, Ints
from tiltpoint.fitting.moves import Marks, natural_directions
from tiltpoint.fitting.network import Aggregate, Losses, Network, Run
from tiltpoint.fitting.soft import Chances

_SWEEPS = 300
_LAST_SWEEPS = 3
"""These start from each rule's median over the later half of the draws, and take best results in place of drawing."""
_FIRST_TRUST = 0.15
"""The share of their weight that the rows start with, so that tables can leave a poor start (annealing)."""
_PRIOR, _DOUBT = 0.07, 0.003
"""The power of the soft tables' chances in the prior, and what is added to each. They have seen the rows once."""
_LOOSE_PRIOR = 0.4


class _Order:
    """Each rule's neighbours one step better and worse, which bound its result."""

    def __init__(self, step: Aggregate, signs: Sequence[int], frozen: Marks) -> None:
        shape, count = step.rules.shape, len(step.low)
        self._signs, self._shape = signs, shape
        places, rules = np.indices(shape).reshape(len(shape), -1), np.arange(count)
        self.before, self.after = (
            np.array(
                [
                    np.where(
                        (sign != 0) & (place + way * sign >= 0) & (place + way * sign < size),
                        rules + way * sign * stride,
                        count,
                    )
                    for place, sign, size, stride in zip(places, self._signs, shape, step.strides, strict=True)
                ]
            )
            for way in (-1, 1)
        )
        self.halves = [np.flatnonzero((places.sum(0) % 2 == parity) & ~frozen) for parity in (0, 1)]
        """No two rules of one half are neighbours, so all of them can be drawn at once."""
        self._frozen, self._given, self._top = frozen, step.low, step.size - 1

    def _spread(self, values: Floats, way: int) -> Floats:
        table = way * values.reshape(self._shape)
        for axis, sign in enumerate(self._signs):
            if sign:
                turned = () if sign * way > 0 else (axis,)
                table = np.flip(np.maximum.accumulate(np.flip(table, turned), axis), turned)
        return way * table.ravel()

    def nearest(self, wanted: Floats) -> Ints:
        """A monotone table near ``wanted``, around the frozen rules."""
        results = np.rint((self._spread(wanted, 1) + self._spread(wanted, -1)) / 2)
        floor = self._spread(np.where(self._frozen, self._given, 0.0), 1)
        ceiling = self._spread(np.where(self._frozen, self._given, float(self._top)), -1)
        return np.where(self._frozen, self._given, results.clip(floor, ceiling)).astype(np.intp)

    def draw(self, results: Ints, scores: Floats) -> None:
        """Give each rule the result with the best score that its neighbours allow."""
        each = np.arange(len(scores))[:, None]
        for half in self.halves:
            low = np.append(results, 0)[self.before[:, half]].max(0)
            high = np.append(results, self._top)[self.after[:, half]].min(0)
            results[half] = np.where((low <= each) & (each <= np.maximum(low, high)), scores[:, half], -np.inf).argmax(
                0
            )


def harden(
    network: Network, cases: Completions, soft: Mapping[Aggregate, Chances], frozen: Marks, rng: np.random.Generator
) -> Ints:
    """The network's settings, with every table monotone. The soft tables are both the start and the prior."""
    return _sample(network, cases, soft, _PRIOR, frozen, (), rng)


def loosen(
    network: Network,
    cases: Completions,
    start: Ints,
    frozen: Marks,
    loose: Collection[Aggregate],
    rng: np.random.Generator,
) -> Ints:
    """Settings near ``start``, in which the ``loose`` tables need keep no order."""
    certain = {step: np.eye(step.size, dtype=np.float32)[start[step.knobs]].T for step in network.steps}
    return _sample(network, cases, certain, _LOOSE_PRIOR, frozen, loose, rng)


def _sample(
    network: Network,
    cases: Completions,
    soft: Mapping[Aggregate, Chances],
    power: float,
    frozen: Marks,
    loose: Collection[Aggregate],
    rng: np.random.Generator,
) -> Ints:
    orders = {
        step: _Order(
            step, [sign * (step not in loose) for sign in natural_directions(network.model, step)], frozen[step.knobs]
        )
        for step in network.steps
    }
    priors = {step: power * np.log(chances.clip(0) + _DOUBT) for step, chances in soft.items()}
    settings, copies = network.given.copy(), np.bincount(cases.rows)
    for step in network.steps:
        settings[step.knobs] = orders[step].nearest((soft[step].cumsum(0) < 0.5).sum(0).astype(float))
    drawn: list[Ints] = []
    for sweep in range(_SWEEPS + _LAST_SWEEPS):
        last = sweep >= _SWEEPS
        if sweep == _SWEEPS:
            settings = np.sort(drawn[_SWEEPS // 2 :], axis=0)[len(drawn[_SWEEPS // 2 :]) // 2]
        found = network.run(settings, cases)
        losses = network.losses(cases, found)
        wrong = float(losses @ (1 / copies[cases.rows]) + 1) / (int(np.count_nonzero(copies)) * len(cases.seen) + 2)
        trust = max(1.0, float(np.log(2 * max(1 - wrong, 0.01) / wrong)))
        trust *= min(1.0, _FIRST_TRUST + (1 - _FIRST_TRUST) * sweep / (_SWEEPS / 2))
        likely = np.exp(-trust * losses)
        weights = trust * likely / np.bincount(cases.rows, likely)[cases.rows]
        scores = {s: p + (0 if last else rng.gumbel(size=p.shape)) for s, p in priors.items()}
        _sweep(network, cases, settings, found, weights, orders, scores)
        drawn.append(settings.copy())
    return settings


def _sweep(
    network: Network,
    cases: Completions,
    settings: Ints,
    found: Run,
    weights: Floats,
    orders: Mapping[Aggregate, _Order],
    scores: Mapping[Aggregate, Floats],
) -> None:
    """Draw each table in turn, depth first, so that what is known of the aggregates above it stays true."""
    steps, known, seen = {step.node.index: step for step in network.steps}, dict[int, Losses](), set()

    def visit(step: Aggregate) -> None:
        index, count = step.node.index, len(step.low)
        seen.add(index)
        if network.shared(step):
            for other in network.steps:
                network.update(other, settings, cases, found)
        known[index] = change = network.forced_one(step, settings, cases, found, known)
        lost = np.array([np.bincount(found.fired[index], own * weights, count) for own in change])
        orders[step].draw(settings[step.knobs], scores[step] - lost)
        network.update(step, settings, cases, found)
        for child in step.node.arguments:
            if child in steps and child not in seen:
                visit(steps[child])
                network.update(step, settings, cases, found)

    for step in reversed(network.steps):
        if step.node.index not in seen:
            visit(step)
