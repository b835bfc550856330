"""The few actions that do best if only they are on offer, by branch and bound.

Offer more never does harm, so the programme with every action that is not yet ruled out bounds all those below it.
"""

import heapq
import math
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from tiltpoint.base.clock import OutOfTimeError
from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.base.settings import setting
from tiltpoint.plans.programme.choosing import Candidates, OutOfReachError
from tiltpoint.plans.programme.knapsack import Allocation
from tiltpoint.plans.programme.terms import Provisions

Actions = frozenset[int]
_Merit = tuple[float, float]
_NOTHING = -math.inf, -math.inf


class Offering(NamedTuple):
    actions: Actions
    proven: bool
    bound: float
    """On the gain or, where a share is wanted, on the cost."""


def best_offer(
    everything: Candidates, terms: Provisions, offering: Callable[[Actions], Candidates], progress: Progress | None
) -> Offering:
    """Past the time limit, it gives the best that it has found."""
    catalogue = frozenset(range(len(everything.asked.question.moves.actions)))
    if not catalogue:
        raise InputError(f"There are no actions to choose among. Give a catalogue with {setting('scenario')}.")
    wanted, clock, tried = min(terms.offer or 0, len(catalogue)), everything.clock(), count(1)
    everything.free(terms)

    def merit(candidates: Candidates, choice: Allocation) -> _Merit:
        gain, cost = candidates.size.amount(choice.gain), candidates.money.amount(choice.cost)
        return (gain, -cost) if terms.share is None else (-cost, gain)

    @cache
    def judged(actions: Actions) -> tuple[_Merit, _Merit, list[int]]:
        """A bound for these actions or fewer, what exactly these achieve, and the actions by their use."""
        candidates = everything if actions == catalogue else offering(actions)
        if progress:
            progress(next(tried), None)
        bound, achieved, ranked = _NOTHING, _NOTHING, sorted(actions)
        try:
            hoped = candidates.optimistic
            free = hoped.free(terms)
            edge = hoped.size.amount(free.bound) if terms.share is None else -hoped.money.amount(free.bound)
            bound = merit(hoped, free) if free.proven else (edge, math.inf)
            free = free if hoped is candidates else candidates.free(terms)
            ranked = [a for a in np.argsort(-candidates.usage(free), kind="stable").tolist() if a in actions]
            if len(actions) == wanted:
                fair = candidates.fair(terms, free)
                achieved = merit(candidates, fair)
                bound = achieved if fair.proven and candidates.exact else bound
        except OutOfReachError:
            bound = _NOTHING if candidates.exact else bound
        return bound, achieved, ranked

    best, chosen, doubt, order = _NOTHING, catalogue, _NOTHING, count()
    waiting = [((-math.inf, -math.inf), next(order), Actions(), catalogue)]
    while waiting and (-waiting[0][0][0], -waiting[0][0][1]) > best:
        try:
            clock.left()
        except OutOfTimeError:
            doubt = max(doubt, (-waiting[0][0][0], -waiting[0][0][1]))
            break
        _, _, kept, allowed = heapq.heappop(waiting)
        bound, _, ranked = judged(allowed)
        if bound <= best:
            continue
        favourites = [action for action in ranked if action not in kept][: wanted - len(kept)]
        hope, achieved, _ = judged(kept.union(favourites))
        doubt = max(doubt, hope)
        if achieved > best:
            best, chosen = achieved, kept.union(favourites)
        for place, action in enumerate(favourites if len(allowed) > wanted else ()):
            branch = kept.union(favourites[:place]), allowed - {action}
            heapq.heappush(waiting, ((-bound[0], -bound[1]), next(order), *branch))
    if best == _NOTHING:
        verdict = "meets" if doubt == _NOTHING else "was found that meets"
        wish = "the groups' shares" if terms.share is None else "the share wanted"
        raise OutOfReachError(f"No choice of {wanted} of the actions {verdict} {wish}. Offer more, or ask for less.")
    return Offering(chosen, doubt <= best, max(doubt, best)[0] * (1 if terms.share is None else -1))
