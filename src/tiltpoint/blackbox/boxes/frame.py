"""The inputs that a frame's columns make: categories, ranges of numbers and one-hot groups."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex, choose, listing, unique_names
from tiltpoint.base.notes import note
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.boxes.tasks import named_values, numbers_in
from tiltpoint.blackbox.inputs import Axis, cut, is_missing, is_number, listed_axis, plain, range_axis
from tiltpoint.blackbox.task import ColumnMap
from tiltpoint.model.scale import MAX_VALUES
from tiltpoint.problem.scenario import Scenario

OneHot = Mapping[str, Sequence[Any]]
"""For each group's name, its columns."""
_SAMPLE = 2000
_OTHER = "other"
"""The value of a group that has no column, as when the first was dropped."""


class Data:
    """The ``columns`` of a polars or pandas frame, by name. ``one_hot`` is ``None`` to find the groups."""

    def __init__(self, columns: Mapping[str, Any], one_hot: OneHot | None) -> None:
        self._columns = columns
        self._cells = {name: column.to_list() for name, column in columns.items()}
        self._seen = {name: _distinct(cells) for name, cells in self._cells.items()}
        self.size = len(next(iter(self._cells.values())))
        flags = {
            name: np.array([cell if not is_missing(cell) else math.nan for cell in self._cells[name]], float)
            for name, seen in self._seen.items()
            if seen and seen <= {0, 1}
        }
        groups = dict(_found(list(columns), flags) if one_hot is None else _declared(one_hot, columns, flags))
        if groups and one_hot is None:
            note(
                f"The columns of {listing(groups)} are taken to be one-hot, so each group is one input. "
                f"Name the groups with {setting('one_hot')} if that is wrong."
            )
        kinds = {name: type(next(iter(self._seen[name]))) for group in groups.values() for name in group}
        self.column_map = ColumnMap(
            one_hot={name: _values(name, group, flags) for name, group in groups.items()},
            flags={name: (kind(0), kind(1)) for name, kind in kinds.items()},
        )

    def sample(self) -> list[dict[str, Any]]:
        """Some of the rows, or all."""
        rows = np.sort(np.random.default_rng(0).permutation(self.size)[:_SAMPLE]).tolist()
        columns = ([cells[row] for row in rows] for cells in self._cells.values())
        return [dict(zip(self._cells, row, strict=True)) for row in zip(*columns, strict=True)]

    def grouped(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """A row, with each group's value in place of its columns."""
        if not self.column_map.one_hot:
            return dict(row)
        values = {}
        for name, group in self.column_map.one_hot.items():
            cells = {value: row[column] for value, column in group.items() if column is not None}
            if any(map(is_missing, cells.values())):
                values[name] = [math.nan]
                continue
            values[name] = [v for v, cell in cells.items() if cell] or [v for v, c in group.items() if c is None]  # type: ignore[misc]
            if len(values[name]) != 1 or not set(cells.values()) <= {0, 1}:
                raise InputError(f'One of the columns of "{name}" must be 1, and the others 0. Correct the start.')
        return {n: cell for n, cell in row.items() if n not in self.column_map.flags} | {
            n: v[0] for n, v in values.items()
        }

    def axes(self, steps: Mapping[Any, float], scenario: Scenario) -> dict[str, Axis]:
        """An axis for each input. A column of anything but text, numbers and flags has none, and never changes."""
        columns = {name: column for name, column in self._columns.items() if name not in self.column_map.flags}
        with at(setting("steps")):
            steps = {choose(str(name), columns, "input"): plain(step) for name, step in steps.items()}
        names, named = NameIndex(list(columns)), named_values(scenario, columns)
        fixed = {names.names[place] for name in scenario.fix for place in names.matches(name)}
        axes = {}
        for name in columns:
            if self._seen[name] or name in steps or name in fixed:
                stays = name in fixed and name not in steps and name not in named
                with at(f'Input "{name}"'):
                    axis = self._axis(name, steps.get(name), numbers_in(named.get(name, ())), stays=stays)
                axes[name] = replace(axis, fixed=stays, gaps=True)
        return axes | {
            name: replace(listed_axis(set(group)), gaps=True) for name, group in self.column_map.one_hot.items()
        }

    def _axis(self, name: str, step: float | None, named: Collection[float], *, stays: bool) -> Axis:
        column, seen = self._columns[name], self._seen[name]
        numeric = bool(seen) and all(map(is_number, seen))
        if step is not None:
            if not numeric:
                raise InputError("It has a step, but its column holds no numbers. Remove the step.")
            return Axis(cut(min(seen), max(seen), step, through=min(seen)), span=(min(seen), max(seen), step))
        if str(column.dtype) == "category":
            seen = list(column.cat.categories) if column.cat.ordered else set(column.cat.categories)
        elif numeric and len(seen) == 1:
            return Axis(sorted({*seen, *named}), spread=abs(max(seen)) or 1, named=named)
        elif numeric and not seen <= {0, 1}:
            numbers = np.array([cell for cell in self._cells[name] if is_number(plain(cell))], float)
            return range_axis(numbers, float(numbers.std()), _precision(np.array(list(seen), float)), named)
        if stays and not 0 < len(seen) <= MAX_VALUES:
            return Axis([])
        if len(seen) > MAX_VALUES:
            raise InputError(f"It has {len(seen):,} values, and may have {MAX_VALUES}. Fix it, or leave it out.")
        return listed_axis(seen)


def _distinct(cells: Sequence[Any]) -> Any:
    """The set of names, flags and finite numbers among the ``cells``."""
    usable = (plain(cell) for cell in {cell for cell in cells if isinstance(cell, str | int | float | np.generic)})
    return {cell for cell in usable if isinstance(cell, str | bool) or is_number(cell)}


def _precision(numbers: NDArray[np.float64]) -> float:
    """The last digit's worth, if the numbers have at most six decimals."""
    for decimals in range(7):
        if np.allclose(numbers.round(decimals), numbers, rtol=2e-7, atol=0):
            return float(10.0**-decimals)
    return 0


def _ones(flags: Mapping[str, Any], group: Sequence[str]) -> NDArray[np.float64]:
    """How many of a group's columns are on, in each row that has no gap there."""
    counts = np.sum([flags[column] for column in group], axis=0)
    return np.asarray(counts[~np.isnan(counts)])


def _declared(one_hot: OneHot, columns: Collection[str], flags: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    if not isinstance(one_hot, Mapping):
        raise InputError(f'{setting("one_hot")} names each group\'s columns, as in {{"colour": ["red", "blue"]}}.')
    taken: set[str] = set()
    for name, given in one_hot.items():
        with at(setting("one_hot"), f'"{name}"'):
            if isinstance(given, str) or not isinstance(given, Collection) or not len(given):
                raise InputError("List its columns.")
            group = [choose(str(column), columns, "column") for column in given]
            if not set(group) <= flags.keys() or _ones(flags, group).max(initial=0) > 1:
                raise InputError("Its columns must hold only 0 and 1, with at most one 1 in a row. Check the list.")
            if str(name) in columns or taken & set(group):
                raise InputError("Its name is a column's, or its columns are in another group. Change that.")
        taken.update(group)
        yield str(name), group


def _found(columns: Sequence[str], flags: Mapping[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Flags of which no row has two: those whose names begin alike, and neighbours of which each row has one."""
    stems: dict[str, list[str]] = {}
    for name in flags:
        for mark in re.finditer(r"(?<=.)[_=.:](?=.)", name):
            stems.setdefault(name[: mark.start()], []).append(name)
    groups: list[list[str]] = []
    left = dict(flags)
    for _, group in sorted(stems.items(), key=lambda item: len(item[0])):
        if len(group) > 1 and set(group) <= left.keys() and _ones(flags, group).max(initial=0) == 1:
            groups.append(group)
            left = {name: cells for name, cells in left.items() if name not in group}
    for run in (list(run) for flagged, run in groupby(columns, left.__contains__) if flagged):
        while run:
            whole = np.flatnonzero((np.cumsum([flags[name] for name in run], axis=0) == 1).all(axis=1))
            size = int(whole.max(initial=-1)) + 1
            groups += [run[:size]] * (size > 1)
            run = run[max(size, 1) :]
    names = (
        max((s for s in stems if set(group) <= set(stems[s])), key=len, default="/".join(group)) for group in groups
    )
    return zip(unique_names(names, columns), groups, strict=True)


def _values(name: str, group: Sequence[str], flags: Mapping[str, Any]) -> dict[str, str | None]:
    """Each value's column. A value is called by what follows the group's name in its column's."""
    names = unique_names([*(re.sub(f"^{re.escape(name)}[_=.:](?=.)", "", column) for column in group), _OTHER])
    complete = _ones(flags, group).min(initial=1) == 1
    return dict(zip(names, group if complete else [*group, None], strict=False))
