"""How often a model is right, and which rules fire where it is wrong."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.errors import InputError
from tiltpoint.engine.evaluate.evaluator import evaluator
from tiltpoint.fitting.agreement import Figure, kappa, share
from tiltpoint.fitting.observations import Observations, Observed, from_user_frame
from tiltpoint.model.attribute import Node
from tiltpoint.model.mapping import MappingSource
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.present.charts import Chart, chart

FEWEST_ROWS = 5
_SUSPECTS = 10


@dataclass(frozen=True)
class Suspect:
    """A rule that fires in more than its share of the wrong rows."""

    attribute: str
    when: Mapping[str, str]
    then: str
    fired: int
    """The number of rows in which it fires."""
    wrong: int
    """How many of those the model gets wrong."""
    too_high: int
    """Of the ``wrong`` rows, those where the model's class is better than the observed one. 0 without an order."""


@dataclass(frozen=True, eq=False)
class Validation:
    """One aggregate against what was observed, over the rows where each is one class."""

    attribute: str
    classes: tuple[str, ...]
    """The aggregate's values."""
    confusion: NDArray[np.intp] = field(repr=False)
    """Counts, with a row for each observed class and a column for each of the model's, both as in ``classes``."""
    figures: Mapping[str, Figure]
    """The keys are "accuracy", "within_one" (on an ordered scale) and "kappa". Each has an interval and a baseline."""
    commonest: str
    """The class that was observed most often."""
    suspects: tuple[Suspect, ...] = field(repr=False)
    """The rules whose rows are wrong most often, beyond the average."""
    undecided: int
    """Observed rows that are left out, as gaps or interval rules leave the model several classes."""
    compatible: int
    """Of the ``undecided``, those whose observed class is one of the several."""
    observed: NDArray[np.uint8] = field(repr=False)
    """For each row, the place of the observed class in ``classes``, or 255."""
    predicted: NDArray[np.uint8] = field(repr=False)
    """The same, for the model's class."""
    others: Mapping[str, "Validation"] = field(default_factory=dict, repr=False)
    """The further aggregates that were observed."""

    @property
    def accuracy(self) -> float:
        """The share of the rows in which the model gives the observed class."""
        return self.figures["accuracy"].value

    @property
    def within_one(self) -> float | None:
        """The share that is at most one class off. ``None`` if the classes have no order."""
        return self.figures["within_one"].value if "within_one" in self.figures else None

    @property
    def kappa(self) -> float:
        """Cohen's kappa, with quadratic weights if the classes have an order."""
        return self.figures["kappa"].value

    def rows(self, observed: str, predicted: str) -> list[int]:
        """The rows behind a cell of ``confusion``, counted from 0."""
        from tiltpoint.model.scale import Scale

        index = Scale(self.classes).index
        return np.flatnonzero((self.observed == index(observed)) & (self.predicted == index(predicted))).tolist()

    def chart(self) -> Chart:
        """``confusion`` as a heat map."""
        cells = [
            {"observed": self.classes[seen], "model": self.classes[given], "rows": int(count), "right": seen == given}
            for (seen, given), count in np.ndenumerate(self.confusion)
        ]
        order, most, side = list(self.classes), int(self.confusion.max()), max(200, 46 * len(self.classes))
        shade = {"field": "rows", "type": "quantitative", "legend": None}
        return chart(
            f"{self.attribute}: observed against the model",
            cells,
            width=side,
            height=side,
            encoding={
                "x": {"field": "model", "sort": order, "title": "The model gives", "axis": {"labelAngle": -35}},
                "y": {"field": "observed", "sort": order, "title": "Observed"},
            },
            layer=[
                {
                    "mark": {"type": "rect", "stroke": "white"},
                    "encoding": {
                        "color": {"condition": {"test": "datum.right", "value": "#0072b2"}, "value": "#d55e00"},
                        "fillOpacity": shade | {"scale": {"type": "sqrt", "domain": [0, most], "range": [0.04, 0.65]}},
                    },
                },
                {"transform": [{"filter": "datum.rows > 0"}], "mark": "text", "encoding": {"text": {"field": "rows"}}},
            ],
        )


def validate(
    model: Model,
    frame: Any,
    *,
    observed: Observed,
    goal: str | None = None,
    group: str | None = None,
    mapping: MappingSource = None,
    seed: int = 0,
) -> Validation:
    """Compare the model's classes with the ``observed`` column of a polars or pandas ``frame``.

    Rows with the same ``group``, such as a site, are not taken for independent in the intervals.

    ``observed`` may be a dict from aggregates to columns. It needs 5 rows. A row with no observation is left out, and
    one whose gaps leave its class open is counted apart.

    Examples:
        >>> checked = tiltpoint.validate(model, pl.read_csv("survey.csv"), observed="Assessed", group="Site")
        >>> checked.accuracy, len(checked.rows(observed="fair", predicted="poor"))
        (0.84, 8)
    """
    return validation(from_user_frame(model, frame, observed, goal, group, mapping), seed)


