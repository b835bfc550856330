"""What a calibration gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tiltpoint.model.model import Model


@dataclass(frozen=True)
class Edit:
    """A rule's new result, or an aggregate's new thresholds. Rows count from 0."""

    attribute: str
    when: Mapping[str, str]
    """The rule. It is empty for thresholds."""
    before: str
    after: str
    mends: tuple[int, ...] = field(repr=False)
    """The rows that it puts right, when all the other edits are made."""
    breaks: tuple[int, ...] = field(repr=False)
    """The rows that it puts wrong, likewise."""
    recurs: float
    """The share of resamples of the rows in which it is proposed again."""
    needs: tuple[int, ...]
    """The places of the earlier edits without which it would leave its table out of order."""
    record: Mapping[str, Any] = field(repr=False)
    """As plain data, for ``Model.edited``."""


@dataclass(frozen=True)
class Unsupported:
    """A learned rule that no row fires, so that it is a guess from the rules around it."""

    attribute: str
    when: Mapping[str, str]
    then: str


@dataclass(frozen=True)
class Gain:
    """Accuracy on rows that the fit did not see. One with gaps counts by the share of its completions."""

    attribute: str
    rows: int
    before: float | None
    """The given model's, if it is finished."""
    after: float
    """The fitted model's."""
    baseline: float
    """That of always guessing the commonest class."""
    low: float
    """The lower end of the 95% interval of ``after`` less ``before``, or less ``baseline`` where there is none."""
    high: float
    """Its upper end."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """A fitted model, its edits, and what they gain on rows that the fit did not see."""

    model: Model
    """The model with all the edits. It is the given one itself if nothing beat it."""
    edits: tuple[Edit, ...]
    """The edits that the observations justify."""
    gains: tuple[Gain, ...]
    """For each observed aggregate, the highest first."""
    records: tuple[Mapping[str, Any], ...] = field(repr=False)
    """What ``Model.edited`` needs to turn the given model into ``model``."""
    names: tuple[str, ...] = field(repr=False)
    """Of the rows."""
    learned: int | None = None
    """From scratch: the number of rules. There are then no ``edits``."""
    unsupported: tuple[Unsupported, ...] = field(default=(), repr=False)
    """From scratch: the learned rules that no row fires."""
    notes: tuple[str, ...] = ()
    """What was assumed or left out."""

    @property
    def before(self) -> float | None:
        """The accuracy of the given model, if it is finished."""
        return self.gains[0].before

    @property
    def after(self) -> float:
        """Accuracy out of sample."""
        return self.gains[0].after
