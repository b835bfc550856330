"""Running a search: calling the box through an executor, logging each answer, and resuming."""

import time
from collections.abc import Callable, Iterable, Mapping, Set
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.blackbox.boxes import Box, OutOfTimeError
from tiltpoint.blackbox.inputs import Inputs
from tiltpoint.blackbox.ledger import Outcome
from tiltpoint.blackbox.log import KIND, Logged, damaged, describe_run, read_call
from tiltpoint.blackbox.search import Search, outcome_text
from tiltpoint.blackbox.space import Points, Space
from tiltpoint.blackbox.wanted import Wanted
from tiltpoint.plans.advice import Advice, Cause, Reason
from tiltpoint.running.log import Log, open_log

_Answers = dict[bytes, tuple[Outcome, bool]]


class BoxError(InputError):
    """The box failed, or answered nonsense. ``advice`` holds what had been found until then."""

    def __init__(self, message: str, advice: Advice | None = None) -> None:
        super().__init__(message)
        self.advice = advice


@dataclass(frozen=True)
class Task:
    """A box, and what to look for in it."""

    box: Box
    inputs: Inputs
    space: Space
    wanted: Wanted
    identity: object = None
    """What a log can check about the box."""


class Run:
    """One search of a box. Each batch is split into at most ``parts`` calls of it, which ``executor`` makes.

    At the time limit, calls that are under way are abandoned, unless the run is ``patient``.
    """

    def __init__(self, task: Task, search: Search, executor: Executor, parts: int, *, patient: bool = False) -> None:
        self._task, self._search, self._executor, self._parts = task, search, executor, parts
        self._patient = patient
        self._log: Log | None = None
        self._untold: _Answers = {}
        """Answers that are paid for, and that the search has not had yet."""
        self.resumed = 0
        """The number of calls taken from the log."""

    def finish(
        self, *, log: Path | None = None, time_limit: float | None = None, progress: Progress | None = None
    ) -> Advice:
        """Search to the end. Under the same settings, a resumed search goes the same way as an unbroken one."""
        deadline = None if time_limit is None else time.monotonic() + time_limit
        with ExitStack() as stack:
            if log is not None:
                task = self._task
                run = describe_run(task.identity, task.inputs, str(task.wanted), task.space.moves.scenario)
                self._log = stack.enter_context(open_log(log, kind=KIND, run=run))
                self._recall(self._log, str(log))
            try:
                self._ask_until_done(deadline, progress)
            except OutOfTimeError:
                return self.advice(Reason(Cause.TIME_LIMIT))
            except BoxError as error:
                advice = self.advice(Reason(Cause.BOX_FAILED))
                kept = "" if log is None else f"\nIts answers so far are in {log}. Run the same search to go on."
                message = f"The box failed after {len(self._search.ledger.calls):,} good calls. {error}{kept}"
                raise BoxError(message, advice) from error.__cause__
        return self.advice(None)

    def _ask_until_done(self, deadline: float | None, progress: Progress | None) -> None:
        search = self._search
        while (points := search.ask()) is not None:
            missing = points[[point.tobytes() not in self._untold for point in points]]
            if len(missing) and len(self._untold) > len(points) - len(missing):
                # The log was written under other settings and cannot be retraced further, so all of it is told.
                self._tell_rest()
                missing = missing[: search.room()]
            if deadline is not None and time.monotonic() >= deadline:
                raise OutOfTimeError
            self._call(missing, None if self._patient else deadline)
            self._tell(points)
            if progress is not None:
                progress(len(search.ledger.calls), search.budget)

    def _recall(self, log: Log, source: str) -> None:
        for record in log.earlier:
            logged = read_call(record, source)
            try:
                point = self._task.inputs.point(logged.changes)
                _, accepted = self._untold[point.tobytes()] = self._task.wanted.judge(logged.outcome)
            except (KeyError, ValueError):
                raise damaged(record, source) from None
            if not self._task.space.admits(point[None])[0]:
                raise damaged(record, source)
            if accepted != logged.accepted:
                raise InputError(
                    f"{source}: this log belongs to a different run, in which {outcome_text(logged.outcome)} was "
                    f"{'accepted' if logged.accepted else 'rejected'}. Go back to that target, or name another log."
                )
        self.resumed = len(self._untold)

    def _call(self, points: Points, deadline: float | None) -> None:
        """Get and keep the answers. If one part fails, the others are still awaited, since they are paid for."""
        task = self._task
        parts = np.array_split(points, min(self._parts, len(points))) if len(points) else []
        futures = {self._executor.submit(task.box, list(map(task.inputs.alternative, part))): part for part in parts}
        failures: list[Exception] = []
        try:
            for future in as_completed(futures, None if deadline is None else max(0, deadline - time.monotonic())):
                try:
                    self._keep(futures[future], _answers(future.result, len(futures[future])))
                except (BoxError, OutOfTimeError) as error:
                    failures.append(error)
        except TimeoutError:
            failures.append(OutOfTimeError())
        finally:
            for future in futures:
                future.cancel()
        if failures:
            raise failures[0]

    def _keep(self, points: Points, answers: list[object]) -> None:
        task, records, faults = self._task, [], []
        for point, answer in zip(points, answers, strict=True):
            try:
                outcome, accepted = self._untold[point.tobytes()] = task.wanted.judge(answer)
            except InputError as error:
                changes = ", ".join(f"{name} = {value}" for name, value in task.inputs.changes(point).items())
                faults.append(f"For the start{f' with {changes:.300}' if changes else ''}: {error}")
                continue
            if self._log is not None:
                records.append(Logged(task.inputs.changes(point), outcome, accepted, task.space.cost(point))._asdict())
        if self._log is not None:
            self._log.append(*records)
        if faults:
            raise BoxError(faults[0])

    def _tell(self, points: Iterable[Points]) -> None:
        """Pass on the answers that there are, in the order of ``points`` rather than that of their arrival."""
        for point in points:
            if (answer := self._untold.pop(point.tobytes(), None)) is not None:
                self._search.tell(point, *answer)

    def _tell_rest(self) -> None:
        self._tell([np.frombuffer(key, np.uint8) for key in self._untold])

    def advice(self, stopped: Reason | None) -> Advice:
        """What is known so far. ``stopped`` says why the search ended early, if it did."""
        self._tell_rest()
        return self._task.inputs.restate(self._search.advice(stopped))


def _answers(result: Callable[[], object], count: int) -> list[object]:
    """What the box returned, as one answer for each alternative."""
    try:
        returned = result()
        if isinstance(returned, str | bytes | Mapping | Set) or not isinstance(returned, Iterable):
            raise InputError(f"It returned {returned!r:.100}. Return a list, with one outcome for each alternative.")
        answers = list(islice(returned, count + 1))
    except OutOfTimeError:
        raise
    except Exception as error:
        raise BoxError(str(error) if isinstance(error, InputError) else f"It raised {error!r:.600}.") from error
    if len(answers) != count:
        number = "more" if len(answers) > count else len(answers)
        raise BoxError(f"It returned {number} outcomes for a list of {count}. Return one for each alternative.")
    return answers
