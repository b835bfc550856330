"""A spreadsheet's totals and means: their labels, and whether their numbers bear the label out."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.names import without_accents

UNIT = re.compile(r"\s*[(\[].*[)\]]$")
_HINTS = "tot sum som mean aver avg dian moy diff dev cart skup vsota povpre razlika odklon ensemble overall"
"""One is found in every label of a summary, in lower case. They spare most tables a closer look."""

# As ``_plain`` spells them. The French and Slovenian ones are model-written.
_WORDS = (
    "totals?|sub ?totals?|grand total|sums?|means?|grand mean|overall mean|overall|averages?|avg|median|difference|"
    "stdev|std dev|standard deviation|totaux|sous total|total general|somme|moyennes?|moy|moyenne generale|mediane|"
    "ensemble|ecart type|skupaj|vsota|skupna vsota|povprecje|mediana|razlika|standardni odklon"
)
_BESIDE = frozenset({"sd", "std", "se", "sem", "cv", "lsd", "variance", "count", "min", "max", "minimum", "maximum"})
"""These are summaries only beside one of the above: SD is also a treatment, direct drilling in French."""


class Moments(NamedTuple):
    """What sums, means and deviations need of some numbers."""

    size: int = 0
    total: float = 0
    squares: float = 0
    """Of the deviations from their mean."""
    numbers: NDArray[np.float64] | None = None
    """Where all are at hand, as a median needs."""

    def plus(self, more: Collection[float]) -> "Moments":
        numbers = np.array(more, float)
        if not len(numbers := numbers[np.isfinite(numbers)]):
            return self
        size, squares = self.size + len(numbers), self.squares + len(numbers) * numbers.var()
        if self.size:
            squares += (self.total / self.size - numbers.mean()) ** 2 * self.size * len(numbers) / size
        return Moments(size, self.total + numbers.sum(), squares, None if self.size else numbers)


_STATISTICS: dict[str, Callable[[Moments], Iterable[float]]] = {
    "mean|average|avg|moy|povpre|overall|ensemble": lambda of: [of.total / of.size],
    "median": lambda of: [] if of.numbers is None else [float(np.median(of.numbers))],
    "dev|ecart|odklon": lambda of: [math.sqrt(of.squares / size) for size in (of.size, of.size - 1)],
    "diff|razlika": lambda of: [] if of.numbers is None else [way * np.diff(of.numbers[:2]).item() for way in (1, -1)],
}
"""By the words that name them. Any other summary is a sum."""


def hinted(text: str) -> bool:
    """Whether any label in ``text`` could be a summary's."""
    return any(map(text.lower().__contains__, _HINTS.split()))


def is_summary(label: str) -> bool:
    """Whether ``label`` is nothing but a word for a total, a mean or the like."""
    return bool(re.fullmatch(_WORDS, _plain(label)))


def mentions_summary(label: str) -> bool:
    """Whether ``label`` has such a word, as "North total" and "Mean of 12 farms" do."""
    return hinted(label) and bool(re.search(rf"\b(?:{_WORDS})\b", _plain(label)))


def is_beside_summary(label: str) -> bool:
    """Whether ``label`` is a summary in a table that has others, as "max" is."""
    return _plain(label) in _BESIDE


def sums_up(label: str, number: float, groups: Iterable[Collection[float] | Moments]) -> bool:
    """Whether ``number`` is what ``label`` calls it, for one of the ``groups`` and as far as it has digits."""
    if not math.isfinite(number):
        return False
    last_digit = 10.0 ** min(int(Decimal(f"{number:.15g}").as_tuple().exponent), 0)
    tolerance = max(0.501 * last_digit, 1e-9 * abs(number))
    named = next((of for words, of in _STATISTICS.items() if re.search(words, _plain(label))), None)
    for group in groups:
        moments = group if isinstance(group, Moments) else Moments().plus(group)
        expected = [moments.total] * bool(moments.size) if named is None else named(moments) if moments.size > 1 else []
        if any(abs(value - number) <= tolerance for value in expected):
            return True
    return False


def _plain(label: str) -> str:
    return " ".join(re.split(r"[\s.:_*-]+", without_accents(UNIT.sub("", label)))).strip()
