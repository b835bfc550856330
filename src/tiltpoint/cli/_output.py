"""Where results go: the terminal, standard output or a file."""

import argparse
import locale
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from tiltpoint.base.atomic import atomic_write, require_writable
from tiltpoint.base.errors import InputError
from tiltpoint.base.names import printable
from tiltpoint.present.document import Document
from tiltpoint.present.language import LANGUAGES
from tiltpoint.present.terminal import show
from tiltpoint.tables.delimited import write_delimited
from tiltpoint.tables.files import FORMATS, dump_table, require_format
from tiltpoint.tables.table import Table

_SEPARATORS = {"comma": ",", "semicolon": ";"}


def add_output_arguments(parser: argparse.ArgumentParser, *, extra: Sequence[str] = ()) -> None:
    """Add ``--format``, ``--output`` and their options. ``extra`` lists further extensions, such as ".html"."""
    extensions = [*(f".{name}" for name in FORMATS), *extra]
    group = parser.add_argument_group("output")
    where = group.add_mutually_exclusive_group()
    where.add_argument("--format", choices=["json", "csv"], help="write this to standard output")
    where.add_argument("--output", "-o", type=Path, metavar="FILE", help=f"write a file: {', '.join(extensions)}")
    group.add_argument(
        "--separator",
        choices=list(_SEPARATORS),
        help="for CSV; semicolons come with decimal commas (default for files: as in the input, or this computer)",
    )
    group.add_argument("--overwrite", action="store_true", help="let the output replace one of the input files")
    parser.set_defaults(extensions=extensions)


def add_encoding_argument(group: "argparse._ArgumentGroup") -> None:
    group.add_argument(
        "--encoding", metavar="NAME", help="a text table's code page, such as cp1250 (default: inferred)"
    )


def add_language_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--language", choices=list(LANGUAGES), default="en", help="the results' language, except in JSON (default: en)"
    )


def refuse_overwriting(path: Path, inputs: Iterable[object]) -> None:
    """Refuse to write to ``path`` if it is, under any name, one of the files among ``inputs``."""
    for given in inputs if path.exists() else ():
        if isinstance(given, str | Path) and Path(given).exists() and path.samefile(given):
            raise InputError(f"{path} is one of the inputs. Choose another name, or add --overwrite to replace it.")


class Output:
    """The destination that ``args`` ask for. Make it before the work, so that a bad one is refused at once.

    Every argument of type ``Path`` counts as an input that must not be overwritten, as do ``inputs``.
    """

    def __init__(self, args: argparse.Namespace, *, inputs: Iterable[str | Path | None] = ()) -> None:
        self.path: Path | None = args.output
        self.kind: str | None = args.format if self.path is None else self.path.suffix.lower().removeprefix(".")
        """ "json", "csv", "html" and so on, or ``None`` for the terminal."""
        self._separator = _SEPARATORS.get(args.separator)
        if self.path is None:
            return
        if f".{self.kind}" not in args.extensions:
            raise InputError(
                f"{self.path}: the extension chooses the format. Use one of: {', '.join(args.extensions)}."
            )
        require_writable(self.path)
        if not self.path.resolve().parent.is_dir():
            raise InputError(f"{self.path}: its folder does not exist. Create it, or choose another place.")
        if self.kind in FORMATS:
            require_format(self.kind)
        if not args.overwrite:
            paths = [value for key, value in vars(args).items() if key != "output" and isinstance(value, Path)]
            refuse_overwriting(self.path, [*paths, *inputs])

    def separator(self, like: Table | None) -> str:
        """The separator for a CSV file: the one asked for, that of the user's table ``like``, or this computer's."""
        return self._separator or _customary_separator(like)

    def emit(
        self,
        *,
        document: Callable[[], Document],
        table: Callable[[], Table | Iterable[Table]],
        json: Callable[[], Any] | None = None,
        extra: Mapping[str, Callable[[], bytes | str]] | None = None,
        like: Table | None = None,
    ) -> None:
        """Call the one function that the destination needs, and deliver its result.

        ``table`` may give chunks and ``json`` an iterator, which are written as they come; without ``json``,
        the table's rows serve. ``extra`` gives a file's contents by extension. CSV files take the separator of
        ``like``, the user's own table.
        """

        def write(stream: BinaryIO, kind: str) -> None:
            if extra and f".{kind}" in extra:
                contents = extra[f".{kind}"]()
                stream.write(contents.encode() if isinstance(contents, str) else contents)
            elif kind == "json" and json is not None:
                _dump_json(json(), stream)
            elif kind == "csv" and self.path is None:
                result = table()
                write_delimited([result] if isinstance(result, Table) else result, stream, self._separator or ",")
            else:
                dump_table(table(), stream, kind, separator=self.separator(like))

        if self.kind is None:
            show(document())
        elif self.path is None:
            sys.stdout.flush()
            write(sys.stdout.buffer, self.kind)
        else:
            write_file(self.path, partial(write, kind=self.kind))


def write_file(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """Write a file whole or not at all, and say so."""
    with atomic_write(path, rescue=True) as stream:
        write(stream)
    print(printable(f"Wrote {path}."), file=sys.stderr)


def _dump_json(value: Any, stream: BinaryIO) -> None:
    from tiltpoint.tables.records import json_bytes, write_json

    if isinstance(value, list | tuple | Iterator):
        write_json(value, stream)
    else:
        stream.write(json_bytes(value, indent=2) + b"\n")


def _customary_separator(like: Table | None) -> str:
    """Excel splits CSV at semicolons wherever the comma is the decimal mark."""
    if like is not None and (separator := like.separator) in (",", ";"):
        return separator
    before = locale.setlocale(locale.LC_NUMERIC)
    try:
        locale.setlocale(locale.LC_NUMERIC, "")
        return ";" if locale.localeconv()["decimal_point"] == "," else ","
    except locale.Error:
        return ","
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)
