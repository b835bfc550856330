"""How the page spells the settings that messages name: by the labels of its fields."""

_OF_TRIALS = {
    "budget": "Budget",
    "cost": "Cost of a trial",
    "max_trials": "Most trials",
    "price": "Prices that differ",
    "time_limit": "Longest run",
    "trials_count": "A trial is one of the uses",
    "uses": "Times the choice will be used",
    "value": "Money per unit of outcome",
}
_OF_PLANS = {
    "budget": "Budget",
    "by": "Groups",
    "cost": "Step cost",
    "currency": "Currency",
    "default_cost": "Cost of a step that has no price",
    "from_scratch": "Learn every table from scratch",
    "goal": "Goal",
    "scenario": "Scenario",
    "to": "Target",
}


def trial_field(name: str, value: str) -> str | None:
    return f"“{_OF_TRIALS[name]}”" if name in _OF_TRIALS else None


def plan_field(name: str, value: str) -> str | None:
    return f"“{_OF_PLANS[name]}”" if name in _OF_PLANS else None
