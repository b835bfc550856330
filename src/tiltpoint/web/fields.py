"""How the page spells the settings that messages name: by the labels of its fields."""

_LABELS = {
    "budget": "Budget",
    "cost": "Cost of a trial",
    "goal": "Goal",
    "max_trials": "Most trials",
    "price": "Prices that differ",
    "to": "Target",
    "trials_count": "A trial is one of the uses",
    "uses": "Times the choice will be used",
    "value": "Money per unit of outcome",
}


def field(name: str, value: str) -> str | None:
    return f"“{_LABELS[name]}”" if name in _LABELS else None
