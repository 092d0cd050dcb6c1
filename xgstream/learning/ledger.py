"""The matches that a model has learned, so that none counts twice and a wrong account can be replaced."""

import functools
import hashlib
import itertools
import struct
import zlib
from collections.abc import Callable, Iterable
from datetime import date

from msgspec import Struct, msgpack

from xgstream.events import OwnGoal, RedCard, plain
from xgstream.learning.undo import UndoLog
from xgstream.match.identity import Identity, is_date_fix, same_match, same_squads
from xgstream.match.state import MatchState
from xgstream.teams.evidence import Evidence

_NEAR_DAYS = 3  # by which a date may be put right with nothing else to show that it is the same match
_KEYS_A_DAY = 16  # for one pair of clubs, whose men's, women's and youth sides may all meet
UNDESCRIBED = b""  # the account of a match that a version 1 model learned
_OTHER_PLAYS = OwnGoal, RedCard
_pack_shot = struct.Struct("<??ddd").pack


class Account(Struct, frozen=True, gc=False, array_like=True):
    """What one source said of a finished match, in just enough detail to compare it with another."""

    identity: Identity
    score: tuple[int, int]
    shots: int | None  # a checksum of them, if it lists any
    details: int  # a checksum of all else that is learned from
    fullness: int  # higher for an account that has more to teach
    shots_learned: bool = False  # some account of this match has taught the shot posterior

    @classmethod
    def of(cls, identity: Identity, state: MatchState, evidence: Evidence) -> "Account":
        shots = b"".join(
            [
                _pack_shot(it.team == "home", it.goal, it.minute, it.x or 0, it.y or 0)
                for it in state.shot_xg.shots
            ]
        )
        others = [
            (type(it) is OwnGoal, it.team, float(it.minute))
            for it in state.events
            if isinstance(it, _OTHER_PLAYS)
        ]
        fixture = evidence.fixture
        # The least telling come first.
        extras = evidence.statistics, evidence.shots, evidence.market, evidence.xg, len(shots) or None
        details = extras, others, fixture.neutral, fixture.competition, fixture.season
        return cls(
            identity,
            (int(state.goals[0]), int(state.goals[1])),
            zlib.crc32(shots) if shots else None,
            zlib.crc32(msgpack.encode(details, enc_hook=plain, order="deterministic")),
            sum(2**rank for rank, extra in enumerate(extras) if extra is not None),
        )

    def score_for(self, identity: Identity) -> tuple[int, int]:
        """Return its score in the order of another account's teams."""
        return self.score[::-1] if identity.teams == self.identity.teams[::-1] else self.score

    def replaces(self, held: "Account") -> bool:
        """Whether it corrects or fills out the account that the model holds of the same match."""
        mine, theirs = self.identity, held.identity
        if self.score != held.score_for(mine):
            return True
        if self.fullness != held.fullness:
            return self.fullness > held.fullness
        is_moved = (mine.teams, mine.day) != (theirs.teams, theirs.day)
        return mine.source == theirs.source and (is_moved or not self.tells_the_same(held))

    def tells_the_same(self, held: "Account") -> bool:
        """Whether the two agree on what happened, if not on when or between whom."""
        return (self.score, self.shots, self.details) == (held.score, held.shots, held.details)

    def is_relabelled(self, held: "Account") -> bool:
        """Whether it is the held match with its date or a team put right or, if undated, under another id."""
        mine, theirs = self.identity, held.identity
        other_shots = self.shots and held.shots and self.shots != held.shots
        if self.score != held.score or other_shots or not same_squads(mine, theirs):
            return False
        if mine.teams != theirs.teams:
            return mine.day is not None and (mine.id, mine.day) == (theirs.id, theirs.day)
        if mine.bare_id == theirs.bare_id:
            return is_date_fix(mine.kickoff, theirs.kickoff)
        if mine.day is None or theirs.day is None:
            return bool(self.shots and held.shots)
        return abs(mine.day - theirs.day) <= _NEAR_DAYS


_decode = msgpack.Decoder(Account).decode


