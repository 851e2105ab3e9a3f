"""Who gets in. The token is the first part of every path, so no cookie is needed.

A browser would send a cookie to every other server on this machine, whatever its port.
"""

import secrets
from collections.abc import Collection

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_NO_TOKEN = "Open the whole address that `cfsim web` printed. It changes each time that it starts."


def new_token() -> str:
    return secrets.token_hex(16)


class Guard:
    """Passes on only requests that have the token, one of `hosts`, and no other site's origin."""

    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str]) -> None:
        self._app = app
        self._token = token
        self._hosts = hosts
        self._ticket: str | None = None

    def new_ticket(self) -> str:
        """Make a stand-in for the token that works once.

        A browser is started with it, because other users of a machine can read command lines.
        """
        self._ticket = new_token()
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._own_answer(scope) or self._app
        await answer({**scope, "root_path": f"/{self._token}"}, receive, send_with_headers)

    def _own_answer(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if host not in self._hosts:
            return PlainTextResponse(f"That is not this server's name. {_NO_TOKEN}", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Requests from other sites are refused.", 403)
        given, slash, _ = scope["path"].removeprefix("/").partition("/")
        if self._ticket and _are_equal(given, self._ticket):
            self._ticket = None
            return RedirectResponse(f"/{self._token}/")
        if not _are_equal(given, self._token):
            return PlainTextResponse(_NO_TOKEN, 403)
        return None if slash else RedirectResponse(f"/{self._token}/")


def _are_equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())
