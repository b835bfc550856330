"""Short tabu searches over the networks, for plans that are cheap and may be accepted."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.methods.networks import Networks, Singles
from tiltpoint.blackbox.row import Row
from tiltpoint.blackbox.space import Cells, Numbers, Points
from tiltpoint.problem.moves import Mask

_TURNS, _OPTIONS, _JITTER = 24, 96, 0.3
"""A walk keeps to so many values: those on the way to its first plan, and the most promising others."""
_THRIFTY, _STEP_WORTHS = 0.3, np.geomspace(0.15, 1.2)
"""This share of walks, and more at the end, seek to beat the best plan. The rest trade score for cost at such rates."""
_CURIOSITY = 0.8
"""The score that a walk credits, on average, to an input that no cheap call has moved."""
_MEMORY, _RECENT = 512, 48
"""So many of a row's latest calls are heeded, and so many amend the networks."""


class Walks(NamedTuple):
    """Each field has a row for each walk. The tables are inputs by values, as in a ``Space``."""

    members: NDArray[np.intp]
    first: Points
    steps: Cells
    worths: Singles
    extras: Numbers
    """Three tables: the price in usual steps, whether it is a change, and what the walk adds to its member's score."""
    limits: Numbers
    """The lowest and highest score accepted, the highest cost if it is thrifty, the most changes and a step's worth."""


def set_out(row: Row, members: NDArray[np.intp], networks: Networks, rng: np.random.Generator) -> Walks:
    """Walks of these ``members``, each from one of the row's cheaper plans or, with ample lessons, from the start."""
    history, space, lessons, count = row.history, row.task.space, networks.lessons, len(members)
    best = history.best or history.calls[np.abs(lessons.heights(history.calls)).argmin()]
    calls = [best, *history.calls[-_MEMORY:]]
    paid, taken = np.abs(space.prices[space.inputs, best.point]), np.abs(space.taken(best.point))
    stride, unit = paid.sum() / (taken @ (paid > 0) or 1), paid.sum() / (1.5 * np.count_nonzero(paid) or 1)
    unit = max(stride, unit) or 1
    # Free steps get a token price, so that plans shed them.
    prices = np.where(space.prices == 0, 1e-3 * np.abs(space.steps), space.prices / unit)
    points, accepted = np.array([call.point for call in calls]), [call.accepted or call is best for call in calls]
    costs = prices[space.inputs, points].sum(axis=1)
    first = points[(np.where(accepted, costs, np.inf) + rng.gumbel(size=(count, len(costs)))).argmin(axis=1)]
    first[rng.random(count) < 0.2 * lessons.ample] = space.start
    shut = networks.trusting[members, None, None] & space.ordered[:, None] & (space.steps * networks.corner < 0)
    shut[np.arange(count)[:, None], space.inputs, first] = False

    # Walks dare less while few plans are accepted, since a run of rejections teaches little.
    daring = min(1, 0.25 + 3 * np.mean(accepted[-32:]))
    thrifty = rng.random(count) < _THRIFTY + (history.spent / row.budget) ** 4
    band, whims = _own_edge(row, [best, *calls[1:][-_RECENT:]], networks)
    worths = networks.worths_in(space)[members]
    gains = (worths - worths[:, space.inputs, space.start, None]).clip(0) * space.open
    tries = np.abs(space.taken(points[costs <= 2 * costs[0] + 2])).sum(axis=0) / np.abs(space.steps).max(axis=1).clip(1)
    curious = _CURIOSITY * daring * lessons.graded * rng.exponential(size=first.shape) / (1 + tries)
    whims = whims[members] + curious[:, :, None] * gains / (gains.max(axis=2, keepdims=True) + 1e-9)
    # One walk in five must do without one change of the best plan, so that it looks elsewhere.
    barred = (rng.random(first.shape) * taken.clip(max=1)).argmax(axis=1)[:, None] == space.inputs
    barred &= (taken > 0) & (rng.random((count, 1)) < 0.2)
    whims -= 10 * barred[:, :, None] * (space.steps * space.taken(best.point)[:, None] >= taken[:, None] ** 2)
    bar = costs[0] - rng.uniform(0.01, 0.5, count) * max(stride / unit, 1e-3) if history.best else 1e3
    cap = np.full(count, len(taken) if space.moves.max_changes is None else space.moves.max_changes)
    limits = *band[:, members], np.where(thrifty, bar, np.inf), cap, daring * rng.choice(_STEP_WORTHS, count) * ~thrifty
    extras = np.stack(np.broadcast_arrays(np.where(shut, np.inf, prices), space.steps != 0, whims), axis=1)
    return Walks(members, first, np.tile(space.steps, (count, 1, 1)), worths, extras, np.column_stack(limits))


