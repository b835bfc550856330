"""The one path from a question to its answers. Rows go in as a batch, and one alternative is a batch of one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tiltpoint.base.progress import Progress
from tiltpoint.model.alternatives import Alternative, Alternatives
from tiltpoint.plans.advice import Advice
from tiltpoint.plans.advise import advise
from tiltpoint.plans.answers import Answers
from tiltpoint.plans.at_once import at_once
from tiltpoint.plans.levers import count_lifts
from tiltpoint.plans.planner import Effort, Planner
from tiltpoint.plans.together import solve_together
from tiltpoint.problem.question import Question, level_questions

_FEW = 3
"""For so few rows, setting up a shared pass takes longer than a pass for each."""


def solve(question: Question, alternatives: Alternatives, effort: Effort, progress: Progress | None = None) -> Answers:
    """Each row's answer. Rows that need only their cheapest plan share circuit passes; the rest go one by one."""
    total = len(alternatives)
    detailed = 0 if effort.plans == 1 else min(total, effort.first)
    progress = progress or (lambda done, total: None)
    progress(0, total)
    shared = None
    if total - detailed > _FEW and effort.engine == "auto":
        shared = solve_together(question, alternatives, detailed, effort, lambda done: progress(done, total))
    kinds, kind = ([], np.empty(total, np.intp)) if shared is None else (list(shared.kinds), shared.kind)
    alone = range(total) if shared is None else np.flatnonzero(kind < 0).tolist()
    for done, row in enumerate(alone, total - len(alone) + 1):
        kind[row] = len(kinds)
        kinds.append(solve_one(question, alternatives[row], effort, detailed=row < detailed))
        progress(done, total)
    progress(total, total)
    answers = Answers(question, alternatives, kinds, kind) if shared is None else replace(shared, kinds=kinds)
    return replace(answers, lifts=count_lifts(answers, effort, progress)) if effort.levers else answers


def solve_levels(
    question: Question, alternatives: Alternatives, effort: Effort, progress: Progress | None = None
) -> list[Answers]:
    """``solve`` towards each value of the goal, in the order of ``level_questions``."""
    return [solve(towards, alternatives, effort, progress) for _, towards in level_questions(question)]


def solve_one(question: Question, start: Alternative, effort: Effort, *, detailed: bool = True) -> Advice:
    """What ``solve`` does for a batch of one, without the columns, which would add a fifth to its time."""
    plans = effort.plans if detailed else 1
    if (plans == 1 or effort.varied) and effort.engine == "auto" and (advice := at_once(question, start, plans)):
        return advice
    return advise(Planner(question, start, effort), plans=plans, varied=effort.varied)


def solve_chunks(
    question: Question,
    chunks: Iterable[Alternatives],
    effort: Effort,
    progress: Progress,
    *,
    scheduler: str | None = None,
) -> Iterator[Answers]:
    """``solve`` for each chunk in order, here or on a Dask cluster, holding only a few chunks at a time."""

    def tasks() -> Iterator[tuple[int, Alternatives]]:
        start = 0
        for chunk in chunks:
            yield start, chunk
            start += len(chunk)

    if scheduler is None:
        yield from map(partial(_solve_chunk, question, effort, progress), tasks())
        return
    from tiltpoint.running.executor import open_executor, ordered_map

    done = 0
    with open_executor(scheduler=scheduler) as (executor, slots):
        remote = partial(_solve_chunk, question, effort, None)
        for answers in ordered_map(executor, remote, tasks(), in_flight=2 * slots):
            done += len(answers)
            progress(done, None)
            yield answers


def _solve_chunk(
    question: Question, effort: Effort, progress: Progress | None, task: tuple[int, Alternatives]
) -> Answers:
    start, chunk = task
    overall = progress and (lambda done, total: progress(start + done, start + (total or 0)))
    return solve(question, chunk, replace(effort, first=max(0, effort.first - start)), overall)
