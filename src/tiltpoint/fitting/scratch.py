"""Learning every table from observations, given only the tree and its scales."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.base.progress import Progress
from tiltpoint.fitting import folds
from tiltpoint.fitting.cases import Ints, complete
from tiltpoint.fitting.hardening import harden, loosen
from tiltpoint.fitting.moves import Freeze, Marks, frozen_knobs, natural_directions
from tiltpoint.fitting.network import Aggregate, Network
from tiltpoint.fitting.observations import Observations
from tiltpoint.fitting.proposals import rule_words
from tiltpoint.fitting.results import Calibration, Unsupported
from tiltpoint.fitting.scores import Landscape
from tiltpoint.fitting.soft import soft_tables
from tiltpoint.model.attribute import Node

_HELD_ROWS = 500
"""Folds are kept back in turn until this many rows have been, since each takes a whole fit."""
_STARTS, _TABLES_FITTED, _JITTER = (2, 6), 50, 0.4
"""A fit can end in a poor optimum, so the best of several starts is kept: more where there are few tables.

They end early at a faultless fit, or when three agree on the best.
"""
_DISORDER, _PER_RULE = 10, 2
"""The rows that a fit must mend to leave tables out of order: so many, and more for each rule that it changes."""


def learn(data: Observations, freeze: Freeze, rng: np.random.Generator, progress: Progress) -> Calibration:
    """Soft tables give a start, and sampling among monotone tables makes them rules."""
    unit, blank = folds.units(data), _with_tables(data)
    network = Network(blank)
    finished = not any(step.rules.allowed.all() for step in network.steps if step.size > 1)
    frozen = frozen_knobs(network, freeze) & (network.given >= 0)
    landscape = Landscape(network, complete(blank, network.grids, rng, rules=False), len(data), np.ones_like(frozen))
    cases, fold = landscape.cases, folds.split(unit, rng)
    tried = min(fold.max() + 1, 1 + int(np.bincount(fold[fold >= 0]).cumsum().searchsorted(_HELD_ROWS)))
    starts, done = int(np.clip(_TABLES_FITTED // len(network.steps), *_STARTS)), count()

    def fit(rows: Marks) -> Ints:
        return _best_fit(landscape, rows, frozen, starts, rng, lambda: progress(next(done), (tried + 1) * starts))

    right = {node: np.zeros(len(data)) for node in data.seen}
    for own in range(tried):
        values = network.run(fit((fold >= 0) & (fold != own)), cases).values
        for node, column in right.items():
            column[fold == own] = landscape.by_row(values[node.index] == cases.seen[node.index])[fold == own]
    settings, given = fit(fold >= 0), landscape.at(frozenset())
    gains = (
        folds.gain(data, node, (fold >= 0) & (fold < tried), given.right(node.index) if finished else None, after)
        for node, after in right.items()
    )
    records = tuple(_records(network, settings, frozen))
    unordered = listing(
        f'"{step.node.name}"'
        for step in network.steps
        if not frozen[step.knobs].all() and not _monotone(network, step, settings)
    )
    return Calibration(
        data.model.edited(*records),
        (),
        tuple(gains),
        records,
        tuple(map(data.alternatives.name, range(len(data)))),
        learned=sum(len(record["rows"]) for record in records),
        unsupported=tuple(_unsupported(landscape, settings, frozen)),
        notes=(f"Not monotone, since the rows fit far better so: {unordered}. Check these tables.",) * bool(unordered),
    )


def _best_fit(
    landscape: Landscape, rows: Marks, frozen: Marks, starts: int, rng: np.random.Generator, tick: Callable[[], None]
) -> Ints:
    """Tables are monotone unless the rows insist, and always where the given model's are."""
    network, cases = landscape.network, landscape.cases.take(np.flatnonzero(rows[landscape.cases.rows]))
    loose = [
        step
        for step in network.steps
        if not frozen[step.knobs].all() and not (step.rules.crisp and _monotone(network, step, network.given))
    ]

    def loss(settings: Ints) -> float:
        return float(network.losses(cases, network.run(settings, cases)) @ (1 / landscape.copies[cases.rows]))

    found: list[tuple[float, Ints]] = []
    for start in range(starts):
        tick()
        soft = soft_tables(network, landscape.cases, np.flatnonzero(rows), frozen, rng, _JITTER * bool(start))
        ordered = harden(network, cases, soft, frozen, rng)
        found.append((loss(ordered), ordered))
        if loose and found[-1][0] > _DISORDER:
            free = loosen(network, cases, ordered, frozen, loose, rng)
            found.append((loss(free) + _DISORDER + _PER_RULE * int((free != ordered).sum()), free))
        found.sort(key=itemgetter(0))
        if not found[0][0] or (len(found) > 2 and found[2][0] < found[0][0] + 1):
            break
    return found[0][1]


def _monotone(network: Network, step: Aggregate, settings: Ints) -> bool:
    table = settings[step.knobs].reshape(step.rules.shape)
    signs = enumerate(natural_directions(network.model, step))
    return all((sign * np.diff(table, axis=axis) >= 0).all() for axis, sign in signs)


def _with_tables(data: Observations) -> Observations:
    """The same, with a table of undecided rules wherever the model has none."""
    model = data.model
    for node in data.model.cone(*data.seen):
        if node.declared_scale is None:
            need = "thresholds" if node.continuous else "scale"
            raise InputError(f'"{node.name}" has no {need}. Only rules are learned, so add that first.')
        if node.children and node.rules is None:
            model = model.without_rule(node.name, derive=False)
    seen: Mapping[Node, Any] = {model.find(node.name): own for node, own in data.seen.items()}
    return replace(data, model=model, seen=seen)


def _records(network: Network, settings: Ints, frozen: Marks) -> Iterator[dict[str, Any]]:
    for step in network.steps:
        if rows := np.flatnonzero(~frozen[step.knobs]).tolist():
            results = [step.node.scale.values[value] for value in settings[step.knobs][rows]]
            yield {"edit": "with_rules", "attribute": step.node.name, "results": results, "rows": rows, "derive": False}


def _unsupported(landscape: Landscape, settings: Ints, frozen: Marks) -> Iterator[Unsupported]:
    """A row supports a rule if it surely fires it, and would fit worse with some other result there."""
    network, cases = landscape.network, landscape.cases
    found = network.run(settings, cases)
    firsts = np.flatnonzero(np.diff(cases.rows, prepend=-1))
    for step, change in reversed(list(network.forced(settings, cases, found))):
        fired = found.fired[step.node.index]
        sure = np.minimum.reduceat(fired, firsts) == np.maximum.reduceat(fired, firsts)
        bears = np.logical_or.reduceat((change > 0).any(0), firsts)
        support = np.bincount(fired[firsts[sure & bears]], minlength=len(step.low))
        for rule in np.flatnonzero((support == 0) & ~frozen[step.knobs]).tolist():
            then = step.node.scale.values[settings[step.knobs][rule]]
            yield Unsupported(step.node.name, rule_words(network.model, step, rule), then)
