"""Who may ask what, and the headers that keep a browser safe."""

import hmac
import ipaddress
import re
from collections.abc import Collection

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = (
    b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    b"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = (
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
)
_EXPORTS = ("/events", "/model")
_PORT = re.compile(r":\d*$")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


class Guard:
    """`hosts` are the names to answer to besides loopback's, or None for any."""

    def __init__(self, app: ASGIApp, token: str | None, hosts: Collection[str] | None) -> None:
        self._app, self._token, self._hosts = app, token and token.encode(), hosts
        self._known_host: bytes | None = None  # the last to pass, as nearly every request has the same

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            # The receipt for a post holds two numbers, so it needs none of them.
            if message["type"] == "http.response.start" and (scope["method"], message["status"]) != (
                "POST",
                200,
            ):
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_safely)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"").lower()
        if self._hosts is not None and host != self._known_host:
            # Another site can point a name of its own at this address, and so become the same origin.
            name = _PORT.sub("", host.decode("latin-1"))
            if not (is_loopback(name) or name in self._hosts):
                return _error(403, "this server does not answer to that Host: start it with --allow-host")
            self._known_host = host
        if scope["method"] in ("GET", "HEAD") and scope["path"] not in _EXPORTS:
            return None
        origin = headers.get(b"origin")
        if origin is not None and origin.lower() not in (b"http://" + host, b"https://" + host):
            return _error(403, "this request comes from another site's page")
        if self._token:
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(token.strip(), self._token):
                message = "this needs the server's XGSTREAM_TOKEN, as `Authorization: Bearer TOKEN`"
                return _error(401, message, {"www-authenticate": "Bearer"})
        return None


def _error(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message}, status, headers)
