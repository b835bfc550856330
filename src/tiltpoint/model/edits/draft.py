"""A model taken apart, so that an edit can change it and put a new one together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import listing
from tiltpoint.model.attribute import Attribute, Node
from tiltpoint.model.cells import Value, read_value
from tiltpoint.model.dexi.source import StoredRange
from tiltpoint.model.edits.table import RuleGrid
from tiltpoint.model.links import names_to_change
from tiltpoint.model.rules import Discretise
from tiltpoint.model.scale import Continuous, Scale
from tiltpoint.model.thresholds import Cut

if TYPE_CHECKING:
    from tiltpoint.model.model import Model

_Arguments = ParamSpec("_Arguments")
EDITS: dict[str, Callable[..., "Model"]] = {}


@dataclass(eq=False)
class Part:
    """An attribute, however many places show it."""

    name: str
    scale: Scale | Continuous | None
    seats: list["Seat"] = field(default_factory=list)
    """Its children."""
    grid: RuleGrid | None = None
    cuts: Sequence[Cut] = ()
    """Where it cuts its continuous child."""
    stored: list[Value] | None = None
    """An input's value in each stored alternative."""

    @property
    def values(self) -> Scale:
        if not isinstance(self.scale, Scale):
            problem = "has no scale" if self.scale is None else "is a number, and has no named values"
            raise InputError(f'"{self.name}" {problem}. Give it a list of values first.')
        return self.scale

    @property
    def banded(self) -> bool:
        return len(self.seats) == 1 and isinstance(self.seats[0].part.scale, Continuous)

    def arguments(self) -> list[Scale]:
        """The scales that its rules run over."""
        parts = [seat.part for seat in self.seats]
        return [p.scale.intervals(self.cuts) if isinstance(p.scale, Continuous) else p.values for p in parts]


@dataclass(eq=False)
class Seat:
    """A place in the tree. Of a part's seats one is its home, and the others are links."""

    part: Part
    description: str = ""
    origin: int | None = None
    home: bool = False


