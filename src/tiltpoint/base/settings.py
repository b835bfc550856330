"""Naming a setting in a message, so that each interface can spell it its own way: keyword, flag or field."""

import re
from collections.abc import Callable

Spelling = Callable[[str, str], str | None]
"""From a setting's name and value (which may be empty) to its spelling; ``None`` if the interface lacks it."""

# Unicode keeps these characters for a program's own use, so no user's text holds them.
_OPEN, _VALUE, _CLOSE = "\ufdd0", "\ufdd1", "\ufdd2"
_SETTING = re.compile(f"{_OPEN}(\\w+){_VALUE}(.*?){_CLOSE}")
_SENTENCE = re.compile(r"(?:(?<=[.?]) )?.+?(?:[.?](?= |$)|$)", re.MULTILINE)

_SWITCHES = {"from_scratch", "like_dexi", "lower_is_better", "redo_missing", "retry_failed", "trials_count"}
_KEYWORDS = {f"{role}_column": role for role in ("alternative", "instance", "outcome")}
_NOT_KEYWORDS = {"all", "alternative", "format", "instances_from", "output", "overwrite", "tree", "values"}
_NOT_KEYWORDS |= {"program"}
_FLAGS = {"outcomes": "outcome"}


def setting(name: str, value: str = "") -> str:
    """Stands for a setting in a message. Where there is no such setting, its whole sentence is left out."""
    return f"{_OPEN}{name}{_VALUE}{value}{_CLOSE}"


def spelled(text: str, spelling: Spelling) -> str:
    """``text`` as one interface shows it."""

    def sentence(found: re.Match[str]) -> str:
        spellings = {mark[0]: spelling(mark[1], mark[2]) for mark in _SETTING.finditer(found[0])}
        return "" if None in spellings.values() else _SETTING.sub(lambda mark: spellings[mark[0]] or "", found[0])

    return _SENTENCE.sub(sentence, text).strip() if _OPEN in text else text


def keyword(name: str, value: str) -> str | None:
    """As in Python: ``goal=``."""
    if name in _NOT_KEYWORDS:
        return None
    if name == "no_cut":
        return "cut=False"
    return f"{_KEYWORDS.get(name, name)}={True if name in _SWITCHES else value and repr(value)}"


def flag(name: str, value: str) -> str:
    """As on the command line: ``--goal``."""
    return f"--{_FLAGS.get(name, name).replace('_', '-')} {value}".rstrip()
