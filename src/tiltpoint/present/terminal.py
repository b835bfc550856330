"""What all terminal output shares: consoles that keep users' text as text, tables and progress."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from tiltpoint.base.names import printable
from tiltpoint.base.progress import Progress

if TYPE_CHECKING:
    from rich.console import Console

_QUIET_SECONDS = 0.5


def console(*, stderr: bool = False) -> "Console":
    """A console that reads no markup and no emoji codes into what it prints."""
    from rich.console import Console

    class Plain(Console):
        def on_broken_pipe(self) -> None:
            raise BrokenPipeError

    stream = sys.stderr if stderr else sys.stdout
    return Plain(file=stream, markup=False, emoji=False, highlight=False, width=None if stream.isatty() else 120)


def say(text: str = "", *, style: str | None = None, stderr: bool = False) -> None:
    """Print a line of text."""
    stream = sys.stderr if stderr else sys.stdout
    if style is None or not stream.isatty():
        print(printable(text), file=stream)
    else:
        console(stderr=stderr).print(printable(text), style=style, soft_wrap=True)


def print_table(headers: Iterable[str], rows: Iterable[Iterable[str]], *, title: str = "", lines: bool = False) -> None:
    """Print rows of text under their headers, with a rule between rows if ``lines``."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.HORIZONTALS if lines else box.SIMPLE_HEAD, show_lines=lines, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(printable(header), overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    if title:
        say(title, style="bold")
    console().print(table)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """Progress on standard error, shown on terminals once the work has proved to be long."""
    started = time.monotonic()
    update: Progress | None = None

    def report(done: int, total: int | None) -> None:
        nonlocal update
        if update is None and sys.stderr.isatty() and time.monotonic() - started > _QUIET_SECONDS:
            from rich.progress import Progress as Bar

            bar = stack.enter_context(Bar(console=console(stderr=True), transient=True, redirect_stdout=False))
            task = bar.add_task(label)
            update = lambda done, total: bar.update(task, completed=done, total=total)  # noqa: E731
        if update is not None:
            update(done, total)

    with ExitStack() as stack:
        yield report
