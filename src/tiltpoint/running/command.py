"""Other people's commands: their words and placeholders, and the programs that they name."""

import hashlib
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Self

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex

Word = str | PurePath

_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
_SHELLS = {"sh", "ash", "bash", "dash", "ksh", "zsh"}
_WINDOWS_SHELLS = {"cmd", "powershell", "pwsh"}
_READ_BY_WINDOWS_SHELLS = re.compile(r"""[&|<>^%!"();$`'\r\n]""")
_SCRIPTS = {".bat", ".cmd", ".jar", ".jl", ".js", ".pl", ".ps1", ".py", ".r", ".rb", ".sh"}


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
        if find_program(self.words[0]) is None:
            raise InputError(
                f'{self}: the program "{self.words[0]}" was not found, or may not be run. Give its path, '
                "in quotes if that holds spaces; for a script, put its interpreter first."
            )

    def digests(self) -> list[str | None]:
        """Hashes of the program, and of the script that it is given, if any. A log holds them to notice an edit."""
        scripts = [word for word in self.words[1:] if PurePath(word).suffix.lower() in _SCRIPTS]
        return [file_digest(Path(file)) for file in (find_program(self.words[0]) or "", *scripts[:1])]

    def fill(self, values: Mapping[str, Word]) -> list[str]:
        """The arguments. Whatever a value holds, it stays within its word and is not read again."""
        program = PurePath((find_program(self.words[0]) or self.words[0]).lower())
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


def find_program(name: str, cwd: Path | None = None) -> str | None:
    """The full path of the program that ``name`` means in the folder ``cwd``, if there is one that may be run.

    Programs are checked, hashed and started by this path. Left to itself, Windows would look in other places
    first, such as the folder of the Python that runs Tiltpoint.
    """
    found = shutil.which(str((cwd or Path()).absolute() / name) if PurePath(name).name != name else name)
    return None if found is None else str(Path(found).absolute())


def file_digest(path: Path) -> str | None:
    """A hash of the contents, or ``None`` if ``path`` is no readable file."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    return None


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
