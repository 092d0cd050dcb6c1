"""Checking the headers that go out, and reading the dates and numbers in those that come back."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from xgstream.errors import InputError

LONGEST_PAUSE_SECONDS = 24 * 3600.0


def checked_header(name: str, value: str, origin: str) -> str:
    """Refuse here what httpx would refuse with the secret in its message."""
    value = value.strip()
    if not (name and all(text.isascii() and text.isprintable() for text in (name, value))) or " " in name:
        raise InputError(f"{origin} holds characters that an HTTP header cannot carry")
    return value


def header_date(headers: Mapping[str, str], name: str) -> datetime | None:
    with suppress(KeyError, ValueError, OverflowError):
        date = parsedate_to_datetime(headers[name])
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None


def header_number(headers: Mapping[str, str], *names: str) -> float | None:
    """Return the first of these headers that holds a finite number."""
    for name in names:
        with suppress(KeyError, ValueError):
            if math.isfinite(number := float(headers[name])):
                return number
    return None


def retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds that the server asks for, which it may give as a date by its own clock."""
    if date := header_date(headers, "Retry-After"):
        seconds = (date - (header_date(headers, "Date") or datetime.now(UTC))).total_seconds()
    else:
        seconds = header_number(headers, "Retry-After") or 0
    return min(max(seconds, 0), LONGEST_PAUSE_SECONDS)
