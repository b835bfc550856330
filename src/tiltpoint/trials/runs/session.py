"""A whole run: resume from the log, keep the workers busy, and report."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import count
from pathlib import Path

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.base.settings import setting
from tiltpoint.running.command import Template
from tiltpoint.running.executor import Pool, open_executor
from tiltpoint.running.log import Log, open_log
from tiltpoint.trials.runs import DEFAULT_LOG, inputs, resuming
from tiltpoint.trials.runs.bench import Bench, open_bench
from tiltpoint.trials.runs.dispatch import Dispatcher
from tiltpoint.trials.runs.inputs import Command
from tiltpoint.trials.runs.judge import RunJudge
from tiltpoint.trials.runs.records import VERSION, LoggedRun, forget_record, run_record
from tiltpoint.trials.runs.report import RunReport, build_report
from tiltpoint.trials.runs.scoreboard import Scoreboard
from tiltpoint.trials.terms import check_positive, whole

_REPEATS_WITHOUT_INSTANCES = 1_000
_HOPELESS_JOBS = 10
_WAKE_SECONDS = 0.5


def run(
    commands: Mapping[str, Command] | Sequence[Command],
    instances: Iterable[str | Path] | Path = (),
    *,
    uses: float | None = None,
    log: str | Path = DEFAULT_LOG,
    time_limit: float | None = None,
    cut: bool = True,
    ok_exit: Collection[int] = (0,),
    judge: str | None = None,
    pattern: str | None = None,
    lower_is_better: bool | None = None,
    cost: float | None = None,
    prepare: Command | None = None,
    warmup: int = 0,
    repeats: int | None = None,
    budget: float | None = None,
    max_trials: int | None = None,
    retry_failed: bool = False,
    redo_missing: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    notify: Callable[[str], None] = lambda message: None,
) -> RunReport:
    """Get every instance done in the least time or, given ``uses``, choose the best command for so many.

    A command is a line or a list of words, in which ``{instance}`` stands for the instance and
    ``{output}`` for a path to write to. An instance given as a ``Path`` is a file, a folder of files or a
    pattern; text is passed on as it is. Each is used ``repeats`` times. The limits are 200 commands and
    200,000 jobs.

    A run is done if it exits with one of ``ok_exit`` within ``time_limit`` seconds; otherwise its job goes
    to another command. Runs that are judged by time may be cut well before that limit, unless ``cut`` is false.
    A command that has completed nothing, and has failed 3 jobs that others completed, is left out. An instance
    on which every command fails counts against none. If the first 11 jobs only fail, the run stops.

    ``judge`` is what runs are compared by: "time" on the clock, "cpu" time, peak "memory", or a number that is
    "printed", or "written" to ``{output}``. That number is the only one in the last line, or else in the last
    match of ``pattern``; say whether ``lower_is_better``. A run that gives none has failed.

    While choosing, a trial costs ``cost``, in the outcomes' unit. By default that is its own time or, for other
    outcomes, their standard deviation. None starts once ``budget`` seconds are spent or ``max_trials`` have run.
    Before it is chosen, the leader completes 10 runs, or a tenth of ``uses``. A command first runs each instance
    ``warmup`` times, and the command ``prepare`` comes before every run. Neither is timed.

    Each run is added to ``log``, and its output is kept in a folder beside that. The same call resumes after
    a kill, repeating only the runs that were under way. Jobs that no command completed are tried again only
    with ``retry_failed``, and those whose output is gone with ``redo_missing``.

    ``workers`` commands run at once, here or on the Dask cluster at ``scheduler``, whose machines must
    share the working folder. ``notify`` is told what resuming found.
    """
    check_positive(uses=uses, time_limit=time_limit, repeats=repeats, budget=budget, max_trials=max_trials, cost=cost)
    judging, warmup = RunJudge.of(judge, pattern, lower_is_better), whole(warmup, setting("warmup"))
    log = Path(log)
    if log.is_dir():
        raise InputError(f"{log} is a folder. Name a file for the log, such as {log / DEFAULT_LOG}.")
    given = [Path(instances)] if isinstance(instances, str | Path) else instances
    own = [log, log.with_name(f"{log.name}.lock"), resuming.output_folder(log), resuming.output_folder(log, ())]
    names = inputs.expand_instances(given, own=own)
    if uses is None and not names:
        raise InputError(f"There are no instances. Name the jobs to do, or give {setting('uses')} to compare commands.")
    for name, value in {"budget": budget, "max_trials": max_trials, "cost": cost, "warmup": warmup}.items():
        if uses is None and value:
            raise InputError(f"{setting(name)} is for choosing a command. Give {setting('uses')} too, or leave it out.")
    templates = inputs.parse_commands(commands, with_instances=bool(names), writing=judging.measure == "written")
    if uses is not None and len(templates) == 1:
        raise InputError(f"There is one command, so nothing to choose. Add another, or leave out {setting('uses')}.")
    preparing = None if prepare is None else inputs.parse_command(prepare, with_instances=bool(names))
    if scheduler is None:
        for template in filter(None, [*templates.values(), preparing]):
            template.check_program()
    repeats = repeats or (1 if names else _REPEATS_WITHOUT_INSTANCES)
    jobs = inputs.shuffled_jobs(names or [""], repeats=repeats, seed=seed)

    identity = resuming.identity(
        templates,
        log,
        choosing=uses is not None,
        time_limit=time_limit,
        judge=judging,
        prepare=preparing,
        warmup=warmup,
    )
    with (
        open_executor(workers=workers, scheduler=scheduler) as pool,
        open_log(log, kind="trials run", run=identity, version=VERSION) as journal,
    ):
        output = resuming.output_folder(log, journal.run)
        # Whoever deleted the log meant to start afresh.
        records = () if journal.fresh else resuming.salvage(journal, output, log)
        with open_bench(output, log, time_limit=time_limit, prepare=preparing, measure=judging.measure) as bench:
            board = Scoreboard(templates, ok_exit=ok_exit, time_limit=time_limit, judge=judging, output=output)
            again = {"retry_failed": retry_failed, "redo_missing": redo_missing}
            stale = resuming.resume(board, records, set(jobs), source=log, notify=notify, **again)
            journal.append(*map(forget_record, sorted(stale)))
            dispatcher = Dispatcher(board, jobs, uses=uses, cost=cost, budget=budget, max_trials=max_trials, cut=cut)
            _work(dispatcher, templates, warmup, pool, bench, journal, progress)
    return build_report(dispatcher, log)


def _work(
    dispatcher: Dispatcher,
    templates: Mapping[str, Template],
    warmup: int,
    pool: Pool,
    bench: Bench,
    journal: Log,
    progress: Progress | None,
) -> None:
    running: set[Future[LoggedRun]] = set()
    failures: list[LoggedRun] = []
    warm: set[tuple[str, str]] = set()
    tickets = count()
    while True:
        if progress is not None:
            progress(*dispatcher.progress())
        while len(running) < pool.slots and (order := dispatcher.ask()) is not None:
            pair = order.command, order.job.instance
            task = next(tickets), order, templates[order.command], warmup * (pair not in warm)
            running.add(pool.executor.submit(bench.run, *task))
            warm.add(pair)
        if not running:
            return
        # On Windows, Ctrl-C does not break an endless wait.
        ended, running = wait(running, _WAKE_SECONDS, FIRST_COMPLETED)
        for run in map(_result, ended):
            journal.append(run_record(run))
            dispatcher.tell(run)
            if dispatcher.board.only_failures and not run.cut:
                failures.append(run)
                _give_up_if_hopeless(failures, dispatcher.board)


def _result(future: Future[LoggedRun]) -> LoggedRun:
    try:
        return future.result()
    except (InputError, OSError):
        raise
    except Exception as error:
        raise InputError(
            f"The workers could not carry out a run ({type(error).__name__}: {error}).\n"
            "Check that each worker has this release of Tiltpoint, then repeat the command to resume."
        ) from error


def _give_up_if_hopeless(failures: Sequence[LoggedRun], board: Scoreboard) -> None:
    """Stop before a mistake in the set-up has run through the whole list."""
    if len({run.job for run in failures}) <= _HOPELESS_JOBS:
        return
    if silent := [run for run in failures if run.exit_code in board.ok_exit]:
        raise InputError(
            f"Stopped, as none of the {len(failures)} runs so far has {board.judge.measure} a number. "
            f"See for example {board.output / silent[0].output}\n"
            f"If the number is there, say where with {setting('pattern')}: no run is lost."
        )
    codes = Counter(run.exit_code for run in failures)
    raise InputError(
        f"Stopped, as all {len(failures)} runs so far have failed, "
        f"with the exit codes {', '.join(str(code) for code, _ in codes.most_common(5))}. "
        f"See for example {board.output / failures[0].output / 'stderr.txt'}\n"
        f"If these codes mean success, add them with {setting('ok_exit')}: no run is lost. "
        f"If you have mended the cause, add {setting('retry_failed')}. Otherwise repeat the command to go on."
    )
