"""A real workbench on a free loopback port, and tables to give it."""

import csv
import json
import random
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import httpx

from tiltpoint import example_path
from tiltpoint.web.server import Workbench
from tiltpoint.web.session import Session
from tiltpoint.web.shelf import Shelf

EXAMPLE = {"model": example_path(), "table": example_path("farms.csv")}
FARMS = list(csv.DictReader(EXAMPLE["table"].read_text("utf-8-sig").splitlines()))


class RefusedError(Exception):
    pass


class Served:
    """Asks as the page does, and keeps track of the open files as the page does."""

    def __init__(self, session, workbench, client):
        self.session, self.workbench, self.client = session, workbench, client
        self.files = dict(session.given())

    def ask(self, name, /, **fields):
        """The answer's JSON, or the bytes of a file."""
        return self.ask_about(self.files, name, **fields)

    def ask_about(self, files, name, /, **fields):
        return self._answer(self.client.post(f"/api/{name}", json=fields, headers=about(files)))

    def send(self, name, body, /, **fields):
        return self._answer(self.client.post(f"/api/{name}", params={"fields": json.dumps(fields)}, content=body))

    def upload(self, **files):
        """Opens ``files``, each a name and its bytes. Gives their ``summary`` and the ``scenario`` among them."""
        parts = [{"role": role, "name": name, "size": len(data)} for role, (name, data) in files.items()]
        given = self.send("upload", b"".join(data for _, data in files.values()), parts=parts)
        going = ("table", "mapping", "scenario") if "model" in given else ()
        after = {role: ref for role, ref in self.files.items() if role not in going} | given
        found = self.ask_about(after, "checked", new=list(given))
        self.files = after
        return found

    def _answer(self, response):
        response.raise_for_status()
        if "Tiltpoint-Refused" in response.headers:
            raise RefusedError(response.json()["error"])
        return response.content if "Content-Disposition" in response.headers else response.json()


def about(files):
    return {"Tiltpoint-Files": quote(json.dumps(files))}


@contextmanager
def serving(data=None, port=0, **paths):
    """Work is saved in the folder ``data``, or else in a temporary one."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        session = Session(Shelf(Path(data or folder)), paths)
        workbench = Workbench(session, port=port)
        thread = threading.Thread(target=workbench.run, daemon=True)
        thread.start()
        headers = {"Authorization": f"Bearer {workbench.key}"}
        try:
            with httpx.Client(base_url=workbench.origin, headers=headers, timeout=60, trust_env=False) as client:
                yield Served(session, workbench, client)
        finally:
            workbench.stop()
            thread.join()


def write_rows(path, rows):
    """Replaces the file at one stroke, since the workbench may be watching it."""
    with (draft := path.with_suffix(".new")).open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return draft.replace(path)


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
