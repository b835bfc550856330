"""A table's outcomes by group, in alternatives and in size."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from tiltpoint.analyses.evaluation_wording import outcome_text, table_of_rows
from tiltpoint.engine.evaluate.evaluator import Evaluated, Evaluator
from tiltpoint.present.document import Document, Grid
from tiltpoint.tables.groups import Grouping
from tiltpoint.tables.table import Cell, Table


def breakdown_table(evaluator: Evaluator, found: Sequence[Evaluated], grouping: Grouping) -> Table:
    """A row for each group and outcome of each top aggregate. Under "prob" the figures are expected ones."""
    below = {index for entry in found for index in entry.node.arguments}
    tops = [entry for entry in found if entry.node.children and entry.node.index not in below]
    rows = [row for entry in tops for row in _rows(entry, grouping, expected=evaluator.method == "prob")]
    header = [grouping.by, "attribute", "outcome", "alternatives", grouping.size, "share"]
    kept = [place for place, name in enumerate(header) if name is not None]
    return table_of_rows([str(header[place]) for place in kept], ([row[place] for place in kept] for row in rows))


def breakdown_document(table: Table) -> Document:
    """``breakdown_table`` for people to read."""
    *others, shares = (column.values() for column in table.columns)
    texts = [[f"{round(c, 2):,.15g}" if isinstance(c, float) else str(c) for c in cells] for cells in others]
    rows = list(zip(*texts, (f"{share:.1%}" for share in shares), strict=True))
    yield Grid([name[:1].upper() + name[1:] for name in table.header], rows)


def _rows(entry: Evaluated, grouping: Grouping, *, expected: bool) -> Iterator[list[Cell]]:
    scale = entry.node.declared_scale
    order = [] if scale is None else [scale.values[value] for value in scale.worst_first]
    for group, name in enumerate(grouping.names):
        codes, sizes = entry.codes[grouping.codes == group], grouping.sizes[grouping.codes == group]
        counts, areas = np.bincount(codes), np.bincount(codes, sizes)
        count, area = (Counter(dict.fromkeys(order, 0.0)) for _ in range(2))
        for code in np.flatnonzero(counts).tolist():
            outcome = entry.outcomes[code]
            weights = outcome if expected and isinstance(outcome, dict) else {outcome_text(outcome): 1.0}
            count.update({value: weight * counts.item(code) for value, weight in weights.items()})
            area.update({value: weight * areas.item(code) for value, weight in weights.items()})
        for value in filter(count.get, count):
            figures = count[value], area[value], area[value] / sizes.sum()
            yield [name, entry.node.name, value, *(float(f"{figure:.12g}") for figure in figures)]
