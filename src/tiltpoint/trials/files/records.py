"""Plans and campaigns as records, for tables and JSON."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from tiltpoint.trials.beliefs.estimates import Estimate
from tiltpoint.trials.campaigns.campaign import Campaign, Trial
from tiltpoint.trials.planning.plan import Plan
from tiltpoint.trials.terms import Terms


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
    instances, limits = defaultdict(list), defaultdict(list)
    for trial in campaign.outstanding:
        instances[trial.alternative, trial in fresh].append(None if trial.instance is None else str(trial.instance))
    for trial in new:
        limits[trial.alternative].append(trial.limit)
    whole = {"stop": state["stop"], "spent": campaign.spent, "better": _better(campaign.terms)}
    return [
        {
            "alternative": estimate.name,
            "next": instances[estimate.name, True],
            **({} if campaign.time_limit is None else {"limits": limits[estimate.name]}),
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
