"""What is said of a search, beyond what is said of any advice."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.settings import setting
from tiltpoint.blackbox.course import Course
from tiltpoint.blackbox.task import Task
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.wording.advice import advice_section, costs_text, plan_card
from tiltpoint.plans.wording.columns import plan_columns
from tiltpoint.plans.wording.phrases import Wording, capitalised
from tiltpoint.present.document import Block, Entry, Listing, Picture, Section, Text
from tiltpoint.tables.table import Column, Table


def task_document(words: Wording, tasks: Sequence[Task]) -> Iterator[Block]:
    """What is looked for, and at what costs."""
    targets = {task.wanted.worded(words.say) for task in tasks if task.answer is None}
    # Rows differ in what they accept only when it depends on their outcome today.
    relative = "target.worse" if tasks[0].space.moves.scenario.to.startswith("worse") else "target.better"
    yield Text(words.say("search.wanted", target=min(targets) if len(targets) == 1 else words.say(relative)), "strong")
    own_costs = any(math.isfinite(cost) for task in tasks for cost in task.space.origin.step_costs.values())
    yield costs_text(words, tasks[0].space.moves.scenario, own_costs=own_costs)
    ranges = sum(axis.spread > 0 for axis in tasks[0].axes)
    yield Text(words.say("search.ranges") * (ranges > len(tasks[0].space.moves.scenario.per_unit)))


def found_section(words: Wording, advice: Advice, name: str, most: int) -> Section:
    """The advice, with at ``most`` this many of its plans."""
    more = words.say("search.found", count=len(advice.plans), json=setting("format", "json"))
    return advice_section(
        words, replace(advice, plans=advice.plans[:most]), name, Text(more * (len(advice.plans) > most))
    )


def course_document(words: Wording, course: Course) -> Iterator[Block]:
    """How far a search has come: its counts, its chart and its best plan."""
    say, best = words.say, course.best
    figures = {
        capitalised(say("column.calls")): say.number(course.calls),
        say("search.accepted"): say.number(course.accepted),
    }
    if course.rows == 1:
        figures[say("search.start")] = words.value(course.outcome)
        figures[say("search.cost")] = words.cost(best.cost) if best else say("search.no_plan")
    else:
        costs = course.costs
        figures[say("search.rows")] = f"{say.number(len(costs))} / {say.number(course.rows - course.reached)}"
        figures[say("search.mean_cost")] = words.mean(sum(costs), len(costs)) if costs else say("search.no_plan")
    tiles = [Entry(words.pair(name, value), name=name, value=value) for name, value in figures.items()]
    yield Text(say("search.ended"), "good") if course.ended else Text(say("search.going"), "quiet")
    yield Section("", [Listing("", tiles, "tiles")])
    if course.rows > 1:
        yield Section("", [Picture(course.chart)])
        return
    found: list[Block] = [Text(say("search.as_it_is" if best else "search.no_plan"))]
    if best and best.changes:
        found = [
            plan_card(words, best, say("search.final" if course.ended else "search.best")),
            Text(say("search.unproven"), "quiet"),
        ]
    yield Section("", [Picture(course.chart), Section("", found)], layout="columns")


def found_columns(
    words: Wording, answers: Sequence[Advice], most: int, *, actions: bool
) -> tuple[NDArray[np.intp], list[Column]]:
    """The columns of ``reach`` with the number of calls, for at ``most`` so many plans each; and each line's row."""
    answers = [replace(advice, plans=advice.plans[:most]) for advice in answers]
    rows = np.repeat(np.arange(len(answers)), [len(advice.plans) or 1 for advice in answers])
    *results, note = plan_columns(words, answers, np.arange(len(rows)), numbered=most > 1, actions=actions).values()
    return rows, [*results, Column(words.say("column.calls"), [*(advice.calls for advice in answers), 0], rows), note]


def found_table(words: Wording, answers: Sequence[Advice], names: Sequence[str], most: int, *, actions: bool) -> Table:
    rows, columns = found_columns(words, answers, most, actions=actions)
    return Table((Column(words.say("column.alternative"), list(names), rows), *columns))
