"""All that a model has learned, and how one finished match is put into it or taken out again."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import replace

from xgstream.events import Match
from xgstream.learning.account import Account
from xgstream.learning.ledger import Ledger
from xgstream.learning.undo import UndoLog
from xgstream.match.identity import Identity
from xgstream.match.odds import market_rates
from xgstream.match.rates import Rates
from xgstream.shots.model import ShotModel
from xgstream.shots.posterior import Factors
from xgstream.storage.settings import Settings
from xgstream.teams.evidence import Evidence, Expectation, Fixture
from xgstream.teams.ratings import TeamRatings
from xgstream.teams.squads import side_keys

_SEASON_DAYS = 330
_HEADERS_KEPT = 4096


class Lesson(Struct, frozen=True):
    """What a finished match has to teach."""

    account: Account
    evidence: Evidence
    factors: Factors | None
    started: int | None  # the ratings' moment at its start


class Displaced(Struct, frozen=True):
    """An earlier account of a match, kept in case the one that replaced it turns out to be of another."""

    account: Account
    evidence: Evidence


class Taught(Struct, frozen=True):
    """What a match put into the model, which is what a correction must take out."""

    key: int
    account: bytes  # as the ledger packed it, to tell whether another tracker has replaced it since
    factors: Factors | None  # None if its shots were not learned, or can no longer be taken out
    displaced: Displaced | None = None


class Learned:
    """Any number of trackers and threads may share one, as long as they hold its `lock`."""

    def __init__(
        self,
        settings: Settings,
        shots: ShotModel,
        ratings: TeamRatings,
        ledger: Ledger,
        shots_date: str | None,
    ) -> None:
        self.settings, self.shots, self.ratings, self.ledger = settings, shots, ratings, ledger
        self.shots_date = shots_date  # of the last match behind the coefficients that it started from
        self.edits = 0  # rises whenever the ratings may have changed
        self._described: dict[Match, tuple[Fixture, Identity]] = {}  # the latest headers
        self.lock, self.undo = threading.RLock(), UndoLog()

    def copy(self) -> "Learned":
        with self.lock:
            return Learned(
                self.settings, self.shots, self.ratings.copy(), self.ledger.copy(), self.shots_date
            )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.lock:
            with self.undo.transaction(), self.ratings.transaction():
                yield
            self.undo.run_effects()

    def identity(self, match: Match) -> Identity:
        return Identity.of(match, self.ratings.aliases)

    def describe(self, match: Match) -> tuple[Fixture, Identity]:
        """Return a match as the ratings and the ledger know it. Each is asked for again at its end."""
        described = self._described.get(match)
        if described is None:
            if len(self._described) >= _HEADERS_KEPT:
                self._described.clear()
            described = self._described[match] = self.ratings.fixture(match), self.identity(match)
        return described

    def rates(self, match: Match, expectation: Expectation) -> Rates:
        """Return a match's starting point, given what the ratings expect of it."""
        play = self.settings.play
        return Rates(expectation, play, market_rates(match.odds, play) if match.odds else None)

    def expect(self, match: Match, as_of: int | None = None) -> Expectation:
        """Return what the ratings expect of a match, or expected at the moment `as_of`.

        One that they hold already is forecast from the matches before it.
        """
        if "date" in match.missing:  # so it is a fixture known only by its teams
            return self.ratings.expect(self.ratings.fixture(match), None, as_of)
        fixture, identity = self.describe(match)
        key = self.ledger.key_of(identity)
        known_on = fixture.day if key is not None and as_of is None else None
        return self.ratings.expect(fixture, key, as_of, known_on)

    def drift(self) -> None:
        self.undo.set(self, "shots", self.shots.drifted())

    def teach(
        self, lesson: Lesson, before: Taught | None, is_unclaimed: Callable[[int], bool]
    ) -> tuple[int, Taught | None]:
        """Learn a match in place of what it taught `before`, unless the model holds as good an account.

        Return the key under which the match is held, and what this account taught.
        """
        vacated, shots_learned = self._withdraw(before, lesson.started)
        ledger, account, evidence = self.ledger, lesson.account, lesson.evidence
        held_key, displaced = ledger.find(account, is_unclaimed), None
        if held_key is not None and not self._is_another_seasons(held_key, lesson):
            if vacated is not None:
                self.ratings.remove(vacated)
            held = ledger.account(held_key)
            if held is None or not account.replaces(held):
                return held_key, None
            ledger.remove(held_key, self.undo)
            vacated, displaced = held_key, Displaced(held, self.evidence(held_key))
            if account.tells_the_same(held):  # keep the xG from before its shots' outcomes were learned
                evidence = replace(evidence, chances=displaced.evidence.chances)
            shots_learned |= held.shots_learned

        factors = None if shots_learned or account.shots is None else lesson.factors
        if factors:
            self.undo.set(self, "shots", self.shots.learn(factors))
        key = ledger.free_key(account.identity)
        ledger.add(key, replace(account, shots_learned=shots_learned or factors is not None), self.undo)
        self.ratings.learn(key, evidence, started=lesson.started, replacing=vacated)
        return key, Taught(key, ledger.accounts[key], factors, displaced)

    def _is_another_seasons(self, key: int, lesson: Lesson) -> bool:
        """Whether a held match only shares an id and a score, as ids may count from 1 every season.

        One with a mistyped year would stand alone, or have the very same shots.
        """
        held, day = self.ratings.evidence(key), lesson.evidence.fixture.day
        if lesson.account.shots or held is None or held.fixture.day is None or day is None:
            return False
        return abs(held.fixture.day - day) > _SEASON_DAYS and self.ratings.is_among_others(held.fixture)

    def forget(self, taught: Taught, started: int) -> None:
        """Take out a match that turns out not to have been played to its end."""
        vacated, _ = self._withdraw(taught, started)
        if vacated is not None:
            self.ratings.remove(vacated)

    def remove(self, key: int) -> None:
        """Take out of the ratings a match that an earlier run learned."""
        self.edits += 1
        self.ledger.remove(key, self.undo)
        self.ratings.remove(key)

    def merge(self, old_key: int, key: int) -> None:
        """Drop a match's earlier copy, whose place among the undated matches goes to the later one."""
        evidence = self.evidence(key)
        self.ratings.remove(key)
        self.ratings.learn(key, evidence, replacing=old_key)
        self.remove(old_key)

    def evidence(self, key: int) -> Evidence:
        """Return the evidence of a match of which the ledger has an account."""
        evidence = self.ratings.evidence(key)
        assert evidence
        return evidence

    def add_aliases(self, aliases: Mapping[str, str]) -> None:
        """Matches that are held under an alias pass to its team, and count once if it has them too."""
        before = dict(self.ratings.aliases)
        self.ratings.add_aliases(aliases)
        if self.ratings.aliases == before:
            return
        self.edits += 1
        self._described.clear()
        for key, account in self.ledger.described(sorted(self.ledger.accounts)).items():
            if self.ledger.described([key]) == {key: account}:  # unless a renamed copy has replaced it
                self._rename(key, account)

    def _rename(self, key: int, account: Account) -> None:
        evidence = self.evidence(key)
        header = account.identity.header(*evidence.fixture.names)
        home, away = side_keys(header, self.ratings.aliases)
        if (home, away) != evidence.fixture.keys and home != away:
            account = replace(account, identity=self.identity(header))
            evidence = replace(evidence, fixture=replace(evidence.fixture, keys=(home, away)))
            before = Taught(key, self.ledger.accounts[key], None)
            self.teach(Lesson(account, evidence, None, None), before, is_unclaimed=lambda _: False)

    def _withdraw(self, taught: Taught | None, started: int | None) -> tuple[int | None, bool]:
        """Take a match out of the ledger and the shot posterior.

        Return the key that it still has in the ratings, and whether its shots had to stay in the posterior.
        """
        self.edits += 1
        if taught is None or self.ledger.accounts.get(taught.key) != taught.account:
            return None, False
        account = self.ledger.account(taught.key)
        self.ledger.remove(taught.key, self.undo)
        if taught.factors:
            self.undo.set(self, "shots", self.shots.forget(taught.factors))
        if old := taught.displaced:
            key = self.ledger.free_key(old.account.identity)
            self.ledger.add(key, old.account, self.undo)
            self.ratings.learn(key, old.evidence, started=started, replacing=taught.key)
            return None, False
        return taught.key, bool(account and account.shots_learned and not taught.factors)
