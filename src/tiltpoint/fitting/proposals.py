"""From the search's numbered edits to edits in the model's own words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tiltpoint.analyses.difference import difference
from tiltpoint.base.errors import InputError
from tiltpoint.base.numbers import number_text
from tiltpoint.fitting.network import Aggregate, Network
from tiltpoint.fitting.results import Edit
from tiltpoint.fitting.scores import Edits, Landscape
from tiltpoint.model.model import Model


def rule_words(model: Model, step: Aggregate, rule: int) -> dict[str, str]:
    """The value of each child. Over a number it is the aggregate's own interval."""
    children = [model.nodes[index] for index in step.node.arguments]
    bands, number = step.node.bands, children[0].continuous
    scales = [number.intervals(bands[0])] if bands and number else [child.scale for child in children]
    places = map(int, np.unravel_index(rule, step.rules.shape))
    return {child.name: scale.values[place] for child, scale, place in zip(children, scales, places, strict=True)}


def proposals(landscape: Landscape, edits: Edits, resampled: Sequence[Edits]) -> tuple[Edit, ...]:
    """The most useful first, but each after those that it needs."""
    network, final = landscape.network, landscape.losses(edits)
    effects = {}
    for unit in _units(network, edits):
        change = landscape.losses(edits.difference(unit)) - final
        effects[unit] = tuple(np.flatnonzero(change > 0.5).tolist()), tuple(np.flatnonzero(change < -0.5).tolist())
    needs = {unit: [other for other in effects if _needs(landscape, unit[0], other[0])] for unit in effects}
    ranked = sorted(effects, key=lambda unit: len(effects[unit][1]) - len(effects[unit][0]))
    order = list(
        dict.fromkeys(own for unit in ranked for own in [*sorted(needs[unit], key=lambda o: len(needs[o])), unit])
    )
    found = []
    for unit in order:
        step = network.step_of(network.knob_of[unit[0]])
        when, before, after, record = (_cuts if _is_cut(network, unit[0]) else _rule)(network, step, unit)
        wanted = {_kind(network, edit) for edit in unit}
        again = sum(wanted <= {_kind(network, edit) for edit in others} for others in resampled) / len(resampled)
        needed = tuple(sorted(map(order.index, needs[unit])))
        found.append(Edit(step.node.name, when, before, after, *effects[unit], again, needed, record))
    return tuple(found)


def already_made(given: Model, now: Model, offers: Sequence[Sequence[Mapping[str, Any]]]) -> list[bool] | None:
    """Which of these lists of edits to the ``given`` model ``now`` has. ``None`` if it differs in other ways too."""

    def alike(old: Model, new: Model) -> bool:
        found = difference(old, new, None, goal=None, shares=False)
        return not (found.attributes or found.scales or found.rules)

    try:
        made = [alike(now, now.edited(*edits)) for edits in offers]
    except InputError:
        return None
    expected = given.edited(*(edit for edits, done in zip(offers, made, strict=True) if done for edit in edits))
    return made if alike(expected, now) else None


def _is_cut(network: Network, edit: int) -> bool:
    return bool(network.knob_of[edit] >= network.step_of(network.knob_of[edit]).knobs.stop)


def _units(network: Network, edits: Edits) -> Iterator[tuple[int, ...]]:
    """One edit of a model sets all of an aggregate's thresholds, so they are proposed as one."""
    cuts: dict[Aggregate, list[int]] = {}
    for edit in sorted(edits):
        if _is_cut(network, edit):
            cuts.setdefault(network.step_of(network.knob_of[edit]), []).append(edit)
        else:
            yield (edit,)
    yield from map(tuple, cuts.values())


def _kind(network: Network, edit: int) -> tuple[int, int]:
    """What must be the same for an edit to recur. A threshold need only move the same way."""
    knob, value = int(network.knob_of[edit]), int(network.value_of[edit])
    return knob, int(value > network.given[knob]) if _is_cut(network, edit) else value


def _needs(landscape: Landscape, edit: int, other: int) -> bool:
    network = landscape.network
    knob, rival = network.knob_of[[edit, other]]
    step = network.step_of(knob)
    if edit == other or _is_cut(network, edit) or not step.knobs.start <= rival < step.knobs.stop:
        return False
    rule = np.array([knob - step.knobs.start])
    return bool(
        landscape.moves.pushed(step, network.given[step.knobs], rule, network.value_of[edit])[
            0, rival - step.knobs.start
        ]
    )


_Words = tuple[dict[str, str], str, str, dict[str, Any]]


def _rule(network: Network, step: Aggregate, unit: Sequence[int]) -> _Words:
    model, node, rule = network.model, step.node, int(network.knob_of[unit[0]] - step.knobs.start)
    when, after = rule_words(model, step, rule), node.scale.values[network.value_of[unit[0]]]
    before = " or ".join(np.array(node.scale.values)[step.rules.allowed[rule]].tolist())
    record: dict[str, Any] = {"edit": "with_rule", "attribute": node.name, "when": when, "then": after}
    # Names survive other edits better than numbers do, but an interval's name changes with its thresholds.
    if step.cuts is not None or len(when) < len(node.arguments):
        record = {"edit": "with_rules", "attribute": node.name, "results": [after], "rows": [rule]}
    return when, before, after, record | {"derive": False}


def _cuts(network: Network, step: Aggregate, unit: Sequence[int]) -> _Words:
    assert step.cuts is not None
    grid = network.grids[step.node.arguments[0]]
    old, new = ([grid[place] for place in own[step.cuts]] for own in (network.given, network.settings(unit)))
    before, after = ("; ".join(number_text(cut.at) for cut in cuts) for cuts in (old, new))
    return {}, before, after, {"edit": "with_thresholds", "attribute": step.node.name, "cuts": [list(c) for c in new]}
