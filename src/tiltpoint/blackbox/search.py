"""The one path from a task to its answer: calling the box, logging each answer, and resuming."""

import math
from collections.abc import Callable, Iterable, Mapping, Set
from concurrent.futures import Executor, as_completed
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import numpy as np

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.base.errors import InputError
from tiltpoint.base.names import listing
from tiltpoint.base.progress import Progress
from tiltpoint.blackbox.history import BoxCall, CallHistory
from tiltpoint.blackbox.log import ENDED, KIND, describe_run, recall, record_of
from tiltpoint.blackbox.settings import SearchSettings
from tiltpoint.blackbox.space import Points
from tiltpoint.blackbox.strategy import Strategy
from tiltpoint.blackbox.task import Task
from tiltpoint.blackbox.wanted import outcome_text
from tiltpoint.plans.advice import Advice, Cause, Reason, Status
from tiltpoint.plans.priced import labelled
from tiltpoint.running.executor import Pool, open_executor
from tiltpoint.running.log import Log, open_log


class BoxError(InputError):
    """The box failed, or answered nonsense. ``advice`` holds what had been found until then."""

    def __init__(self, message: str, advice: Advice | None = None) -> None:
        super().__init__(message)
        self.advice = advice


class Search:
    """One search of a box. Under the same settings, a resumed search goes the same way as an unbroken one."""

    def __init__(self, task: Task, settings: SearchSettings) -> None:
        self._task, self._settings = task, settings
        self.history = CallHistory(task.space)
        self._log: Log | None = None
        self._untold: dict[bytes, BoxCall] = {}
        """Answers that are paid for, and that the history has not had yet."""
        self.resumed = 0
        """The number of calls taken from the log."""

    def finish(self, *, executor: Executor | None = None, progress: Progress | None = None) -> Advice:
        """Search to the end. ``executor`` takes the place of the threads or the cluster that the settings name."""
        task, settings = self._task, self._settings
        if task.answer is not None:
            return task.answer
        with ExitStack() as stack:
            if executor is None:
                pool = stack.enter_context(open_executor(workers=settings.workers, scheduler=settings.scheduler))
                strategy = Strategy(self.history, settings, pool.slots)
            else:
                strategy = Strategy(self.history, settings, settings.workers or 1)
                pool = Pool(executor, settings.workers or strategy.batch)
            if task.cancel is not None:
                stack.callback(task.cancel)
            if settings.log is not None:
                self._log = stack.enter_context(open_log(Path(settings.log), kind=KIND, run=describe_run(task)))
                earlier = (recall(record, task, str(settings.log)) for record in self._log.earlier)
                self._untold = {call.point.tobytes(): call for call in earlier}
                self.resumed = len(self._untold)
                stack.callback(self._log.mark, ENDED)
            try:
                # Threads of our own must be waited for in any case, so their answers are worth keeping.
                self._ask_until_done(strategy, pool, progress, patient=executor is None and settings.scheduler is None)
            except OutOfTimeError:
                return self.advice(Reason(Cause.TIME_LIMIT))
            except BoxError as error:
                advice = self.advice(Reason(Cause.BOX_FAILED))
                message = f"The box failed after {advice.calls:,} good calls. {error.text}"
                if settings.log is not None:
                    message += f"\nIts answers so far are in {settings.log}. Run the same search to go on."
                raise BoxError(message, advice) from error.__cause__
        return self.advice()

    def advice(self, stopped: Reason | None = None) -> Advice:
        """What the answers so far prove. ``stopped`` is why the search ended early, if it did."""
        return labelled(self._advice(stopped), self._task.space.moves.scenario.currency)

    def _advice(self, stopped: Reason | None) -> Advice:
        self._tell(list(self._untold))
        history, calls = self.history, len(self.history.calls)
        today = history.tried.get(history.space.start.tobytes())
        outcome = None if today is None else today.outcome
        if today is not None and today.accepted:
            return Advice(Status.REACHED, outcome=outcome, calls=calls)
        plans = tuple(map(self._task.plan, history.plans(self._settings.plans)))
        bound = min(history.lower_bound(), history.least_cost)
        if plans and bound == history.least_cost:
            return Advice(Status.OPTIMAL, plans, outcome, lower_bound=bound, calls=calls)
        if bound == math.inf:
            reason = Reason(Cause.NONE_ACCEPTED)
        elif stopped is not None:
            reason = stopped
        elif calls >= self._settings.most_calls:
            reason = Reason(Cause.BUDGET_SPENT, count=self._settings.most_calls)
        else:
            reason = Reason(Cause.METHOD_STOPPED, count=calls)
        if not plans and calls:
            seen = dict.fromkeys(call.outcome for call in history.calls)
            reason = Reason(reason.cause, **reason.fields, answered=listing(map(outcome_text, seen)))
        status = Status.BEST_FOUND if plans else Status.IMPOSSIBLE if bound == math.inf else Status.UNDECIDED
        return Advice(status, plans, outcome, reason, bound, calls=calls)

    def _ask_until_done(self, strategy: Strategy, pool: Pool, progress: Progress | None, *, patient: bool) -> None:
        """At the time limit, calls that are under way are abandoned, unless ``patient``."""
        clock = Clock(self._settings.time_limit or math.inf)
        while (points := strategy.ask()) is not None:
            missing = points[[point.tobytes() not in self._untold for point in points]]
            if len(missing) and len(self._untold) > len(points) - len(missing):
                # The log was written under other settings and cannot be retraced further, so all of it is told.
                self._tell(list(self._untold))
                missing = missing[: strategy.room()]
            left = clock.left()
            self._call(missing, pool, None if patient or left == math.inf else left)
            self._tell(map(bytes, points))
            if progress is not None:
                progress(len(self.history.calls), self._settings.most_calls)

    def _call(self, points: Points, pool: Pool, timeout: float | None) -> None:
        """Get and keep the answers. If one part fails, the others are still awaited, since they are paid for."""
        task = self._task
        parts = np.array_split(points, min(pool.slots, len(points))) if len(points) else []
        futures = {pool.executor.submit(task.box, list(map(task.alternative, part))): part for part in parts}
        failures: list[Exception] = []
        try:
            for future in as_completed(futures, timeout):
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
        calls, faults = [], []
        for point, answer in zip(points, answers, strict=True):
            try:
                calls.append(self._task.judge(point, answer))
            except InputError as error:
                changes = ", ".join(f"{name} = {value}" for name, value in self._task.changes(point).items())
                faults.append(f"For the start{f' with {changes:.300}' if changes else ''}: {error.text}")
        self._untold |= {call.point.tobytes(): call for call in calls}
        if self._log is not None:
            self._log.append(*(record_of(call, self._task) for call in calls))
        if faults:
            raise BoxError(faults[0])

    def _tell(self, keys: Iterable[bytes]) -> None:
        """Pass on the answers that there are, in the order of ``keys`` rather than that of their arrival."""
        for key in keys:
            if key in self._untold:
                self.history.add(self._untold.pop(key))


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
        raise BoxError(error.text if isinstance(error, InputError) else f"It raised {error!r:.600}.") from error
    if len(answers) != count:
        number = "more" if len(answers) > count else len(answers)
        raise BoxError(f"It returned {number} outcomes for a list of {count}. Return one for each alternative.")
    return answers
