"""The search for the allocation of trials with the largest gain.

The gain is not concave: one trial can lose money where thirty of each of two alternatives earn it. So the
search climbs from several starts, and follows changes to single counts with moves of two at once.
Only a shortlist is searched, and it grows while the plan uses much of it, which keeps the time linear.
"""

import numpy as np
from numpy.typing import NDArray

from tiltpoint.trials.beliefs.normal import Floats, Ints
from tiltpoint.trials.planning.utility import Outlay, Utility

_SHORTLIST = 32
_ROUNDS = 60
_ENUMERATED = 4000
_POINTS = 24
_CURVE_ROUNDS = 10
_PARTNERS = 6
"""How many alternatives give, and how many take, in moves of two counts at once."""
_FEW = 8
"""Up to so many alternatives, every start is climbed from, and to the last trial."""


def best_allocation(utility: Utility) -> Ints:
    """The best allocation found. It has a positive gain, or no trials."""
    if len(utility.score) == 1:
        return np.zeros(1, np.int64)
    if utility.budget < np.inf and (plans := _affordable(utility)) is not None:
        gains = utility.gains(plans)
        best: Ints = plans[gains.argmax() if gains.max() > 0 else 0]
        return best
    size = _SHORTLIST
    while True:
        kept = _shortlist(utility, size)
        search = _Search(utility.among(kept))
        found = search.best()
        if size >= len(utility.score) or np.count_nonzero(found) <= 0.75 * size:
            plan = np.zeros(len(utility.score), np.int64)
            plan[kept] = found
            return plan
        size *= 4


def gain_curve(utility: Utility, plan: Ints) -> list[tuple[int, float]]:
    """The best gain found for numbers of trials from none to well past ``plan``'s, within the limits."""
    if len(plan) == 1:
        return [(0, 0.0)]
    kept = np.union1d(_shortlist(utility, _SHORTLIST), np.flatnonzero(plan))
    search, plan = _Search(utility.among(kept)), plan[kept]
    shape = plan if plan.any() else next(iter(search.starts()), np.ones_like(plan))
    last = max(3 * int(shape.sum()), 12)
    if utility.max_trials < last:
        last = int(utility.max_trials)
    spaced = np.append(np.linspace(0, last, _POINTS + 1).round(), [plan.sum(), min(1, last)])
    totals = np.unique(spaced[spaced > 0]).astype(int)
    curve = {0: 0.0}
    # Going outwards from the plan, each point starts from its neighbour's allocation, which needs few changes.
    for side in (totals[totals >= shape.sum()], totals[totals < shape.sum()][::-1]):
        neighbour = shape
        for total in side.tolist():
            found, gain = search.reshare(_scaled(neighbour, total))
            if gain > -np.inf:
                neighbour, curve[total] = found, gain
    return sorted(curve.items())


def _affordable(utility: Utility) -> Ints | None:
    """Every allocation within the limits, the empty one first, unless there are many.

    A tight budget with unequal costs is a knapsack, whose best filling no small move may lead to.
    """
    size = len(utility.score)
    if size > _FEW:
        return None
    plans = np.zeros((1, size), np.int64)
    for step in np.eye(size, dtype=np.int64):
        more = plans
        while len(more := more + step):
            more = more[utility.allows(utility.outlay(more))]
            plans = np.vstack([plans, more])
            if len(plans) > _ENUMERATED or more.max(initial=0) > 100:
                return None
    return plans


def _by_promise(utility: Utility) -> Ints:
    """The leader, then the others by what they might bring for the price of a trial."""
    everyone = np.arange(len(utility.score))
    price = np.maximum(utility.forgone + utility.cost(everyone, np.ones_like(everyone)), 0)
    leader = utility.score.argmax()
    typical = price[leader] + 1e-3 * utility.worth * utility.potential.max() + 1e-300
    promise = utility.potential / np.sqrt(price + typical)
    promise[leader] = np.inf
    return np.argsort(-promise, kind="stable")


def _shortlist(utility: Utility, size: int) -> Ints:
    """The most promising alternatives, and the best of the rest, which they have to beat."""
    order = _by_promise(utility)
    rest = np.sort(order[size:])
    return np.sort(np.append(order[:size], rest[np.argsort(-utility.score[rest], kind="stable")[:1]]))


def _scaled(shape: Ints, total: int) -> Ints:
    """``total`` trials in the proportions of ``shape``."""
    running: Floats = np.round(np.cumsum(shape) * (total / shape.sum()))
    return np.diff(running, prepend=0).astype(np.int64)


def _doubling(top: float) -> Ints:
    """1, 2, 4, ... and ``top``."""
    top = max(int(top), 1)
    return np.append(2 ** np.arange((top - 1).bit_length()), top)


