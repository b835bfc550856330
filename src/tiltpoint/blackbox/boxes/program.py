"""An outside program as a box."""

import csv
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tiltpoint.base.clock import OutOfTimeError
from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, fold, listing
from tiltpoint.base.numbers import parse_number
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.settings import SearchSettings
from tiltpoint.blackbox.task import Box
from tiltpoint.blackbox.wanted import Wanted
from tiltpoint.running.command import Template
from tiltpoint.running.process import run_process, tail
from tiltpoint.tables.cells import cell_text, read_number, read_texts
from tiltpoint.tables.files import read_table
from tiltpoint.tables.table import Column, Table

_LAST_WORDS = 600
_TABLE_BYTES, _ROW_BYTES = 5 * 10**6, 2000
"""What a program's table may take, beyond twice its input: in all, and for each row."""
_ERROR_BYTES = 2 * 10**9


def program_box(program: str, column: str | None, wanted: Wanted, settings: SearchSettings) -> Box:
    """The command line ``program``, whose table has the outcomes in ``column``."""
    command, leaving = Template.parse(program, optional=["input", "output"]), threading.Event()
    box = ProgramBox(command, column, wanted.numeric, settings.time_limit and time.time() + settings.time_limit)
    # A cluster's machines have programs of their own, and an event cannot be sent there.
    if settings.scheduler is None:
        command.check_program()
        box = replace(box, cancelled=leaving.is_set)
    return Box(box, {"program": command.words, "column": column}, command.digests(), cancel=leaving.set)


@dataclass(frozen=True)
class ProgramBox:
    """A program that reads alternatives as CSV and writes a table with a row for each, in the same order.

    It gets the file names for ``{input}`` and ``{output}``; without them, its standard streams serve.
    """

    command: Template
    column: str | None = None
    """The outcome's column; by default the only one that is no input, or the one called "outcome"."""
    numeric: bool = False
    deadline: float | None = None
    """When to end the program, as ``time.time()`` tells it."""
    cancelled: Callable[[], bool] = lambda: False

    def __call__(self, alternatives: list[dict[str, Any]]) -> Sequence[object]:
        with tempfile.TemporaryDirectory(prefix="tiltpoint-", ignore_cleanup_errors=True) as folder:
            asked, answered, said = (Path(folder, name) for name in ("input.csv", "output.csv", "errors.txt"))
            # A program must get each value exactly, so nothing is escaped as it would be for a spreadsheet.
            with asked.open("w", encoding="utf-8", newline="") as stream:
                writer = csv.DictWriter(stream, list(alternatives[0]), lineterminator="\n")
                writer.writeheader()
                writer.writerows(alternatives)
            most = _TABLE_BYTES + _ROW_BYTES * len(alternatives) + 2 * asked.stat().st_size
            finished = run_process(
                self.command.fill({"input": asked, "output": answered}),
                stdin=None if self.command.uses("input") else asked,
                stdout=None if self.command.uses("output") else answered,
                stderr=said,
                time_limit=None if self.deadline is None else max(0, self.deadline - time.time()),
                size_limits={answered: most, said: _ERROR_BYTES},
                cancelled=self.cancelled,
            )
            if finished.timed_out:
                raise OutOfTimeError
            if finished.exit_code:
                words = tail(said, _LAST_WORDS).decode(errors="replace").strip()
                raise InputError(f"{self.command} exited with status {finished.exit_code}.\n{words}".strip())
            if not answered.exists() or not answered.stat().st_size:
                where = "{output}" if self.command.uses("output") else "standard output"
                raise InputError(f"{self.command} wrote no table to {where}.")
            try:
                table = read_table(answered, expected=[*alternatives[0], self.column or "outcome"])
                return self._outcomes(table, alternatives)
            except InputError as error:
                raise InputError(error.text.replace(str(answered), "Its table")) from None

    def _outcomes(self, table: Table, alternatives: list[dict[str, Any]]) -> Sequence[object]:
        if len(table) != len(alternatives):
            raise InputError(
                f"It wrote {len(table):,} rows for {len(alternatives):,} alternatives. "
                "Write a header, then one row for each."
            )
        # R and pandas number the rows in a column without a name.
        others = [column for column in table.columns if column.name and column.name not in alternatives[0]]
        for column in table.columns:
            if column.name in alternatives[0]:
                _check_echo(table, column, alternatives)
        if not others:
            raise InputError(f"It wrote no column but the inputs: {listing(alternatives[0])}. Add the outcome.")
        if len(others) > 1 or self.column is not None:
            headers = NameIndex([column.name for column in others])
            problem = f"is not a column of its table; name the right one with {setting('outcome_column')}"
            others = [others[headers.find(self.column or "outcome", problem=problem, choices="columns")]]
        if self.numeric:
            # Unlike a person's, a program's "7.125" has a decimal point for sure.
            numbers = map(read_number, others[0].values())
            return [int(number) if number.is_integer() else number for number in numbers]
        return read_texts(others[0])


def _check_echo(table: Table, column: Column, alternatives: list[dict[str, Any]]) -> None:
    """Outcomes are matched to alternatives by position, so rows that came back in another order must not pass."""
    for row, (text, alternative) in enumerate(zip(read_texts(column), alternatives, strict=True)):
        sent = alternative[column.name]
        if fold(text) not in (fold(cell_text(sent)), fold(str(sent))) and not _same_number(text, sent):
            raise InputError(
                f'{table.place(row, column.name)}: "{sent}" came back as "{text}". Keep the rows in order.'
            )


def _same_number(text: str, sent: object) -> bool:
    number, original = parse_number(text, "."), parse_number(str(sent), ".")
    return number is not None and original is not None and abs(number - original) <= 1e-5 * abs(original)
