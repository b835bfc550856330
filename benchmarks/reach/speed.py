"""``reach`` beside an integer program, from value names to plans: ``python -m benchmarks.reach.speed``.

The baseline is HiGHS's median solve, its program built beforehand. Every cost that it finds is compared with ours.
"""

import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
import polars as pl
from dexipy import dexi

import tiltpoint
from benchmarks.common import (
    COMMAND,
    MODELS,
    compile_package,
    duration,
    load,
    median_seconds,
    print_rows,
    random_starts,
    run_measured,
    timed,
    times,
)
from benchmarks.reach.peers import CpSat, Highs, at_least
from tiltpoint.engine.circuit.compile import compiled

SEED = 2027
ROWS = {"masc2": 50_000, "agrifood_full": 5000, "dexifruits": 1000}
SOLVES = {"masc2": 41, "agrifood_full": 15, "dexifruits": 11}


def solve_seconds(program, model, starts, to, **options):
    """The peer's median time, on the starts that need a solve."""
    goal, seconds = model.goal(), []
    for start in starts:
        today = tiltpoint.evaluate(model, start)
        wanted = {node: at_least(node, today[node.name]) for node in map(model.find, options.get("keep", ()))}
        wanted |= {model.find(n): at_least(model.find(n), value) for n, value in options.get("require", {}).items()}
        wanted[goal] = at_least(goal, today[goal.name], to)
        if today[goal.name] == goal.scale.values[-1]:
            continue
        limits = {"max_changes": options["max_changes"]} if "max_changes" in options else {}
        taken, cost = timed(program.solve, start, wanted, **limits)
        plans = tiltpoint.reach(model, start, to=to, **options).plans
        if cost != (plans[0].cost if plans else None):
            raise AssertionError(f"The costs differ for {start}.")
        seconds.append(taken)
    return statistics.median(seconds)


def query_seconds(model, starts, **options):
    tiltpoint.reach(model, starts[0], **options)
    return statistics.median(timed(tiltpoint.reach, model, start, **options)[0] for start in starts)


def row_seconds(model, frame, **options):
    tiltpoint.reach_all(model, frame, **options)
    return median_seconds(5, tiltpoint.reach_all, model, frame, **options) / len(frame)


def plain_questions():
    for name, rows in ROWS.items():
        model = load(name)
        compiling, _ = timed(compiled, model, [model.goal()])
        starts = random_starts(model, rows, SEED)
        few = starts[: SOLVES[name]]
        for to in ("better", "best"):
            highs, sat = (solve_seconds(peer(model, model.goal()), model, few, to) for peer in (Highs, CpSat))
            ours = [
                query_seconds(model, starts[:300], to=to),
                *(row_seconds(model, frame(starts), to=to) for frame in (pl.DataFrame, pd.DataFrame)),
            ]
            cells = [f"{duration(seconds)} ({times(highs / seconds)})" for seconds in ours]
            handed = query_seconds(model, few, to=to, engine="solver")
            yield (
                *(f"`{name}`", to, duration(highs), duration(sat), *cells),
                f"{duration(compiling)} ({compiling / highs:.1f} solves)",
                f"{duration(handed)} ({handed / sat:.2f})",
            )