class _Search:
    def __init__(self, utility: Utility) -> None:
        self.utility = utility
        self.size = len(utility.score)
        self.tolerance = 1e-9 if self.size <= _FEW else 1e-4
        self.everyone = np.arange(self.size)
        self.order = _by_promise(utility)
        self.unit = utility.parts(self.everyone, np.ones(self.size, np.int64))
        self.limits = np.array([utility.max_trials, utility.uses, np.inf, utility.budget])

        # No count is tried that costs more than perfect knowledge could bring, or that breaks a limit.
        ladder = _doubling(utility.max_trials)
        outlay = Outlay(*utility.parts(self.everyone[:, None], np.tile(ladder, (self.size, 1))))
        stake = utility.potential.copy()
        stake[self.order[0]] = stake.sum()
        worthwhile = utility.allows(outlay) & (utility.net(2 * stake[:, None], outlay) > 0)
        self.ladder = ladder[: np.flatnonzero(worthwhile.any(axis=0)).max(initial=0) + 1]
        self.worthwhile = worthwhile[:, : len(self.ladder)]

    def best(self) -> Ints:
        """The best of the climbs from the starts and from no trials."""
        best, most = np.zeros(self.size, np.int64), 0.0
        seen: set[bytes] = set()
        for start in [*self.starts()[:2], best]:
            plan, gain = self.climb(start, seen)
            if gain > most * (1 + self.tolerance):
                best, most = plan, gain
            if most > 0 and self.size > _FEW:
                break
        return best

    def starts(self) -> list[Ints]:
        """Equal shares, best first: for the leader with one challenger, and for the most promising 4, 8, 16, ..."""
        rank = np.argsort(self.order)
        challengers = np.arange(1, min(self.size, _PARTNERS + 1))[:, None]
        families = [(rank == 0) | (rank == challengers), *(rank[None] < size for size in _doubling(self.size)[2:])]
        found: dict[float, Ints] = {}
        for groups in families:
            plans = self._equal_shares(groups)
            gains, outlay = self.utility.gains(plans), self.utility.outlay(plans)
            # Among losing starts, the smallest loss is always the fewest trials, which lead nowhere.
            merits = np.where(gains > 0, gains, gains / np.maximum(outlay.cost + outlay.forgone, 1e-100))
            if merits.max(initial=-np.inf) == -np.inf:
                break
            falling = found and merits.max() < max(found)
            found.setdefault(float(merits.max()), plans[merits.argmax()])
            if falling and groups.sum(axis=1).max() >= _FEW:
                break
        return [found[merit] for merit in sorted(found, reverse=True)]

    def _equal_shares(self, groups: NDArray[np.bool_]) -> Ints:
        """For each group, each share on the ladder, cut down to the largest that the limits allow."""
        needs = np.maximum(self.unit @ groups.T, 1e-100)
        most = np.minimum((self.limits[:, None] / needs).min(axis=0), self.ladder[-1]).astype(np.int64)
        shares = np.minimum(self.ladder, most[:, None])
        plans: Ints = (groups[:, None] * shares[:, :, None])[np.diff(shares, prepend=0) > 0]
        return plans

    def climb(self, plan: Ints, seen: set[bytes]) -> tuple[Ints, float]:
        """Improve ``plan`` until no move helps, or it joins a climb that has been ``seen``."""
        gain = float(self.utility.gains(plan[None])[0])
        for _ in range(_ROUNDS):
            if plan.tobytes() in seen:
                break
            seen.add(plan.tobytes())
            who, counts, estimates, allowed = self._single_changes(plan)
            better = self._better(self._blocks(plan, who, counts, np.where(allowed, estimates, -np.inf)), gain)
            if better is None:
                better = self._better(self._exchanges(plan, who, counts, estimates, tight=not allowed.all()), gain)
            if better is None:
                break
            plan, gain = better
        return plan, gain

    def reshare(self, plan: Ints) -> tuple[Ints, float]:
        """Improve ``plan`` by transfers, which keep its total: enough for a chart, if it starts near the best."""
        gain = float(self.utility.gains(plan[None])[0])
        for _ in range(_CURVE_ROUNDS):
            who, counts, estimates, allowed = self._single_changes(plan)
            moves = self._exchanges(plan, who, counts, estimates, tight=self.size <= _FEW or not allowed.all())
            moves = np.vstack([moves, *self._newcomers(plan)])
            if (better := self._better(moves[moves.sum(axis=1) == plan.sum()], gain)) is None:
                break
            plan, gain = better
        return plan, gain

    def _newcomers(self, plan: Ints) -> list[Ints]:
        """``plan`` with a share for one more alternative, at the others' expense. One trial of it would not pay."""
        shares = np.ceil(plan[plan > 0].mean() * np.array([0.4, 0.8])).astype(np.int64)
        idle = self.order[plan[self.order] == 0][:_PARTNERS]
        return [_scaled(plan + share * (self.everyone == who), int(plan.sum())) for who in idle for share in shares]

    def _better(self, plans: Ints, gain: float) -> tuple[Ints, float] | None:
        if not len(plans):
            return None
        gains = self.utility.gains(plans)
        at = gains.argmax()
        enough = gain + self.tolerance * abs(gain) if np.isfinite(gain) else gain
        return (plans[at], float(gains[at])) if gains[at] > enough else None

    def _single_changes(self, plan: Ints) -> tuple[Ints, Ints, Floats, NDArray[np.bool_]]:
        """Other counts for each alternative, the change in gain that each may bring, and which fit."""
        who, rung = np.nonzero(self.worthwhile & (plan == 0)[:, None])
        sampled = np.flatnonzero(plan)
        now = plan[sampled, None]
        steps = np.ceil(now * np.array([1e-12, 0.04, 0.15, 0.4, 1])).astype(np.int64)
        near = np.hstack([now + steps, now - steps])
        base = self.ladder[-1] * 4 + 2 * plan.max() + 1
        keys = np.unique(np.append(who * base + self.ladder[rung], sampled[:, None] * base + near))
        # The last change is none, against which the rough values of the others are measured.
        who, counts = np.append(keys // base, 0), np.append(keys % base, plan[0])

        utility = self.utility
        parts = utility.parts(self.everyone, plan)
        outlay = Outlay(*(parts.sum(axis=1, keepdims=True) - parts[:, who] + utility.parts(who, counts)))
        gains = utility.net(utility.benefit.of_changes(plan, who, counts), outlay)
        allowed = utility.allows(outlay) | (gains <= gains[-1])
        return who[:-1], counts[:-1], gains[:-1] - gains[-1], allowed[:-1]

    def _blocks(self, plan: Ints, who: Ints, counts: Ints, estimates: Floats) -> Ints:
        """``plan`` with the best 1, 2, 4, ... single changes made together, in full and by half."""
        order = np.argsort(-estimates, kind="stable")[: np.count_nonzero(estimates > 0)]
        order = order[np.sort(np.unique(who[order], return_index=True)[1])]
        if not len(order):
            return np.empty((0, self.size), np.int64)
        steps = np.zeros((len(_doubling(len(order))), self.size), np.int64)
        included = np.arange(len(order)) < _doubling(len(order))[:, None]
        steps[:, who[order]] = included * (counts[order] - plan[who[order]])
        return np.vstack([plan + steps, plan + (steps[1:] + (steps[1:] > 0)) // 2])

    def _exchanges(self, plan: Ints, who: Ints, counts: Ints, estimates: Floats, *, tight: bool) -> Ints:
        """Steps of one trial, transfers, swaps and joint steps; more of them where a limit is ``tight``."""
        step = counts - plan[who]
        spend = np.abs(step) * (self.unit[3, who] + 1e-100 if self.utility.budget < np.inf else 1)
        ranked = np.argsort(-estimates / spend, kind="stable")
        partners = _PARTNERS if tight else _PARTNERS // 2
        givers = list(dict.fromkeys(who[ranked][step[ranked] < 0].tolist()))[:partners]
        takers = list(dict.fromkeys(who[ranked][step[ranked] > 0].tolist()))[:partners]
        room = self.limits - self.utility.parts(self.everyone, plan).sum(axis=1)

        moves = {(at, sign, at, 0) for at in {*givers, *takers} for sign in (1, -1)}
        for giver in givers:
            has = int(plan[giver])
            for taker in takers:
                if taker == giver:
                    continue
                for given in {1, 2, 3, has // 4, has // 2, has} if tight else {1, has}:
                    moves.add((giver, -given, taker, given))
                    if tight and self.utility.budget < np.inf:
                        fits = (room + given * self.unit[:, giver]) / np.maximum(self.unit[:, taker], 1e-100)
                        moves.add((giver, -given, taker, int(fits.min() + 1e-9)))
                low, high = sorted((giver, taker))
                moves.update({(low, 1, high, 1), (low, -1, high, -1)})
        first, by, second, then = np.array(sorted(moves), np.int64).reshape(-1, 4).T
        plans = np.tile(plan, (len(first), 1))
        plans[np.arange(len(first)), first] += by
        plans[np.arange(len(first)), second] += then
        resized = np.round(plan * np.array([[0.6], [0.85], [1.15], [1.6]])).astype(np.int64)
        plans = np.vstack([plans, resized, plan + (plan > 0), plan - (plan > 0)])
        return plans[(plans >= 0).all(axis=1)]
