"""Branching on actions, to find the sets of them that may be worth taking.

A node has *taken* some actions, and left some *open*. It stands for every set that adds open ones to those taken.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from tiltpoint.engine.circuit.joins import Indices
from tiltpoint.engine.circuit.passes import Circuit
from tiltpoint.engine.search.batches import Batch, Cases, distinct, places
from tiltpoint.engine.search.checks import Checks
from tiltpoint.engine.search.sharing import Sharing
from tiltpoint.model.rules import VAGUE
from tiltpoint.problem.moves import Mask
from tiltpoint.problem.weighing import Numbers

MAX_CELLS = 60_000_000
"""Open nodes times parts. Past this, the entry with the most nodes is given up."""
_WARM_UP = 2
"""Rounds that only improve the shares, before the first branching."""
_PULL = 1
"""How much the share of a part grows when it is bought."""
_CASES, _NEW = 32, 4
"""How many cases an entry keeps, and how many it takes in at a time."""
_NODES_EACH = 8
"""How many nodes of each entry a round takes, on average."""


@dataclass(eq=False)
class _Nodes(Batch):
    entries: Indices
    taken: Mask
    open: Mask
    fresh: Mask
    """Whether the set that is taken has yet to be offered."""
    shares: Numbers


class ActionTree:
    """For the entries of a ``Branching``, each with its row and a case in which its plans must work."""

    def __init__(self, checks: Checks, circuit: Circuit, rows: Indices, cases: Cases, *, further: bool) -> None:
        menu = checks.menu
        self._menu, self._checks, self._rows, self._further = menu, checks, rows, further
        self._sharing = sharing = Sharing(checks.question, circuit, menu, checks.clock)
        self.direct = sharing.direct
        """Whether any input can move without an action."""
        self._room = 1 if checks.certain else _CASES
        self._cases, self._learned = cases[np.arange(len(rows)).repeat(self._room)], np.zeros(len(rows), np.intp)
        """Entry by entry: its first case, then the latest in which its plans have failed."""
        self._needs, self._clashes = (table.astype(np.float32) for table in (menu.moves.needs, menu.moves.clashes))
        self._related = self._needs.sum() > len(self._needs) or self._clashes.any()
        weights = menu.action_weights.T[rows]
        offered = (weights == math.inf) @ self._needs.T == 0
        self._weights = np.where(offered, weights, 0)
        shares = sharing.first_shares(cases.inputs.T.astype(np.intp)).T.copy()
        each = np.arange(len(rows))
        self._nodes = _Nodes(each, np.zeros_like(offered), offered, np.ones(len(rows), bool), shares)
        self._bounds = np.minimum(self._weights, 0).sum(axis=1)
        """For each place in ``_nodes``; infinite where it is free."""
        self._slack = 1 - 200 * np.finfo(sharing.number).eps
        self._excluded: list[list[int]] = []
        self._offered: list[tuple[Indices, Mask, Numbers]] = []
        self._round = 0

    def bounds(self) -> Numbers:
        """For each entry: no set that is still to be offered has a lighter plan."""
        bounds = np.full(len(self._rows), math.inf)
        np.minimum.at(bounds, self._nodes.entries, self._bounds)
        return bounds

    def offered(self) -> tuple[Indices, Mask, Numbers] | None:
        """The sets found since last time: their entries, their actions, and bounds on their plans."""
        parts, self._offered = [part for part in self._offered if len(part[0])], []
        if not parts:
            return None
        entries, actions, bounds = map(np.concatenate, zip(*parts, strict=True))
        return entries, actions, bounds

    def exclude(self, actions: Collection[int]) -> None:
        """No set that holds all of these is wanted."""
        self._excluded.append(list(actions))

    def learn(self, entries: Indices, cases: Cases) -> None:
        """Plans of these entries have failed in these cases."""
        new = np.sort(distinct(entries, cases.inputs)[1])
        new = new[np.argsort(entries[new], kind="stable")]
        new = new[places(entries[new]) < _NEW]
        slots = 1 + (self._learned[entries[new]] + places(entries[new])) % (self._room - 1)
        self._cases[entries[new] * self._room + slots] = cases[new]
        np.add.at(self._learned, entries[new], 1)

    def grow(self, cutoffs: Numbers, given_up: Mask) -> bool:
        """Bound and branch the most promising nodes, if any could match their entry's cutoff."""
        entries = self._nodes.entries
        within = self._bounds <= cutoffs[entries]
        live = np.flatnonzero(within)
        if not len(live):
            return False
        if not self._further:
            self._bounds[~within] = math.inf
        if np.count_nonzero(self._bounds < math.inf) * len(self._sharing.actions) > MAX_CELLS:
            given_up[np.bincount(entries[self._bounds < math.inf]).argmax()] = True
        width = max(_NODES_EACH * int(np.count_nonzero(np.bincount(entries[live]))), min(8 * self._round, 1024))
        if len(live) > width:
            floors = self.bounds()[entries[live]]
            live = live[np.argpartition((self._bounds[live] - floors) / (abs(floors) + 1), width)[:width]]
        self._round += 1
        self._expand(live, cutoffs)
        return True

    def _expand(self, chosen: Indices, cutoffs: Numbers) -> None:
        nodes, sharing, most = self._nodes[chosen], self._sharing, self._menu.moves.max_changes
        # A case that the actions taken do not meet yet is the one that shows which others are needed.
        asked = np.flatnonzero((self._learned[nodes.entries] > 0) | (nodes.fresh & (not sharing.direct)))
        failing = np.full(len(nodes), -1)
        failing[asked] = self._failing(nodes.entries[asked], nodes.taken[asked])
        turn = self._round % np.minimum(self._learned[nodes.entries] + 1, self._room)
        rows, cases = (
            self._rows[nodes.entries],
            self._cases[nodes.entries * self._room + np.where(failing < 0, turn, failing)],
        )
        weights, cutoff = self._weights[nodes.entries], cutoffs[nodes.entries]
        spent = (weights * nodes.taken).sum(axis=1)
        base = spent + (np.minimum(weights, 0) * nodes.open).sum(axis=1)
        if not self._further:
            self._close(nodes, weights > (cutoff - base)[:, None])
        if most is not None:
            nodes.open &= nodes.taken.sum(axis=1, keepdims=True) < most
        shares = np.ascontiguousarray(nodes.shares.T)

        def prices(each: Numbers) -> Numbers:
            whole = np.where(nodes.open, each, math.inf).T.astype(sharing.number, order="C")
            parts: Numbers = whole.take(sharing.actions, 0) * shares
            return parts

        more, bought = sharing.bound(rows, cases, nodes.taken, prices(np.maximum(weights, 0)))
        bounds = np.maximum(self._bounds[chosen], base + np.ceil(more * self._slack))
        if most is not None:
            changes, _ = sharing.bound(rows, cases, nodes.taken, prices(np.ones(1)), changes=True)
            bounds[nodes.taken.sum(axis=1) + changes * self._slack > most] = math.inf
        for actions in self._excluded:
            bounds[nodes.taken[:, actions].all(axis=1)] = math.inf
        paid = sharing.by_action(shares * bought).T
        nodes.shares = sharing.evened(np.maximum(shares * (1 + sharing.number(_PULL) * bought), 1e-4)).T
        wanted = nodes.open & ((paid > 0) | (weights < 0))

        alive = bounds < math.inf if self._further else bounds <= cutoff
        new = np.flatnonzero(alive & nodes.fresh & (sharing.direct | (failing < 0)))
        self._offered.append((nodes.entries[new], nodes.taken[new], bounds[new]))
        nodes.fresh[:] = False
        if not sharing.direct:
            self._guess(nodes, wanted, np.where(alive, cutoff, -math.inf))
        if self._round <= _WARM_UP:
            self._nodes[chosen], self._bounds[chosen] = nodes, np.where(alive, bounds, math.inf)
            return
        self._bounds[chosen] = math.inf
        going = np.flatnonzero(alive & nodes.open.any(axis=1))
        appeal = np.where(wanted, np.where(weights < 0, math.inf, weights), -1)
        self._branch(nodes[going], bounds[going], appeal[going])

    def _branch(self, nodes: _Nodes, bounds: Numbers, appeal: Numbers) -> None:
        """Take the dearest action that the bound wants, or rule it out. If it wants none, take each in turn."""
        trying, each = nodes.open & (appeal.max(axis=1, keepdims=True) < 0), np.arange(len(nodes))
        best = appeal.argmax(axis=1)
        trying[each, best] |= appeal[each, best] >= 0
        parents, actions = trying.nonzero()
        taking, needs = nodes[parents], self._menu.moves.needs
        self._close(taking, trying[parents] & (np.arange(len(needs)) < actions[:, None]))
        possible = np.flatnonzero(taking.open[np.arange(len(parents)), actions])
        taking.taken |= needs[actions]
        taking.open &= ~taking.taken
        self._close(taking, self._menu.moves.clashes[actions])
        taking.fresh[:] = True
        self._close(nodes, trying)
        left = np.flatnonzero(nodes.open.any(axis=1))
        self._store(_Nodes.joined([taking[possible], nodes[left]]), np.append(bounds[parents[possible]], bounds[left]))

    def _close(self, nodes: _Nodes, actions: Mask) -> None:
        """Rule out those ``actions`` that are open, and all that need them."""
        nodes.open &= (actions & nodes.open) @ self._needs.T == 0 if self._related else ~actions

    def _store(self, nodes: _Nodes, bounds: Numbers) -> None:
        while len(free := np.flatnonzero(self._bounds == math.inf)) < len(nodes):
            self._nodes = _Nodes.joined([self._nodes, self._nodes, nodes])
            self._bounds = np.append(self._bounds, np.full(len(self._nodes) - len(self._bounds), math.inf))
        self._nodes[free[: len(nodes)]], self._bounds[free[: len(nodes)]] = nodes, bounds

    def _guess(self, nodes: _Nodes, wanted: Mask, cutoff: Numbers) -> None:
        """Taking whole every action that the bound bought a part of often works, and so lowers the cutoff early."""
        sets = nodes.taken | wanted
        fine = wanted.any(axis=1)
        if self._related:
            sets = sets @ self._needs > 0
            fine &= ~((sets @ self._clashes > 0) & sets).any(axis=1)
        weights = (self._weights[nodes.entries] * sets).sum(axis=1)
        members = np.flatnonzero(fine & (weights < cutoff))
        members = members[self._failing(nodes.entries[members], sets[members]) < 0]
        members = members[np.lexsort((weights[members], nodes.entries[members]))]
        members = members[places(nodes.entries[members]) == 0]
        self._offered.append((nodes.entries[members], sets[members], weights[members]))

    def _failing(self, entries: Indices, sets: Mask) -> Indices:
        """For each set alone: the place of one of its entry's cases in which it surely fails, or -1."""
        found, counts = np.full(len(entries), -1), np.minimum(self._learned[entries] + 1, self._room)
        if len(entries):
            owners = np.arange(len(entries)).repeat(counts)
            slots = (places(owners) + self._round) % counts[owners]
            cases = self._cases[entries[owners] * self._room + slots]
            after = self._checks.kept(self._menu.applied(cases.inputs.T, sets[owners]))
            unsettled = (after == VAGUE).any(axis=0)
            fails = ~unsettled & ~self._checks.met(cases.today.T, np.where(unsettled, 0, after))
            found[owners[fails]] = slots[fails]
        return found
