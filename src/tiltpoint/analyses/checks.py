"""Parts of a model that can never come into play. Random alternatives clear most, and the circuit decides the rest."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from tiltpoint.analyses.pairing import Counterparts
from tiltpoint.analyses.shifts import Shifts
from tiltpoint.analyses.tree import Finding
from tiltpoint.base.names import listing
from tiltpoint.base.progress import Progress
from tiltpoint.engine.circuit.compile import compiled
from tiltpoint.engine.evaluate.lookup import Columns, lookup
from tiltpoint.engine.evaluate.weigh import used_twice
from tiltpoint.model.attribute import Node
from tiltpoint.model.given import require_model
from tiltpoint.model.model import Model
from tiltpoint.model.rules import VAGUE

_SAMPLE = 50_000


def check(model: Model, *, goal: str | None = None, progress: Progress | None = None) -> tuple[Finding, ...]:
    """Rules that never fire, values that are never reached, and inputs that never matter, whatever the inputs are.

    Each finding is proven; what is too large to decide is of the kind "not checked". Unfinished parts are left out.

    A rule "never fires" if no inputs lead to it, and a value is "never reached" if no inputs give it. An input "never
    matters" if changing it alone never changes the goal. Links are honoured.
    """
    require_model(model)
    finished = [node for node in model.order if node.children and node.index not in model.faults]
    read = {index for node in finished for index in node.arguments}
    tops = [node for node in finished if node.index not in read] if goal is None else [model.goal(goal)]
    if not tops:
        return ()
    sizes = np.array([len(node.declared_scale or "-") for node in model.inputs])
    draws = np.random.default_rng(0).integers(sizes[:, None], size=(len(sizes), _SAMPLE), dtype=np.uint8)
    values, cone = lookup(model, *tops).columns(draws), model.cone(*tops)
    heeded, below = _heeded(cone, tops), {top: set(model.inputs_of(top)) for top in tops}
    reached: dict[int, NDArray[np.bool_]] = {}
    found: dict[int, list[Finding]] = {}
    for done, node in enumerate(cone):
        if progress is not None:
            progress(done, len(cone))
        if node.is_input:
            reached[node.index] = np.ones(len(node.scale), bool)
            above = [top for top in tops if node in below[top]]
            found[node.index] = list(_idle_input(model, node, above, draws, values, node.index in heeded))
        else:
            found[node.index] = list(_idle_rules(model, node, values, reached))
    used = {index for node in model.order for index in node.arguments}
    for node in model.inputs if goal is None else ():
        if node.index not in used:
            found[node.index] = [Finding(node.name, "never matters", "No aggregate uses it.")]
    return tuple(finding for index in sorted(found) for finding in found[index])


def _idle_rules(model: Model, node: Node, values: Columns, reached: dict[int, NDArray[np.bool_]]) -> Iterator[Finding]:
    assert node.rules is not None
    fires = reduce(np.logical_and.outer, [reached[index] for index in node.arguments]).flatten()
    if used_twice(model.cone(node)):
        columns = np.array([values[index] for index in node.arguments])
        seen = np.zeros_like(fires)
        seen[np.ravel_multi_index(tuple(columns[:, (columns != VAGUE).all(axis=0)]), node.rules.shape)] = True
        if (fires & ~seen).any():
            distinct = list(dict.fromkeys(node.arguments))
            if (circuit := compiled(model, [model.nodes[index] for index in distinct])) is None:
                yield Finding(node.name, "not checked", "It has too many links to tell whether all its rules can fire.")
            else:
                combinations = circuit.outcomes[[distinct.index(index) for index in node.arguments]]
                fires = np.isin(np.arange(len(fires)), np.ravel_multi_index(tuple(combinations), node.rules.shape))
    reached[node.index] = np.asarray(node.rules.allowed[fires].any(axis=0))
    if idle := np.flatnonzero(~fires).tolist():
        numbers = listing(str(row + 1) for row in idle)
        message = f"No inputs lead to {len(idle)} of its {len(fires)} rules: {numbers}."
        yield Finding(node.name, "never fires", message, tuple(idle))
    if never := [f'"{name}"' for name, can in zip(node.scale.values, reached[node.index], strict=True) if not can]:
        yield Finding(node.name, "never reached", f"No inputs make it {' or '.join(never)}.")


def _heeded(cone: Sequence[Node], tops: Sequence[Node]) -> set[int]:
    """The attributes with a path to the top along which no table ignores them. The others need no count."""
    heeded = {top.index for top in tops}
    for node in reversed(cone):
        if node.index in heeded and (rules := node.rules) is not None:
            results = rules.results.reshape(rules.shape)
            heeded.update(a for axis, a in enumerate(node.arguments) if not rules.crisp or np.ptp(results, axis).any())
    return heeded


def _idle_input(
    model: Model, node: Node, above: list[Node], draws: NDArray[np.uint8], values: Columns, heeded: bool
) -> Iterator[Finding]:
    for rows in (_SAMPLE // 50, _SAMPLE) if heeded else ():
        changed = draws[:, :rows].copy()
        changed[model.position[node.index]] = np.roll(changed[model.position[node.index]], 1)
        after = lookup(model, *above).columns(changed)
        for old, new in ((values[top.index][:rows], after[top.index]) for top in above):
            if ((old != new) & (old != VAGUE) & (new != VAGUE)).any():
                return
    # Set against itself, with this input drawn anew for the second, the model shows whether that can tell.
    pairing = Counterparts(model, model, {other: other for other in model.order if other is not node})
    for top in above if heeded else ():
        counter = Shifts(pairing, top, top)
        exact = counter.exact()
        shifts, sample = counter.sampled(0) if exact is None else (exact, 0)
        if any(shift.changed for shift in shifts):
            return
        if sample:
            yield Finding(
                node.name, "not checked", f"It mattered in none of {sample:,} random alternatives, but might."
            )
            return
    goals = " or ".join(f'"{top.name}"' for top in above)
    yield Finding(node.name, "never matters", f"Whatever the other inputs are, it makes no difference to {goals}.")
