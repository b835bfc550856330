"""Edits of the tree. A parent's rules outlast the children that come and go."""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing, unique_names
from tiltpoint.model.cells import read_value
from tiltpoint.model.edits.draft import Draft, Part, Seat, checked_position, clean_name, edit, value_index
from tiltpoint.model.edits.values import ScaleSource, scale_from
from tiltpoint.model.scale import Continuous, Scale


@edit
def with_attribute(
    draft: Draft,
    name: str,
    values: ScaleSource | None = None,
    *,
    under: str | None = None,
    position: int | None = None,
    order: str | None = None,
    unit: str = "",
    description: str = "",
) -> None:
    """Add an input ``under`` an attribute, or as a root. The parent's rules hold for each of its values."""
    part = Part(draft.free_name(name), None if values is None else scale_from(values, order, unit))
    _attach(draft, draft.find(under), Seat(part, _text(description)), position)


@edit
def without_attribute(draft: Draft, attribute: str, *, under: str | None = None, like: str | None = None) -> None:
    """Delete an attribute and all that only it uses; with ``under``, only from that parent.

    Where a parent's rules depended on it, they become those for its value ``like``, or else get the results of all.
    """
    part, before = draft.find(attribute), draft.below(draft.top)
    for parent, seat in draft.places(part) if under is None else [_place(draft, part, under)]:
        _detach(draft, parent, seat, like)
    _note_gone(draft, before, part)


@edit
def with_moved(
    draft: Draft,
    attribute: str,
    *,
    to: str | None,
    position: int | None = None,
    under: str | None = None,
    like: str | None = None,
) -> None:
    """Move an attribute ``to`` a parent, which may be its own, or with ``None`` among the roots.

    ``under`` says which place of a linked attribute moves. For ``like``, see ``without_attribute``.

    Within one parent, the rules keep their meaning. Otherwise they change as for deleting and adding.
    """
    part, target = draft.find(attribute), draft.find(to)
    parent, seat = _place(draft, part, under)
    if parent is not target:
        _refuse_cycle(draft, part, target)
        _detach(draft, parent, seat, like)
        _attach(draft, target, seat, position)
        return
    axes = list(range(len(parent.seats)))
    moved = axes.pop(parent.seats.index(seat))
    axes.insert(checked_position(position, len(axes)), moved)
    parent.seats = [parent.seats[axis] for axis in axes]
    parent.grid = parent.grid and parent.grid.reordered(axes)


@edit
def with_copy(
    draft: Draft, attribute: str, name: str | None = None, *, under: str | None = None, position: int | None = None
) -> None:
    """Add a copy of an attribute and all below it, with rules and stored values. The copies' names get numbers."""
    part = draft.find(attribute)
    parts = draft.below(part)
    taken = [each.name for each in draft.below(draft.top)[1:]] + ([] if name is None else [draft.free_name(name)])
    names = unique_names((each.name for each in parts), taken)
    copies = {each: replace(each, name=own) for each, own in zip(parts, names, strict=True)}
    for copy in copies.values():
        copy.seats = [replace(seat, part=copies[seat.part]) for seat in copy.seats]
    copies[part].name = names[0] if name is None else taken[-1]
    _attach(draft, draft.find(under), replace(_home(draft, part), part=copies[part]), position)


@edit
def with_name(draft: Draft, attribute: str | None, name: str) -> None:
    """Rename an attribute and its links or, for ``None``, the model."""
    part = draft.find(attribute)
    part.name = clean_name(name) if part is draft.top else draft.free_name(name, part)


@edit
def with_description(draft: Draft, attribute: str | None, description: str, *, value: str | None = None) -> None:
    """Describe an attribute, or one ``value`` of it or, for ``None``, the model."""
    part = draft.find(attribute)
    if value is not None:
        descriptions = list(part.values.descriptions)
        descriptions[value_index(part, value)] = _text(description)
        part.scale = replace(part.values, descriptions=descriptions)
    elif part is draft.top:
        draft.description = _text(description)
    else:
        for _, seat in draft.places(part):
            seat.description = _text(description)


@edit
def with_link(
    draft: Draft, attribute: str, *, under: str | None = None, replacing: str | None = None, position: int | None = None
) -> None:
    """Use an attribute once more: as a new child ``under`` a parent, or ``replacing`` an input with the same values."""
    part = draft.find(attribute)
    description = _home(draft, part).description
    if (under is None) == (replacing is None):
        raise InputError(f'Say either which parent "{part.name}" goes under, or which input it replaces.')
    if under is not None:
        _attach(draft, draft.find(under), Seat(part, description), position)
        return
    other = draft.find(replacing)
    if other.seats or other is part:
        raise InputError(f'"{other.name}" is not another input. A link can replace only that.')
    first, second = (getattr(each.scale, "values", type(each.scale)) for each in (part, other))
    if first != second:
        raise InputError(f'"{part.name}" and "{other.name}" have different values. Give them the same, in one order.')
    for parent, seat in draft.places(other):
        _refuse_cycle(draft, part, parent)
        seat.part, seat.home, seat.description = part, False, description
    own = part.stored or [None] * len(other.stored or ())
    differ = [row for row, value in enumerate(other.stored or ()) if value is not None and value != own[row]]
    draft.note_stored(other, differ, f'gives up its own value for that of "{part.name}"')


@edit
def without_link(draft: Draft, attribute: str, *, under: str, name: str | None = None) -> None:
    """Give one parent of a linked attribute an input of its own instead, with the values that the link had."""
    part = draft.find(attribute)
    _, seat = _place(draft, part, under)
    if len(draft.places(part)) == 1:
        raise InputError(f'"{part.name}" has only one place, so there is no link to undo.')
    taken = [each.name for each in draft.below(draft.top)[1:]]
    own = replace(part, name=unique_names([part.name], taken)[0] if name is None else draft.free_name(name))
    _make_input(draft, own)
    seat.part = own


