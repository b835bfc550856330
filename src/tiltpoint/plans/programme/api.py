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
    ``size`` multiplies gains and costs, except an action's ``fixed_cost``. With ``share`` in place of a budget, it is
    the cheapest programme that brings that share of the rows, or of their size, to the target.

    No row gets more than ``cap``. Each group in the column ``by`` gets from ``min_share`` to ``max_share`` of the
    budget. With ``offer``, only so many of the scenario's actions are used. ``language`` is that of the ``table``.

    Shares are fractions, or dicts of them by group. Each size must be above 0. For a ``share``, the rows that already
    meet the target count, the target "better" means one class up or the best, and ties go to the most gain. With
    ``offer``, inputs that have prices of their own still move.

    An alternative gets nothing, or its cheapest plan for some gain, so a ``min_share`` is never met by buying a dearer
    plan for the same gain. With a ``fixed_cost``, the cheapest plan depends on the size. Savings are taken off the
    spending, for the budget, the cap and the shares alike. A plan that saves money and gains nothing is no part of a
    programme.

    Money is added in whole numbers, and a cost with more digits than a sum can hold is rounded up. Sizes with over six
    significant digits are optimised to a millionth of the largest. When one row's plans are compared, a fixed cost is
    spread over its size to seven decimals.

    ``time_limit`` holds for each row's plans, and again for the choice among them and for the choice of actions. Past
    it, or where groups' shares leave too many totals to list, the status is "best found", with a ``bound``. The whole
    table is held in memory.

    Examples:
        >>> district, terms = pl.read_csv("district.csv"), {"size": "Area", "by": "Region", "max_share": 0.35}
        >>> found = tiltpoint.programme(model, district, budget=50_000, scenario="measures.toml", **terms)
        >>> found.gain, found.cost, found.proven
        (903.6, 48296.5, True)
        >>> found.table.select("alternative", "decision", "cost").row(0)
        ('Ashby Grange', 'gets a plan', 12600.0)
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
