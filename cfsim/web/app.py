"""The routes: the front end's files, and one POST for each call that `Services` lists."""

import traceback
from collections.abc import Callable
from typing import Any, get_type_hints

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from cfsim.errors import Argument, CfsimError, notice, worded
from cfsim.reports.front_end import FOLDER
from cfsim.web.refusals import BusyError, OutOfDateError
from cfsim.web.rule_form import LABELS
from cfsim.web.services import Services

LARGEST_REQUEST = 65_536  # bytes
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_MEDIA_TYPES |= {".svg": "image/svg+xml"}


def application(services: Services) -> Starlette:
    files = {
        path.relative_to(FOLDER).as_posix(): (path.read_bytes(), _MEDIA_TYPES[path.suffix])
        for path in FOLDER.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }
    files[""] = files.pop("index.html")
    routes = [_file_route(name, *file) for name, file in files.items()]
    return Starlette(routes=routes + [_call_route(*call) for call in services.calls().items()])


def _file_route(name: str, content: bytes, media_type: str) -> Route:
    async def endpoint(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return Route(f"/{name}", endpoint)


def _call_route(name: str, call: Callable[..., object]) -> Route:
    """Route to a function. If it has a parameter `request`, the body must be of that type."""
    schema = get_type_hints(call).get("request")

    def answer(body: bytes) -> Response:
        try:
            return _json(call(_decoded(body, schema)) if schema else call())
        except CfsimError as error:
            status = {OutOfDateError: 409, BusyError: 429}.get(type(error), 400)
            return _json({"error": worded(error, _in_page)}, status)
        except Exception:
            notice(traceback.format_exc())  # it may name hidden tiles, so the page does not get it
            return _json({"error": "cfsim failed. Its terminal has the details."}, 500)

    async def endpoint(request: Request) -> Response:
        if request.headers.get("content-type", "").partition(";")[0] != "application/json":
            return _json({"error": "Send the request as application/json."}, 415)
        body = b""
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_REQUEST:
                    return _json({"error": f"A request is at most {LARGEST_REQUEST:,} bytes."}, 413)
        except ClientDisconnect:
            return Response(status_code=400)
        return await run_in_threadpool(answer, body)

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _decoded(body: bytes, schema: Any) -> object:
    try:
        return msgspec.json.decode(body, type=schema)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise CfsimError(f"The request cannot be used: {error!s:.200}. Reload the page.") from None


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def _in_page(argument: Argument) -> str:
    """Spell an error's parameter as the page's forms name it."""
    if isinstance(argument.example, dict):
        changes = argument.example.items()
        return ", ".join(f"{value} for “{LABELS.get(name, name)}”" for name, value in changes)
    if argument.name == "allow":
        return "`cfsim web --allow`"
    return f"the {argument.name}" if argument.example is None else str(argument.example)
