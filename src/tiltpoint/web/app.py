"""The web application: the page's files, and one address for each question that it asks."""

import inspect
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import msgspec
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import Spelling, spelled
from tiltpoint.web.contents import File, Files
from tiltpoint.web.fields import plan_field, trial_field
from tiltpoint.web.guard import API, Guard
from tiltpoint.web.sending import sendable
from tiltpoint.web.session import Call, Session
from tiltpoint.web.views import (
    alternative,
    editor,
    files,
    fitting,
    insights,
    matching,
    model,
    portfolio,
    programme,
    saving,
    scenario,
    search,
    trials,
)
from tiltpoint.web.watching import MAX_UPLOAD_BYTES
from tiltpoint.web.work import AbandonedError, Work

_STATIC = Path(__file__).with_name("static")
# Python guesses types from the Windows registry, where ".js" is often plain text, which browsers will not run.
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
    ".woff2": "font/woff2",
}

Handler = Callable[..., object]
_VIEWS = (
    alternative,
    editor,
    files,
    fitting,
    insights,
    matching,
    model,
    portfolio,
    programme,
    saving,
    scenario,
    search,
    trials,
)
_HANDLERS: dict[str, Handler] = {
    f"{view.__name__.rpartition('.')[2]}/{name.replace('_', '-')}".removeprefix("files/"): handler
    for view in _VIEWS
    for name, handler in inspect.getmembers(view, inspect.isfunction)
    if handler.__module__ == view.__name__ and not name.startswith("_")
}


def create_app(session: Session, *, port: int, key: str) -> Starlette:
    """The workbench, for a server on this loopback ``port``. Requests for data must carry ``key``."""
    routes = [
        Route(API + name, partial(_answer, session, handler), methods=["POST"]) for name, handler in _HANDLERS.items()
    ]
    routes += [
        Route("/" + path.name.removesuffix("index.html"), partial(_static, path))
        for path in _STATIC.iterdir()
        if path.suffix in _TYPES
    ]
    guard = Middleware(Guard, port=port, key=key)
    return Starlette(routes=routes, middleware=[guard], exception_handlers={500: _fault})


async def _fault(request: Request, error: Exception) -> Response:
    return _error("Tiltpoint ran into a fault of its own. Your work is safe, and the terminal shows the details.", 500)


async def _static(path: Path, request: Request) -> Response:
    return FileResponse(path, media_type=_TYPES[path.suffix])


async def _answer(session: Session, handler: Handler, request: Request) -> Response:
    """Calls ``handler`` with the request's fields. Closing the connection cancels it."""
    length = request.headers.get("Content-Length", "")
    if not length.isdecimal() or int(length) > MAX_UPLOAD_BYTES:
        return _error(f"A request must state its length, of {MAX_UPLOAD_BYTES // 10**6} MB at most.", 413)
    try:
        about = msgspec.json.decode(unquote(request.headers.get("Tiltpoint-Files", "{}")), type=Files)
        call = Call(session, about, Work())
        fields = _fields(await request.body(), request.query_params.get("fields"))
        inspect.signature(handler).bind(call, **fields)
    except (ValueError, TypeError, RecursionError, ClientDisconnect):
        return _error("This request is not one that the page makes. Reload the page.", 400)

    name = request.headers.get("Tiltpoint-Job", "")
    session.running[name] = call.work
    spelling = trial_field if handler.__module__ == trials.__name__ else plan_field
    try:
        return await call.work.run(lambda: _response(handler(call, **fields), spelling), until=request.receive())
    except AbandonedError:
        return Response(status_code=204)
    except InputError as error:
        return JSONResponse({"error": spelled(error.text, spelling)}, headers={"Tiltpoint-Refused": "input"})
    except MemoryError:
        return _error("Out of memory. Close other programs, or split the table.", 507)
    finally:
        session.running.pop(name, None)


def _fields(body: bytes, beside: str | None) -> Any:
    """An upload's body is its files, so its other fields come ``beside`` it."""
    return json.loads(body) if beside is None else {**json.loads(beside), "data": body}


def _response(result: object, spelling: Spelling) -> Response:
    if isinstance(result, File):
        disposition = f"attachment; filename*=UTF-8''{quote(result.name, safe='')}"
        return Response(
            result.data, media_type="application/octet-stream", headers={"Content-Disposition": disposition}
        )
    return Response(json.dumps(sendable(result, spelling)), media_type="application/json")


def _error(text: str, status: int) -> Response:
    return JSONResponse({"error": text}, status)
