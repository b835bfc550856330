"""The time that ``trials run`` adds to each job: ``python -m benchmarks.runs.overhead``.

The jobs do nothing (``true``), and starting them from a bare loop is the yardstick.
"""

import subprocess
import tempfile
from pathlib import Path

from distributed import LocalCluster

from benchmarks.common import print_rows, timed
from tiltpoint import trials

COMMANDS = dict.fromkeys("abcd", "true {instance}")


def milliseconds_each(jobs, work, *args, **options):
    return 1000 * timed(work, *args, **options)[0] / jobs


def bare_loop(instances):
    for instance in instances:
        subprocess.run(["true", instance], check=True)


def measure(label, jobs, log, **options):
    instances = list(map(str, range(jobs)))
    bare = milliseconds_each(jobs, bare_loop, instances)
    ours = milliseconds_each(jobs, trials.run, COMMANDS, instances, log=log, **options)
    resumed = milliseconds_each(jobs, trials.run, COMMANDS, instances, log=log)
    return label, f"{jobs:,}", f"{bare:.2f}", f"{ours - bare:.2f}", f"{resumed:.3f}"


def rows(folder):
    trials.run(COMMANDS, list("abcdefghijklmnop"), log=folder / "warm.jsonl")
    yield measure("Local", 300, folder / "short.jsonl")
    yield measure("Local", 3_000, folder / "long.jsonl")
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield measure("Dask, one local worker", 300, folder / "dask.jsonl", scheduler=cluster.scheduler_address)


def main():
    headers = ["Where", "Jobs", "Bare loop, ms a job", "Added, ms a job", "Resuming, ms a logged job"]
    with tempfile.TemporaryDirectory() as folder:
        print_rows(headers, rows(Path(folder)))


if __name__ == "__main__":
    main()
