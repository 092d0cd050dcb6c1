"""Teams that share a name.

One name is one team, in all its competitions, until the matches show otherwise. They do when it plays in the
leagues of two countries, or in two leagues at once, even if only their teams tell the leagues apart. The
verdict depends on the set of matches alone, never on the order in which they came.
"""

import bisect
import itertools
import math
from collections import defaultdict

from xgstream.teams.circles import Circles
from xgstream.teams.evidence import Fixture
from xgstream.teams.squads import plain_name

League = tuple[str, str]  # its name and its country, either of which may be empty

_CLASH_DAYS, _CLASHES = 1.5, 3  # no team keeps playing on the same or the next day
_NEAR_DAYS, _MOST_TIES_A_YEAR = 10, 17  # nor has a cup more rounds than this


class Namesakes:
    def __init__(self) -> None:
        self._days: dict[str, dict[League, list[float]]] = defaultdict(dict)  # of each name's league matches
        self._ids: dict[str, dict[League, str]] = {}  # only for names that stand for several teams
        self._circles = defaultdict[League, Circles](Circles)
        self._in_circles: dict[str, tuple[str, ...]] = {}  # the ids of names that are split within a league

    def copy(self) -> "Namesakes":
        twin = Namesakes()
        for key, leagues in self._days.items():
            twin._days[key] = {league: days.copy() for league, days in leagues.items()}
        twin._ids, twin._in_circles = self._ids.copy(), self._in_circles
        twin._circles.update({league: circles.copy() for league, circles in self._circles.items()})
        return twin

    def ids(self, key: str, fixture: Fixture) -> tuple[str, ...]:
        """Return the ids of the teams that a key may stand for in a fixture."""
        split = self._ids.get(key)
        if not split and key in self._in_circles:
            circles, opponent = self._circles.get(_league(fixture)), fixture.keys[fixture.keys[0] == key]
            id = circles and not fixture.cup and circles.ids.get(key, {}).get(opponent)
            return (id,) if id else self._in_circles[key]
        if not (split or fixture.country):
            return (key,)
        known, league = split or dict.fromkeys(self._days.get(key, ()), key), _league(fixture)
        if league in known and fixture.competition:
            return (known[league],)
        abroad = {id for (_, country), id in known.items() if _differ(country, league[1])}
        ids = tuple(id for id in dict.fromkeys(known.values()) if id not in abroad)
        if fixture.cup or not known:
            return ids or tuple(dict.fromkeys(known.values())) or (key,)
        return ids or (_id(key, league),)

    def add(self, fixture: Fixture) -> float | None:
        """Count a match. If that changes who a team is, return the first day on which it matters."""
        return self._change(fixture, adding=True)

    def remove(self, fixture: Fixture) -> float | None:
        return self._change(fixture, adding=False)

    def _change(self, fixture: Fixture, adding: bool) -> float | None:
        if fixture.cup or fixture.day is None:
            return None
        league, day, since = _league(fixture), fixture.day, None
        circles = self._circles[league]
        is_news = circles.count(*fixture.keys, 1 if adding else -1)
        for key in fixture.keys:
            leagues = self._days[key]
            days = leagues.setdefault(league, [])
            may_clash = bool(days) and day - days[-1] < _CLASH_DAYS and adding != (key in circles.in_doubt)
            if adding:
                bisect.insort(days, day)
            else:
                days.remove(day)
            if may_clash and _plays_twice_at_once(days) == adding:
                circles.in_doubt ^= {key}
                is_news = True
            if not days:
                del leagues[league]
            if len(leagues) < 2 and key not in self._ids:
                continue
            others = (other for other in leagues.values() if other is not days)
            if (
                len(days) < 2
                or day <= days[0]
                or any(_distance(other, day) <= _NEAR_DAYS for other in others)
            ):
                since = min(filter(None, (since, self._judge(key, day))), default=None)
        return (
            min(filter(None, (since, self._judge_circles(league, day))), default=None) if is_news else since
        )

    def _judge_circles(self, league: League, day: float) -> float | None:
        """Group the opponents of a league's doubtful names, and return from when that matters."""
        if not (opponents := self._circles[league].judge()):
            return None
        old, self._in_circles = self._in_circles, {}
        for _, circles in sorted(self._circles.items()):
            self._in_circles |= {key: tuple(sorted({*ids.values()})) for key, ids in circles.ids.items()}
        if old != self._in_circles:
            return -math.inf
        return min(day, *(self._days[it].get(league, [day])[0] for it in opponents)) - 1e-3

    def _judge(self, key: str, day: float) -> float | None:
        """Group a name's leagues into teams, and return from when any of its matches has changed hands."""
        leagues, old = self._days[key], self._ids.pop(key, {})
        teams: list[list[League]] = []
        for league in sorted(leagues, key=lambda league: (leagues[league][0], league)):
            fitting = (it for it in teams if not any(_conflict(league, other, leagues) for other in it))
            if (team := next(fitting, None)) is None:
                teams.append(team := [])
            team.append(league)
        if len(teams) > 1:
            self._ids[key] = {
                it: _id(key, team[0]) if at else key for at, team in enumerate(teams) for it in team
            }
        new = self._ids.get(key, {})
        changed = [
            days[0] for league, days in leagues.items() if old.get(league, key) != new.get(league, key)
        ]
        return None if old == new else min([day, *changed]) - 1e-3


def _league(fixture: Fixture) -> League:
    return plain_name(fixture.competition or ""), fixture.country or ""


def _id(key: str, league: League) -> str:
    return f"{key}/{league[1] or league[0]}"


def _differ(country: str, other: str) -> bool:
    return bool(country and other) and country != other


def _conflict(league: League, other: League, days: dict[League, list[float]]) -> bool:
    if _differ(league[1], other[1]):
        return True
    if league[0] == other[0]:
        return False
    fewer, more = sorted((days[league], days[other]), key=len)
    distances = [_distance(more, day) for day in fewer]
    if sum(distance < _CLASH_DAYS for distance in distances) >= _CLASHES:
        return True
    near = [day for day, distance in zip(fewer, distances, strict=True) if distance <= _NEAR_DAYS]
    return any(last - first < 330 for first, last in zip(near, near[_MOST_TIES_A_YEAR:], strict=False))


def _plays_twice_at_once(days: list[float]) -> bool:
    return sum(later - day < _CLASH_DAYS for day, later in itertools.pairwise(days)) >= _CLASHES


def _distance(days: list[float], day: float) -> float:
    """Return how far a day is from the nearest of some sorted days."""
    at = bisect.bisect(days, day)
    return min(abs(day - near) for near in days[max(at - 1, 0) : at + 1])
