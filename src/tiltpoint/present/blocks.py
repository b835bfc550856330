"""The few pieces of HTML that notebook output is made of. Each escapes the text that it is given."""

from collections.abc import Iterable, Iterator, Sequence
from functools import singledispatch
from html import escape
from itertools import islice
from typing import Any, NewType

from tiltpoint.base.names import printable

Html = NewType("Html", str)
Blocks = Iterator[Html]
MAX_ROWS = 500


@singledispatch
def shown(result: object) -> Blocks:
    """The blocks that show one result. Each kind registers its own."""
    raise TypeError(f"A {type(result).__name__} has no display.")


@singledispatch
def listed(first: object, items: Sequence[Any]) -> Blocks:
    """The blocks that show a tuple of results, chosen by the first."""
    for item in items:
        yield from shown(item)


def _text(text: str) -> str:
    return escape(printable(text)).replace("\n", "<br>")


def whole(blocks: Iterable[Html]) -> Html:
    """The classes keep MathJax, old and new, from reading a pair of dollar signs as a formula."""
    return Html(f'<div class="tex2jax_ignore mathjax_ignore">{"".join(blocks)}</div>')


def heading(text: str) -> Html:
    return Html(f'<p style="margin: 0.6em 0 0.3em"><strong>{_text(text)}</strong></p>')


def paragraph(text: str) -> Html:
    return Html(f'<p style="margin: 0.3em 0">{_text(text)}</p>' if text else "")


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """Nothing if there are no rows, and the first ``MAX_ROWS`` if there are more."""

    def line(tag: str, cells: Sequence[str]) -> str:
        style = "text-align: left; vertical-align: top"
        return "<tr>" + "".join(f'<{tag} style="{style}">{_text(cell)}</{tag}>' for cell in cells) + "</tr>"

    lines = [line("td", row) for row in islice(rows, MAX_ROWS + 1)]
    if not lines:
        return Html("")
    body = "".join(lines[:MAX_ROWS])
    cut = paragraph(f"These are the first {MAX_ROWS} rows.") if len(lines) > MAX_ROWS else ""
    return Html(f'<table style="margin-left: 0"><thead>{line("th", headers)}</thead><tbody>{body}</tbody></table>{cut}')
