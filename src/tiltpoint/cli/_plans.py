"""What the commands that ask about plans have in common."""

import argparse
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from tiltpoint.base.errors import TimeLimitError
from tiltpoint.base.progress import Progress
from tiltpoint.base.settings import flag, setting
from tiltpoint.cli._inputs import Inputs, add_input_arguments
from tiltpoint.cli._output import Output, add_language_argument, add_output_arguments
from tiltpoint.cli._scenario import add_scenario_arguments, scenario_of
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.editable import own_columns
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.planner import Effort, Planner
from tiltpoint.plans.solve import solve_chunks
from tiltpoint.plans.wording.advice import question_document
from tiltpoint.plans.wording.columns import Row, table_of
from tiltpoint.plans.wording.phrases import Wording
from tiltpoint.plans.wording.records import currency_record, to_record
from tiltpoint.present.document import Block, Document, Section, Text
from tiltpoint.present.terminal import progress_bar
from tiltpoint.problem.margin import margin_question
from tiltpoint.problem.question import resolve
from tiltpoint.tables.frames import joined
from tiltpoint.tables.table import Column, Table

_T = TypeVar("_T")
SHOWN = 20
"""The most alternatives that the terminal shows in full, unless all are asked for."""


def add_plan_arguments(
    parser: argparse.ArgumentParser, *, margin: bool = False, each: bool = True, extra: Sequence[str] = ()
) -> None:
    """A ``margin`` has no target to choose. ``each`` is for a command that shows the alternatives one by one."""
    add_input_arguments(parser)
    add_scenario_arguments(parser, target=not margin)
    add_output_arguments(parser, extra=extra)
    add_language_argument(parser)
    parser.set_defaults(margin=margin)
    if each:
        parser.add_argument(
            "--all", action="store_true", help=f"show every alternative in the terminal, not just {SHOWN}"
        )


class PlanCommand:
    """A question, the alternatives to ask it of, and where the answers go. Bad input is refused on creation."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.output, inputs = args, Output(args), Inputs(args)
        self.question = (margin_question if args.margin else resolve)(inputs.model, scenario_of(args, args.table))
        limits = {key: value for key in ("engine", "time_limit") if (value := vars(args)[key]) is not None}
        self.effort = Effort(**limits)
        self._reader = inputs.reader(())
        whole = inputs.uses or "whole_table" in args
        rest = iter([inputs.read(self.question.inputs)]) if whole else inputs.chunks(self.question.inputs)
        self.first = next(rest)
        self._chunks = chain([self.first], rest)
        self.words = Wording(args.language, self.question, self.first.alternatives.thresholds)

    def chunks(self) -> Iterator[Alternatives]:
        """To be read once."""
        return (given.alternatives for given in self._chunks)

    def solved(self, effort: Effort, progress: Progress) -> Iterator[tuple[Table, Answers]]:
        """Each chunk's own rows, with their answers."""
        waiting: deque[Table] = deque()

        def sent() -> Iterator[Alternatives]:
            for table, alternatives in self._chunks:
                waiting.append(table)
                yield alternatives

        for answers in solve_chunks(self.question, sent(), effort, progress, scheduler=self.args.scheduler):
            yield waiting.popleft(), answers

    def heading(self) -> Document:
        return question_document(self.words, self.question, own_costs=self.first.alternatives.priced)

    def more(self) -> Text:
        """How to see the alternatives that the terminal left out."""
        ways = {"all": setting("all"), "one": setting("alternative", "NAME"), "file": setting("output", "FILE")}
        return Text(self.words.say("note.first", count=SHOWN, **ways))

    def emit_each(
        self,
        ask: Callable[[Planner], _T],
        section: Callable[[Wording, _T, str], Block],
        rows: Callable[[Wording, _T], Iterable[Row]],
        *,
        only_unknown: bool = False,
    ) -> None:
        """Ask of one alternative after another. ``only_unknown`` keeps those without unknowns off the terminal."""
        words = self.words
        late = words.say("note.time_limit", seconds=self.effort.time_limit, setting=flag("time_limit", ""))

        def answer(planner: Planner) -> _T | None:
            try:
                return ask(planner)
            except TimeLimitError:
                return None

        def document() -> Iterator[Block]:
            yield from self.heading()
            chosen = (each for each in self._planners(lambda *_: None) if each[1].start.vague or not only_unknown)
            name = None
            for name, planner, _ in islice(chosen, None if self.args.all else SHOWN):
                found = answer(planner)
                yield Section(name, [Text(late)]) if found is None else section(words, found, name)
            if name is None or next(chosen, None):
                yield Section("", [Text(words.say("note.no_unknowns")) if name is None else self.more()])

        def named(say: Callable[[_T], Iterable[Row]]) -> Iterator[tuple[Row, Row]]:
            for name, planner, own in self._planners(progress):
                found = answer(planner)
                for row in [{"note": late}] if found is None else say(found):
                    yield {"alternative": name, **row}, own

        def table() -> Table:
            pairs = list(named(lambda found: rows(words, found)))
            names, *results = table_of(words, (row for row, _ in pairs)).columns
            kept = (Column.of(name, (own[name] for _, own in pairs)) for name in (pairs[0][1] if pairs else ()))
            return joined(Table((names, *kept)), results)

        def record(found: _T) -> list[Row]:
            return [to_record(found) | currency_record(self.question.scenario)]

        with progress_bar("Working") as progress:
            self.output.emit(
                document=document,
                table=table,
                json=lambda: (row for row, _ in named(record)),
                like=self.first.table,
            )

    def _planners(self, progress: Progress) -> Iterator[tuple[str, Planner, Row]]:
        """Each alternative's name and planner, and its cells in the columns that are the user's own."""
        done, taken = 0, [self.words.say("column.alternative")]
        for table, alternatives in self._chunks:
            own = own_columns(self.question.model, table, self._reader.roles(table), taken)
            for row in range(len(alternatives)):
                progress(done + row, done + len(alternatives))
                cells = {column.name: column.cells[column.codes[row]] for column in own}
                yield alternatives.name(row), Planner(self.question, alternatives[row], self.effort), cells
            done += len(alternatives)
