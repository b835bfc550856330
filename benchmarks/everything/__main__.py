"""Every feature through the library, the command and the web API, at its usual size and at ten times that.

    python -m benchmarks.everything

Inputs come from a new seed on each run. Each cell is one process, and gives a time and that process's peak memory.
A command is timed once, from its start to its exit. The library and the web API are timed after a first call has
imported and compiled what it needs, unless that call takes over two seconds. The web API is asked over a loopback
socket by a client in the same process.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from benchmarks.common import COMMAND, compile_package, duration, print_rows, run_measured
from benchmarks.everything.features import BY_NAME, FEATURES
from benchmarks.everything.inputs import Files
from benchmarks.everything.inside import CLOCKS

INTERFACES = {"library": "Library", "command": "Command", "web": "Web API"}
FACTORS = (1, 10)
SIDE_BY_SIDE = (
    "reach.speed",
    "reach.scenarios",
    "reach.scaling",
    "programme.speed",
    "programme.slider",
    "analyses.speed",
    "files.speed",
    "search.speed",
    "trials.speed",
    "runs.overhead",
    "web.click",
)


def measured(feature, interface, files, clock):
    """Seconds, and peak memory in MB."""
    if interface == "command":
        return run_measured(COMMAND, *feature.command(files), clock=CLOCKS[clock])
    words = [sys.executable, "-m", "benchmarks.everything.inside", feature.name, interface, files.folder, clock]
    with tempfile.TemporaryFile() as output:
        _, memory = run_measured(*words, output=output)
        output.seek(0)
        return float(output.read()), memory


def rows(features, interfaces, scratch, seed, clock):
    @cache
    def written(workload, factor):
        files = Files(Path(tempfile.mkdtemp(dir=scratch)))
        workload.write(files, factor, seed)
        return files

    def cell(feature, interface, files):
        if getattr(feature, interface) is None:
            return ""
        seconds, memory = measured(feature, interface, files, clock)
        return f"{duration(seconds)}, {memory:.0f} MB"

    for feature in features:
        for workload in feature.workloads:
            for factor in FACTORS:
                cells = [cell(feature, interface, written(workload, factor)) for interface in interfaces]
                yield feature.name, workload.label(factor), *cells


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("--only", action="append", choices=BY_NAME, metavar="NAME", help=f"may be repeated: {', '.join(BY_NAME)}")
    add("--through", action="append", choices=INTERFACES, help="only this interface; may be repeated")
    add("--seed", type=int, default=random.randrange(10**6), help="repeat an earlier run's inputs")
    add("--clock", choices=CLOCKS, default="wall", help="processor time is steadier on a busy computer")
    add("--peers", action="store_true", help="go on to each area's own timings, beside its peers where it has any")
    args = parser.parse_args()
    features = [BY_NAME[name] for name in args.only] if args.only else FEATURES
    interfaces = args.through or list(INTERFACES)

    compile_package()
    print(f"Seed {args.seed}, {args.clock} time.")
    with tempfile.TemporaryDirectory() as scratch:
        headers = ["Feature", "Input", *map(INTERFACES.get, interfaces)]
        print_rows(headers, rows(features, interfaces, scratch, args.seed, args.clock))
    for name in SIDE_BY_SIDE if args.peers else ():
        print(f"\n`python -m benchmarks.{name}`", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)


if __name__ == "__main__":
    main()
