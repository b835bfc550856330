"""What runs are compared by: their time, CPU time or memory, or a number that they print or write."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex
from tiltpoint.base.numbers import parse_number
from tiltpoint.base.settings import setting
from tiltpoint.trials.runs import MEASURES
from tiltpoint.trials.runs.records import LoggedRun
from tiltpoint.trials.terms import LARGEST

_FILES = {"printed": ("stdout.txt", "stderr.txt"), "written": ("output",)}
_UNITS = {"time": "seconds", "cpu": "seconds", "memory": "MB"}
_NUMBER = re.compile(r"(?<![\w.,])[-+]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:[eE][-+]?\d+)?+%?(?![.,]?\d|\.\w)")
_LONGEST_LINE = 1_000_000


@dataclass(frozen=True)
class RunJudge:
    """Gives a run its outcome."""

    measure: str = "time"
    pattern: re.Pattern[str] | None = None
    lower_is_better: bool = True

    @classmethod
    def of(cls, measure: str | None, pattern: str | None, lower_is_better: bool | None) -> Self:
        """From the settings of ``run``."""
        measure = measure or ("time" if pattern is None else "printed")
        measure = MEASURES[NameIndex(MEASURES).find(measure, problem="cannot be judged", choices="measures")]
        if measure not in _FILES:
            if pattern is not None or lower_is_better is False:
                raise InputError(
                    f"With {setting('judge', measure)}, lower is better, and no number is looked for. "
                    f"To judge a command's own number, give {setting('judge', 'printed')}."
                )
            return cls(measure)
        if lower_is_better is None:
            raise InputError(f"Is a lower number better, or a higher one? Say, as with {setting('lower_is_better')}.")
        try:
            compiled = None if pattern is None else re.compile(pattern)
        except re.error as error:
            raise InputError(f"{setting('pattern')} is no regular expression ({error}). Correct it.") from None
        if compiled and compiled.groups > 1:
            raise InputError(f"{setting('pattern')} has several groups. Put only the number in brackets.")
        return cls(measure, compiled, lower_is_better)

    @property
    def unit(self) -> str | None:
        """That of the outcomes; ``None`` for a command's own number."""
        return _UNITS.get(self.measure)

    def outcome(self, run: LoggedRun, folder: Path) -> float | None:
        """The outcome of a run that ended well, with its output in ``folder``; ``None`` if it gave no number."""
        if self.unit is not None:
            amount = {"time": run.seconds, "cpu": run.cpu, "memory": run.memory and run.memory / 1e6}[self.measure]
            if amount is None:
                raise InputError(f"{folder}: this system did not measure the run. Change {setting('judge')}.")
            return amount
        # Without a pattern, a number among the warnings could be anything.
        for name in _FILES[self.measure][: None if self.pattern else 1]:
            if (text := self._last_match(folder / name)) is not None:
                with at(str(folder / name)):
                    return _number_in(text)
        return None

    def _last_match(self, path: Path) -> str | None:
        last = None
        for line in _lines(path):
            if self.pattern is None:
                last = line.strip() or last
            elif found := self.pattern.findall(line):
                last = found[-1]
        return last


def _lines(path: Path) -> Iterator[str]:
    if path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            yield from iter(partial(stream.readline, _LONGEST_LINE), "")


def _number_in(text: str) -> float | None:
    numbers = _NUMBER.findall(text)
    if len(numbers) > 1:
        raise InputError(
            f'"{text[:200]}" holds several numbers. Say which with {setting("pattern")}, a regular expression '
            "such as 'score: (\\S+)'. No run is lost."
        )
    number = parse_number(numbers[0]) if numbers else None
    return number if number is not None and abs(number) <= LARGEST / 100 else None
