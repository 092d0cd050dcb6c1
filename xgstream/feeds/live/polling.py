"""Sources that give the whole match each time: a polled URL, or a file that is rewritten."""

import math
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from xgstream.errors import InputError, notify
from xgstream.events import End, Event, Match
from xgstream.feeds.documents import Document
from xgstream.feeds.live.lines import Arrival, Batch, Lines, starts_as_lines
from xgstream.feeds.live.snapshots import Damage, Snapshot, Snapshots
from xgstream.feeds.live.versions import Recall
from xgstream.feeds.loading import parse_snapshot
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.recognise import TABLE, recognise

LINGER_SECONDS = 900.0
_LONGEST_WAIT = 60.0
_EMPTY_LIST = re.compile(rb'\s*(\{\s*"\w+"\s*:\s*)?\[\s*\]\s*\}?\s*')


class Replies:
    """Turns each poll's payloads into the events that are new."""

    def __init__(self, name: str, options: ReadOptions, recall: Recall | None = None) -> None:
        self._name, self._options, self._snapshots = name, options, Snapshots(recall)
        self._payloads: Sequence[bytes] | None = None
        self._matches: list[Snapshot] = []
        self._damage = Damage.NONE
        self._bad_lines: Batch = []
        self._reported: set[str] = set()

    @property
    def finished(self) -> bool:
        return bool(self._matches) and all(match.end for match in self._matches)

    @property
    def has_read(self) -> bool:
        return self._payloads is not None

    def changes(self) -> Batch:
        """Return what the poll that was just read adds, after any bad lines not yet reported."""
        bad_lines, self._bad_lines = self._bad_lines, []
        events = self._snapshots.changes(self._matches, self._damage)
        return [*bad_lines, *(Arrival(self._name, event) for event in events)]

    def read(self, payloads: Sequence[bytes]) -> None:
        """Take in one poll, or raise InputError and change nothing."""
        if payloads == self._payloads:
            return
        bad_lines: Batch = []
        if all(map(starts_as_lines, payloads)):
            matches, bad_lines, lost_lines = self._lines(payloads)
            damage = Damage.LOST_LINES if lost_lines else Damage.NONE
        else:
            records = parse_snapshot(payloads, self._name, self._options)
            matches = [[record.match, *record.events()] for record in records]
            if recognise(Document.of(payloads[0], self._name)) == TABLE:
                # A table is read as whole matches, but the last of a live one is still being logged.
                matches[-1] = [it for it in matches[-1] if not isinstance(it, End) or it.score]
            damage = Damage.EMPTY_PART if any(map(_EMPTY_LIST.fullmatch, payloads)) else Damage.NONE
        self._payloads, self._matches, self._damage = payloads, list(map(Snapshot.of, matches)), damage
        reported, self._reported = self._reported, {f"{place}: {error}" for place, error in bad_lines}
        self._bad_lines = [line for line in bad_lines if f"{line.place}: {line.event}" not in reported]

    def _lines(self, payloads: Sequence[bytes]) -> tuple[list[list[Event]], Batch, bool]:
        """Return each match's events, the bad lines, and whether any line is bad or half written."""
        arrivals: Batch = []
        cut_off = False
        for payload in payloads:
            lines = Lines(self._name)
            arrivals += [arrival for batch in lines.feed(payload) for arrival in batch]
            cut_off |= any(lines.finish())
        matches: dict[str, list[Event]] = {
            it.match: [it] for _, it in arrivals[::-1] if isinstance(it, Match)
        }
        if not matches:
            raise InputError(f'{self._name}: has no line of type "match", so it is not a whole match')
        bad_lines: Batch = []
        for place, event in arrivals:
            if isinstance(event, InputError):
                bad_lines.append(Arrival(place, event))
            elif event.match in matches:
                matches[event.match].append(event)
            else:
                bad_lines.append(Arrival(place, InputError(f"match {event.match!r} has no `match` line")))
        return sorted(matches.values(), key=_kickoff), bad_lines, cut_off or bool(bad_lines)


def _kickoff(events: list[Event]) -> str:
    return getattr(events[0], "kickoff", None) or "undated"


def poll_urls(
    urls: Sequence[str],
    every: float,
    linger: float,
    headers: Mapping[str, str] | None,
    options: ReadOptions,
    recall: Recall | None = None,
) -> Iterator[Batch]:
    """Yield what each poll adds, until every match has been over for `linger` seconds."""
    import httpx

    from xgstream.feeds.live import fetching, web

    with httpx.Client() as client:
        endpoints = [fetching.Endpoint(client, url, fetching.secret_headers(headers)) for url in urls]
        replies = Replies(endpoints[0].name, options, recall)
        backoff, last_cause, stop = web.Backoff(every, _LONGEST_WAIT), "", math.inf
        while True:
            started = time.monotonic()
            try:
                replies.read(fetching.fetch_all(endpoints))
            except InputError as error:
                reply = error.reply if isinstance(error, fetching.FetchError) else None
                if reply and reply.status_code in (401, 403) and not replies.has_read:
                    raise InputError(f"{error}; keys are taken from {fetching.HEADERS_VARIABLE}") from None
                for endpoint in endpoints if not isinstance(error, fetching.FetchError) else ():
                    endpoint.distrust()
                if str(error) != last_cause:
                    notify(f"{error}; trying again")
                last_cause = str(error)
                wait = backoff.after_failure(reply)
            else:
                if backoff.failures:
                    notify(f"{endpoints[0].name} is answering again")
                backoff.failures, last_cause = 0, ""
                yield replies.changes()
                if replies.finished and stop == math.inf and 0 < linger < math.inf:
                    notify(f"play is over; polling for corrections for another {linger:g} seconds")
                stop = min(stop, started + linger) if replies.finished else math.inf
                wait = max(started + every - time.monotonic(), 0)
            if time.monotonic() + wait > stop:
                return
            time.sleep(wait)


def watch_files(
    paths: Sequence[Path], every: float, options: ReadOptions, recall: Recall | None = None
) -> Iterator[Batch]:
    """Yield what each rewriting of the files adds, for ever."""
    replies = Replies(str(paths[0]), options, recall)
    causes = ["", ""]
    while True:
        try:
            replies.read([_content(path) for path in paths])
        except (InputError, FileNotFoundError) as error:
            cause = str(error)
            if causes[0] != causes[1] == cause:  # once only, and not for a file caught half written
                notify(f"{error}; waiting for it to change")
        else:
            cause = ""
            yield replies.changes()
        causes = [causes[1], cause]
        time.sleep(every)


def _content(path: Path) -> bytes:
    return Document(str(path), lambda: path.open("rb")).read()
