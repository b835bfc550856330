"""A campaign's results, in the order in which they were told."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.trials.beliefs.hazards import Stint
from tiltpoint.trials.beliefs.sample import MIXED_RATES, Row, Successes, Unfinished


class History:
    """``timed`` says that the outcomes are run times, as they also are where there is a ``time_limit``."""

    def __init__(self, names: tuple[str, ...], time_limit: float | None, *, timed: bool) -> None:
        self.names, self.time_limit, self.timed = names, time_limit, timed or time_limit is not None
        self.rows: list[Row] = []
        self.stints: list[Stint] = []
        """The same, where there is a time limit."""
        self.counts, self.repeats = [0] * len(names), [0] * len(names)
        """Each alternative's results on instances that were new to it, and on others."""
        self.cuts: dict[int, dict[Hashable, float]] = defaultdict(dict)
        """For each alternative, how far it got on the instances where it has only been cut."""
        self._seen: set[tuple[int, Hashable]] = set()
        self._jobs: dict[Hashable, int] = {}
        self._ended: set[Hashable] = set()
        self._counted = self._measured = False

    def check(self, name: str, outcome: float) -> None:
        """Refuse a run time below 0."""
        if self.timed and outcome < 0:
            raise InputError(f'An outcome of "{name}" is {outcome:g}. A run time cannot be negative.')

    def add(self, who: int, row: Row) -> None:
        """Enter a result, or refuse it and change nothing."""
        name, instance, outcome = row
        counted = self._counted or isinstance(outcome, Successes)
        measured = self._measured or not (isinstance(outcome, Successes) or outcome in (0, 1))
        if counted and (measured or self.timed):
            raise InputError(MIXED_RATES)
        if self.time_limit is not None:
            self.check(name, outcome)
            row = name, instance, self._timed(who, instance, outcome, self.time_limit)
        elif isinstance(outcome, Unfinished):
            raise InputError(
                f'A run of "{name}" did not finish. Say with {setting("time_limit")} how long one may last.'
            )
        self._counted, self._measured = counted, measured
        (self.repeats if self.has(who, instance) else self.counts)[who] += 1
        self._seen.add((who, instance))
        self.rows.append(row)

    def has(self, who: int, instance: Hashable) -> bool:
        """Whether this alternative has a result on this instance."""
        return instance is not None and (who, instance) in self._seen

    def is_open(self, job: Hashable) -> bool:
        """Whether the job has been run, and every run of it was cut."""
        return job in self._jobs and job not in self._ended

    def reached(self, who: int, instance: Hashable) -> float:
        """The longest cut run of this alternative on this instance, or 0."""
        return self.cuts[who].get(instance, 0.0) if who in self.cuts else 0.0

    def cut_before(self, who: int, time: float) -> Iterator[Hashable]:
        """The instances on which this alternative has only been cut, and before ``time``."""
        return (instance for instance, reached in self.cuts.get(who, {}).items() if reached < time)

    def _timed(self, who: int, instance: Hashable, outcome: float, limit: float) -> float:
        """Note a run, and return its outcome. One that had the whole limit is final, and so a plain number."""
        cut, since = isinstance(outcome, Unfinished) and outcome < limit, self.reached(who, instance)
        key = object() if instance is None else instance
        job = self._jobs.setdefault(key, len(self._jobs))
        self.stints.append(Stint(who, job, min(since, outcome), outcome, not cut and outcome < limit))
        if not cut:
            self._ended.add(key)
            self.cuts.get(who, {}).pop(instance, None)
        elif instance is not None and (since or not self.has(who, instance)):
            self.cuts[who][instance] = max(since, outcome)
        return outcome if cut else float(outcome)