def _own_edge(row: Row, calls: list[BoxCall], networks: Networks) -> tuple[Numbers, Numbers]:
    """For each member: the scores that it accepts for this row, and what to add for each of the row's values.

    Networks that serve a whole table fit no row closely. A ridge regression of their errors on ``calls`` mends that.
    """
    space, lessons, points = row.task.space, networks.lessons, np.array([call.point for call in calls])
    scores, heights = networks.scores(space, points), lessons.heights(calls)
    if lessons.graded:
        band = np.array([np.minimum(networks.band[0], scores[:, 0]), np.maximum(networks.band[1], scores[:, 0])])
        sides = np.array([2 * call.accepted - 1 for call in calls])
        safety = sides * (scores - band[0, :, None])
        errors, noise = sides * (0.7 - safety).clip(0), 0.05 * (1 + safety.mean(axis=0).clip(0) ** 2)
    else:
        noise = 0.02 * (1 + heights**2)
        band = np.average(scores - heights, 1, 1 / noise) + np.array([[0], [lessons.width]])
        errors = heights - scores + band[0, :, None]
    if len(lessons.rows) == 1:
        return band, np.zeros((len(scores), 1, 1))
    # How much of the way to each value each call has gone, as a share of the input's scale.
    steps = (space.steps / np.abs(space.steps).max(axis=1, keepdims=True).clip(1)).astype(np.float32)
    shared = np.minimum(np.abs(steps), (np.sign(steps) * steps[space.inputs, points][:, :, None]).clip(0))
    weights = np.linalg.solve(shared[:, space.inputs, points].sum(axis=2) + np.diag(noise), errors.T)
    return band, np.tensordot(weights.T, shared, 1)


def walk(parts: list[Walks], networks: Networks, rng: np.random.Generator) -> list[Points]:
    """For each of ``parts``, walks by turns: the plans met, the best liked first.

    Each turn moves one input, which then rests for a few turns.
    """
    size = max(part.steps.shape[2] for part in parts)
    members, here, steps, worths, extras, limits = (_stacked(own, size) for own in zip(*parts, strict=True))
    walks, inputs, weights = np.arange(len(here)), np.arange(here.shape[1]), networks.weights[members]
    tables = np.concatenate([worths[:, None], extras.clip(max=1e4)], axis=1, dtype=np.float32)
    held, reach = np.take_along_axis(tables, here[:, None, :, None], 3), steps[walks[:, None], inputs, here, None]
    sums = np.concatenate([weights.mT @ held[:, 0] + networks.biases[members].mT, held[:, 1:].sum(axis=2)], axis=1)
    low, high, bar, cap, worth = limits.T[:, :, None].astype(np.float32)
    gains = weights @ (1.1 - np.tanh(sums[:, :-3]) ** 2) * (worths - held[:, 0])
    gains = np.where(high[:, :, None] < 50, np.abs(gains), gains.clip(0)) + extras[:, 2].clip(0)
    inside = (reach != 0) & (steps * (reach - steps) >= 0)
    promise = (gains / tables[:, 1].clip(0.1) + 1e3 * inside) * rng.random(gains.shape) + 2e3 * inside * (steps == 0)
    promise = np.where(extras[:, 0] < np.inf, promise + 2e3 * inside * (steps == reach), -1).reshape(len(here), -1)
    options = np.argsort(-promise, axis=1)[:, : min(_OPTIONS, (promise >= 0).sum(axis=1).max())]
    owners, values = np.divmod(options, size)
    # What each option would add to each unit, and then to the sums of the three extras.
    shifts = np.take_along_axis((tables - held).reshape(len(here), 4, -1), options[:, None], axis=2)
    shifts = np.concatenate([weights[walks[:, None], owners].mT * shifts[:, :1], shifts[:, 1:]], axis=1)

    # A walk that maps the edge gains little by going deep into what is surely accepted.
    beyond = np.where(bar == np.inf, np.float32(0.1), 1)
    # A large plan has more to rearrange. Numbers guide well enough without, and a table's rows must be quick.
    changes = np.count_nonzero(reach) // len(here) * (networks.lessons.graded and len(networks.lessons.rows) == 1)
    turns = int(np.clip(4 * changes, _TURNS, 2 * _TURNS))
    jitter = _JITTER * rng.standard_normal((turns, *options.shape), np.float32)
    rests = rng.integers(2, 5, (turns, *bar.shape))
    resting, taken = np.zeros(options.shape, int), values == np.take_along_axis(here, owners, axis=1)
    visits, likings = np.empty((len(here), turns, len(inputs)), np.uint8), np.empty((len(here), turns))
    for turn in range(turns):
        after = sums + shifts
        scores, cost = np.tanh(after[:, :-3]).sum(axis=1), after[:, -3]
        margins = np.minimum(scores - low, high - scores) + after[:, -1]
        liking = np.minimum(margins, beyond * margins) - worth * cost - 100 * (after[:, -2] > cap)
        excess = np.where(cost > bar, cost - bar + 0.3, 0)
        # Easing the penalty by turns lets a thrifty walk add steps first and drop others later.
        pull = liking - (3 if turn % 4 > 1 else 0.6) * excess + jitter[turn]
        move = np.where(taken | (resting > turn), -1e3, pull).argmax(axis=1)
        moved, shift = owners == owners[walks, move, None], shifts[walks, :, move, None]
        sums += shift
        shifts -= shift * moved[:, None]
        taken &= ~moved
        taken[walks, move], here[walks, owners[walks, move]] = True, values[walks, move]
        np.copyto(resting, turn + rests[turn], where=moved)
        visits[:, turn], likings[:, turn] = here, (liking - 100 * excess)[walks, move]
    ranked = np.take_along_axis(visits, np.argsort(-likings)[:, :, None], axis=1)
    own = np.split(ranked, np.cumsum([len(part.members) for part in parts])[:-1])
    return [points.clip(max=part.steps.shape[2] - 1) for points, part in zip(own, parts, strict=True)]


