"""One budget across the rows of a frame."""

from dataclasses import replace
from typing import Any, Unpack

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.mapping import MappingSource, load_mapping
from tiltpoint.model.model import Model
from tiltpoint.model.reader import Reader
from tiltpoint.plans.keywords import Keywords, read_keywords
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.programme.choosing import Candidates
from tiltpoint.plans.programme.levels import Asked
from tiltpoint.plans.programme.result import Programme
from tiltpoint.plans.programme.terms import GroupShares, Provisions
from tiltpoint.plans.programme.wording import decision_columns, wording_of
from tiltpoint.plans.texts import texts
from tiltpoint.problem.question import Question
from tiltpoint.tables.frames import with_columns
from tiltpoint.tables.groups import Grouping, frame_grouping


def programme(
    model: Model,
    frame: Any,
    *,
    budget: float | None = None,
    share: float | None = None,
    size: str | None = None,
    by: str | None = None,
    cap: float | None = None,
    min_share: GroupShares = None,
    max_share: GroupShares = None,
    offer: int | None = None,
    mapping: MappingSource = None,
    language: str = "en",
    progress: Progress | None = None,
    **options: Unpack[Keywords],
) -> Programme:
    """At most one plan for each row of a polars or pandas frame, for the greatest sure gain within ``budget``.

    The gain is the classes risen, or 1 for coming to meet a named target. Ties go to the least spending. The column
    ``size`` multiplies gains and costs, except an action's ``fixed_cost``. With ``share`` in place of a budget, it
    is the cheapest programme that brings that share of the rows, or of their size, to the target.

    No row gets more than ``cap``. Each group in the column ``by`` gets from ``min_share`` to ``max_share`` of the
    budget. With ``offer``, only so many of the scenario's actions are used. ``language`` is that of the ``table``.
    """
    terms = Provisions(budget=budget, share=share, cap=cap, min_share=min_share, max_share=max_share, offer=offer)
    question, effort = read_keywords(model, options)
    texts(language)
    uses = [str(name) for name in (size, by) if name is not None]
    frame, alternatives = Reader(model, question.inputs, load_mapping(mapping, model), uses=uses).read_frame_rows(frame)
    candidates = candidates_of(question, alternatives, frame_grouping(frame, size, by), terms, effort, progress)
    found = Programme.chosen(candidates, terms, progress)
    return replace(found, tabulate=lambda own: with_columns(frame, decision_columns(wording_of(own, language), own)))


def candidates_of(
    question: Question,
    alternatives: Alternatives,
    grouping: Grouping,
    terms: Provisions,
    effort: Effort,
    progress: Progress | None = None,
) -> Candidates:
    """Each row's plans, which serve every budget."""
    terms.shares(grouping)
    if not len(alternatives):
        raise InputError("There are no alternatives. Give a table with a row for each.")
    classes = question.target.end is not None and terms.share is None
    asked = Asked(question, alternatives, grouping.sizes, effort, classes)
    return Candidates(asked, asked.levels(None, progress), grouping, terms.cap)
