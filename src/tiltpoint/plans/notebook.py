"""Advice, and the other answers about plans, in a notebook."""

import math
from collections.abc import Sequence
from dataclasses import replace

from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.plans.choices import Affordable, Level, SharedChanges, TradeOff
from tiltpoint.plans.columns import chance_text, change_text, cost_text, known_text, lever_text, notes, status_text
from tiltpoint.plans.fired import FiredRule
from tiltpoint.plans.measure import Measurements
from tiltpoint.plans.obstacles import Obstacles
from tiltpoint.plans.portfolio import Portfolio
from tiltpoint.plans.reasons import limit_text, rule_text
from tiltpoint.plans.settled import Settled
from tiltpoint.plans.terminal import counts_text
from tiltpoint.present.blocks import Blocks, heading, listed, paragraph, shown, table

_PLAN = ("Cost", "Changes", "Outcome", "This moves")
_LEVERS = 10


def _cells(plan: Plan) -> list[str]:
    changes = [*(f"Action: {action}" for action in plan.actions), *map(change_text, plan.changes)]
    return [
        cost_text(plan.cost),
        "\n".join(changes),
        known_text(plan.outcome),
        "\n".join(map(change_text, plan.effects)),
    ]


def _label(number: int, plan: Plan) -> str:
    return str(number) if plan.chance is None else f"Might work (chance {chance_text(plan.chance)})"


def _unfinished(proven: bool) -> Blocks:
    if not proven:
        yield paragraph("The time limit passed, so this may be incomplete.")


@listed.register
def _plans(first: Plan, plans: Sequence[Plan]) -> Blocks:
    yield table(["Plan", *_PLAN], ([_label(number, plan), *_cells(plan)] for number, plan in enumerate(plans, 1)))


@shown.register
def _plan(plan: Plan) -> Blocks:
    if plan.chance is not None:
        yield heading(_label(1, plan))
    yield table(_PLAN, [_cells(plan)])


@shown.register
def _advice(advice: Advice) -> Blocks:
    yield heading(f"Today: {known_text(advice.outcome)}. Status: {status_text(advice)}.")
    if plans := [*advice.plans, *filter(None, [advice.might])]:
        yield from _plans(plans[0], plans)
    said = notes(replace(advice, might=None, reason=None if advice.reason == status_text(advice) else advice.reason))
    if advice.ties and advice.ties > 1:
        said.append(f"{advice.ties:,} plans tie for the first place.")
    if advice.calls is not None:
        said.append(f"Calls: {advice.calls:,}.")
    yield paragraph(" ".join(said))


@listed.register
def _levels(first: Level, levels: Sequence[Level]) -> Blocks:
    def row(level: Level) -> list[str]:
        cells = _cells(level.advice.plans[0])[:2] if level.advice.plans else ["", ""]
        return [level.value, level.advice.status.value, *cells]

    yield table(["Outcome", "Status", *_PLAN[:2]], map(row, levels))


@shown.register
def _level(level: Level) -> Blocks:
    return _levels(level, [level])


@shown.register
def _affordable(found: Affordable) -> Blocks:
    if found.level is None:
        yield heading(f"A budget of {cost_text(found.budget)} does not meet the scenario's requirements")
    else:
        yield heading(f"The best that a budget of {cost_text(found.budget)} is sure to buy")
        yield from _level(found.level)
    yield from _unfinished(found.proven)


@shown.register
def _trade_off(found: TradeOff) -> Blocks:
    yield heading("Cost against the number of changes" if found.points else "There is no plan to compare.")
    yield table(["Number", *_PLAN[:3]], ([str(size), *_cells(plan)[:3]] for size, plan in found.points))
    yield from _unfinished(found.proven)


@shown.register
def _shared(found: SharedChanges) -> Blocks:
    shared = [*(f"Action: {action}" for action in found.actions), *map(change_text, found.changes)]
    yield heading("In every cheapest plan")
    yield paragraph("\n".join(shared) or "No change is.")
    yield from _unfinished(found.proven)


@listed.register
def _fired(first: FiredRule, rules: Sequence[FiredRule]) -> Blocks:
    yield table(["Rules that the plan fires"], ([rule_text(rule)] for rule in rules))


@shown.register
def _obstacles(found: Obstacles) -> Blocks:
    yield heading("Limits to lift" if found.limits else "Lifting limits opens nothing new")
    yield paragraph("\n".join(map(limit_text, found.limits)))
    yield from _unfinished(found.proven)
    if found.limits:
        yield heading("With those lifted")
    yield from _advice(found.advice)


@shown.register
def _settled(found: Settled) -> Blocks:
    yield heading(f"The outcome is {known_text(found.outcome)}, whatever the inputs not listed here are")
    yield table(["Input", "Value"], ([name, known_text(value)] for name, value in found.inputs.items()))
    yield paragraph("No smaller set settles it." if found.proven else f"Any such set has {found.lower_bound} or more.")


@shown.register
def _measurements(found: Measurements) -> Blocks:
    def price(cost: float) -> str:
        return cost_text(cost) if cost < math.inf else "no plan"

    yield heading(f"Today: {known_text(found.outcome)}. Cost of the cheapest sure plan: {price(found.cost)}.")
    yield table(
        ["Find out", "Price", "Opens a plan", "Expected saving", "Doubt removed", "Cost if it is"],
        (
            [
                each.attribute,
                cost_text(each.price),
                chance_text(each.opens),
                cost_text(round(each.saving, 2)),
                chance_text(each.clarity),
                "\n".join(f"{value}: {price(cost)}" for value, cost in each.costs.items()),
            ]
            for each in found.ranked
        ),
    )
    if found.irrelevant:
        yield paragraph(f"Cannot matter: {', '.join(found.irrelevant)}.")
    elif not found.ranked:
        yield paragraph("No input is unknown.")


@shown.register
def _portfolio(found: Portfolio) -> Blocks:
    yield heading(f"Goal: {found.goal}. Target: {found.target}.")
    yield paragraph(f"{counts_text(found)} All the cheapest plans together cost {cost_text(found.cost)}.")
    outcomes = dict.fromkeys([*found.before, *found.after])
    yield table(
        ["Outcome", "Today", "After the plans"],
        ([known_text(o), f"{found.before.get(o, 0):,}", f"{found.after.get(o, 0):,}"] for o in outcomes),
    )
    yield table(
        ["Single change", "Lifts", "Mean cost"],
        ([lever_text(x), f"{x.lifts:,}", cost_text(round(x.cost / x.lifts, 2))] for x in found.levers[:_LEVERS]),
    )
    if len(found.levers) > _LEVERS:
        yield paragraph(f"These are the first {_LEVERS} of {len(found.levers):,} levers.")