def with_conditions():
    for name in ("masc2", "dexifruits"):
        model = load(name)
        goal, rng = model.goal(), random.Random(SEED)
        first, second = (model.nodes[argument] for argument in goal.arguments[:2])
        starts = random_starts(model, ROWS[name], SEED)
        program, frame = Highs(model, goal), pl.DataFrame(starts)
        conditions = {
            "keep": {"keep": [first.name, second.name]},
            "require": {"require": {first.name: first.scale.values[-2]}},
            "cap": {"max_changes": 4},
        }
        priced = {
            "cost": {node.name: rng.choice([0.5, 1, 2.5, 4]) for node in model.inputs},
            "fix": [node.name for node in rng.sample(model.inputs, 8)],
        }
        for to in ("better", "best"):
            plain = query_seconds(model, starts[:300], to=to)
            cells = [f"{query_seconds(model, starts[:300], to=to, **priced) / plain:.1f}"]
            for options in conditions.values():
                highs = solve_seconds(program, model, starts[: SOLVES[name] // 2 + 1], to, **options)
                ours = row_seconds(model, frame, to=to, **options)
                cells.append(f"{duration(ours)} ({times(highs / ours)})")
            yield f"`{name}`", to, *cells


def dexipy_seconds(model, rows):
    """DEXiPy evaluating these many alternatives, given as value indices."""
    theirs = dexi.read_dexi(str(MODELS / "masc2.dxi"))
    ids = [theirs.attributes[1 + node.index].id for node in model.inputs]
    alternatives = [
        {key: node.scale.values.index(start[node.name]) for key, node in zip(ids, model.inputs, strict=True)}
        for start in random_starts(model, rows, SEED)
    ]
    return timed(theirs.evaluate, alternatives)[0]


def commands(folder):
    compile_package()
    model = load("masc2")
    frame = pl.DataFrame(random_starts(model, 100_000, SEED))
    table, out = folder / "in.csv", folder / "out.csv"
    reach = [COMMAND, "reach", MODELS / "masc2.dxi", table]
    frame.head(2).write_csv(table)
    pairs = [
        [
            timed(subprocess.run, words, check=True, capture_output=True)[0]
            for words in (reach, [sys.executable, "-c", "import numpy"])
        ]
        for _ in range(15)
    ]
    ours, numpy = map(statistics.median, zip(*pairs, strict=True))
    yield "2 rows, to the terminal", duration(ours), "", f"{ours / numpy:.1f} times `import numpy` ({duration(numpy)})"
    frame.head(50_000).write_csv(table)
    plain, memory = run_measured(*reach, "--output", out)
    yield "50,000 rows, CSV to CSV", duration(plain), f"{memory:.0f} MB", ""
    for task, words in (
        ("to JSON", ["-o", folder / "out.json"]),
        ("with `--plans 3`", ["--plans", 3, "-o", out]),
    ):
        seconds, memory = run_measured(*reach, *words)
        yield f"The same, {task}", duration(seconds), f"{memory:.0f} MB", f"{seconds / plain:.1f} times as long"
    frame.write_csv(table)
    seconds, memory = run_measured(*reach, "--output", out)
    peer = f"DEXiPy evaluates 20,000 in {duration(dexipy_seconds(model, 20_000))}"
    yield "100,000 rows, CSV to CSV", duration(seconds), f"{memory:.0f} MB", peer
    pl.concat([frame] * 10).write_csv(table)
    longer, memory = run_measured(*reach, "--output", out)
    yield "1,000,000 rows, CSV to CSV", duration(longer), f"{memory:.0f} MB", f"{longer / seconds:.1f} times as long"
    script = (
        "import sys, polars, tiltpoint as t; t.reach_all(t.load(sys.argv[1]), polars.read_csv(sys.argv[2]), to='best')"
    )
    seconds, memory = run_measured(sys.executable, "-c", script, MODELS / "masc2.dxi", table)
    yield "1,000,000 rows in one frame, to `best`", duration(seconds), f"{memory:.0f} MB", "with reading the CSV"


def main():
    print_rows(
        [
            "Model",
            "To",
            "HiGHS",
            "CP-SAT",
            "One query",
            "A row, polars",
            "A row, pandas",
            "Compiling",
            "Solver path (of CP-SAT's time)",
        ],
        plain_questions(),
    )
    print_rows(
        ["Model", "To", "Priced query over plain", "A row with `keep`", "With `require`", "With a cap"],
        with_conditions(),
    )
    with tempfile.TemporaryDirectory() as folder:
        print_rows(["`masc2`", "Time", "Peak memory", "Compared"], commands(Path(folder)))


if __name__ == "__main__":
    main()
