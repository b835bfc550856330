"""Scenarios as the page holds them: the keys of the file, with null for an infinite cost."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tiltpoint.base.names import NameIndex
from tiltpoint.model.attribute import Node
from tiltpoint.model.model import Model
from tiltpoint.problem.question import resolve, resolve_moves
from tiltpoint.problem.scenario import Scenario

Keys = Mapping[str, Any]


def from_page(keys: Keys) -> Scenario:
    def restored(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: restored(entry) for key, entry in value.items()}
        if isinstance(value, list):
            return [restored(entry) for entry in value]
        return math.inf if value is None else value

    return Scenario.from_mapping(restored(keys))


def goal_of(model: Model, name: str | None) -> Node | None:
    """The goal of this name, or else the default one if it is finished."""
    if name is not None:
        return model.goal(name)
    return None if model.default_goal is None or model.default_goal.index in model.faults else model.default_goal


def for_page(model: Model, scenario: Scenario) -> Keys:
    """A scenario, checked against the model and in its spelling, so that the page can match names exactly."""
    goal = goal_of(model, scenario.goal)
    # A catalogue that needs a default cost must open, since the page's field for that is how to give one.
    priced = replace(scenario, default_cost=1) if scenario.default_cost is None else scenario
    if goal is not None and (goal.scale.ordered or scenario.to != Scenario.to):
        resolve(model, priced)
    else:
        # The goal or the target is still to be chosen on the page.
        resolve_moves(model, priced)

    def attribute(name: str) -> str:
        return model.find(name).name

    def value(name: str, written: str) -> str:
        scale = model.find(name).scale
        return scale.values[scale.index(written)]

    def combination(given: Keys) -> Keys:
        return {attribute(name): [value(name, v) for v in values] for name, values in given.items()}

    def action(given: Keys) -> Keys:
        names = NameIndex([each["name"] for each in scenario.action])
        spelled = {
            "set": {attribute(name): value(name, written) for name, written in given.get("set", {}).items()},
            "steps": {attribute(name): by for name, by in given.get("steps", {}).items()},
            "when": combination(given.get("when", {})),
            **{key: [names.names[names.matches(n)[0]] for n in given.get(key, ())] for key in ("needs", "excludes")},
        }
        return {key: spelled.get(key, entry) for key, entry in given.items()}

    keys = scenario.to_mapping()
    if scenario.goal is not None:
        keys["goal"] = attribute(scenario.goal)
    for key, entry in keys.items():
        # Every list of names, and every table, is one of attributes.
        if isinstance(entry, Mapping):
            keys[key] = {attribute(name): given for name, given in entry.items()}
        elif isinstance(entry, tuple) and isinstance(entry[0], str):
            keys[key] = [attribute(name) for name in entry]
    if scenario.allow:
        keys["allow"] = combination(scenario.allow)
    if scenario.forbid:
        keys["forbid"] = [combination(each) for each in scenario.forbid]
    if scenario.action:
        keys["action"] = [action(each) for each in scenario.action]
    if required := {attribute(name): value(name, written) for name, written in scenario.require.items()}:
        # Two spellings of one attribute are two requirements, and both must stay.
        keys["require"] = required if len(required) == len(scenario.require) else scenario.require
    return keys
