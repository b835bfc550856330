"""Reading the whole column of one input."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tiltpoint.base.names import NameIndex
from tiltpoint.base.notes import note
from tiltpoint.base.numbers import number_text, parse_number
from tiltpoint.model.attribute import Node
from tiltpoint.model.cells import Weights, read_position, read_value
from tiltpoint.model.ruler import Ruler
from tiltpoint.tables.cells import Faults, cell_text, check_percentages
from tiltpoint.tables.table import Cell, Column, Table


@dataclass
class InputCells:
    """Reads one input's cells as a value, and the number that it came from or NaN."""

    node: Node
    aliases: Mapping[str, int | Weights]
    ruler: Ruler | None
    base: int | None

    def __post_init__(self) -> None:
        self._spellings = NameIndex(list(self.aliases))

    def read(self, cell: Cell) -> tuple[int | Weights, float]:
        if self.aliases and (alias := self.alias(cell)) is not None:
            return self.aliases[alias], math.nan
        if self.ruler is not None:
            if (number := self.ruler.number(cell)) is not None:
                self.ruler.check(number, self.node.name)
                return self.ruler.value(number), number
        elif self.base is not None:
            return read_position(self.node.scale, cell_text(cell), self.base), math.nan
        return read_value(self.node.scale, cell, ruler=self.ruler), math.nan

    def alias(self, cell: Cell) -> str | None:
        """The word of the mapping's that a cell holds."""
        text, decimal = cell_text(cell), self.ruler and self.ruler.decimal
        if not self._spellings.matches(text):
            number = self.ruler.number(cell) if self.ruler else parse_number(text, decimal or ".")
            text = text if number is None else number_text(number)
        if not self._spellings.matches(text) or (text in self.node.scale.values and text not in self.aliases):
            return None
        return self._spellings.names[self._spellings.find(text, problem="", choices="")]

    def check_together(self, table: Table, column: Column, numbers: NDArray[np.float64], faults: Faults) -> None:
        """What only the column as a whole shows, given the ``numbers`` of its cells."""
        if (ruler := self.ruler) is None or not len(given := numbers[~np.isnan(numbers)]):
            return
        place, per_cent = f'{table.source}, column "{column.name}"', "%" in ruler.thresholds.unit and ruler.beyond_one
        read = Column(
            column.name,
            [None if math.isnan(n) else c for c, n in zip(column.cells, numbers, strict=True)],
            column.codes,
        )
        check_percentages([read], faults, (lambda n: 0 < abs(n) < 1) if per_cent else (lambda n: abs(n) > 1))
        if per_cent and 0 < np.abs(given).max() <= 1 and not any("%" in cell_text(cell) for cell in read.cells):
            note(
                f"{place}: no number is above 1, and all are read as per cent: 0.5 is 0.5%. "
                "If they are fractions, format them as percentages."
            )
        if doubtful := list(filter(ruler.is_doubtful, (given.min(), given.max()))):
            note(
                f"{place}: {number_text(doubtful[0])} is read as a real number. In a mapping, under "
                f'[thresholds."{self.node.name}"], list codes for unknown as "missing", or give a "min" and a "max".'
            )
