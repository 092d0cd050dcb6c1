"""One source's account of a finished match, and when it should replace another."""

import struct
import zlib
from collections.abc import Iterable

from msgspec import Struct, msgpack

from xgstream.events import Play, Shot, plain
from xgstream.match.identity import Identity, is_date_fix, same_squads
from xgstream.match.state import MatchState
from xgstream.teams.evidence import Evidence
from xgstream.teams.squads import is_cup

NEAR_DAYS = 3  # by which a date may be put right with nothing else to show that it is the same match
_SHOT = struct.Struct("<??ddd")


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
        shots, fixture = _packed(state.shot_xg.shots), evidence.fixture
        plays = [it for it in state.events if not isinstance(it, Shot) and isinstance(it, Play)]
        others = [(type(it).__name__, it.team, float(it.minute)) for it in plays]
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

    def is_rematch(self, earlier: "Account") -> bool:
        """Whether one run's two accounts are of two meetings, though their teams and day are the same."""
        mine, theirs = self.identity, earlier.identity
        if mine.day is None:
            return not self.tells_the_same(earlier)
        return mine.source == theirs.source and mine.id != theirs.id and self.score != earlier.score

    def is_relabelled(self, held: "Account") -> bool:
        """Whether it is the held match with its date or a team put right or, if undated, under another id."""
        mine, theirs = self.identity, held.identity
        other_shots = self.shots and held.shots and self.shots != held.shots
        if self.score != held.score or other_shots or not same_squads(mine, theirs):
            return False
        if mine.teams != theirs.teams:
            return mine.day is not None and (mine.id, mine.day) == (theirs.id, theirs.day)
        if mine.bare_id == theirs.bare_id:
            return is_date_fix(theirs.kickoff, mine.kickoff)
        if mine.day is None or theirs.day is None:
            return bool(self.shots and held.shots)
        if mine.has_own_id and theirs.has_own_id and mine.source == theirs.source:
            return False
        may_meet_again = any(is_cup(it.competition or "") for it in (mine, theirs))  # as in two friendlies
        return abs(mine.day - theirs.day) <= NEAR_DAYS and not may_meet_again


def _packed(shots: Iterable[Shot]) -> bytes:
    return b"".join([_SHOT.pack(it.team == "home", it.goal, it.minute, it.x or 0, it.y or 0) for it in shots])
