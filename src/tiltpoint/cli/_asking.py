"""What the commands that ask about plans have in common."""

import argparse
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from tiltpoint.base.errors import TimeLimitError
from tiltpoint.base.progress import Progress
from tiltpoint.cli._inputs import Given, Inputs, add_input_arguments
from tiltpoint.cli._output import Output, add_output_arguments
from tiltpoint.cli._scenario import add_scenario_arguments, scenario_of
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.plans.chunks import Answered, Job, answer_chunks
from tiltpoint.plans.columns import to_record
from tiltpoint.plans.planner import Effort, Planner
from tiltpoint.plans.terminal import print_question
from tiltpoint.present.terminal import progress_bar, say
from tiltpoint.problem.question import Pose, resolve
from tiltpoint.tables.table import Cell, Table

_T = TypeVar("_T")
_U = TypeVar("_U")
SHOWN = 20
"""The most alternatives that the terminal shows in full, unless all are asked for."""


def add_asking_arguments(parser: argparse.ArgumentParser, *, target: bool = True, extra: Sequence[str] = ()) -> None:
    add_input_arguments(parser)
    add_scenario_arguments(parser, target=target)
    add_output_arguments(parser, extra=extra)


def add_all_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help=f"show every alternative in the terminal, not just {SHOWN}")


def add_worker_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="answer a large table's chunks on this Dask cluster")


class Asked:
    """A question, the alternatives to ask it of, and where the answers go. Bad input is refused on creation."""

    def __init__(self, args: argparse.Namespace, pose: Pose = resolve) -> None:
        self.args, self._pose = args, pose
        self.output = Output(args)
        self.inputs = Inputs(args)
        self.scenario = scenario_of(args, args.table)
        self.question = pose(self.inputs.model, self.scenario)
        self.effort = Effort(
            **{key: value for key in ("engine", "time_limit") if (value := vars(args)[key]) is not None}
        )
        rest = self.inputs.chunks(self.question.inputs)
        self.first = next(rest)
        self.chunks: Iterator[Given] = chain([self.first], rest)
        """To be read once."""

    def print_question(self) -> None:
        own = any(np.isfinite(costs).any() for costs in self.first.alternatives.step_costs.values())
        print_question(self.question, own_costs=own)

    def inquiries(self, progress: Progress) -> Iterator[tuple[str, Planner]]:
        """Each alternative, with its name."""
        done = 0
        for _, alternatives in self.chunks:
            for row in range(len(alternatives)):
                progress(done + row, done + len(alternatives))
                yield alternatives.name(row), Planner(self.question, alternatives[row], self.effort)
            done += len(alternatives)

    def answered(self, progress: Progress, **options: Any) -> Iterator[tuple[Given, Answered]]:
        """Each chunk, with its answers. ``options`` are those of ``Job``."""
        job = Job(self.inputs.model, self.scenario, self._pose, self.effort, **options)
        waiting: deque[Given] = deque()

        def sent() -> Iterator[Alternatives]:
            for given in self.chunks:
                waiting.append(given)
                yield given.alternatives

        for answered in answer_chunks(job, sent(), progress, scheduler=self.args.scheduler):
            yield waiting.popleft(), answered

    def emit_each(
        self,
        ask: Callable[[Planner], _T],
        show: Callable[[str, _T], None],
        rows: Callable[[_T], Iterable[dict[str, Cell]]],
        *,
        only_unknown: bool = False,
    ) -> None:
        """Ask of one alternative after another. ``only_unknown`` keeps those without unknowns off the terminal."""

        def answer(planner: Planner, use: Callable[[_T], _U], noted: Callable[[str], _U]) -> _U:
            try:
                return use(ask(planner))
            except TimeLimitError as error:
                return noted(f"{error} Raise --time-limit.")

        def terminal() -> None:
            self.print_question()
            shown = 0
            for name, planner in self.inquiries(lambda *_: None):
                if only_unknown and not planner.start.vague:
                    continue
                if shown == SHOWN and not self.args.all:
                    say_more()
                    return
                answer(planner, partial(show, name), partial(_say_note, name))
                shown += 1
            if not shown:
                say("\nNo alternative has an unknown input.")

        def table() -> Table:
            found = [
                {"alternative": name, **row}
                for name, planner in self.inquiries(progress)
                for row in answer(planner, rows, lambda note: [_noted(note)])
            ]
            names = dict.fromkeys(["alternative", *(key for row in found for key in row)])
            return Table.of({name: [row.get(name) for row in found] for name in names})

        with progress_bar("Working") as progress:
            self.output.emit(
                terminal=terminal,
                table=table,
                json=lambda: (
                    {"alternative": name, **answer(planner, to_record, _noted)}
                    for name, planner in self.inquiries(progress)
                ),
                like=self.first.table,
            )


def _noted(note: str) -> dict[str, Cell]:
    return {"note": note}


def _say_note(name: str, note: str) -> None:
    say(f"\n{name}: {note}")


def say_more() -> None:
    say(f"\nThese are the first {SHOWN}. For the others, add --all, --alternative NAME or --output FILE.")
