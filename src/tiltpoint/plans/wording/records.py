"""Results about plans as JSON records, which are for programs and so the same in every language."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from tiltpoint.plans.advice import Advice, Plan
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.problem.moves import Change
from tiltpoint.problem.scenario import Scenario


def answer_records(answers: Answers) -> Iterator[dict[str, Any]]:
    """Each row's name and ``advice_record``. What rows share is made into a record only once."""
    kinds = [advice_record(advice) | currency_record(answers.question.scenario) for advice in answers.kinds]
    unknown = set(answers.unknown.owners.tolist())
    shared = (part.each(len(answers), change_record) for part in (answers.changes, answers.effects))
    for row, (kind, changes, effects) in enumerate(zip(answers.kind.tolist(), *shared, strict=True)):
        record = {"alternative": answers.alternatives.name(row), **kinds[kind]}
        if row in unknown:
            record |= advice_record(answers[row])
        elif changes:
            record["plans"] = [record["plans"][0] | _present(changes=changes, effects=effects or None)]
        yield record


def currency_record(scenario: Scenario) -> dict[str, object]:
    return _present(currency=scenario.currency)


def change_record(change: Change) -> dict[str, Any]:
    record: dict[str, Any] = {"attribute": change.attribute, "from": change.before, "to": change.after}
    if change.actions:
        record |= {"actions": change.actions, "direct": change.direct}
    return record | _present(
        worsens=change.worsens or None,
        threshold=change.threshold,
        bound=change.bound,
        remaining=change.remaining or None,
    )


def plan_record(plan: Plan) -> dict[str, Any]:
    record = {"cost": plan.cost, "changes": [change_record(change) for change in plan.changes]}
    effects = [change_record(effect) for effect in plan.effects]
    return record | _present(
        actions=plan.actions or None, outcome=plan.outcome, effects=effects or None, chance=plan.chance
    )


def advice_record(advice: Advice) -> dict[str, Any]:
    """Ready for JSON. ``ties`` is null where they were not counted; other keys that do not apply are left out."""
    record = {"status": advice.status.value, "plans": [plan_record(plan) for plan in advice.plans], "ties": advice.ties}
    return record | _present(
        outcome=advice.outcome,
        reason=advice.reason and str(advice.reason),
        lower_bound=advice.lower_bound if advice.lower_bound < math.inf else None,
        unknown=advice.unknown or None,
        might=advice.might and plan_record(advice.might),
        calls=advice.calls,
    )


def to_record(result: object) -> Any:
    """Any result, ready for JSON. An infinite cost becomes null."""
    if isinstance(result, str):
        return result
    if isinstance(result, Advice):
        return advice_record(result)
    if isinstance(result, Plan):
        return plan_record(result)
    if isinstance(result, Change):
        return change_record(result)
    if is_dataclass(result):
        return {
            field.name: to_record(getattr(result, field.name)) for field in fields(result) if field.name != "currency"
        }
    if hasattr(result, "_asdict"):
        return to_record(result._asdict())
    if isinstance(result, Mapping):
        return {
            key if isinstance(key, str) else Wording().value(key): to_record(value) for key, value in result.items()
        }
    if isinstance(result, tuple | list):
        return [to_record(item) for item in result]
    return None if result == math.inf else result


def _present(**entries: object) -> dict[str, object]:
    return {key: value for key, value in entries.items() if value is not None}
