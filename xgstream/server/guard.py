"""Who may ask what, and the headers that keep a browser safe."""

import hmac
import ipaddress
import re
from collections.abc import Collection

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from xgstream.errors import InputError

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors "
)
_HEADERS = (
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
)
_PREFLIGHT = {"access-control-allow-methods": "GET, HEAD", "access-control-allow-headers": "last-event-id"}
_EXPORTS = ("/events", "/model")
_PORT = re.compile(r":\d*$")
_ORIGIN = re.compile(r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?/?")
_DEFAULT_PORTS = {"http": "80", "https": "443"}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def parse_origin(text: str) -> str:
    """Return a site's address as a browser writes it in the Origin header."""
    if not (found := _ORIGIN.fullmatch(text.lower())):
        raise InputError(
            "--allow-origin takes one site's scheme and host, in ASCII and with no path or wildcard, "
            f"such as https://example.com; not {text[:80]!r}"
        )
    scheme, host, port = found.groups()
    return f"{scheme}://{host}" + (f":{port}" if port not in (None, _DEFAULT_PORTS[scheme]) else "")


class Guard:
    """Refuses what a request may not do, and adds the security headers to every answer.

    `hosts` are the names to answer to besides loopback's, or None for any. `origins`, from
    `parse_origin`, are the sites whose pages may embed the overlay and read the public API.
    """

    def __init__(
        self, app: ASGIApp, token: str | None, hosts: Collection[str] | None, origins: Collection[str] = ()
    ) -> None:
        self._app, self._token, self._hosts, self._origins = app, token and token.encode(), hosts, origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        origin = headers.get(b"origin", b"").decode("latin-1")
        shared_with = origin if origin in self._origins and scope["path"] not in _EXPORTS else None

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *self._headers(scope["path"], shared_with)]
            await send(message)

        answer: ASGIApp
        if not self._answers_to(headers.get(b"host", b"")):
            answer = _error(403, "this server does not answer to that Host: start it with --allow-host")
        elif scope["method"] in ("GET", "HEAD") and scope["path"] not in _EXPORTS:
            answer = self._app
        elif scope["method"] == "OPTIONS" and shared_with:
            answer = Response(status_code=204, headers=_PREFLIGHT)
        else:
            answer = self._private_refusal(headers) or self._app
        await answer(scope, receive, send_safely)

    def _headers(self, path: str, shared_with: str | None) -> list[tuple[bytes, bytes]]:
        embedders = " ".join(self._origins) if path == "/overlay" else ""
        headers = [(b"content-security-policy", (_POLICY + (embedders or "'none'")).encode()), *_HEADERS]
        if self._origins:
            headers.append((b"vary", b"origin"))
        if shared_with:
            headers.append((b"access-control-allow-origin", shared_with.encode()))
            headers.append((b"access-control-expose-headers", b"link, retry-after"))
        return headers

    def _answers_to(self, host: bytes) -> bool:
        """Another site can point a name of its own at this address, and so become the same origin."""
        name = _PORT.sub("", host.decode("latin-1").lower())
        return self._hosts is None or name in self._hosts or is_loopback(name)

    def _private_refusal(self, headers: dict[bytes, bytes]) -> JSONResponse | None:
        """Writes and exports need the token, and are never open to another site's page."""
        host, origin = headers.get(b"host", b"").lower(), headers.get(b"origin")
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
