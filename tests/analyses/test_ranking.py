import json
import random
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.optimize import lsq_linear

from tests.generate import random_alternative, random_model
from tiltpoint import Attribute, InputError, Model, Scale, evaluate, load, rank
from tiltpoint.analyses import qq2
from tiltpoint.analyses.ranking import ranking
from tiltpoint.model.alternatives import Alternatives, encode


def test_scores_are_dexiwins(shared):
    for name, expected in json.loads((shared / "dex" / "expected-editing" / "rank.json").read_bytes()).items():
        model = load(shared / "dex" / "models" / f"{name}.dxi")
        values = np.array([case["values"] for case in expected["cases"]], np.uint8).T.copy()
        for place, index in enumerate(expected["aggregates"]):
            if model.nodes[index].scale.ordered:
                scores = ranking(model, Alternatives(values), model.nodes[index]).scores
                assert scores == pytest.approx([case["qq2"][place] for case in expected["cases"]], abs=1e-7), name


@pytest.mark.parametrize("seed", range(20))
def test_levels_are_those_of_a_general_solver(seed, monkeypatch):
    def general(lower, upper, lengths):
        """As a least-distance problem (Lawson and Hanson, chapter 23)."""
        size = lower.max() + 1
        edges = (np.eye(size)[upper] - np.eye(size)[lower])[:, :-1]
        back = np.linalg.inv(np.linalg.cholesky(edges.T @ edges + np.diag([0] * (size - 2) + [0.01])).T)
        system, wanted = np.vstack([(edges @ back).T, lengths]), np.eye(size)[-1]
        residual = system @ lsq_linear(system, wanted, (0, np.inf), "bvls", tol=1e-14).x - wanted
        return np.append(back @ (-residual[:-1] / residual[-1]), 0)

    rng = np.random.default_rng(seed)
    ranks = np.unique(rng.integers(4, size=(2 + seed % 3, 5 + 3 * seed)), axis=1)
    monkeypatch.setattr(qq2, "_DENSE", 500 * (seed % 2))
    ours = qq2._placed(ranks)
    monkeypatch.setattr(qq2, "spread_levels", general)
    assert np.array(ours) == pytest.approx(np.array(qq2._placed(ranks)), abs=1e-7)


def plain_offsets(model, row):
    found = {}
    for position, node in enumerate(model.inputs):
        found[node.index] = dict.fromkeys(row.possible(position), 0.0)
    for node in (node for node in model.order if node.children):
        base, slope = qq2.offsets(model, node)
        reached = {}
        for case in product(*(found[index].items() for index in node.arguments)):
            rule = np.ravel_multi_index([value for value, _ in case], node.rules.shape)
            below = sum(own for (_, own), i in zip(case, node.arguments, strict=True) if model.nodes[i].scale.ordered)
            for value in np.flatnonzero(node.rules.allowed[rule]):
                reached.setdefault(value, []).append(base[rule, value] + slope[rule, value] * below)
        found[node.index] = {value: np.mean(own) for value, own in reached.items()}
    return found[model.goal().index]


@pytest.mark.parametrize("seed", range(30))
def test_gaps_and_interval_rules_take_the_mean(seed):
    rng = random.Random(seed)
    model = random_model(rng, intervals=2)
    model = model if model.goal().scale.ordered else model.with_order("goal", "descending")
    scale, given = model.goal().scale, [random_alternative(rng, model, unknown=n % 3) for n in range(12)]
    rows = [encode(model, row, ()) for row in given]
    found = ranking(model, Alternatives.of(model, rows), model.goal())
    for number, row in enumerate(rows):
        outcome = evaluate(model, given[number])["goal"]
        worst = min(map(scale.index, [outcome] if isinstance(outcome, str) else outcome), key=scale.ranks.__getitem__)
        assert found.merits[number] == pytest.approx(scale.ranks[worst] + plain_offsets(model, row)[worst], abs=1e-8)
        better = sum(found.merits[found.ranks > 0] > found.merits[number])
        assert found.ranks[number] == (better + 1 if isinstance(outcome, str) else 0)


@pytest.mark.parametrize("library", [pl, pd])
def test_a_frame_keeps_its_order_and_ties_share_a_rank(library):
    model = Model(
        Attribute("g", Scale(["top", "low"], "descending"), [Attribute("x", list("abc"))], ["low", "low", "top"])
    )
    found = rank(model, library.DataFrame({"x": ["a", "c", "b", "a", None], "rank": [0] * 5}))
    assert list(found.columns) == ["x", "rank (input)", "score", "rank"]
    assert (list(found["score"])[:4], list(found["rank"])[:4]) == ([0.75, 0, 1.25, 0.75], [3, 1, 2, 3])
    assert pd.isna(found["rank"][4])
    with pytest.raises(InputError, match="no order"):
        rank(model.with_order("g", "unordered"), found)


def test_the_command(example, cli, farm, farms):
    ran = cli("rank", "farm.dxi", "farms.csv", "--format", "csv")
    assert pl.read_csv(ran.out.encode())["rank"].to_list() == rank(farm, farms)["rank"].to_list()
    assert "Not ranked, as the class is uncertain: 1 of 12." in cli("rank", "farm.dxi", "farms.csv").out
