"""Which command runs which job next, and for how long: a campaign's advice, with retries and a watch on failures."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple, cast

from tiltpoint.trials.beliefs.estimates import Estimate
from tiltpoint.trials.campaigns.campaign import Campaign, Stop, Trial
from tiltpoint.trials.runs.inputs import Job
from tiltpoint.trials.runs.records import LoggedRun
from tiltpoint.trials.runs.scoreboard import RunStatus, Scoreboard
from tiltpoint.trials.terms import Cost

STRIKES = 3
"""A command that has completed nothing is set aside after failing this many jobs that others completed."""

CONFIRMATIONS = 10
"""A command is chosen only after completing this many runs, or a tenth of its later uses if that is fewer."""

_CLOSE = 0.2
"""A rival with this share of the leader's chance to be best is confirmed beside it."""
_REBUILD_GROWTH = 1.05


class RunOrder(NamedTuple):
    """A run to carry out."""

    command: str
    job: Job
    limit: float | None


@dataclass(eq=False)
class Dispatcher:
    """Hands out each pair of a command and a job until it has a run that was not cut. It runs nothing itself.

    With ``uses``, the runs are trials before that many later uses of the best command. Without, every job is to
    be done once, and each run both does a job and teaches.
    """

    board: Scoreboard
    jobs: Sequence[Job]
    _: KW_ONLY
    uses: float | None = None
    cost: float | None = None
    budget: float | None = None
    max_trials: int | None = None
    cut: bool = True

    def __post_init__(self) -> None:
        self._running: dict[Job, dict[str, RunOrder]] = {}
        self._retries = dict.fromkeys(filter(self._needs_retry, self.board.history))
        self._rebuild()

    def ask(self) -> RunOrder | None:
        """The next run, or ``None`` if there is none before more results are in."""
        if self._limit() is not None:
            return None
        # Rebuilding at every change would take quadratic time on a list with many broken instances.
        if self._stale and len(self.board) >= _REBUILD_GROWTH * self._built_at:
            self._rebuild()
        order = self._retry() or self._advice()
        if order is None and self._stale:
            self._rebuild()
            order = self._advice()
        if order is not None:
            self._running.setdefault(order.job, {})[order.command] = order
        return order

    def tell(self, run: LoggedRun) -> None:
        """Take the result of a run that ``ask`` gave."""
        board, job = self.board, run.job
        del self._running[job][run.command]
        if not self._running[job]:
            del self._running[job]
        penalty = board.penalty
        board.add(run)
        self._teach(run)
        cost = self._cost()
        self._stale |= (
            (self._penalised and board.penalty != penalty)
            or (isinstance(cost, float) and not math.isclose(cost, cast(float, self._campaign.terms.cost), rel_tol=0.2))
            or board.is_void(job)
            or (run.cut and run.command not in self._taught)
            or self._contenders() != self._taught
        )
        if job not in self._running and self._needs_retry(job):
            self._retries[job] = None

    def stop(self) -> Stop | None:
        """Why the choosing ended, once ``ask`` gives nothing and nothing runs. A job list has no reason."""
        return None if self.uses is None else self._limit() or self._campaign.stop

    def progress(self) -> tuple[int, int | None]:
        """Jobs begun out of all or, while choosing, trials run out of the most allowed."""
        if self.uses is None:
            return len(self.board.history), len(self.jobs)
        return len(self.board), self.max_trials

    def ranking(self) -> list[str]:
        """All commands, best first. One that has completed a run is ahead of all that have not."""
        aside = [command for command in self.board.commands if command not in self._taught]
        return sorted([*self._campaign.ranking(), *aside], key=lambda command: not self.board.done[command])

    def estimates(self) -> dict[str, Estimate]:
        """What is believed about each command that has been observed and not set aside."""
        if self._stale:
            self._rebuild()
        return {estimate.name: estimate for estimate in self._campaign.estimates() if estimate.observations}

    def _limit(self) -> Stop | None:
        # Counted here, as the campaign knows only charges, and no runs of the commands set aside.
        if self.budget is not None and self.board.seconds >= self.budget:
            return Stop.BUDGET
        started = len(self.board) + sum(map(len, self._running.values()))
        return Stop.MAX_TRIALS if self.max_trials is not None and started >= self.max_trials else None

    def _needs_retry(self, job: Job) -> bool:
        statuses = self.board.statuses(job)
        # A trial that times out has served its purpose; one that fails may have met a broken instance.
        wanted = bool(statuses) if self.uses is None else RunStatus.FAILED in statuses
        return wanted and RunStatus.DONE not in statuses and bool(self.board.untried(job))

    def _retry(self) -> RunOrder | None:
        while self._retries:
            job, _ = self._retries.popitem()
            if job not in self._running and self._needs_retry(job):
                command = min(self.board.untried(job), key=self.ranking().index)
                return self._announce(RunOrder(command, job, self.board.time_limit))
        return None

    def _advice(self) -> RunOrder | None:
        while (trial := self._campaign.ask()) is not None:
            job = cast(Job, trial.instance)
            fresh = job not in self.board.history and job not in self._running
            if self.uses is not None and fresh:
                trial = self._in_turn(trial)
            # The campaign takes a job for open if it is unaware that a command set aside has failed it.
            if self.uses is not None or not (self.board.statuses(job) or job in self._running):
                return RunOrder(trial.alternative, job, trial.limit or self.board.time_limit)
        return self._confirmation()

    def _in_turn(self, trial: Trial) -> Trial:
        """Of the trials that the campaign wants on a fresh instance, the one whose turn it is to meet cold caches."""
        asked = [trial]
        while asked[-1].instance == trial.instance and (following := self._campaign.ask()) is not None:
            asked.append(following)
        wanted = {each.alternative: each for each in asked if each.instance == trial.instance}
        first = wanted[self._opener(wanted)]
        for each in asked:
            if each is not first:
                self._campaign.cancel(each)
        return first

    def _opener(self, commands: Iterable[str]) -> str:
        opening = {next(iter(orders)) for job, orders in self._running.items() if job not in self.board.history}
        return min(commands, key=lambda command: (command in opening, self.board.opened[command]))

    def _confirmation(self) -> RunOrder | None:
        """Another run of the leader. Three runs can show that it is fast, but not that it seldom fails.

        Close rivals run beside it, or it alone would meet cold caches.
        """
        board = self.board
        if self.uses is None or self._running:
            return None
        leader, needed = self.ranking()[0], min(CONFIRMATIONS, self.uses // 10)
        if not 0 < board.done[leader] < needed:
            return None
        chances = {each.name: each.chance for each in self._campaign.estimates() if 0 < board.done[each.name] < needed}
        close = {leader} | {name for name, chance in chances.items() if chance > _CLOSE * chances.get(leader, math.inf)}
        # The jobs on which it was cut are the slow ones.
        for job in sorted(self.jobs, key=lambda job: (leader, job) in board.cuts):
            if commands := [name for name in board.untried(job) if name in close]:
                return self._announce(RunOrder(self._opener(commands), job, board.time_limit))
        return None

    def _announce(self, order: RunOrder) -> RunOrder:
        """Keep the campaign from asking for a run that is under way without its knowledge."""
        if order.command in self._taught:
            self._campaign.start(Trial(*order))
        return order

    def _contenders(self) -> list[str]:
        # The charges of a command that never works would drown the differences between the others.
        board = self.board
        return [name for name in board.commands if board.done[name] or board.outdone[name] < STRIKES]

    def _cost(self) -> Cost | None:
        """What a trial costs, in the outcomes' unit. Their spread is the one scale that suits any number."""
        if self.uses is None:
            return None
        if self.cost is None and self.board.by_time:
            return "outcome"
        return float(self.cost or self.board.spread or 1)

    def _teach(self, run: LoggedRun) -> None:
        board, status = self.board, self.board.status(run)
        if run.command in self._taught:
            finished = status is RunStatus.DONE or self._campaign.time_limit is None
            self._campaign.tell(Trial(run.command, run.job), board.charge(run), finished=finished)
            self._penalised |= status is RunStatus.FAILED or (status is RunStatus.TIMED_OUT and not board.by_time)

    def _rebuild(self) -> None:
        """Start the campaign again, as charges, the cost, contenders or void jobs have changed since it was told."""
        board = self.board
        void = set(filter(board.is_void, board.history))
        closed = void if self.uses is not None else {*board.history, *self._running}
        self._taught = self._contenders()
        # A job that only commands now set aside have begun is new to the campaign.
        known = {run.job for run in board if run.command in self._taught}
        closed -= {job for job, runs in board.history.items() if not runs} - known - {*self._running}
        self._campaign = Campaign(
            alternatives=self._taught,
            instances=[job for job in self.jobs if job not in closed],
            lower_is_better=board.judge.lower_is_better,
            uses=max(1, len(self.jobs) - len(void)) if self.uses is None else self.uses,
            trials_count=self.uses is None,
            cost=self._cost(),
            time_limit=board.time_limit if board.by_time else None,
            cut=self.cut,
        )
        self._stale = self._penalised = False
        self._built_at = len(board)
        for run in board:
            if run.job not in void:
                self._teach(run)
        for orders in self._running.values():
            for order in orders.values():
                self._announce(order)
