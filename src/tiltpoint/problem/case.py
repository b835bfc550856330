"""One way that the unknown inputs and the interval rules can turn out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

from tiltpoint.model.alternatives import Alternative
from tiltpoint.model.model import Model
from tiltpoint.problem.options import Choice


class CrispEvaluator(Protocol):
    def one(self, inputs: Sequence[int], settle: Callable[[int, int], int]) -> list[int]:
        """Every node's value, by index. ``settle`` gives an interval rule's result, from its node's index and row."""


@dataclass(eq=False, slots=True)
class Case:
    model: Model
    inputs: list[int]
    rules: Mapping[tuple[int, int], int]
    """Results by node index and row. Other interval rules give their worst result or, if ``high``, their best."""
    high: bool

    @classmethod
    def extreme(cls, model: Model, start: Alternative, *, high: bool) -> Self:
        """The case in which all that is unknown is at its worst or, if ``high``, at its best."""
        inputs = list(start.values)
        for position in start.vague:
            if possible := start.possible(position):
                inputs[position] = (max if high else min)(possible, key=model.inputs[position].scale.ranks.__getitem__)
        return cls(model, inputs, {}, high)

    def result(self, index: int, row: int) -> int:
        """What a rule gives in this case."""
        if (index, row) in self.rules:
            return self.rules[index, row]
        node = self.model.nodes[index]
        assert node.rules is not None
        results: list[int] = node.rules.allowed[row].nonzero()[0].tolist()
        return (max if self.high else min)(results, key=node.scale.ranks.__getitem__)

    def values(self, lookup: CrispEvaluator, choice: Choice | None = None) -> list[int]:
        """Every node's value in this case, today or after ``choice``."""
        return lookup.one(self.inputs if choice is None else choice.applied(self.inputs), self.result)
