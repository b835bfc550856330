"""Vega in a process of its own. Its JavaScript engine aborts where it cannot reserve memory, as under ``ulimit -v``.

Run as a script, this file is that process: it answers each line of JSON with a size and that many bytes.
"""

import atexit
import json
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

_STOPPED = "the drawing program stopped, most likely for lack of memory"


class DrawingError(Exception):
    """A chart could not be drawn."""


class Painter:
    """Starts its process when first needed, and again after it has died, unless it never drew anything."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._able: bool | None = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def draw(self, specification: dict[str, Any], kind: str) -> bytes:
        """The contents of an "svg" or "png" file."""
        request = json.dumps([specification, kind]).encode() + b"\n"
        with self._lock:
            if self._able is False:
                raise DrawingError(_STOPPED)
            try:
                size, contents = self._ask(request)
            except BaseException as error:
                # An answer that comes later must not be taken for the next chart's.
                self._stop()
                if not isinstance(error, OSError | ValueError):
                    raise
                self._able = bool(self._able)
                raise DrawingError(_STOPPED) from error
            self._able = True
        if size < 0:
            raise DrawingError(contents.decode())
        return contents

    def _ask(self, request: bytes) -> tuple[int, bytes]:
        if self._process is None or self._process.poll() is not None:
            self._stop()
            command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(request)
        self._process.stdin.flush()
        size = int(self._process.stdout.readline())
        if len(contents := self._process.stdout.read(abs(size))) < abs(size):
            raise BrokenPipeError
        return size, contents

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()


def _serve() -> None:
    import vl_convert

    for line in sys.stdin.buffer:
        specification, kind = json.loads(line)
        try:
            drawn = vl_convert.vegalite_to_svg(specification, allowed_base_urls=[])
            contents, sign = drawn.encode() if kind == "svg" else vl_convert.svg_to_png(drawn, scale=3), 1
        except ValueError as error:
            contents, sign = str(error).encode(), -1
        sys.stdout.buffer.write(b"%d\n%s" % (sign * len(contents), contents))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
