"""Choices, reasons and measurements: in the terminal, and as rows of a table."""

import math
from collections.abc import Iterator

from tiltpoint.plans.advice import Plan, Status
from tiltpoint.plans.choices import Affordable, Choices, Level
from tiltpoint.plans.columns import chance_text, change_text, cost_text, known_text, notes, plan_text
from tiltpoint.plans.fired import FiredRule
from tiltpoint.plans.measure import Measurements
from tiltpoint.plans.obstacles import Limit, Obstacles
from tiltpoint.plans.terminal import print_advice, print_plan, wrapped
from tiltpoint.plans.why import Reasons
from tiltpoint.present.terminal import print_table, say
from tiltpoint.tables.table import Cell

Row = dict[str, Cell]

_UNFINISHED = "The time limit passed, so this may be incomplete."
_LIMITS = {
    "fix": "{} is fixed",
    "restrict": "some moves of {} are ruled out",
    "unpriced": "only actions can move {}",
    "keep": "{} must not get worse",
    "require": "the value required of {}",
    "forbid": "forbidden combination {}",
    "max_changes": "the cap of {} on changes",
}


def limit_text(limit: Limit) -> str:
    return _LIMITS[limit.kind].format(limit.subject)


def rule_text(rule: FiredRule) -> str:
    """Such as "Profit, rule 7: if Yield is high (was medium) and Costs is low, then high (was medium)"."""

    def value(before: object, after: str) -> str:
        return after if before == after else f"{after} (was {before})"

    when = " and ".join(f"{c.attribute} is {value(known_text(c.before), known_text(c.after))}" for c in rule.when)
    number = "" if rule.number is None else f", rule {rule.number}"
    return f"{rule.attribute}{number}: if {when}, then {value(known_text(rule.before), known_text(rule.after))}"


def _heading(name: str) -> None:
    say()
    say(name, bold=True)


def _plan_cells(plan: Plan | None) -> Row:
    return {"cost": None if plan is None else float(plan.cost), "changes": None if plan is None else plan_text(plan)}


def _level_cells(level: Level) -> Row:
    return {
        "outcome": level.value,
        "status": level.advice.status.value,
        **_plan_cells(next(iter(level.advice.plans), None)),
    }


def _budget_text(affordable: Affordable) -> str:
    level, start = affordable.level, f"A budget of {cost_text(affordable.budget)}"
    if level is None:
        text = f"{start} does not meet the scenario's requirements."
    elif level.advice.plans:
        text = f"{start} buys {known_text(level.value)}, for {cost_text(level.cost)}."
    else:
        text = f"{start} buys nothing beyond {known_text(level.value)}, which is reached already."
    return text if affordable.proven else f"{text} {_UNFINISHED}"


def print_choices(name: str, choices: Choices) -> None:
    _heading(f"{name}: {known_text(choices.levels[0].advice.outcome)}")
    print_table(
        ["Outcome", "Status", "Cost", "Cheapest plan"],
        (
            [known_text(level.value), level.advice.status.value]
            + [text for plan in level.advice.plans for text in (cost_text(plan.cost), plan_text(plan))]
            for level in choices.levels
        ),
    )
    if choices.affordable is not None:
        say()
        say(_budget_text(choices.affordable))
    if points := choices.trade_off.points:
        say()
        print_table(
            ["Changes", "Cost", "Plan"],
            ([str(size), cost_text(plan.cost), plan_text(plan)] for size, plan in points),
            title="To the target, with ever fewer changes"
            if len(points) > 1
            else "To the target; fewer changes cannot do it",
        )
        shared = [
            *(f"Action: {action}" for action in choices.shared.actions),
            *map(change_text, choices.shared.changes),
        ]
        say()
        wrapped(f"In every cheapest plan: {'; '.join(shared)}" if shared else "No change is in every cheapest plan.", 0)
    if not (choices.trade_off.proven and choices.shared.proven):
        say(_UNFINISHED)


