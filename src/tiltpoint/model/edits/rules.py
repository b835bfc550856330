"""Edits of rules and thresholds."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, at
from tiltpoint.model.cells import Value, read_value
from tiltpoint.model.edits.conditions import Condition, covered
from tiltpoint.model.edits.draft import Draft, Part, edit
from tiltpoint.model.edits.table import RuleGrid, percentages
from tiltpoint.model.filling import Marks, conflicts, derived
from tiltpoint.model.scale import Continuous
from tiltpoint.model.thresholds import Cut, check_cuts

_NAMED = 3


@edit
def with_rule(draft: Draft, attribute: str, when: Condition, then: Value, *, derive: bool | None = None) -> None:
    """Enter ``then`` for every rule that meets ``when``.

    Derived rules follow, except that those read from a DEXi file keep their result if they have one. With
    ``derive=True`` they follow too; with ``derive=False`` no other rule changes.

    A condition is a dict from children to values, or text such as "Price = medium and Safety <= fair". A child that it
    leaves out may be anything. ``<=`` means "no better than" on any scale, and ``>=``, ``<``, ``>``, ``!=``,
    ``low;high`` and ``low:high`` work too. ``then`` may be several values.
    """
    part, grid = table_of(draft, attribute)
    _enter(draft, part, grid, covered(draft, part, when), _result(part, then), derive)


@edit
def with_rules(
    draft: Draft,
    attribute: str,
    results: Sequence[Value],
    *,
    rows: Sequence[int] | None = None,
    derive: bool | None = None,
) -> None:
    """Enter a result for each rule in DEXi's order, or for these ``rows``, counted from 0. ``None`` clears one."""
    part, grid = table_of(draft, attribute)
    count = grid.entered.size
    rows = range(count) if rows is None else rows
    if len(results) != len(rows):
        raise InputError(f'{len(rows)} rules of "{part.name}" need {len(rows)} results, not {len(results)}.')
    if not all(0 <= row < count for row in rows):
        raise InputError(f'"{part.name}" has {count} rules. Number them from 0 to {count - 1}.')
    chosen, weights = np.zeros(count, bool), np.zeros((count, len(part.values)))
    for row, result in zip(rows, results, strict=True):
        chosen[row], weights[row] = True, 0 if result is None else _result(part, result)
    _enter(draft, part, grid, chosen.reshape(grid.entered.shape), weights.reshape(grid.weights.shape), derive)


@edit
def without_rule(draft: Draft, attribute: str, when: Condition = "*", *, derive: bool | None = None) -> None:
    """Clear the rules that meet ``when``, so that they are derived from the others."""
    part, grid = table_of(draft, attribute)
    _enter(draft, part, grid, covered(draft, part, when), np.zeros(1), derive)


@edit
def with_entered(draft: Draft, attribute: str, when: Condition = "*") -> None:
    """Let the derived rules that meet ``when``, and have one result, count as entered."""
    part, grid = table_of(draft, attribute)
    part.grid = replace(grid, entered=grid.entered | (covered(draft, part, when) & ~grid.undecided))


@edit
def with_filling(
    draft: Draft,
    attribute: str,
    *,
    dominance: bool | None = None,
    weights: Mapping[str, float] | Sequence[float] | None = None,
    rounding: int | None = None,
) -> None:
    """Derive all rules that were not entered, now and after each later entry. What is not given stays as it was.

    ``weights`` are the children's, per step; an empty list turns them off. ``rounding`` is -1 or 1: whether a result
    halfway between two values is the worse or the better.

    By ``dominance``, which is on at first, a derived rule is no worse than any entered rule with worse arguments, and
    no better than any with better ones. By weights, it is the value on the straight line that best fits the entered
    rules to the weighted sum of the arguments. Descending scales are filled correctly, which DEXi does not do.
    """
    part, grid = table_of(draft, attribute)
    filling = grid.filling._replace(held=False)
    if rounding not in (None, -1, 1):
        raise InputError(f"The rounding is -1 (down) or 1 (up), not {rounding}.")
    filling = filling._replace(
        dominance=filling.dominance if dominance is None else dominance, rounding=rounding or filling.rounding
    )
    if weights is not None:
        filling = filling._replace(weights=_shares(draft, part, weights))
    part.grid = replace(grid, filling=filling).filled(part.arguments(), part.values, anew=True)
    if grid.entered.all():
        draft.notes.append(f'All rules of "{part.name}" are entered, so none changes. Clear those that should follow.')
    elif weights and part.grid.undecided[~grid.entered].any():
        draft.notes.append(
            f'The weights of "{part.name}" need two entered rules that differ, such as the worst and best.'
        )


