"""What polling and forwarding share: waiting after a failure, and keeping keys out of messages."""

import logging
import random
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from xgstream.errors import InputError
from xgstream.feeds.documents import safe_url

TIMEOUT_SECONDS = 10.0
_LONGEST_RETRY_AFTER = 24 * 3600.0


class Backoff:
    """Waits that double with each failure in a row, and never undercut what the server asks for."""

    def __init__(self, first: float, longest: float) -> None:
        self._first, self._longest = first, max(first, longest)
        self.failures = 0

    def after_failure(self, reply: httpx.Response | None = None) -> float:
        wait = min(self._first * 2 ** min(self.failures, 30), self._longest)
        self.failures += 1
        # The jitter keeps clients that failed together from coming back together.
        return max(wait * random.uniform(1, 1.25), _retry_after(reply) if reply else 0)


def _retry_after(reply: httpx.Response) -> float:
    """The header holds seconds or a date, which is by the server's clock."""
    if date := header_date(reply, "Retry-After"):
        seconds = (date - (header_date(reply, "Date") or datetime.now(UTC))).total_seconds()
    else:
        try:
            seconds = float(reply.headers.get("Retry-After", 0))
        except ValueError:
            return 0
    return min(seconds, _LONGEST_RETRY_AFTER) if seconds > 0 else 0


def header_date(reply: httpx.Response, name: str) -> datetime | None:
    with suppress(KeyError, ValueError, OverflowError):
        date = parsedate_to_datetime(reply.headers[name])
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None


def checked_url(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        parsed = httpx.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host:
            return parsed
    name = safe_url(url) if "://" in url else url.partition("?")[0].rpartition("@")[2]
    raise InputError(f"{name}: not a URL such as http://127.0.0.1:8000")


def checked_header(name: str, value: str, origin: str) -> str:
    """Refuse here what httpx would refuse with the secret in its message."""
    value = value.strip()
    if not (name and all(text.isascii() and text.isprintable() for text in (name, value))) or " " in name:
        raise InputError(f"{origin} holds characters that an HTTP header cannot carry")
    return value


def status_of(reply: httpx.Response) -> str:
    return f"answered {reply.status_code} {httpx.codes.get_reason_phrase(reply.status_code)}".strip()


def cause_of(error: Exception) -> str:
    """Say what failed without the error's own text, unless that cannot quote a URL or a header."""
    if isinstance(error, httpx.TimeoutException):
        return "timed out"
    if isinstance(error, httpx.NetworkError):
        return f"could not be reached ({error})"
    return f"gave a broken or cut-off reply ({type(error).__name__})"


def _hide_keys(record: logging.LogRecord) -> bool:
    if isinstance(record.args, tuple):
        record.args = tuple(safe_url(str(it)) if isinstance(it, httpx.URL) else it for it in record.args)
    return True


logging.getLogger("httpx").addFilter(_hide_keys)  # it logs every URL in full
