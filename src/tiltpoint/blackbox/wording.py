"""What is said of a search, beyond what is said of any advice."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tiltpoint.base.settings import setting
from tiltpoint.blackbox.charts import Course
from tiltpoint.blackbox.task import Task
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.wording.advice import advice_section, costs_text, plan_card
from tiltpoint.plans.wording.columns import plan_columns
from tiltpoint.plans.wording.phrases import Wording, capitalised
from tiltpoint.present.document import Block, Entry, Listing, Picture, Section, Text
from tiltpoint.tables.table import Column, Table


def task_document(words: Wording, task: Task) -> Iterator[Block]:
    """What is looked for, and at what costs."""
    yield Text(words.say("search.wanted", target=task.wanted.worded(words.say)), "strong")
    own_costs = any(map(math.isfinite, task.space.origin.step_costs.values()))
    yield costs_text(words, task.space.moves.scenario, own_costs=own_costs)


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
        say("search.start"): words.value(course.outcome),
        say("search.cost"): say.number(best.cost) if best else say("search.no_plan"),
    }
    tiles = [Entry(words.pair(name, value), name=name, value=value) for name, value in figures.items()]
    yield Text(say("search.ended"), "good") if course.ended else Text(say("search.going"), "quiet")
    yield Section("", [Listing("", tiles, "tiles")])
    found: list[Block] = [Text(say("search.as_it_is" if best else "search.no_plan"))]
    if best and best.changes:
        found = [
            plan_card(words, best, say("search.final" if course.ended else "search.best")),
            Text(say("search.unproven"), "quiet"),
        ]
    yield Section("", [Picture(course.chart), Section("", found)], layout="columns")


def found_table(words: Wording, advice: Advice, name: str, most: int) -> Table:
    """The columns of ``reach``, with the number of calls."""
    rows = np.arange(min(len(advice.plans), most) or 1)
    *results, note = plan_columns(words, [advice], rows, numbered=most > 1, actions=False).values()
    named, calls = (
        Column(words.say(f"column.{key}"), [cell], rows * 0)
        for key, cell in (("alternative", name), ("calls", advice.calls))
    )
    return Table((named, *results, calls, note))
