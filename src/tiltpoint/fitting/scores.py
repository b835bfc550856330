"""What each edit would gain in each row, worked out once for all folds and resamples."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.fitting.cases import Completions, Floats, Ints
from tiltpoint.fitting.moves import AllowedMoves, Marks
from tiltpoint.fitting.network import Aggregate, Losses, Network, Run
from tiltpoint.model.rules import VAGUE

Edits = frozenset[int]
"""By their numbers in the ``Network``."""
_TRUST = 3.0
"""The log of how much likelier a completion of a row is if it gives the observed class: as for a tenth of noise."""
_KEPT_CELLS = 40_000_000


class Gains(NamedTuple):
    """A sparse table: the edit saves that much loss in the case."""

    edits: Ints
    cases: Ints
    saved: Losses


class Landscape:
    """The models that edits lead to."""

    def __init__(self, network: Network, cases: Completions, count: int, frozen: Marks) -> None:
        self.network, self.cases, self.count = network, cases, count
        self.moves = AllowedMoves(network, frozen)
        self.copies = np.bincount(cases.rows, minlength=count)
        """The number of cases of each of the ``count`` rows. It is 0 where nothing was observed."""
        self.observed = np.sum([self.by_row(seen != VAGUE) for seen in cases.seen.values()], axis=0)
        """The number of observations in each row."""
        kept = max(6, _KEPT_CELLS // (len(cases.rows) * sum(step.size + 2 for step in network.steps)))
        self.at = lru_cache(kept)(lambda edits: Variant(self, edits))
        most = max(64, _KEPT_CELLS // (8 * count))
        self.losses = lru_cache(most)(lambda edits: self.at(edits).losses)
        """Each row's, after some edits. Far more of these can be kept than of the points."""
        self.wrong = lru_cache(most)(lambda edits: self.at(edits).wrong())

    @cached_property
    def singles(self) -> int:
        """The number of edits of the given model that are allowed alone."""
        return int(np.count_nonzero(self.at(frozenset()).moves[1] < 0))

    def by_row(self, values: NDArray[np.generic]) -> Floats:
        """The mean over each row's cases."""
        return np.bincount(self.cases.rows, values.astype(float), self.count) / np.maximum(self.copies, 1)

    def after(self, edits: Edits, move: Ints) -> Edits:
        """``edits``, then those of a move, which may replace or undo some."""
        network = self.network
        new = {network.knob_of[edit]: edit for edit in move.tolist() if edit >= 0}
        kept = (edit for edit in edits if network.knob_of[edit] not in new)
        return frozenset(
            [*kept, *(edit for knob, edit in new.items() if network.value_of[edit] != network.given[knob])]
        )


