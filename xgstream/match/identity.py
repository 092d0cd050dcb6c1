"""What a match is. Files, polling, forwarding, the tracker and the model all ask here.

Providers' ids collide and are used again, so there are two questions:

- `announces_another`: does a header under a known id correct that match, or open a new one?
- `same_match`: do two accounts, whatever their ids, tell of one match?
"""

import re
from collections.abc import Mapping
from datetime import date, datetime

from msgspec import Struct

from xgstream.events import End, Gender, Match
from xgstream.teams.names import aliased_key, lookalike, team_key
from xgstream.teams.squads import club_of, side_keys, squad_of
from xgstream.versions import is_stamp

_LONGEST_FIX_DAYS = 45  # a date that moves further belongs to another meeting of the same teams
_SECONDS_A_MATCH = 2 * 3600

# An undated table's ids are its file's name, a checksum of its first rows, and the teams.
_TABLE_ID = re.compile(r"(?P<file>.*?-)(?P<checksum>[0-9a-f]{8})-(?P<row>.*)", re.DOTALL)


class Identity(Struct, frozen=True, gc=False, array_like=True):
    """What tells one match from another."""

    teams: tuple[str, str]  # the keys of the home and away clubs
    id: str
    kickoff: str | None
    day: int | None  # the ordinal of its date
    source: str | None
    competition: str | None
    gender: Gender | None
    squad: str | None  # "" for senior men, else such as "women" or "u21"; None if nothing says
    marked_names: tuple[str, str] | None  # the keys as spelt, if they name the squad, as "Arsenal Women" does

    @classmethod
    def of(cls, match: Match, aliases: Mapping[str, str] | None = None) -> "Identity":
        aliases = aliases or {}
        names = aliased_key(match.home, aliases), aliased_key(match.away, aliases)
        home, away = side_keys(match, aliases)
        clubs, squad = (club_of(home), club_of(away)), squad_of(match)
        is_marked = clubs != names
        if is_marked:
            squad = max(home.removeprefix(clubs[0]), away.removeprefix(clubs[1])).strip()
        day = date.fromisoformat(match.kickoff[:10]).toordinal() if match.kickoff else None
        details = match.match, match.kickoff, day, match.source, match.competition, match.gender
        return cls(clubs, *details, squad, names if is_marked else None)

    def header(self, home: str, away: str) -> Match:
        """Return a header for this match, between teams of these names."""
        return Match(
            match=self.id,
            home=home,
            away=away,
            kickoff=self.kickoff,
            source=self.source,
            competition=self.competition,
            gender=self.gender,
        )

    @property
    def bare_id(self) -> str:
        """Its id, less the name of the file that it came from."""
        parts = None if self.kickoff else _TABLE_ID.fullmatch(self.id)
        return self.id.removeprefix(parts["file"]) if parts else self.id

    @property
    def has_own_id(self) -> bool:
        """Whether a dated match's id is its source's own, and not made from its date."""
        return self.kickoff is not None and self.kickoff[:10] not in self.id

    @property
    def undated_row(self) -> tuple[str, str] | None:
        """If it is from an undated table, the parts of its id that stand for the table and for the row."""
        parts = None if self.kickoff else _TABLE_ID.fullmatch(self.id)
        return (parts["checksum"], parts["row"]) if parts else None


def same_match(one: Identity, other: Identity, scores_differ: bool = False) -> bool:
    """Return whether two accounts are of one match: the same sides, on the same day or under the same id.

    Two sources may disagree by a day, since one's date may be local, and about who is at home.
    Another score means another match if the squads are in doubt, or if one source names two competitions.
    """
    two_sources = one.source != other.source
    if one.teams != other.teams and not (two_sources and one.teams == other.teams[::-1]):
        return False
    two_competitions = _differ(one.competition, other.competition) and not two_sources
    is_doubtful = two_competitions or (one.squad or "") != (other.squad or "")
    if not same_squads(one, other) or (is_doubtful and scores_differ):
        return False
    if one.day is None or other.day is None:
        return one.day == other.day and one.bare_id == other.bare_id
    if two_sources:
        return abs(one.day - other.day) <= 1
    return one.day == other.day and (one.id == other.id or not _played_in_turn(one.kickoff, other.kickoff))


