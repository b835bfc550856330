"""The apostrophes that keep a spreadsheet from running the text of a CSV file, and their removal."""

import re

_STARTS = ("=", "+", "-", "@", "\t", "\r")
_HARMLESS = re.compile(r"[+-]+|[+-][0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)? ?%?")
# Excel splits at the separator of its own language, whichever one the file uses, so a cell can start mid-text.
_INNER = r"""(?="*(?:[=@]|[+-][^,;\t]*[(|!]))"""
_INNER_FORMULA = re.compile(rf"(?<=[,;\t\n]){_INNER}")
# An apostrophe that is closed, as in '+a';b, quotes the name of a value.
_GUARD = re.compile(rf"(?:^'(?= *[-=+@\t\r])|(?<=[,;\t\n])'{_INNER})(?![^']*'\s*(?:$|[;:/]))")


def inert(text: str) -> str:
    """``text`` with an apostrophe wherever a spreadsheet would start a formula. Signed numbers need none."""
    if text.lstrip(" ").startswith(_STARTS) and not _HARMLESS.fullmatch(text):
        text = f"'{text}"
    return _INNER_FORMULA.sub("'", text)


def unguarded(text: str) -> str:
    """``text`` as it was before ``inert``."""
    return _GUARD.sub("", text)
