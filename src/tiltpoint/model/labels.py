"""The one label that each row has in every output."""

from collections.abc import Sequence

import numpy as np

from tiltpoint.base.names import listing, unique_names
from tiltpoint.base.notes import note


class Labels:
    """Labels the rows of one table, a chunk at a time.

    A name stays with the first row that has it. A later namesake gets its row's number, as in "North #3", which
    depends on no row after it, so a table gives the same labels whole and in chunks.
    """

    def __init__(self, source: str) -> None:
        self._source = source
        self._seen = np.empty(0, np.int64)
        """The sorted hashes of the labels so far: 8 bytes a row."""
        self._done = 0
        self._told: set[str] = set()

    def numbered(self, count: int) -> list[str] | None:
        """For the next rows of a table without names; ``None`` where counting from 1 will do."""
        start, self._done = self._done, self._done + count
        return list(map(str, range(start + 1, self._done + 1))) if start else None

    def named(self, names: Sequence[str]) -> list[str]:
        """For the next rows, which have these ``names``, or "" for none."""
        start, self._done, labels = self._done, self._done + len(names), list(names)
        if "" in labels:
            taken, unnamed = set(labels), [row for row, name in enumerate(names) if not name]
            for row in unnamed:
                labels[row] = f"{'#' * (str(start + row + 1) in taken)}{start + row + 1}"
            self._tell("rows without a name are called by their number", [labels[row] for row in unnamed])
        hashes = np.fromiter(map(hash, labels), np.int64, len(labels))
        different, first = np.unique(hashes, return_index=True)
        places = np.searchsorted(self._seen, different)
        new = self._seen.take(places, mode="clip") != different if len(self._seen) else np.ones(len(first), bool)
        self._seen = np.insert(self._seen, places[new], different[new])
        if new.sum() < len(labels):
            repeats = np.setdiff1d(np.arange(len(labels)), first[new]).tolist()
            renamed = unique_names((f"{labels[row]} #{start + row + 1}" for row in repeats), labels)
            for row, label in zip(repeats, renamed, strict=True):
                labels[row] = label
            self._tell("a name that comes again gets its row's number among the alternatives", renamed)
        return labels

    def _tell(self, what: str, labels: Sequence[str]) -> None:
        if what not in self._told:
            self._told.add(what)
            note(f"{self._source}: {what}: {listing(labels)}.")
