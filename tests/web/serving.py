"""A real workbench on a free loopback port, and tables to give it."""

import csv
import json
import random
import threading
from contextlib import contextmanager

import httpx

from tiltpoint import example_path
from tiltpoint.web.server import Workbench
from tiltpoint.web.session import Session

EXAMPLE = {"model": example_path(), "table": example_path("farms.csv")}


class RefusedError(Exception):
    pass


class Served:
    """Asks as the page does."""

    def __init__(self, session, workbench, client):
        self.session, self.workbench, self.client = session, workbench, client

    def ask(self, name, /, **fields):
        """The answer's JSON, or the bytes of a file."""
        return self._answer(self.client.post(f"/api/{name}", json=fields))

    def upload(self, again=False, **files):
        """Each of ``files`` is a name and its bytes."""
        parts = [{"role": role, "name": name, "size": len(data)} for role, (name, data) in files.items()]
        fields = json.dumps({"parts": parts, "again": again})
        body = b"".join(data for _, data in files.values())
        return self._answer(self.client.post("/api/upload", params={"fields": fields}, content=body))

    def opened(self):
        return self.ask("pulse", revision=None, version=0)["opened"]

    def _answer(self, response):
        response.raise_for_status()
        if "Tiltpoint-Refused" in response.headers:
            raise RefusedError(response.json()["error"])
        return response.content if "Content-Disposition" in response.headers else response.json()


@contextmanager
def serving(**paths):
    session = Session()
    session.open_paths(paths)
    workbench = Workbench(session)
    thread = threading.Thread(target=workbench.run, daemon=True)
    thread.start()
    headers = {"Authorization": f"Bearer {workbench.key}"}
    try:
        with httpx.Client(base_url=workbench.origin, headers=headers, timeout=60, trust_env=False) as client:
            yield Served(session, workbench, client)
    finally:
        workbench.stop()
        thread.join()


def random_farms(model, count, path, *, unknown=0):
    """Writes a table of random alternatives, each with that many ``unknown`` inputs, and gives them by name."""
    rng = random.Random(0)
    farms = {}
    for number in range(1, count + 1):
        farm = farms[f"Ferme {number}"] = {node.name: rng.choice(node.scale.values) for node in model.inputs}
        farm.update(dict.fromkeys(rng.sample(list(farm), unknown)))
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["alternative", *(node.name for node in model.inputs)])
        writer.writerows([name, *farm.values()] for name, farm in farms.items())
    return farms
