"""What cutting runs short saves with real commands: ``python -m benchmarks.runs.cutting [LIST [SEED]]``.

The solvers are Debian's cadical, minisat and picosat. The lists are:

- ``mixed``: large easy formulas, which only local search solves, and small ones at the threshold, half of which it
  cannot solve. It is made so that the commands fail on different jobs, where cutting should pay most.
- ``alike``: formulas of one kind, for three solvers of one kind. Their times have heavy tails, but seldom time out.
- ``files``: three compressors, whose times have no tails, so that cutting can only cost.

Every figure is the time on the clock for the whole list. Tiltpoint's includes starting Python, learning, ending runs,
and keeping logs and output. A command alone leaves undone the jobs on which it times out.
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

LEARNING = {"minisat": ["minisat", "-verb=0"], "picosat": ["picosat"]}


def formula(rng, variables=300, ratio=3.9):
    clauses = [
        " ".join(str(variable * rng.choice((1, -1))) for variable in rng.sample(range(1, variables + 1), 3))
        for _ in range(round(variables * ratio))
    ]
    return f"p cnf {variables} {len(clauses)}\n" + "".join(f"{clause} 0\n" for clause in clauses)


def mixed(rng):
    return formula(rng, *rng.choice([(1500, 3.8), (150, 4.26)]))


def measurements(rng):
    return "".join(f"{row},{rng.gauss(20, 5):.2f}\n" for row in range(rng.randint(20_000, 60_000)))


LISTS = {
    "mixed": ({"local-search": ["cadical", "-q", "-L30"], **LEARNING}, mixed, 60, 1),
    "alike": ({"cadical": ["cadical", "-q"], **LEARNING}, formula, 120, 3),
    "files": ({name: [name, "-c"] for name in ("gzip", "bzip2", "xz")}, measurements, 120, 3),
}
"""The commands, the maker of a job, the number of jobs and the time limit."""


def alone(words, files, time_limit, most):
    """The seconds and the jobs done in a bare loop, which is given up after ``most`` seconds."""
    started, done = time.perf_counter(), 0
    for file in files:
        # Pipes end with the program, so that waiting with a limit needs no polling.
        with suppress(subprocess.TimeoutExpired):
            subprocess.run([*words, file], capture_output=True, timeout=time_limit, check=False)
            done += 1
        if time.perf_counter() - started > most:
            return math.inf, done
    return time.perf_counter() - started, done


def tiltpoint(commands, folder, time_limit, *options):
    """The seconds, the jobs done and the runs cut."""
    words = [sys.executable, "-m", "tiltpoint", "trials", "run", "jobs", "--ok-exit=0,10,20", "--format=json"]
    words += [f"--command={name}={' '.join(command)} {{instance}}" for name, command in commands.items()]
    words += [f"--time-limit={time_limit}", f"--log=log{len(options)}.jsonl", *options]
    seconds, ran = timed(subprocess.run, words, cwd=folder, capture_output=True)
    statuses = [run["status"] for run in json.loads(ran.stdout)["runs"]]
    return seconds, statuses.count("done"), statuses.count("cut")


def rows(commands, make, count, time_limit, seed):
    with tempfile.TemporaryDirectory() as folder:
        rng, files = random.Random(seed), [Path(folder, "jobs", f"{number}.txt") for number in range(count)]
        files[0].parent.mkdir()
        for file in files:
            file.write_text(make(rng), encoding="ascii")
        best = math.inf, 0, ""
        for name, words in commands.items():
            best = min(best, (*alone(words, files, time_limit, best[0]), name))
        ways = {
            f"The best alone, known beforehand ({best[2]})": (*best[:2], 0),
            "trials run --no-cut": tiltpoint(commands, folder, time_limit, "--no-cut"),
            "trials run": tiltpoint(commands, folder, time_limit),
        }
    for way, (seconds, done, cut) in ways.items():
        yield way, f"{seconds:.1f}", f"{seconds / best[0] - 1:+.0%}", f"{done} of {count}", str(cut)


def main(name="mixed", seed=1):
    if lacking := [words[0] for words in LISTS[name][0].values() if shutil.which(words[0]) is None]:
        sys.exit(f"Install these programs first: {', '.join(lacking)}.")
    print_rows(["Way", "Seconds", "Against the best", "Done", "Runs cut"], rows(*LISTS[name], int(seed)))


if __name__ == "__main__":
    main(*sys.argv[1:])
