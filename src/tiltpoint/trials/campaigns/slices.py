"""The short runs that a job gets before one alternative has the whole time limit.

After Streeter and Smith (2008): alternatives fail on different jobs, so a short run of each often finishes a job
on which the best of them would take long.
"""

import numpy as np

from tiltpoint.trials.beliefs.hazards import Prospects
from tiltpoint.trials.beliefs.normal import Floats

_LEAST_SAVING = 0.001
"""A slice that saves less than this share of the time is not worth the start of a process."""


def best_slices(prospects: Prospects, limits: Floats) -> list[tuple[int, float]]:
    """Pairs of an alternative and its limit, in the order to run them; the last has the last of ``limits``.

    The slice that saves most time on the past jobs is added, shortest first, until none saves any.
    """
    weight, survival, cost, whole = prospects
    slices: list[tuple[int, int]] = []
    again = whole.copy()
    """What a whole run takes on the cases that its alternative's own slice has not finished."""
    while True:
        alive = np.cumprod([weight, *(survival[each] for each in slices)], axis=0)
        last = int((again @ alive[-1]).argmin())
        rest = [again[last]]
        for each in reversed(slices):
            rest.insert(0, cost[each] + survival[each] * rest[0])
        place = np.searchsorted([band for band, _ in slices], np.arange(len(limits)), "right")
        stake = (alive * rest)[place, :, None]
        saving = stake.sum(axis=1) - (survival @ stake + cost @ alive[place, :, None])[:, :, 0]
        # The last alternative would have finished the same jobs anyway, and runs do not resume.
        saving[:, last] -= (whole[last] * (1 - survival[:, last]) - cost[:, last]) @ alive[-1]
        saving[:, last] -= limits * (survival[:, last] @ alive[-1])
        saving[:, [who for _, who in slices]] = saving[-1] = 0
        band, who = divmod(int(saving.argmax()), len(whole))
        if saving[band, who] <= _LEAST_SAVING * (weight @ rest[0]):
            return [*((who, float(limits[band])) for band, who in slices), (last, float(limits[-1]))]
        slices.insert(place[band], (band, who))
        again[who] = limits[band] + (whole[who] - cost[band, who]) / (survival[band, who] + 1e-6)
