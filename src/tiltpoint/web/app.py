"""The web application: the page's files, and one address for each question that it asks."""

import inspect
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from tiltpoint.base.errors import InputError
from tiltpoint.base.settings import spelled
from tiltpoint.plans.wording.records import to_record
from tiltpoint.web.fields import field
from tiltpoint.web.guard import API, Guard
from tiltpoint.web.session import MAX_UPLOAD_BYTES, Call, Session
from tiltpoint.web.views import alternative, files, insights, model, portfolio, reports, scenario, search, trials
from tiltpoint.web.work import AbandonedError, Work
from tiltpoint.web.workspace import File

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
_OUTDATED = 205

Handler = Callable[..., object]
_HANDLERS: dict[str, Handler] = {
    "pulse": files.pulse,
    "keep": files.keep,
    "progress": files.progress,
    "open": files.open_upload,
    "example": files.open_example,
    "close": files.close,
    "model/rules": model.rule_page,
    "model/weights": model.goal_weights,
    "model/outline": model.goal_outline,
    "scenario/text": scenario.as_text,
    "scenario/read": scenario.from_text,
    "scenario/file": scenario.as_file,
    "alternative/find": alternative.find,
    "alternative/values": alternative.values,
    "alternative/plans": alternative.plans,
    "alternative/levels": alternative.level_costs,
    "alternative/obstacles": alternative.obstacles,
    "alternative/file": alternative.changed_file,
    "insights/rules": insights.rules,
    "insights/settled": insights.settled,
    "insights/choices": insights.further_choices,
    "insights/margin": partial(alternative.plans, margin=True),
    "insights/measure": insights.measurements,
    "insights/plus-minus": insights.plus_minus,
    "insights/points": insights.points,
    "insights/compare": insights.compare,
    "portfolio/summary": portfolio.summary,
    "portfolio/rows": portfolio.rows,
    "portfolio/file": portfolio.as_file,
    "report/alternative": reports.on_alternative,
    "report/portfolio": reports.on_portfolio,
    "report/archive": reports.on_each_row,
    "trials/contents": trials.contents,
    "trials/plan": trials.one_shot,
    "trials/campaign": trials.standing,
    "trials/next": trials.next_trials,
    "trials/file": trials.as_file,
    "search/course": search.course,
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
    call = Call(session, session.opened, Work())
    revision = str(call.opened.revision)
    if request.headers.get("Tiltpoint-Revision", revision) != revision:
        return Response(status_code=_OUTDATED)
    length = request.headers.get("Content-Length", "")
    if not length.isdecimal() or int(length) > MAX_UPLOAD_BYTES:
        return _error(f"A request must state its length, of {MAX_UPLOAD_BYTES // 10**6} MB at most.", 413)
    try:
        fields = _fields(await request.body(), request.query_params.get("fields"))
        inspect.signature(handler).bind(call, **fields)
    except (ValueError, TypeError, RecursionError, ClientDisconnect):
        return _error("This request is not one that the page makes. Reload the page.", 400)

    name = request.headers.get("Tiltpoint-Job", "")
    session.running[name] = call.work
    try:
        return await call.work.run(lambda: _response(handler(call, **fields)), until=request.receive())
    except AbandonedError:
        return Response(status_code=204)
    except InputError as error:
        return JSONResponse({"error": spelled(error.text, field)}, headers={"Tiltpoint-Refused": "input"})
    except MemoryError:
        return _error("Out of memory. Close other programs, or split the table.", 507)
    finally:
        session.running.pop(name, None)


def _fields(body: bytes, beside: str | None) -> Any:
    """An upload's body is its files, so its other fields come ``beside`` it."""
    return json.loads(body) if beside is None else {**json.loads(beside), "data": body}


def _response(result: object) -> Response:
    if isinstance(result, File):
        disposition = f"attachment; filename*=UTF-8''{quote(result.name, safe='')}"
        return Response(
            result.data, media_type="application/octet-stream", headers={"Content-Disposition": disposition}
        )
    return Response(json.dumps(to_record(result)), media_type="application/json")


def _error(text: str, status: int) -> Response:
    return JSONResponse({"error": text}, status)
