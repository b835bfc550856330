"""A ranking as a document and as columns."""

import numpy as np

from tiltpoint.analyses.evaluation_wording import outcome_cell, outcome_text
from tiltpoint.analyses.ranking import Ranked
from tiltpoint.base.settings import setting
from tiltpoint.engine.evaluate.evaluator import Evaluated
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.scale import Order
from tiltpoint.present.document import Document, Grid, Text
from tiltpoint.tables.table import Column

_LISTED = 200


def ranking_document(found: Ranked, alternatives: Alternatives, classes: Evaluated) -> Document:
    """The best first. One whose class is uncertain stands where its worst class would put it."""
    rows = [
        [
            str(found.ranks[row] or ""),
            alternatives.name(row),
            outcome_text(classes.outcomes[classes.codes[row]]),
            f"{found.scores[row]:.3f}" if found.ranks[row] else "",
        ]
        for row in np.argsort(-found.merits, kind="stable")[:_LISTED].tolist()
    ]
    yield Grid(["Rank", "Alternative", found.goal.name, "Score"], rows)
    if len(alternatives) > _LISTED:
        yield Text(
            f"These are the best {_LISTED} of {len(alternatives):,}. For all, add {setting('output', 'ranks.xlsx')}."
        )
    if unranked := int((found.ranks == 0).sum()):
        yield Text(f"Not ranked, as the class is uncertain: {unranked:,} of {len(alternatives):,}.")
    first = "best" if found.goal.scale.order is Order.DESCENDING else "worst"
    yield Text(
        f"A score is the class, from 0 for the {first}, plus up to ±0.5 for a better or worse place in it.", "quiet"
    )


def ranking_columns(found: Ranked, classes: Evaluated) -> list[Column]:
    """The class, "score" and "rank"."""
    ranks = [rank or None for rank in found.ranks.tolist()]
    return [
        Column(found.goal.name, [outcome_cell(found.goal.scale, own) for own in classes.outcomes], classes.codes),
        Column.of("score", (score if rank else None for score, rank in zip(found.scores.tolist(), ranks, strict=True))),
        Column.of("rank", ranks),
    ]
