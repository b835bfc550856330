"""Over all combinations of inputs: how many go from each outcome of one model to each outcome of another.

Both models are put on the same inputs, with their equal parts shared, and the circuit counts. So that interval rules
need no special case, an attribute's value there is the set of values that it can have.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.analyses.pairing import Counterparts, common, translation
from tiltpoint.base.names import listing
from tiltpoint.engine.circuit.compile import compiled
from tiltpoint.engine.circuit.passes import SUM_PRODUCT, Circuit
from tiltpoint.engine.evaluate.evaluator import Outcome, evaluator, outcome, possible
from tiltpoint.engine.evaluate.weigh import used_twice
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Attribute, Node
from tiltpoint.model.model import Model
from tiltpoint.model.rules import MAX_RULES, VAGUE
from tiltpoint.model.scale import MAX_VALUES

SAMPLE = 100_000


@dataclass(frozen=True, slots=True)
class Shift:
    """The alternatives that have one outcome in the old model and one in the new."""

    before: Outcome
    after: Outcome
    changed: bool
    """False if the outcomes are the same, perhaps under another name."""
    share: float
    """Their share of all combinations of inputs."""
    example: Mapping[str, str]
    """The inputs of one of them, under their new names."""


class _Free(NamedTuple):
    """An input that varies, and for each model that has it, the positions of its values there."""

    name: str
    values: Sequence[str]
    nodes: Mapping[int, tuple[Node, Sequence[int]]]
    """By side: 0 for the old model and 1 for the new."""


class _Lifted(NamedTuple):
    attribute: Attribute
    sets: NDArray[np.bool_]
    """The values of ``attribute`` by those of the node that it stands for."""


class Shifts:
    """Each input's values are equally likely. One that both models have takes only the values that both know."""

    def __init__(self, pairing: Counterparts, old: Node, new: Node) -> None:
        self._models, self._goals = (pairing.old, pairing.new), (old, new)
        self._fed: dict[Node, Node] = {}
        """Inputs of the side that comes second, with the aggregates that they are on the first."""
        self._sides = (0, 1)
        for sides, own in (((1, 0), pairing.turned()), ((0, 1), pairing)):
            inputs = own.new.inputs_of(self._goals[sides[1]])
            fed = {b: a for a, b in own.pairs.items() if a.children and b in inputs and a.index not in own.old.faults}
            if fed := {b: a for b, a in fed.items() if translation(a.scale, b.scale).any(axis=1).all()}:
                self._sides, self._fed = sides, fed
        first, second = self._sides
        self._tops = {first: [self._goals[first], *self._fed.values()], second: [self._goals[second]]}
        olds, news = (
            [n for n in self._models[s].inputs_of(*self._tops[s]) if s == first or n not in self._fed] for s in (0, 1)
        )
        self._free: list[_Free] = []
        for node in olds:
            if (other := pairing.pairs.get(node)) in news and (shared := common(node.scale, other.scale)).names:
                self._free.append(_Free(other.name, shared.names, {0: (node, shared.old), 1: (other, shared.new)}))
                news.remove(other)
            else:
                self._free.append(_Free(node.name, node.scale.values, {0: (node, range(len(node.scale)))}))
        self._free += [_Free(node.name, node.scale.values, {1: (node, range(len(node.scale)))}) for node in news]
        shared = common(old.scale, new.scale)
        self._renamed = {old.scale.values[index]: name for index, name in zip(shared.old, shared.names, strict=True)}

    def changed(self, before: Outcome, after: Outcome) -> bool:
        """Whether an old outcome differs from a new one in more than its name."""
        old, new = (own if isinstance(own, tuple) else (str(own),) for own in (before, after))
        return set(map(self._renamed.get, old)) != set(new)

    def assumptions(self) -> list[str]:
        """What "all combinations" means, where the inputs of the two models differ."""
        paired = [free for free in self._free if len(free.nodes) == 2]
        notes: dict[str, Collection[_Free | Node]] = {
            "Only the values that both models have are counted for": [
                free for free in paired if any(len(set(own)) < len(node.scale) for node, own in free.nodes.values())
            ],
            "Used by only one of the models, and taken to have any value": [f for f in self._free if f not in paired],
            "Each interval between thresholds counts as one value of": [
                free for free in self._free if any(node.continuous for node, _ in free.nodes.values())
            ],
            "An input in one model, given the value that the other computes": self._fed,
        }
        return [f"{text}: {listing(own.name for own in found)}." for text, found in notes.items() if found]

    def exact(self) -> list[Shift] | None:
        """``None`` if the circuit is too large."""
        inputs = [Attribute(f"x{number}", _names(len(free.values))) for number, free in enumerate(self._free)]
        made: dict[object, Attribute] = {}
        lifted: dict[int, dict[int, _Lifted]] = {0: {}, 1: {}}
        for free, attribute in zip(self._free, inputs, strict=True):
            for side, (node, positions) in free.nodes.items():
                lifted[side][node.index] = _Lifted(attribute, np.eye(len(node.scale), dtype=bool)[list(positions)])
        for side in self._sides:
            for node, source in self._fed.items() if side == self._sides[1] else ():
                attribute, sets = lifted[self._sides[0]][source.index]
                lifted[side][node.index] = _Lifted(attribute, sets @ translation(source.scale, node.scale))
            cone = self._models[side].cone(*self._tops[side])
            twice = used_twice(cone)
            for node in cone:
                own = lifted[side].get(node.index) or _lift(node, [lifted[side][i] for i in node.arguments], made)
                # Sets would forget that the copies of an uncertain attribute agree.
                if own is None or (node.index in twice and own.sets.sum(axis=1).max() > 1):
                    return None
                lifted[side][node.index] = own
        goals = [lifted[side][self._goals[side].index] for side in (0, 1)]
        joint = Model([goal.attribute for goal in goals])
        kept = list(dict.fromkeys(joint.find(goal.attribute.name) for goal in goals))
        if (circuit := compiled(joint, kept)) is None:
            return None
        sizes = np.array([len(node.scale) for node in joint.inputs])
        shares = circuit.sweep(1 / sizes[circuit.leaves.positions], SUM_PRODUCT)[0][circuit.roots]
        found = []
        for root, share, pair in zip(circuit.roots.tolist(), shares.tolist(), circuit.outcomes[[0, -1]].T, strict=True):
            before, after = (
                outcome(node.scale.values, possible(goal.sets[value].tolist()), False)
                for node, goal, value in zip(self._goals, goals, pair, strict=True)
            )
            term = {joint.inputs[position].name: value for position, value in _term(circuit, root)}
            found.append(self._shift(before, after, share, [term.get(each.name, 0) for each in inputs]))
        return found

    def sampled(self, seed: int) -> tuple[list[Shift], int]:
        """The shifts among random combinations, and how many those were; or among all, if they are few, and 0."""
        sizes = [len(free.values) for free in self._free]
        whole = math.prod(sizes) <= SAMPLE
        if whole:
            strides = [math.prod(sizes[:number]) for number in range(len(sizes))]
            draws = np.arange(math.prod(sizes)) // np.array(strides)[:, None] % np.array(sizes)[:, None]
        else:
            draws = np.random.default_rng(seed).integers(
                np.array(sizes)[:, None], size=(len(sizes), SAMPLE), dtype=np.uint8
            )
        count, rows = draws.shape[1], dict[int, Alternatives]()
        for side in self._sides:
            model = self._models[side]
            rows[side] = Alternatives(np.full((len(model.inputs), count), VAGUE, np.uint8))
            if self._fed and side == self._sides[1]:
                feeding = Counterparts(
                    self._models[1 - side], model, {source: node for node, source in self._fed.items()}
                )
                rows[side] = feeding.carried(rows[1 - side])
            for free, drawn in zip(self._free, draws, strict=True):
                if side in free.nodes:
                    node, positions = free.nodes[side]
                    rows[side].values[model.position[node.index]] = np.take(positions, drawn)
        (old,), (new,) = (evaluator(self._models[side], [self._goals[side]]).many(rows[side]) for side in (0, 1))
        pairs = old.codes.astype(np.intp) * len(new.outcomes) + new.codes
        tally: dict[tuple[Outcome, Outcome], list[int]] = {}
        for _, row, times in zip(*np.unique(pairs, return_index=True, return_counts=True), strict=True):
            tally.setdefault((old.outcomes[old.codes[row]], new.outcomes[new.codes[row]]), [row, 0])[1] += int(times)
        found = [self._shift(*pair, times / count, draws[:, row].tolist()) for pair, (row, times) in tally.items()]
        return found, 0 if whole else count

    def _shift(self, before: Outcome, after: Outcome, share: float, values: Sequence[int]) -> Shift:
        example = {free.name: free.values[value] for free, value in zip(self._free, values, strict=True)}
        return Shift(before, after, self.changed(before, after), share, example)


