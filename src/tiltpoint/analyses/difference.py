"""What changed between two versions of a model, and what that does to outcomes."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tiltpoint.analyses.pairing import Common, Counterparts, common, translation
from tiltpoint.analyses.shifts import Shift, Shifts
from tiltpoint.base.errors import InputError, at
from tiltpoint.base.settings import keyword, spelled
from tiltpoint.engine.evaluate.evaluator import Outcome, evaluator, outcome, possible
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.given import require_model
from tiltpoint.model.model import Model
from tiltpoint.model.rules import MAX_RULES
from tiltpoint.model.scale import Scale

if TYPE_CHECKING:
    from tiltpoint.model.mapping import MappingSource

Read = Callable[[Model, Sequence[Node]], Alternatives]
"""Reads one table for a model, which needs these inputs."""


@dataclass(frozen=True, slots=True)
class Revision:
    """A change to an attribute or its scale. ``attribute`` is the new name, if it has one."""

    attribute: str
    kind: str
    """For attributes "added", "deleted", "renamed", "described" and "children"; for scales "values", "order",
    "groups", "descriptions" and "thresholds"."""
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class ChangedRule:
    """A combination of children's values that the two models decide differently."""

    attribute: str
    when: Mapping[str, str]
    before: Outcome
    after: Outcome


@dataclass(frozen=True, slots=True)
class MovedRow:
    """A row of the table whose outcome changes."""

    row: int
    """Its position in the table, from 0."""
    alternative: str
    before: Outcome
    after: Outcome


@dataclass(frozen=True, slots=True)
class Difference:
    """What ``diff`` found between two models."""

    goal: str | None
    """The goal whose outcomes are compared. If either model has no finished one, it is ``None`` and none are."""
    attributes: tuple[Revision, ...]
    """The attributes that were added, deleted, renamed, moved or described."""
    scales: tuple[Revision, ...]
    """The changes of values, order, groups and thresholds."""
    rules: tuple[ChangedRule, ...]
    """One for each combination that both models have, and on which they disagree."""
    share: float | None = None
    """Of all combinations of inputs, those whose outcome changes."""
    error: float = 0.0
    """0 if the shares are exact. Otherwise they are sampled, and each is this near with 95% confidence."""
    shifts: tuple[Shift, ...] = ()
    """Each pair of an old and a new outcome that occurs, the commonest first."""
    rows: tuple[MovedRow, ...] = ()
    """The table's rows whose outcome changes."""
    total: int | None = None
    """The number of rows in the table, if one was compared."""
    notes: tuple[str, ...] = ()
    """What was assumed or left out."""


def diff(
    old: Model,
    new: Model,
    frame: Any = None,
    *,
    goal: str | None = None,
    mapping: "MappingSource" = None,
    shares: bool = True,
    seed: int = 0,
) -> Difference:
    """How ``new`` differs from ``old``, what share of all alternatives change outcome, and which rows of ``frame``.

    The frame may use either model's names. Without ``shares``, which take longest, there is no ``share``.

    Attributes and values pair by name. An attribute that is left over counts as renamed if it has the place or the
    children of another. Values count as renamed if there are as many new names as old ones between the same neighbours.

    Every combination of inputs counts alike, however rare it is in the field. A number counts once for each interval
    between thresholds, and a value that only one model has is left out. Where links make the exact count too large,
    100,000 combinations are sampled with ``seed``, and the result's ``error`` says so.
    """

    def read(model: Model, needed: Sequence[Node]) -> Alternatives:
        from tiltpoint.analyses.named import named_alternatives

        return named_alternatives(model, frame, needed, mapping)

    require_model(old)
    require_model(new)
    found = difference(old, new, None if frame is None else read, goal=goal, shares=shares, seed=seed)
    return replace(found, notes=tuple(spelled(note, keyword) for note in found.notes))


