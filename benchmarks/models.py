"""Generated DEX models: the 42 of Gjoreski, Kuzmanovski and Bohanec (2020), and others of any size."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from tiltpoint import Attribute, Model

VALUES = ("low", "medium", "high")
INPUTS_BY_DEPTH = {3: 9, 4: 20, 5: 40}
"""The paper gives no sizes."""
VERSIONS = {"skewed": 3, "normal": 3, "uniform": 1}


class Part(NamedTuple):
    attribute: Attribute
    chances: np.ndarray
    """Of each value under random inputs, taking links as independent."""


class PaperModel(NamedTuple):
    depth: int
    weights: str
    linked: bool
    model: Model


def generate(inputs: int, *, depth: int | None = None, weights: str = "normal", links: int = 0, seed: int = 0) -> Model:
    """A balanced, monotone model with the goal "goal" and the scale low, medium, high throughout.

    ``depth`` counts the goal and the inputs as levels; by default aggregates have up to three children.
    Each of the ``links`` gives one of the lowest aggregates an input from elsewhere as a further child.
    They are dealt out evenly, so tables grow threefold with each ``inputs / 3`` links.
    """
    rng = np.random.default_rng(seed)
    if depth is None:
        depth = 2
        while 3 ** (depth - 1) < inputs:
            depth += 1
    leaves = [Part(Attribute(f"x{number + 1}", VALUES), np.full(3, 1 / 3)) for number in range(inputs)]
    level = leaves
    for height in range(1, depth):
        count = round(inputs ** (1 - height / (depth - 1)))
        sizes = rng.permutation([len(group) for group in np.array_split(np.arange(len(level)), count)])
        groups = [group.tolist() for group in np.split(np.arange(len(level)), np.cumsum(sizes)[:-1])]
        if height == 1:
            for group in np.resize(rng.permutation(count), links):
                groups[group].append(int(rng.choice(np.setdiff1d(np.arange(inputs), groups[group]))))
        names = ["goal"] if count == 1 else [f"a{height}.{number + 1}" for number in range(count)]
        level = [
            _aggregate(name, [level[child] for child in group], _weights(weights, len(group), rng))
            for name, group in zip(names, groups, strict=True)
        ]
    return Model(level[0].attribute, name=f"{inputs} inputs, depth {depth}, {weights}, {links} links, seed {seed}")


def paper_models(seed: int = 0) -> Iterator[PaperModel]:
    """The 42 models of the paper's Table 1. A linked model has one link for every four inputs."""
    kinds = [weights for weights, versions in VERSIONS.items() for _ in range(versions)]
    for number, (depth, linked, weights) in enumerate(product(INPUTS_BY_DEPTH, (True, False), kinds)):
        inputs = INPUTS_BY_DEPTH[depth]
        model = generate(inputs, depth=depth, weights=weights, links=linked * inputs // 4, seed=100 * seed + number)
        yield PaperModel(depth, weights, linked, model)


def _weights(kind: str, count: int, rng: np.random.Generator) -> np.ndarray:
    if kind == "skewed":
        return rng.permutation(0.5 ** np.arange(count)) * rng.uniform(0.8, 1.2, count)
    if kind == "normal":
        return np.maximum(rng.normal(1, 0.25, count), 0.1)
    if kind == "uniform":
        return np.ones(count)
    raise ValueError(f"Weights are one of {', '.join(VERSIONS)}, not {kind!r}.")


def _aggregate(name: str, children: list[Part], weights: np.ndarray) -> Part:
    """Cut the children's weighted sum where the three values come nearest to being equally likely.

    With cuts at equal distances, a deep model would call almost every alternative medium.
    """
    rows = np.array(list(product(range(3), repeat=len(children))))
    chances = np.prod([child.chances[column] for child, column in zip(children, rows.T, strict=True)], axis=0)
    _, rank = np.unique((rows @ weights).round(9), return_inverse=True)
    below = np.cumsum(np.bincount(rank, chances))[:-1]
    first = np.abs(below[:-1] - 1 / 3).argmin()
    second = first + 1 + np.abs(below[first + 1 :] - 2 / 3).argmin()
    results = (rank > first).astype(int) + (rank > second)
    attribute = Attribute(name, VALUES, [child.attribute for child in children], np.eye(3)[results])
    return Part(attribute, np.bincount(results, chances))
