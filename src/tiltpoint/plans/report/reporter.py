"""Writing reports: self-contained HTML, without scripts, that prints well."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.base.progress import Progress
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.portfolio import Tally
from tiltpoint.plans.report.assumptions import assumptions
from tiltpoint.plans.report.file_names import distinct_file_names
from tiltpoint.plans.report.overview import overview
from tiltpoint.plans.report.page import Page
from tiltpoint.plans.solve import solve_chunks
from tiltpoint.plans.wording.advice import header, portfolio_document, target_text
from tiltpoint.plans.wording.phrases import Wording, capitalised
from tiltpoint.present.document import Block, Document, Grid, Listing, Section, Styled, Text
from tiltpoint.problem.question import Question

PAGES = 50
"""How many alternatives of a table get a page of their own, unless more are asked for."""
LISTED = 1000
"""The most alternatives that a report lists by name."""
MAX_FILES = 2000
_NO_ROWS = "There are no alternatives to report on. Give at least one."


class Reporter:
    """Writes reports on one question, with the plans that ``effort`` asks for. ``progress`` may cancel the work."""

    def __init__(
        self,
        question: Question,
        effort: Effort,
        language: str = "en",
        progress: Progress | None = None,
        scheduler: str | None = None,
    ) -> None:
        require_extra("report", "A report", "vl_convert")
        self._question, self._effort, self._scheduler = question, effort, scheduler
        self._words = Wording(language, question)
        self._progress = progress or (lambda done, total: None)

    def html(self, chunks: Iterable[Alternatives], pages: int = PAGES) -> str:
        """One alternative's report or, for several, their portfolio with a page for each of the first ``pages``."""
        if not 0 <= pages <= LISTED:
            raise InputError(f"A report has pages for 0 to {LISTED:,} alternatives, not {pages:,}.")
        tally, rows = Tally(self._question), list[Page]()
        for answers in self._solve(chunks, first=max(pages, 1), levers=True):
            tally.add(answers)
            rows += (self._page(answers, row) for row in range(min(len(answers), LISTED - len(rows))))
        if not rows:
            raise InputError(_NO_ROWS)
        if len(rows) == 1:
            return self._single(rows[0])
        words, portfolio = self._words, tally.portfolio()
        drawn = self._overview(rows, portfolio.total)
        document = [
            *portfolio_document(words, portfolio),
            drawn,
            assumptions(words, self._question, self._effort, tally),
        ]
        document.append(self._listed(rows, portfolio.total, min(pages, len(rows))))
        for number, page in enumerate(rows[:pages], 1):
            self._progress(number - 1, min(pages, len(rows)))
            document.append(Section(page.title, list(page.document()), layout="page", anchor=f"page-{number}"))
        count = words.say("word.alternatives", count=portfolio.total)
        return self._written(words.say("portfolio.title", alternatives=count), document)

    def archive(self, chunks: Iterable[Alternatives]) -> bytes:
        """A ZIP file with one report for each alternative, under a name that is its own on any system."""
        import zipfile

        kept: list[Alternatives] = []
        for chunk in chunks:
            kept.append(chunk)
            if sum(map(len, kept)) > MAX_FILES:
                raise InputError(
                    f"One report each is for up to {MAX_FILES:,} alternatives, and this table has more. "
                    "Choose some of them, or write one report on the whole table."
                )
        pages = [self._page(answers, row) for answers in self._solve(kept) for row in range(len(answers))]
        if not pages:
            raise InputError(_NO_ROWS)
        contents = io.BytesIO()
        with zipfile.ZipFile(contents, "w", zipfile.ZIP_DEFLATED) as archive:
            for done, path in enumerate(distinct_file_names(page.name for page in pages)):
                self._progress(done, len(pages))
                archive.writestr(path, self._single(pages[done]))
        return contents.getvalue()

    def _solve(self, chunks: Iterable[Alternatives], first: int = MAX_FILES, levers: bool = False) -> Iterator[Answers]:
        effort = replace(self._effort, first=first, levers=levers, ties=self._effort.plans == 1)
        for answers in solve_chunks(self._question, chunks, effort, self._progress, scheduler=self._scheduler):
            self._words = Wording.of(answers, self._words.say.code)
            yield answers

    def _page(self, answers: Answers, row: int) -> Page:
        rows = answers.alternatives
        return Page(self._words, self._question, self._effort, rows.name(row), rows[row], answers[row])

    def _single(self, page: Page) -> str:
        one = Answers.of_one(self._question, page.start, page.advice)
        topics = assumptions(self._words, self._question, self._effort, Tally(self._question, [one]))
        return self._written(page.title, [*page.document(), self._overview([page], 1), topics])

    def _overview(self, rows: Sequence[Page], total: int) -> Section:
        first = Alternatives.of(self._question.model, [row.start for row in rows], [row.title for row in rows])
        return overview(self._words, self._question, first, total)

    def _listed(self, rows: Sequence[Page], total: int, pages: int) -> Section:
        say = self._words.say
        said = [
            say("portfolio.all_listed" if len(rows) == total else "portfolio.some_listed", count=len(rows), total=total)
        ]
        if pages:
            said.append(say("portfolio.all_pages" if pages == len(rows) else "portfolio.some_pages", count=pages))
        cells = [
            [Styled(row.title, link=f"page-{number}") if number <= pages else row.name, *_cells(row.words, row.advice)]
            for number, row in enumerate(rows, 1)
        ]
        names = header(self._words, "alternative", "today", "cheapest plan", "cost", "after the plans")
        return Section(say("portfolio.list"), [Text(" ".join(said), "quiet"), Grid(names, cells)])

    def _written(self, title: str, document: Document) -> str:
        return framed(self._words, self._question, title, document)


def framed(words: Wording, question: Question, title: str, document: Document) -> str:
    """A whole page, with the question above ``document``."""
    from importlib.metadata import version

    from tiltpoint.present import html

    say = words.say
    opening = [target_text(words, question), Text(say("report.downward") * words.losing, "warning")]
    made = say("report.made", version=version("tiltpoint"), date=say.date(date.today()))
    above, below = question.model.name or question.goal.name, f"{made} {say('report.translation')}"
    return html.page([*opening, *document], title=title, above=above, below=below, language=say.code)


def _cells(words: Wording, advice: Advice) -> list[str | Styled]:
    today = words.value(advice.outcome)
    if not advice.plans:
        standing = capitalised(words.say(f"standing.{advice.standing}"))
        note = words.note(advice).removeprefix(f"{standing}.")
        return [today, Styled(standing, blocks=[Text(standing, "strong"), Text(note, "quiet")]), "", ""]
    plan = advice.plans[0]
    blocks: list[Block] = [Listing("", words.steps(plan.actions, plan.changes)), Text(words.note(advice), "quiet")]
    return [today, Styled(words.changes(plan), blocks=blocks), words.cost(plan.cost), words.value(plan.outcome)]
