"""The tasks of a box that has no model behind it: a scenario, resolved against each row's own scales."""

import math
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np

from tiltpoint.base.errors import InputError, at
from tiltpoint.base.names import NameIndex
from tiltpoint.base.numbers import parse_number
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.inputs import Axis, Input, ScaleSource, listed_axis
from tiltpoint.blackbox.space import OptionSpace, Space
from tiltpoint.blackbox.task import ColumnMap, Rule, Task, priced
from tiltpoint.blackbox.wanted import Wanted
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.given import locks_or_prices
from tiltpoint.model.rules import VAGUE
from tiltpoint.problem.menu import Menu
from tiltpoint.problem.moves import Moves
from tiltpoint.problem.options import Options
from tiltpoint.problem.price_list import PriceList
from tiltpoint.problem.question import refuse_ambiguous_prices
from tiltpoint.problem.scenario import Scenario
from tiltpoint.tables.cells import cell_text, plain_cell

MAX_INPUTS, MAX_VALUES = 1000, 5000
MAX_ROWS, MAX_TABLE_VALUES = 10_000, 2_000_000
Rates = dict[int, tuple[float, float]]


def box_tasks(
    axes: Mapping[str, Axis],
    starts: Sequence[Mapping[str, Any]],
    wanted: Wanted,
    scenario: Scenario,
    *,
    column_map: ColumnMap = ColumnMap(),  # noqa: B008
    valid: Rule | None = None,
) -> list[Task]:
    """A task for each of ``starts``, which have been matched to the ``axes``. Their other entries are constants."""
    problem = f"is about a model's goal. Name the outcomes with {setting('accept')}."
    refuse_keys(scenario, ("goal", "to", "or_worse"), problem)
    problem = "is about a model's aggregates, and this box shows none. Let its outcome say whether that is met."
    refuse_keys(scenario, ("keep", "require"), problem)
    require_size([len(axis.values) for axis in axes.values()], len(starts))
    tasks, resolved = [], {}
    for row, start in enumerate(starts):
        with at(f"Row {row + 1}") if len(starts) > 1 else nullcontext():
            inputs = dict(_inputs(axes, start))
            if (scales := tuple(entry.scale.values for entry in inputs.values())) not in resolved:
                resolved[scales] = _resolve(axes, inputs, scenario, column_map)
            moves, rates = resolved[scales]
            space = _space(moves, list(inputs.values()))
        today = {name: _today(entry, start[name]) for name, entry in inputs.items()}
        constants = _constants([value for name, value in start.items() if name not in axes], row)
        values = [entry.values for entry in inputs.values()]
        tasks.append(
            Task(space, values, {**start, **today}, wanted, constants, [*axes.values()], rates, column_map, valid)
        )
    return tasks


def listed_axes(
    scales: Mapping[str, ScaleSource], starts: Sequence[Mapping[str, Any]], asked: Scenario
) -> dict[str, Axis]:
    """From the scales that the user wrote."""
    axes, named = {}, named_values(asked, scales)
    for name, source in scales.items():
        with at(f'Input "{name}"'):
            axes[name] = listed_axis(source, [start[name] for start in starts], numbers_in(named.get(name, ())))
    return axes


def named_values(scenario: Scenario, inputs: Collection[str]) -> dict[str, list[str]]:
    """The values that the scenario names, for each of the ``inputs`` that it says anything of the kind about."""
    tables = [scenario.allow, *scenario.forbid, *({m["input"]: (m["from"], m["to"])} for m in scenario.move)]
    for action in scenario.action:
        sets = {name: [value] for name, value in action.get("set", {}).items()}
        tables += [action.get("when", {}), sets, dict.fromkeys(action.get("steps", {}), ())]
    index = NameIndex(list(inputs))
    named: dict[str, list[str]] = {}
    for table in tables:
        for name, values in table.items():
            for place in index.matches(name):
                named.setdefault(index.names[place], []).extend(values)
    return named


def numbers_in(texts: Collection[str]) -> list[float]:
    numbers = (parse_number(text, ".") for text in texts)
    return [int(number) if number.is_integer() else number for number in numbers if number is not None]


