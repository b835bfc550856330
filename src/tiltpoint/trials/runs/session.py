"""A whole run: resume from the log, keep the workers busy, and report."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.base.settings import setting
from tiltpoint.running.command import Template, file_digest
from tiltpoint.running.executor import Pool, open_executor
from tiltpoint.running.log import Log, Record, open_log
from tiltpoint.trials.runs import DEFAULT_LOG, inputs
from tiltpoint.trials.runs.bench import Bench, left_behind, open_bench
from tiltpoint.trials.runs.dispatch import Dispatcher
from tiltpoint.trials.runs.inputs import Command, Job
from tiltpoint.trials.runs.records import LoggedRun, forget_record, read_history, run_record
from tiltpoint.trials.runs.report import RunReport, build_report
from tiltpoint.trials.runs.scoreboard import RunStatus, Scoreboard
from tiltpoint.trials.terms import check_positive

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
    ok_exit: Collection[int] = (0,),
    repeats: int | None = None,
    budget: float | None = None,
    max_trials: int | None = None,
    retry_failed: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    notify: Callable[[str], None] = lambda message: None,
) -> RunReport:
    """Get every instance done in the least time or, given ``uses``, choose the best command for so many.

    A command is a line or a list of words, in which ``{instance}`` stands for the instance and
    ``{output}`` for a path to write to. An instance given as a ``Path`` is a file, a folder of files or a
    pattern; text is passed on as it is. Each is used ``repeats`` times. While choosing, no trial starts
    once ``budget`` seconds are spent or ``max_trials`` have run.

    A run is done if it exits with one of ``ok_exit`` within ``time_limit`` seconds; otherwise its job goes
    to another command. Each run is added to ``log``, and its output is kept in a folder beside that. The
    same call resumes after a kill, repeating only the runs that were under way. Jobs that no command
    completed are tried again only with ``retry_failed``.

    ``workers`` commands run at once, here or on the Dask cluster at ``scheduler``, whose machines must
    share the working folder. ``notify`` is told what resuming found.
    """
    check_positive(uses=uses, time_limit=time_limit, repeats=repeats, budget=budget, max_trials=max_trials)
    log = Path(log)
    if log.is_dir():
        raise InputError(f"{log} is a folder. Name a file for the log, such as {log / DEFAULT_LOG}.")
    output = log.with_name(f"{log.stem}-output")
    given = [Path(instances)] if isinstance(instances, str | Path) else instances
    names = inputs.expand_instances(given, own=[log, log.with_name(f"{log.name}.lock"), output])
    if uses is None and not names:
        raise InputError(f"There are no instances. Name the jobs to do, or give {setting('uses')} to compare commands.")
    if uses is None and (budget is not None or max_trials is not None):
        raise InputError(
            f"{setting('budget')} and {setting('max_trials')} limit a choice. "
            f"Give {setting('uses')} too, or leave them out."
        )
    if not isinstance(commands, Mapping):
        lines = [commands] if isinstance(commands, str) else commands
        commands = inputs.name_commands((None, command) for command in lines)
    templates = inputs.parse_commands(commands, with_instances=bool(names))
    if uses is not None and len(templates) == 1:
        raise InputError(f"There is one command, so nothing to choose. Add another, or leave out {setting('uses')}.")
    if scheduler is None:
        for template in templates.values():
            template.check_program()
    repeats = repeats or (1 if names else _REPEATS_WITHOUT_INSTANCES)
    jobs = inputs.shuffled_jobs(names or [""], repeats=repeats, seed=seed)

    identity = _identity(templates, log, choosing=uses is not None, time_limit=time_limit)
    resuming = log.exists()
    with (
        open_executor(workers=workers, scheduler=scheduler) as pool,
        open_log(log, kind="trials run", run=identity) as journal,
    ):
        # Whoever deleted the log meant to start afresh.
        records = _salvage(journal, output) if resuming else journal.earlier
        with open_bench(output, time_limit=time_limit) as bench:
            board = Scoreboard(templates, ok_exit=ok_exit)
            stale = _resume(board, records, set(jobs), source=log, retry_failed=retry_failed, notify=notify)
            journal.append(*map(forget_record, sorted(stale)))
            dispatcher = Dispatcher(board, jobs, uses=uses, budget=budget, max_trials=max_trials)
            _work(dispatcher, templates, pool, bench, journal, progress)
    return build_report(dispatcher, time_limit=time_limit, log=log, output=output)


def _identity(templates: Mapping[str, Template], log: Path, *, choosing: bool, time_limit: float | None) -> Record:
    """All that must stay the same for logged runs to stay true."""
    here, home = Path.cwd(), log.resolve().parent
    identity: Record = {
        "purpose": "choose a command" if choosing else "do every job",
        "commands": {name: template.words for name, template in templates.items()},
        "time limit": time_limit,
        # Relative, so that a project can move together with its log.
        "working folder": Path(os.path.relpath(here, home) if here.drive == home.drive else here).as_posix(),
    }
    if choosing:
        # A job stays done when a program is rebuilt, but its times no longer describe it.
        identity["contents of the programs"] = {name: t.digests() for name, t in templates.items()}
    return identity


def _salvage(journal: Log, output: Path) -> Sequence[Record]:
    """The log's records, after adding the runs that ended too late for a stopped sitting to log them."""
    logged = {str(record.get("output")) for record in journal.earlier}
    late = [run_record(run) for run in left_behind(output) if run.output not in logged]
    journal.append(*late)
    return [*journal.earlier, *late]


