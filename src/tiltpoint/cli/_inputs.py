"""The model and the alternatives that most commands start from."""

import argparse
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex
from tiltpoint.cli._output import add_encoding_argument
from tiltpoint.model.alternatives import encode_stored
from tiltpoint.model.attribute import Node
from tiltpoint.model.columns import expected_columns
from tiltpoint.model.dexi.reading import load
from tiltpoint.model.editable import alternatives_table
from tiltpoint.model.mapping import TableMapping, load_mapping, mapping_beside
from tiltpoint.model.reader import BASES, Given, Reader
from tiltpoint.tables.files import CHUNK_ROWS, read_chunks
from tiltpoint.tables.forms import read_workbook
from tiltpoint.tables.table import Table

_MODEL_HELP = "a .dxi file"
_TABLE_HELP = "alternatives in CSV, TSV, Excel, JSON, Parquet or a DEXi data file (default: those in the model)"


def add_model_argument(parser: argparse.ArgumentParser, model_help: str = _MODEL_HELP) -> None:
    """Add ``MODEL``."""
    parser.add_argument("model", type=Path, metavar="MODEL", help=model_help)


def add_input_arguments(
    parser: argparse.ArgumentParser,
    *,
    model_help: str = _MODEL_HELP,
    table_help: str = _TABLE_HELP,
    alternative_help: str = "only this one; may be repeated",
) -> None:
    """Add ``MODEL [TABLE]`` and the options for reading them."""
    add_model_argument(parser, model_help)
    parser.add_argument("table", type=Path, nargs="?", metavar="TABLE", help=table_help)
    group = parser.add_argument_group("alternatives")
    group.add_argument("--alternative", action="append", metavar="NAME", help=alternative_help)
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet (default: the one with the inputs)")
    add_encoding_argument(group)
    group.add_argument("--mapping", type=Path, metavar="FILE", help="translates your own columns, words and numbers")
    group.add_argument("--values", choices=list(BASES), help="whether cells hold names (default) or positions")


def add_grouping_arguments(parser: argparse.ArgumentParser) -> None:
    """Add ``--size`` and ``--by``."""
    group = parser.add_argument_group("sizes and groups")
    group.add_argument("--size", metavar="COLUMN", help="each alternative's size, such as its hectares")
    group.add_argument("--by", metavar="COLUMN", help="give totals for each group in this column")


class Inputs:
    """What the arguments of ``add_input_arguments`` name. The model is loaded at once."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.model = load(args.model)
        self._args = args
        self.uses = [name for key in ("size", "by") if (name := vars(args).get(key)) is not None]
        """The columns of sizes and groups."""
        if args.table is None and (args.sheet or args.mapping or args.values or args.encoding):
            raise InputError("--sheet, --encoding, --mapping and --values describe a table. Give one after the model.")
        self.mapping: TableMapping = load_mapping(args.mapping, self.model)
        if args.table is not None and args.mapping is None:
            self.mapping = mapping_beside(read_workbook(args.table), str(args.table), self.model)

    def reader(self, needed: Collection[Node]) -> Reader:
        """What turns ``tables`` into alternatives, here or in another process."""
        return Reader(self.model, needed, self.mapping, self._args.values, self.uses)

    def tables(self, rows: int | None = CHUNK_ROWS) -> Iterator[Table]:
        """The chunks of ``TABLE``, not yet read as alternatives or narrowed by ``--alternative``."""
        expected = expected_columns(self.model, self.mapping)
        return read_chunks(
            self._args.table, sheet=self._args.sheet, expected=expected, rows=rows, encoding=self._args.encoding
        )

    def read(self, needed: Collection[Node]) -> Given:
        """All the chosen alternatives. Each of the ``needed`` inputs must have a column."""
        (given,) = self.chunks(needed, rows=None)
        return given

    def chunks(self, needed: Collection[Node], *, rows: int | None = CHUNK_ROWS) -> Iterator[Given]:
        """The chosen alternatives in one or more chunks, in constant memory."""
        if self._args.table is None:
            with at(str(self._args.model)):
                stored = encode_stored(self.model)
            if self._args.alternative:
                stored = stored.take(self._chosen(stored.written_names or (), stored.names or ()))
            yield Given(alternatives_table(self.model, stored), stored)
            return
        if self._args.alternative:
            yield from self.reader(needed).read_chunks(self.tables(None), self._chosen)
        elif (output := vars(self._args).get("output")) and output.suffix.lower() in (".dxi", ".tab"):
            yield self.reader(needed).read_rows(self._table_for_dexi())
        else:
            yield from self.reader(needed).read_chunks(self.tables(rows))

    def _table_for_dexi(self) -> Table:
        """The whole table. One that DEXi's files cannot hold is refused before the rest is read, or any is answered."""
        from tiltpoint.analyses.saving import MAX_STORED_VALUES, require_room

        table = next(self.tables(MAX_STORED_VALUES // len(self.model.nodes) + 1))
        require_room(self.model, len(table))
        return table

    def _chosen(self, written: Sequence[str], labels: Sequence[str]) -> NDArray[np.intp]:
        """A name chooses all its namesakes, and a label one of them."""
        names, index = NameIndex(written), NameIndex(labels)
        rows: list[int] = []
        for name in self._args.alternative:
            with at(str(self._args.table or self._args.model)):
                rows += names.matches(name) or [index.find(name, problem="is not here", choices="alternatives")]
        return np.array(list(dict.fromkeys(rows)), np.intp)
