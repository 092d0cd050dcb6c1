"""Requests that fail: what to call the failure, and how long to wait before the next attempt."""

from collections.abc import Callable

import httpx
import tenacity

from xgstream.errors import InputError
from xgstream.web.headers import retry_after

_MAY_PASS = {408, 425, 429, *range(500, 600)} - {501}


class FetchError(InputError):
    """A request that gave nothing to read. `status` is None if there was no answer."""

    def __init__(self, name: str, cause: str, reply: httpx.Response | None = None, body: bytes = b"") -> None:
        super().__init__(f"{name}: {cause}")
        self.cause, self.body = cause, body
        self.status = reply.status_code if reply else None
        self.retry_after = retry_after(reply.headers) if reply else 0.0

    @property
    def may_pass(self) -> bool:
        """Whether the same request could succeed later."""
        return self.status is None or self.status in _MAY_PASS


class BlockedError(FetchError):
    """The host refuses this client, or its key."""


def refusal(name: str, reply: httpx.Response, body: bytes) -> FetchError:
    """Return the error for an answer whose status is no success."""
    cause = f"answered {reply.status_code} {httpx.codes.get_reason_phrase(reply.status_code)}".strip()
    if reply.status_code == 401:
        return BlockedError(name, f"{cause}: it wants a valid key", reply, body)
    if reply.status_code in (403, 451):
        return BlockedError(name, f"{cause}: it has blocked this client, or its key", reply, body)
    return FetchError(name, cause, reply, body)


def cause_of(error: Exception) -> str:
    """Say what failed without the error's own text, unless that cannot quote a URL or a header."""
    if isinstance(error, httpx.TimeoutException):
        return "timed out"
    if isinstance(error, httpx.NetworkError):
        return f"could not be reached ({error})"
    return f"gave a broken or cut-off reply ({type(error).__name__})"


def backoff(first: float, longest: float) -> Callable[[tenacity.RetryCallState], float]:
    """Return tenacity's `wait`: exponential backoff with jitter, and never less than the server asks for."""
    first = min(first, longest)
    doubling = tenacity.wait_exponential(first, max=longest) + tenacity.wait_random(0, first / 4)

    def wait(state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        return max(doubling(state), error.retry_after if isinstance(error, FetchError) else 0)

    return wait