def _names(size: int) -> list[str]:
    return [str(value) for value in range(size)]


def _lift(node: Node, arguments: Sequence[_Lifted], made: dict[object, Attribute]) -> _Lifted | None:
    """An aggregate over its arguments' sets, or ``None`` if too large. Equal ones are ``made`` once."""
    assert node.rules is not None
    table = node.rules.allowed.reshape(*node.rules.shape, -1)
    for axis, (_, sets) in enumerate(arguments):
        if table.size // table.shape[axis] // table.shape[-1] * len(sets) > MAX_RULES:
            return None
        table = np.moveaxis(np.moveaxis(table, axis, -1) @ sets.T, -1, axis)
    rows = np.ascontiguousarray(table.reshape(-1, len(node.scale)))
    _, firsts, kinds = np.unique(rows.view(f"V{rows.shape[1]}").ravel(), return_index=True, return_inverse=True)
    if len(firsts) > MAX_VALUES:
        return None
    # Numbered as they first occur, a table is the same however its own scale is listed.
    results = firsts.argsort().argsort()[kinds]
    children = tuple(attribute for attribute, _ in arguments)
    if (key := (children, results.tobytes())) not in made:
        made[key] = Attribute(f"a{len(made)}", _names(len(firsts)), children, np.eye(len(firsts))[results])
    return _Lifted(made[key], rows[np.sort(firsts)])


def _term(circuit: Circuit, root: int) -> list[tuple[int, int]]:
    """The inputs' positions and values in one of the combinations that a root sums."""
    found, pending = [], [root]
    while pending:
        if (state := pending.pop()) >= circuit.levels[0]:
            pending += [circuit.left[circuit.begins[state]], circuit.right[circuit.begins[state]]]
        elif state:
            found.append((int(circuit.leaves.positions[state - 1]), int(circuit.leaves.values[state - 1])))
    return found