@edit
def with_thresholds(
    draft: Draft,
    attribute: str,
    cuts: Sequence[float | Cut | Sequence[float | bool]],
    results: Sequence[Value] | None = None,
) -> None:
    """Cut a number at other bounds. Name the aggregate over it or, if there is only one, the number.

    Without ``results``, as many bounds as before move the old ones; otherwise each new interval gets the results
    of those that it overlaps.
    """
    part = draft.find(attribute)
    if isinstance(part.scale, Continuous):
        parents = [parent for parent, _ in draft.places(part) if parent is not draft.top]
        part = parents[0] if len(parents) == 1 else part
    if not part.banded or part is draft.top:
        raise InputError(f'"{part.name}" has no thresholds of its own. Name an aggregate whose only child is a number.')
    new = [_cut(cut) for cut in cuts]
    with at(f'Attribute "{part.name}"'):
        check_cuts([Cut(cut.at) for cut in new], len(new) + 1 if results is None else len(results))
    grid, old = part.grid or RuleGrid.blank(part.arguments(), part.values), part.cuts
    part.cuts = new
    if results is not None:
        grid = RuleGrid(np.array([_result(part, each) for each in results]), np.ones(len(results), bool), grid.filling)
    elif len(new) != len(old):
        firsts, lasts = (
            [0, *(bisect_right(old, cut) for cut in new)],
            [*(bisect_left(old, cut) for cut in new), len(old)],
        )
        grid, torn = grid.regrouped(0, [range(first, last + 1) for first, last in zip(firsts, lasts, strict=True)])
        if torn:
            draft.notes.append(
                f'{torn} of the intervals of "{part.name}" now have several results. Choose one for each.'
            )
    part.grid = grid


def _cut(given: float | Sequence[float | bool]) -> Cut:
    if not isinstance(given, Sequence):
        return Cut(float(given))
    if len(given) != 2 or not isinstance(given[1], bool):
        raise InputError("A threshold is a number, or a number and whether it belongs to the interval below.")
    return Cut(float(given[0]), given[1])


def table_of(draft: Draft, attribute: str) -> tuple[Part, RuleGrid]:
    """An aggregate and its rules, which are all undecided if it has none yet."""
    part = draft.find(attribute)
    if not part.seats:
        raise InputError(f'"{part.name}" is an input, and has no rules. Name an aggregate, or give it children.')
    return part, part.grid or RuleGrid.blank(part.arguments(), part.values)


def _result(part: Part, value: Value) -> NDArray[np.float64]:
    scale = part.values
    with at(f'Attribute "{part.name}"'):
        read = read_value(scale, value)
    return np.array(read if isinstance(read, tuple) else np.arange(len(scale)) == read, np.float64)


def _shares(draft: Draft, part: Part, weights: Mapping[str, float] | Sequence[float]) -> tuple[float, ...]:
    if not weights:
        return ()
    if isinstance(weights, Mapping):
        named = {draft.find(name): weight for name, weight in weights.items()}
        weights = [named[seat.part] for seat in part.seats] if named.keys() == {s.part for s in part.seats} else []
    if len(weights) != len(part.seats) or not all(0 <= weight < math.inf for weight in weights) or not any(weights):
        raise InputError(f'Give each child of "{part.name}" one weight of 0 or more, and some child more than 0.')
    if not all(scale.ordered for scale in (part.values, *part.arguments())):
        raise InputError(f'Weights need ordered scales on "{part.name}" and all its children. Enter rules instead.')
    return percentages(weights)


def _enter(
    draft: Draft, part: Part, old: RuleGrid, chosen: Marks, results: NDArray[np.float64], derive: bool | None
) -> None:
    arguments, scale = part.arguments(), part.values
    grid = replace(old, weights=np.where(chosen[..., None], results, old.weights))
    grid = replace(grid, entered=(old.entered | chosen) & ~grid.open)
    if derive is False:
        grid = replace(grid, weights=np.where(grid.open[..., None], 1.0, grid.weights))
    elif derive or not grid.filling.held:
        grid = replace(grid, filling=grid.filling._replace(held=False)).filled(arguments, scale, anew=True)
    else:
        grid = grid.filled(arguments, scale)
        would, did = (derived(each.rules(), each.entered.ravel(), arguments, scale) for each in (grid, old))
        behind = (would != did).any(axis=1) & (would != grid.rules().weights).any(axis=1) & ~grid.entered.ravel()
        if behind.any():
            draft.notes.append(
                f'Derived rules of "{part.name}" keep their results. Deriving them again would change {behind.sum()}.'
            )
    part.grid = grid
    found = conflicts(grid.rules(), arguments, scale)
    pairs = [(row, other) for row, other in found.items() if chosen.flat[row]]
    for row, other in pairs[:_NAMED]:
        draft.notes.append(
            f'In "{part.name}", {_rule_text(part, grid, row)} conflicts with {_rule_text(part, grid, other)}: '
            "the better case has the worse result."
        )
    if len(pairs) > _NAMED:
        draft.notes.append(f"{len(pairs) - _NAMED} more of these rules conflict with others.")


def _rule_text(part: Part, grid: RuleGrid, row: int) -> str:
    place = np.unravel_index(row, grid.entered.shape)
    when = ", ".join(scale.values[int(value)] for scale, value in zip(part.arguments(), place, strict=True))
    then = " or ".join(name for name, weight in zip(part.values.values, grid.weights[place], strict=True) if weight)
    return f"rule {row + 1} ({when} gives {then})"