def _stacked(arrays: tuple[NDArray[Any], ...], size: int) -> NDArray[Any]:
    """The rows' tables differ in width. What pads them is never open."""
    if arrays[0].ndim < 3:
        return np.concatenate(arrays)
    stack = np.zeros((sum(map(len, arrays)), *arrays[0].shape[1:-1], size), arrays[0].dtype)
    if stack.ndim == 4:
        stack[:, 0] = np.inf
    for own, end in zip(arrays, np.cumsum([len(own) for own in arrays]), strict=True):
        stack[end - len(own) : end, ..., : own.shape[-1]] = own
    return stack


def favourites(row: Row, met: Points, networks: Networks, *, trusting: bool) -> Points:
    """The untried plans that a row's walks ``met``: each walk's first pick, then its second, and so on."""
    space, order = row.task.space, np.tile(np.arange(met.shape[1], dtype=float), (len(met), 1))
    points = met.reshape(order.size, -1)
    wanted = np.reshape([bytes(point) not in row.history.tried for point in points], order.shape)
    if networks.lessons.graded:
        wanted &= ~_implied(row, met, networks) if trusting else True
        # All the members have a say: for a plan that would be the best, or else for an open question.
        odds = networks.scores(space, points) - networks.band[0][:, None]
        chances = (0.5 + np.tanh(odds / 2) / 2).mean(axis=0).reshape(order.shape)
        dear = space.prices[space.inputs, met].sum(axis=2) >= row.history.least_cost
        order -= 6 * np.log(chances * (1 - chances * dear) + 1e-3)
    turns = np.where(wanted, order, np.inf).argsort(axis=1).argsort(axis=1)[wanted]
    return np.asarray(met[wanted][np.argsort(turns, kind="stable")])


def _implied(row: Row, points: Points, networks: Networks) -> Mask:
    """Which ``points`` seem in no input better than a rejected call, or in none worse than an accepted one."""
    space, found = row.task.space, np.zeros(points.shape[:-1], bool)
    worths = networks.worths_in(space).mean(axis=0)
    ranks = np.where(space.ordered[:, None] * networks.corner, networks.corner * space.steps, worths)
    for way in (1, -1):
        known = [call.point for call in row.history.calls[-_MEMORY:] if call.accepted == (way < 0)]
        others = ranks[space.inputs, np.array(known, np.intp).reshape(-1, len(ranks))]
        if way > 0 and (best := row.history.best) is not None:
            # A rejected call that is nowhere worse than the best plan went too far, and rules nothing out.
            others = others[(others < ranks[space.inputs, best.point]).any(axis=1)]
        beats = np.packbits(way * ranks[:, :, None] > way * others.T[:, None], axis=2)
        beaten = np.bitwise_or.reduce(beats[space.inputs, points], axis=-2)
        found |= np.bitwise_count(beaten).sum(axis=-1) < len(others)
    return found
