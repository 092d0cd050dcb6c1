"""Ratings after each round of a league: filtered, as they stood, and smoothed, given later matches too.

The smoother is Rauch, Tung and Striebel's, on each of a team's terms against its league's mean. If a gap
keeps the share k of a term with filtered mean m and variance v, and adds the variance q, then going backwards

    G = k·v / (k²·v + q)        m ← m + G·(m′ − k·m)        v ← v + G²·(v′ − k²·v − q)
"""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np
from msgspec import Struct

from xgstream.teams.filtering import Filter
from xgstream.teams.lookup import Group
from xgstream.teams.terms import UNDATED_DAYS, Team, days_between
from xgstream.teams.views import Terms, terms, transition
from xgstream.teams.world import World

_ROUND_DAYS, _ROUND_MATCHES = 4, 12
_ROUNDS_AWAY = 20  # a team that misses more has left its league, and its curve starts again


class Round(Struct):
    """Matches of one group that are close in time, no two of which share a team."""

    group: Group
    number: int
    opened: float | None
    teams: list[str]
    matches_behind: int = 0  # how many the ratings hold at its end


class Point(Struct):
    """A team's terms after one round."""

    group: Group
    id: str
    team: Team
    round: int
    day: float | None
    filtered: Terms
    smoothed: Terms


def history(filter: Filter, count: int, groups: Collection[Group]) -> Iterator[Point]:
    """Yield the points of the groups' teams, past and present, from the filter's first `count` matches."""
    final, curves = filter.after(count).copy(), defaultdict(list)
    seen: dict[Group, set[str]] = {group: set() for group in groups}
    for round in sorted(_rounds(filter, count, final, groups), key=lambda it: it.matches_behind):
        world, group = filter.after(round.matches_behind), round.group
        teams = [world.id_of(id) for id in round.teams]
        seen[group].update(teams)
        league, day = _as_it_was(world, group, teams, seen[group]), world.teams[teams[-1]].day
        for id, *estimate in zip(teams, *terms(world, league, teams, day), strict=True):
            point = Point(group, final.id_of(id), world.teams[id], round.number, day, *[Terms(*estimate)] * 2)
            curves[group, point.id].append(point)
    for (group, _), points in curves.items():
        _smooth_curve(points, final, group)
        yield from points


def _rounds(filter: Filter, count: int, final: World, groups: Collection[Group]) -> Iterator[Round]:
    leagues = {group.competition: group for group in groups if group.is_league}
    others = {id: group for group in groups if not group.is_league for id in group.teams}
    latest: dict[Group, Round] = {}
    for place, meeting in enumerate(filter.meetings(count)):
        home, day = final.id_of(meeting.home), filter.entries[place].evidence.fixture.day
        # A league without a name began as many small ones, which have since joined.
        league = (
            meeting.competition if meeting.competition in final.competitions else final.teams[home].league
        )
        group = leagues.get(league or "") or others.get(home) or others.get(final.id_of(meeting.away))
        if group is None:
            continue
        round = latest.get(group)
        if round and (
            len(round.teams) == 2 * _ROUND_MATCHES
            or days_between(round.opened, day, 0.0) > _ROUND_DAYS
            or not {meeting.home, meeting.away}.isdisjoint(round.teams)
        ):
            yield round
            round = Round(group, round.number + 1, day, [])
        round = latest[group] = round or Round(group, 1, day, [])
        round.teams += meeting.home, meeting.away
        round.matches_behind = place + 1
    yield from latest.values()


def _as_it_was(world: World, group: Group, playing: list[str], seen: set[str]) -> Group:
    """Return a group with those of its teams that had joined it and not yet left."""
    competition = world.teams[playing[-1]].last or group.competition
    if not group.is_league:
        return Group(
            competition, group.name, tuple(id for id in group.teams if id in world.teams), None, False
        )
    leagues = {id: world.teams[id].league for id in seen if id in world.teams}
    homes = {id: world.competitions[league] for id, league in leagues.items() if league}
    ours = {world.teams[id].league for id in playing}
    stayed = (
        id
        for id, home in homes.items()
        if home.has(id) and (leagues[id] in ours or not (home.name or home.is_established()))
    )
    return Group(competition, group.name, tuple(sorted({*playing, *stayed})), None, True)


def _smooth_curve(points: list[Point], world: World, group: Group) -> None:
    settings = world.settings_of(world.competitions[group.competition])
    for point, later in zip(points[-2::-1], points[::-1], strict=False):
        if group.is_league and later.round - point.round > _ROUNDS_AWAY:
            continue
        gap = transition(point.team, days_between(point.day, later.day, UNDATED_DAYS), settings)
        point.smoothed = smooth(point.filtered, gap, later.smoothed)


def smooth(filtered: Terms, gap: Terms, later: Terms) -> Terms:
    """Return terms given their smoothed values after a gap, which is as `transition` describes it."""
    (mean, variance), (kept, noise) = filtered, gap
    predicted = kept**2 * variance + noise
    gain = kept * variance / predicted.clip(1e-12)
    narrowing = np.minimum(later.variance - predicted, 0.0)
    return Terms(mean + gain * (later.mean - kept * mean), variance + gain**2 * narrowing)
