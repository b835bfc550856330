"""Charts, each defined once as a Vega-Lite specification for the page, reports and notebooks."""

from pathlib import Path
from typing import Any

from tiltpoint.base.errors import InputError, require_extra
from tiltpoint.files.atomic import atomic_write

Chart = dict[str, Any]


def chart(title: str, rows: list[dict[str, Any]], **specification: Any) -> Chart:
    """A complete specification in the house style."""
    return {
        "title": title,
        "data": {"values": rows},
        "width": 520,
        "height": 260,
        "config": {
            "view": {"stroke": None},
            "title": {"anchor": "start", "fontSize": 14},
            "axis": {"gridColor": "#e8e8e3", "labelFontSize": 11, "titleFontWeight": "normal"},
            # Okabe and Ito's colours, which stay distinct with colour blindness.
            "range": {"category": ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]},
        },
        **specification,
    }


def to_svg(specification: Chart) -> str:
    """Draw a chart as SVG."""
    require_extra("report", "Drawing a chart", "vl_convert")
    import vl_convert

    return vl_convert.vegalite_to_svg(specification, allowed_base_urls=[])


def save_chart(specification: Chart, path: Path) -> None:
    """Write a chart as SVG or PNG, by the extension."""
    if path.suffix.lower() not in (".svg", ".png"):
        raise InputError(f"{path}: a chart is saved as .svg or .png. Change the extension.")
    drawn = to_svg(specification)
    import vl_convert

    data = drawn.encode() if path.suffix.lower() == ".svg" else vl_convert.svg_to_png(drawn, scale=2)
    with atomic_write(path) as stream:
        stream.write(data)
