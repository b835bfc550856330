"""Reports to hand over: self-contained HTML, without scripts, that prints well."""

import io
import zipfile
from collections.abc import Iterable
from datetime import date
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.base.names import printable
from tiltpoint.base.progress import Progress
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.answers import advise_all
from tiltpoint.plans.charts import levers_chart, outcomes_chart
from tiltpoint.plans.chunks import Answered
from tiltpoint.plans.planner import USUAL_EFFORT, Effort
from tiltpoint.plans.portfolio import tally_levers
from tiltpoint.plans.report.assumptions import Doubts, assumptions
from tiltpoint.plans.report.files import distinct_file_names, file_name
from tiltpoint.plans.report.overview import LISTED, Overview
from tiltpoint.plans.report.page import Page, Pages
from tiltpoint.plans.report.wording import Wording
from tiltpoint.present.charts import to_svg
from tiltpoint.present.language import Language
from tiltpoint.problem.question import Question

if TYPE_CHECKING:
    from jinja2 import Environment

__all__ = ["LISTED", "MAX_FILES", "PAGES", "Reporter", "file_name"]

PAGES = 50
"""How many alternatives of a table get a page of their own, unless more are asked for."""
MAX_FILES = 2000


def _unwatched(done: int, total: int | None) -> None:
    """Progress that nobody follows."""


class Reporter:
    """Writes reports on one question, in one language. Whatever ``progress`` raises cancels the work."""

    def __init__(
        self,
        question: Question,
        *,
        language: str = "en",
        effort: Effort = USUAL_EFFORT,
        plans: int = 3,
        varied: bool = True,
    ) -> None:
        require_extra("report", "A report", "babel", "jinja2", "vl_convert")
        self._question, self._effort = question, effort
        self._words = Wording(question, Language(language))
        self._pages = Pages(self._words, effort, plans=plans, varied=varied)

    def html(
        self,
        alternatives: Alternatives | Iterable[Alternatives],
        *,
        pages: int = PAGES,
        progress: Progress | None = None,
    ) -> str:
        """One alternative's report or, for several, their portfolio with a page for each of the first ``pages``."""
        question, effort = self._question, self._effort

        def answered(chunk: Alternatives) -> tuple[Alternatives, Answered]:
            answers = advise_all(question, chunk, effort=effort, progress=progress)
            return chunk, Answered(answers, tally_levers(question, chunk, answers, effort))

        return self.html_of_answers(map(answered, _chunks(alternatives)), pages=pages, progress=progress)

    def html_of_answers(
        self, answered: Iterable[tuple[Alternatives, Answered]], *, pages: int, progress: Progress | None = None
    ) -> str:
        """``html`` for chunks that were answered elsewhere, with their levers. It keeps only the rows it lists."""
        if not 0 <= pages <= LISTED:
            raise InputError(f"A report has pages for 0 to {LISTED:,} alternatives, not {pages:,}.")
        progress = progress or _unwatched
        overview = Overview(self._question)
        for chunk, answers in answered:
            overview.add(chunk, answers)
        if not overview.rows:
            raise InputError("There are no alternatives to report on. Give at least one.")
        if len(overview.rows) == 1:
            return self._single(self._pages.page(overview.rows[0].name, overview.rows[0].start))

        shown = overview.rows[:pages]
        written = []
        for done, row in enumerate(shown):
            progress(done, len(shown))
            written.append(self._pages.page(row.name, row.start))
        portfolio = overview.tally.portfolio(self._question)
        say = self._words.say
        return self._render(
            "portfolio.html",
            say("portfolio.title", alternatives=say("word.alternatives", count=portfolio.total)),
            overview.doubts._replace(unproven=max(overview.doubts.unproven, sum(not page.proven for page in written))),
            portfolio=portfolio,
            charts=[
                outcomes_chart(portfolio, language=say.code),
                levers_chart(portfolio, language=say.code, model=self._question.model),
            ],
            rows=overview.rows,
            pages=written,
        )

    def archive(
        self, alternatives: Alternatives | Iterable[Alternatives], *, progress: Progress | None = None
    ) -> bytes:
        """A ZIP file with one report for each alternative, under a name that is its own on any system."""
        progress = progress or _unwatched
        rows: list[tuple[Alternatives, int]] = []
        for chunk in _chunks(alternatives):
            if len(rows) + len(chunk) > MAX_FILES:
                raise InputError(
                    f"One report each is for up to {MAX_FILES:,} alternatives, and this table has more. "
                    "Choose some of them, or write one report on the whole table."
                )
            rows += [(chunk, row) for row in range(len(chunk))]
        if not rows:
            raise InputError("There are no alternatives to report on. Give at least one.")
        names = [chunk.name(row) for chunk, row in rows]
        contents = io.BytesIO()
        with zipfile.ZipFile(contents, "w", zipfile.ZIP_DEFLATED) as archive:
            for done, ((chunk, row), path) in enumerate(zip(rows, distinct_file_names(names), strict=True)):
                progress(done, len(rows))
                archive.writestr(path, self._single(self._pages.page(names[done], chunk[row])))
        return contents.getvalue()

    def _single(self, page: Page) -> str:
        doubts = Doubts(int(bool(page.advice.unknown)), int(not page.proven), bool(page.own_costs))
        return self._render("alternative.html", page.title, doubts, page=page)

    def _render(self, template: str, title: str, doubts: Doubts, **contents: Any) -> str:
        words, say = self._words, self._words.say
        text = (
            _environment()
            .get_template(template)
            .render(
                say=say,
                words=words,
                model=self._question.model,
                goal=self._question.goal,
                title=title,
                assumptions=assumptions(words, self._effort, doubts, alone="page" in contents),
                made=say("report.made", version=version("tiltpoint"), date=say.date(date.today())),
                **contents,
            )
        )
        return printable(text)


def _chunks(alternatives: Alternatives | Iterable[Alternatives]) -> Iterable[Alternatives]:
    return [alternatives] if isinstance(alternatives, Alternatives) else alternatives


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    environment = Environment(
        loader=PackageLoader("tiltpoint.plans.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    # Vega escapes the texts that it draws.
    environment.filters["svg"] = lambda chart: Markup(to_svg(chart))
    return environment
