"""Which attributes and values of two versions of a model are the same ones."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.evaluate.evaluator import Evaluated, evaluator
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Weights, settle
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE
from tiltpoint.model.scale import Continuous, Order, Scale, same_values


class Common(NamedTuple):
    """The values that two scales share: their names, and their positions on each."""

    names: Sequence[str]
    old: Sequence[int]
    new: Sequence[int]


def common(old: Scale, new: Scale) -> Common:
    """Values pair by name or else by place: see ``same_values``. Numbers are cut at all bounds."""
    if old.thresholds is not None and new.thresholds is not None:
        cuts = sorted({*old.thresholds.cuts, *new.thresholds.cuts})
        first, second = (
            [0, *(bisect_right(own.cuts, cut) for cut in cuts)] for own in (old.thresholds, new.thresholds)
        )
        return Common(Continuous(unit=new.thresholds.unit).intervals(cuts).values, first, second)
    turned = {old.order, new.order} == {Order.ASCENDING, Order.DESCENDING}
    same = same_values(old.values[::-1] if turned else old.values, new.values)
    if old.thresholds is not new.thresholds:
        same = {name: name for name in same if same[name] == name}
    pairs = [(old.values.index(same[name]), index) for index, name in enumerate(new.values) if name in same]
    return Common(
        [new.values[index] for _, index in pairs], [index for index, _ in pairs], [index for _, index in pairs]
    )


@dataclass(frozen=True, eq=False)
class Counterparts:
    old: Model
    new: Model
    pairs: dict[Node, Node]
    """The new attribute for each old one that is still there."""

    @classmethod
    def of(cls, old: Model, new: Model) -> Self:
        """Attributes pair by name. One that is left over was renamed if it has the children or the place of another."""
        named = {node.name: node for node in new.order}
        pairing = cls(old, new, {node: named[node.name] for node in old.order if node.name in named})
        while len(pairing.pairs) < min(len(old.order), len(new.order)):
            taken = set(pairing.pairs.values())
            left = [node for node in old.order if node not in pairing.pairs]
            options = pairing._renamings(left, [node for node in new.order if node not in taken])
            for first, second in options:
                if first not in pairing.pairs and second not in taken:
                    pairing.pairs[first] = second
                    taken.add(second)
            if len(left) == len(old.order) - len(pairing.pairs):
                break
        return pairing

    def _renamings(self, old: Sequence[Node], new: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
        """The likeliest first."""
        partner = {first.index: second.index for first, second in self.pairs.items()}
        by_children = {frozenset(node.arguments): node for node in new if node.arguments}
        for node in old:
            if found := by_children.get(frozenset(partner.get(index, -1) for index in node.arguments)):
                yield node, found
        families = [([r.target for r in self.old.roots], [r.target for r in self.new.roots])]
        families += [(list(first.arguments), list(second.arguments)) for first, second in self.pairs.items()]
        free_old, free_new = {node.index: node for node in old}, {node.index: node for node in new}
        for before, after in families:
            firsts, seconds = (
                [free_old[i] for i in before if i in free_old],
                [free_new[i] for i in after if i in free_new],
            )
            alike = [(a, b) for a in firsts for b in seconds if _alike(a, b)]
            yield from (pair for pair in alike if before.index(pair[0].index) == after.index(pair[1].index))
            yield from alike
        for first, second in list(self.pairs.items()):
            # Under the very same rules, a child whose name and values are all new has only been translated.
            if _same_rules(first, second):
                children = zip(first.arguments, second.arguments, strict=True)
                yield from ((free_old[a], free_new[b]) for a, b in children if a in free_old and b in free_new)
        if len(self.old.roots) == len(self.new.roots) == 1 and _same_rules(self.old.roots[0], self.new.roots[0]):
            yield from ((a, b) for a in old for b in new if a.parent is None and b.parent is None)

    def turned(self) -> "Counterparts":
        return Counterparts(self.new, self.old, {new: old for old, new in self.pairs.items()})

    def carried(self, alternatives: Alternatives) -> Alternatives:
        """The old model's alternatives, for the new. An input or a value that it did not have is unknown."""
        values = np.full((len(self.new.inputs), len(alternatives)), VAGUE, np.uint8)
        vague = dict.fromkeys(range(len(values)), (list[Weights]([()]), np.zeros(len(alternatives), np.intp)))
        sources = [
            old
            for old, new in self.pairs.items()
            if new.is_input and new.declared_scale and old.index not in self.old.faults
        ]
        for column in evaluator(self.old, sources).many(alternatives):
            node = self.pairs[column.node]
            read, position = _translated(column, node.scale), self.new.position[node.index]
            values[position] = np.array([VAGUE if isinstance(own, tuple) else own for own in read])[column.codes]
            vague[position] = [own if isinstance(own, tuple) else () for own in read], column.codes.astype(np.intp)
        return Alternatives(values, alternatives.names, vague)


def translation(old: Scale, new: Scale) -> NDArray[np.bool_]:
    """Old values by new ones: whether they are the same, or overlap."""
    same, shared = np.zeros((len(old), len(new)), bool), common(old, new)
    same[shared.old, shared.new] = True
    return same


def _translated(column: Evaluated, scale: Scale) -> list[int | Weights]:
    old = column.node.scale
    same = translation(old, scale)
    same[~same.any(axis=1)] = True
    read: list[int | Weights] = []
    for outcome in column.outcomes:
        if isinstance(outcome, float):
            read.append(scale.thresholds.interval(outcome) if scale.thresholds else (1.0,) * len(scale))
        else:
            names = [outcome] if isinstance(outcome, str) else outcome or old.values
            read.append(settle(tuple(same[[*map(old.values.index, names)]].any(axis=0).astype(float).tolist())))
    return read


def _same_rules(old: Node, new: Node) -> bool:
    first, second = old.rules, new.rules
    return bool(first and second and first.shape == second.shape and np.array_equal(first.weights, second.weights))


def _alike(old: Node, new: Node) -> bool:
    """Whether one could be the other, renamed: of the same kind, and with most of its values."""
    if bool(old.children) != bool(new.children) or type(old.written_scale) is not type(new.written_scale):
        return False
    if not isinstance(old.written_scale, Scale):
        return True
    return 2 * len(set(old.scale.values) & set(new.scale.values)) >= max(len(old.scale), len(new.scale))
