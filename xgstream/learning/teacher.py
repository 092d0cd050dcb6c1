"""One run's dealings with the model: which finished matches teach it, and what the user is told of that."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from xgstream.errors import notify
from xgstream.events import Match
from xgstream.learning.account import Account
from xgstream.learning.archive import TrackingStatus
from xgstream.learning.edits import earlier_copies
from xgstream.learning.learned import Learned, Lesson
from xgstream.match.live import LiveMatch
from xgstream.match.log import MatchLog
from xgstream.match.state import MatchState
from xgstream.storage.files import pack, unpack
from xgstream.teams.evidence import Evidence

_NO_SCORES = "a version 1 model kept no score to compare, so to correct it, learn a new model"


class _Gathering(threading.local):
    notices: dict[str, list[str]] | None = None  # by kind, while this thread learns in bulk


class Teacher:
    """Call all but `in_bulk` with the lock of `learned` held."""

    def __init__(self, learned: Learned) -> None:
        self.learned = learned
        # The keys of the matches that this run has met, so that none is taken for an earlier copy of another,
        # and whether each was new to the model.
        self.met: dict[int, bool] = {}
        self.quiet = False
        self._voided: dict[int, Match] = {}  # held as played, but abandoned or awarded in this run
        self._told: dict[str, None] = {}
        self._thread = _Gathering()

    @contextmanager
    def in_bulk(self) -> Iterator[None]:
        """Give each kind of notice once, at the end, with a count of the other matches that it fits."""
        gathered, before = defaultdict[str, list[str]](list), self.learned.shots
        outer, self._thread.notices = self._thread.notices, gathered
        try:
            yield
        finally:
            self._thread.notices = outer
        for first, *others in gathered.values():
            notify(first + (f"; so too in {len(others):,} more" if others else ""))
        shots = self.learned.shots
        for name in shots.untaught_features() if shots is not before and not self.quiet else ():
            notify(f"the feature {name!r} is missing or 0 in every shot's `extra`, so it has no effect")

    def teach(self, match: LiveMatch, status: TrackingStatus) -> None:
        """Put a match that has ended into the model, in place of what it taught before."""
        learned, header, state = self.learned, match.header, match.fold()
        match.shots = match.shots.released()
        if not _teaches(match.log):
            if status.taught:
                learned.forget(status.taught, status.moment)
            elif not state.complete:
                self._void(header)
            status.taught = None
            return
        self._note_gap(state, status)
        fixture, identity = learned.describe(header)
        if status.taught is None and learned.ledger.version_1_key(identity) is not None:
            self._tell("undescribed", f"{_name(header)} stays as learned: {_NO_SCORES}")
            return
        if reason := learned.ratings.refusal(fixture):
            self._tell("older", f"{_name(header)} is not learned: {reason}")
            return
        # As it will be once saved and loaded, with no whole numbers among its floats.
        evidence = replace(unpack(pack(state.evidence(fixture)), Evidence), fixture=fixture)
        account = Account.of(identity, state, evidence)
        lesson = Lesson(account, evidence, state.factors, status.moment)
        was_displacing = status.taught and status.taught.displaced
        status.key, status.taught = learned.teach(
            lesson, status.taught, is_unclaimed=lambda key: key == status.key or key not in self.met
        )
        is_new = status.taught is not None and status.taught.displaced is None
        learned.undo.put(self.met, status.key, self.met.get(status.key, is_new))
        if status.taught and status.taught.displaced and not was_displacing:
            self._note_replaced(_name(header), status.taught.displaced.account, account)

    def drop_earlier_copies(self) -> None:
        """Once a run has read whole files, take out what earlier runs learned from rows since edited."""
        learned = self.learned
        for key in learned.ledger.described(self._voided.keys() - self.met.keys()):
            learned.remove(key)
            self._tell("void", f"{_name(self._voided[key])} was not played out after all, so it is unlearned")
        for old_key, key in list(earlier_copies(learned.ledger, self.met)):
            old, new = learned.ledger.described((old_key, key)).values()
            learned.merge(old_key, key)
            self._note_replaced(_name(new.identity.header(*learned.evidence(key).fixture.names)), old, new)

    def _void(self, header: Match) -> None:
        identity, ledger = self.learned.identity(header), self.learned.ledger
        key = ledger.key_of(identity)
        if key is not None and (held := ledger.account(key)) and held.identity == identity:
            self._voided[key] = header

    def note_unended(self, header: Match) -> None:
        self._tell("open", f"{_name(header)} fell silent and never ended, so it is not learned")

    def note_odds(self, match: LiveMatch) -> None:
        if match.header.odds and match.rates.market is None:
            self._tell(
                "odds", f"{_name(match.header)}: no forecast agrees with its odds, so they are not used"
            )

    def note_ratings(self, match: LiveMatch) -> None:
        """Say once what a reader should know of the ratings behind a forecast. In bulk there is no reader."""
        if match.header.competition and self._thread.notices is None:
            for note in match.rates.expectation.notes:
                if note not in self._told:
                    self.learned.undo.put(self._told, note, None)
                    self._tell(None, note)

    def note_newcomers(self, header: Match, rated: tuple[bool, bool]) -> None:
        if all(rated) or header.missing:
            return
        ratings = self.learned.ratings
        for key, name in zip(ratings.fixture(header).keys, (header.home, header.away), strict=True):
            if not ratings.knows(key) and (twin := ratings.lookalike(name, header)):
                self._tell(None, f"{name!r} is taken as a new team; if it is {twin!r}, say so with --aliases")

    def _note_gap(self, state: MatchState, status: TrackingStatus) -> None:
        if state.has_plays and state.goals != state.counted_goals and not status.gap_reported:
            status.gap_reported = True
            self._tell(
                "score",
                f"{_name(state.header)}: the events add up to {_score(state.counted_goals)}, "
                f"so the stated score of {_score(state.goals)} is used",
            )

    def _note_replaced(self, name: str, old: Account, new: Account) -> None:
        was, now = old.identity, new.identity
        if (score := old.score_for(now)) != new.score:
            self._tell("fixed", f"{name}: {_score(new.score)} replaces the {_score(score)} learned before")
        elif was.source == now.source and was.day != now.day:
            when = (was.kickoff or "no date")[:10]
            self._tell("redated", f"{name} replaces the same result learned before with {when}")
        elif was.source == now.source and was.teams != now.teams:
            self._tell("renamed", f"{name} replaces the match learned before as {' v '.join(was.teams)}")

    def _tell(self, kind: str | None, notice: str) -> None:
        if not self.quiet:
            self.learned.undo.after_success(self._deliver, kind, notice)

    def _deliver(self, kind: str | None, notice: str) -> None:
        if self._thread.notices is None or kind is None:
            notify(notice)
        else:
            self._thread.notices[kind].append(notice)


def _teaches(log: MatchLog) -> bool:
    """Whether a match that has ended was played out, and is told in full."""
    header, end = log.header, log.end
    unplayed = end is None or end.abandoned or end.awarded or (header.postponed and not log.plays())
    return not (unplayed or header.missing)


def _name(header: Match) -> str:
    return f"{header.title} ({header.match})"


def _score(goals: tuple[int, int]) -> str:
    return f"{goals[0]}–{goals[1]}"
