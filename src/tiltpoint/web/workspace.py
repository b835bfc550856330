"""A model with its alternatives, read from the bytes of their files."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.notes import noting
from tiltpoint.model.alternatives import Alternative, Alternatives, encode_stored
from tiltpoint.model.attribute import Node
from tiltpoint.model.columns import expected_columns
from tiltpoint.model.editable import alternatives_table, own_columns
from tiltpoint.model.mapping import TableMapping, mapping_beside, parse_mapping
from tiltpoint.model.model import Model
from tiltpoint.model.reader import Reader
from tiltpoint.tables.files import parse_table
from tiltpoint.tables.table import Column, Table
from tiltpoint.web.contents import File

_T = TypeVar("_T")
SCRATCH = ""
"""The name of an alternative that is always there, with each input in the middle of its scale."""


class Rows(NamedTuple):
    table: Table
    """What results are added to."""
    alternatives: Alternatives
    names: Sequence[str]
    """All different. When the table changes, ``identity`` tells which is which."""
    absent: Collection[int]
    """The indices of the inputs that have no column."""
    notes: Sequence[str] = ()
    """What reading left out, renamed or assumed."""

    @property
    def given_names(self) -> list[str]:
        """The names as the user wrote them: namesakes alike, and "" for a row that has none."""
        return list(self.alternatives.written_names or [""] * len(self.names))


@dataclass(frozen=True, eq=False)
class Workspace:
    """Without a table, the alternatives are those stored in the model."""

    model: Model
    table: File | None = None
    mapping: File | None = None
    reading: list[Rows | str] = field(default_factory=list)
    """The table once it is read. Versions of a model that have one ``vocabulary`` may share this."""
    _latest: list[tuple[Hashable, Any]] = field(default_factory=list)

    @property
    def problem(self) -> str | None:
        """Why the alternatives cannot be read, if they cannot."""
        return self._rows if isinstance(self._rows, str) else None

    @property
    def numeric(self) -> list[str]:
        """The inputs that are given as numbers."""
        mapped = () if self.problem else self.rows().alternatives.numbers
        return [
            node.name
            for position, node in enumerate(self.model.inputs)
            if position in mapped or (node.declared_scale and node.declared_scale.thresholds)
        ]

    def rows(self, needed: Collection[Node] = ()) -> Rows:
        """The alternatives. Each of the ``needed`` inputs must have a column."""
        if isinstance(self._rows, str):
            raise InputError(self._rows)
        if any(node.index in self._rows.absent for node in needed):
            # The reader's refusal names the columns that may have been meant.
            with noting():
                self._read(needed)
        return self._rows

    def alternative(self, name: str, needed: Collection[Node]) -> Alternative:
        if name == SCRATCH:
            return Alternative([len(node.declared_scale or "?") // 2 for node in self.model.inputs])
        return self.rows(needed).alternatives[self.row(name)]

    def row(self, name: str) -> int:
        names = self.rows().names
        try:
            return names.index(name)
        except ValueError:
            raise InputError(f'There is no longer an alternative called "{name}". Choose another.') from None

    def latest(self, key: Hashable, build: Callable[[], _T]) -> _T:
        """What ``build`` gives, kept until another ``key`` is asked for. For results as large as the table."""
        kept = dict(self._latest)
        value: _T = kept[key] if key in kept else build()
        self._latest[:] = [(key, value)]
        return value

    def editable(self) -> Table | None:
        """The alternatives in the model's own words. Only their numbers still need the ``translation``."""
        rows = self.rows()
        if not rows.names:
            return None
        return self._reader(()).editable(rows.table, rows.alternatives)

    def with_own_columns(self, changed: Alternatives, origins: Sequence[str]) -> Table:
        """``changed`` alternatives as a table, with the locks, costs and other columns of the rows they came from."""
        table = alternatives_table(self.model, changed)
        rows = [None if name == SCRATCH else self.row(name) for name in origins]
        own = own_columns(self.model, self.rows().table, self._reader(()).roles(self.rows().table), table.header)
        kept = (Column.of(c.name, [None if row is None else c.cells[c.codes[row]] for row in rows]) for c in own)
        return Table((*table.columns, *kept))

    @cached_property
    def translation(self) -> TableMapping:
        """The open mapping, or else the one in the table's own workbook."""
        if self.mapping is not None:
            return parse_mapping(self.mapping.data, self.mapping.name, self.model)
        return mapping_beside(self.table.data, self.table.name, self.model) if self.table else TableMapping()

    def unread(self) -> tuple[Reader, Table]:
        """The table as its file has it, and a reader for it that needs no column in particular."""
        if self.table is None:
            raise InputError("No table is open. Open one.")
        reader = self._reader(())
        return reader, parse_table(
            self.table.data, self.table.name, expected=expected_columns(self.model, reader.mapping)
        )

    def _reader(self, needed: Collection[Node]) -> Reader:
        return Reader(self.model, needed, self.translation)

    @property
    def _rows(self) -> Rows | str:
        if not self.reading:
            try:
                with noting() as notes:
                    self.reading.append(self._read(())._replace(notes=notes))
            except InputError as error:
                self.reading.append(error.text)
        return self.reading[0]

    def _read(self, needed: Collection[Node]) -> Rows:
        model, reader = self.model, self._reader(needed)
        if self.table is None:
            with at(model.name):
                stored = encode_stored(model) if model.alternatives else Alternatives.of(model, [])
            return Rows(alternatives_table(model, stored), stored, _labels(stored), ())

        _, table = self.unread()
        given = reader.roles(table).inputs
        if not given:
            raise InputError(f"{table.source}: no column is named after an input of {model.name}. Open its own model.")
        table, alternatives = reader.read_rows(table)
        absent = {node.index for position, node in enumerate(model.inputs) if position not in given}
        return Rows(table, alternatives, _labels(alternatives), absent)


def vocabulary(model: Model) -> Hashable:
    """All of a model that bears on how a table is read. Of its rules, only whether there are any."""
    places = tuple((node.written_name, node.parent, node.link, node.declared_scale) for node in model.nodes)
    return model.name, model.file and model.file.settings, places, frozenset(model.faults)


def _labels(alternatives: Alternatives) -> list[str]:
    return list(map(alternatives.name, range(len(alternatives))))