class Draft:
    """The roots are the children of ``top``, which has the model's name."""

    def __init__(self, model: "Model") -> None:
        self.model, self.notes, self.description = model, list[str](), model.description
        self.top = Part(model.name, None)
        self._parts = {n.index: Part(n.written_name.strip(), n.written_scale) for n in model.order}
        for node in model.nodes:
            part = self._parts[node.target]
            parent = self.top if node.parent is None else self._parts[node.parent]
            parent.seats.append(Seat(part, node.description, node.origin, node.link is None))
            if node.rules is not None:
                part.cuts, rules = node.bands or ((), node.rules)
                part.grid = RuleGrid.of(rules)
        for row, (_, values) in enumerate(model.alternatives):
            for name, value in values.items():
                if len(found := model.matches(name)) == 1 and found[0].is_input:
                    part = self._parts[found[0].index]
                    part.stored = part.stored or [None] * len(model.alternatives)
                    part.stored[row] = value

    def find(self, name: str | None) -> Part:
        """The attribute of this name, or ``top``."""
        return self.top if name is None else self._parts[self.model.find(name).index]

    def node(self, part: Part) -> Node:
        """What ``part`` was before this edit."""
        return next(self.model.nodes[index] for index, own in self._parts.items() if own is part)

    def below(self, top: Part) -> list[Part]:
        """``top`` and all that it depends on."""
        found, seen = [top], {top}
        for part in found:
            for seat in part.seats:
                if seat.part not in seen:
                    seen.add(seat.part)
                    found.append(seat.part)
        return found

    def places(self, part: Part) -> list[tuple[Part, Seat]]:
        """Each parent of ``part``, with the seat that it has there."""
        return [(parent, seat) for parent in self.below(self.top) for seat in parent.seats if seat.part is part]

    def free_name(self, name: str, own: Part | None = None) -> str:
        """``name``, if no other attribute has it."""
        name = clean_name(name)
        if any(part.name == name for part in self.below(self.top)[1:] if part is not own):
            raise InputError(f'There is an attribute called "{name}" already. Choose another name, or link to it.')
        return name

    def weights(self, part: Part) -> NDArray[np.float64]:
        """Stored alternatives by values: what a discrete input has in each."""
        rows = np.zeros((len(self.model.alternatives), len(part.values)))
        for row, value in zip(rows, part.stored or [None] * len(rows), strict=True):
            read = read_value(part.values, value)
            row[:] = read if isinstance(read, tuple) else np.arange(len(row)) == read
        return rows

    def store(self, part: Part, weights: NDArray[np.float64]) -> None:
        """The reverse of ``weights``. A row of zeros is unknown."""
        part.stored = []
        for row in weights.tolist():
            named = {name: weight for name, weight in zip(part.values.values, row, strict=True) if weight}
            plain = set(named.values()) <= {1}
            if plain and len(named) == 1:
                part.stored.append(next(iter(named)))
            else:
                part.stored.append(named if not plain else tuple(named) if 0 < len(named) < len(row) else None)

    def note_stored(self, part: Part, rows: Sequence[int] | NDArray[np.intp], fate: str) -> None:
        """Say what became of ``part`` in these stored alternatives."""
        if len(rows):
            self.notes.append(f'"{part.name}" {fate} in: {listing(self.model.alternatives[row][0] for row in rows)}.')

    def note_dropped(self, part: Part, fate: str) -> None:
        """``note_stored``, for all that have a value."""
        self.note_stored(part, [row for row, value in enumerate(part.stored or ()) if value is not None], fate)
        part.stored = None

    def finished(self) -> "Model":
        """The new model. Its links are where reading its file would put them."""
        seats = self._settle_homes()
        model = self._assembled(seats)
        if model.linking and (renamed := names_to_change(model.nodes)):
            for index, name in renamed.items():
                self.notes.append(f'"{seats[index].part.name}" is now "{name}", as DEXi would link it to a namesake.')
                seats[index].part.name = name
            model = self._assembled(seats)
        inputs = [(node, seats[node.index].part) for node in model.inputs if node.declared_scale is not None]
        rows: list[dict[str, Value]] = [{} for _ in self.model.alternatives]
        for node, part in inputs:
            stored = self._on_intervals(part, node.scale) if node.continuous else part.stored
            for row, value in zip(rows, stored or [None] * len(rows), strict=True):
                row[node.name] = value
        model.alternatives = tuple((name, row) for (name, _), row in zip(self.model.alternatives, rows, strict=True))
        model.file, model.notes = self.model.file, tuple(self.notes)
        return model

    def _on_intervals(self, part: Part, scale: Scale) -> list[Value]:
        """Numbers outlast their thresholds. The name of an interval does not."""
        stored = [StoredRange.on(scale, v.spans) if isinstance(v, StoredRange) else v for v in part.stored or ()]
        lost = []
        for row, value in enumerate(stored):
            try:
                read_value(scale, value)
            except InputError:
                stored[row] = None
                lost.append(row)
        self.note_stored(part, lost, "was an interval that is gone, and is now unknown")
        return stored

    def _settle_homes(self) -> list[Seat]:
        """The seats in file order. An aggregate keeps its home if that is left; an input's is its last seat."""
        housed = {seat.part for part in self.below(self.top) for seat in part.seats if seat.home}
        opened = set()

        def walk(parent: Part) -> Iterator[Seat]:
            for seat in parent.seats:
                seat.home = (seat.home or seat.part not in housed) and seat.part not in opened
                yield seat
                if seat.home:
                    opened.add(seat.part)
                    yield from walk(seat.part)

        seats = list(walk(self.top))
        last = {seat.part: seat for seat in seats}
        for seat in seats:
            seat.home = seat.home if seat.part.seats else last[seat.part] is seat
        return seats

    def _assembled(self, seats: Sequence[Seat]) -> "Model":
        homes = {seat.part: seat for seat in seats if seat.home}
        made: dict[Seat, Attribute] = {}

        def attribute(seat: Seat) -> Attribute:
            if seat not in made:
                part = seat.part
                plain = Attribute(part.name, part.scale, description=seat.description, origin=seat.origin)
                if not seat.home:
                    plain = replace(plain, link=attribute(homes[part]))
                elif part.seats:
                    rules = part.grid.rules() if part.grid else None
                    source = Discretise(part.cuts, rules) if rules and part.banded else rules
                    plain = replace(plain, children=[*map(attribute, part.seats)], rules=source)
                made[seat] = plain
            return made[seat]

        model = type(self.model)([*map(attribute, self.top.seats)], name=self.top.name, description=self.description)
        # DEXi's setting stays on without links, so namesakes must stay apart under it.
        vars(model)["linking"] |= self.model.linking
        return model


def clean_name(name: str) -> str:
    """A name as its file will give it back."""
    if not name.strip() or any(character < " " or "\ud800" <= character <= "\udfff" for character in name.strip()):
        raise InputError("A name must be one line of text, and not empty.")
    return name.strip()


def value_index(part: Part, name: str) -> int:
    """The position of one of the attribute's values."""
    scale = part.values
    with at(f'Attribute "{part.name}"'):
        return scale.index(name)


def checked_position(position: int | None, last: int) -> int:
    """A place from 0 to ``last``, which is the default."""
    if position is not None and not 0 <= position <= last:
        raise InputError(f"The position must be from 0 to {last}, not {position}.")
    return last if position is None else position


def edit(change: Callable[Concatenate[Draft, _Arguments], None]) -> Callable[Concatenate["Model", _Arguments], "Model"]:
    """Makes a method of ``Model`` from a change to a draft. If the change is refused, the draft is thrown away."""

    @wraps(change)
    def method(model: "Model", /, *arguments: _Arguments.args, **options: _Arguments.kwargs) -> "Model":
        draft = Draft(model)
        change(draft, *arguments, **options)
        return draft.finished()

    EDITS[change.__name__] = method
    return method
