"""Documents: what a result says, once and in the reader's language, for any renderer to lay out.

All text is plain. Renderers escape it, spell the settings that a ``Text`` names, and add no words of their own.
"""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from tiltpoint.present.charts import Chart

Tone = Literal["", "strong", "quiet", "good", "bad", "warning"]


@dataclass(frozen=True, slots=True)
class Text:
    """A paragraph. An empty one is not shown."""

    text: str
    tone: Tone = ""


@dataclass(frozen=True, slots=True)
class Entry:
    """An item of a ``Listing``. ``text`` says it whole; the rest are its parts, and details for roomy pages."""

    text: str
    _: KW_ONLY
    name: str = ""
    about: str = ""
    before: str = ""
    value: str = ""
    meaning: str = ""
    remarks: Sequence[str] = ()
    warning: str = ""
    marks: Sequence[str] = ()
    """How far something has come: "on" for each step that is sure, "maybe" for one that is not, then "off"."""
    parts: Sequence["Entry"] = ()
    """What it follows from, such as the conditions of a rule."""


@dataclass(frozen=True, slots=True)
class Listing:
    """Items under a label, which brings its own colon. Without items it is not shown."""

    label: str
    entries: Sequence[Entry]
    layout: Literal["lines", "inline", "changes", "effects", "points", "tiles", "steps", "gauges"] = "lines"
    """ In the terminal, "inline", "effects" and "tiles" run on after the label, and the others take a line each."""
    between: str = ", "


@dataclass(frozen=True, slots=True)
class Styled:
    """A cell of a ``Grid`` that is more than text."""

    text: str
    _: KW_ONLY
    tone: Tone = ""
    depth: int = 0
    """In a tree."""
    share: float | None = None
    """The length of a bar beside it, from 0 to 1. The terminal draws one only where there is no text."""
    of: str = ""
    """The name of the thing whose value it is, for a page that knows the thing's scale."""
    link: str = ""
    """The ``anchor`` of a section."""
    blocks: Sequence["Block"] = ()
    """What roomy pages show in place of ``text``."""


@dataclass(frozen=True, slots=True)
class Grid:
    """A table. Without rows it is not shown."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | Styled]]
    title: str = ""


@dataclass(frozen=True, slots=True)
class Picture:
    """The terminal and notebooks show its ``table`` instead, if it has one."""

    chart: Chart
    table: Grid | None = None


@dataclass(frozen=True, slots=True)
class Card:
    """One thing on offer, with its figures as pairs of a label and a value."""

    title: str
    figures: Sequence[tuple[str, str]]
    blocks: Sequence["Block"]
    _: KW_ONLY
    detail: str = ""
    tag: str = ""
    tone: Tone = ""
    """Of the tag."""
    doubtful: bool = False
    subject: object = None
    """The result that it describes, for an interface that lets users act on it."""


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    blocks: Sequence["Block"]
    _: KW_ONLY
    tag: str = ""
    layout: Literal["", "summary", "columns", "page"] = ""
    anchor: str = ""


Block = Text | Listing | Grid | Picture | Card | Section
Document = Iterable[Block]


def inline(label: str, texts: Iterable[str], between: str = ", ") -> Listing:
    """Such as "Fixed: Slope, Debt."."""
    return Listing(label, [Entry(text) for text in texts], "inline", between)


def lines(label: str, texts: Iterable[str]) -> Listing:
    """A line for each of ``texts``."""
    return Listing(label, [Entry(text) for text in texts])
