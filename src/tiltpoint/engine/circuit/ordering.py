"""Choosing the order in which factors are joined.

Factors are known here by their scopes alone. A join's work is taken to be the product of the sizes of all the
variables in it, which the rules then thin out.
"""

import heapq
import math
import random
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from tiltpoint.base.progress import checkpoint

JoinOrder = list[tuple[int, int]]
"""Pairs of factors to join. The result of each takes the next free number."""

_HEAT = 0.3
_RESTARTS = 6
_MOVES = 50_000
_SMALL_WORK = 1000
"""Joins of about this size or less, as in any tree, are not worth reordering."""
_MAX_ANNEALED = 5000
_WARMTH = 0.15
"""The heat for an order that is nearly right already."""
_SWEEPS = 5
_WORK_PER_MOVE = 200


def orders(scopes: Sequence[Collection[int]], sizes: Mapping[int, int], kept: Collection[int]) -> list[JoinOrder]:
    """Orders worth trying, the most promising first. The same scopes always give the same orders."""
    first, work = _greedy(scopes, sizes, kept, None)
    if work <= _SMALL_WORK * len(first) or len(sizes) > _MAX_ANNEALED or not first:
        return [first]
    rng = random.Random(0)
    # Ordering should take no longer than the joins that it speeds up.
    moves = min(work // 20, _RESTARTS * _MOVES)
    trees = []
    for restart in range(max(1, moves // _MOVES)):
        tree = _Tree(_greedy(scopes, sizes, kept, rng)[0] if restart else first, scopes, sizes, kept)
        tree.anneal(min(moves, _MOVES) // len(first), rng)
        trees.append(tree)
    return [tree.order() for tree in sorted(trees, key=_Tree.work)]


def adapted(
    order: JoinOrder, scopes: Sequence[Collection[int]], sizes: Mapping[int, int], kept: Collection[int]
) -> JoinOrder:
    """``order``, which suited these scopes when their variables had other sizes, improved for one use."""
    tree, rng, moves = _Tree(order, scopes, sizes, kept), random.Random(0), 0
    while order and moves < min(tree.work() / _WORK_PER_MOVE, _MOVES):
        tree.anneal(_SWEEPS, rng, _WARMTH)
        moves += _SWEEPS * len(order)
    return tree.order()


def _greedy(
    scopes: Sequence[Collection[int]], sizes: Mapping[int, int], kept: Collection[int], rng: random.Random | None
) -> tuple[JoinOrder, int]:
    """An order and its work: nested scopes first, then whichever pair shrinks most, with noise from ``rng``."""
    live = {number: frozenset(scope) for number, scope in enumerate(scopes)}
    holders: dict[int, set[int]] = defaultdict(set)
    for number, scope in live.items():
        for variable in scope:
            holders[variable].add(number)

    def size(scope: Collection[int]) -> int:
        return math.prod(sizes[variable] for variable in scope)

    def output(left: int, right: int) -> frozenset[int]:
        done = (v for v in live[left] & live[right] if len(holders[v]) == 2 and v not in kept)
        return (live[left] | live[right]).difference(done)

    queue: list[tuple[int, float, int, int]] = []

    def offer(new: int) -> None:
        for old in sorted({other for variable in live[new] for other in holders[variable] if other < new}):
            small, large = sorted((live[old], live[new]), key=len)
            after = output(old, new)
            if small <= large:
                heapq.heappush(queue, (0, math.log(size(after)) - math.log(size(large)), old, new))
            else:
                growth = math.log(size(after)) - math.log(size(small) + size(large))
                heapq.heappush(queue, (1, growth + (rng.gauss(0, 0.3) if rng else 0), old, new))

    for number in live:
        offer(number)
    order: JoinOrder = []
    work = 0
    while len(live) > 1:
        left, right = heapq.heappop(queue)[2:] if queue else list(live)[:2]
        if left in live and right in live:
            new = len(scopes) + len(order)
            order.append((left, right))
            work += size(live[left] | live[right])
            live[new] = output(left, right)
            for old in (left, right):
                for variable in live.pop(old):
                    holders[variable].remove(old)
            for variable in live[new]:
                holders[variable].add(new)
            offer(new)
    return order, work


class _Tree:
    """An order as a tree that rotations can improve. Scopes are bit masks."""

    def __init__(
        self, order: JoinOrder, scopes: Sequence[Collection[int]], sizes: Mapping[int, int], kept: Collection[int]
    ) -> None:
        bit = {variable: 1 << place for place, variable in enumerate(sizes)}
        self._leaves = len(scopes)
        self._pairs = {self._leaves + number: pair for number, pair in enumerate(order)}
        by_size: dict[int, int] = defaultdict(int)
        for variable, size in sizes.items():
            by_size[size] |= bit[variable]
        self._by_size = [(math.log(size), mask) for size, mask in by_size.items()]
        self._known: dict[int, float] = {}
        below = [sum(bit[variable] for variable in scope) for scope in scopes]
        for left, right in order:
            below.append(below[left] | below[right])
        outside = {len(below) - 1: sum(bit[variable] for variable in kept)}
        for number, (left, right) in reversed(self._pairs.items()):
            outside[left], outside[right] = outside[number] | below[right], outside[number] | below[left]
        self._scopes = [mask & outside[number] for number, mask in enumerate(below)]

    def _work(self, mask: int) -> float:
        work = self._known.get(mask)
        if work is None:
            logarithm = sum([log * (mask & same).bit_count() for log, same in self._by_size])
            work = self._known[mask] = math.exp(min(logarithm, 600))
        return work

    def work(self) -> float:
        return sum(self._work(self._scopes[left] | self._scopes[right]) for left, right in self._pairs.values())

    def anneal(self, sweeps: int, rng: random.Random, hottest: float = _HEAT) -> None:
        """Turn ((a, b), c) into ((a, c), b) where that saves work, and at first sometimes where it does not."""
        pairs, scopes, work, draw = self._pairs, self._scopes, self._work, rng.random
        for sweep in range(sweeps):
            checkpoint()
            heat = hottest * (1 - sweep / sweeps)
            for top, (inner, c) in pairs.items():
                if inner not in pairs or (c in pairs and draw() < 0.5):
                    inner, c = c, inner
                    if inner not in pairs:
                        continue
                a, b = pairs[inner] if draw() < 0.5 else pairs[inner][::-1]
                joined = scopes[a] | scopes[c]
                scope = joined & (scopes[b] | scopes[top])
                before = work(scopes[a] | scopes[b]) + work(scopes[inner] | scopes[c])
                after = work(joined) + work(scope | scopes[b])
                if after <= before or after * draw() ** heat < before:
                    pairs[inner], pairs[top], scopes[inner] = (a, c), (inner, b), scope

    def order(self) -> JoinOrder:
        tops = [max(self._pairs)] if self._pairs else []
        for top in tops:
            tops.extend(child for child in self._pairs[top] if child in self._pairs)
        number = {top: self._leaves + place for place, top in enumerate(reversed(tops))}
        return [(number.get(a, a), number.get(b, b)) for a, b in (self._pairs[top] for top in reversed(tops))]
