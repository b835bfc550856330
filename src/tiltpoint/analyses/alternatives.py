"""DEXi's analyses of alternatives: plus-minus, selective explanation and comparison."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from tiltpoint.analyses.tree import outline
from tiltpoint.base.errors import InputError
from tiltpoint.engine.evaluate.evaluator import Outcome, evaluator, evaluator_of_all
from tiltpoint.engine.evaluate.methods import Method
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Value
from tiltpoint.model.given import read_values
from tiltpoint.model.mapping import MappingSource
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.scale import Order, Scale

_PLUS_MINUS_BLOCK = 4096

NamedOrEncoded = Mapping[str, Value] | Alternative


@dataclass(frozen=True, slots=True)
class Variation:
    """The goal's outcome with one input set to one value."""

    attribute: str
    value: str
    steps: int | None
    """From the present value, up being better; ``None`` where that is uncertain or the scale is unordered."""
    outcome: Outcome
    effect: str
    """One of "better", "worse", "same", "different" and "unclear", as against the present outcome."""


@dataclass(frozen=True, slots=True)
class PlusMinus:
    """The effect of every single change to one alternative."""

    goal: str
    outcome: Outcome
    inputs: Mapping[str, Outcome]
    """The present value of each input that the goal depends on."""
    variations: tuple[Variation, ...]
    """Input by input, from the worst value to the best, without the present one."""


@dataclass(frozen=True, slots=True)
class MarkedValue:
    """One weak or strong point."""

    attribute: str
    parent: str | None
    depth: int
    """How many of its ancestors in a row are points of the same kind."""
    value: Outcome
    certain: bool
    """False where only some of the possible values are bad, or good."""


@dataclass(frozen=True, slots=True)
class Points:
    """An alternative's bad and good values, subtree by subtree."""

    goal: str
    outcome: Outcome
    weak: tuple[MarkedValue, ...]
    """The attributes whose values are bad."""
    strong: tuple[MarkedValue, ...]
    """The attributes whose values are good."""


@dataclass(frozen=True, slots=True)
class Compared:
    """One attribute of a base alternative and of the others."""

    attribute: str
    depth: int
    """How many levels it lies below the goal."""
    base: Outcome
    others: tuple[Outcome, ...]
    relations: tuple[str, ...]
    """How each other alternative stands to the base: "better", "worse", "same", "different" (on an unordered
    scale) or "unclear" (where uncertain values overlap). An aggregate with the same value is "better below" if
    one of its arguments is better and the rest are the same, and "worse below" likewise."""


class _Outlined(NamedTuple):
    """An attribute of the goal's outline, with what the analyses look up about it."""

    node: Node
    depth: int
    parent: int | None
    ranks: Mapping[str, int] | None
    groups: Mapping[str, str]
    arguments: tuple[str, ...]


