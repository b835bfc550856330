"""Numbers in a table of results that are not outcomes: a spreadsheet's totals, and labels such as doses or years."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Protocol

import numpy as np

from tiltpoint.base.numbers import readings
from tiltpoint.tables.summaries import is_beside_summary, is_summary, sums_up

_SUBTOTAL = re.compile(r"(?:total|somme|moyenne) (.+)|(.+) (?:total|average|vsota|povpre[cč]je)")


class Result(Protocol):
    @property
    def alternative(self) -> str: ...
    @property
    def instance(self) -> str | None: ...
    @property
    def outcome(self) -> float: ...


def summaries(labels: Collection[str]) -> list[str]:
    """Those of ``labels`` that say they sum up the others, such as "Mean", or Excel's "Alder Total" beside "Alder"."""
    present = set(map(str.lower, labels))

    def is_subtotal(label: str) -> bool:
        match = _SUBTOTAL.fullmatch(label.lower())
        return match is not None and (match[1] or match[2]) in present

    found = [label for label in labels if is_summary(label) or is_subtotal(label)]
    return found + [label for label in labels if found and is_beside_summary(label)]


def true_summaries(results: Sequence[Result]) -> tuple[list[str], list[str]]:
    """The labels that are summaries, and the alternatives that are only called like one, as the supplier Total is."""
    labels = dict.fromkeys(label for result in results for label in (result.alternative, result.instance) if label)
    if not (claimed := summaries(labels)):
        return [], []
    shared: dict[str | None, list[float]] = defaultdict(list)
    own: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        if result.instance not in claimed and not math.isnan(result.outcome):
            if result.alternative in claimed:
                own[result.alternative].append(result)
            else:
                shared[result.instance].append(result.outcome)
    everything = [outcome for outcomes in shared.values() for outcome in outcomes]

    def is_alternative(name: str) -> bool:
        if not is_summary(name) or not own[name]:
            return False
        if None not in shared and all(result.instance is None for result in own[name]):
            return False
        if None in shared and len(own[name]) > 1:
            # Without instances, a column of totals lies beside its terms, and a subtotal under them.
            return not _follows_its_terms(name, results, claimed)
        fits = [sums_up(name, result.outcome, [shared.get(result.instance, everything)]) for result in own[name][:200]]
        return 3 * sum(fits) < 2 * len(fits)

    kept = list(filter(is_alternative, claimed))
    found = [label for label in claimed if label not in kept]
    return (found if not all(map(is_beside_summary, found)) else []), kept


def _follows_its_terms(name: str, results: Sequence[Result], claimed: Collection[str]) -> bool:
    terms: list[float] = []
    fits, fresh = [], True
    for result in results[:2000]:
        if result.alternative not in claimed:
            terms, fresh = [*terms, result.outcome] if fresh else [result.outcome], True
            continue
        fresh = False
        if result.alternative == name and not math.isnan(result.outcome):
            fits.append(sums_up(name, result.outcome, [terms]))
    return 3 * sum(fits) >= 2 * len(fits)


def ends_in_total(numbers: Sequence[float]) -> bool:
    """Whether the last of ``numbers`` is the sum of several before it."""
    terms = [number for number in numbers[:-1] if number and not math.isnan(number)]
    return len(terms) >= 3 and math.isclose(sum(terms), numbers[-1], rel_tol=1e-6)


def are_like_their_columns(heads: Sequence[float], columns: Sequence[Sequence[float]]) -> bool:
    """Whether each number at the head of a column could be one more of its results."""
    known = [[number for number in column if not math.isnan(number)] for column in columns]
    spread = max((max(column) - min(column) for column in known if column), default=0)
    return all(c and min(c) - spread <= head <= max(c) + spread for head, c in zip(heads, known, strict=True))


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


def are_labels(texts: Sequence[str], names: Sequence[str]) -> bool:
    """Whether these whole numbers count the rows, or are the same few for each of the alternatives in ``names``."""
    pairs = [(name, text) for name, text in zip(names, texts, strict=True) if text]
    if not all(text.isdecimal() for _, text in pairs):
        return False
    own = defaultdict(list)
    for name, text in pairs:
        own[name].append(text)
    lists = {tuple(sorted(each)) for each in own.values()}
    different = {text for _, text in pairs}
    shared = len(own) > 1 and len(lists) == 1 and len(different) > 1 and different != {"0", "1"}
    # A few results may well be 5, 6 and 7.
    return shared or (counts_up([text for _, text in pairs]) and (len(pairs) > 6 or pairs[0][1] == "1"))


def is_balanced(texts: Sequence[str]) -> bool:
    """Whether several values each come equally often, as the settings of a designed experiment do."""
    times = Counter(texts)
    return 1 < len(times) < len(texts) and len(set(times.values())) == 1


def is_number(text: str) -> bool:
    return bool(readings(text))
