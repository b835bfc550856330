"""Answering a large table chunk by chunk, here or on other machines, with the same result."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tiltpoint.base.progress import Progress
from tiltpoint.model.alternatives import Alternatives
from tiltpoint.model.model import Model
from tiltpoint.plans.answers import Answers, advise_all
from tiltpoint.plans.planner import Effort
from tiltpoint.plans.portfolio import Tally, tally, tally_levers
from tiltpoint.problem.question import Pose
from tiltpoint.problem.scenario import Scenario


class Answered(NamedTuple):
    answers: Answers
    tally: Tally


@dataclass(frozen=True)
class Job:
    """All that a worker needs besides the rows."""

    model: Model
    scenario: Scenario
    pose: Pose
    effort: Effort
    plans: int = 1
    varied: bool = False
    levers: bool = False

    def __call__(self, alternatives: Alternatives, progress: Progress | None = None) -> Answered:
        question = self.pose(self.model, self.scenario)
        answers = advise_all(
            question, alternatives, plans=self.plans, varied=self.varied, effort=self.effort, progress=progress
        )
        counted = (
            tally_levers(question, alternatives, answers, self.effort, progress) if self.levers else tally(answers)
        )
        return Answered(answers, counted)


def answer_chunks(
    job: Job, chunks: Iterable[Alternatives], progress: Progress, *, scheduler: str | None
) -> Iterator[Answered]:
    """In order, holding only a few chunks at a time. ``progress`` counts the rows of the chunks seen so far."""
    done = 0

    def within_chunk(rows: int, total: int | None) -> None:
        progress(done + rows, done + (total or 0))

    if scheduler is None:
        for chunk in chunks:
            yield job(chunk, within_chunk)
            done += len(chunk)
        return
    from tiltpoint.running.executor import open_executor, ordered_map

    with open_executor(scheduler=scheduler) as (executor, slots):
        for answered in ordered_map(executor, job, chunks, in_flight=2 * slots):
            done += len(answered.answers.kind)
            progress(done, None)
            yield answered