def plus_minus(
    model: Model,
    alternative: NamedOrEncoded,
    *,
    goal: str | None = None,
    steps: int | None = None,
    method: Method = "set",
    like_dexi: bool = False,
    mapping: MappingSource = None,
) -> PlusMinus:
    """The goal's outcome with each input changed alone, by at most ``steps`` along an ordered scale.

    A continuous input moves between the intervals that the model cuts it into. The effect is "unclear" where the
    possible outcomes before and after overlap. ``method`` and ``like_dexi`` are as for ``evaluate``. For changes to
    several inputs at once, use ``reach``.

    Examples:
        >>> found = tiltpoint.plus_minus(model, farm, goal="Resilience")
        >>> [(change.attribute, change.value) for change in found.variations if change.effect == "better"]
        [('Debt', 'low')]
    """
    top = model.goal(goal)
    alternative = _encoded(model, top, alternative, mapping)
    if steps is not None and steps < 1:
        raise InputError(f"The number of steps must be 1 or more, not {steps}.")
    of_goal = evaluator(model, [top], method, like_dexi)
    now = evaluator(model, [top, *of_goal.needed], method, like_dexi).one(alternative)
    present = now.pop(top.name)
    moves: list[tuple[Node, int, int | None]] = []
    for node in of_goal.needed:
        scale, start = node.scale, alternative.values[model.position[node.index]]
        for value in range(len(scale))[:: -1 if scale.order is Order.DESCENDING else 1]:
            distance = scale.ranks[value] - scale.ranks[start] if scale.ordered and start != VAGUE else None
            if value != start and (steps is None or distance is None or abs(distance) <= steps):
                moves.append((node, value, distance))

    variations = []
    ranks = _ranks(top.scale)
    for begin in range(0, len(moves), _PLUS_MINUS_BLOCK):
        block = moves[begin : begin + _PLUS_MINUS_BLOCK]
        values = np.array(alternative.values, np.uint8)[:, None].repeat(len(block), axis=1)
        values[[model.position[node.index] for node, _, _ in block], range(len(block))] = [move[1] for move in block]
        vague = {p: ([weights], np.zeros(len(block), np.intp)) for p, weights in alternative.vague.items()}
        (found,) = of_goal.many(Alternatives(values, vague=vague))
        effects = [_relation(ranks, present, outcome) for outcome in found.outcomes]
        variations += [
            Variation(node.name, node.scale.values[value], distance, found.outcomes[code], effects[code])
            for (node, value, distance), code in zip(block, found.codes.tolist(), strict=True)
        ]
    return PlusMinus(top.name, present, now, tuple(variations))


def selective_explanation(
    model: Model,
    alternative: NamedOrEncoded,
    *,
    goal: str | None = None,
    like_dexi: bool = False,
    mapping: MappingSource = None,
) -> Points:
    """An alternative's weak and strong points: the attributes whose values the model marks as bad or good.

    In a model that marks none, the two ends of each ordered scale count as bad and good.

    The points are gathered into subtrees that are weak, or strong, throughout. An uncertain value that only might be
    bad or good is not ``certain``, and the command marks it "perhaps". A continuous input is judged through the
    attribute that discretises it.
    """
    top = model.goal(goal)
    values = evaluator_of_all(model, top.name, "set", like_dexi).one(_encoded(model, top, alternative, mapping))
    lines = _lines(model, top)
    # A point joins its parent's subtree if the parent is a point of the same kind, and else starts a new one.
    subtrees: dict[str, list[list[MarkedValue]]] = {"bad": [], "good": []}
    homes: dict[tuple[str, int | None], tuple[list[MarkedValue], int]] = {}
    for place, (node, _, parent, _, groups, _) in enumerate(lines):
        value = values[node.name]
        if isinstance(value, str):
            if not groups[value]:
                continue
            possible = {groups[value]}
        else:
            possible = {groups[name] for name in value} if isinstance(value, tuple) else set()
        for group in possible - {""}:
            subtree, depth = homes.get((group, parent)) or ([], 0)
            if not subtree:
                subtrees[group].append(subtree)
            above = None if parent is None else lines[parent].node.name
            subtree.append(MarkedValue(node.name, above, depth, value, len(possible) == 1))
            homes[group, place] = subtree, depth + 1
    weak, strong = (tuple(chain.from_iterable(kind)) for kind in subtrees.values())
    return Points(top.name, values[top.name], weak, strong)