def same_squads(one: Identity, other: Identity) -> bool:
    """Return false if one is, say, a women's match and the other a men's."""
    plain, marked = sorted((one, other), key=lambda it: it.squad or "")
    if (plain.squad or "") == (marked.squad or ""):
        return True
    if plain.squad or plain.gender or marked.marked_names:
        return False
    return plain.competition in (None, marked.competition)  # its source may just not say


def announces_another(old: Match, new: Match, end: End | None = None) -> bool:
    """Return whether `new` opens another match under the id of `old`, rather than correcting it.

    `end` is the old match's, if it has one. Versions that xgstream stamps on a feed change nothing here,
    except that a header with an earlier stamp is a retry.
    """
    if is_stamp(old.version) and new.version is not None and new.version <= (old.version or 0):
        return False
    is_revision = new.version is not None and not is_stamp(new.version) and new.version != old.version
    is_older = is_revision and (new.version or 0) < (old.version or 0)
    shared, days = _shared_teams(old, new), _days_moved(old.kickoff, new.kickoff)
    # A bare date is shared by the day's other matches, but a match in play has its time to itself.
    is_same_slot = old.kickoff == new.kickoff and "T" in (old.kickoff or "") and end is None
    if not shared:  # in that case, it has only been given its teams' proper names
        return not (is_same_slot or (is_revision and old.kickoff == new.kickoff))
    if end and end.abandoned and _is_later(old.kickoff, new.kickoff) and not is_older:
        return True  # it is played again from 0–0
    if is_revision:  # a lower version for a later season counts from 1 again
        return bool(is_older and end and days > 0 and not is_date_fix(old.kickoff, new.kickoff))
    if shared < 2:
        return old.kickoff != new.kickoff if end else days != 0
    if is_same_team(old.home, new.away) and not is_same_team(old.home, new.home):
        return abs(days) > 1  # the return match
    if not is_same_slot and not same_squads(Identity.of(old), Identity.of(new)):
        return True
    if days and (_differ(old.competition, new.competition) or _differ(old.season, new.season)):
        return True
    return not is_date_fix(old.kickoff, new.kickoff)


def is_date_fix(old: str | None, new: str | None) -> bool:
    """Return whether one kick-off may be the other put right: near it, or with a slip in year or order."""
    if old is None or new is None or abs(_days_moved(old, new)) <= _LONGEST_FIX_DAYS:
        return True
    was, now = date.fromisoformat(old[:10]), date.fromisoformat(new[:10])
    wrong_year = (was.month, was.day) == (now.month, now.day) and now.year != was.year + 1
    swapped = (was.year, was.month, was.day) == (now.year, now.day, now.month)
    return wrong_year or swapped or was == date(1970, 1, 1)


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)


def _is_later(old: str | None, new: str | None) -> bool:
    days = _days_moved(old, new)
    return days > 0 or (days == 0 and (old or "") < (new or "") and _played_in_turn(old, new))


def _days_moved(old: str | None, new: str | None) -> int:
    return (date.fromisoformat(new[:10]) - date.fromisoformat(old[:10])).days if old and new else 0


def _played_in_turn(one: str | None, other: str | None) -> bool:
    """Whether two kick-offs have times so far apart that one match was over before the other."""
    if not (one and other and "T" in one and "T" in other):
        return False
    gap = datetime.fromisoformat(one) - datetime.fromisoformat(other)
    return abs(gap.total_seconds()) >= _SECONDS_A_MATCH


def _shared_teams(old: Match, new: Match) -> int:
    return sum(any(is_same_team(was, now) for was in (old.home, old.away)) for now in (new.home, new.away))


def is_same_team(one: str, other: str) -> bool:
    """Return whether two names are probably spellings of one team."""
    return team_key(one) == team_key(other) or lookalike(one, [other]) is not None
