"""The analyses, by names. Every result is a frozen dataclass that ``dataclasses.asdict`` makes ready for JSON."""

from collections.abc import Mapping, Sequence

from tiltpoint.analyses import alternatives
from tiltpoint.analyses import sensitivity as chance
from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.engine.evaluate.evaluator import evaluator_of_all
from tiltpoint.engine.evaluate.methods import Method
from tiltpoint.model.alternatives import Alternative, encode
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Value
from tiltpoint.model.model import Model
from tiltpoint.plans import extremes


def plus_minus(
    model: Model,
    alternative: Mapping[str, Value],
    *,
    goal: str | None = None,
    steps: int | None = None,
    method: Method = "set",
    like_dexi: bool = False,
) -> alternatives.PlusMinus:
    """The goal's outcome with each input changed alone, by at most ``steps`` along an ordered scale."""
    top = model.goal(goal)
    start = _encode(model, top, alternative)
    return alternatives.plus_minus(model, top, start, steps=steps, method=method, like_dexi=like_dexi)


def selective_explanation(
    model: Model, alternative: Mapping[str, Value], *, goal: str | None = None, like_dexi: bool = False
) -> alternatives.Points:
    """An alternative's weak and strong points: the attributes whose values the model marks as bad or good.

    In a model that marks none, the two ends of each ordered scale count as bad and good.
    """
    top = model.goal(goal)
    return alternatives.selective_explanation(model, top, _encode(model, top, alternative), like_dexi=like_dexi)


def compare(
    model: Model,
    base: Mapping[str, Value],
    others: Mapping[str, Value] | Sequence[Mapping[str, Value]],
    *,
    goal: str | None = None,
    like_dexi: bool = False,
) -> tuple[alternatives.Compared, ...]:
    """How one or more ``others`` stand to ``base`` in each attribute that the goal depends on, in tree order."""
    top = model.goal(goal)
    rest = [_encode(model, top, other) for other in ([others] if isinstance(others, Mapping) else others)]
    return alternatives.compare(model, top, _encode(model, top, base), rest, like_dexi=like_dexi)


def distribution(
    model: Model, *, goal: str | None = None, given: Mapping[str, Value] | None = None
) -> tuple[chance.Distribution, ...]:
    """The exact chance of each value of the goal and of each aggregate below it.

    Inputs are independent, with all their values equally likely, except that those in ``given`` have the value,
    set or distribution given there.
    """
    top = model.goal(goal)
    return chance.distribution(model, top, _open(model, given))


def sensitivity(
    model: Model,
    *,
    goal: str | None = None,
    given: Mapping[str, Value] | None = None,
    total: bool = True,
    progress: Progress | None = None,
) -> chance.Sensitivity:
    """Exact first-order and ``total`` Sobol indices of the goal's position on its scale.

    Inputs vary as for ``distribution``. With links, total indices take one pass over the rules for each input.
    """
    return chance.sensitivity(model, model.goal(goal), _open(model, given), total=total, progress=progress)


def worst_best(
    model: Model, *, goal: str | None = None, given: Mapping[str, Value] | None = None, count: int = 1
) -> extremes.Extremes:
    """Up to ``count`` alternatives with the worst inputs that still give the best outcome. ``given`` inputs stay."""
    return _extremes(model, goal, given, count, best=True)


def best_worst(
    model: Model, *, goal: str | None = None, given: Mapping[str, Value] | None = None, count: int = 1
) -> extremes.Extremes:
    """Up to ``count`` alternatives with the best inputs that still give the worst outcome. ``given`` inputs stay."""
    return _extremes(model, goal, given, count, best=False)


def _extremes(
    model: Model, goal: str | None, given: Mapping[str, Value] | None, count: int, *, best: bool
) -> extremes.Extremes:
    from tiltpoint.plans.reach import reach

    if count < 1:
        raise InputError(f"The number of alternatives must be 1 or more, not {count}.")
    return extremes.extremes(
        model,
        model.goal(goal),
        _by_input(model, given),
        lambda start, scenario: reach(model, start, scenario=scenario, plans=count),
        best=best,
    )


def _encode(model: Model, goal: Node, alternative: Mapping[str, Value]) -> Alternative:
    return encode(model, alternative, evaluator_of_all(model, goal.name, "set", False).needed)


def _by_input(model: Model, given: Mapping[str, Value] | None) -> dict[str, Value]:
    """An input that is left out varies freely, so a misspelt one must not pass unnoticed."""
    found = {}
    for name, value in (given or {}).items():
        node = model.find(name)
        if not node.is_input:
            raise InputError(f'"{node.name}" is an aggregate. Give values for inputs only.')
        if node.name in found:
            raise InputError(f'"{node.name}" is given twice. Keep one.')
        found[node.name] = value
    return found


def _open(model: Model, given: Mapping[str, Value] | None) -> Alternative:
    return encode(model, dict.fromkeys(node.name for node in model.inputs) | _by_input(model, given), ())
