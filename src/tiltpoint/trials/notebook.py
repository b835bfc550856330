"""Trial plans, campaigns and runs in a notebook."""

from collections.abc import Sequence

from tiltpoint.plans.columns import chance_text
from tiltpoint.present.blocks import Blocks, heading, listed, paragraph, shown, table
from tiltpoint.trials.campaign import Campaign
from tiltpoint.trials.estimates import Estimate
from tiltpoint.trials.planning import Plan
from tiltpoint.trials.runs.report import RunReport

_ESTIMATE = ("Alternative", "Observations", "Mean ± its uncertainty", "Noise of a trial", "Chance best")


def _number(number: float | None) -> str:
    return "" if number is None else f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def _mean(mean: float | None, sd: float | None) -> str:
    return " ± ".join(filter(None, [_number(mean), _number(sd)]))


def _cells(each: Estimate) -> list[str]:
    return [
        each.name,
        f"{each.observations:,}",
        _mean(each.mean, each.sd),
        _number(each.sigma),
        chance_text(each.chance),
    ]


def _direction(lower_is_better: bool) -> str:
    return f"{'Lower' if lower_is_better else 'Higher'} is better."


@listed.register
def _estimates(first: Estimate, estimates: Sequence[Estimate]) -> Blocks:
    yield table(_ESTIMATE, map(_cells, estimates))


@shown.register
def _plan(plan: Plan) -> Blocks:
    if plan.total:
        yield heading(f"Trials to buy: {plan.total:,}, at a cost of {_number(plan.cost)}")
        yield paragraph(f"Expected gain over choosing {plan.choice} now, after all costs: {_number(plan.gain)}.")
    else:
        yield heading(f"Buy no trials. Choose {plan.choice}.")
    yield table([*_ESTIMATE, "Trials to buy"], ([*_cells(e), f"{plan.trials[e.name]:,}"] for e in plan.estimates))
    yield paragraph(_direction(plan.terms.lower_is_better))


@shown.register
def _campaign(campaign: Campaign) -> Blocks:
    state = campaign.record()
    yield heading("Nothing is observed yet." if state["choice"] is None else f"In the lead: {state['choice']}")
    yield paragraph(f"Spent: {_number(campaign.spent)}. Trials outstanding: {len(campaign.outstanding):,}.")
    if state["choice"] is not None:
        yield table(_ESTIMATE, map(_cells, campaign.estimates()))
    yield paragraph(_direction(campaign.terms.lower_is_better))


@shown.register
def _run(report: RunReport) -> Blocks:
    yield heading("No command completed a run." if report.choice is None else f"In the lead: {report.choice}")
    yield table(
        ["Command", "Done", "Failed", "Timed out", "Seconds spent", "Seconds a run", "Chance best"],
        (
            [
                each.command,
                *(f"{count:,}" for count in (each.done, each.failed, each.timed_out)),
                _number(each.seconds),
                _mean(each.mean, each.sd),
                "" if each.chance is None else chance_text(each.chance),
            ]
            for each in report.standings
        ),
    )
    yield paragraph(f"Lower is better. Seconds a run include the charges for failures and time-outs. Log: {report.log}")
