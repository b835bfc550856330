"""The fixed texts of reports and charts in each language, with its plurals, numbers and dates."""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from tiltpoint.base.errors import InputError
from tiltpoint.model.scale import Scale
from tiltpoint.model.thresholds import Thresholds
from tiltpoint.problem.moves import Known

LANGUAGES = {"en": "English", "fr": "Français", "sl": "Slovenščina"}
"""Each has its texts in the TOML file of its code, beside this module."""


@cache
def read_texts(code: str, package: str = "tiltpoint.plans.texts") -> Mapping[str, Any]:
    """A language's texts by key. One that depends on a count is a table of CLDR plural forms."""
    import tomllib
    from importlib.resources import files

    sections = tomllib.loads(files(package).joinpath(f"{code}.toml").read_text(encoding="utf-8"))
    return {f"{section}.{key}": text for section, texts in sections.items() for key, text in texts.items()}


class Language:
    """Words things in one language. All results are plain text, to be escaped by whoever shows them."""

    def __init__(self, code: str, package: str = "tiltpoint.plans.texts") -> None:
        if code not in LANGUAGES:
            offered = ", ".join(f"{known} ({name})" for known, name in LANGUAGES.items())
            raise InputError(f'There are no texts in the language "{code}". Choose one of: {offered}.')
        self.code = code
        self._locale = code
        self._texts = read_texts(code)

    def __call__(self, key: str, /, **fields: str | float) -> str:
        """The text under ``key``, filled in. The field ``count`` chooses among plural forms."""
        text = self._texts[key]
        if not isinstance(text, str):
            text = text.get(__import__("babel").Locale(self.code).plural_form(float(fields["count"])), text["other"])
        return str(text).format_map({k: v if isinstance(v, str) else self.number(v) for k, v in fields.items()})

    def number(self, number: float) -> str:
        """With the language's decimal mark and grouping. Fifteen digits hide the noise of binary fractions."""
        from babel.numbers import format_decimal

        return format_decimal(Decimal(f"{number:.15g}"), locale=self._locale, decimal_quantization=False)

    def percent(self, share: float) -> str:
        """A percentage that rounds to neither 0 nor 100 unless it is."""
        from babel.numbers import format_percent

        if 0 < share < 0.01:
            return self("word.under", number=self.percent(0.01))
        if 0.99 < share < 1:
            return self("word.over", number=self.percent(0.99))
        return format_percent(share, locale=self._locale)

    def date(self, day: date) -> str:
        from babel.dates import format_date

        return format_date(day, "long", locale=self._locale)

    def either(self, texts: Iterable[str]) -> str:
        """Such as "low, medium or high"."""
        from babel.lists import format_list

        return format_list(list(texts), "or", locale=self._locale)

    def value(self, value: Known | None, scale: Scale | None = None) -> str:
        """A value, a number or several possible values. Given ``scale``, a continuous input's are translated."""
        thresholds = scale.thresholds if scale else None
        if value is None:
            return self("word.unknown")
        if isinstance(value, tuple):
            return self.either(self.value(name, scale) for name in value)
        if not isinstance(value, str):
            return self.quantity(value, thresholds)
        return self.numbers_for(thresholds, scale.values.index(value)) if scale and thresholds else value.strip()

    def quantity(self, number: float, thresholds: Thresholds | None) -> str:
        """A number in the unit of ``thresholds``."""
        return f"{self.number(number)} {thresholds.unit if thresholds else ''}".strip()

    def numbers_for(self, thresholds: Thresholds, value: int) -> str:
        """The numbers that give a scale's ``value``, such as "above 80 and below 120 kg"; empty if none does."""
        return self.either(self._interval(thresholds, i) for i, held in enumerate(thresholds.values) if held == value)

    def _interval(self, thresholds: Thresholds, interval: int) -> str:
        bounds = []
        if interval > 0:
            at, closes_below = thresholds.cuts[interval - 1]
            bounds.append(self("word.above" if closes_below else "word.at_least", number=at))
        if interval < len(thresholds.cuts):
            at, closes_below = thresholds.cuts[interval]
            bounds.append(self("word.at_most" if closes_below else "word.below", number=at))
        if not bounds:
            return self("word.any_number")
        words = bounds[0] if len(bounds) == 1 else self("word.both", first=bounds[0], second=bounds[1])
        return f"{words} {thresholds.unit}".strip()
