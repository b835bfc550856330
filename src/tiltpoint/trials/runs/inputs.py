"""The commands and instances of a run, checked and named."""

import glob
import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.running.command import Template, Word

Command = str | Sequence[Word]

MAX_COMMANDS = 200
MAX_JOBS = 200_000


class Job(NamedTuple):
    """One use of an instance."""

    instance: str
    repeat: int = 1


def name_commands(commands: Iterable[tuple[str | None, Command]]) -> dict[str, Command]:
    """Call each unnamed command by its program or, where that is shared, by its whole line."""
    parsed = [(name, command, Template.parse(command)) for name, command in commands]
    programs = Counter(name or PurePath(template.words[0]).stem for name, _, template in parsed)
    named: dict[str, Command] = {}
    for name, command, template in parsed:
        program = PurePath(template.words[0]).stem
        label = name or (program if programs[program] == 1 else str(template))
        if label in named:
            raise InputError(f'Two commands are called "{label}". Give each a name of its own.')
        named[label] = command
    return named


def parse_commands(
    commands: Mapping[str, Command] | Sequence[Command], *, with_instances: bool, writing: bool
) -> dict[str, Template]:
    """Each command's template. It uses ``{instance}`` if there are instances, and ``{output}`` if ``writing``."""
    if not isinstance(commands, Mapping):
        commands = name_commands((None, command) for command in ([commands] if isinstance(commands, str) else commands))
    if not 1 <= len(commands) <= MAX_COMMANDS:
        raise InputError(f"There are {len(commands)} commands. Give from 1 to {MAX_COMMANDS}.")
    required = ["instance"] * with_instances + ["output"] * writing
    return {name: parse_command(command, required, with_instances=with_instances) for name, command in commands.items()}


def parse_command(command: Command, required: Sequence[str] = (), *, with_instances: bool) -> Template:
    """The template of any command that a run starts."""
    template = Template.parse(command, required=required, optional=["instance", "output"])
    if template.uses("instance") and not with_instances:
        raise InputError(f"{template}: there are no instances to put for {{instance}}. Name some.")
    return template


def expand_instances(instances: Iterable[str | Path], *, own: Sequence[Path]) -> list[str]:
    """Each instance once: text as it is, and the files that a path, a folder or a pattern stands for.

    The run's ``own`` files and folders are no instances, though they may lie among them.
    """
    here = Path.cwd()
    excluded = {_absolute(path) for path in own}
    names = []
    for instance in instances:
        if not isinstance(instance, Path):
            names.append(str(instance))
            if "\0" in names[-1]:
                raise InputError(f"The instance {instance!r} holds a NUL, which no program can be given. Remove it.")
            continue
        for file in map(_absolute, _files(instance)):
            if excluded.isdisjoint((file, *file.parents)):
                # One spelling for each file, so that a resumed run knows it however it is typed.
                name = str(file.relative_to(here) if file.is_relative_to(here) else file)
                names.append(os.curdir + os.sep + name if name.startswith("-") else name)
    return list(dict.fromkeys(names))


def _absolute(path: Path) -> Path:
    # A link keeps its own name, as programs often go by the extension.
    return path.parent.resolve() / path.name


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [entry for entry in path.iterdir() if not entry.name.startswith(".")]
    else:
        # Windows shells leave patterns to the program.
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if files := sorted(filter(Path.is_file, found)):
        return files
    raise InputError(
        f"{path}: no files are there. Name files, a folder that holds them, or a pattern such as *.cnf. "
        f"List other kinds of instance in a file for {setting('instances_from')}."
    )


def shuffled_jobs(instances: Sequence[str], *, repeats: int, seed: int) -> list[Job]:
    """Rounds of all instances, each in a random order that adding instances does not disturb."""
    if len(instances) * repeats > MAX_JOBS:
        raise InputError(f"There are {len(instances) * repeats:,} jobs, and a run takes {MAX_JOBS:,}. Split the list.")
    jobs = (Job(instance, repeat) for repeat in range(1, repeats + 1) for instance in instances)
    return sorted(jobs, key=lambda job: (job.repeat, text_digest(f"{seed} {job.repeat} {job.instance}")))


def text_digest(text: str) -> str:
    """A hash that is the same in every process."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
