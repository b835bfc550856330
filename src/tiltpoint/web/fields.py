"""How the page spells the settings that messages name: by the labels of its fields."""

_LABELS = {
    "budget": "Budget",
    "cost": "Cost of a trial",
    "goal": "Goal",
    "max_trials": "Most trials",
    "to": "Target",
    "uses": "Uses",
}


def field(name: str, value: str) -> str | None:
    return f"“{_LABELS[name]}”" if name in _LABELS else None
