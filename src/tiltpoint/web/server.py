"""Serving the workbench to this computer alone."""

import asyncio
import secrets
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvicorn

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import setting
from tiltpoint.base.windows import WINDOWS
from tiltpoint.web.app import create_app
from tiltpoint.web.session import Session

_LOOPBACK = "127.0.0.1"


class Workbench:
    """Listens from the moment it is made; ``run`` answers. Port 0 stands for any free one."""

    def __init__(self, session: Session, *, port: int = 0) -> None:
        if not 0 <= port < 2**16:
            raise InputError(f"A port is a number from 1 to 65535, not {port}.")
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise InputError(
                f"Port {port} is taken or not allowed. Choose another, or leave out {setting('port')}."
            ) from error
        # Accepted connections inherit this. Without it, a small answer can wait 40 ms for an acknowledgement.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, self.key = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self.origin = f"http://{_LOOPBACK}:{port}"
        self.address = f"{self.origin}/#key={self.key}"
        """Whoever has this can read the open files."""
        config = uvicorn.Config(
            create_app(session, port=port, key=self.key),
            log_level="error",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Answer until Ctrl-C or ``stop``."""
        # Windows' default loop prints a traceback whenever a browser drops a connection, which is how the page cancels.
        with self._socket, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._server.serve([self._socket]))

    def stop(self) -> None:
        self._server.should_exit = True


@contextmanager
def browser_at(address: str) -> Iterator[None]:
    """Open the user's browser, by way of a private file: other users can read a program's arguments.

    On Windows they cannot, and the file would go to whatever opens ".html", which may be an editor.
    """
    if WINDOWS:
        _open(address)
        yield
        return
    with tempfile.TemporaryDirectory(prefix="tiltpoint-", ignore_cleanup_errors=True) as folder:
        page = Path(folder, "workbench.html")
        page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}">', "ascii")
        _open(page.as_uri())
        yield


def _open(address: str) -> None:
    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
