"""The fewest edits that observations justify."""

from collections.abc import Callable, Iterable
from itertools import combinations, count
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.base.settings import setting
from tiltpoint.fitting import folds
from tiltpoint.fitting.cases import Floats, Ints, complete
from tiltpoint.fitting.moves import Freeze, frozen_knobs
from tiltpoint.fitting.network import Network
from tiltpoint.fitting.observations import Observations, Observed, from_user_frame
from tiltpoint.fitting.proposals import proposals
from tiltpoint.fitting.results import Calibration
from tiltpoint.fitting.scores import Edits, Landscape
from tiltpoint.fitting.scratch import learn
from tiltpoint.fitting.search import Descent
from tiltpoint.model.mapping import MappingSource
from tiltpoint.model.model import Model

MOST_EDITS = 50
RESAMPLES = 20
_MARKUPS = (1.0, 1.5, 2.0, 3.0, 5.0, 8.0, 15.0, 30.0)
"""What cross-validation chooses among: how many times its least price an edit must save."""


def calibrate(
    model: Model,
    frame: Any,
    *,
    observed: Observed,
    goal: str | None = None,
    group: str | None = None,
    freeze: Freeze = (),
    max_edits: int | None = None,
    from_scratch: bool = False,
    mapping: MappingSource = None,
    seed: int = 0,
) -> Calibration:
    """Fit the model to the ``observed`` column of a polars or pandas ``frame``, with as few edits as that justifies.

    Monotone tables stay monotone. Cross-validation chooses the number of edits, and keeps each ``group`` in one fold.
    ``from_scratch`` ignores the given rules, except those in ``freeze``, and learns every table.

    ``freeze`` lists attributes whose rules and thresholds stay, or conditions such as "Soil health: Erosion risk =
    high". ``max_edits`` is 50 unless given. The model's own thresholds move, to a round number between two rows; those
    of a mapping do not. It needs 20 rows, and 3 groups if there are groups. A table of over 4,096 rules must be frozen.
    Up to 12 completions of each row with gaps are tried, and each costs as much as a row.

    **The search.** A row fires one rule of each table, so forcing an aggregate to each value scores all edits of it at
    once. The search adds the best edit, undoes or swaps those that later ones outdo, and tries pairs that help only
    together. It is local, and proves nothing.

    **The number of edits.** An edit must mend more rows than noise would give the luckiest edit: about three in 1,000,
    when a tenth of the labels are wrong. Five-fold cross-validation chooses how far to raise that bar, and the choice
    is nested in the folds that measure the gain. Folds and resamples try swaps or pairs only if the fit to all rows
    took one.

    **From scratch.** Gradient descent fits a soft weighted sum for each table, and Gibbs sampling among monotone tables
    turns those into rules. The best of up to six starts counts. Folds are kept back until 500 rows have been. A table
    that is monotone in the model stays so, and any other becomes so unless the rows fit far better without.

    Examples:
        >>> survey = pl.read_csv("survey.csv")
        >>> fitted = tiltpoint.calibrate(model, survey, observed="Assessed", group="Site", freeze=["Nitrogen rate"])
        >>> fitted.edits[0].record
        {'edit': 'with_rule', 'attribute': 'Soil health', 'when': {...}, 'then': 'fair', 'derive': False}
        >>> only_the_first = model.edited(fitted.edits[0].record)
    """
    data = from_user_frame(model, frame, observed, goal, group, mapping)
    return calibration(data, freeze=freeze, max_edits=max_edits, from_scratch=from_scratch, seed=seed)