class Variant:
    """The model after some edits."""

    def __init__(self, landscape: Landscape, edits: Edits) -> None:
        self.landscape, self.edits = landscape, edits
        network, cases = landscape.network, landscape.cases
        self.settings = network.settings(edits)
        self.found = network.run(self.settings, cases)
        self.case_losses = network.losses(cases, self.found)
        likelihoods = np.exp(-_TRUST * self.case_losses)
        mean = np.where(landscape.copies > 0, landscape.by_row(likelihoods), 1.0)
        self.losses: Floats = -np.log(mean) / _TRUST
        """Each row's. One with gaps loses little if some completion gives the observed class."""
        self.shares: Floats = likelihoods / (mean * landscape.copies)[cases.rows]
        """Each case's chance of being its row's true completion."""

    def wrong(self) -> Floats:
        """Each row's loss in its likely completions. Unlike ``losses``, it does not count doubt as noise."""
        return self.landscape.by_row(self.shares * self.case_losses) * self.landscape.copies

    def right(self, index: int) -> Floats:
        """For each row, the share of its completions in which this aggregate is as observed."""
        return self.landscape.by_row(self.found.values[index] == self.landscape.cases.seen[index])

    @cached_property
    def moves(self) -> Ints:
        """Edits by moves. Contiguous this way round, sums over a move's edits are several times quicker."""
        return np.ascontiguousarray(self.landscape.moves.of(self.settings).T)

    @cached_property
    def growth(self) -> Floats:
        """For each edit, and last for none: how many more edits there would be. Longer steps count a trace more."""
        network = self.landscape.network
        given = network.given[network.knob_of]
        before, after = abs(self.settings[network.knob_of] - given), abs(network.value_of - given)
        return np.append(np.sign(after) - np.sign(before) + 1e-6 * (after - before), 0.0)

    @cached_property
    def move_growth(self) -> Floats:
        return self.growth[self.moves].sum(0)  # type: ignore[no-any-return]

    @cached_property
    def _table(self) -> tuple[Ints, Ints, Floats]:
        """Single edits, rows, and the loss that each saves in each."""
        landscape, network = self.landscape, self.landscape.network
        edits, cases, saved = gains_by_case(network, self.settings, landscape.cases, self.found)
        rows = landscape.cases.rows.take(cases)
        if landscape.copies.max() == 1:
            return edits, rows, saved.astype(float)
        # An edit may change several completions of a row, and the row's likelihood is their mean.
        pairs, places = np.unique(edits * landscape.count + rows, return_inverse=True)
        growth = np.bincount(places, self.shares.take(cases) * np.expm1(_TRUST * saved.astype(float)), len(pairs))
        return pairs // landscape.count, pairs % landscape.count, np.log1p(np.maximum(growth, 1e-12 - 1)) / _TRUST

    def case_weights(self, weights: Floats) -> Floats:
        return weights[self.landscape.cases.rows] * self.shares

    def gains(self, weights: Floats) -> Floats:
        """For each edit, and last for none: the loss that it saves in rows of these ``weights``."""
        network, (edits, rows, saved) = self.landscape.network, self._table
        gains = np.bincount(edits, weights.take(rows) * saved, network.firsts[-1] + 1)
        for step in network.steps:
            for knob in range(step.cuts.start, step.cuts.stop) if step.cuts else ():
                own, now = gains[network.firsts[knob] : network.firsts[knob + 1]], self.settings[knob]
                own[now:], own[:now] = own[now:].cumsum(), own[:now][::-1].cumsum()[::-1]
        return gains.astype(float, copy=False)


def gains_by_case(network: Network, settings: Ints, cases: Completions, found: Run) -> Gains:
    """A case fires one rule of each table, so forcing the aggregate to each value scores every edit of it at once.

    For a threshold, a case is listed under the nearest place that passes it.
    """
    parts = []
    for step, change in network.forced(settings, cases, found):
        places = np.flatnonzero(change != 0)
        values = places // change.shape[1]
        own = places - values * change.shape[1]
        edits = (network.firsts[step.knobs.start] + found.fired[step.node.index] * step.size).take(own) + values
        parts.append(Gains(edits, own, -change.take(places)))
        if step.cuts is not None:
            parts += (_passing(network, step, settings, found, change, upwards) for upwards in (False, True))
    return Gains(*map(np.concatenate, zip(*parts, strict=True)))


def _passing(network: Network, step: Aggregate, settings: Ints, found: Run, change: Losses, upwards: bool) -> Gains:
    """A threshold that passes a case puts it in the next band."""
    assert step.cuts is not None
    bands, results = found.fired[step.node.index], settings[step.knobs]
    own = np.flatnonzero(bands > 0 if upwards else bands < len(results) - 1)
    knobs, new = step.cuts.start + bands[own] - upwards, bands[own] + (-1 if upwards else 1)
    places = found.values[step.node.arguments[0]][own] - (not upwards)
    possible = (places >= 0) & (places < len(network.grids[step.node.arguments[0]])) & (results[new] >= 0)
    own = own[possible]
    return Gains((network.firsts[knobs] + places)[possible], own, -change[results[new[possible]], own])
