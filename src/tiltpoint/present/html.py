"""Documents as HTML: a page to hand over, which needs no network and prints well, or a notebook's cell."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tiltpoint.base.names import printable
from tiltpoint.base.notes import note
from tiltpoint.base.settings import Spelling, keyword, spelled
from tiltpoint.present.charts import UndrawnError, to_svg
from tiltpoint.present.document import Document

MAX_NOTEBOOK_ROWS = 500


def page(document: Document, *, title: str, above: str, below: str, language: str) -> str:
    """A whole page, with a line ``above`` its title and one ``below`` its end. Its reader has no settings."""
    frame = {"title": title, "above": above, "below": below, "language": language}
    return _render("page.html", document, lambda name, value: None, draws=True, most_rows=None, **frame)


def fragment(document: Document) -> str:
    """For a notebook."""
    return _render("fragment.html", document, keyword, draws=False, most_rows=MAX_NOTEBOOK_ROWS)


def _render(template: str, document: Document, spelling: Spelling, **fields: Any) -> str:
    fields.update(document=list(document), spell=lambda text: spelled(text, spelling))
    return printable(_environment().get_template(template).render(fields))


def _svg(chart: dict[str, Any]) -> Markup:
    """Empty where charts cannot be drawn, since the rest of a page is still worth having."""
    try:
        # Vega escapes the texts that it draws.
        return Markup(to_svg(chart))
    except UndrawnError as error:
        note(f"{error.text} The report was written without it.")
        return Markup()


@cache
def _environment() -> Environment:
    loader = PackageLoader("tiltpoint.present")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(svg=_svg, kind=lambda block: type(block).__name__)
    return environment
