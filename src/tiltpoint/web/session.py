"""All that the server holds, in memory only: the open files, and the page's own record of the work."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from tiltpoint.base.errors import InputError
from tiltpoint.base.text import open_input, read_limited
from tiltpoint.blackbox.charts import follow
from tiltpoint.model.dexi.reading import parse_model
from tiltpoint.problem.scenario_files import parse_scenario, scenario_beside
from tiltpoint.tables.files import parse_table
from tiltpoint.trials.files.columns import expected
from tiltpoint.trials.files.observations import Observed, read_observed
from tiltpoint.web.scenarios import Keys, for_page, goal_of
from tiltpoint.web.work import Work
from tiltpoint.web.workspace import File, Workspace

MAX_UPLOAD_BYTES = 200_000_000

Role = Literal["model", "table", "mapping", "scenario", "observations", "log"]
_WATCHED: tuple[Role, ...] = ("model", "mapping", "table", "log")
_OF_MODEL: tuple[Role, ...] = ("model", "table", "mapping", "scenario")


class Notice(NamedTuple):
    text: str
    bad: bool = False


@dataclass(frozen=True, eq=False)
class Opened:
    """The open files. Any change makes a new one, so a request sees one state from start to end."""

    files: Mapping[Role, File] = field(default_factory=dict)
    workspace: Workspace | None = None
    observations: Observed | None = None
    revision: int = 0
    notice: Notice | None = None


class Session:
    def __init__(self) -> None:
        self.opened = Opened()
        self.first_scenario: Keys | None = None
        """The scenario given on the command line, for the page to start from."""
        self.kept: tuple[int, Any] = (0, None)
        """The page's work and its version. The server never looks inside."""
        self.running: dict[str, Work] = {}
        self._watched: dict[Role, tuple[Path, object]] = {}
        self._lock = threading.RLock()

    def open(self, files: Mapping[Role, File], *, goal: str | None = None, work: Work | None = None) -> Keys | None:
        """Open all of these files or, if one is bad or ``work`` is cancelled, none. Returns the scenario among them.

        A table needs a column for each input of the ``goal`` in use.
        """
        with self._lock:
            staying = {role: file for role, file in self.opened.files.items() if role not in files}
            if "model" in files:
                staying = {role: file for role, file in staying.items() if role not in _OF_MODEL}
            opened = self._with({**staying, **files})
            scenario = None
            if any(role in _OF_MODEL for role in files):
                if opened.workspace is None:
                    raise InputError("A table, mapping or scenario belongs to a model. Open the .dxi file too.")
                scenario = _checked(opened.workspace, files, None if "model" in files else goal)
            if "log" in files and files["log"].data:
                follow(files["log"].data, files["log"].name)
            if work is not None:
                work.check()
            self.opened = opened
            self._watched = {role: entry for role, entry in self._watched.items() if role in staying}
            return scenario

    def open_paths(self, paths: Mapping[Role, Path]) -> None:
        """Open the files named on the command line, which are the only ones that the server ever reads."""
        watched = {role: (path, _stamp(path)) for role, path in paths.items() if role in _WATCHED}
        files = {
            # A search may start its log later.
            role: File(path.name, b"") if role == "log" and not path.exists() else read_file(path)
            for role, path in paths.items()
        }
        self.first_scenario = self.open(files)
        self._watched = watched

    def close(self, role: Role) -> None:
        with self._lock:
            going = _OF_MODEL if role == "model" else (role,)
            self.opened = self._with({other: file for other, file in self.opened.files.items() if other not in going})
            self._watched = {other: entry for other, entry in self._watched.items() if other not in going}

    def reopen(self, role: Role, file: File) -> None:
        """Take the new contents of an open file.

        A model and a table that no longer fit each other are both kept, since the other may be saved next.
        Questions about alternatives are refused meanwhile.
        """
        with self._lock:
            known = self.opened.files.get(role)
            if known is None or known.name != file.name or known.data == file.data:
                return
            if role == "log":
                # A growing log is no new revision, which would make every view start again.
                self.opened = replace(self.opened, files={**self.opened.files, role: file})
                return
            try:
                opened = self._with({**self.opened.files, role: file})
                beside = scenario_beside(file.data, file.name) if role == "table" else None
            except InputError as error:
                self._tell(Notice(f"{error.text}\nThe page still shows the file as it was before.", bad=True))
                return
            text = f"{file.name} was saved again, and the page now shows it."
            if beside is not None:
                text += " The scenario is as it was: open the workbook as a scenario to take its own."
            self.opened = replace(opened, notice=Notice(text))

    def look_for_changes(self) -> None:
        """Read again those files from the command line that have been saved since."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            for role, (path, stamp) in self._watched.items():
                # A file that is being saved may be missing or locked for a moment.
                with suppress(InputError):
                    if (now := _stamp(path)) != stamp:
                        self.reopen(role, read_file(path))
                        self._watched[role] = path, now
        finally:
            self._lock.release()

    def keep(self, version: int, work: Any) -> None:
        self.kept = max(self.kept, (version, work), key=lambda kept: kept[0])

    def _tell(self, notice: Notice) -> None:
        self.opened = replace(self.opened, revision=self.opened.revision + 1, notice=notice)

    def _with(self, files: Mapping[Role, File]) -> Opened:
        """The state with these files. What was already read from them, or compiled, is kept."""
        before, workspace = self.opened.files, self.opened.workspace
        if "model" not in files:
            workspace = None
        elif workspace is None or files["model"] is not before["model"]:
            model = parse_model(files["model"].data, files["model"].name)
            workspace = Workspace(model, files.get("table"), files.get("mapping"))
        elif (files.get("table"), files.get("mapping")) != (workspace.table, workspace.mapping):
            workspace = Workspace(workspace.model, files.get("table"), files.get("mapping"))
        observations = self.opened.observations
        if (given := files.get("observations")) is not before.get("observations"):
            observations = read_observed(parse_table(given.data, given.name, expected=expected())) if given else None
        return Opened(files, workspace, observations, self.opened.revision + 1)


@dataclass(frozen=True)
class Call:
    """One request's view of the session."""

    session: Session
    opened: Opened
    work: Work

    @property
    def workspace(self) -> Workspace:
        if self.opened.workspace is None:
            raise InputError("No model is open. Open a .dxi file.")
        return self.opened.workspace

    @property
    def observations(self) -> Observed:
        if self.opened.observations is None:
            raise InputError("No observations are open. Open or paste a table of them.")
        return self.opened.observations


def read_file(path: Path) -> File:
    with open_input(path) as stream:
        return File(path.name, read_limited(stream, str(path), MAX_UPLOAD_BYTES, "a file for the workbench"))


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _checked(workspace: Workspace, files: Mapping[Role, File], goal: str | None) -> Keys | None:
    """Refuse new ``files`` that do not fit the model, and give the scenario that they hold."""
    model, scenario = workspace.model, None
    if "scenario" in files:
        scenario = parse_scenario(files["scenario"].data, files["scenario"].name)
    elif "table" in files:
        scenario = scenario_beside(files["table"].data, files["table"].name)
    keys = None if scenario is None else for_page(model, scenario)
    if "table" in files or "mapping" in files:
        top = goal_of(model, keys.get("goal") if keys else goal)
        workspace.rows(model.inputs_of(top) if top else ())
    return keys
