"""Plans, campaigns and estimates as documents."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tiltpoint.base.names import listing
from tiltpoint.base.settings import setting
from tiltpoint.present.document import Document, Grid, Picture, Section, Styled, Text
from tiltpoint.present.notebook import shows
from tiltpoint.trials.beliefs.estimates import Estimate
from tiltpoint.trials.campaigns.campaign import Campaign, Stop, Trial
from tiltpoint.trials.planning.plan import Plan
from tiltpoint.trials.terms import Terms
from tiltpoint.trials.wording.charts import beliefs_chart, gain_chart
from tiltpoint.trials.wording.numbers import chance_text, counted, figure

_METHODS = {
    "eurika": "This is the 2007 paper's model, EURIKA; the gain and the chances are its own, and are not calibrated.",
    "fne": "This is the paper's baseline FNE, a fixed number of trials by rank; the gain is by the paper's model.",
    "prior-best": "This is the paper's baseline, which never buys a trial.",
}


class Display(NamedTuple):
    """What the user calls the outcomes, and how much there is room for."""

    outcome: str = "outcome"
    unit: str = ""
    rows: int = 500
    """The most alternatives to list."""
    charts: bool = False
    """They take time to work out, and an extra to draw."""
    ranked: bool = False
    """Whether to sort even a list that is shown whole."""


_NOTEBOOK = Display()


@shows(Plan)
def plan_document(plan: Plan, display: Display = _NOTEBOOK) -> Document:
    """What to buy and why."""
    yield _summary(*_plan_sentences(plan, display))
    yield from estimates_document(plan.estimates, display, plan.trials)
    if display.charts:
        charts = gain_chart(plan), beliefs_chart(plan.estimates, display.outcome)
        yield Section("", tuple(map(Picture, charts)), layout="columns")
    yield _stakes(plan.terms, display)
    if plan.method in _METHODS:
        yield Text(_METHODS[plan.method], "quiet")


@shows(Campaign)
def campaign_document(campaign: Campaign, display: Display = _NOTEBOOK, new: Sequence[Trial] = ()) -> Document:
    """The ``new`` trials, or why there are none, and what is believed."""
    estimates = campaign.estimates()
    known = estimates if any(estimate.observations for estimate in estimates) else ()
    yield _summary(*_campaign_sentences(campaign, len(new), known, display))
    fresh = set(new)
    rows = [
        [
            trial.alternative,
            "" if trial.instance is None else str(trial.instance),
            *([] if campaign.time_limit is None else [f"{trial.limit or campaign.time_limit:,.6g}"]),
            "new" if trial in fresh else "earlier",
        ]
        for trial in campaign.outstanding
    ]
    header = ["Try", "On instance", *["Stop after"] * (campaign.time_limit is not None), "Handed out"]
    yield Section("", (Grid(header, rows),), anchor="outstanding")
    yield from estimates_document(known, display)
    if display.charts and known:
        yield Picture(beliefs_chart(known, display.outcome))
    yield _stakes(campaign.terms, display)


@shows(Estimate, several=True)
def estimates_document(
    estimates: Sequence[Estimate], display: Display = _NOTEBOOK, trials: Mapping[str, int] | None = None
) -> Document:
    """The beliefs. Of a long list, only those with the most ``trials`` or the best chances."""
    counts, left_out = trials or {}, len(estimates) - display.rows
    if left_out > 0 or display.ranked:
        estimates = sorted(estimates, key=lambda each: (-counts.get(each.name, 0), -each.chance))[: display.rows]
    unit = f" ({display.unit})" if display.unit else ""
    header = ["Alternative", "Results", f"Average{unit}", f"Estimated mean{unit}", "Chance best"]
    rows = [[*_cells(each), *([f"{counts[each.name]:,}"] if counts else [])] for each in estimates]
    yield Grid(header + ["Trials"] * bool(counts), rows)
    if left_out > 0:
        yield Text(f"And {left_out:,} more. {setting('format', 'csv')} lists them all.", "quiet")


def _cells(estimate: Estimate) -> list[str | Styled]:
    def rounded(value: float) -> str:
        return figure(value, estimate.sd) if estimate.sd else f"{value:,.9g}"

    average = "" if estimate.average is None else rounded(estimate.average)
    mean = rounded(estimate.mean) + (f" ± {rounded(estimate.sd)}" if estimate.sd else "")
    chance = Styled(chance_text(estimate.chance), share=estimate.chance)
    return [estimate.name, f"{estimate.observations:,}", average, mean, chance]


def _summary(advice: str, *reasons: str) -> Section:
    return Section("", (Text(advice, "strong"), *map(Text, filter(None, reasons))), layout="summary")


def _plan_sentences(plan: Plan, display: Display) -> Iterator[str]:
    terms = plan.terms
    if not plan.total:
        yield from (
            f"Buy nothing. Choose {plan.choice}.",
            _why_nothing(plan),
            _ties(plan.choice, plan.estimates, terms),
        )
        return
    verb = "Choosing now is better than" if plan.gain < 0 else "Run" if terms.trials_are_work else "Buy"
    bought = listing(f"{count:,} of {name}" for name, count in plan.trials.items() if count)
    yield f"{verb} {counted(plan.total, 'trial')}: {bought}."
    if plan.paired and max(plan.trials.values()) < plan.total:
        yield "Run them side by side, on the same new instances, as far as the numbers allow."
    if terms.cost is not None:
        yield f"Cost: {_money(plan.cost, terms, display)}."
    if terms.trials_are_work:
        yield f"Expected loss from doing those jobs with others: {_money(plan.forgone, terms, display)}."
    yield f"Expected gain over choosing {plan.choice} now, after that: {_money(plan.gain, terms, display)}."


def _campaign_sentences(campaign: Campaign, new: int, known: Sequence[Estimate], display: Display) -> Iterator[str]:
    stop = campaign.stop
    if new:
        yield f"Run {counted(new, 'trial')} next."
    elif campaign.outstanding:
        yield f"Wait for the {counted(len(campaign.outstanding), 'trial')} handed out."
    elif stop is None:
        yield "More trials are worth running."
    else:
        yield "Stop." + (f" Choose {campaign.choice()}." if known or stop is Stop.ONE_ALTERNATIVE else "")
    if stop is not None:
        yield f"No more for now. {stop}" if new else str(stop)
    if known and (campaign.outstanding or stop is None):
        yield f"The best so far is {campaign.choice()}."
    elif known:
        yield _ties(campaign.choice(), known, campaign.terms)
    if campaign.spent:
        yield f"Spent so far: {_money(campaign.spent, campaign.terms, display)}."


def _stakes(terms: Terms, display: Display) -> Text:
    """The direction and the stakes, as the user gave them."""
    direction = f"{'Lower' if terms.lower_is_better else 'Higher'} {display.outcome} is better"
    if terms.uses is None:
        time = f"{figure(terms.time or 0)} {display.unit}".rstrip()
        return Text(f"{direction}; as many jobs as possible are to be done in {time}.", "quiet")
    worth = "" if _in_outcomes(terms) else f", one {display.unit or 'unit'} is worth {terms.value:,.15g}"
    priced = ", at each alternative's price" if terms.price else ""
    return Text(f"{direction}{worth}, and the choice will be used {terms.uses:,.15g} times{priced}.", "quiet")


def _in_outcomes(terms: Terms) -> bool:
    """Whether no money is involved, so that gains are in units of outcome."""
    return terms.value == 1 and not terms.price and (terms.cost is None or terms.cost == "outcome")


def _money(amount: float, terms: Terms, display: Display) -> str:
    unit = "" if not _in_outcomes(terms) else display.unit if terms.time is None else "jobs"
    return f"{figure(amount)} {unit}".rstrip()


def _why_nothing(plan: Plan) -> str:
    if len(plan.estimates) == 1:
        return str(Stop.ONE_ALTERNATIVE)
    if not any(estimate.sd for estimate in plan.estimates):
        way = f"If they can, give the noise of one trial with {setting('sigma')}."
        return f"Nothing is uncertain: no alternative's results vary. {way}"
    if plan.method == "prior-best":
        return "This method chooses on what is known."
    if not plan.searched:
        return "Better plans were not looked for, so trials may still be worth their cost."
    limited = plan.terms.budget is not None or plan.terms.max_trials is not None
    return f"No trials{' within the limits' * limited} are expected to repay their cost."


def _ties(choice: str, estimates: Sequence[Estimate], terms: Terms) -> str:
    best = next(estimate for estimate in estimates if estimate.name == choice)
    tied = [
        estimate.name
        for estimate in estimates
        if estimate is not best and math.isclose(estimate.mean, best.mean, rel_tol=1e-12, abs_tol=1e-6 * best.sd)
    ]
    return f"It is tied with {listing(tied)}, and is named because it comes first." if tied and not terms.price else ""
