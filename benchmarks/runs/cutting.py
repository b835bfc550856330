"""What cutting runs short saves with real commands: ``python -m benchmarks.runs.cutting [SEED]``.

Three SAT solvers (Debian's cadical, minisat and picosat) get random formulas, on which their times have heavy tails.
Three compressors are the control: their times have none, so cutting can only cost. Every figure is the time on the
clock for the whole list. Tiltpoint's includes starting Python, learning, ending runs, and keeping logs and output.
"""

import json
import math
import random
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.common import print_rows, timed

SOLVERS = {"cadical": ["cadical", "-q"], "minisat": ["minisat", "-verb=0"], "picosat": ["picosat"]}
COMPRESSORS = {name: [name, "-c"] for name in ("gzip", "bzip2", "xz")}
TIME_LIMIT = 3


def formula(rng, variables=300, ratio=3.9):
    clauses = [
        " ".join(str(variable * rng.choice((1, -1))) for variable in rng.sample(range(1, variables + 1), 3))
        for _ in range(round(variables * ratio))
    ]
    return f"p cnf {variables} {len(clauses)}\n" + "".join(f"{clause} 0\n" for clause in clauses)


def measurements(rng):
    return "".join(f"{row},{rng.gauss(20, 5):.2f}\n" for row in range(rng.randint(20_000, 60_000)))


def alone(words, files, most):
    """The seconds and the jobs done in a bare loop, which is given up after ``most`` seconds."""
    started, done = time.perf_counter(), 0
    for file in files:
        # Pipes end with the program, so that waiting with a limit needs no polling.
        with suppress(subprocess.TimeoutExpired):
            subprocess.run([*words, file], capture_output=True, timeout=TIME_LIMIT, check=False)
            done += 1
        if time.perf_counter() - started > most:
            return math.inf, done
    return time.perf_counter() - started, done


def tiltpoint(commands, folder, *options):
    """The seconds, the jobs done and the runs cut."""
    words = [sys.executable, "-m", "tiltpoint", "trials", "run", "jobs", "--ok-exit=0,10,20", "--format=json"]
    words += [f"--command={' '.join(command)} {{instance}}" for command in commands.values()]
    words += [f"--time-limit={TIME_LIMIT}", f"--log=log{len(options)}.jsonl", *options]
    seconds, ran = timed(subprocess.run, words, cwd=folder, capture_output=True)
    statuses = [run["status"] for run in json.loads(ran.stdout)["runs"]]
    return seconds, statuses.count("done"), statuses.count("cut")


def rows(label, commands, make, count, seed):
    with tempfile.TemporaryDirectory() as folder:
        rng, files = random.Random(seed), [Path(folder, "jobs", f"{number}.txt") for number in range(count)]
        files[0].parent.mkdir()
        for file in files:
            file.write_text(make(rng), encoding="ascii")
        best = math.inf, 0, ""
        for name, words in commands.items():
            best = min(best, (*alone(words, files, best[0]), name))
        ways = {
            f"The best alone, known beforehand ({best[2]})": (*best[:2], 0),
            "trials run --no-cut": tiltpoint(commands, folder, "--no-cut"),
            "trials run": tiltpoint(commands, folder),
        }
    for way, (seconds, done, cut) in ways.items():
        yield label, way, f"{seconds:.1f}", f"{seconds / best[0] - 1:+.0%}", f"{done} of {count}", str(cut)


def main(seed=1):
    if lacking := [name for name in SOLVERS | COMPRESSORS if shutil.which(name) is None]:
        sys.exit(f"Install these programs first: {', '.join(lacking)}.")
    lists = [("SAT formulas", SOLVERS, formula, 120), ("Files to compress", COMPRESSORS, measurements, 60)]
    headers = ["Jobs", "Way", "Seconds", "Against the best", "Done", "Runs cut"]
    print_rows(headers, (row for each in lists for row in rows(*each, seed)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
