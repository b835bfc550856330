"""Prices per unit, beside every other feature, against trying every plan in every case."""

import math
import random

import polars as pl
import pytest

import tiltpoint
from tests.oracle import Oracle, random_numeric_problem

pytestmark = pytest.mark.filterwarnings("ignore:.*is read as a real number")


def mapping_of(model, bands):
    def written(name, thresholds):
        last = thresholds.cuts[-1]
        bounds = [f"{'<=' if closes else '<'} {at}" for at, closes in thresholds.cuts]
        bounds.append(f"{'>' if last.closes_below else '>='} {last.at}")
        return {bound: model.find(name).scale.values[v] for bound, v in zip(bounds, thresholds.values, strict=True)}

    return {"thresholds": {name: written(name, thresholds) for name, thresholds in bands.items()}} if bands else None


def plain(row):
    """As a table's cells can hold it."""
    return {name: value if isinstance(value, str | float) else None for name, value in row.items()}


@pytest.mark.parametrize(("engine", "seeds"), [("auto", 250), ("solver", 60)])
def test_one_alternatives_plans_are_those_that_enumeration_finds(engine, seeds):
    for seed in range(seeds):
        model, (row,), scenario, bands = random_numeric_problem(random.Random(seed), 1)
        row = plain(row) if bands else row
        oracle = Oracle(model, row, scenario, bands=bands)
        asked = {"scenario": scenario, "mapping": mapping_of(model, bands), "engine": engine}
        advice = tiltpoint.reach(model, row, plans=1000, **asked)
        assert advice.status == oracle.status, seed
        if advice.plans:
            assert [oracle.find(plan).key for plan in advice.plans] == [trial.key for trial in oracle.minimal], seed
            ties = sum(trial.key == oracle.minimal[0].key for trial in oracle.minimal)
            assert tiltpoint.reach(model, row, **asked).ties in (ties, None), seed


def test_a_tables_rows_pay_their_own_rates_from_their_own_numbers():
    paid = 0
    for seed in range(100):
        rng = random.Random(f"table{seed}")
        model, rows, scenario, bands = random_numeric_problem(rng, 6)
        rows, name = [plain(row) for row in rows], next(iter(scenario["per_unit"]))
        rates = [rng.choice([None, None, 0.0, 0.5, math.inf]) for _ in rows]
        cells = {key: [row[key] and str(row[key]) if row[key] != 0 else "0" for row in rows] for key in rows[0]}
        frame = pl.DataFrame(cells).with_columns(pl.Series(f"cost: {name}", rates, pl.Float64))
        answers = tiltpoint.advise_all(model, frame, scenario=scenario, mapping=mapping_of(model, bands))
        for row, rate, advice in zip(rows, rates, answers, strict=True):
            oracle = Oracle(model, row, scenario, {name: rate}, bands=bands)
            assert advice.status == oracle.status, seed
            if advice.plans:
                found = oracle.find(advice.plans[0])
                assert found.key == oracle.minimal[0].key, seed
                paid += name in found.moves
    assert paid > 20
