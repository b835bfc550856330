"""Bergez's worst-best and best-worst alternatives.

As Gjoreski, Kuzmanovski and Bohanec (2020, section 1) describe them: the lowest inputs that still give the highest
outcome, and the highest that still give the lowest. Bergez used a genetic algorithm. Here they are the cheapest
plans from the alternative that is worst, or best, in every input, so they come with a proof.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from tiltpoint.analyses.evaluation_wording import attribute_cell, outcome_text, side_by_side, table_of_rows
from tiltpoint.analyses.sensitivity import by_input
from tiltpoint.base.errors import InputError
from tiltpoint.engine.evaluate.evaluator import Outcome, evaluator
from tiltpoint.model.alternatives import encode
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Value
from tiltpoint.model.model import Model
from tiltpoint.plans.advice import Plan, Status
from tiltpoint.plans.reach import reach
from tiltpoint.present.document import Document, Text
from tiltpoint.present.notebook import shows
from tiltpoint.problem.scenario import Scenario
from tiltpoint.tables.table import Table


@dataclass(frozen=True, slots=True)
class Extreme:
    """One alternative whose inputs stay as near to one end of their scales as they can."""

    values: Mapping[str, Outcome]
    """Each input that the goal depends on. A continuous one has an interval's name."""
    moved: tuple[str, ...]
    """The ordered inputs that had to leave the end of their scale."""
    steps: int
    """How far they did, in all."""


@dataclass(frozen=True, slots=True)
class Extremes:
    """The alternatives that ``worst_best`` or ``best_worst`` found."""

    goal: str
    outcome: str
    """The best, or worst, value that the goal can be sure to have."""
    end: str
    """Where the inputs are kept if possible: "bad" or "good"."""
    status: Status
    """``optimal`` if it is proven that no alternative takes fewer steps than the first."""
    alternatives: tuple[Extreme, ...]
    """Fewest steps first. In none can an input move back towards its end."""


def worst_best(
    model: Model, *, goal: str | None = None, given: Mapping[str, Value] | None = None, count: int = 1
) -> Extremes:
    """Up to ``count`` alternatives with the worst inputs that still give the best outcome. ``given`` inputs stay.

    Bergez proposed this test of a model, with a genetic algorithm (as described by Gjoreski, Kuzmanovski and Bohanec,
    2020). It shows what the model forgives. Here the status "optimal" is a proof.

    "Worst" means the fewest steps, in all, from the bad ends of the inputs' scales. Unordered inputs take whatever
    value helps. In no listed alternative can an input move back towards its end. If no alternative is sure to reach the
    end of the goal's scale, the nearest value that one is sure to reach is used.
    """
    return _extremes(model, model.goal(goal), by_input(model, given), count, best=True)


def best_worst(
    model: Model, *, goal: str | None = None, given: Mapping[str, Value] | None = None, count: int = 1
) -> Extremes:
    """Up to ``count`` alternatives with the best inputs that still give the worst outcome. ``given`` inputs stay.

    It shows what the model does not forgive. This is the reverse of ``worst_best``, with steps counted from the good
    ends of the scales.
    """
    return _extremes(model, model.goal(goal), by_input(model, given), count, best=False)


def _extremes(model: Model, goal: Node, given: Mapping[str, Value], count: int, *, best: bool) -> Extremes:
    """Unordered inputs take whatever value helps."""
    if count < 1:
        raise InputError(f"The number of alternatives must be 1 or more, not {count}.")
    if not goal.scale.ordered:
        raise InputError(f'"{goal.name}" has an unordered scale, with no best or worst. Choose another goal.')
    inputs = model.inputs_of(goal)
    free = [node for node in inputs if node.name not in given]
    start: dict[str, Value] = {node.name: given.get(node.name) for node in inputs}
    for node in free:
        start[node.name] = node.scale.values[node.scale.ranks.index((min if best else max)(node.scale.ranks))]
    unordered = {node.name: 0.0 for node in free if not node.scale.ordered}
    limits = Scenario(goal=goal.name, fix=[name for name in start if name in given], cost=unordered)
    proven = True
    for _, level in sorted(zip(goal.scale.ranks, goal.scale.values, strict=True), reverse=best):
        advice = reach(model, start, scenario=limits.amended(to=f"value:{level}", or_worse=not best), plans=count)
        proven &= advice.status not in (Status.BEST_FOUND, Status.UNDECIDED)
        if advice.plans or advice.status is Status.REACHED:
            break
    found = (
        Extreme(
            evaluator(model, inputs).one(encode(model, plan.apply(start), inputs)),
            tuple(change.attribute for change in plan.changes if change.attribute not in unordered),
            round(plan.cost),
        )
        for plan in advice.plans or [Plan(0, ())]
    )
    status = Status.OPTIMAL if proven else Status.BEST_FOUND
    return Extremes(goal.name, level, "bad" if best else "good", status, tuple(found))


@shows(Extremes)
def extremes_document(found: Extremes) -> Document:
    """The alternatives side by side, with the inputs that had to leave the end of their scale marked."""
    each = found.alternatives
    yield Text(f"{found.goal} is {found.outcome} with inputs as {found.end} as they can be ({found.status})", "strong")
    rows = [[name, *(outcome_text(e.values[name]) + " *" * (name in e.moved) for e in each)] for name in each[0].values]
    rows.append(["Steps in all", *(str(entry.steps) for entry in each)])
    yield from side_by_side(["Input", *(f"Alternative {number + 1}" for number in range(len(each)))], rows)
    yield Text(f"* had to leave the {found.end} end of its scale.", "quiet")


def extremes_table(model: Model, label: str, found: Extremes) -> Table:
    """A table of alternatives that the other commands can read."""
    inputs = list(found.alternatives[0].values)
    rows = (
        [
            f"{label} {number}",
            *(attribute_cell(model, name, entry.values[name]) for name in inputs),
            found.outcome,
            entry.steps,
            found.status.value,
        ]
        for number, entry in enumerate(found.alternatives, 1)
    )
    return table_of_rows(["alternative", *inputs, found.goal, "steps", "status"], rows)
