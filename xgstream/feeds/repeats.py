"""Two accounts of a match as one."""

from collections import Counter
from functools import partial

from msgspec.structs import replace

from xgstream.events import SIDES, Clock, End, Event, Match, Play, Shot, Statistics
from xgstream.feeds.record import Record
from xgstream.match.identity import Identity, same_match

_HEADER_DETAILS = ("competition", "season", "country", "gender", "knockout", "leg")
_SIDED_DETAILS = ("odds", "opening_odds", "home_colour", "away_colour")


def combined(first: Record, second: Record, one: Identity, another: Identity) -> Record | None:
    """Return two accounts of a match as one, or None if they are of different matches."""
    if not same_match(one, another):
        return None
    accounts = [(first, first.events()), (second, second.events())]
    (best, events), (other, rest) = sorted(
        accounts, key=lambda it: _fullness(it[0].match, it[1]), reverse=True
    )
    scores = {end.score for end in (_stated_end(events), _stated_end(rest)) if end}
    if not same_match(one, another, scores_differ=len(scores) > 1):
        return None
    if best.match.source == other.match.source and _are_other_shots(events, rest):
        if best.match.match != other.match.match or best.match.kickoff is None:
            return None
        joined = _joined(events, rest)
        missing = tuple(it for it in best.match.missing if it != "opponent" or not _has_two_teams(joined))
        return Record(replace(best.match, missing=missing), partial(list, joined))
    same_way_round = one.teams == another.teams
    names = _HEADER_DETAILS + _SIDED_DETAILS * same_way_round
    details = {name: getattr(best.match, name) or getattr(other.match, name) for name in names}
    record = Record(replace(best.match, **details), best.events)
    if same_way_round and (end := _stated_end(rest)):
        if not _stated_end(events):
            return Record(record.match, partial(_ended, best, replace(end, match=best.match.match)))
        if end.statistics:
            return with_account(record, end)
    return record


def joined_ends(one: End, other: End) -> End:
    """Return what two accounts of a match say together, such as each team's own row."""
    statistics = one.statistics or other.statistics
    if one.statistics and other.statistics:
        home, away = one.statistics.home | other.statistics.home, one.statistics.away | other.statistics.away
        if won := home.get("contests_won", 0) + away.get("contests_won", 0):
            for side in (home, away):
                side["contest"] = side.get("contests_won", 0) / won
        statistics = Statistics(home, away)
    either = {field: getattr(one, field) or getattr(other, field) for field in ("score", "shots", "xg")}
    return replace(one, statistics=statistics, **either)


def with_account(record: Record, end: End) -> Record:
    """Return the record with the statistics that another account of its match adds."""
    more = End(match=end.match, statistics=end.statistics)
    return Record(
        record.match, lambda: [joined_ends(it, more) if type(it) is End else it for it in record.events()]
    )


def _stated_end(events: list[Event]) -> End | None:
    return next((event for event in reversed(events) if isinstance(event, End) and event.score), None)


def _ended(record: Record, end: End) -> list[Event]:
    return [*(event for event in record.events() if not isinstance(event, End)), end]


def _are_other_shots(*accounts: list[Event]) -> bool:
    """Whether both have shots, and share fewer than half of the shorter list's."""
    first, second = ({_mark(e) for e in events if isinstance(e, Shot)} for events in accounts)
    return 2 * len(first & second) < min(len(first), len(second))


def _mark(play: Play) -> tuple:
    return type(play), play.team, int(play.minute), play.player


def _joined(first: list[Event], second: list[Event]) -> list[Event]:
    """Return the events of a match whose shots are split over files, as by team or by half."""
    plays = [event for event in first if isinstance(event, Play)]
    ids, told = {play.id for play in plays}, [replace(play, id=None) for play in plays]
    for play in second:
        if isinstance(play, Play) and replace(play, id=None) not in told:
            taken = play.id is not None and play.id in ids  # each file may number its rows from one
            plays.append(replace(play, id=f"{play.id}~{len(plays)}") if taken else play)
    end = _stated_end(second + first) or next((it for it in first + second if isinstance(it, End)), None)
    return [*sorted(plays, key=lambda play: (play.period, play.minute)), *filter(None, [end])]


def _has_two_teams(events: list[Event]) -> bool:
    """Whether there are shots of both sides, and not just of one player on either."""
    shots = [event for event in events if isinstance(event, Shot)]
    players = [{shot.player for shot in shots if shot.team == side} for side in SIDES]
    return all(len(names) > 1 or None in names for names in players)


def _fullness(match: Match, events: list[Event]) -> tuple[bool, bool, bool, int]:
    """A whole account comes first, then one with shots, then one that is over, then the longer."""
    kinds = Counter(map(type, events))
    return not match.missing, kinds[Shot] > 0, kinds[End] > 0, len(events) - kinds[Clock]
