"""Runs through a real Dask cluster on the loopback address, with workers in processes of their own."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tests.running.waiting import is_gone, lines, wait_until
from tiltpoint import trials
from tiltpoint.base.errors import InputError
from tiltpoint.running import executor
from tiltpoint.running.command import Template
from tiltpoint.trials.runs.bench import Bench
from tiltpoint.trials.runs.dispatch import RunOrder
from tiltpoint.trials.runs.inputs import Job

distributed = pytest.importorskip("distributed")

LOG, STARTS = Path("trials-run.jsonl"), Path("starts")
DOOMED = """
import distributed, time
here = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **here)
print(cluster.scheduler_address, flush=True)
time.sleep(300)
"""


@contextmanager
def local_cluster(workers):
    with distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as cluster:
        yield cluster


def held_runs():
    """The stand-in's lines for the two runs that wait, once there are two."""
    wait_until(lambda: len(lines(STARTS)) == 5 and len(lines(LOG)) == 1 + 3)
    logged = {json.loads(line)["instance"] for line in lines(LOG)[1:]}
    return [line.split() for line in lines(STARTS) if line.split()[2] not in logged]


def test_equal_tasks_are_each_carried_out(cluster):
    with executor.open_executor(scheduler=cluster.scheduler_address) as (pool, slots):
        draws = list(executor.ordered_map(pool, os.urandom, [16] * 6, in_flight=6))
    assert (len(set(draws)), slots) == (6, 2)


def test_stopping_the_run_stops_the_commands_on_the_workers(cluster, solver):
    def interrupt(done, total):
        if len(lines(STARTS)) == 2:
            raise KeyboardInterrupt

    command = solver("hang")[0].split("=", 2)[2]
    with pytest.raises(KeyboardInterrupt):
        trials.run([command], Path("jobs"), scheduler=cluster.scheduler_address, progress=interrupt)
    wait_until(lambda: all(is_gone(line.split()[0]) for line in lines(STARTS)))
    assert len(lines(LOG)) == 1


def test_a_killed_worker_loses_no_job_and_doubles_none(cluster, cli, solver):
    Path("hold").touch()
    words = [*solver("good", "fine"), "jobs", "--scheduler", cluster.scheduler_address, "--format", "json"]
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(cli, "trials", "run", *words)
        try:
            pid, worker, instance = held_runs()[0]
            assert int(worker) in [nanny.pid for nanny in cluster.workers.values()]
            psutil.Process(int(worker)).kill()
            wait_until(lambda: is_gone(pid))
        finally:
            Path("hold").unlink()
    ran = running.result()
    assert ran.status == 0
    runs = json.loads(ran.out)["runs"]
    assert sorted(row["instance"] for row in runs) == sorted(map(str, Path("jobs").iterdir()))
    assert len(lines(LOG)) == 1 + 8
    assert [line.split()[2] for line in lines(STARTS)].count(instance) == 2
    assert len(lines(STARTS)) == 8 + 1
    assert len(list(Path("trials-run-output").glob("**/stdout.txt"))) == 8


def test_a_worker_without_the_shared_folder_says_so(tmp_path):
    bench = Bench(tmp_path, tmp_path / "out", tmp_path / "out" / "scratch")
    with pytest.raises(InputError, match="all machines share"):
        bench.run(0, RunOrder("a", Job("1"), None), Template(("a",)))


def test_a_scheduler_without_workers_is_explained(cli, solver):
    with local_cluster(0) as empty:
        ran = cli("trials", "run", *solver("good"), "jobs", "--scheduler", empty.scheduler_address)
    assert ran.status == 2
    assert "has no workers" in ran.err


@pytest.mark.parametrize("form", ["tcp://127.0.0.1:{}", "http://127.0.0.1:{}/status"])
def test_an_address_without_a_scheduler_is_explained(cli, solver, monkeypatch, form):
    monkeypatch.setattr(executor, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = form.format(reserved.getsockname()[1])
        ran = cli("trials", "run", *solver("good"), "jobs", "--scheduler", address)
    assert ran.status == 2
    assert f"No Dask scheduler answers at {address}" in ran.err


def test_a_scheduler_that_dies_gives_one_message(cli, solver, monkeypatch, caplog):
    """It is lost just as a result is fetched, and then dies while a run is under way."""

    async def closed(*args):
        raise distributed.comm.CommClosedError

    words = ["trials", "run", *solver("good"), "jobs"]
    Path("hold").touch()
    with subprocess.Popen([sys.executable, "-c", DOOMED], stdout=subprocess.PIPE, text=True) as doomed:
        try:
            remote = [*words, "--scheduler", doomed.stdout.readline().strip()]
            with monkeypatch.context() as patch:
                patch.setattr(distributed.Client, "_gather_remote", closed)
                fetching = cli(*remote)
            running = ThreadPoolExecutor(1).submit(cli, *remote)
            wait_until(lambda: len(lines(STARTS)) == 4)
        finally:
            doomed.kill()
    for ran in (fetching, running.result()):
        assert (ran.status, ran.err.count("Traceback"), ran.err.count("no longer answers")) == (2, 0, 1)
    assert not [record for record in caplog.records if record.name == "tornado.application"]
    Path("hold").unlink()
    assert cli(*words).out.startswith("Done: 8 of 8")
