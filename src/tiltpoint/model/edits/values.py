"""Edits of a scale. Rules and stored alternatives follow their values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import choose, listing
from tiltpoint.model.edits.draft import Draft, Part, checked_position, clean_name, edit, value_index
from tiltpoint.model.scale import Continuous, Order, Scale, same_values

ScaleSource = Scale | Continuous | Sequence[str] | str
"""A scale, the names of its values from worst to best, or "number"."""


def scale_from(source: ScaleSource, order: str | None, unit: str) -> Scale | Continuous:
    """A checked scale, as its file will give it back."""
    if isinstance(source, str):
        if source != "number":
            raise InputError(f'A scale is a list of names, or "number". "{source}" is neither.')
        source = Continuous(unit=unit.strip())
    scale = source if isinstance(source, Scale | Continuous) else Scale(source)
    scale = scale if order is None else replace(scale, order=_order(order))
    return scale if isinstance(scale, Continuous) else _checked(scale)


@edit
def with_scale(draft: Draft, attribute: str, values: ScaleSource, *, order: str | None = None, unit: str = "") -> None:
    """Replace a scale. Values keep their rules by name. A new name in the very place of an old one renames it.

    ``values`` are names, or "number" for a continuous input.
    """
    part = draft.find(attribute)
    old, new = part.scale, scale_from(values, order, unit)
    if isinstance(old, Scale) and isinstance(new, Scale):
        same = same_values(old.values, new.values)
        sources = [[old.values.index(same[name])] if name in same else [] for name in new.values]
        if not isinstance(values, Scale):
            new = replace(_rearranged(old, sources, new.values), order=new.order if order else old.order)
        _rescale(draft, part, new, sources, [[0]] * len(new) if len(old) == 1 else sources)
        return
    parents = [parent for parent, _ in draft.places(part) if parent is not draft.top]
    if isinstance(new, Continuous) and (part.seats or any(len(parent.seats) > 1 for parent in parents)):
        raise InputError(f'"{part.name}" can be a number only as an input that is the only child of its parent.')
    if type(old) is not type(new):
        draft.note_dropped(part, "is now unknown")
        for parent in parents:
            if parent.grid is not None:
                draft.notes.append(f'The rules of "{parent.name}" are gone, as they were for the old scale.')
            parent.grid, parent.cuts = None, ()
    elif isinstance(old, Continuous) and isinstance(values, str):
        new = replace(old, order=new.order if order else old.order, unit=unit.strip())
    part.scale = new


@edit
def with_value(
    draft: Draft, attribute: str, value: str, *, like: str | None = None, position: int | None = None
) -> None:
    """Add a value: at ``position``, or next after the value that it is ``like``, or last.

    The parents' new rules copy those for ``like``. Without it they are derived.
    """
    part = draft.find(attribute)
    if part.scale is None:
        part.scale = _checked(Scale([value]))
        return
    old, copied = part.values, [] if like is None else [value_index(part, like)]
    position = checked_position(copied[0] + 1 if copied and position is None else position, len(old))
    kept, names = [[index] for index in range(len(old))], list(old.values)
    names.insert(position, value)
    sources, rules = ([*kept[:position], own, *kept[position:]] for own in ([], copied))
    new = replace(_rearranged(old, sources, names), groups=_rearranged(old, rules, names).groups)
    _rescale(draft, part, new, sources, rules)


@edit
def without_value(draft: Draft, attribute: str, value: str) -> None:
    """Delete a value. Rules that gave it are derived again, and stored alternatives that had it become unknown."""
    part = draft.find(attribute)
    gone = value_index(part, value)
    if len(part.values) == 1:
        raise InputError(f'"{value}" is the only value of "{part.name}". Delete the attribute instead.')
    _keep(draft, part, [[index] for index in range(len(part.values)) if index != gone])


@edit
def with_value_name(draft: Draft, attribute: str, value: str, name: str) -> None:
    """Rename a value."""
    part = draft.find(attribute)
    names = list(part.values.values)
    names[value_index(part, value)] = name
    _keep(draft, part, [[index] for index in range(len(names))], names)


@edit
def with_value_moved(draft: Draft, attribute: str, value: str, position: int) -> None:
    """Put a value at another position on its scale, counted from 0. Every rule keeps its meaning."""
    part = draft.find(attribute)
    sources = [[index] for index in range(len(part.values))]
    moved = sources.pop(value_index(part, value))
    sources.insert(checked_position(position, len(sources)), moved)
    _keep(draft, part, sources)


@edit
def with_values_merged(
    draft: Draft, attribute: str, values: Sequence[str], name: str | None = None, *, like: str | None = None
) -> None:
    """Make ``values`` one, in the place of the first.

    Where a parent's rules told them apart, it takes those for the value ``like``, or else the results of all.
    """
    part = draft.find(attribute)
    old, merged = part.values, list(dict.fromkeys(value_index(part, value) for value in values))
    copied = merged if like is None else [value_index(part, like)]
    if len(merged) < 2 or copied[0] not in merged:
        raise InputError(f'Name two or more values of "{part.name}" to merge. The one to be like must be among them.')
    sources = [merged if index == merged[0] else [index] for index in range(len(old)) if index not in merged[1:]]
    names = [name if own is merged and name is not None else old.values[own[0]] for own in sources]
    _rescale(
        draft, part, _rearranged(old, sources, names), sources, [copied if own is merged else own for own in sources]
    )


@edit
def with_group(draft: Draft, attribute: str, value: str, group: str) -> None:
    """Mark a value "bad", "good" or "neutral"."""
    part = draft.find(attribute)
    groups = list(part.values.groups)
    groups[value_index(part, value)] = choose(group or "neutral", ("bad", "good", "neutral"), "group").removeprefix(
        "neutral"
    )
    part.scale = replace(part.values, groups=groups)


@edit
def with_order(draft: Draft, attribute: str, order: str) -> None:
    """Say that a scale, as it is listed, is "ascending", "descending" or "unordered". No rule changes."""
    part = draft.find(attribute)
    part.scale = replace(part.scale or part.values, order=_order(order))


@edit
def with_reversed(draft: Draft, attribute: str) -> None:
    """List a scale the other way round. The best value stays the best, and every rule keeps its meaning."""
    part = draft.find(attribute)
    _keep(draft, part, [[index] for index in reversed(range(len(part.values)))])
    turned = {Order.ASCENDING: Order.DESCENDING, Order.DESCENDING: Order.ASCENDING}
    part.scale = replace(part.values, order=turned.get(part.values.order, Order.UNORDERED))


def _order(order: str) -> Order:
    return Order(choose(order, tuple(Order), "order"))


def _checked(scale: Scale) -> Scale:
    names = [clean_name(name) for name in scale.values]
    if twice := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
        raise InputError(f'The scale would have "{twice[0]}" twice. Choose another name, or merge the values.')
    return replace(scale, values=names)


def _rearranged(old: Scale, sources: Sequence[Sequence[int]], names: Sequence[str]) -> Scale:
    descriptions, groups = ([each[own[0]] if own else "" for own in sources] for each in (old.descriptions, old.groups))
    return _checked(replace(old, values=names, descriptions=descriptions, groups=groups))


def _keep(draft: Draft, part: Part, sources: Sequence[Sequence[int]], names: Sequence[str] = ()) -> None:
    names = names or [part.values.values[own[0]] for own in sources]
    _rescale(draft, part, _rearranged(part.values, sources, names), sources, sources)


def _rescale(
    draft: Draft, part: Part, new: Scale, sources: Sequence[Sequence[int]], rules: Sequence[Sequence[int]]
) -> None:
    """Each new value stands for its old ``sources``, and takes its parents' rules from the old values in ``rules``."""
    old = part.values
    becomes = np.array([[index in own for own in sources] for index in range(len(old))], np.float64)
    gone = listing(f'"{name}"' for name, row in zip(old.values, becomes, strict=True) if not row.any())

    def carried(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """Sets stay sets, and chances add up."""
        summed: NDArray[np.float64] = weights @ becomes
        return np.where(np.isin(weights, (0, 1)).all(axis=-1, keepdims=True), summed.clip(max=1), summed)

    stored = draft.weights(part) if part.stored else None
    part.scale = new
    if stored is not None:
        unknown = (stored == 1).all(axis=1) & (len(old) > 1 or [value is None for value in part.stored or ()])
        kept = np.where(unknown[:, None], 0, carried(stored))
        hit = ~unknown & stored[:, ~becomes.any(axis=1)].any(axis=1)
        draft.note_stored(part, np.flatnonzero(hit & ~kept.any(axis=1)), f"was {gone}, and is now unknown")
        draft.note_stored(part, np.flatnonzero(hit & kept.any(axis=1)), f"can no longer be {gone}")
        draft.store(part, kept)
    if part.grid is not None:
        if count := int(
            (
                part.grid.weights[..., ~becomes.any(axis=1)].any(axis=-1) & (part.grid.entered | ~part.grid.undecided)
            ).sum()
        ):
            draft.notes.append(
                f'{count} of the rules of "{part.name}" gave {gone}. Those left with no result are derived again.'
            )
        part.grid = replace(part.grid, weights=carried(part.grid.weights))
        if gone or not all(sources):
            part.grid = part.grid.filled(part.arguments(), new)
    for parent in dict.fromkeys(parent for parent, _ in draft.places(part)):
        _follow(draft, parent, part, rules, len(old))


def _follow(draft: Draft, parent: Part, child: Part, rules: Sequence[Sequence[int]], size: int) -> None:
    """Fit the rules of ``parent`` to the new values of a ``child`` that had ``size`` of them."""
    if parent.grid is None:
        return
    grid, torn = parent.grid, 0
    dropped = sorted(set(range(size)).difference(*rules))
    for axis in (axis for axis, seat in enumerate(parent.seats) if seat.part is child):
        if dropped:
            count = grid.entered.take(dropped, axis).size
            draft.notes.append(
                f'"{parent.name}" loses {count} of its rules, for values that "{child.name}" no longer has.'
            )
        grid, torn = grid.regrouped(axis, rules)
    if torn:
        draft.notes.append(
            f'{torn} of the rules of "{parent.name}" told these values apart, and now have several results.'
        )
    if (opened := grid.open).any():
        grid = grid.filled(parent.arguments(), parent.values)
        undecided = (grid.undecided & opened).sum()
        draft.notes.append(f'"{parent.name}" has {opened.sum()} new derived rules, {undecided} of them undecided.')
    parent.grid = grid
