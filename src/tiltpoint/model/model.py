"""A DEX model."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import NameIndex, listing
from tiltpoint.base.settings import setting
from tiltpoint.model.assemble import assemble
from tiltpoint.model.attribute import Attribute, Node
from tiltpoint.model.cells import Value
from tiltpoint.model.dexi.labels import sure_labels
from tiltpoint.model.dexi.source import ModelFile
from tiltpoint.model.edits import attributes, records, rules, values

_T = TypeVar("_T")
_MEMO_SIZE = 256
_FIXED = ("nodes", "roots", "inputs", "position", "order", "linking")


class Model:
    """A hierarchy of attributes, which links may turn into a network.

    ``alternatives`` are the (name, values) pairs stored with the model. ``linking`` makes leaves stand for their
    namesakes, as in DEXi; an attribute that is used twice is always linked.

    A model cannot be changed in place. Each edit returns a new one, so the old one is the undo. An edit keeps each rule
    and stored alternative that it can, and the new model's ``notes`` say what it could not. A refused edit raises
    ``InputError``. A model may be unfinished at any step: what is finished can be evaluated, and all of it saved.

    Examples:
        >>> car = tiltpoint.Model().with_attribute("Car", ["no", "maybe", "yes"])
        >>> car = car.with_attribute("Price", ["high", "medium", "low"], under="Car")
        >>> car = car.with_attribute("Safety", ["poor", "fair", "good"], under="Car")
        >>> car = car.with_rule("Car", "Safety <= poor", "no")
        >>> car = car.with_rule("Car", "Price = medium and Safety = fair", "yes")
        >>> [rule.then for rule in tiltpoint.rules(car, "Car").rules[3:]]
        ['no', 'yes', 'yes', 'no', 'yes', 'yes']
        >>> print(*model.without_value("Slope", "steep").notes)
        "Erosion risk" loses 9 of its rules, for values that "Slope" no longer has.
    """

    name: str
    description: str
    nodes: tuple[Node, ...]
    """Every place in the tree, in file order. Each has a ``name``, a ``scale`` and a ``description``."""
    linking: bool
    roots: tuple[Node, ...]
    inputs: tuple[Node, ...]
    """The ``nodes`` that an alternative gives values for."""
    position: dict[int, int]
    """Each input's position in ``inputs``, by its index in ``nodes``."""
    alternatives: tuple[tuple[str, Mapping[str, Value]], ...]
    _memo: dict[Hashable, Any]
    file: ModelFile | None = None
    notes: tuple[str, ...] = ()
    """What the edit that made this model could not keep, and any conflict that it made among the rules."""

    with_rule = rules.with_rule
    with_rules = rules.with_rules
    without_rule = rules.without_rule
    with_entered = rules.with_entered
    with_filling = rules.with_filling
    with_thresholds = rules.with_thresholds
    with_scale = values.with_scale
    with_value = values.with_value
    without_value = values.without_value
    with_value_name = values.with_value_name
    with_value_moved = values.with_value_moved
    with_values_merged = values.with_values_merged
    with_group = values.with_group
    with_order = values.with_order
    with_reversed = values.with_reversed
    with_attribute = attributes.with_attribute
    without_attribute = attributes.without_attribute
    with_moved = attributes.with_moved
    with_copy = attributes.with_copy
    with_name = attributes.with_name
    with_description = attributes.with_description
    with_link = attributes.with_link
    without_link = attributes.without_link
    with_input = attributes.with_input
    edited = records.edited

    def __init__(
        self,
        roots: Attribute | Sequence[Attribute] = (),
        *,
        name: str = "",
        description: str = "",
        linking: bool = False,
        alternatives: Iterable[tuple[str, Mapping[str, Value]]] = (),
    ) -> None:
        nodes = assemble([roots] if isinstance(roots, Attribute) else roots, linking=linking)
        linked = [node for node in nodes if node.link is not None]
        inputs = tuple([node for node in nodes if node.is_input])
        vars(self).update(
            name=name,
            description=description,
            nodes=nodes,
            linking=linking or bool(linked),
            roots=tuple([node for node in nodes if node.parent is None]),
            inputs=inputs,
            position={node.index: position for position, node in enumerate(inputs)},
            alternatives=tuple(alternatives),
            _memo={},
        )
        if linked:
            _ = self.order  # Links may form a cycle, which is refused now.

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {len(self.inputs)} inputs, {len(self.order) - len(self.inputs)} aggregates>"

    def __setattr__(self, name: str, value: object) -> None:
        if name in _FIXED:
            raise AttributeError(
                f'The "{name}" of a model cannot be replaced. Edits such as with_rule give a new model.'
            )
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_memo": {}}

    def memo(self, key: Hashable, build: Callable[[], _T]) -> _T:
        """What ``build`` derives from this model, kept for the questions that follow."""
        value: _T | None = self._memo.pop(key, None)
        if value is None:
            value = build()
            for stale in list(self._memo)[:-_MEMO_SIZE]:
                self._memo.pop(stale, None)
        self._memo[key] = value
        return value

    @cached_property
    def order(self) -> tuple[Node, ...]:
        """The nodes that are not links, each after its arguments."""
        graph = {node.index: node.arguments for node in self.nodes if node.link is None}
        try:
            return tuple(self.nodes[index] for index in TopologicalSorter(graph).static_order())
        except CycleError as error:
            cycle = " → ".join(f'"{self.nodes[index].name}"' for index in error.args[1])
            raise InputError(f"The links form a cycle: {cycle}. Rename one of the linked leaves.") from None

    @cached_property
    def _spellings(self) -> tuple[NameIndex, list[list[Node]]]:
        meanings: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            if node.link is None and node.name != node.written_name.strip():
                meanings[node.written_name.strip()].append(node)
        meanings.update({node.name: [node] for node in self.nodes if node.link is None})
        return NameIndex(list(meanings)), list(meanings.values())

    def matches(self, name: str) -> list[Node]:
        """Every attribute that ``name`` could mean."""
        index, meanings = self._spellings
        found = [node for spelling in index.matches(name) for node in meanings[spelling]]
        return found or [node for node in self._by_path.get(name.strip(), ()) if node.link is None]

    @cached_property
    def _by_path(self) -> dict[str, list[Node]]:
        labels = zip(sure_labels(self.nodes), self.nodes, strict=True)
        return {label: [node] for label, node in labels if not label[:1].isalnum()}

    def find(self, name: str) -> Node:
        """The one attribute that ``name`` means."""
        found = self.matches(name)
        if not found:
            self._spellings[0].find(name, problem="is not an attribute of this model", choices="attributes")
        if len(found) > 1:
            options = listing(f'"{node.name}"' for node in found)
            raise InputError(f'"{name}" could mean several attributes. Write one of: {options}.')
        return found[0]

    def find_input(self, name: str) -> Node:
        """The one input that ``name`` means."""
        node = self.find(name)
        if not node.is_input:
            raise InputError(f'"{node.name}" is an aggregate, which follows from its inputs. Name an input.')
        return node

    def cone(self, *tops: Node) -> tuple[Node, ...]:
        """``tops`` and all that they depend on, each after its arguments."""
        inside = {top.index for top in tops}
        for node in reversed(self.order):
            if node.index in inside:
                inside.update(node.arguments)
        return tuple(node for node in self.order if node.index in inside)

    def inputs_of(self, *tops: Node) -> tuple[Node, ...]:
        """The inputs that ``tops`` depend on, in file order."""
        return tuple(sorted((node for node in self.cone(*tops) if node.is_input), key=lambda node: node.index))

    @cached_property
    def faults(self) -> Mapping[int, Node]:
        """For each node that can have no value, the unfinished attribute to blame."""
        blame: dict[int, Node] = {}
        for node in self.order:
            below = next((blame[argument] for argument in node.arguments if argument in blame), None)
            if below is not None or node.fault:
                blame[node.index] = below or node
        return blame

    def require_complete(self, node: Node) -> None:
        """Refuse a question about an attribute that depends on an unfinished part."""
        if culprit := self.faults.get(node.index):
            through = "" if culprit is node else f' depends on "{culprit.name}", which'
            raise InputError(f'"{node.name}"{through} {culprit.fault}. Finish it, or choose another goal.')

    @cached_property
    def default_goal(self) -> Node | None:
        """The one root that depends on every input in use, if there is exactly one."""
        roots = [root for root in self.roots if root.children]
        in_use = len(self.inputs_of(*roots))
        complete = [root for root in roots if len(self.inputs_of(root)) == in_use]
        return complete[0] if len(complete) == 1 else None

    def goal(self, name: str | None = None) -> Node:
        """The finished aggregate of this name, or the default goal."""
        node = self.default_goal if name is None else self.find(name)
        if node is None:
            roots = listing(f'"{root.name}"' for root in self.roots if root.children)
            if not roots:
                raise InputError("This model has no aggregate to serve as a goal. Add one.")
            raise InputError(
                f"This model has no single goal. Choose one with {setting('goal')}. Its roots are: {roots}."
            )
        if not node.children:
            raise InputError(f'"{node.name}" is an input. Name an aggregate.')
        self.require_complete(node)
        return node
