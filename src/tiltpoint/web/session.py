"""What the server holds. The page owns the state, and each request names the files that it is about.

So an answer never depends on earlier requests, and any request can be sent again.
"""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from tiltpoint.base.errors import InputError
from tiltpoint.base.notes import noting
from tiltpoint.base.settings import spelled
from tiltpoint.model.dexi.reading import parse_model
from tiltpoint.model.model import Model
from tiltpoint.tables.files import parse_table
from tiltpoint.trials.files.columns import expected
from tiltpoint.trials.files.observations import Observed, read_observed
from tiltpoint.web.contents import File, Files, Role
from tiltpoint.web.fields import trial_field
from tiltpoint.web.saved import State
from tiltpoint.web.shelf import Shelf
from tiltpoint.web.watching import Watched
from tiltpoint.web.work import Work
from tiltpoint.web.workspace import Rows, Workspace, vocabulary

_Key = tuple[str, str]
"""A file's name and digest."""


class Session:
    """``paths`` are the files from the command line."""

    def __init__(self, shelf: Shelf, paths: Mapping[Role, Path]) -> None:
        self.shelf = shelf
        # A search may start its log later.
        self._watched = {role: Watched(path, shelf, later=role == "log") for role, path in paths.items()}
        self.kept: tuple[int, State | None] = (0, None)
        """The version of the page's work, and that work."""
        self.running: dict[str, Work] = {}
        # What was read and compiled from the latest files is kept, so that Undo is quick.
        self.models = lru_cache(8)(self._model)
        self.workspaces = lru_cache(3)(self._workspace)
        self._readings: Callable[..., list[Rows | str]] = lru_cache(3)(lambda *key: [])
        self.observed = lru_cache(2)(self._observed)
        self.reading = threading.Lock()
        self._keeping = threading.Lock()

    def keep(self, version: int, work: State) -> None:
        """Save the work, unless newer work came first."""
        with self._keeping:
            if version >= self.kept[0]:
                self.kept = version, work
                self.shelf.save(work)

    def given(self) -> Files:
        """The files from the command line, as they are now."""
        return {role: watched.look() for role, watched in self._watched.items()}

    def overwrite(self, origin: str | None, over: str, model: File) -> bool:
        """Save over the command line's model, if that is the ``origin``. It must still have the digest ``over``."""
        watched = self._watched.get("model")
        if watched is None or watched.origin != origin:
            return False
        with self._keeping:
            watched.overwrite(over, model.data)
        return True

    def _model(self, key: _Key) -> Model:
        name, data = self.shelf.read(*key)
        return parse_model(data, name)

    def _workspace(self, model: _Key, table: _Key | None, mapping: _Key | None) -> Workspace:
        own = self.models(model)
        reading = self._readings(table, mapping, vocabulary(own)) if table else []
        return Workspace(own, table and self.shelf.read(*table), mapping and self.shelf.read(*mapping), reading)

    def _observed(self, key: _Key) -> Observed:
        name, data = self.shelf.read(*key)
        with noting() as notes:
            observed = read_observed(parse_table(data, name, expected=expected()))
        return replace(observed, notes=tuple(spelled(text, trial_field) for text in notes))


@dataclass(frozen=True)
class Call:
    """One request, and the files that it is about."""

    session: Session
    files: Files
    work: Work

    def about(self, files: Files) -> Self:
        return replace(self, files=files)

    def file(self, role: Role) -> File | None:
        key = self._key(role)
        return key and self.session.shelf.read(*key)

    @property
    def workspace(self) -> Workspace:
        if (model := self._key("model")) is None:
            raise InputError("No model is open. Open a .dxi file.")
        with self.session.reading:
            return self.session.workspaces(model, self._key("table"), self._key("mapping"))

    @property
    def observations(self) -> Observed:
        if (key := self._key("observations")) is None:
            raise InputError("No observations are open. Open or paste a table of them.")
        return self.session.observed(key)

    def _key(self, role: Role) -> _Key | None:
        return (self.files[role]["name"], self.files[role]["digest"]) if role in self.files else None
