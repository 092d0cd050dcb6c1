"""Events in, changes out: the one fold behind replay, live tracking, the server, learning and evaluation.

A match is announced, starts with its first timed event, and teaches the model at its end. It leaves
memory once it can no longer be corrected or, if it never ended, once it has fallen silent. No other
match's date or number makes an unfinished match refuse an event.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.events import End, Event, Match
from xgstream.learning.archive import Archive, Archived, TrackingStatus
from xgstream.learning.correction_window import CORRECTION_DAYS, SILENT_DAYS, FeedTime
from xgstream.learning.learned import Learned
from xgstream.learning.teacher import Teacher
from xgstream.match.cumulative import ScoringMethod
from xgstream.match.identity import announces_another
from xgstream.match.live import LiveMatch
from xgstream.match.log import Change, MatchLog
from xgstream.match.rates import Rates
from xgstream.teams.evidence import SECONDS_A_DAY, UNINFORMED
from xgstream.versions import is_stamp

MAX_OPEN_MATCHES = 2000  # in memory; past that, those silent for longest wait on disk
_MATCHES_BETWEEN_SWEEPS, _STARTS_BETWEEN_TRIMS = 64, 500


class Followed(NamedTuple):
    match: LiveMatch
    status: TrackingStatus


class Departure(NamedTuple):
    match: LiveMatch
    stale: bool


class Fold:
    """One run's matches, and its feed's time. All but `apply` and `kick_off` need the lock of `learned`."""

    def __init__(
        self, learned: Learned, scoring: ScoringMethod = "quadrature", *, rated: bool = True
    ) -> None:
        self.learned, self.scoring, self._rated = learned, scoring, rated
        self.followed: dict[str, Followed] = {}
        self.archive, self.teacher = Archive(learned.undo), Teacher(learned)
        self.time = FeedTime()
        self.events = 0  # that have changed something
        self.admissions = 0  # of matches into memory
        self.departures: list[Departure] = []  # from memory, at the latest event
        self._undo = learned.undo
        self._unshared: set[str] = set()  # matches that may be changed in place
        self._announced: tuple[str, int] | None = None  # the latest match, and the model's edits by then

    def copy(self, learned: Learned) -> "Fold":
        twin = Fold(learned, self.scoring, rated=self._rated)
        twin.followed, twin.archive = dict(self.followed), self.archive.copy(learned.undo)
        twin.time, twin.events, twin.admissions = self.time, self.events, self.admissions
        twin.teacher.met = dict(self.teacher.met)
        self.share()
        return twin

    def share(self, id: str | None = None) -> None:
        """Leave a match in memory as it is, or by default all of them: from here on, change a copy."""
        if id is None:
            self._unshared.clear()
        else:
            self._unshared.discard(id)

    def apply(self, event: Event) -> Change:
        """Take in an event. One that is refused changes nothing."""
        with self.learned.lock:
            self.departures = []
            change = self._take(event)
            self._undo.run_effects()
        return change

    def _take(self, event: Event) -> Change:
        id = event.match
        followed = self.followed.get(id)
        if followed and not isinstance(event, Match):
            return self._advance(event)
        archived = None if followed else self.archive.get(id)
        log = followed.match.log if followed else archived.log if archived else None
        if isinstance(event, Match) and (log is None or announces_another(log.header, event, log.end)):
            return self._open(event)
        if log is None:
            raise InputError(f"match {id!r} is unknown: its `match` event must come first")
        if isinstance(event, Match):
            if archived and self._meets_again(archived, event):
                return self._open(event)
            self.learned.ratings.fixture(event)  # which refuses a team that plays itself
        if archived and not self._revive(archived, event):
            return Change.NONE
        change = self._advance(event)
        if archived:
            self._admitted(id)
        return change

    def _advance(self, event: Event) -> Change:
        """Take in an event of a match that is in memory."""
        if event.match not in self._unshared:
            shared, status = self.followed[event.match]
            self._admit(shared.copy(), replace(status))
        match, status = self.followed[event.match]
        had_ended = match.log.end is not None
        change = self._revise(match, status, event) if isinstance(event, Match) else match.apply(event)
        if change:
            self._hear(status)
            if not status.started and _is_under_way(match.log):
                self._start(match, status)
            if match.log.end:
                if not had_ended:
                    self._undo.set(self, "time", self.time.after_end())
                    status.since = self.time
                self.teacher.teach(match, status)
        return change

    def kick_off(self, id: str, plays: Iterable[Event]) -> None:
        """Start a match that has just been announced, with its first plays, which only its log needs."""
        with self.learned.lock:
            followed = self.followed.get(id)  # a match that is given twice may have left memory
            if followed and not followed.status.started:
                self._start(*followed)
            add = followed.match.apply if followed else self._take
            for play in plays:
                add(play)
            self._undo.run_effects()

    def close(self, id: str) -> LiveMatch | None:
        """Forget a match of which no more will be heard, and return it, if it has ended."""
        followed = self.followed.get(id)
        if followed is None or not followed.match.log.end:
            return None
        self._drop(id)
        return followed.match

    def thaw(self, archived: Archived) -> LiveMatch:
        """Return an archived match with its own goal rates, and the shot posterior as it now stands."""
        assert archived.expectation
        rates = self.learned.rates(archived.log.header, archived.expectation)
        return LiveMatch(archived.log, self.learned.shots, rates, self.scoring)

    def _open(self, header: Match) -> Change:
        id, learned = header.match, self.learned
        match = LiveMatch(MatchLog(header), learned.shots.released(), self._rates(header), self.scoring)
        if id in self.followed:
            self._leave(id, replaced=True)
        self.archive.remove(id)
        self.teacher.note_newcomers(header, match.rates.expectation.rated)
        self.teacher.note_odds(match)
        self.teacher.note_ratings(match)
        self._undo.set(self, "_announced", (id, learned.edits))
        status = TrackingStatus(self.time, self.time, 0, learned.ratings.moment, _day(header.ends))
        self._hear(status)
        self._admit(match, status)
        self._admitted(id)
        return Change.ADDED

    def _revive(self, archived: Archived, event: Event) -> bool:
        """Bring a match back into memory, unless the event is a mere repeat or comes too late."""
        log, status = archived.log.copy(), archived.status
        if not log.apply(event) and (archived.whole or isinstance(event, Match | End)):
            if status and not log.end and log != archived.log:  # such as a retraction ahead of its play
                self.archive.add(replace(archived, log=log), status.order)
            return False
        if status is None or (log.end and archived.log.end and self._is_closed(status)):
            raise InputError(
                f"match {event.match!r} is closed: corrections are taken for {CORRECTION_DAYS} days only"
            )
        self.archive.remove(event.match)
        self._admit(self.thaw(archived), status)
        return True

    def _meets_again(self, archived: Archived, header: Match) -> bool:
        """Whether a header is of the next meeting of a closed match's teams, and no late fix to its date."""
        status, day, today = archived.status, _day(header.ends), self.time.day
        if not (archived.log.end and status and status.day and day and today and self._is_closed(status)):
            return False
        is_revision = header.version is not None and not is_stamp(header.version)
        return day > max(status.day + CORRECTION_DAYS, today - SILENT_DAYS) and not is_revision

    def _is_closed(self, status: TrackingStatus) -> bool:
        """A dated match reopens if the dates that closed it prove wrong, or if only a backfill closed it."""
        if status.day is None and self.time.is_many_matches_past(status.since, None):
            return True
        return self.time.is_days_past(CORRECTION_DAYS, status.since, status.day)

    def _admit(self, match: LiveMatch, status: TrackingStatus) -> None:
        self._undo.put(self.followed, match.header.match, Followed(match, status))
        self._unshared.add(match.header.match)

    def _admitted(self, newest: str) -> None:
        """Now and then, make room among the unfinished matches. Fixtures go before matches in play."""
        self._undo.set(self, "admissions", self.admissions + 1)
        room = MAX_OPEN_MATCHES - _MATCHES_BETWEEN_SWEEPS
        if self.admissions % _MATCHES_BETWEEN_SWEEPS == 0 and len(self.followed) > room:
            ranks = {
                id: (it.status.started, it.status.order)
                for id, it in self.followed.items()
                if not it.match.log.end and id != newest
            }
            for id in sorted(ranks, key=ranks.__getitem__)[:-room]:
                self._leave(id, stale=ranks[id][0])

    def _hear(self, status: TrackingStatus) -> None:
        self._undo.set(self, "events", self.events + 1)
        status.heard, status.order = self.time, self.events

    def _rates(self, header: Match, as_of: int | None = None) -> Rates:
        return self.learned.rates(header, self.learned.expect(header, as_of) if self._rated else UNINFORMED)

    def _revise(self, match: LiveMatch, status: TrackingStatus, event: Match) -> Change:
        """Take in a header, and work the starting point out again from the ratings as they then stood."""
        trial, fixture = match.log.copy(), self.learned.ratings.fixture
        if trial.apply(event) is not Change.CORRECTED:
            return match.apply(event)
        header = trial.header
        if status.started and fixture(header) == fixture(match.header):
            rates = self.learned.rates(header, match.rates.expectation)
        else:
            rates = self._rates(header, status.moment if status.started else None)
        has_new_odds = header.odds != match.header.odds
        match.apply(event)
        match.start_from(match.shots, rates)
        if has_new_odds:
            self.teacher.note_odds(match)
        status.day = _day(header.ends)
        self._undo.set(self, "time", self.time.redated(header.match, _day(header.starts)))
        return Change.CORRECTED

    def _start(self, match: LiveMatch, status: TrackingStatus) -> None:
        """Play has begun: the match takes the model as it stands, and the feed has moved on.

        A bare result keeps the rates of its announcement, since by its end others of that day are known.
        """
        learned, before, header = self.learned, self.time, match.header
        learned.drift()
        keeps_rates = match.log.end or self._announced == (header.match, learned.edits)
        match.start_from(learned.shots, match.rates if keeps_rates else self._rates(header))
        status.started, status.moment = True, learned.ratings.moment
        self._undo.set(self, "time", before.after_start(header.match, _day(header.starts)))
        status.heard = self.time
        if self.time.day != before.day or self.time.starts % _MATCHES_BETWEEN_SWEEPS == 0:
            self._sweep(header.match)
        if self.time.starts % _STARTS_BETWEEN_TRIMS == 0:
            self.archive.trim()

    def _sweep(self, newest: str) -> None:
        """Let go of the matches that the feed has left behind."""
        time, left = self.time, []
        for id, (match, status) in self.followed.items():
            since, days = (status.since, CORRECTION_DAYS) if match.log.end else (status.heard, SILENT_DAYS)
            outnumbered = (status.started or match.log.end) and time.is_many_matches_past(since, status.day)
            if (outnumbered or time.is_days_past(days, since, status.day)) and id != newest:
                left.append((status.order, id, not (match.log.end or match.header.postponed)))
        for _, id, stale in sorted(left):
            self._leave(id, stale=stale)

    def _leave(self, id: str, *, stale: bool = False, replaced: bool = False) -> None:
        match, status = self.followed[id]
        if not replaced:
            taught = status.taught and replace(status.taught, factors=None)
            archived = Archived(match.log, match.rates.expectation, replace(status, taught=taught))
            self.archive.add(archived, status.order)
        self._drop(id)
        if status.started and not match.log.end:
            self.teacher.note_unended(match.header)
        self.departures.append(Departure(match, stale))

    def _drop(self, id: str) -> None:
        self._undo.discard(self.followed, id)
        self._unshared.discard(id)


def _is_under_way(log: MatchLog) -> bool:
    """A match that is called off or awarded before it starts says nothing of what day it is."""
    has_play = any(slot.arrival for slot in log.slots.values())
    return bool(has_play or log.clocks or (log.end and not (log.end.abandoned or log.end.awarded)))


def _day(moment: datetime | None) -> float | None:
    return moment.timestamp() / SECONDS_A_DAY if moment else None
