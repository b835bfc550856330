"""A box and what to look for in it, with the translation between points and the box's own values."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.history import BoxCall
from tiltpoint.blackbox.inputs import BoxValue, Input
from tiltpoint.blackbox.space import Points, Space
from tiltpoint.blackbox.wanted import Wanted
from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.given import locks_or_prices
from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.problem.moves import Change, Moves
from tiltpoint.problem.scenario import Scenario
from tiltpoint.tables.cells import cell_text, plain_cell

Box = Callable[[list[dict[str, Any]]], Any]


@dataclass(frozen=True)
class Task:
    box: Box
    space: Space
    values: Sequence[Sequence[BoxValue]]
    """For each input, what the box gets for each value of its scale."""
    start: Mapping[str, Any]
    """As the box gets it: the inputs, and then any constants."""
    wanted: Wanted
    identity: object = None
    """What a log can check about the box."""
    answer: Advice | None = None
    """Given where there is nothing to search for."""
    cancel: Callable[[], None] | None = None
    """Ends the calls that are still under way."""

    def changes(self, point: Points) -> dict[str, BoxValue]:
        """The inputs in which ``point`` differs from the start."""
        names = self.space.moves.names
        return {names[position]: self.values[position][point[position]] for position in self.space.moved(point)}

    def alternative(self, point: Points) -> dict[str, Any]:
        return {**self.start, **self.changes(point)}

    def point(self, changes: Mapping[str, BoxValue]) -> Points:
        """The way back from ``changes``. Raises ``KeyError`` or ``ValueError`` for those that do not fit."""
        point = self.space.start.copy()
        for name, value in changes.items():
            position = self._positions[name]
            point[position] = self.values[position].index(value)
        return point

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.space.moves.names)}

    def judge(self, point: Points, answer: object) -> BoxCall:
        return BoxCall(point, *self.wanted.judge(answer), self.space.cost(point))

    def plan(self, call: BoxCall) -> Plan:
        """An accepted call as a plan. Numbers and flags stand as they are, and none is better or worse."""
        space, changes = self.space, []
        for position, (name, after) in zip(space.moved(call.point), self.changes(call.point).items(), strict=True):
            if isinstance(after, str):
                changes.append(space.moves.change(space.origin, position, [int(call.point[position])]))
            else:
                changes.append(Change(name, self.start[name], after))
        return Plan(call.cost, tuple(changes), outcome=call.outcome)


def box_task(
    box: Box,
    inputs: Mapping[str, Input],
    start: Mapping[str, Any],
    wanted: Wanted,
    scenario: Scenario,
    identity: object,
) -> Task:
    """The task of searching a box that has no model behind it. Entries of ``start`` that are no input are constants."""
    problem = f"is about a model's goal. Name the outcomes with {setting('accept')}."
    refuse_keys(scenario, ("goal", "to", "or_worse"), problem)
    refuse_unsupported(scenario)
    for name, value in start.items():
        if name not in inputs and locks_or_prices(name) and cell_text(plain_cell(value)):
            raise InputError(
                f'The start has "{name}", which is read only for a DEX model. '
                f"Remove it, and give locks and costs with {setting('fix')} and {setting('cost')}, or in a scenario."
            )
    scales, values, origin = zip(*inputs.values(), strict=True)
    space = Space(Moves(list(inputs), scales, scenario), Alternative(origin))
    start = {**start, **{name: entry.values[entry.start] for name, entry in inputs.items()}}
    return Task(box, space, values, start, wanted, identity)


def refuse_unsupported(scenario: Scenario) -> None:
    refuse_keys(scenario, ("keep", "require"), 'is about aggregates, which a box hides. Remove it, or use "reach".')
    refuse_keys(
        scenario, ("action", "per_unit"), 'is not supported by a search. Price the inputs one by one, or use "reach".'
    )


def refuse_keys(scenario: Scenario, keys: Collection[str], problem: str) -> None:
    for key in scenario.to_mapping():
        if key in keys:
            raise InputError(f'{scenario.source}: "{key}" {problem}')
