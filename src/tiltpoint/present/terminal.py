"""Documents and progress in the terminal. Users' text stays text, and settings are spelled as flags."""

import shutil
import sys
import textwrap
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from tiltpoint.base.names import printable
from tiltpoint.base.progress import Progress
from tiltpoint.base.settings import flag, spelled
from tiltpoint.present.document import Card, Document, Grid, Listing, Picture, Section, Styled, Text

if TYPE_CHECKING:
    from rich.console import Console

_QUIET_SECONDS = 0.5
_PIPED_WIDTH = 120
_BAR = 20


def show(document: Document) -> None:
    """Print each block as it comes, so that a long document needs no memory."""
    _Printer().blocks(document, 0)


def say(text: str = "", *, bold: bool = False, stderr: bool = False) -> None:
    """Print a line that is no part of a result."""
    stream, line = sys.stderr if stderr else sys.stdout, printable(spelled(text, flag))
    if bold and stream.isatty():
        _console(stderr=stderr).print(line, style="bold", soft_wrap=True)
    else:
        print(line, file=stream)


class _Printer:
    """Sections and tables stand between empty lines."""

    def __init__(self) -> None:
        self._width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
        self._started = self._gap = False

    def blocks(self, document: Document, indent: int) -> None:
        for block in document:
            match block:
                case Text(text, tone):
                    self._line(text, indent, bold=tone == "strong")
                case Listing(label, [_, *_] as entries, "inline" | "effects" | "tiles" as layout, between):
                    joined = between.join(entry.text for entry in entries)
                    self._line(f"{label} {joined}.", indent + 2 * (layout == "effects"))
                case Listing(label, [_, *_] as entries):
                    self._line(label, indent)
                    for entry in entries:
                        self._line(entry.text, indent + 2 * bool(label))
                case (Grid(rows=[_, *_]) as grid) | Picture(table=Grid(rows=[_, *_]) as grid):
                    self._grid(grid)
                case Card(title, figures, blocks):
                    self._line(f"{title}: {', '.join(map(' '.join, figures))}", indent)
                    self.blocks(blocks, indent + 2)
                case Section(title, blocks, tag=tag):
                    self._gap = True
                    self._line(f"{title}  [{tag}]" if tag else title, indent, bold=True)
                    self.blocks(blocks, indent + 2 * bool(title))
                    self._gap = True

    def _begin(self) -> None:
        if self._gap and self._started:
            say()
        self._started, self._gap = True, False

    def _line(self, text: str, indent: int, *, bold: bool = False) -> None:
        """A paragraph whose later lines hang. Paths stay whole, so that they can be copied."""
        margins = " " * indent, " " * (indent + 2)
        wrapper = textwrap.TextWrapper(self._width, *margins, break_long_words=False, break_on_hyphens=False)
        for paragraph in spelled(text, flag).splitlines():
            self._begin()
            say(wrapper.fill(paragraph), bold=bold)

    def _grid(self, grid: Grid) -> None:
        from rich import box
        from rich.table import Table

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for header in grid.header:
            table.add_column(printable(header), overflow="fold")
        for row in grid.rows:
            table.add_row(*(printable(_cell(cell)) for cell in row))
        self._gap = True
        self._line(grid.title, 0, bold=True)
        self._begin()
        _console().print(table)
        self._gap = True


def _cell(cell: str | Styled) -> str:
    if isinstance(cell, str):
        return cell
    bar = "" if cell.share is None or cell.text else " " + "#" * round(_BAR * cell.share)
    return ". " * cell.depth + cell.text + bar


def _console(*, stderr: bool = False) -> "Console":
    """A console that reads no markup and no emoji codes into what it prints."""
    from rich.console import Console

    class Plain(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _PIPED_WIDTH
    return Plain(file=stream, markup=False, emoji=False, highlight=False, width=width)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Progress on standard error, shown on terminals once the work has proved to be long."""
    started = time.monotonic()
    update: Progress | None = None

    def report(done: int, total: int | None) -> None:
        nonlocal update
        if update is None and sys.stderr.isatty() and time.monotonic() - started > _QUIET_SECONDS:
            from rich.progress import Progress as Bar

            bar = stack.enter_context(Bar(console=_console(stderr=True), transient=True, redirect_stdout=False))
            task = bar.add_task(label)
            update = lambda done, total: bar.update(task, completed=done, total=total)  # noqa: E731
        if update is not None:
            update(done, total)

    with ExitStack() as stack:
        yield report
