"""What can be done to each input, and what it weighs.

A plan first applies its actions, which *shift* some inputs. Each input then has *options*: a direct move to any
of its values, or, in the last place, ``STAY``.
"""

import copy
import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tiltpoint.model.alternatives import Alternatives
from tiltpoint.problem.moves import Mask, Moves, Shift
from tiltpoint.problem.weighing import Numbers, Weighing

Whole = int | NDArray[np.intp]

STAY = -1
MAX_ACTION_SETS = 1024
"""The most sets of actions that are tried one by one, before the solver takes over."""


class ActionSet(NamedTuple):
    """A set of actions that can go together."""

    actions: tuple[int, ...]
    weight: float
    shifts: Mapping[int, Shift]


class InputPrices(NamedTuple):
    """One input's options, for each of several starts."""

    prices: Numbers
    """Starts by values: the dearest that the direct move can be; infinite where it is ruled out."""
    overshoot: Numbers
    stays: Mask
    """For each start: whether the input may be left where the actions put it."""


class PriceList:
    """The weights of the options of the inputs at ``positions``. All other inputs stay."""

    def __init__(self, moves: Moves, positions: Sequence[int]) -> None:
        self.moves, self.positions = moves, positions
        sizes = np.ones(len(moves.scales), np.intp)
        sizes[list(positions)] = [len(moves.scales[position]) for position in positions]
        self.width = int(sizes.max()) + 1
        self.first = np.cumsum(sizes) - sizes
        """Each input's first row in ``table``."""
        self.last = sizes - 1
        self._prices = np.full((sizes.sum(), self.width - 1), math.inf)
        self._overshoot = np.zeros_like(self._prices)
        self._uneven = set()
        alike: dict[tuple[object, ...], tuple[InputPrices, bool]] = {}
        for position in positions:
            size, scale = int(sizes[position]), moves.scales[position]
            key = scale.ordered, moves.prices[position].tobytes(), moves.permitted[position].tobytes()
            if key not in alike:
                alike[key] = self.prices_of(position, np.eye(size, dtype=bool)), self._is_uneven(position)
            offer, uneven = alike[key]
            own = np.s_[self.first[position] : self.first[position] + size, :size]
            self._prices[own], self._overshoot[own] = offer.prices, offer.overshoot
            if uneven:
                self._uneven.add(position)
        self._fit({})

    def with_costs(self, step_costs: Mapping[int, Numbers]) -> Self:
        """This price_list, weighed so that it also fits alternatives' own costs per step."""
        own = {p: costs[np.isfinite(costs)] for p, costs in step_costs.items() if self.last[p]}
        if not any(map(len, own.values())):
            return self
        price_list = copy.copy(self)
        price_list._fit(own)
        return price_list

    def _fit(self, own: Mapping[int, Numbers]) -> None:
        moves = self.moves
        tables = [moves.prices[position] for position in self.positions]
        actions = np.array([action.cost for action in moves.actions])
        offered = actions[actions < math.inf]
        offered = abs(offered)
        dearest = sum(table[table < math.inf].max() for table in tables) + offered.sum()
        dearest += sum(costs.max(initial=0) * self.last[position] for position, costs in own.items())
        uneven = self._uneven.union(p for p, costs in own.items() if moves.scenario.one_sided or (costs == 0).any())
        with moves.scenario.at("cost"):
            self.weighing = Weighing.fit(
                np.concatenate([offered, *own.values(), *(table.ravel() for table in tables)]),
                dearest,
                len(self.positions) + len(offered),
                sum(int(self.last[position]) for position in uneven),
            )
        self.table = self.weigh(InputPrices(self._prices, self._overshoot, np.ones(len(self._prices), bool)))
        """Option weights for each input and each known start, without actions or costs of one's own."""
        self.action_sets = ActionSets(moves, self.weighing.weigh(actions))

    def weigh(self, offer: InputPrices) -> Numbers:
        """Starts by options."""
        weights = np.full((len(offer.prices), self.width), math.inf)
        weights[:, : offer.prices.shape[1]] = self.weighing.weigh(offer.prices, offer.overshoot)
        weights[offer.stays, STAY] = 0
        return weights

    def prices_of(
        self, position: int, starts: Mask, shift: Shift | None = None, step_cost: float | None = None
    ) -> InputPrices:
        """``starts`` holds, in each row, the values that the input may have today."""
        values = np.arange(starts.shape[1])
        shifted = values if shift is None else np.array(shift)
        limits = self.moves.limits(position, step_cost)
        each = np.where(limits, self.moves.direct(position, step_cost)[shifted], math.inf)
        prices = np.where(starts[:, :, None], each, 0).max(axis=1)
        low, high = np.where(starts, shifted, len(values)).min(axis=1), np.where(starts, shifted, 0).max(axis=1)
        prices[(low == high)[:, None] & (values == low[:, None])] = math.inf
        shorter = self.on_the_way(position, low[:, None, None], high[:, None, None], values[:, None])
        same = (prices[:, :, None] == prices[:, None, :]) & (values[:, None] != values)
        overshoot = np.where(prices < math.inf, (shorter & same).sum(axis=1), 0.0)
        return InputPrices(prices, overshoot, (limits[values, shifted] | ~starts).all(axis=1))

    def by_kind(
        self, position: int, shift: Shift | None, alternatives: Alternatives
    ) -> tuple[Numbers, NDArray[np.integer]]:
        """One input's options for each kind of row, and each row's kind: its start, and its own cost if any."""
        size = int(self.last[position]) + 1
        known = np.eye(size, dtype=bool)
        starts = alternatives.values[position]
        if position not in alternatives.step_costs:
            plain = self.table[self.first[position] :][:size]
            return plain if shift is None else self.weigh(self.prices_of(position, known, shift)), starts
        costs, kinds = np.unique(alternatives.step_costs[position], return_inverse=True)
        # Any positive cost per step scales the prices at cost 1; only the other three differ in nature.
        kinds_of_cost = [self.prices_of(position, known, shift, cost) for cost in (1, None, 0, math.inf)]
        nature = np.select([np.isnan(costs), costs == 0, costs == math.inf], [1, 2, 3])
        prices, overshoot, stays = (np.array(part)[nature] for part in zip(*kinds_of_cost, strict=True))
        prices *= np.where(nature == 0, costs, 1)[:, None, None]
        offer = InputPrices(prices.reshape(-1, size), overshoot.reshape(-1, size), stays.ravel())
        return self.weigh(offer), kinds * size + starts

    def on_the_way(self, position: int, low: Whole, high: Whole, value: Whole) -> Mask:
        """The moves that pass through or end at ``value``, from anywhere between ``low`` and ``high``."""
        scale = self.moves.scales[position]
        ends = np.arange(len(scale))
        passing = ((high <= value) & (value < ends)) | ((ends < value) & (value <= low))
        return np.where(ends == value, True, passing & scale.ordered)

    def _is_uneven(self, position: int) -> bool:
        """Whether going further is ever no dearer."""
        prices = self.moves.prices[position]
        values = np.arange(len(prices))
        start, nearer = values[:, None, None], values[:, None]
        further = self.on_the_way(position, start, start, nearer) & (nearer != values) & (nearer != start)
        return bool((further & (prices[:, None, :] <= prices[:, :, None]) & (prices[:, None, :] < math.inf)).any())


