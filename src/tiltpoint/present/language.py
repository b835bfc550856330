"""A job's fixed texts in the reader's language, with its plurals, numbers and dates."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from pathlib import Path

from tiltpoint.base.errors import InputError

LANGUAGES = {"en": "English", "fr": "Français", "sl": "Slovenščina"}


class Language:
    """Words things from the TOML file of this ``code`` in ``folder``. All results are plain text.

    Loading Babel's data adds a tenth to a short command, so English, which Python formats itself, does without.
    """

    def __init__(self, code: str, folder: Path) -> None:
        if code not in LANGUAGES:
            offered = ", ".join(f"{known} ({name})" for known, name in LANGUAGES.items())
            raise InputError(f'There are no texts in the language "{code}". Choose one of: {offered}.')
        import tomllib

        sections = tomllib.loads((folder / f"{code}.toml").read_text(encoding="utf-8"))
        self.code = code
        self.texts = {f"{section}.{key}": text for section, own in sections.items() for key, text in own.items()}
        """One that depends on a count is a table of CLDR plural forms."""
        self._plural: Callable[[float], str] = lambda count: "one" if count == 1 else "other"
        self._marks: dict[int, str] = {}
        if code != "en":
            from babel import Locale, numbers

            self._plural = Locale(code).plural_form
            self._marks = {ord("."): numbers.get_decimal_symbol(code), ord(","): numbers.get_group_symbol(code)}

    def __call__(self, key: str, /, **fields: str | float) -> str:
        """The text under ``key``, filled in. The field ``count`` chooses among plural forms."""
        text = self.texts[key]
        if not isinstance(text, str):
            text = text.get(self._plural(float(fields["count"])), text["other"])
        return str(text).format_map({k: v if isinstance(v, str) else self.number(v) for k, v in fields.items()})

    def number(self, number: float) -> str:
        """A count or a cost, with its thousands grouped. Fifteen digits hide the noise of binary fractions."""
        return f"{Decimal(f'{number:.15g}'):,f}".replace("Infinity", "∞").translate(self._marks)

    def quantity(self, number: float) -> str:
        """A measured number, as it would be typed in a table."""
        return f"{number:.15g}".translate(self._marks)

    def date(self, day: date) -> str:
        from babel.dates import format_date

        return format_date(day, "long", locale=self.code)