def _resume(
    board: Scoreboard,
    records: Sequence[Record],
    jobs: Collection[Job],
    *,
    source: Path,
    retry_failed: bool,
    notify: Callable[[str], None],
) -> set[Job]:
    """Enter the logged runs that still count, and return the jobs that start afresh."""
    history = read_history(records, board.commands, source=source)
    listed = {job: list(runs.values()) for job, runs in history.items() if job in jobs}
    digests = {instance: file_digest(Path(instance)) for instance in {job.instance for job in listed}}
    latest = {record["instance"]: record["digest"] for record in records if record["event"] == "run"}
    changed = {instance for instance, digest in digests.items() if digest not in (None, latest[instance])}
    # Repeats that are not wanted today are as stale as the rest.
    dropped = {job for job in history if job.instance in changed}
    for job, runs in listed.items():
        if retry_failed and RunStatus.DONE not in map(board.status, runs):
            dropped.add(job)
        if job not in dropped:
            for run in runs:
                board.add(run)
    if history:
        notify(f"Resuming from {source}. Runs that still count: {board.count:,}.")
    if changed:
        notify(f"Instances that have changed since they ran, and start afresh: {len(changed):,}.")
    return dropped


def _work(
    dispatcher: Dispatcher,
    templates: Mapping[str, Template],
    pool: Pool,
    bench: Bench,
    journal: Log,
    progress: Progress | None,
) -> None:
    running: set[Future[LoggedRun]] = set()
    failures: list[LoggedRun] = []
    while True:
        if progress is not None:
            progress(*dispatcher.progress())
        while len(running) < pool.slots and (order := dispatcher.ask()) is not None:
            command, job = order
            running.add(pool.executor.submit(bench.run, command, templates[command], job))
        if not running:
            return
        # On Windows, Ctrl-C does not break an endless wait.
        ended, running = wait(running, _WAKE_SECONDS, FIRST_COMPLETED)
        for run in map(_result, ended):
            journal.append(run_record(run))
            dispatcher.tell(run)
            if dispatcher.board.only_failures:
                failures.append(run)
                _give_up_if_hopeless(failures, bench)


def _result(future: Future[LoggedRun]) -> LoggedRun:
    try:
        return future.result()
    except (InputError, OSError):
        raise
    except Exception as error:
        raise InputError(
            f"The workers could not carry out a run ({type(error).__name__}: {error}).\n"
            "Check that the scheduler is up and that each worker has this release of Tiltpoint, "
            "then repeat the command to resume."
        ) from error


def _give_up_if_hopeless(failures: Sequence[LoggedRun], bench: Bench) -> None:
    """Stop before a mistake in the set-up has run through the whole list."""
    if len({run.job for run in failures}) > _HOPELESS_JOBS:
        codes = Counter(run.exit_code for run in failures)
        raise InputError(
            f"Stopped, as all {len(failures)} runs so far have failed, "
            f"with the exit codes {', '.join(str(code) for code, _ in codes.most_common(5))}. "
            f"See for example {bench.output / failures[0].output / 'stderr.txt'}\n"
            f"If these codes mean success, add them with {setting('ok_exit')}: no run is lost. "
            f"If you have mended the cause, add {setting('retry_failed')}. Otherwise repeat the command to go on."
        )
