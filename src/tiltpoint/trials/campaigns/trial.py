"""What a campaign answers: a trial to run, or why there is none."""

from collections.abc import Hashable
from enum import StrEnum
from typing import NamedTuple, Self


class _Assignment(NamedTuple):
    alternative: str
    instance: Hashable


class Trial(_Assignment):
    """A trial to run: the pair of an ``alternative`` and an ``instance``, which is all that it unpacks to."""

    limit: float | None = None
    """How long it may run. None if the campaign has no time limit."""

    def __new__(cls, alternative: str, instance: Hashable, limit: float | None = None) -> Self:
        trial = super().__new__(cls, alternative, instance)
        trial.limit = limit
        return trial

    def __repr__(self) -> str:
        return super().__repr__() if self.limit is None else f"{super().__repr__()[:-1]}, limit={self.limit!r})"


class Stop(StrEnum):
    """Why a campaign hands out no trial."""

    WAITING = "The next trial depends on results that are still to come."
    NOT_WORTH_IT = "No further trial is expected to repay its cost."
    BUDGET = "The budget does not cover another useful trial."
    MAX_TRIALS = "The largest number of trials has been reached."
    USES_DONE = "All the uses have been handed out."
    NO_INSTANCES = "The instances have run out."
    ONE_ALTERNATIVE = "There is only one alternative, so no trial can change the choice."
