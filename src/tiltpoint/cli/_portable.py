"""``tiltpoint.exe`` in the portable zip: the command, which a double-click or dropped files turn into the workbench."""

import sys
import traceback
from collections.abc import Sequence
from pathlib import Path

from tiltpoint import cli

_ROLES = {".dxi": "model", ".xml": "model", ".toml": "scenario", ".jsonl": "log", ".log": "log"}
"""Any other file is a table, as it is when dropped on the page."""


def main() -> int:
    files = [Path(word) for word in sys.argv[1:]]
    if not all(file.is_absolute() or file.is_file() for file in files) or {*sys.argv[1:2]} & {*cli.COMMANDS}:
        return cli.main()
    print("Starting the workbench. Keep this window open while you work.", file=sys.stderr, flush=True)
    try:
        status = _serve(files)
    except Exception:
        traceback.print_exc()
        status = 1
    # The window closes with the program, and would take the message with it.
    if status in (1, 2) and sys.stdin.isatty():
        print("Press Enter to close this window.", file=sys.stderr, flush=True)
        sys.stdin.readline()
    return status


def _serve(files: Sequence[Path]) -> int:
    given = {_ROLES.get(file.suffix.lower(), "table"): str(file.absolute()) for file in files}
    if len(given) < len(files) or ("table" in given and "model" not in given):
        print("Drop one .dxi file, and with it at most one table and one scenario.", file=sys.stderr)
        return 2
    places = [given.pop(role) for role in ("model", "table") if role in given]
    return cli.main(["serve", *places, *(f"--{role}={path}" for role, path in given.items())])
