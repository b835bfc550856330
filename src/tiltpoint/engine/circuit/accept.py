"""A question's circuits, and which of their roots it accepts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tiltpoint.engine.circuit.compile import compiled
from tiltpoint.engine.circuit.joins import Indices
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.question import Question


def circuit_of(question: Question) -> Circuit | None:
    return compiled(question.model, question.kept, question.extra)


def accepted(
    question: Question, circuit: Circuit, today: Sequence[int] | NDArray[np.uint8], actions: int | Indices
) -> Mask:
    """Which roots meet the conditions, given the kept attributes' values ``today`` and the number of ``actions``.

    Where ``today`` has a second axis, of alternatives, they come first in the result.
    """
    masks = [
        accepts.take(outcomes, 1)[now]
        for accepts, outcomes, now in zip(question.conditions.values(), circuit.outcomes, today, strict=False)
    ]
    fine: Mask = masks[0] if len(masks) == 1 else np.all(masks, axis=0)
    if len(circuit.outcomes) > len(masks):
        assert question.moves.max_changes is not None
        fine = fine & (circuit.outcomes[-1] <= question.moves.max_changes - actions)
    return fine