def calibration(
    data: Observations,
    *,
    freeze: Freeze = (),
    max_edits: int | None = None,
    from_scratch: bool = False,
    seed: int = 0,
    progress: Progress = lambda done, total: None,
) -> Calibration:
    """``calibrate``, for observations that are already read."""
    rng = np.random.default_rng(abs(seed))
    if max_edits is not None and (from_scratch or not isinstance(max_edits, int | np.integer) or max_edits < 0):
        raise InputError(
            f"{setting('max_edits')} is a whole number from 0 up, and does not go with {setting('from_scratch')}."
        )
    if from_scratch:
        return learn(data, freeze, rng, progress)
    for node in data.seen:
        if culprit := data.model.faults.get(node.index):
            learnable = f" Or learn the rules with {setting('from_scratch')}." * (culprit.declared_scale is not None)
            raise InputError(f'"{culprit.name}" {culprit.fault}. Finish it first.{learnable}')
    unit, most = folds.units(data), MOST_EDITS if max_edits is None else max_edits
    network = Network(data)
    landscape = Landscape(network, complete(data, network.grids, rng), len(data), frozen_knobs(network, freeze))
    fold, done = folds.split(unit, rng), count()
    whole = Descent(landscape, (unit >= 0).astype(float), most).run()

    def fit(weights: Floats) -> Descent:
        progress(next(done), folds.FOLDS * (folds.FOLDS + 1) // 2 + RESAMPLES)
        return Descent(landscape, weights, most, whole.used).run()

    markup, tested = _cross_validate(landscape, fold, fit) if whole.best() else (1.0, {})
    start, edits = landscape.at(frozenset()), whole.best(markup)
    saved = start.losses - _held_back(landscape, fold, tested, None)
    by_unit = np.bincount(unit[unit >= 0], saved[unit >= 0])
    notes = []
    # One standard error, which a gain in a single row or group does not pass.
    if edits and by_unit.sum() <= np.sqrt(by_unit @ by_unit) + 1e-9:
        notes.append("Some edits would fit these rows better, but their gain did not hold on rows that were kept back.")
        edits = frozenset()
    if edits and len(edits) >= most:
        notes.append(f"The limit on edits, {most}, was reached. To allow more, raise {setting('max_edits')}.")
    if (landscape.copies > 1).any():
        notes.append("A row with gaps counts as right by the share of its completions that give the observed class.")
    draws = (rng.multinomial(len(by_unit), np.full(len(by_unit), 1 / len(by_unit))) for _ in range(RESAMPLES))
    resampled = [fit(np.where(unit >= 0, own[unit], 0.0)).best(markup) for own in draws] if edits else []
    found = proposals(landscape, edits, resampled)
    records, tested = tuple(edit.record for edit in found), tested if edits else {}
    gains = (
        folds.gain(data, node, fold >= 0, start.right(node.index), _held_back(landscape, fold, tested, node.index))
        for node in data.seen
    )
    names = tuple(map(data.alternatives.name, range(len(data))))
    return Calibration(data.model.edited(*records), found, tuple(gains), records, names, notes=tuple(notes))


def _cross_validate(
    landscape: Landscape, fold: Ints, fit: Callable[[Floats], Descent]
) -> tuple[float, dict[int, Edits]]:
    """The best markup, and for each fold the edits that the whole procedure gives without it.

    The choice of the markup is nested, so a fold has no say in the edits that it judges.
    """
    numbers = range(fold.max() + 1)
    left_out = [*combinations(numbers, 1), *combinations(numbers, 2)]
    fits = {frozenset(out): fit((~np.isin(fold, [-1, *out])).astype(float)) for out in left_out}
    rows = [np.flatnonzero(fold == own) for own in numbers]

    def chosen(without: Iterable[int]) -> float:
        others = [(fits[frozenset([own, *without])], rows[own]) for own in numbers if own not in without]
        return min(_MARKUPS, key=lambda m: round(sum(landscape.losses(s.best(m))[own].sum() for s, own in others), 6))

    return chosen(()), {own: fits[frozenset([own])].best(chosen([own])) for own in numbers}


def _held_back(landscape: Landscape, fold: Ints, tested: dict[int, Edits], index: int | None) -> Floats:
    """Under the edits found without its fold: how right each row is about an aggregate, or else its loss."""
    found = np.zeros(len(fold))
    for own in range(fold.max() + 1):
        point = landscape.at(tested.get(own, frozenset()))
        found[fold == own] = (point.losses if index is None else point.right(index))[fold == own]
    return found
