"""``tiltpoint serve``: the workbench."""

import argparse
import sys
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import get_args

from tiltpoint.base.errors import require_extra


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", type=Path, nargs="?", metavar="MODEL", help="a .dxi file (default: choose on the page)"
    )
    parser.add_argument("table", type=Path, nargs="?", metavar="TABLE", help="alternatives (default: the model's own)")
    parser.add_argument("--scenario", type=Path, metavar="FILE", help="the target, costs and limits to start from")
    parser.add_argument("--mapping", type=Path, metavar="FILE", help="translates your own columns, words and numbers")
    parser.add_argument("--observations", type=Path, metavar="FILE", help="results of trials, for the Trials view")
    parser.add_argument("--log", type=Path, metavar="FILE", help="the log of a search, for the Search view to follow")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="the port to listen on (default: a free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> None:
    require_extra("web", "The workbench", "starlette", "uvicorn")
    from tiltpoint.web.contents import Role
    from tiltpoint.web.opening import check_given
    from tiltpoint.web.server import Workbench, browser_at
    from tiltpoint.web.session import Session
    from tiltpoint.web.shelf import Shelf, data_folder

    session = Session(Shelf(data_folder()), {role: path for role in get_args(Role) if (path := getattr(args, role))})
    check_given(session)
    workbench = Workbench(session, port=args.port)
    print(workbench.address, flush=True)
    print("The workbench is at this address. Keep it to yourself. Press Ctrl-C to stop.", file=sys.stderr, flush=True)
    with nullcontext() if args.no_browser else browser_at(workbench.address), suppress(KeyboardInterrupt):
        workbench.run()