def difference(
    old: Model, new: Model, read: Read | None, *, goal: str | None, shares: bool = True, seed: int = 0
) -> Difference:
    """``diff``, for a table in any form. Where only one model can ``read`` it, its rows are carried to the other."""
    pairing = Counterparts.of(old, new)
    pairs = sorted(pairing.pairs.items(), key=lambda pair: pair[1].index)
    notes: list[str] = []
    scales = tuple(change for pair in pairs for change in _scale_changes(*pair))
    rules = tuple(rule for pair in pairs for rule in _rule_changes(pairing, *pair, notes))
    found = Difference(None, tuple(_attribute_changes(pairing)), scales, rules)
    try:
        goals = _goals(pairing, goal)
    except InputError as error:
        if goal is not None:
            raise
        return replace(found, notes=(*notes, f"No outcomes are compared. {error.text}"))
    counter = Shifts(pairing, *goals)
    if shares:
        exact = counter.exact()
        shifts, sample = counter.sampled(seed) if exact is None else (exact, 0)
        share = min(1.0, math.fsum(shift.share for shift in shifts if shift.changed))
        error_ = max(_error(each, sample) for each in (share, *(shift.share for shift in shifts))) if sample else 0.0
        found = replace(found, share=share, error=error_, shifts=tuple(sorted(shifts, key=lambda shift: -shift.share)))
        notes += counter.assumptions()
    if read is not None:
        tables = _tables(pairing, goals, read, notes)
        (before,), (after,) = (evaluator(m, [top]).many(t) for m, top, t in zip((old, new), goals, tables, strict=True))
        moves = np.array([[counter.changed(first, second) for second in after.outcomes] for first in before.outcomes])
        rows = (
            MovedRow(row, tables[0].name(row), before.outcomes[before.codes[row]], after.outcomes[after.codes[row]])
            for row in np.flatnonzero(moves[before.codes, after.codes]).tolist()
        )
        found = replace(found, rows=tuple(rows), total=len(tables[0]))
    return replace(found, goal=goals[1].name, notes=tuple(notes))


def _error(share: float, sample: int) -> float:
    """The distance to the far end of Wilson's interval."""
    centre = (share * sample + 1.96**2 / 2) / (sample + 1.96**2)
    return abs(centre - share) + 1.96 * math.sqrt(share * (1 - share) * sample + 1.96**2 / 4) / (sample + 1.96**2)


def _goals(pairing: Counterparts, name: str | None) -> tuple[Node, Node]:
    old, new = pairing.old, pairing.new
    if name is None:
        if new.default_goal is None and old.default_goal in pairing.pairs:
            # A root that is still being built beside the goal does not hide what the goal does.
            return _goals(pairing, pairing.pairs[old.goal()].name)
        with at("The new model"):
            second = new.goal()
        with at("The old model"):
            return old.goal(), second
    if new.matches(name):
        partner = pairing.turned().pairs.get(new.find(name))
        return old.goal(partner.name if partner else name), new.goal(name)
    partner = pairing.pairs.get(old.find(name))
    return old.goal(name), new.goal(partner.name if partner else name)


def _tables(
    pairing: Counterparts, goals: tuple[Node, Node], read: Read, notes: list[str]
) -> tuple[Alternatives, Alternatives]:
    def attempt(model: Model, goal: Node) -> Alternatives | InputError:
        try:
            return read(model, model.inputs_of(goal))
        except InputError as error:
            return error

    old, new = attempt(pairing.old, goals[0]), attempt(pairing.new, goals[1])
    carried = "The table fits only the {} model. In the {}, an input or a value that has no counterpart is unknown. {}"
    if isinstance(old, InputError):
        if isinstance(new, InputError):
            raise old
        notes.append(carried.format("new", "old", _reason(old)))
        return pairing.turned().carried(new), new
    if isinstance(new, InputError):
        notes.append(carried.format("old", "new", _reason(new)))
        return old, pairing.carried(old)
    return old, new


def _reason(error: InputError) -> str:
    """Its first sentence."""
    return f"({' '.join(error.text.split()).partition('. ')[0].removesuffix('.')}.)"


def _attribute_changes(pairing: Counterparts) -> Iterator[Revision]:
    def children(model: Model, node: Node) -> str:
        return ", ".join(model.nodes[index].name for index in node.arguments)

    olds = pairing.turned().pairs
    for node in (node for node in pairing.new.nodes if node.link is None):
        if (old := olds.get(node)) is None:
            yield Revision(node.name, "added", "", ", ".join(node.scale.values if node.declared_scale else ()))
            continue
        if old.name != node.name:
            yield Revision(node.name, "renamed", old.name, node.name)
        if old.description != node.description:
            yield Revision(node.name, "described", old.description, node.description)
        if [pairing.pairs.get(pairing.old.nodes[i]) for i in old.arguments] != [
            pairing.new.nodes[i] for i in node.arguments
        ]:
            yield Revision(node.name, "children", children(pairing.old, old), children(pairing.new, node))
    for node in pairing.old.nodes:
        if node.link is None and node not in pairing.pairs:
            yield Revision(node.name, "deleted", ", ".join(node.scale.values if node.declared_scale else ()), "")


