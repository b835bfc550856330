"""The inputs of a measurement: made from a seed and written to a folder, where each interface finds them."""

import csv
import math
import random
import shutil
from dataclasses import dataclass
from functools import cached_property

import tiltpoint
from benchmarks.common import MODELS, catalogue, random_starts

LINKS = 4
_FEW = 100


class Files:
    """What a workload wrote, read when first needed."""

    def __init__(self, folder):
        self.folder = folder
        self.dxi, self.table, self.toml = folder / "model.dxi", folder / "table.csv", folder / "scenario.toml"
        self.catalogue, self.other_dxi = folder / "catalogue.toml", folder / "other.dxi"

    def fresh(self, suffix):
        """A path for a result, with no file there."""
        path = self.folder / f"result.{suffix}"
        path.unlink(missing_ok=True)
        return path

    @cached_property
    def model(self):
        return tiltpoint.load(self.dxi)

    @cached_property
    def goal(self):
        return self.model.goal().name

    @cached_property
    def scenario(self):
        return tiltpoint.load_scenario(self.toml)

    @cached_property
    def measures(self):
        return tiltpoint.load_scenario(self.catalogue)

    @cached_property
    def page_measures(self):
        """The page has null for an infinite cost."""
        return self.measures.to_mapping() | {"default_cost": None}

    @cached_property
    def other(self):
        return tiltpoint.load(self.other_dxi)

    @cached_property
    def rows(self):
        with self.table.open(encoding="utf-8", newline="") as stream:
            return list(csv.DictReader(stream))

    @cached_property
    def starts(self):
        return [{name: value or None for name, value in row.items() if name != "alternative"} for row in self.rows]

    @cached_property
    def edited(self):
        """The alternatives as the workbench names them."""
        return [{"name": row["alternative"], "edits": {}} for row in self.rows]

    @cached_property
    def frame(self):
        import polars as pl

        return pl.read_csv(self.table, infer_schema=False)

    @cached_property
    def observations(self):
        return [(row["alternative"], row["instance"], float(row["outcome"])) for row in self.rows]


@dataclass(frozen=True)
class Generated:
    """A generated model, whose number of inputs grows, and a few alternatives."""

    size: int = 40
    rows: int = 1
    unknown: int = 0

    def label(self, factor):
        return f"{self.size * factor:,} inputs{_with_unknown(self.unknown)}"

    def write(self, files, factor, seed):
        from benchmarks.models import generate

        tiltpoint.save(generate(self.size * factor, links=LINKS, seed=seed), files.dxi)
        _write_questions(files, self.rows, self.unknown, seed)


@dataclass(frozen=True)
class Real:
    """A published model, and a table of alternatives that grows."""

    name: str
    size: int
    unknown: int = 0
    observed: bool = False

    def label(self, factor):
        rows = self.size * factor
        return f"`{self.name}`, {rows:,} row{'s' * (rows > 1)}{_with_unknown(self.unknown)}"

    def write(self, files, factor, seed):
        shutil.copyfile(MODELS / f"{self.name}.dxi", files.dxi)
        _write_questions(files, self.size * factor, self.unknown, seed, self.observed)


@dataclass(frozen=True)
class Results:
    """Five results for each of a growing number of alternatives, on shared instances."""

    size: int

    def label(self, factor):
        return f"{self.size * factor:,} alternatives"

    def write(self, files, factor, seed):
        rng = random.Random(seed)
        means, levels = [rng.gauss(0, 1) for _ in range(self.size * factor)], [rng.gauss(50, 3) for _ in range(5)]
        rows = [
            {"alternative": f"a{who}", "instance": f"i{where}", "outcome": round(rng.gauss(mean + level, 4), 3)}
            for who, mean in enumerate(means)
            for where, level in enumerate(levels)
        ]
        _write_table(files, rows)


@dataclass(frozen=True)
class Jobs:
    """A growing list of instances, one a line."""

    size: int

    def label(self, factor):
        return f"{self.size * factor:,} jobs"

    def write(self, files, factor, seed):
        files.table.write_text("".join(f"{number}\n" for number in range(self.size * factor)), encoding="utf-8")


def _with_unknown(count):
    return f", {count} unknown" if count else ""


def _write_table(files, rows):
    with files.table.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def one_edit(model, rng):
    """The record of an edit that gives a random rule another result."""
    node = rng.choice([node for node in model.order if node.rules is not None and len(node.scale) > 1])
    row = rng.randrange(len(node.rules.results))
    value = node.scale.values[(int(node.rules.results[row]) + 1) % len(node.scale)]
    return {"edit": "with_rules", "attribute": node.name, "results": [value], "rows": [row]}


def _write_questions(files, count, unknown, seed, observed=False):
    """Random alternatives; a scenario with prices, locks, an aggregate to keep and a cap on changes; a catalogue of
    30 measures; and a model with five other rules, whose outcomes are what is ``observed``."""
    model, rng = files.model, random.Random(seed)
    goal, names = model.goal(), [node.name for node in model.inputs]
    starts = random_starts(model, max(count, _FEW), seed)
    if count < _FEW:
        # Among so few, those at an end of the scale would leave some question nothing to do.
        ends = goal.scale.values[0], goal.scale.values[-1]
        starts.sort(key=lambda start: tiltpoint.evaluate(model, start)[goal.name] in ends)
    rows = [
        {"alternative": f"Farm {number}", **start, **dict.fromkeys(rng.sample(names, unknown))}
        for number, start in enumerate(starts[:count], 1)
    ]
    other = model.edited(*(one_edit(model, rng) for _ in range(5)))
    tiltpoint.save(other, files.other_dxi)
    for row, start in zip(rows, starts, strict=False) if observed else ():
        row["seen"] = tiltpoint.evaluate(other, start)[goal.name]
    _write_table(files, rows)
    measures = {"action": catalogue(model, 30, seed), "default_cost": math.inf}
    tiltpoint.save_scenario(tiltpoint.Scenario.from_mapping(measures), files.catalogue)
    keys = {
        "cost": {name: rng.choice([0.5, 1, 2.5, 4]) for name in names},
        "fix": rng.sample(names, len(names) // 5),
        "keep": [model.nodes[goal.arguments[0]].name],
        "max_changes": 6,
    }
    tiltpoint.save_scenario(tiltpoint.Scenario.from_mapping(keys), files.toml)