class Ledger(Struct):
    """Accounts are kept packed, under a key that is a hash of their clubs plus a count of their day.

    So the keys of two clubs' meetings on nearby days are near. An undated match's id goes into the hash.
    """

    accounts: dict[int, bytes] = {}
    other_keys: dict[int, int] = {}  # from a hash of teams with an id or shots, to the account's key
    has_version_1: bool = False

    def copy(self) -> "Ledger":
        return Ledger(dict(self.accounts), dict(self.other_keys), self.has_version_1)

    def in_order(self) -> "Ledger":
        accounts, other_keys = dict(sorted(self.accounts.items())), dict(sorted(self.other_keys.items()))
        return Ledger(accounts, other_keys, self.has_version_1)

    def account(self, key: int) -> Account | None:
        """Return a held match's account, which a version 1 model did not keep."""
        packed = self.accounts[key]
        return None if packed == UNDESCRIBED else _decode(packed)

    def described(self, keys: Iterable[int]) -> dict[int, Account]:
        """Return the accounts that it has under any of these keys."""
        return {key: _decode(packed) for key in keys if (packed := self.accounts.get(key))}

    def key_of(self, identity: Identity, score: tuple[int, int] | None = None) -> int | None:
        """Return the key under which this very match is held, if it is."""
        # One source's date may be local, and an undated table's file may have been renamed.
        for key in self._near(identity, days=1) if identity.day else self._alike(identity, None):
            held = self.account(key)
            if held and same_match(identity, held.identity, score not in (None, held.score_for(identity))):
                return key
        return self.version_1_key(identity)

    def version_1_key(self, identity: Identity) -> int | None:
        """Return the key of this match if it is held from a version 1 model, which hashed teams and date."""
        if not self.has_version_1:
            return None
        day, teams = identity.day, identity.marked_names or identity.teams
        labels = [date.fromordinal(day + it).isoformat() for it in (0, -1, 1)] if day else [identity.id]
        keys = (_hash(*teams, label) for label in labels)
        return next((key for key in keys if self.accounts.get(key) == UNDESCRIBED), None)

    def relabelled(self, account: Account, may_be: Callable[[int], bool]) -> int | None:
        """Return the key of a held match that is this one under another date or id."""
        for key in self._alike(account.identity, account.shots):
            if may_be(key) and (held := self.account(key)) and account.is_relabelled(held):
                return key
        return None

    def free_key(self, identity: Identity) -> int:
        return next(key for key in itertools.count(_first_key(identity)) if key not in self.accounts)

    def add(self, key: int, account: Account, undo: UndoLog) -> None:
        undo.put(self.accounts, key, msgpack.encode(account))
        for other in _other_keys(account.identity, account.shots):
            undo.put(self.other_keys, other, key)

    def remove(self, key: int, undo: UndoLog) -> None:
        if account := self.account(key):
            for other in _other_keys(account.identity, account.shots):
                if self.other_keys.get(other) == key:
                    undo.discard(self.other_keys, other)
        undo.discard(self.accounts, key)

    def _near(self, identity: Identity, days: int) -> list[int]:
        """Return the keys of the same clubs' matches within some days, the nearest first."""
        first = _first_key(identity)
        keys = self.accounts.keys() & range(first - days * _KEYS_A_DAY, first + (days + 1) * _KEYS_A_DAY)
        return sorted(keys, key=lambda key: (abs((key - first) // _KEYS_A_DAY), key))

    def _alike(self, identity: Identity, shots: int | None) -> list[int]:
        """Return the keys of the matches that are near, or that share its id or its shots."""
        others = [self.other_keys[it] for it in _other_keys(identity, shots) if it in self.other_keys]
        return self._near(identity, _NEAR_DAYS) + others


def _first_key(identity: Identity) -> int:
    day = identity.day
    words = sorted(identity.teams) if day else (*identity.teams, identity.id)
    return _hash(*words) // 2 + (day or 0) * _KEYS_A_DAY  # halved, so that the sum fits 64 bits


def _other_keys(identity: Identity, shots: int | None) -> list[int]:
    """A dated match is found by its id and either team, in case the other is misspelt."""
    sides = [[team] for team in identity.teams] if identity.kickoff else [list(identity.teams)]
    keys = [_hash(*teams, "id", identity.bare_id) for teams in sides]
    if shots is not None and identity.kickoff is None:
        keys.append(_hash(*identity.teams, "shots", str(shots)))
    return keys


@functools.lru_cache(maxsize=256)  # each match asks for the same few, several times over
def _hash(*words: str) -> int:
    digest = hashlib.blake2b("\n".join(words).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
