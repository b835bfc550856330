"""``tiltpoint trials run``."""

import argparse
import re
from functools import partial
from pathlib import Path

from tiltpoint.base.errors import InputError
from tiltpoint.base.text import decode, open_input, read_limited
from tiltpoint.cli._output import Output, add_output_arguments, refuse_overwriting
from tiltpoint.cli.trials._options import keywords, number
from tiltpoint.present.terminal import progress_bar, say
from tiltpoint.trials.runs import DEFAULT_LOG, MEASURES

_NAMED = re.compile(r"(?:([\w.+-]+)=)?(.*)", re.DOTALL)
_LIST_BYTES = 100_000_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Get every instance done in the least time, learning on the way which command is fastest; or, "
        "with --uses, run only the trials that are worth their time and name the best command. "
        "After a kill or Ctrl-C, the same line resumes."
    )
    parser.epilog = 'example: tiltpoint trials run -c "gzip -c {instance}" -c "xz -c {instance}" data'
    add = parser.add_argument
    add("instances", metavar="INSTANCE", type=Path, nargs="*", help="a file, a folder of files, or a pattern")
    add("--instances-from", metavar="FILE", type=Path, help="instances of any kind, one a line")
    add(
        "--command",
        "-c",
        dest="commands",
        metavar="[NAME=]TEMPLATE",
        action="append",
        required=True,
        help="a command, run without a shell; {instance} is the instance and {output} a path to write to",
    )
    add("--repeats", metavar="N", type=int, help="use each instance up to N times (default: once)")
    add("--seed", metavar="N", type=int, help="for the order of the instances")

    add = parser.add_argument_group("choosing a command").add_argument
    add("--uses", metavar="N", type=int, help="how many times you will run the chosen command afterwards")
    add("--budget", metavar="SECONDS", type=number, help="start no trial once the trials have taken this long")
    add("--max-trials", metavar="N", type=int, help="run at most this many trials")
    add("--warmup", metavar="N", type=int, help="untimed runs before a command's first trial on each instance")
    add(
        "--cost",
        metavar="C",
        type=number,
        help="what a trial costs, in the outcomes' unit (default: its time, or the spread of other outcomes)",
    )

    judging = parser.add_argument_group("judging")
    judging.add_argument(
        "--judge",
        choices=MEASURES,
        help="compare runs by time on the clock (the default), CPU time, peak memory, or a number that they "
        "print, or write to {output}",
    )
    judging.add_argument(
        "--pattern",
        metavar="REGEX",
        help="where that number is, such as 'score: (\\S+)'; the last match counts (default: the last line)",
    )
    add = judging.add_mutually_exclusive_group().add_argument
    for word in ("lower", "higher"):
        meaning = f"a {word} number is better"
        add(f"--{word}-is-better", dest="lower_is_better", action="store_const", const=word == "lower", help=meaning)

    add = parser.add_argument_group("running").add_argument
    add("--time-limit", metavar="SECONDS", type=number, help="end a run, with all that it started, after this")
    add("--no-cut", dest="cut", action="store_false", help="give every run the whole time limit")
    add("--prepare", metavar="TEMPLATE", help="an untimed command to run before every run, such as to clear caches")
    add(
        "--ok-exit",
        metavar="CODES",
        type=_exit_codes,
        action="extend",
        help="all the exit codes that mean success, such as 10,20 (default: 0)",
    )
    add(
        "--log",
        metavar="FILE",
        type=Path,
        default=Path(DEFAULT_LOG),
        help="the log to resume from and add to; output is kept beside it (default: %(default)s)",
    )
    add("--retry-failed", action="store_true", help="try again the logged jobs that no command completed")
    add("--redo-missing", action="store_true", help="run again the logged jobs whose output is gone")
    add("--workers", metavar="N", type=int, help="runs at a time (default: 1, or a cluster's threads)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, such as tcp://HOST:8786")
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from tiltpoint.trials.runs import inputs, session
    from tiltpoint.trials.runs.report import report_json, runs_table
    from tiltpoint.trials.wording.runs import problems, report_document

    output = Output(args)
    instances = [*args.instances, *_listed(args.instances_from)]
    if output.path is not None and not args.overwrite:
        refuse_overwriting(output.path, inputs.expand_instances(instances, own=()))
    if output.path is not None and output.path.resolve() == args.log.resolve():
        raise InputError(f"{output.path} is the log. Choose another name for the output.")
    named = [match for command in args.commands if (match := _NAMED.fullmatch(command))]
    options = keywords(args, session.run)
    options.update(commands=inputs.name_commands((match[1], match[2]) for match in named), instances=instances)
    with progress_bar("Jobs" if args.uses is None else "Trials") as progress:
        report = session.run(**options, progress=progress, notify=partial(say, stderr=True))
    output.emit(
        document=lambda: report_document(report),
        table=partial(runs_table, report),
        json=partial(report_json, report),
    )
    for line in problems(report):
        say(line, stderr=True)
    if not report.succeeded:
        raise SystemExit(1)


def _exit_codes(text: str) -> list[int]:
    try:
        return [int(code) for code in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError("give whole numbers between commas, such as 10,20") from None


def _listed(path: Path | None) -> list[str]:
    if path is None:
        return []
    with open_input(path) as stream:
        text = decode(read_limited(stream, str(path), _LIST_BYTES, "a list of instances"), str(path))
    if instances := [line.strip() for line in text.splitlines() if line.strip()]:
        return instances
    raise InputError(f"{path}: this list is empty. Write one instance on each line.")
