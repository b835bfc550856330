"""Random rows, noisy labels and planted edits, made without the code that is measured."""

import numpy as np
import polars as pl


def tables_of(model):
    return {node.index: node.rules.results.astype(int) for node in model.cone(model.goal()) if node.rules}


def random_rows(model, count, rng):
    return {node.index: rng.integers(len(node.scale), size=count) for node in model.inputs_of(model.goal())}


def outcomes(model, rows, tables=None):
    tables, values = tables or tables_of(model), dict(rows)
    for index, results in tables.items():
        node, rule = model.nodes[index], 0
        for argument, size in zip(node.arguments, node.rules.shape, strict=True):
            rule = rule * size + values[argument]
        values[index] = results[rule]
    return values[model.goal().index]


def noisy(model, classes, share, rng):
    """``share`` of the labels are off by one. At an end of the scale they go the only way that they can."""
    step, top = rng.choice([-1, 1], len(classes)), len(model.goal().scale) - 1
    step = np.where(classes == 0, 1, np.where(classes == top, -1, step))
    return classes + step * (rng.random(len(classes)) < share)


def frame_of(model, rows, labels):
    named = {model.nodes[index].name: np.array(model.nodes[index].scale.values)[own] for index, own in rows.items()}
    return pl.DataFrame(named | {"seen": np.array(model.goal().scale.values)[labels]})


def disorder(node, results):
    """How many neighbouring rules are out of order."""
    table = results.reshape(node.rules.shape)
    return sum(int((np.diff(table, axis=axis) < 0).sum()) for axis in range(table.ndim))


def plant(model, count, least, rng):
    """Tables after ``count`` edits that keep the order, each of which changes at least ``least`` of all outcomes."""
    tables, rows = tables_of(model), random_rows(model, 4000, rng)
    rules = [(index, rule) for index, results in tables.items() for rule in range(len(results))]
    before = outcomes(model, rows, tables)
    for place in rng.permutation(2 * len(rules)):
        (index, rule), node = rules[place // 2], model.nodes[rules[place // 2][0]]
        results = tables[index].copy()
        results[rule] += 1 if place % 2 else -1
        if tables[index][rule] != node.rules.results[rule] or not 0 <= results[rule] < len(node.scale):
            continue
        if disorder(node, results) <= disorder(node, tables[index]):
            after = outcomes(model, rows, tables | {index: results})
            if np.mean(after != before) >= max(least, 1e-9):
                tables[index], before, count = results, after, count - 1
                if not count:
                    break
    return tables
