"""Plans and campaigns in words, tables and records."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tiltpoint.base.names import listing
from tiltpoint.present.terminal import print_table, say
from tiltpoint.trials.campaign import Campaign, Stop, Trial
from tiltpoint.trials.estimates import Estimate
from tiltpoint.trials.planning import Plan
from tiltpoint.trials.terms import Terms

_ROWS = 30
_METHODS = {
    "eurika": "This is the 2007 paper's model, EURIKA; the gain and the chances are its own, and are not calibrated.",
    "fne": "This is the paper's baseline FNE, a fixed number of trials by rank; the gain is by the paper's model.",
    "prior-best": "This is the paper's baseline, which never buys a trial.",
}


class Wording(NamedTuple):
    """What the user calls the outcomes, and their unit."""

    outcome: str = "outcome"
    unit: str = ""

    def amount(self, text: str) -> str:
        """A number of outcome units."""
        return f"{text} {self.unit}".rstrip()


def figure(value: float, like: float | None = None) -> str:
    """``value`` to three significant digits, or to the second digit of the uncertainty ``like``."""
    size, digits = (like, 2) if like else (abs(value), 3)
    if not size:
        return "0"
    places = digits - 1 - math.floor(math.log10(size))
    if not -12 < places < 12:
        return f"{value:.{3 if like is None else 12}g}"
    text = f"{value:,.{max(places, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text and not like else text


def chance_text(chance: float) -> str:
    """A percentage that never claims certainty."""
    return ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"


def plan_summary(plan: Plan, wording: Wording | None = None) -> list[str]:
    """The advice, and then the sentences that back it."""
    wording, terms = wording or Wording(), plan.terms
    if not plan.total:
        return [f"Buy nothing. Choose {plan.choice}.", _why_nothing(plan), *_ties(plan.choice, plan.estimates, terms)]
    bought = listing(f"{count:,} of {name}" for name, count in plan.trials.items() if count)
    verb = "Run" if terms.trials_are_work else "Buy"
    lines = [f"{verb} {_trials(plan.total)}: {bought}."]
    if plan.gain < 0:
        lines = [f"Choosing now is better than {_trials(plan.total)}: {bought}."]
    if plan.paired and max(plan.trials.values()) < plan.total:
        lines.append("Run them side by side, on the same new instances, as far as the numbers allow.")
    if terms.cost is not None:
        lines.append(f"Cost: {_money(plan.cost, terms, wording)}.")
    if terms.trials_are_work:
        lines.append(f"Expected loss from doing those jobs with others: {_money(plan.forgone, terms, wording)}.")
    lines.append(f"Expected gain over choosing {plan.choice} now, after that: {_money(plan.gain, terms, wording)}.")
    return lines


def campaign_summary(campaign: Campaign, new: Sequence[Trial], wording: Wording | None = None) -> list[str]:
    """What to do now, and then the sentences that back it."""
    stop, known = campaign.stop, any(estimate.observations for estimate in campaign.estimates())
    earlier = len(campaign.outstanding) - len(new)
    if new:
        lines = [f"Run {_trials(len(new))} next."]
    elif earlier:
        lines = [f"Wait for the {_trials(earlier)} handed out."]
    elif stop is None:
        lines = ["More trials are worth running."]
    else:
        lines = ["Stop." + (f" Choose {campaign.choice()}." if known or stop is Stop.ONE_ALTERNATIVE else "")]
    if stop is not None:
        lines.append(f"No more for now. {stop}" if new else str(stop))
    if known and (campaign.outstanding or stop is None):
        lines.append(f"The best so far is {campaign.choice()}.")
    elif known:
        lines += _ties(campaign.choice(), campaign.estimates(), campaign.terms)
    if campaign.spent:
        lines.append(f"Spent so far: {_money(campaign.spent, campaign.terms, wording or Wording())}.")
    return lines


def terms_summary(terms: Terms, wording: Wording | None = None) -> str:
    """The direction and the stakes, as the user gave them."""
    wording = wording or Wording()
    direction = f"{'Lower' if terms.lower_is_better else 'Higher'} {wording.outcome} is better"
    if terms.uses is None:
        return f"{direction}; as many jobs as possible are to be done in {wording.amount(figure(terms.time or 0))}."
    worth = "" if _in_outcomes(terms) else f", one {wording.unit or 'unit'} is worth {terms.value:,.15g}"
    priced = ", at each alternative's price" if terms.price else ""
    return f"{direction}{worth}, and the choice will be used {terms.uses:,.15g} times{priced}."


def show_plan(plan: Plan, wording: Wording | None = None) -> None:
    """Print what to buy and why."""
    _show_summary(plan_summary(plan, wording))
    show_estimates(plan.estimates, wording, trials=plan.trials)
    say(terms_summary(plan.terms, wording))
    if plan.method in _METHODS:
        say(_METHODS[plan.method])


def show_campaign(campaign: Campaign, new: Sequence[Trial], wording: Wording | None = None) -> None:
    """Print the ``new`` trials, or why there are none, and what is believed."""
    _show_summary(campaign_summary(campaign, new, wording))
    if campaign.outstanding:
        fresh = set(new)
        rows = [
            [
                trial.alternative,
                "" if trial.instance is None else str(trial.instance),
                "new" if trial in fresh else "earlier",
            ]
            for trial in campaign.outstanding
        ]
        print_table(["Try", "On instance", "Handed out"], rows)
        say()
    estimates = campaign.estimates()
    if any(estimate.observations for estimate in estimates):
        show_estimates(estimates, wording)
    say(terms_summary(campaign.terms, wording))


def show_estimates(
    estimates: Sequence[Estimate], wording: Wording | None = None, *, trials: Mapping[str, int] | None = None
) -> None:
    """Print the beliefs. Of a long list, only those with trials or the best chances."""
    wording, counts = wording or Wording(), trials or {}
    notable = sorted(estimates, key=lambda estimate: (-counts.get(estimate.name, 0), -estimate.chance))
    shown = estimates if len(estimates) <= _ROWS else notable[:_ROWS]
    unit = f" ({wording.unit})" if wording.unit else ""
    headers = ["Alternative", "Results", f"Average{unit}", f"Estimated mean{unit}", "Chance best"]
    rows = [
        [
            estimate.name,
            f"{estimate.observations:,}",
            ""
            if estimate.average is None
            else figure(estimate.average, estimate.sd)
            if estimate.sd
            else _exact(estimate.average),
            f"{figure(estimate.mean, estimate.sd)} ± {figure(estimate.sd, estimate.sd)}"
            if estimate.sd
            else _exact(estimate.mean),
            chance_text(estimate.chance),
            *([f"{counts[estimate.name]:,}"] if trials else []),
        ]
        for estimate in shown
    ]
    print_table(headers + ["Trials"] * bool(trials), rows)
    if len(shown) < len(estimates):
        say(f"... and {len(estimates) - len(shown):,} more; --format csv lists them all.")
    say()


def plan_rows(plan: Plan) -> list[dict[str, Any]]:
    """One record for each alternative. The last three fields are the whole plan's."""
    whole = {"plan_cost": plan.cost, "plan_gain": plan.gain, "better": _better(plan.terms)}
    return [
        {"alternative": estimate.name, "trials": plan.trials[estimate.name], **_belief(estimate, plan.choice), **whole}
        for estimate in plan.estimates
    ]


