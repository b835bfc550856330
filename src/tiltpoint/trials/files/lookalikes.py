"""Numbers in a table of results that are not outcomes: a spreadsheet's totals, and labels such as doses or years."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from tiltpoint.base.names import without_accents
from tiltpoint.base.numbers import readings

UNIT = re.compile(r"\s*[(\[].*[)\]]$")

# As ``_plain`` spells them. The French and Slovenian ones are model-written.
_SUMMARIES = frozenset(
    re.split(
        r",\s*",
        "total, totals, subtotal, grand total, sum, mean, means, grand mean, overall mean, average, avg, median, "
        "difference, stdev, std dev, standard deviation, totaux, sous total, total general, somme, moyenne, moy, "
        "moyenne generale, mediane, ecart type, skupaj, vsota, skupna vsota, povprecje, razlika, standardni odklon",
    )
)
_BESIDE_SUMMARIES = frozenset({"sd", "std", "se", "sem", "cv", "lsd", "variance", "count", "min", "max"})
"""These are summaries only beside one of the above: SD is also a treatment, direct drilling in French."""
_SUBTOTAL = re.compile(r"(?:total|somme|moyenne) (.+)|(.+) (?:total|average|vsota|povprecje)")


def is_summary(label: str) -> bool:
    """Whether ``label`` names a total, a mean or the like."""
    return _plain(label) in _SUMMARIES


def summaries(labels: Collection[str]) -> list[str]:
    """Those of ``labels`` that sum up the others, such as "Mean", or Excel's "Alder Total" beside "Alder"."""
    plain = {label: _plain(label) for label in labels}
    present = set(plain.values())

    def is_subtotal(name: str) -> bool:
        match = _SUBTOTAL.fullmatch(name)
        return match is not None and (match[1] or match[2]) in present

    found = [label for label, name in plain.items() if name in _SUMMARIES or is_subtotal(name)]
    return found + [label for label, name in plain.items() if found and name in _BESIDE_SUMMARIES]


def ends_in_total(numbers: Sequence[float]) -> bool:
    """Whether the last of ``numbers`` is the sum of several before it."""
    terms = [number for number in numbers[:-1] if number and not math.isnan(number)]
    return len(terms) >= 3 and math.isclose(sum(terms), numbers[-1], rel_tol=1e-6)


def counts_up(texts: Sequence[str]) -> bool:
    """Whether these are consecutive whole numbers, as row numbers and years are."""
    if len(texts) < 3 or not all(map(str.isdecimal, texts)):
        return False
    return bool((np.diff([float(text) for text in texts]) == 1).all())


def is_factor(texts: Sequence[str]) -> bool:
    """Whether a few values keep coming back, as the doses of an experiment do. One may have been tried only once."""
    times = Counter(texts)
    few = 1 < len(times) <= len(texts) / 2
    return len(texts) >= 6 and "" not in times and few and list(times.values()).count(1) <= 1


def are_measurements(texts: Sequence[str]) -> bool:
    """Whether these are numbers unlike labels, which are whole and either rise or leave no gaps."""
    found = [readings(text) for text in texts if text and not is_summary(text)]
    if not all(found):
        return False
    numbers = [min(each.values()) for each in found]
    if not all(number.is_integer() for number in numbers):
        return True
    return numbers != sorted(numbers) and max(numbers) - min(numbers) >= len(numbers)


def _plain(label: str) -> str:
    return " ".join(re.split(r"[\s.:_-]+", without_accents(UNIT.sub("", label)))).strip()
