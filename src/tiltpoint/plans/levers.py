"""The single changes that, on their own, take rows to the target."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from tiltpoint.base.clock import Clock
from tiltpoint.base.progress import Progress
from tiltpoint.engine.evaluate.lookup import lookup
from tiltpoint.engine.search.batches import Plans
from tiltpoint.engine.search.checks import Checks
from tiltpoint.plans.answers import Answers, Lift
from tiltpoint.plans.planner import Effort
from tiltpoint.problem.check import meets
from tiltpoint.problem.menu import Menu
from tiltpoint.problem.options import Choice
from tiltpoint.problem.price_list import STAY, WAYS, option_of
from tiltpoint.problem.question import Question
from tiltpoint.problem.weighing import Numbers

_BLOCK = 32_768


def count_lifts(answers: Answers, effort: Effort, progress: Progress) -> Counter[Lift]:
    """Tries each single change on each row that has a plan. A row goes towards a value only as far as it must."""
    question = answers.question
    lifts: Counter[Lift] = Counter()
    waiting = np.flatnonzero(np.array([bool(advice.plans) for advice in answers.kinds], bool)[answers.kind])
    for begin in range(0, len(waiting), _BLOCK):
        progress(begin, len(waiting))
        menu = Menu(question.price_list, answers.alternatives.take(waiting[begin : begin + _BLOCK], named=False))
        trying = _Trying(question, menu, Clock(math.inf, effort.check))
        for lever, to, needed, weights in trying.levers():
            for weight, count in zip(*np.unique(weights[weights < math.inf], return_counts=True), strict=True):
                lifts[Lift(lever, to, menu.weighing.cost(weight), needed)] += int(count)
    return lifts


class _Trying:
    """Gives a change's weight in each row of a menu; infinite where it does not work."""

    def __init__(self, question: Question, menu: Menu, clock: Clock) -> None:
        self._question, self._menu, self._clock, self._checks = question, menu, clock, Checks(question, menu, clock)
        self._lookup = lookup(question.model, *question.kept)
        self._starts = menu.extreme(np.arange(len(menu)), high=question.target.downward)
        self._today = self._lookup.columns(self._starts) if self._lookup.crisp else None

    def levers(self) -> Iterator[tuple[str, str | None, bool, Numbers]]:
        """Each name and value, for the rows that must go all the way and for those that stop short."""
        moves = self._menu.moves
        for number, action in enumerate(moves.actions):
            yield action.name, None, True, self._action(number)
        for position in self._question.positions:
            weights = self._direct(position)
            for value, name in enumerate(moves.scales[position].values if weights else ()):
                for whole, own in enumerate(self._towards(position, value, weights)):
                    yield moves.names[position], name, bool(whole), own

    def _action(self, number: int) -> Numbers:
        menu, shifts = self._menu, self._menu.moves.shifts([number])
        if shifts is None:
            return np.full(len(menu), math.inf)
        weights = menu.action_weights[number].copy()
        for position, shift in shifts.items():
            kinds, codes = np.unique(menu.kinds[position], return_inverse=True)
            weights += menu.weights(menu.starts.take(kinds), np.tile(shift, (len(kinds), 1)))[codes, STAY]
        return self._where_working(weights, Choice((number,), shifts))

    def _direct(self, position: int) -> dict[int, Numbers]:
        """By option, for those that work in some row."""
        table, kinds = self._menu.table, self._menu.kinds[position]
        offered = np.flatnonzero((table[self._menu.starts.positions == position, :STAY] < math.inf).any(axis=0))
        each = {o: self._where_working(table[:, o].take(kinds), Choice(moves={position: o})) for o in offered.tolist()}
        return {option: weights for option, weights in each.items() if weights.min() < math.inf}

    def _towards(self, position: int, value: int, weights: dict[int, Numbers]) -> tuple[Numbers, Numbers]:
        """The lightest working move on the way to ``value``, where that stops short of it and where it does not."""
        menu, price_list = self._menu, self._menu.price_list
        shorter, whole = np.full((2, len(menu)), math.inf)
        for option, own in weights.items():
            near, far = price_list.ends[option].astype(np.intp), price_list.ends[option_of(value)]
            passing = (near - price_list.values) * (far - near) >= 0 if price_list.ordered[position] else near == far
            on_the_way = (passing | (menu.starts.chances == 0)).all(axis=1).take(menu.kinds[position])
            best = whole if option // len(WAYS) == value else shorter
            np.minimum(best, own, out=best, where=on_the_way)
        return np.where(shorter <= whole, shorter, math.inf), np.where(whole < shorter, whole, math.inf)

    def _where_working(self, weights: Numbers, choice: Choice) -> Numbers:
        self._clock.check()
        menu, model, conditions = self._menu, self._question.model, self._question.conditions
        working = weights < math.inf
        if self._today is not None:
            moved = {}
            for position in choice.touched:
                goes = [choice.end(position, start) for start in range(len(menu.moves.scales[position]))]
                moved[model.inputs[position].index] = np.array(goes, np.uint8).take(self._starts[position])
            working &= meets(conditions, self._today, self._lookup.amended(self._today, moved))
        if (menu.moves.forbidden or not self._checks.certain) and working.any():
            plans = Plans.idle(menu, np.flatnonzero(working))
            plans.put(slice(None), choice)
            working[plans.rows[self._checks.forbidden(plans) >= 0]] = False
            working[plans.rows[self._checks.failing(plans)[0]]] = False
        return np.where(working, weights, math.inf)
