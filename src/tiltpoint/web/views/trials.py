"""The Trials view. ``terms`` are the keywords that ``plan`` and ``Campaign`` share."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.tables.files import table_bytes
from tiltpoint.tables.layout import separator_of
from tiltpoint.trials.campaign_table import resume
from tiltpoint.trials.charts import beliefs_chart, gain_chart
from tiltpoint.trials.estimates import Estimate
from tiltpoint.trials.planning import plan
from tiltpoint.trials.wording import Wording, campaign_summary, chance_text, figure, plan_summary, terms_summary
from tiltpoint.web.campaign import Handed
from tiltpoint.web.session import Call
from tiltpoint.web.workspace import File

Terms = Mapping[str, Any]
_MOST_AT_ONCE = 200


def contents(call: Call) -> dict[str, Any]:
    given = call.observations
    observed = given.observed
    return {
        "names": observed.names,
        "outcome": observed.outcome,
        "results": len(observed.observations),
        "beliefs": bool(observed.beliefs),
        "notes": observed.notes,
        "outstanding": given.outstanding,
    }


def one_shot(call: Call, *, terms: Terms, handed: Sequence[Handed]) -> dict[str, Any]:
    observed = call.observations.observed_with(handed)
    found = plan(observed.observations, alternatives=observed.names, beliefs=observed.beliefs, **terms)
    wording = Wording(observed.outcome)
    return {
        "summary": plan_summary(found, wording),
        "terms": terms_summary(found.terms, wording),
        "estimates": [_estimate(each) | {"trials": found.trials[each.name]} for each in found.estimates],
        "charts": [gain_chart(found), beliefs_chart(found.estimates, outcome=observed.outcome)],
    }


def standing(call: Call, *, terms: Terms, handed: Sequence[Handed]) -> dict[str, Any]:
    observed = call.observations.observed_with(handed)
    campaign = resume(observed, **terms)
    estimates = campaign.estimates() if observed.observations else ()
    wording = Wording(observed.outcome)
    return {
        "summary": campaign_summary(campaign, (), wording),
        "terms": terms_summary(campaign.terms, wording),
        "estimates": [_estimate(each) for each in estimates],
        "charts": [beliefs_chart(estimates, outcome=observed.outcome)] if estimates else [],
        "more": campaign.stop is None,
    }


def next_trials(call: Call, *, terms: Terms, handed: Sequence[Handed], count: int) -> list[Handed]:
    if not 1 <= count <= _MOST_AT_ONCE:
        raise InputError(f"Ask for 1 to {_MOST_AT_ONCE} trials at once, not {count}.")
    campaign = resume(call.observations.observed_with(handed), **terms)
    trials = islice(iter(campaign.ask, None), count)
    return [{"alternative": trial.alternative, "instance": str(trial.instance), "outcome": None} for trial in trials]


def as_file(call: Call, *, handed: Sequence[Handed], format: str) -> File:
    given = call.observations
    separator = ";" if separator_of(given.table) == ";" else ","
    return File(f"campaign.{format}", table_bytes(given.table_with(handed), format, separator=separator))


def _estimate(estimate: Estimate) -> dict[str, Any]:
    like = estimate.sd or None
    return {
        "name": estimate.name,
        "results": estimate.observations,
        "average": "" if estimate.average is None else figure(estimate.average, like),
        "mean": figure(estimate.mean, like) + (f" ± {figure(like, like)}" if like else ""),
        "chance": estimate.chance,
        "chance_text": chance_text(estimate.chance),
    }
