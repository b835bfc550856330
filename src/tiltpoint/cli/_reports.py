"""Reports and charts as destinations of the commands that answer whole tables."""

import argparse
from collections.abc import Callable, Mapping

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.cli._plans import PlanCommand
from tiltpoint.plans.planner import Effort
from tiltpoint.present.charts import IMAGE_KINDS, Chart, image

EXTENSIONS = (".html", ".zip", ".svg", ".png")


def add_report_arguments(parser: argparse.ArgumentParser, charts: Mapping[str, str]) -> None:
    """``charts`` says what each of the command's charts shows. The first is the default."""
    parser.add_argument("--scheduler", metavar="ADDRESS", help="answer a large table's chunks on this Dask cluster")
    group = parser.add_argument_group(
        "reports and charts", "--output NAME.html writes a report, and NAME.zip one for each alternative."
    )
    offered = "; ".join(f"{name}: {shows}" for name, shows in charts.items())
    group.add_argument("--chart", choices=list(charts), help=f"for .svg and .png. {offered} (default: the first)")


def report_files(
    command: PlanCommand, effort: Effort, progress: Progress, chart: Callable[[], Chart], *, pages: bool
) -> dict[str, Callable[[], bytes | str]]:
    """The contents of each kind of file, as ``Output.emit`` takes them. ``pages`` gives alternatives their own."""
    args, kind = command.args, command.output.kind
    if args.chart and kind not in IMAGE_KINDS:
        raise InputError("--chart chooses a picture. Add --output with a name that ends in .svg or .png.")
    if kind not in ("html", "zip"):
        return {f".{kind}": lambda: image(chart(), kind)} if kind in IMAGE_KINDS else {}
    from tiltpoint.plans.report.reporter import LISTED, PAGES, Reporter

    reporter = Reporter(command.question, effort, args.language, progress, args.scheduler)
    return {
        ".html": lambda: reporter.html(command.chunks(), (LISTED if args.all else PAGES) if pages else 0),
        ".zip": lambda: reporter.archive(command.chunks()),
    }
