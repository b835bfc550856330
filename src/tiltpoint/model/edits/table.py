"""A table of rules with an axis for each child, and the changes of shape that keep its rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tiltpoint.model.filling import Marks, derived
from tiltpoint.model.rules import Filling, Rules, count_rules, marks_of
from tiltpoint.model.scale import Scale


@dataclass(frozen=True, eq=False)
class RuleGrid:
    weights: NDArray[np.float64]
    """The last axis is the result's. A rule of zeros is open: it has yet to be derived."""
    entered: Marks
    filling: Filling

    @classmethod
    def of(cls, rules: Rules) -> Self:
        # With nothing derived there is nothing to hold.
        filling = rules.filling if rules.marks else rules.filling._replace(held=False)
        return cls(rules.weights.reshape(*rules.shape, -1), rules.entered.reshape(rules.shape), filling)

    @classmethod
    def blank(cls, arguments: Sequence[Scale], result: Scale) -> Self:
        shape = [len(scale) for scale in arguments]
        count_rules(shape)
        return cls(np.ones((*shape, len(result))), np.zeros(shape, bool), Filling())

    def rules(self) -> Rules:
        marks = marks_of(self.entered.ravel())
        filling = self.filling if marks else self.filling._replace(held=True)
        return Rules(self.entered.shape, self.weights.reshape(self.entered.size, -1), marks, filling)

    @property
    def open(self) -> Marks:
        return np.asarray(~self.weights.any(axis=-1))

    @property
    def undecided(self) -> Marks:
        return np.asarray(np.count_nonzero(self.weights, axis=-1) != 1)

    def filled(self, arguments: Sequence[Scale], result: Scale, *, anew: bool = False) -> Self:
        """Derive the rules that are open or undecided from the others or, if ``anew``, all that were not entered."""
        entered = self.entered & ~self.open
        wanted = ~entered if anew else ~entered & self.undecided
        found = derived(self.rules(), ~wanted.ravel(), arguments, result).reshape(self.weights.shape)
        return replace(self, weights=np.where(wanted[..., None], found, self.weights), entered=entered)

    def regrouped(self, axis: int, sources: Sequence[Sequence[int]]) -> tuple[Self, int]:
        """New values on one axis, each with the rules of its ``sources``; and how many rules those disagree on.

        Such a rule gets all of their results.
        """
        count_rules([self.entered.size // self.entered.shape[axis], len(sources)])
        slabs = [self.weights.take(np.array(own, np.intp), axis) for own in sources]
        weights = np.stack([slab.max(axis, initial=0) for slab in slabs], axis)
        least = np.stack([slab.min(axis, initial=np.inf) for slab in slabs], axis)
        entered = np.stack([self.entered.take(np.array(own, np.intp), axis).any(axis) for own in sources], axis)
        return replace(self, weights=weights, entered=entered), int((weights > least).any(axis=-1).sum())

    def with_axis(self, axis: int, size: int) -> Self:
        """A new child, which as yet makes no difference."""
        shares = self.filling.weights and (*self.filling.weights[:axis], 0.0, *self.filling.weights[axis:])
        grown = type(self)(
            np.expand_dims(self.weights, axis),
            np.expand_dims(self.entered, axis),
            self.filling._replace(weights=shares),
        )
        return grown.regrouped(axis, [[0]] * size)[0]

    def without_axis(self, axis: int, values: Sequence[int]) -> tuple[Self, int]:
        """``regrouped``, for a child that goes. The rules for its ``values`` stay."""
        grid, torn = self.regrouped(axis, [values])
        filling = self.filling._replace(
            weights=percentages(self.filling.weights[:axis] + self.filling.weights[axis + 1 :])
        )
        return type(self)(grid.weights.squeeze(axis), grid.entered.squeeze(axis), filling), torn

    def reordered(self, axes: Sequence[int]) -> Self:
        shares = self.filling.weights and tuple(self.filling.weights[axis] for axis in axes)
        return type(self)(
            self.weights.transpose(*axes, -1), self.entered.transpose(axes), self.filling._replace(weights=shares)
        )


def percentages(weights: Sequence[float]) -> tuple[float, ...]:
    """``weights`` scaled to add up to 100; none if all are 0."""
    return tuple(100 * weight / sum(weights) for weight in weights) if any(weights) else ()
