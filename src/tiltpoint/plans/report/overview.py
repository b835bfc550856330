"""The model's own charts in a report: how the alternatives stand, and the goal's rules."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from tiltpoint.analyses import charts
from tiltpoint.base.errors import InputError
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.present.charts import Chart
from tiltpoint.present.document import Block, Picture, Section, Text
from tiltpoint.problem.question import Question

_BARS = 30
_SPOKES = 8
_RULES = 125


def overview(words: Wording, question: Question, alternatives: Alternatives, total: int) -> Section:
    """Of ``total`` alternatives, these are the first. A chart that does not suit the model is left out."""
    model, goal, say = question.model, question.goal, words.say
    blocks: list[Block] = []

    def add(key: str, most: int, draw: Callable[[Alternatives], Chart]) -> None:
        shown = min(most, len(alternatives))
        with suppress(InputError):
            picture = Picture(draw(alternatives.take(np.arange(shown))))
            some = say("overview.first", count=shown, total=total) if 0 < shown < total else ""
            blocks.append(Section("", [picture, Text(f"{say(f'overview.{key}')} {some}".strip(), "quiet")]))

    # The captions speak of better and worse, and the intervals of a number are named in English only.
    suitable = {node.name for node in model.cone(goal) if node.scale.ordered and not node.continuous}
    children = [name for index in dict.fromkeys(goal.arguments) if (name := model.nodes[index].name) in suitable]
    spokes = [name for name in charts.radar_attributes(model, goal) if name in suitable]
    if total > 1 and goal.name in suitable:
        add("bars", _BARS, lambda rows: charts.bar_chart(model, rows, attribute=goal.name))
    if total > 1 and len(children) > 1:
        add("scatter", total, lambda rows: charts.scatter_chart(model, rows, x=children[0], y=children[1]))
    if len(spokes) <= _SPOKES:
        add("radar", charts.MAX_OUTLINES, lambda rows: charts.radar_chart(model, rows, attributes=spokes))
    if total > 1 and goal.name in suitable and not goal.bands and goal.rules and len(goal.rules.weights) <= _RULES:
        add("rules", 0, lambda _: charts.rules_chart(model, goal.name))
    pairs = [Section("", blocks[first : first + 2], layout="columns") for first in range(0, len(blocks), 2)]
    return Section(say("overview.title") if blocks else "", pairs)