def _scale_changes(old: Node, new: Node) -> Iterator[Revision]:
    def aspects(node: Node, shown: Sequence[int]) -> dict[str, str]:
        scale, cuts = node.written_scale, node.bands[0] if node.bands else ()
        found = {"order": scale.order.value if scale else ""}
        found["thresholds"] = ", ".join(f"{'≤' if cut.closes_below else '<'} {cut.at:.15g}" for cut in cuts)
        if not isinstance(scale, Scale):
            return found | {"values": f"a number {scale.unit}".strip() if scale else ""}
        for kind, own in (("groups", scale.groups), ("descriptions", scale.descriptions)):
            found[kind] = "; ".join(f"{name}: {own[i]}" for name, i in zip(shared.names, shown, strict=True) if own[i])
        return found | {"values": ", ".join(scale.values)}

    if old.written_scale == new.written_scale and not (old.bands or new.bands):
        return
    shared = common(old.scale, new.scale) if old.declared_scale and new.declared_scale else Common((), (), ())
    before, after = aspects(old, shared.old), aspects(new, shared.new)
    for kind in ("values", "order", "groups", "descriptions", "thresholds"):
        if before.get(kind, "") != after.get(kind, ""):
            yield Revision(new.name, kind, before.get(kind, ""), after.get(kind, ""))


def _rule_changes(pairing: Counterparts, old: Node, new: Node, notes: list[str]) -> Iterator[ChangedRule]:
    """The two tables are laid over all the children that either has."""
    if not (old.children and new.children and old.declared_scale and new.declared_scale) or not (
        old.rules or new.rules
    ):
        return
    olds, news = [pairing.old.nodes[i] for i in old.arguments], [pairing.new.nodes[i] for i in new.arguments]
    if not all(node.declared_scale for node in (*olds, *news)):
        return
    partners = [pairing.pairs.get(node) for node in olds]
    alike = partners == news and [n.scale for n in (old, *olds)] == [n.scale for n in (new, *news)]
    if alike and old.rules and new.rules and np.array_equal(old.rules.weights, new.rules.weights):
        return
    axes: list[tuple[str, Sequence[str]]] = []
    picks: list[dict[int, tuple[int, Sequence[int]]]] = [{}, {}]
    """For each model and each of its arguments: the joint axis, and the positions of that axis's values."""
    for place, node in enumerate(news):
        shared = Common(node.scale.values, (), range(len(node.scale)))
        if node in partners:
            shared = common(olds[own := partners.index(node)].scale, node.scale)
            picks[0][own], partners[own] = (len(axes), shared.old), None
        picks[1][place] = len(axes), shared.new
        axes.append((node.name, shared.names))
    for place, node in enumerate(olds):
        if place not in picks[0]:
            picks[0][place] = len(axes), range(len(node.scale))
            axes.append((node.name, node.scale.values))
    shape = [len(names) for _, names in axes]
    if not 0 < math.prod(shape) <= MAX_RULES:
        notes.append(f'The rules of "{new.name}" are not compared, as its children differ too much.')
        return
    grids = np.indices(shape, sparse=True)

    def laid(node: Node, pick: Mapping[int, tuple[int, Sequence[int]]]) -> Any:
        if node.rules is None:
            return np.ones((*shape, len(node.scale)))
        places = tuple(np.take(pick[own][1], grids[pick[own][0]]) for own in range(len(pick)))
        return np.broadcast_to(node.rules.weights.reshape(*node.rules.shape, -1)[places], (*shape, len(node.scale)))

    before, after, same = laid(old, picks[0]), laid(new, picks[1]), translation(old.scale, new.scale)
    differs = (before @ same != after).any(axis=-1) | before[..., ~same.any(axis=1)].any(axis=-1)
    for cell, first, second in zip(
        np.argwhere(differs).tolist(), before[differs].tolist(), after[differs].tolist(), strict=True
    ):
        when = {name: names[value] for (name, names), value in zip(axes, cell, strict=True)}
        results = (outcome(n.scale.values, possible(w), not set(w) <= {0, 1}) for n, w in ((old, first), (new, second)))
        yield ChangedRule(new.name, when, *results)
