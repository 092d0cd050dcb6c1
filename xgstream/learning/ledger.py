"""The matches that a model has learned, so that none counts twice and a wrong account can be replaced."""

import functools
import hashlib
from collections.abc import Callable, Iterable
from datetime import date

from msgspec import Struct, msgpack

from xgstream.learning.account import NEAR_DAYS, Account
from xgstream.learning.undo import UndoLog
from xgstream.match.identity import Identity, same_match

_KEYS_A_DAY = 4  # for two clubs' men's, women's and youth sides; any more take the next day's
_KEYS_A_FORTNIGHT = 14 * _KEYS_A_DAY
UNDESCRIBED = b""  # the account of a match that a version 1 model learned

_decode = msgpack.Decoder(Account).decode


class Ledger(Struct, dict=True):
    """Accounts are kept packed, under a key that is a hash of their clubs plus a count of their day.

    So the keys of two clubs' meetings on nearby days are near. An undated match's id goes into the hash.
    """

    accounts: dict[int, bytes] = {}
    other_keys: dict[int, int] = {}  # from a hash of teams with an id or shots, to the account's key
    has_version_1: bool = False

    def __post_init__(self) -> None:
        # Those in which two clubs have met. Most matches are new, which this shows without trying each day.
        self._fortnights = {key // _KEYS_A_FORTNIGHT for key in self.accounts}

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

    def key_of(self, identity: Identity) -> int | None:
        """Return the key under which this very match is held, if it is."""
        for key, _ in self._same(identity, None):
            return key
        return self.version_1_key(identity)

    def find(self, account: Account, is_unclaimed: Callable[[int], bool]) -> int | None:
        """Return the key of the match that an account tells of, even if one of the two is mislabelled.

        A key is claimed once another of the run's matches has shown that it stands as it is labelled.
        """
        identity = account.identity
        alike = self._alike(identity, account.shots)
        if not alike:
            return self.version_1_key(identity)
        for key, held in self._same(identity, account.score):
            if is_unclaimed(key) or not account.is_rematch(held):
                return key
        for key, held in self.described(alike).items():
            if is_unclaimed(key) and account.is_relabelled(held):
                return key
        return self.version_1_key(identity)

    def version_1_key(self, identity: Identity) -> int | None:
        """Return the key of this match if it is held from a version 1 model, which hashed teams and date."""
        if not self.has_version_1:
            return None
        day, teams = identity.day, identity.marked_names or identity.teams
        shifts = sorted(range(-NEAR_DAYS, NEAR_DAYS + 1), key=abs)
        labels = [date.fromordinal(day + it).isoformat() for it in shifts] if day else [identity.id]
        keys = (_hash(*teams, label) for label in labels)
        return next((key for key in keys if self.accounts.get(key) == UNDESCRIBED), None)

    def free_key(self, identity: Identity) -> int:
        key = _first_key(identity)
        while key in self.accounts:
            key += 1
        return key

    def add(self, key: int, account: Account, undo: UndoLog) -> None:
        undo.put(self.accounts, key, msgpack.encode(account))
        self._fortnights.add(key // _KEYS_A_FORTNIGHT)
        for other in _other_keys(account.identity, account.shots):
            undo.put(self.other_keys, other, key)

    def remove(self, key: int, undo: UndoLog) -> None:
        if account := self.account(key):
            for other in _other_keys(account.identity, account.shots):
                if self.other_keys.get(other) == key:
                    undo.discard(self.other_keys, other)
        undo.discard(self.accounts, key)

    def _same(self, identity: Identity, score: tuple[int, int] | None) -> list[tuple[int, Account]]:
        """Return the held matches that are this one by their labels, any with its very id first."""
        # One source's date may be local, and an undated table's file may have been renamed.
        keys = self._near(identity, days=1) if identity.day else self._alike(identity, None)
        if not keys:
            return []
        same = [
            (key, held)
            for key, held in self.described(keys).items()
            if same_match(identity, held.identity, score not in (None, held.score_for(identity)))
        ]
        return sorted(same, key=lambda it: it[1].identity.id != identity.id)

    def _near(self, identity: Identity, days: int) -> list[int]:
        """Return the keys of the same clubs' matches within some days, the nearest first."""
        first = _first_key(identity)
        low, high = first - days * _KEYS_A_DAY, first + (days + 1) * _KEYS_A_DAY
        if self._fortnights.isdisjoint((low // _KEYS_A_FORTNIGHT, high // _KEYS_A_FORTNIGHT)):
            return []
        keys = self.accounts.keys() & range(low, high)
        return sorted(keys, key=lambda key: (abs((key - first) // _KEYS_A_DAY), key))

    def _alike(self, identity: Identity, shots: int | None) -> list[int]:
        """Return the keys of the matches that are near, or that share its id or its shots."""
        others = [self.other_keys[it] for it in _other_keys(identity, shots) if it in self.other_keys]
        return self._near(identity, NEAR_DAYS) + others


def _first_key(identity: Identity) -> int:
    day = identity.day
    words = sorted(identity.teams) if day else (*identity.teams, identity.id)
    return _hash(*words) // 2 + (day or 0) * _KEYS_A_DAY  # halved, so that the sum fits 64 bits


def _other_keys(identity: Identity, shots: int | None) -> list[int]:
    """A dated match is found by its id and either team, in case the other is misspelt."""
    (home, away), id = identity.teams, identity.bare_id
    if identity.kickoff:
        return [_hash(home, "id", id), _hash(away, "id", id)]
    by_shots = [] if shots is None else [_hash(home, away, "shots", str(shots))]
    return [_hash(home, away, "id", id), *by_shots]


@functools.lru_cache(maxsize=256)  # each match asks for the same few, several times over
def _hash(*words: str) -> int:
    digest = hashlib.blake2b("\n".join(words).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
