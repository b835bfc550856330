"""The ``tiltpoint`` command.

Each command lives in the module of its name, which is imported only when needed, and defines
``configure(parser)`` and ``run(args)``.
"""

import argparse
import codecs
import errno
import gc
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import printable
from tiltpoint.base.notes import noting
from tiltpoint.base.settings import flag, spelled
from tiltpoint.base.windows import IN_USE, WINDOWS, length_fault

COMMANDS = {
    "example": "write the example models and tables into a folder",
    "show": "print a model's tree, scales, rules and faults",
    "evaluate": "evaluate alternatives",
    "rank": "order alternatives within their classes",
    "diff": "compare two versions of a model, and their outcomes",
    "validate": "check a model against observed classes",
    "calibrate": "fit a model to observed classes, with the fewest edits",
    "reach": "find the cheapest changes that reach a wanted outcome",
    "options": "lay out the choices: each outcome's cost, a budget's reach, cost against changes",
    "why": "explain an outcome, or why a target is out of reach",
    "margin": "find the least change that would lose the present outcome",
    "measure": "rank unknown inputs by what knowing them is worth",
    "portfolio": "sum up a table: outcomes, blocked alternatives and levers",
    "programme": "share one budget among a table's alternatives",
    "analyse": "plus-minus analysis, comparison, weights, sensitivity and extremes",
    "template": "write a workbook to fill in with alternatives and a scenario",
    "search": "search a black box for the cheapest change",
    "trials": "decide which trials to buy, or run them",
    "serve": "open the workbench in a browser",
    "completion": "print a shell completion script",
}


def build_parser(configured: Collection[str] = COMMANDS) -> argparse.ArgumentParser:
    """The parser, with the options of the ``configured`` commands filled in."""
    parser = argparse.ArgumentParser(prog="tiltpoint", description="What would tip this decision?")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name in configured:
            module = importlib.import_module(f"tiltpoint.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    # At the usual threshold, a tenth of a short command goes on collecting among its imports.
    gc.set_threshold(20_000)
    codecs.register_error("tiltpoint", _spelled_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a redirected stream its old code page, which has either French or Slovenian letters.
            chosen = not WINDOWS or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if chosen else "utf-8", errors="tiltpoint")
    try:
        parser = build_parser(words[:1])
        args = parser.parse_args(words)
        if args.version:
            from importlib.metadata import version

            print(f"tiltpoint {version('tiltpoint')}")
        elif args.command is None:
            parser.print_help()
        else:
            with noting(_tell), _unwinding_on_signals():
                args.run(args)
        sys.stdout.flush()
    except InputError as error:
        return _fail(spelled(error.text, flag), 2)
    except OSError as error:
        if _is_closed_pipe(error):
            _settle_output()
            return 141
        return _fail(_worded(error), 2)
    except MemoryError:
        return _fail("Out of memory. Close other programs, or split the table.", 2)
    except _Terminated as stop:
        return _fail("Terminated.", 128 + stop.args[0])
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)
    return 0


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls a write to one an invalid argument. Where it says that of a file, it names the file."""
    return isinstance(error, BrokenPipeError) or (WINDOWS and error.errno == errno.EINVAL and not error.filename)


def _worded(error: OSError) -> str:
    from tiltpoint.base.atomic import FULL, unwritable

    if error.errno in FULL:
        # Named files are written through ``base.atomic`` or as logs, which report their own failures.
        return unwritable(error.filename or "Standard output or a temporary file", error).text
    if not error.filename:
        return f"{error.strerror or error}."
    way = f"{IN_USE}." if WINDOWS and isinstance(error, PermissionError) else length_fault(str(error.filename))
    return f"{error.filename}: {error.strerror or error}. {way or ''}".rstrip()


class _Terminated(KeyboardInterrupt):
    """A signal asked the process to end."""


@contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Make a polite kill or a closed terminal unwind as Ctrl+C does, so that temporary files are removed."""

    def stop(number: int, frame: object) -> None:
        raise _Terminated(number)

    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    main_thread = threading.current_thread() is threading.main_thread()
    taken = [number for number in known if main_thread and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _tell(text: str) -> None:
    print(printable(spelled(text, flag)), file=sys.stderr)


def _spelled_out(error: UnicodeError) -> tuple[str, int]:
    """Stand-ins for characters that the console's code page lacks."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].replace("→", "->")
    return text.encode("ascii", "backslashreplace").decode(), error.end


def _settle_output() -> None:
    """Python flushes again on exit, which would print a second error if the output cannot be written."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int) -> int:
    _settle_output()
    print(printable(message), file=sys.stderr)
    return status