def validation(data: Observations, seed: int = 0) -> Validation:
    """``validate``, for observations that are already read."""
    for node in data.seen:
        data.model.require_complete(node)
    cone = data.model.cone(*data.seen)
    values, spreads = evaluator(data.model, cone).weigh_many(data.alternatives)
    for node, spread in spreads.items():
        # A gap need not matter.
        values[node][values[node] == VAGUE] = np.where((spread > 0).sum(0) == 1, spread.argmax(0), VAGUE)
    found = []
    for node, seen in data.seen.items():
        doubtful = np.flatnonzero((values[node] == VAGUE) & (seen != VAGUE))
        compatible = 0
        if len(doubtful):
            spread = evaluator(data.model, [node]).weigh_many(data.alternatives.take(doubtful))[1][node]
            compatible = int(np.count_nonzero(spread[seen[doubtful], np.arange(len(doubtful))]))
        found.append(_compare(data, node, values, len(doubtful), compatible, abs(seed)))
    return replace(found[0], others={other.attribute: other for other in found[1:]})


def _compare(
    data: Observations, node: Node, values: Mapping[Node, NDArray[np.uint8]], undecided: int, compatible: int, seed: int
) -> Validation:
    scale, size = node.scale, len(node.scale)
    rows = np.flatnonzero((values[node] != VAGUE) & (data.seen[node] != VAGUE))
    if len(rows) < FEWEST_ROWS:
        gaps = f" In {undecided:,} more, gaps or undecided rules leave several classes." * bool(undecided)
        raise InputError(
            f'{data.table.source}: too few rows to judge "{node.name}": {len(rows)}.{gaps} '
            f"Give at least {FEWEST_ROWS} with an observed class and the inputs that decide it."
        )
    seen, given = data.seen[node][rows].astype(np.intp), values[node][rows].astype(np.intp)
    groups = None if data.groups is None else data.groups[rows]
    commonest = int(np.bincount(seen).argmax())
    figures = {"accuracy": share(seen == given, groups, float(np.mean(seen == commonest)))}
    if scale.ordered:
        figures["within_one"] = share(abs(seen - given) <= 1, groups, float(np.mean(abs(seen - commonest) <= 1)))
    figures["kappa"] = kappa(seen * size + given, size, scale.ordered, groups, seed)
    ranks = np.array(scale.ranks)
    below = {own.index: values[own][rows] for own in data.model.cone(node)}
    suspects = sorted(_suspects(data.model, below, seen != given, ranks[given] > ranks[seen]), key=lambda s: -s[0])
    return Validation(
        node.name,
        tuple(scale.values),
        np.bincount(seen * size + given, minlength=size * size).reshape(size, size),
        figures,
        scale.values[commonest],
        tuple(suspect for _, suspect in suspects[:_SUSPECTS]),
        undecided,
        compatible,
        data.seen[node],
        values[node],
    )


def _suspects(
    model: Model, values: Mapping[int, NDArray[np.uint8]], wrong: NDArray[np.bool_], high: NDArray[np.bool_]
) -> Iterator[tuple[float, Suspect]]:
    """With how far each stands out. By count alone, the rules that fire everywhere would lead."""
    for node in map(model.nodes.__getitem__, values):
        if node.rules is None:
            continue
        arguments = np.array([values[index] for index in node.arguments])
        known = (arguments != VAGUE).all(0) & (values[node.index] != VAGUE)
        rule, count = np.ravel_multi_index(arguments[:, known], node.rules.shape), len(node.rules.weights)
        fired, missed, over = (
            np.bincount(own, minlength=count) for own in (rule, rule[wrong[known]], rule[high[known]])
        )
        excess = (missed - (1 - 1e-9) * wrong.mean() * fired) / np.sqrt(fired + 1)
        for row in np.argsort(-excess, kind="stable")[:_SUSPECTS].tolist():
            if excess[row] > 0:
                places = zip(node.arguments, np.unravel_index(row, node.rules.shape), strict=True)
                when = {model.nodes[index].name: model.nodes[index].scale.values[place] for index, place in places}
                then = node.scale.values[node.rules.results[row]]
                yield excess[row], Suspect(node.name, when, then, int(fired[row]), int(missed[row]), int(over[row]))
