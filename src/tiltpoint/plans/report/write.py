"""Reports to hand over, from Python."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from tiltpoint.base.atomic import atomic_write
from tiltpoint.base.errors import InputError
from tiltpoint.base.progress import Progress
from tiltpoint.model.alternatives import Alternatives, encode_stored
from tiltpoint.model.given import read_alternative
from tiltpoint.model.mapping import MappingSource, load_mapping
from tiltpoint.model.model import Model
from tiltpoint.model.reader import Reader
from tiltpoint.plans.keywords import Keywords, read_keywords
from tiltpoint.plans.planner import FOR_PEOPLE
from tiltpoint.plans.report.reporter import PAGES, Reporter
from tiltpoint.tables.frames import from_frame


def report(
    model: Model,
    alternatives: Any = None,
    *,
    output: str | os.PathLike[str],
    name: str | None = None,
    language: str = "en",
    plans: int | None = None,
    pages: int | None = None,
    mapping: MappingSource = None,
    progress: Progress | None = None,
    **options: Unpack[Keywords],
) -> None:
    """Write a report to an ``.html`` file, or one for each alternative to a ``.zip`` file.

    ``alternatives`` is one alternative's dict (headed by ``name``), a polars or pandas frame, or by default those
    stored in the model. A report on several sums them all up and gives the first ``pages`` (50) a page each. A page
    shows the ``plans`` cheapest, or by default three that differ in substance. The other keywords are those of
    ``reach``.

    A page has today's outcome and the two levels of attributes below the goal; the weak points, with the six aggregates
    and six inputs of the greatest weight in full; the plans; a smallest set of limits to lift, if the target is
    blocked; the other choices; and the assumptions. Each question that a page asks has the whole ``time_limit``.

    Files in a ``.zip`` are named after their alternatives. Characters that Windows refuses become ``_``, long names are
    shortened, and names that would clash, even by case alone, are numbered.

    Examples:
        >>> tiltpoint.report(model, farm, output="ashby.html", name="Ashby Grange, spring", to="good")
        >>> tiltpoint.report(model, farms, output="portfolio.html", scenario="scenario.toml", language="fr", pages=0)
    """
    path = Path(output)
    if path.suffix.lower() not in (".html", ".zip"):
        raise InputError(f"{path}: a report is saved as .html, or one for each alternative as .zip. Choose one.")
    question, effort = read_keywords(model, options, plans=FOR_PEOPLE if plans is None else plans, varied=plans is None)
    reporter = Reporter(question, effort, language, progress)
    if isinstance(alternatives, Mapping):
        heading = alternatives.get("alternative", "1") if name is None else name
        rows = Alternatives.of(model, [read_alternative(model, alternatives, question.inputs, mapping)], [str(heading)])
    elif name is not None:
        raise InputError('"name" is for one alternative, given as a dict. In a frame, use the column "alternative".')
    elif alternatives is None and mapping is None:
        rows = encode_stored(model)
    else:
        rows = Reader(model, question.inputs, load_mapping(mapping, model)).read(from_frame(alternatives))
    with atomic_write(path, rescue=True) as stream:
        archive = path.suffix.lower() == ".zip"
        stream.write(
            reporter.archive([rows]) if archive else reporter.html([rows], PAGES if pages is None else pages).encode()
        )
