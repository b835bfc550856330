"""Matching the names that people type to the names that a model uses."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import count

from tiltpoint.base.errors import InputError

_PUNCTUATION = str.maketrans("’‘`´“”–—−", "''''\"\"---", "\u200b\ufeff\u00ad")
_LISTED = 12


def fold(text: str) -> str:
    """Drop what typing and saving change by accident: case, spacing, composition and curly quotes."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_PUNCTUATION)).casefold().split())


def without_accents(text: str) -> str:
    """``fold``, and accents dropped too."""
    return "".join(c for c in unicodedata.normalize("NFD", fold(text)) if not unicodedata.combining(c))


def _bare(text: str) -> str:
    """French models such as MASC write "l erosion" for "l'érosion"."""
    return re.sub(r"(?<=[a-z])'(?=[a-z])", " ", without_accents(text))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def listing(names: Iterable[str]) -> str:
    """Names joined by commas, cut short when there are many."""
    shown = list(names)
    rest = f" and {len(shown) - _LISTED} more" if len(shown) > _LISTED else ""
    return ", ".join(shown[:_LISTED]) + rest


class NameIndex:
    """Finds a name's position: exactly if possible, else ignoring case and spacing, else accents and apostrophes."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = tuple(names)
        self._exact = self._grouped(str)

    def _grouped(self, key: Callable[[str], str]) -> dict[str, list[int]]:
        groups = defaultdict(list)
        for position, name in enumerate(self.names):
            groups[key(name)].append(position)
        return dict(groups)

    @cached_property
    def _loose(self) -> list[tuple[Callable[[str], str], dict[str, list[int]]]]:
        return [(key, self._grouped(key)) for key in (_composed, fold, without_accents, _bare)]

    def matches(self, text: str) -> Sequence[int]:
        """The positions that ``text`` could mean, at the strictest reading that finds any."""
        if text in self._exact:
            return self._exact[text]
        for key, groups in self._loose:
            if found := groups.get(key(text)):
                return found
        return ()

    def nearest(self, text: str) -> str | None:
        """The name that ``text`` is most likely a misspelling of."""
        import difflib

        groups = self._loose[-1][1]
        close = difflib.get_close_matches(_bare(text[:200]), groups, n=1)
        return self.names[groups[close[0]][0]] if close else None

    def find(self, text: str, *, problem: str, choices: str) -> int:
        """The one position that ``text`` means.

        Otherwise the error reads '"text" <problem>. Did you mean ...? The <choices> are: ...'.
        """
        found = self.matches(text)
        if len(found) == 1:
            return found[0]
        if found:
            options = " or ".join(f'"{self.names[position]}"' for position in found)
            raise InputError(f'"{text}" could mean {options}. Write it exactly as one of them.')
        nearest = self.nearest(text)
        hint = f'Did you mean "{nearest}"? ' if nearest is not None else ""
        raise InputError(f'"{text[:200]}" {problem}. {hint}The {choices} are: {listing(self.names)}.')


def choose(text: str, words: Collection[str], kind: str) -> str:
    """The one of ``words`` that ``text`` means."""
    if text in words:
        return text
    index = NameIndex(list(words))
    return index.names[index.find(text, problem=f"is not a known {kind}", choices=f"{kind}s")]


def unique_names(
    names: Iterable[str],
    taken: Iterable[str] = (),
    *,
    key: Callable[[str], str] = str,
    form: str = "{} ({})",
    first: int = 2,
) -> list[str]:
    """``names``, with a number added to each whose ``key`` is ``taken`` or came before. The others never change."""
    result, used = list(names), set(map(key, taken))
    reserved = used | set(map(key, result))
    numbers: dict[str, Iterable[int]] = defaultdict(lambda: count(first))
    for place, name in enumerate(result):
        if key(name) in used:
            options = (form.format(name, number) for number in numbers[key(name)])
            result[place] = next(option for option in options if key(option) not in reserved)
        used.add(key(name))
    return result


def printable(text: str) -> str:
    """``text`` without the control characters that would steer a terminal."""
    if text.isprintable():
        return text
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text.replace("\r\n", "\n"))
