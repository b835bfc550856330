"""Two edits that help only together."""

from dataclasses import replace

import numpy as np

from tiltpoint.fitting.cases import Floats, Ints
from tiltpoint.fitting.scores import Edits, Variant, gains_by_case

_TRIALS = 6000
"""The cases, each under a first edit, that one pass takes."""
_CHECKED = 6


def promising_pairs(point: Variant, weights: Floats, least: float) -> list[Edits]:
    """The edits after each of the best few pairs that should gain more than ``least``.

    A first edit matters only in the cases that fire its rule. Those are scored again under it, for all first edits
    in one pass. Where that is too many, the wrong cases alone choose which first edits to try.
    """
    landscape, network = point.landscape, point.landscape.network
    gains, weight = point.gains(weights), point.case_weights(weights)
    singles = point.moves[0, point.moves[1] < 0]
    rules = np.zeros(len(network.given), bool)
    for step in network.steps:
        rules[step.knobs] = True
    singles = singles[rules[network.knob_of[singles]]]
    counted = np.flatnonzero(weight > 0)
    # Sampling keeps the time bounded, and a pair that matters in a large table shows in a sample of it.
    sample = counted[:: 1 + len(counted) // _TRIALS]
    scale = len(counted) / max(1, len(sample))
    fired = np.array([step.knobs.start + point.found.fired[step.node.index] for step in network.steps])
    times = np.bincount(fired[:, sample].ravel(), minlength=len(rules))[network.knob_of]
    firsts = singles[times[singles] > 0]
    if times[firsts].sum() > _TRIALS:
        wrong = counted[point.case_losses[counted] > 0]
        kept = wrong[:: 1 + len(wrong) * len(network.steps) // (2 * _TRIALS)]
        first, second, extra = _interplay(point, fired, firsts, singles, kept, weight * len(wrong) / max(1, len(kept)))
        hope = gains[first] + gains[second] + extra
        # Of the cases that fire a rule, a sound first edit mends many. Noise mends a few in any common rule.
        order = np.argsort(-hope / np.sqrt(1 + np.minimum(times[first], times[second])), kind="stable")
        rarer = np.where(times[first] <= times[second], first, second)
        ranked = np.column_stack([first, rarer])[order[(hope[order] > least) & (extra[order] > 0)]].ravel()
        firsts = np.array(list(dict.fromkeys(ranked.tolist())), np.intp)
        firsts = firsts[times[firsts].cumsum() <= _TRIALS]
    first, second, extra = _interplay(point, fired, firsts, singles, sample, weight * scale)
    # The best pair may be of two edits that never meet.
    best = singles[np.argsort(-gains[singles], kind="stable")[:_CHECKED]]
    apart = np.setdiff1d(np.add.outer(best * len(gains), best), first * len(gains) + second)
    first, second = np.append(first, apart // len(gains)), np.append(second, apart % len(gains))
    total = gains[first] + gains[second] + np.append(extra, np.zeros(len(apart)))
    total[network.knob_of[first] == network.knob_of[second]] = -np.inf
    found = []
    for place in np.argsort(-total, kind="stable")[: 4 * _CHECKED]:
        edits = landscape.after(point.edits, np.array([first[place], second[place]]))
        if total[place] > least and landscape.moves.in_order(network.settings(edits), network.knob_of[first[place]]):
            found.append(edits)
    return list(dict.fromkeys(found))[:_CHECKED]


def _interplay(
    point: Variant, fired: Ints, firsts: Ints, seconds: Ints, chosen: Ints, weight: Floats
) -> tuple[Ints, Ints, Floats]:
    """Pairs of edits, and what they gain in the ``chosen`` cases beyond what each gains alone."""
    network, width = point.landscape.network, point.landscape.network.firsts[-1]
    knobs = fired[:, chosen].ravel()
    order = np.argsort(knobs, kind="stable")
    begins, ends = (knobs[order].searchsorted(network.knob_of[firsts], side) for side in ("left", "right"))
    sizes = ends - begins
    first = np.repeat(firsts, sizes)
    if not len(first):
        return first, first, np.zeros(0)
    cases = chosen[order[np.arange(len(first)) + np.repeat(begins - sizes.cumsum() + sizes, sizes)] % len(chosen)]
    plain = point.landscape.cases.take(cases)
    allowed = np.zeros(width, bool)
    allowed[seconds] = True
    keys, saved = [], []
    for sign, trial in ((1, replace(plain, own=(network.knob_of[first], network.value_of[first]))), (-1, plain)):
        table = gains_by_case(network, point.settings, trial, network.run(point.settings, trial))
        kept = allowed[table.edits]
        keys.append(first[table.cases[kept]] * width + table.edits[kept])
        saved.append(sign * table.saved[kept] * weight[cases[table.cases[kept]]])
    pairs, places = np.unique(np.concatenate(keys), return_inverse=True)
    return pairs // width, pairs % width, np.bincount(places, np.concatenate(saved), len(pairs)).astype(float)
