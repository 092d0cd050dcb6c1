"""How often one host may be asked: a sliding-window rate limit that also follows the host's quota headers."""

import math
import threading
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from xgstream.errors import notify
from xgstream.web.headers import LONGEST_PAUSE_SECONDS, header_number, retry_after

if TYPE_CHECKING:
    from pyrate_limiter import InMemoryBucket

_SECONDS_A_DAY = 86_400
_MARGIN_SECONDS = 0.1  # added to each window, as requests may arrive closer together than they left
_BURST_SPACING_SECONDS = 0.02
_CAUTION_SECONDS = 300.0  # for which requests are spaced out after a 429
_USUAL_WINDOW_SECONDS = 60.0
_LEAST_TIMESTAMP = 1e9  # a reset above this is a Unix time, not a wait

_LEFT_IN_WINDOW = (
    "RateLimit-Remaining", "X-RateLimit-Remaining",
    "X-Requests-Available-Minute", "X-RequestsAvailable",  # as football-data.org sends it, and documents it
)  # fmt: skip
_WINDOW_LIMIT = "RateLimit-Limit", "X-RateLimit-Limit"
_WINDOW_RESET = "RateLimit-Reset", "X-RateLimit-Reset", "X-RequestCounter-Reset"
_LEFT_TODAY = "X-RateLimit-Requests-Remaining"


class Rate(NamedTuple):
    """At most `requests` in any `seconds`."""

    requests: int
    seconds: float = 1.0

    @property
    def spacing(self) -> float:
        """The mean time between requests, in seconds, when the rate is fully used."""
        return (self.seconds + _MARGIN_SECONDS) / self.requests


def seconds_left_today() -> float:
    """Return the time until midnight UTC, when a daily allowance starts again."""
    return _SECONDS_A_DAY - time.time() % _SECONDS_A_DAY


@dataclass
class _Window:
    """The host's own limit. Requests are counted off here, since many leave before the first reply is in."""

    limit: float = 0.0
    seconds: float = 0.0
    left: float = math.inf
    resets: float = 0.0

    def follow(self, headers: Mapping[str, str], now: float) -> None:
        if (left := header_number(headers, *_LEFT_IN_WINDOW)) is None:
            return
        reset = header_number(headers, *_WINDOW_RESET)
        if reset is None:
            reset = retry_after(headers) or _USUAL_WINDOW_SECONDS
        reset = min(reset - time.time() if reset > _LEAST_TIMESTAMP else reset, LONGEST_PAUSE_SECONDS)
        self.limit = max(header_number(headers, *_WINDOW_LIMIT) or self.limit, left + 1)
        self.seconds, self.left = max(self.seconds, reset), min(self.left, left)
        resets = now + reset + _MARGIN_SECONDS
        self.resets = resets if left <= 0 or self.resets < now else min(self.resets, resets)

    def wait(self, now: float) -> float:
        """Return the seconds until a request has room."""
        if self.limit and now >= self.resets:
            self.left, self.resets = self.limit, now + self.seconds + _MARGIN_SECONDS
        return 0 if self.left > 0 else self.resets - now


class Budget:
    """One host's allowance, shared by every thread that asks it."""

    def __init__(self, rate: Rate | None, closed: threading.Event) -> None:
        self.rate = rate
        self.left_today: int | None = None  # where the host counts a daily allowance
        self._closed, self._queue, self._lock = closed, threading.Lock(), threading.Lock()
        self._bucket, self._window = _bucket(rate) if rate else None, _Window()
        # A burst would queue up on the way, and arrive in the same second as the requests after it.
        self._least_spacing = min(0.75 * rate.spacing, _BURST_SPACING_SECONDS) if rate else 0.0
        self._paused_until = self._cautious_until = self._cautious_spacing = self._last_sent = 0.0
        self._answered: deque[float] = deque(maxlen=1000)  # when the latest requests were accepted

    def take(self) -> None:
        """Wait until a request may be sent, or the client is closed."""
        with self._queue:
            while (wait := self._pause() or self._rate_limit()) and not self._closed.wait(wait):
                pass
            with self._lock:
                self._last_sent = time.monotonic()
                self._window.left -= 1

    def follow(self, status: int, headers: Mapping[str, str]) -> None:
        """Take note of what a reply says about the allowance."""
        with self._lock:
            now, pause = time.monotonic(), 0.0
            if status == 429:
                # The host took this many requests in its last second, so keep to that for a while.
                accepted = sum(moment > now - 1 for moment in self._answered)
                self._cautious_spacing = Rate(max(accepted, 1)).spacing
                self._cautious_until, pause = now + _CAUTION_SECONDS, retry_after(headers) or 1.0
            else:
                self._answered.append(now)
            self._window.follow(headers, now)
            if (left := header_number(headers, _LEFT_TODAY)) is not None:
                if left < 1 and self.left_today != 0:
                    notify("the day's allowance of requests is spent; waiting for midnight UTC")
                self.left_today = max(int(left), 0)
                pause = pause if self.left_today else seconds_left_today()
            self._paused_until = max(self._paused_until, now + min(pause, LONGEST_PAUSE_SECONDS))

    def _pause(self) -> float:
        with self._lock:
            now = time.monotonic()
            spacing = self._cautious_spacing if now < self._cautious_until else self._least_spacing
            return max(self._paused_until - now, self._last_sent + spacing - now, self._window.wait(now), 0)

    def _rate_limit(self) -> float:
        """Count a request and return 0, or return the seconds until there is room for one."""
        if self._bucket is None:
            return 0
        from pyrate_limiter import RateItem

        request = RateItem("request", round(1000 * time.monotonic()))
        self._bucket.leak(request.timestamp)
        if self._bucket.put(request):
            return 0
        milliseconds = self._bucket.waiting(request)
        assert isinstance(milliseconds, int)
        return max(milliseconds, 1) / 1000


def _bucket(rate: Rate) -> "InMemoryBucket":
    import pyrate_limiter

    window = round(1000 * (rate.seconds + _MARGIN_SECONDS))
    return pyrate_limiter.InMemoryBucket([pyrate_limiter.Rate(rate.requests, window)])
