"""Running other people's programs: command templates, and time limits that end the whole process tree."""

import re
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Self

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex
from tiltpoint.running.guardian import OWN_GROUP, Guardian, end_group, end_tree

Word = str | PurePath

_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
_SHELLS = {"sh", "ash", "bash", "dash", "ksh", "zsh"}
_WINDOWS_SHELLS = {"cmd", "powershell", "pwsh"}
_READ_BY_WINDOWS_SHELLS = re.compile(r"""[&|<>^%!"();$`'\r\n]""")
_POLL_SECONDS = 0.1
_GUARDIAN = Guardian()


@dataclass(frozen=True)
class Template:
    """A command's words, some holding placeholders such as ``{instance}``. No shell reads them."""

    words: tuple[str, ...]

    @classmethod
    def parse(
        cls, command: str | Sequence[Word], *, required: Collection[str] = (), optional: Collection[str] = ()
    ) -> Self:
        """Check a command, given as one line or as its words. Braces that name no placeholder stay."""
        template = cls(tuple(_split(command) if isinstance(command, str) else map(str, command)))
        if not template.words:
            raise InputError("A command is empty. Give a program and its arguments.")
        known = NameIndex([*required, *optional])
        for name in _PLACEHOLDER.findall(" ".join(template.words)):
            if name not in known.names and (nearest := known.nearest(name)):
                raise InputError(f"{template}: {{{name}}} is no placeholder. Did you mean {{{nearest}}}?")
        for name in required:
            if not template.uses(name):
                raise InputError(f"{template}: the command lacks {{{name}}}. Add it where it belongs.")
        template._refuse_placeholders_in_scripts(known.names)
        return template

    def __str__(self) -> str:
        return " ".join(f'"{word}"' if not word or " " in word else word for word in self.words)

    def uses(self, name: str) -> bool:
        """Whether the placeholder ``name`` occurs."""
        return any(name in _PLACEHOLDER.findall(word) for word in self.words)

    def check_program(self) -> None:
        """Refuse a program that this machine cannot start."""
        if shutil.which(self.words[0]) is None:
            raise InputError(
                f'{self}: the program "{self.words[0]}" was not found, or may not be run. Give its path, '
                "in quotes if that holds spaces; for a script, put its interpreter first."
            )

    def fill(self, values: Mapping[str, Word]) -> list[str]:
        """The arguments. Whatever a value holds, it stays within its word and is not read again."""
        program = PurePath((shutil.which(self.words[0]) or self.words[0]).lower())
        reread = program.suffix in (".bat", ".cmd") or program.stem in _WINDOWS_SHELLS

        def value(match: re.Match[str]) -> str:
            if match[1] not in values:
                return match[0]
            text = str(values[match[1]])
            if reread and (special := _READ_BY_WINDOWS_SHELLS.search(text)):
                raise InputError(
                    f'{self}: the shell would take the {special[0]} in "{text}" for an instruction. '
                    "Rename it, or call the program itself."
                )
            return text

        return [_PLACEHOLDER.sub(value, word) for word in self.words]

    def _refuse_placeholders_in_scripts(self, names: Collection[str]) -> None:
        in_shell = False
        for word, following in zip(self.words, self.words[1:], strict=False):
            in_shell = in_shell or PurePath(word).stem in _SHELLS
            if in_shell and re.fullmatch(r"-[a-z]*c", word):
                for name in names:
                    if name in _PLACEHOLDER.findall(following):
                        raise InputError(
                            f"{self}: the shell would read {{{name}}} as part of its script. "
                            f"Pass it as an argument: sh -c 'program \"$1\"' sh {{{name}}}"
                        )
                return


def _split(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":
        lexer.escape = ""  # Backslashes separate folders.
    try:
        words = list(lexer)
    except ValueError as error:
        raise InputError(f"{command}: a quote is not closed. Close it, or put it in other quotes.") from error
    if operators := _SHELL_OPERATORS.intersection(words, command.split()):
        raise InputError(
            f"{command}: {min(operators)} needs a shell, and commands run without one. "
            "Put the line in a script and run that."
        )
    return words


@dataclass(frozen=True)
class Finished:
    """How a process ended, and after how many seconds on the clock."""

    exit_code: int | None
    """``None`` if the time limit ended it; negative if a signal did."""
    seconds: float

    @property
    def timed_out(self) -> bool:
        return self.exit_code is None


def run_process(
    arguments: Sequence[str],
    *,
    stdin: Path | None = None,
    stdout: Path | None = None,
    stderr: Path | None = None,
    cwd: Path | None = None,
    time_limit: float | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> Finished:
    """Run a program with its streams tied to files, or to nothing.

    Its process tree ends with it: at the time limit, on Ctrl-C, when this process is killed, or once
    ``cancelled()`` is true, which raises ``CancelledError``. A program that cannot start raises ``OSError``.
    """
    _GUARDIAN.start()
    with ExitStack() as files:
        source, out, err = (
            subprocess.DEVNULL if path is None else files.enter_context(path.open(mode))
            for path, mode in ((stdin, "rb"), (stdout, "wb"), (stderr, "wb"))
        )
        started = time.perf_counter()
        # In a group of its own the program misses our Ctrl-C, which would pass for a failure of its own.
        process = subprocess.Popen(
            arguments,
            stdin=source,
            stdout=out,
            stderr=err,
            cwd=cwd,
            start_new_session=True,
            creationflags=OWN_GROUP,
        )
        _GUARDIAN.watch(process.pid)
    ended = started
    over = threading.Event()

    def wait() -> None:
        # Waiting with a timeout polls, which would blur the time by up to 50 ms.
        nonlocal ended
        process.wait()
        ended = time.perf_counter()
        over.set()

    try:
        threading.Thread(target=wait, daemon=True).start()
        deadline = started + (float("inf") if time_limit is None else time_limit)
        while not over.wait(min(_POLL_SECONDS, deadline - time.perf_counter())):
            if cancelled():
                raise CancelledError
            if time.perf_counter() >= deadline:
                return Finished(None, time.perf_counter() - started)
        return Finished(process.returncode, ended - started)
    finally:
        if not over.is_set():
            end_tree(process.pid)
        end_group(process.pid)
        _GUARDIAN.release(process.pid)
        process.wait()
