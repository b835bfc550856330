"""Charts, each defined once as a Vega-Lite specification for the page, reports and notebooks."""

import os
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tiltpoint.base.atomic import atomic_write
from tiltpoint.base.errors import InputError, require_extra

if TYPE_CHECKING:
    from tiltpoint.present.drawing import Painter

IMAGE_KINDS = ("svg", "png")


class UndrawnError(InputError):
    """A chart could not be drawn on this computer."""


class Chart(dict[str, Any]):
    """A Vega-Lite specification with its data inline. Notebooks show it as a picture.

    It is a dict, so it can be changed before it is saved. Saving needs the ``report`` extra, and a large reserve of
    virtual memory. Under a limit such as ``ulimit -v 6000000`` it is refused, and reports have the charts' figures in
    their place.

    Examples:
        >>> tiltpoint.outcomes_chart(tiltpoint.portfolio(model, farms), language="sl").save("outcomes.png")
        >>> tiltpoint.levels_chart(tiltpoint.levels(model, farm)).save("costs.svg")
    """

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the chart as SVG or PNG, by the extension."""
        save_chart(self, Path(path))

    def _repr_svg_(self) -> str:
        return to_svg(self)

    def __repr__(self) -> str:
        title = self["title"]
        return f"<Chart {title if isinstance(title, str) else title['text']!r}>"


def chart(title: str, rows: list[dict[str, Any]], **specification: Any) -> Chart:
    """A complete specification in the house style."""
    house = {
        "title": title,
        "data": {"values": rows},
        "width": 520,
        "height": 260,
        "config": {
            "font": "Arial, Liberation Sans, Helvetica, sans-serif",
            "view": {"stroke": None},
            "title": {"anchor": "start", "fontSize": 14},
            "axis": {"gridColor": "#e8e8e3", "labelFontSize": 11, "titleFontWeight": "normal"},
            # Okabe and Ito's colours, which stay distinct with colour blindness.
            "range": {"category": ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]},
        },
    }
    return Chart(house | specification)


def to_svg(specification: dict[str, Any]) -> str:
    """Draw a chart as SVG."""
    return image(specification, "svg").decode()


def image(specification: dict[str, Any], kind: str) -> bytes:
    """The contents of a chart's file, for one of ``IMAGE_KINDS``."""
    if kind not in IMAGE_KINDS:
        raise InputError(f'A chart is saved as .svg or .png, not ".{kind}". Change the extension.')
    require_extra("report", "Drawing a chart", "vl_convert")
    from tiltpoint.present.drawing import DrawingError

    try:
        return _painter(os.getpid()).draw(specification, kind)
    except DrawingError as error:
        raise UndrawnError(
            f"A chart could not be drawn: {error}. Under a limit on virtual memory (ulimit -v), lift that."
        ) from None


@cache
def _painter(process: int) -> "Painter":
    """One for each process, since a fork must not share its pipes."""
    from tiltpoint.present.drawing import Painter

    return Painter()


def save_chart(specification: dict[str, Any], path: Path) -> None:
    """Write a chart as SVG or PNG, by the extension."""
    data = image(specification, path.suffix.lower().removeprefix("."))
    with atomic_write(path) as stream:
        stream.write(data)