def campaign_rows(campaign: Campaign, new: Sequence[Trial]) -> list[dict[str, Any]]:
    """One record for each alternative, with the instances to try it on. The last three fields are the campaign's."""
    fresh, state = set(new), campaign.record()
    instances = defaultdict(list)
    for trial in campaign.outstanding:
        instances[trial.alternative, trial in fresh].append(None if trial.instance is None else str(trial.instance))
    whole = {"stop": state["stop"], "spent": campaign.spent, "better": _better(campaign.terms)}
    return [
        {
            "alternative": estimate.name,
            "next": instances[estimate.name, True],
            "outstanding": instances[estimate.name, False],
            **_belief(estimate, state["choice"]),
            **({} if state["estimates"] else dict.fromkeys(("mean", "sd", "sigma"))),
            **whole,
        }
        for estimate in campaign.estimates()
    ]


def _belief(estimate: Estimate, choice: str | None) -> dict[str, Any]:
    fields = estimate._asdict()
    return {"choice": fields.pop("name") == choice, **fields}


def _better(terms: Terms) -> str:
    return "lower" if terms.lower_is_better else "higher"


def _show_summary(lines: Sequence[str]) -> None:
    say(lines[0], bold=True)
    for line in lines[1:]:
        say(line)
    say()


def _exact(value: float) -> str:
    return f"{value:,.9g}"


def _trials(count: int) -> str:
    return f"{count:,} trial{'s' * (count != 1)}"


def _in_outcomes(terms: Terms) -> bool:
    """Whether no money is involved, so that gains are in units of outcome."""
    return terms.value == 1 and not terms.price and (terms.cost is None or terms.cost == "outcome")


def _money(amount: float, terms: Terms, wording: Wording) -> str:
    if not _in_outcomes(terms):
        return figure(amount)
    return wording.amount(figure(amount)) if terms.time is None else f"{figure(amount)} jobs"


def _why_nothing(plan: Plan) -> str:
    if len(plan.estimates) == 1:
        return str(Stop.ONE_ALTERNATIVE)
    if not any(estimate.sd for estimate in plan.estimates):
        return "Nothing is uncertain: no alternative's results vary. If they can, give the noise of one trial as sigma."
    if plan.method == "prior-best":
        return "This method chooses on what is known."
    if not plan.searched:
        return "Better plans were not looked for, so trials may still be worth their cost."
    limited = plan.terms.budget is not None or plan.terms.max_trials is not None
    return f"No trials{' within the limits' * limited} are expected to repay their cost."


def _ties(choice: str, estimates: Sequence[Estimate], terms: Terms) -> list[str]:
    best = next(estimate for estimate in estimates if estimate.name == choice)
    tied = [
        estimate.name
        for estimate in estimates
        if estimate is not best and math.isclose(estimate.mean, best.mean, rel_tol=1e-12, abs_tol=1e-6 * best.sd)
    ]
    return (
        [f"It is tied with {listing(tied)}, and is named because it comes first."] if tied and not terms.price else []
    )
