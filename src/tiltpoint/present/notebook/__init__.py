"""Showing results in Jupyter.

Results belong to layers that know nothing of presentation, so IPython is told how to show them instead.
Nothing is imported for that until a result is shown.
"""

import sys
from typing import Any

_SHOWN = {
    "model.model": ["Model"],
    "problem.advice": ["Advice", "Plan"],
    "questions.analyses.alternatives": ["PlusMinus", "Points"],
    "questions.analyses.extremes": ["Extremes"],
    "questions.analyses.rules": ["RuleTable"],
    "questions.analyses.sensitivity": ["Sensitivity"],
    "questions.analyses.tree": ["Description"],
    "questions.choices": ["Affordable", "Level", "SharedChanges", "TradeOff"],
    "questions.measure": ["Measurements"],
    "questions.obstacles": ["Obstacles"],
    "questions.portfolio": ["Portfolio"],
    "questions.settled": ["Settled"],
    "questions.trials.campaign": ["Campaign"],
    "questions.trials.planning": ["Plan"],
    "runners.trials.report": ["RunReport"],
}
_LISTED = {"Compared", "Distribution", "Estimate", "FiredRule", "Level", "Plan", "Weight"}
"""Results that come as a plain tuple of these."""


def register() -> None:
    """Have the running IPython shell, if there is one, show results as HTML."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return
    formatter = shell.display_formatter.formatters["text/html"]
    for module, names in _SHOWN.items():
        for name in names:
            formatter.for_type_by_name(f"tiltpoint.{module}", name, to_html)
    # Another library's way of showing tuples is left alone.
    if tuple not in formatter:
        formatter.for_type(tuple, _tuple_html)


def to_html(result: object) -> str:
    """One result, or a tuple of them, with all of its text escaped."""
    from tiltpoint.present.notebook import analyses, blocks, plans, trials  # noqa: F401  (they register themselves)

    return blocks.whole(blocks.listed(result[0], result) if isinstance(result, tuple) else blocks.shown(result))


def _tuple_html(items: tuple[Any, ...]) -> Any:
    """This also gets other people's tuples, which must show as they would without it."""
    if type(items) is not tuple:
        return getattr(items, "_repr_html_", lambda: None)()
    kind = type(items[0]) if items else object
    ours = kind.__module__.startswith("tiltpoint.") and kind.__name__ in _LISTED
    return to_html(items) if ours and all(type(item) is kind for item in items) else None