def compare(
    model: Model,
    base: NamedOrEncoded,
    others: Mapping[str, Value] | Sequence[NamedOrEncoded],
    *,
    goal: str | None = None,
    like_dexi: bool = False,
    mapping: MappingSource = None,
) -> tuple[Compared, ...]:
    """How one or more ``others`` stand to ``base`` in each attribute that the goal depends on, in tree order.

    Uncertain values that overlap are "unclear", so two unknowns are never called the same.
    """
    top = model.goal(goal)
    evaluate = evaluator_of_all(model, top.name, "set", like_dexi).one
    given = [base, others] if isinstance(others, Mapping) else [base, *others]
    first, *rest = (evaluate(_encoded(model, top, alternative, mapping)) for alternative in given)
    if not rest:
        raise InputError("A comparison needs at least two alternatives. Give another.")
    lines = _lines(model, top)
    values, relations = [], []
    for other in rest:
        plain = {}
        for node, _, _, ranks, _, _ in lines:
            before, after = first[node.name], other[node.name]
            if isinstance(before, str) and before == after:
                plain[node.name] = "same"
            elif node.scale.thresholds is None:
                plain[node.name] = _relation(ranks, before, after)
            else:
                plain[node.name] = _numeric_relation(node.scale, before, after)
        values.append([other[line.node.name] for line in lines])
        relations.append([_deepened(plain, line.node.name, line.arguments) for line in lines])
    return tuple(
        Compared(line.node.name, line.depth, first[line.node.name], own_values, own_relations)
        for line, own_values, own_relations in zip(
            lines, zip(*values, strict=True), zip(*relations, strict=True), strict=True
        )
    )


def _encoded(model: Model, goal: Node, alternative: NamedOrEncoded, mapping: MappingSource) -> Alternative:
    if isinstance(alternative, Alternative):
        return alternative
    return read_values(model, alternative, evaluator_of_all(model, goal.name, "set", False).needed, mapping)


def _lines(model: Model, goal: Node) -> list[_Outlined]:
    def build() -> list[_Outlined]:
        marked = any(any(node.declared_scale.groups) for node in model.order if node.declared_scale)
        return [
            _Outlined(
                node,
                depth,
                parent,
                _ranks(node.scale),
                dict(zip(node.scale.values, node.scale.groups if marked else _ends(node.scale), strict=True)),
                tuple(model.nodes[index].name for index in node.arguments),
            )
            for node, depth, parent, _ in outline(model, goal)
        ]

    return model.memo(("analysis lines", goal), build)


def _ends(scale: Scale) -> list[str]:
    if not scale.ordered or len(scale) == 1 or scale.thresholds is not None:
        return [""] * len(scale)
    return [{0: "bad", len(scale) - 1: "good"}.get(rank, "") for rank in scale.ranks]


def _ranks(scale: Scale) -> dict[str, int] | None:
    return dict(zip(scale.values, scale.ranks, strict=True)) if scale.ordered else None


def _possible(value: Outcome) -> list[str]:
    return list(value) if isinstance(value, tuple | dict) else [str(value)]


def _relation(ranks: Mapping[str, int] | None, before: Outcome, after: Outcome) -> str:
    """Only what holds for every pair of possible values is claimed."""
    old, new = _possible(before), _possible(after)
    if len(old) == 1 and old == new:
        return "same"
    if ranks is None:
        return "different" if set(old).isdisjoint(new) else "unclear"
    old_ranks, new_ranks = [ranks[name] for name in old], [ranks[name] for name in new]
    return "better" if min(new_ranks) > max(old_ranks) else "worse" if max(new_ranks) < min(old_ranks) else "unclear"


def _numeric_relation(scale: Scale, before: Outcome, after: Outcome) -> str:
    assert scale.thresholds is not None
    if isinstance(before, float) and isinstance(after, float):
        if before == after or not scale.ordered:
            return "same" if before == after else "different"
        return "better" if (after > before) == (scale.order is Order.ASCENDING) else "worse"
    old, new = (scale.values[scale.thresholds.interval(v)] if isinstance(v, float) else v for v in (before, after))
    return _relation(_ranks(scale), old, new)


def _deepened(plain: Mapping[str, str], name: str, arguments: Sequence[str]) -> str:
    if not arguments or plain[name] != "same":
        return plain[name]
    below = {plain[argument] for argument in arguments} - {"same"}
    return "better below" if below == {"better"} else "worse below" if below == {"worse"} else "same"
