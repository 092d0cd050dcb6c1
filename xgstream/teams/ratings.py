"""The one interface to the teams' ratings."""

import bisect
import copy
import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import replace

from xgstream.errors import InputError
from xgstream.events import Match
from xgstream.storage.settings import Settings
from xgstream.teams.evidence import Evidence, Expectation, Fixture, date_of
from xgstream.teams.names import aliased_key, lookalike, suggestions, team_key
from xgstream.teams.pool import Pool
from xgstream.teams.strengths import Strengths

_SNAPSHOT_EVERY = 32


class Entry(Struct, frozen=True, gc=False):
    key: int
    started: int
    learned: int
    evidence: Evidence

    def rank(self) -> tuple[int, float, int]:
        return self.started, self.evidence.fixture.day or 0.0, self.key


class SavedRatings(Struct):
    covariates: tuple[str, ...]
    aliases: dict[str, str]
    pools: tuple[Pool, ...]
    earlier_keys: list[int]
    entries: list[Entry]
    moment: int


class TeamRatings:
    """Every match's evidence, and the ratings that follow from it."""

    def __init__(self, saved: SavedRatings, settings: Settings) -> None:
        self.settings, self.covariates, self.aliases = settings, saved.covariates, dict(saved.aliases)
        self.moment = saved.moment
        self._earlier = frozenset(saved.earlier_keys)
        self._entries = sorted(saved.entries, key=Entry.rank)
        self._by_key = {entry.key: entry for entry in self._entries}
        self._snapshots = [(0, Strengths(settings, saved.covariates, saved.pools))]
        self._undo: list[tuple[int, Entry | None]] | None = None

    @classmethod
    def blank(cls, settings: Settings, covariates: Sequence[str] = ()) -> "TeamRatings":
        return cls(SavedRatings(tuple(covariates), {}, (), [], [], 0), settings)

    @classmethod
    def bundled(cls, settings: Settings, covariates: Sequence[str] = ()) -> "TeamRatings":
        return cls.blank(settings, covariates)

    @classmethod
    def restore(cls, saved: SavedRatings, settings: Settings) -> "TeamRatings":
        return cls(saved, settings)

    def saved(self) -> SavedRatings:
        pools, earlier = self._snapshots[0][1].pools, sorted(self._earlier)
        return SavedRatings(self.covariates, self.aliases, pools, earlier, list(self._entries), self.moment)

    def copy(self) -> "TeamRatings":
        twin = copy.copy(self)
        twin.aliases, twin._by_key, twin._undo = dict(self.aliases), dict(self._by_key), None
        twin._entries, twin._snapshots = list(self._entries), list(self._snapshots)
        return twin

    def __contains__(self, key: int) -> bool:
        return key in self._by_key or key in self._earlier

    def __len__(self) -> int:
        return len(self._by_key) + len(self._earlier)

    def evidence(self, key: int) -> Evidence | None:
        return self._by_key[key].evidence if key in self._by_key else None

    def items(self) -> Iterator[tuple[int, Evidence]]:
        return ((entry.key, entry.evidence) for entry in self._entries)

    @property
    def last_date(self) -> str | None:
        days = [entry.evidence.fixture.day for entry in self._entries]
        days += [pool.day for pool in self._snapshots[0][1].pools]
        return date_of(max((day for day in days if day is not None), default=None))

    def refusal(self, fixture: Fixture) -> str | None:
        return None

    def learn(
        self, key: int, evidence: Evidence, started: int | None = None, replacing: int | None = None
    ) -> None:
        old = self._by_key.get(key if replacing is None else replacing)
        if old:
            self.remove(old.key)
        learned = old.learned if old else self.moment
        started = old.started if old else self.moment if started is None else started
        self.moment += old is None
        self._put(key, Entry(key, started, learned, evidence))

    def remove(self, key: int) -> None:
        self._put(key, None)

    def _put(self, key: int, entry: Entry | None) -> None:
        old = self._by_key.pop(key, None)
        if self._undo is not None:
            self._undo.append((key, old))
        if old:
            del self._entries[self._forget_from(old)]
        if entry:
            self._entries.insert(self._forget_from(entry), entry)
            self._by_key[key] = entry

    def _forget_from(self, entry: Entry) -> int:
        place = bisect.bisect_left(self._entries, entry.rank(), key=Entry.rank)
        while self._snapshots[-1][0] > place:
            self._snapshots.pop()
        return place

    @contextmanager
    def transaction(self) -> Iterator[None]:
        outer, moment = self._undo, self.moment
        undo = self._undo = []
        try:
            yield
        except BaseException:
            self._undo, self.moment = None, moment
            for key, entry in reversed(undo):
                self._put(key, entry)
            raise
        else:
            if outer is not None:
                outer += undo
        finally:
            self._undo = outer

    def strengths(self) -> Strengths:
        while (place := self._snapshots[-1][0]) < len(self._entries):
            state = self._snapshots.pop()[1] if place % _SNAPSHOT_EVERY else self._snapshots[-1][1]
            entries = self._entries[place : place - place % _SNAPSHOT_EVERY + _SNAPSHOT_EVERY]
            self._snapshots.append((place + len(entries), state.learn(*(it.evidence for it in entries))))
            del self._snapshots[1:-16]
        return self._snapshots[-1][1]

    def expect(self, fixture: Fixture, key: int | None = None, as_of: int | None = None) -> Expectation:
        ratings = self
        if as_of is not None and as_of < self.moment:
            ratings = self.copy()
            for entry in self._entries:
                if entry.learned >= as_of:
                    ratings.remove(entry.key)
        return ratings.strengths().expect(fixture)

    def add_aliases(self, aliases: Mapping[str, str]) -> None:
        self.aliases.update({team_key(alias): team_key(name) for alias, name in aliases.items()})

    def key_of(self, name: str) -> str:
        return aliased_key(name, self.aliases)

    def fixture(self, match: Match) -> Fixture:
        fixture = Fixture.of(match, self.aliases)
        if fixture.keys[0] == fixture.keys[1]:
            raise InputError(f"{match.home!r} and {match.away!r} are the same team")
        return fixture

    def names(self) -> list[str]:
        pools = reversed(self.strengths().pools)
        return sorted({key: team.name for pool in pools for key, team in pool.teams.items()}.values())

    def knows(self, key: str) -> bool:
        return self.strengths().knows(key)

    def require(self, name: str, competition: str | None = None) -> str:
        key = self.key_of(name)
        if not self.knows(key):
            if not (teams := self.names()):
                raise InputError(
                    f"the model has no rating for {name!r}, or any team: first `learn` some matches"
                )
            close = " or ".join(repr(team) for team in suggestions(name, teams)[:3])
            raise InputError(
                f"the model has no rating for {name!r}" + (f"; did you mean {close}?" if close else "")
            )
        return key

    def lookalike(self, name: str, match: Match) -> str | None:
        recent = (team.name for pool in self.strengths().pools for team in reversed(pool.teams.values()))
        return lookalike(name, set(itertools.islice(recent, 400)) - {match.home, match.away})

    def upcoming(self, match: Match, new: Collection[str] = (), date: str | None = None) -> Match:
        newcomers, pools = {self.key_of(team) for team in new}, self.strengths().pools
        rated = {self.require(it) for it in (match.home, match.away) if self.key_of(it) not in newcomers}
        pool = max(pools, key=lambda pool: len(rated & pool.teams.keys()), default=None)
        known = (match.competition or "").casefold() in {it.name.casefold() for it in pools if it.name}
        kickoff = match.kickoff or date or date_of(pool.day if pool else None)
        return replace(match, kickoff=kickoff, competition=match.competition if known else None)

    def league_of(self, fixture: Fixture) -> str:
        for pool in self.strengths().pools:
            if fixture.keys[0] in pool.teams:
                first = min(pool.teams.values(), key=lambda team: (-team.matches, team.name))
                return pool.name or f"{first.name}'s league"
        return "other"
