"""The one path from tasks to their answers: calling the box, logging each answer, and resuming."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tiltpoint.base.clock import Clock, OutOfTimeError
from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.base.settings import setting
from tiltpoint.blackbox.log import SearchLog, open_search_log
from tiltpoint.blackbox.row import Request, Row
from tiltpoint.blackbox.settings import SearchSettings
from tiltpoint.blackbox.task import Box, Key, Task
from tiltpoint.blackbox.wanted import Answer, outcome_text
from tiltpoint.plans.advice import Advice, Cause, Reason
from tiltpoint.plans.priced import labelled
from tiltpoint.running.executor import InlineExecutor, Pool, open_executor

if TYPE_CHECKING:
    from tiltpoint.blackbox.strategy import Strategy

_WAIT_SECONDS = 0.2


class BoxError(InputError):
    """The box failed, or answered nonsense."""

    def __init__(self, message: str, answers: Sequence[Advice] = ()) -> None:
        super().__init__(message)
        self.answers = tuple(answers)
        """What had been found for each row until then."""
        self.advice = answers[0] if answers else None
        """What had been found until then; in a table, for the first row."""


class Search:
    """One search of a box, for one row or many. Under the same settings, a resumed one goes as an unbroken one."""

    def __init__(self, box: Box, tasks: Sequence[Task], settings: SearchSettings) -> None:
        self._box, self._settings = box, settings
        self._answers: dict[Key, Answer] = {}
        self._untold: dict[Key, tuple[Request, Answer]] = {}
        """Answers that are paid for, and that the rows have not had yet."""
        self._doubted: set[Key] = set()
        """The answers that came from the log, and that the box has not given again."""
        self.rows = []
        for number, task in enumerate(tasks):
            if (budget := settings.most_calls(cases := len(task.space.cases))) < 2 * cases - 1:
                raise InputError(
                    f"The unknown inputs can turn out in {cases:,} ways, and each takes a call for the start and "
                    f"for a plan. Raise {setting('budget')}, or give more of the values."
                )
            self.rows.append(Row(number, task, self._answers, budget=budget, plans=settings.plans))
        self.resumed = 0
        """The number of calls taken from the log."""
        self._log: SearchLog | None = None
        self._pool, self._patient = Pool(InlineExecutor(), 1), True
        self._clock = Clock(settings.time_limit or math.inf)

    def finish(self, *, executor: Executor | None = None, progress: Progress | None = None) -> list[Advice]:
        """Search to the end. ``executor`` takes the place of the threads or the cluster that the settings name."""
        # Its linear algebra is slow to import, and most users of the package never search.
        from tiltpoint.blackbox.strategy import Strategy

        settings = self._settings
        if all(row.task.answer is not None for row in self.rows):
            return self.advice()
        with ExitStack() as stack:
            if executor is None:
                self._pool = stack.enter_context(open_executor(workers=settings.workers, scheduler=settings.scheduler))
                strategy = Strategy(self._box, self.rows, settings, self._pool.slots)
            else:
                strategy = Strategy(self._box, self.rows, settings, settings.workers or 1)
                self._pool = Pool(executor, settings.workers or strategy.batch)
            # Threads of our own must be waited for in any case, so their answers are worth keeping.
            self._patient = executor is None and settings.scheduler is None
            if self._box.cancel is not None:
                stack.callback(self._box.cancel)
            if settings.log is not None:
                self._log = stack.enter_context(open_search_log(Path(settings.log), self._box, self.rows))
                self._untold = {request.key: (request, answer) for request, answer in self._log.earlier}
                self._doubted, self.resumed = set(self._untold), len(self._untold)
            try:
                self._confirm(self._likely_plans())
                self._ask_until_done(strategy, progress)
                self._tell_all()
                self._confirm([request for row in self.rows for request in row.relied_on()] if self._doubted else [])
            except OutOfTimeError:
                return self.advice(Reason(Cause.TIME_LIMIT))
            except BoxError as error:
                answers = self.advice(Reason(Cause.BOX_FAILED))
                message = f"The box failed after {len(self._answers):,} good calls. {error.text}"
                if settings.log is not None:
                    message += f"\nIts answers so far are in {settings.log}. Run the same search to go on."
                raise BoxError(message, answers) from error.__cause__
        return self.advice()

    def advice(self, stopped: Reason | None = None) -> list[Advice]:
        """What the answers so far prove for each row. ``stopped`` is why the search ended early, if it did."""
        self._tell_all()
        return [
            labelled(row.advice(stopped, self._doubted), row.task.space.moves.scenario.currency) for row in self.rows
        ]

    def _ask_until_done(self, strategy: "Strategy", progress: Progress | None) -> None:
        while batches := strategy.ask():
            waves = [row.requests(batch) for row, batch in batches.items()]
            while (wave := [next(own, None) for own in waves]).count(None) < len(waves):
                self._answer([request for requests in wave for request in requests or ()], strategy)
            if self._log is not None:
                self._log.note_plans(batches, len(self._answers))
            if progress is not None:
                progress(len(self._answers), sum(row.budget for row in self.rows))

    def _answer(self, requests: list[Request], strategy: "Strategy") -> None:
        """Get the answers that no row has had, as far as the budgets of those who ask allow."""
        new = self._affordable(requests, lambda row: row.budget - row.history.spent)
        missing = [request for request in new if request.key not in self._untold]
        if missing and len(self._untold) > len(new) - len(missing):
            # The log was written under other settings and cannot be retraced further, so all of it is told.
            self._tell_all()
            new = missing = self._affordable(missing, strategy.room)
        for request, answer in self._call(missing):
            self._untold[request.key] = request, answer
        # The order of the requests, rather than that of the answers' arrival, makes a search repeatable.
        for request in new:
            self._answers[request.key] = self._untold.pop(request.key)[1]
            request.row.history.spent += 1

    def _affordable(self, requests: list[Request], room: Callable[[Row], int]) -> list[Request]:
        left = {row: room(row) for row in {request.row for request in requests}}
        new: dict[Key, Request] = {}
        for request in requests:
            if left[request.row] > 0 and request.key not in self._answers and request.key not in new:
                new[request.key] = request
                left[request.row] -= 1
        return list(new.values())

    def _tell_all(self) -> None:
        untold, self._untold = self._untold.values(), {}
        for request, answer in untold:
            self._answers[request.key] = answer
            request.row.history.spent += 1
        for request, _ in untold:
            request.row.take(request)

    def _likely_plans(self) -> list[Request]:
        """Each row's cheapest accepted call in the log, or else its first, so that a changed box is noticed at once."""
        best: dict[Row, tuple[float, Request]] = {}
        for request, answer in self._untold.values():
            task = request.row.task
            cost = task.cost(request.point, request.numbers) if task.accepts(answer, request.case) else math.inf
            if request.row not in best or cost < best[request.row][0]:
                best[request.row] = cost, request
        return [request for _, request in best.values()]

    def _confirm(self, requests: list[Request]) -> None:
        """Ask the box again about those of ``requests`` that the log answered. They are not counted or logged."""
        doubted = {request.key: request for request in requests if request.key in self._doubted}
        for request, now in self._call(list(doubted.values()), logged=False):
            task, key = request.row.task, request.key
            then = self._answers.get(key) or self._untold[key][1]
            if not _alike(then, now) or task.accepts(then, request.case) != task.accepts(now, request.case):
                raise InputError(
                    f"{self._settings.log}: the box has changed, or is random. For {self._described(request)}, it "
                    f"answers {outcome_text(now.outcome)}, and the log says {outcome_text(then.outcome)}. "
                    "Name another log to start afresh."
                )
            self._doubted.remove(key)

    def _call(self, requests: list[Request], *, logged: bool = True) -> Iterator[tuple[Request, Answer]]:
        """The answers as they arrive. If one part fails, the others are still awaited, since they are paid for."""
        if not requests:
            return
        left, count = self._clock.left(), min(self._pool.slots, len(requests))
        parts = [requests[len(requests) * n // count : len(requests) * (n + 1) // count] for n in range(count)]
        futures = {
            self._pool.executor.submit(self._box.predict, [own.row.task.alternative(own.key) for own in part]): part
            for part in parts
        }
        failures: list[Exception] = []
        try:
            for future in _as_completed(futures, Clock(math.inf if self._patient else left)):
                try:
                    answers = _answers(future.result, len(futures[future]))
                except (BoxError, OutOfTimeError) as error:
                    failures.append(error)
                    continue
                sound = list(self._sound(futures[future], answers, failures))
                if self._log is not None and logged:
                    self._log.append(sound)
                yield from sound
        except OutOfTimeError as error:
            failures.append(error)
        finally:
            for future in futures:
                future.cancel()
        if failures:
            raise failures[0]

    def _sound(
        self, requests: list[Request], answers: list[object], failures: list[Exception]
    ) -> Iterator[tuple[Request, Answer]]:
        for request, given in zip(requests, answers, strict=True):
            try:
                if isinstance(given, Answer):
                    request.row.task.wanted.judge(given.outcome)
                yield request, given if isinstance(given, Answer) else Answer(request.row.task.wanted.judge(given)[0])
            except InputError as error:
                failures.append(BoxError(f"For {self._described(request)}: {error.text}"))

    def _described(self, request: Request) -> str:
        changes = ", ".join(f"{name} = {value}" for name, value in request.row.task.changes(request.key).items())
        start = "the start" if len(self.rows) == 1 else f"row {request.row.number + 1}"
        return f"{start} with {changes:.300}" if changes else start


def _as_completed(futures: Iterable[Future[Any]], clock: Clock) -> Iterator[Future[Any]]:
    """It waits in slices, since on Windows Ctrl-C does not interrupt a wait."""
    running = set(futures)
    while running:
        done, running = wait(running, min(_WAIT_SECONDS, clock.left()), FIRST_COMPLETED)
        yield from done


def _alike(then: Answer, now: Answer) -> bool:
    """An estimator's last digits depend on the size of the batch."""
    if isinstance(then.outcome, float) and isinstance(now.outcome, float):
        return math.isclose(then.outcome, now.outcome, rel_tol=1e-5, abs_tol=1e-9)
    return (then.outcome, then.also) == (now.outcome, now.also)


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