def choice_rows(choices: Choices) -> Iterator[Row]:
    for level in choices.levels:
        yield {"question": "level", **_level_cells(level)}
    if (affordable := choices.affordable) is not None:
        cells = {} if affordable.level is None else _level_cells(affordable.level)
        yield {"question": "budget", **cells, "note": _budget_text(affordable)}
    for size, plan in choices.trade_off.points:
        yield {
            "question": "trade-off",
            "outcome": known_text(plan.outcome),
            **_plan_cells(plan),
            "number of changes": size,
        }
    shared = [*choices.shared.actions, *map(change_text, choices.shared.changes)]
    note = None if choices.trade_off.proven and choices.shared.proven else _UNFINISHED
    yield {"question": "shared", "changes": "; ".join(shared) or None, "note": note}


def _obstacles_text(obstacles: Obstacles) -> str:
    if not obstacles.limits:
        if obstacles.proven:
            return "Lifting every limit would not help: the model's own rules put the target out of reach."
        return _UNFINISHED
    fewest = "A smallest set" if obstacles.proven else "A set (perhaps not the smallest)"
    return f"{fewest} of limits to lift: {'; '.join(map(limit_text, obstacles.limits))}."


def print_reasons(name: str, reasons: Reasons, goal: str) -> None:
    print_advice(name, reasons.advice, goal=goal)
    if reasons.rules:
        say("  The rules that it fires:")
        for rule in reasons.rules:
            wrapped(rule_text(rule), 4)
    if (obstacles := reasons.obstacles) is not None:
        wrapped(_obstacles_text(obstacles), 2)
        for plan in obstacles.advice.plans:
            print_plan("That opens", plan, goal=goal)
        if obstacles.advice.status is Status.REACHED:
            say("  Without them, nothing needs to change.")
    settled = reasons.settled
    if not settled.inputs:
        say(f"  {goal} is {known_text(settled.outcome)} whatever the inputs are.")
        return
    size = "a smallest such set" if settled.proven else f"any such set needs {settled.lower_bound} or more"
    wrapped(f"These inputs already settle today's outcome, whatever the others are ({size}):", 2)
    for attribute, value in settled.inputs.items():
        wrapped(f"{attribute}: {known_text(value)}", 4)


def reason_rows(reasons: Reasons) -> Iterator[Row]:
    advice, obstacles = reasons.advice, reasons.obstacles
    yield {
        "outcome": known_text(reasons.settled.outcome),
        "settled by": "; ".join(f"{name}: {known_text(value)}" for name, value in reasons.settled.inputs.items()),
        "proven smallest": reasons.settled.proven,
        "status": advice.status.value,
        **_plan_cells(next(iter(advice.plans), None)),
        "rules": "; ".join(map(rule_text, reasons.rules)) or None,
        "limits to lift": None if obstacles is None else _obstacles_text(obstacles),
        "plan that opens": None if obstacles is None else "".join(map(plan_text, obstacles.advice.plans)) or None,
        "note": " ".join(notes(advice)) or None,
    }


def print_measurements(name: str, found: Measurements) -> None:
    _heading(f"{name}: {known_text(found.outcome)}")
    if not found.ranked and not found.irrelevant:
        say("  No input is unknown.")
    sure = found.cost < math.inf
    if found.ranked:
        say(f"The cheapest sure plan costs {cost_text(found.cost)} today." if sure else "No plan is sure today.")
        print_table(
            ["Find out", "Price", "Expected saving" if sure else "Opens a plan", "Doubt removed", "Cost if it is"],
            (
                [
                    each.attribute,
                    cost_text(each.price),
                    cost_text(round(each.saving, 2)) if sure else chance_text(each.opens),
                    chance_text(each.clarity),
                    ", ".join(f"{v}: {cost_text(c) if c < math.inf else 'no plan'}" for v, c in each.costs.items()),
                ]
                for each in found.ranked
            ),
        )
    if found.irrelevant:
        wrapped(f"Cannot matter: {', '.join(found.irrelevant)}.", 0)


def measurement_rows(found: Measurements) -> Iterator[Row]:
    for rank, each in enumerate(found.ranked, 1):
        worth: Row = {"price": each.price, "opens": each.opens, "saving": each.saving, "clarity": each.clarity}
        yield {"attribute": each.attribute, "rank": rank, **worth}
    for attribute in found.irrelevant:
        yield {"attribute": attribute, "note": "cannot matter"}
