"""Reports and charts as destinations of the commands that ask about plans."""

import argparse
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.cli._asking import Asked

if TYPE_CHECKING:
    from tiltpoint.present.charts import Chart

EXTENSIONS = (".html", ".zip", ".svg", ".png")
_IMAGES = ("svg", "png")


def add_report_arguments(parser: argparse.ArgumentParser, charts: Mapping[str, str]) -> None:
    """``charts`` says what each of the command's charts shows. The first is the default."""
    group = parser.add_argument_group(
        "reports and charts", "--output NAME.html writes a report, and NAME.zip one for each alternative."
    )
    group.add_argument("--language", choices=["en", "fr", "sl"], help="of the fixed texts (default: en)")
    offered = "; ".join(f"{name}: {shows}" for name, shows in charts.items())
    group.add_argument("--chart", choices=list(charts), help=f"for .svg and .png. {offered} (default: the first)")


class Reports:
    """Make it before the work, so that an option that would have no effect is refused at once."""

    def __init__(self, asked: Asked) -> None:
        self._asked = asked
        self.language: str = asked.args.language or "en"
        if asked.args.language and f".{asked.output.kind}" not in EXTENSIONS:
            raise InputError(
                f"--language is for reports and charts. Add --output with one of: {', '.join(EXTENSIONS)}."
            )
        if asked.args.chart and asked.output.kind not in _IMAGES:
            raise InputError("--chart chooses a picture. Add --output with a name that ends in .svg or .png.")

    def files(
        self,
        progress: Progress,
        chart: Callable[[], "Chart"],
        *,
        pages: int | None,
        plans: int = 3,
        varied: bool = True,
    ) -> dict[str, Callable[[], bytes | str]]:
        """The contents of each kind of file, as ``Output.emit`` takes them. ``pages=None`` is the usual number."""
        asked = self._asked
        if f".{asked.output.kind}" not in EXTENSIONS:
            return {}
        from tiltpoint.plans.report.reporter import LISTED, PAGES, Reporter
        from tiltpoint.present.charts import image

        reporter = Reporter(asked.question, language=self.language, effort=asked.effort, plans=plans, varied=varied)

        def report() -> str:
            answered = ((given.alternatives, answers) for given, answers in asked.answered(progress, levers=True))
            shown = PAGES if pages is None else min(pages, LISTED)
            return reporter.html_of_answers(answered, pages=shown, progress=progress)

        def picture(kind: str) -> bytes:
            return image(chart(), kind)

        return {
            ".html": report,
            ".zip": lambda: reporter.archive((given.alternatives for given in asked.chunks), progress=progress),
            **{f".{kind}": partial(picture, kind) for kind in _IMAGES},
        }
