"""The model and the one alternative that a caller gives."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from tiltpoint.base.errors import InputError
from tiltpoint.base.names import fold
from tiltpoint.model.alternatives import Alternative, Alternatives, encode
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Value
from tiltpoint.model.model import Model
from tiltpoint.tables.table import Table

if TYPE_CHECKING:
    from tiltpoint.model.mapping import MappingSource


def require_model(model: object) -> None:
    """Refuse what is given in a model's place, which is usually its path."""
    if not isinstance(model, Model):
        raise InputError(f"A model is needed here, not a {type(model).__name__}. Read one with tiltpoint.load(path).")


def read_values(
    model: Model, given: Mapping[str, Value], needed: Collection[Node], mapping: "MappingSource" = None
) -> Alternative:
    """One alternative's values, from a dict or a pandas row, which a ``mapping`` may translate."""
    if not hasattr(given, "items") or hasattr(type(given), "columns"):
        raise InputError(f"An alternative is a dict of inputs and values, not a {type(given).__name__}.")
    if mapping is not None:
        return _as_row(model, given, needed, mapping)
    alternative = encode(model, given, needed)
    if len(given) > len(needed):
        _note_aggregates(model, given, alternative)
    return alternative


def _note_aggregates(model: Model, given: Mapping[str, Value], alternative: Alternative) -> None:
    """An evaluated alternative may be passed back in, so its aggregates are mentioned only where they could matter."""
    aggregates = model.memo("aggregates", lambda: {node.name: node for node in model.order if node.children})
    if not (names := [key for key, _ in given.items() if key in aggregates]):
        return
    from tiltpoint.model import stated
    from tiltpoint.tables.cells import plain_cell

    table = replace(Table.of({name: [plain_cell(given[name])] for name in names}), source="alternative")
    if any(alternative.vague.values()):
        stated.note_unused(names, table.source)
    columns = {aggregates[column.name]: column for column in table.columns}
    stated.note_conflicts(model, table, columns, Alternatives.of(model, [alternative]).values)


def read_alternative(
    model: Model, given: Mapping[str, Value], needed: Collection[Node], mapping: "MappingSource" = None
) -> Alternative:
    """``read_values``, with the locks and costs that a table's row has under "fix" and "cost: INPUT"."""
    alternative = read_values(model, given, needed, mapping)
    if mapping is not None or len(given) == len(needed):
        return alternative
    own = {key: value for key, value in given.items() if locks_or_prices(key) and not model.matches(key)}
    if not own:
        return alternative
    terms = _as_row(model, own, (), None)
    return alternative._replace(step_costs=terms.step_costs, action_costs=terms.action_costs)


@lru_cache(maxsize=4096)
def locks_or_prices(key: object) -> bool:
    """Whether an alternative's entry is "fix" or "cost: INPUT"."""
    from tiltpoint.model.mapping import FIX, cost_column

    return isinstance(key, str) and (fold(key) == FIX or bool(cost_column(key)))


def _as_row(model: Model, given: Mapping[str, Value], needed: Collection[Node], source: "MappingSource") -> Alternative:
    from tiltpoint.model.mapping import FIX, load_mapping
    from tiltpoint.model.reader import Reader
    from tiltpoint.tables.cells import plain_cell

    mapping, cells = load_mapping(source, model), {}
    for key, value in given.items():
        locks = fold(mapping.column(str(key)) or str(key)) == FIX and isinstance(value, list | tuple | set)
        cells[str(key)] = ["; ".join(map(str, value)) if locks else plain_cell(value)]  # type: ignore[arg-type]
    return Reader(model, needed, mapping).read_one(replace(Table.of(cells), source="alternative"))[0]
