"""What a campaign makes of its results at one moment: the model that suits them, and how long runs may last."""

from decimal import ROUND_UP, Context
from functools import cached_property

import numpy as np

from tiltpoint.trials.beliefs import tuning
from tiltpoint.trials.beliefs.hazards import Hazards
from tiltpoint.trials.beliefs.matrix import MAX_PAIRED, Matrix
from tiltpoint.trials.beliefs.normal import Floats
from tiltpoint.trials.beliefs.posterior import Posterior, posterior
from tiltpoint.trials.beliefs.rates import rate_posterior
from tiltpoint.trials.beliefs.sample import Sample
from tiltpoint.trials.beliefs.tails import Tails, capped, with_tails
from tiltpoint.trials.campaigns import rules
from tiltpoint.trials.campaigns.history import History
from tiltpoint.trials.campaigns.slices import best_slices
from tiltpoint.trials.terms import Terms

_REPEATS = 4
"""How many observations beyond each alternative's first are needed to gauge the noise."""
_ROUNDS_CONSTANT, _ROUNDS_TIED = 5, 10
"""How long outcomes must stay constant to be taken as exact: rare events take time to show."""
_PATIENCE = 4
"""While the leader's runs are all quick, a rival's may last this many times the longest of them."""


class Knowledge:
    """``cutting`` says whether runs may be cut short."""

    def __init__(self, history: History, terms: Terms, handicaps: Floats, *, cutting: bool) -> None:
        self._terms, self._handicaps, self._cutting, self._time_limit = terms, handicaps, cutting, history.time_limit
        self.sample = Sample.of(history.names, history.rows, timed=history.timed)
        self.size = len(history.rows)
        self.counts, self.repeats = np.array(history.counts, float), np.array(history.repeats, float)
        least, most = self.sample.extremes_of(self.sample.shared | terms.trials_count)
        limit = history.time_limit or np.inf
        self.shows_tail = bool(rules.shows_tail(least, most) or ((least < limit / 2) & (most >= limit)).any())
        self._hazards: Hazards | None = None
        self._slices: list[tuple[int, float]] | None = None
        sliced = terms.trials_count and history.time_limit and (cutting or self.sample.cut.any())
        if sliced and self.shows_tail and 1 < len(history.names) <= MAX_PAIRED and not np.ptp(handicaps):
            self._hazards = Hazards.of(history.stints, len(history.names), limit)
        self.cuts_paid_trials = cutting and not terms.trials_count and self.shows_tail
        self.lag = 0.1 if self._hazards else 0.03 if self.cuts_paid_trials else 0.002
        """By what share the results may grow before the next trial needs a new fit."""

    @cached_property
    def _fit(self) -> tuple[Posterior, Tails | None]:
        sample, terms = self.sample, self._terms
        if self._time_limit is not None and self._hazards:
            return self._hazards.beliefs(sample.counts, self._time_limit, self._handicaps), None
        if self._time_limit is not None:
            return capped(sample, self._time_limit, self._handicaps, cutting=self._cutting and not terms.trials_count)
        if sample.rates:
            return rate_posterior(sample, terms.sign, self._handicaps), None
        return posterior(Matrix.of(sample), terms.sign, self._handicaps, timed=terms.timed), None

    @property
    def head(self) -> Posterior:
        """The beliefs, with only the doubt that ordinary trials can remove."""
        return self._fit[0]

    @property
    def tails(self) -> Tails | None:
        return self._fit[1]

    @cached_property
    def beliefs(self) -> Posterior:
        return self.head if self.tails is None else with_tails(self.head, self.tails)

    @cached_property
    def warming_up(self) -> bool:
        """Whether too little is known of the noise to weigh a trial against its cost."""
        beliefs, counts = self.head, self.sample.counts
        fewest = counts.min()
        if fewest == 0 or counts.sum() - len(counts) < _REPEATS:
            return True
        if beliefs.varies:
            return False
        close = beliefs.merit >= beliefs.merit.max() - 6 * np.sqrt(beliefs.noise)
        return bool(fewest < (_ROUNDS_TIED if np.count_nonzero(close) > 1 else _ROUNDS_CONSTANT))

    def slices(self, left: float) -> list[tuple[int, float]] | None:
        """Each job's runs, if times vary enough for short ones to pay. ``left`` is the share of the jobs to come."""
        if self._slices is None and self._hazards and self._time_limit is not None:
            prospects = self._hazards.prospects(tuning.CURIOSITY * left**0.5)
            found = best_slices(prospects, self._hazards.edges[1:])[0 if self._cutting else -1 :]
            self._slices = [(who, _rounded(share * self._time_limit, self._time_limit)) for who, share in found]
        return self._slices

    def limit(self, who: int) -> float | None:
        """How long an ordinary trial of this alternative may last."""
        if not self._cutting or self.tails is None or self._time_limit is None:
            return self._time_limit
        leader, bar = self._bar
        return _rounded(self.tails.cap if who == leader else min(self.tails.cap, bar), self._time_limit)

    @cached_property
    def _bar(self) -> tuple[int, float]:
        """The leader, and the time after which a rival's run is plainly no match for it."""
        sample, (least, most) = self.sample, self.sample.extremes
        leader = int(np.where(sample.counts > 0, self.head.merit, -np.inf).argmax())
        cap = self.tails.cap if self.tails else np.inf
        hard = sample.cut[sample.who == leader].any() or ((least < cap) & (most >= cap)).any()
        return leader, np.inf if hard or most[leader] <= 0 else _PATIENCE * float(most[leader])


def _rounded(limit: float, time_limit: float) -> float:
    """Up to two digits, as people read and type limits."""
    return min(float(Context(2, ROUND_UP).create_decimal(f"{limit:.12g}")), time_limit)
