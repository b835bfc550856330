"""Telling rows apart when a table changes, and putting them in order."""

import random

import numpy as np
import pytest

from tests.web.serving import FARMS, write_rows
from tiltpoint.tables.table import Column
from tiltpoint.web.contents import File
from tiltpoint.web.grid import GridColumn
from tiltpoint.web.identity import successors
from tiltpoint.web.workspace import Workspace


@pytest.fixture
def moved(farm, tmp_path):
    """For each old row, the new one that it is taken for."""

    def moved(*tables):
        files = (File("farms.csv", write_rows(tmp_path / "farms.csv", rows).read_bytes()) for rows in tables)
        old, new = (Workspace(farm, file).rows() for file in files)
        found = successors(old, new, old.names)
        return [new.names.index(found[name]) if name in found else None for name in old.names]

    return moved


def unnamed(farm):
    return {name: cell for name, cell in farm.items() if name != "alternative"}


@pytest.mark.parametrize("seed", range(20))
def test_rows_are_followed_through_shuffling_deleting_and_editing(moved, seed):
    rng = random.Random(seed)
    names = rng.choice([None, ["Martin", "Novak", ""], [farm["alternative"] for farm in FARMS]])
    old = [farm | {"alternative": names[at % len(names)]} if names else unnamed(farm) for at, farm in enumerate(FARMS)]
    kept = rng.sample(range(len(old)), rng.randint(4, len(old)))
    new = [old[at] | ({"Nitrogen rate": rng.randint(50, 250)} if rng.random() < 0.5 else {}) for at in kept]
    assert moved(old, new) == [kept.index(at) if at in kept else None for at in range(len(old))]


def test_a_name_of_its_own_counts_for_more_than_the_cells(moved):
    one, other = FARMS[:2]
    swapped = [one | {"alternative": other["alternative"]}, other | {"alternative": one["alternative"]}]
    assert moved([one, other], swapped) == [1, 0]


def test_a_renamed_row_is_followed_only_if_nothing_else_changed(moved):
    one, other = FARMS[:2]
    assert moved([one, other], [other | {"alternative": "B"}, one | {"alternative": "A", "Debt": ""}]) == [None, 0]


def test_a_row_is_not_taken_for_its_near_twin_or_for_one_of_two(moved):
    one, near, nearer = (unnamed(FARMS[0]) | {"Nitrogen rate": rate} for rate in (100, 101, 102))
    assert moved([one, near], [near]) == [None, 0]
    assert moved([one], [near, nearer]) == [None]
    assert moved([one, one], [near, one, one]) == [1, 2]


@pytest.mark.parametrize(
    "dates",
    [
        ["31/12/2023", "02/01/2024", "01/02/2024", ""],
        ["12/31/2023", "01/02/2024", "02/01/2024"],
        ["9. 12. 2023", "10. 1. 2024", "1. 10. 2024"],
        ["31.12.99", "01.01.00", "01.01.24"],
        ["2023-12-31", "2024-01-02 09:00", "2024-01-02T10:00:00"],
        ["3 déc. 2023", "1er février 2024", "2 août 2024"],
        ["Dec 3, 2023", "Feb 1, 2024 11:00 AM", "Feb 1, 2024 1:00 PM", "not yet"],
    ],
    ids=lambda dates: dates[0],
)
def test_dates_sort_by_date_however_they_are_written(dates):
    column = GridColumn(Column.of("Visit", dates[::-1]))
    assert [column.text(row) for row in column.sorted(np.arange(len(dates)), descending=False)] == dates