def counting_only(weights: Numbers) -> Numbers:
    """The same options, with every move weighing 1."""
    return np.where(weights < math.inf, np.sign(weights), weights)


class ActionSets:
    """The lightest sets of actions, from none up, given each action's weight."""

    def __init__(self, moves: Moves, weights: Numbers) -> None:
        self.weights: list[float] = weights.tolist()
        subsets = list(islice(self._subsets(moves.max_changes), MAX_ACTION_SETS + 1))
        self.beyond = subsets.pop()[0] if len(subsets) > MAX_ACTION_SETS else math.inf
        """Sets that are not listed weigh at least this."""
        self.listed = [
            ActionSet(actions, weight, shifts)
            for weight, actions in subsets
            if (shifts := moves.shifts(actions)) is not None
        ]

    def _subsets(self, most: int | None) -> Iterator[tuple[float, tuple[int, ...]]]:
        ranked = sorted((weight, action) for action, weight in enumerate(self.weights) if weight < math.inf)
        queue: list[tuple[float, tuple[int, ...]]] = [(0, ())]
        while queue:
            weight, places = heapq.heappop(queue)
            yield weight, tuple(sorted(ranked[place][1] for place in places))
            # Each subset arises once: by adding the next action, or by putting it in place of the last.
            following = places[-1] + 1 if places else 0
            if following < len(ranked):
                if most is None or len(places) < most:
                    heapq.heappush(queue, (weight + ranked[following][0], (*places, following)))
                if places:
                    swapped = weight - ranked[places[-1]][0] + ranked[following][0]
                    heapq.heappush(queue, (swapped, (*places[:-1], following)))