def require_size(sizes: Sequence[int], rows: int) -> None:
    """Refuse inputs with these numbers of values, or so many ``rows`` of them, if that is too much."""
    if len(sizes) > MAX_INPUTS or sum(sizes) > MAX_VALUES:
        raise InputError(
            f"A search may have {MAX_INPUTS:,} inputs with {MAX_VALUES:,} values in all. "
            "Leave some out, or take wider steps."
        )
    if rows > (most := min(MAX_ROWS, MAX_TABLE_VALUES // max(1, sum(sizes)))):
        raise InputError(f"With these inputs, a search takes {most:,} rows, and there are {rows:,}. Split the table.")


def refuse_keys(scenario: Scenario, keys: Collection[str], problem: str) -> None:
    for key in scenario.to_mapping():
        if key in keys:
            raise InputError(f'{scenario.source}: "{key}" {problem}')


def _inputs(axes: Mapping[str, Axis], start: Mapping[str, Any]) -> Iterator[tuple[str, Input]]:
    for name, value in start.items():
        if name in axes:
            with at(f'Input "{name}"'):
                entry = axes[name].from_start(value)
            yield name, entry
        elif locks_or_prices(name) and cell_text(plain_cell(value)):
            raise InputError(
                f'The start has "{name}", which is read only for a DEX model. '
                f"Remove it, and give locks and costs with {setting('fix')} and {setting('cost')}, or in a scenario."
            )


def _today(entry: Input, given: Any) -> Any:
    if isinstance(entry.start, tuple):
        return tuple(value for value, weight in zip(entry.values, entry.start, strict=True) if weight)
    return given if entry.values[entry.start] is None else entry.values[entry.start]


def _constants(values: list[Any], row: int) -> Hashable:
    """What tells these constants from those of other rows."""
    return tuple(values) if all(isinstance(value, str | int | float | None) for value in values) else row


def _resolve(
    axes: Mapping[str, Axis], inputs: Mapping[str, Input], scenario: Scenario, column_map: ColumnMap
) -> tuple[Moves, Rates]:
    """The scenario's moves, with those of ranges and under ``per_unit`` priced by their distance."""
    names = list(inputs)
    members = {
        c: names.index(name) for name, group in column_map.one_hot.items() for c in group.values() if c is not None
    }
    index, owners = NameIndex([*names, *members]), [*range(len(names)), *members.values()]

    def locate(name: str) -> int:
        return owners[index.find(name, problem="is not an input", choices="inputs")]

    moves = Moves(names, [entry.scale for entry in inputs.values()], scenario, locate=locate)
    refuse_ambiguous_prices(moves, [p for p, entry in enumerate(inputs.values()) if entry.values[-1] is not None])
    stepped = {locate(move["input"]) for move in scenario.move}.union(*(action.steps for action in moves.actions))
    prices, rates = list(moves.prices), {}
    for position, (name, entry) in enumerate(inputs.items()):
        axis, per_unit = axes[name], position in moves.per_unit
        if axis.spread and position in stepped:
            raise InputError(
                f'{scenario.source}: "{name}" is a range of numbers, so it has no steps to take or to price one by '
                f"one. List its values, or give it {setting('steps')}."
            )
        if per_unit and not axis.numeric:
            raise InputError(f'{scenario.source}, per_unit: "{name}" is no number. Give it a cost per step.')
        if (per_unit or axis.spread) and len(entry.values) > 1:
            numbers = np.array([0 if value is None else value for value in entry.values], float)
            rate = prices[position] / (1 if per_unit else np.abs(moves.gains[position]).clip(1) * axis.spread)
            distances = np.abs(numbers - numbers[:, None])
            prices[position] = priced(np.multiply(rate, distances, out=rate.copy(), where=rate < math.inf))
            if axis.unit and not axis.named:
                rates[position] = float(rate[-1, 0]), float(rate[0, -1])
    return moves.altered(prices=prices, per_unit={}), rates


def _space(moves: Moves, inputs: Sequence[Input]) -> Space:
    vague = {position: entry.start for position, entry in enumerate(inputs) if isinstance(entry.start, tuple)}
    values = [VAGUE if isinstance(entry.start, tuple) else entry.start for entry in inputs]
    locks = {position: math.inf for position, entry in enumerate(inputs) if entry.values[-1] is None}
    origin, cells = Alternative(values, vague, locks), [entry.cells for entry in inputs]
    if not vague and not moves.actions:
        return Space(moves, origin, cells=cells)
    rows = Alternatives(
        np.array(values, np.uint8)[:, None],
        vague={position: ([weights], np.zeros(1, np.intp)) for position, weights in vague.items()},
        step_costs={position: np.array([cost]) for position, cost in locks.items()},
    )
    return OptionSpace(Options(Menu(PriceList(moves, range(len(inputs))), rows)), origin, cells=cells)