@edit
def with_input(draft: Draft, attribute: str) -> None:
    """Turn an aggregate into an input. Stored alternatives keep the values that it had."""
    part, before = draft.find(attribute), draft.below(draft.top)
    if not part.seats:
        raise InputError(f'"{part.name}" is an input already.')
    if part.grid is not None:
        draft.notes.append(f'The {part.grid.entered.size} rules of "{part.name}" are gone.')
    _make_input(draft, part)
    _note_gone(draft, before, part)


def _text(description: str) -> str:
    return "\n".join(description.splitlines()).strip()


def _home(draft: Draft, part: Part) -> Seat:
    return next(seat for _, seat in draft.places(part) if seat.home)


def _place(draft: Draft, part: Part, under: str | None) -> tuple[Part, Seat]:
    places = draft.places(part)
    found = [
        place for place in places if (place[0] is not draft.top if under is None else place[0] is draft.find(under))
    ]
    if under is None and not found:
        return places[0]
    if len({parent for parent, _ in found}) != 1:
        parents = listing(f'"{parent.name}"' for parent, _ in places if parent is not draft.top) or "no attribute"
        raise InputError(f'"{part.name}" is under {parents}. Say which parent is meant.')
    return found[-1]


def _refuse_cycle(draft: Draft, part: Part, parent: Part) -> None:
    if parent in draft.below(part):
        raise InputError(f'"{part.name}" cannot go under "{parent.name}": it would depend on itself.')


def _attach(draft: Draft, parent: Part, seat: Seat, position: int | None) -> None:
    part, position = seat.part, checked_position(position, len(parent.seats))
    _refuse_cycle(draft, part, parent)
    if parent is not draft.top:
        if isinstance(parent.scale, Continuous):
            raise InputError(f'"{parent.name}" is a number, and cannot have children. Give it a list of values first.')
        if parent.banded or (parent.seats and isinstance(part.scale, Continuous)):
            raise InputError(f'A number must be the only child of "{parent.name}". Give it an aggregate of its own.')
        draft.note_dropped(parent, "now follows from its children, and loses its stored value")
    if parent.grid is not None:
        if part.scale is None:
            part.scale = Scale(["any"])
            draft.notes.append(
                f'"{part.name}" has the one value "any" for now, so that "{parent.name}" keeps its rules.'
            )
        parent.grid = parent.grid.with_axis(position, len(part.values))
    parent.seats.insert(position, seat)


def _detach(draft: Draft, parent: Part, seat: Seat, like: str | None) -> None:
    axis, grid = parent.seats.index(seat), parent.grid
    if len(parent.seats) == 1 and parent is not draft.top:
        draft.notes.append(
            f'"{parent.name}" has no child left, and is now an input{", without its rules" * bool(grid)}.'
        )
        _make_input(draft, parent)
        return
    if grid is not None:
        parent.grid, torn = grid.without_axis(axis, range(grid.entered.shape[axis]))
        fate = "now have several results"
        if like is not None:
            parent.grid, fate = grid.without_axis(axis, [value_index(seat.part, like)])[0], f'are those for "{like}"'
        if torn:
            draft.notes.append(f'{torn} of the rules of "{parent.name}" depended on "{seat.part.name}", and {fate}.')
    del parent.seats[axis]


def _note_gone(draft: Draft, before: list[Part], named: Part) -> None:
    left = {named, *draft.below(draft.top)}
    if gone := [f'"{part.name}"' for part in before if part not in left]:
        draft.notes.append(f"Gone too, with any rules and stored values: {listing(gone)}.")


def _make_input(draft: Draft, part: Part) -> None:
    """Stored alternatives get the values that they could have there, as DEXi would store them."""
    count = len(draft.model.alternatives)

    @cache
    def possible(own: Part) -> NDArray[np.bool_]:
        if not own.seats:
            return draft.weights(own) > 0
        if own.grid is None:
            return np.ones((count, len(own.values)), bool)
        if own.banded:
            columns = [_bands(draft, own)]
        else:
            columns = [possible(seat.part) if isinstance(seat.part.scale, Scale) else None for seat in own.seats]
        found = np.zeros((count, len(own.values)), bool)
        for row in range(count):
            chosen = (
                np.ones(n, bool) if c is None else c[row] for c, n in zip(columns, own.grid.entered.shape, strict=True)
            )
            found[row] = own.grid.weights[np.ix_(*chosen)].reshape(-1, len(own.values)).any(axis=0)
        return found

    if part.seats and isinstance(part.scale, Scale):
        values = possible(part)
        draft.store(part, values.astype(np.float64))
        draft.note_stored(part, np.flatnonzero(values.sum(axis=1) > 1), "is stored as the set of its possible values")
    part.seats, part.grid, part.cuts = [], None, ()


def _bands(draft: Draft, part: Part) -> NDArray[np.bool_] | None:
    """Stored alternatives by the intervals of ``part``: whether its continuous child may lie there."""
    child = part.seats[0].part
    scale = draft.node(child).scale
    assert scale.thresholds is not None
    band = np.array([0, *(sum(own <= cut for own in part.cuts) for cut in scale.thresholds.cuts)])
    found = np.zeros((len(draft.model.alternatives), len(part.cuts) + 1), bool)
    for row, value in zip(found, child.stored or [None] * len(found), strict=True):
        read = read_value(scale, value)
        row[band[np.flatnonzero(read) if isinstance(read, tuple) else read]] = True
    return found
