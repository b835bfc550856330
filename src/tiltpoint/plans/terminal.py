"""Plans and portfolios in the terminal."""

import math
import shutil
import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tiltpoint.base.names import listing
from tiltpoint.plans.advice import Advice, Plan, Status
from tiltpoint.plans.columns import chance_text, change_text, cost_text, known_text, lever_text, notes, status_text
from tiltpoint.plans.portfolio import Portfolio, worst_first
from tiltpoint.present.terminal import print_table, say
from tiltpoint.problem.question import Question
from tiltpoint.problem.scenario import Scenario

_VERDICTS = {
    Status.OPTIMAL: "proven cheapest",
    Status.BEST_FOUND: "not proven cheapest",
    Status.REACHED: "nothing needs to change",
}


def wrapped(text: str, indent: int) -> None:
    """A paragraph whose later lines hang."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 120
    for line in textwrap.wrap(text, width, initial_indent=" " * indent, subsequent_indent=" " * (indent + 2)):
        say(line)


def costs_text(scenario: Scenario, *, own_costs: bool = False) -> str:
    """Where the costs come from."""
    sources = ["the scenario"] * scenario.priced + ["the table"] * own_costs
    if sources:
        text = f"Costs come from {' and '.join(sources)}; any other step costs 1."
    else:
        text = "Costs are plain steps: 1 for each step along a scale. Give your own with --cost or --scenario."
    return text + " Steps against the wanted direction are free." * scenario.one_sided


def print_question(question: Question, *, own_costs: bool = False) -> None:
    """What is asked, and on what terms."""
    scenario, moves = question.scenario, question.moves
    unpriced = [p for p in sorted(moves.driven) if not np.isfinite(moves.prices[p][moves.gains[p] != 0]).any()]
    say(f"Goal: {question.goal.name}. Target: {question.target.words}.", bold=True)
    wrapped(costs_text(scenario, own_costs=own_costs), 0)
    limits = {
        "Fixed": scenario.fix,
        "Must not get worse": scenario.keep,
        "Required": [f"{name} {value}" for name, value in scenario.require.items()],
        "Most changes": [] if scenario.max_changes is None else [str(scenario.max_changes)],
        "Some moves ruled out": [
            name
            for name, permitted in zip(moves.names, moves.permitted, strict=True)
            if len(permitted) < permitted.sum() < permitted.size
        ],
        "Moved only by actions": [moves.names[p] for p in unpriced if moves.permitted[p].sum() > len(moves.scales[p])],
        "Forbidden combinations": [str(len(moves.forbidden))] if moves.forbidden else [],
    }
    wrapped(" ".join(f"{label}: {', '.join(names)}." for label, names in limits.items() if names), 0)


def print_advice(name: str, advice: Advice, *, goal: str | None = None) -> None:
    """One alternative's outcome before and after, and its plans."""
    heading = [name] if advice.outcome is None else [f"{name}: {known_text(advice.outcome)}"]
    if advice.plans and advice.plans[0].outcome is not None:
        heading.append(f"→ {known_text(advice.plans[0].outcome)}")
    remarks = filter(None, [status_text(advice), _VERDICTS.get(advice.status)])
    ties = f"; {advice.ties:,} plans tie" if advice.ties and advice.ties > 1 else ""
    say()
    say(f"{' '.join(heading)}  [{': '.join(remarks)}{ties}]", bold=True)
    for number, plan in enumerate(advice.plans, 1):
        print_plan(f"Plan {number}", plan, goal=goal)
    said = replace(advice, might=None, reason=None if advice.reason == status_text(advice) else advice.reason)
    wrapped(" ".join(notes(said)), 2)
    if advice.might is not None:
        print_plan(f"Might work (chance {chance_text(advice.might.chance or 0)})", advice.might, goal=goal)


def print_own_terms(names: Sequence[str], step_costs: Mapping[int, float]) -> None:
    """The locks and costs that an alternative's own row gives."""
    own = sorted(step_costs.items())
    terms = {
        "Fixed in its row": [names[position] for position, cost in own if cost == math.inf],
        "Costs per step in its row": [f"{names[p]} {cost_text(cost)}" for p, cost in own if cost < math.inf],
    }
    wrapped(" ".join(f"{label}: {listing(items)}." for label, items in terms.items() if items), 2)


def print_plan(label: str, plan: Plan, *, goal: str | None = None) -> None:
    outcome = "" if plan.outcome is None else f", gives {known_text(plan.outcome)}"
    say(f"  {label}: cost {cost_text(plan.cost)}{outcome}")
    for action in plan.actions:
        wrapped(f"Action: {action}", 4)
    for change in plan.changes:
        wrapped(change_text(change), 4)
    if effects := [change_text(effect) for effect in plan.effects if effect.attribute != goal]:
        wrapped(f"This moves {'; '.join(effects)}", 6)


def counts_text(portfolio: Portfolio) -> str:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in portfolio.counts.items())
    return f"{portfolio.total:,} alternative{'s' * (portfolio.total != 1)}: {counts}."


def print_portfolio(portfolio: Portfolio, levers: int) -> None:
    say()
    say(counts_text(portfolio), bold=True)
    say(f"All the cheapest plans together cost {cost_text(portfolio.cost)}.\n")
    values = [outcome for outcome in portfolio.before if isinstance(outcome, str)]
    outcomes = sorted({**portfolio.before, **portfolio.after}, key=partial(worst_first, values))
    print_table(
        ["Outcome", "Today", "After the plans"],
        ([known_text(o), f"{portfolio.before.get(o, 0):,}", f"{portfolio.after.get(o, 0):,}"] for o in outcomes),
    )
    say()
    if not portfolio.levers:
        say("No single change takes any alternative to the target.")
        return
    print_table(
        ["Change", "Lifts", "Mean cost"],
        ([lever_text(x), f"{x.lifts:,}", cost_text(round(x.cost / x.lifts, 2))] for x in portfolio.levers[:levers]),
        title="Levers: single changes that reach the target on their own",
    )
