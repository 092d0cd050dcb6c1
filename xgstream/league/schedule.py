"""Where seasons begin and end, and which fixtures a round robin has left."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from xgstream.errors import InputError
from xgstream.match.scoreline import Forecast
from xgstream.teams.evidence import Fixture

_SHORTEST_SUMMER = 25  # days
_MATCHES_TO_BE_SEEN = 3  # by when, on average, every team of a season has played
MOST_TEAMS = 48  # in a round robin

Played = tuple[Fixture, tuple[int, int]]


class Season(NamedTuple):
    """One season of a league, each part in order of date."""

    played: Sequence[Played]
    in_play: Sequence[tuple[Fixture, Forecast]] = ()
    remaining: Sequence[Fixture] = ()

    def as_it_stands(self) -> list[Played]:
        """Return the results, and the scores in play as if they were results."""
        return [*self.played, *((fixture, forecast.score) for fixture, forecast in self.in_play)]

    def fixtures(self) -> list[Fixture]:
        return [*(fixture for fixture, _ in self.as_it_stands()), *self.remaining]

    def names(self) -> dict[str, str]:
        """Return each team's name by its key."""
        return dict(pair for it in self.fixtures() for pair in zip(it.keys, it.names, strict=True))


def season_starts(fixtures: Sequence[Fixture], meetings: int) -> list[int]:
    """Return the index of each season's first match, going by the labels if all have one.

    Otherwise a season is over when a new team turns up late or a fixture comes once too often, provided
    that, if there are dates, this is just after a break. A winter break alone ends nothing.
    """
    if all(labels := [fixture.season for fixture in fixtures]):
        return [at for at, label in enumerate(labels) if not at or label != labels[at - 1]]
    starts, played, teams = [0], Counter[tuple[str, str]](), set[str]()
    for at, fixture in enumerate(fixtures):
        late = 2 * (at - starts[-1]) > _MATCHES_TO_BE_SEEN * len(teams) and not teams.issuperset(fixture.keys)
        if late or played[fixture.keys] >= (meetings + 1) // 2:
            recent = range(max(at - len(teams) // 2, starts[-1] + 1), at + 1)
            gap, start = max((_gap(fixtures[it - 1], fixtures[it]), it) for it in recent)
            if gap >= _SHORTEST_SUMMER:
                starts.append(start)
                played = Counter(earlier.keys for earlier in fixtures[start:at])
                teams = set(itertools.chain(*played))
        played[fixture.keys] += 1
        teams.update(fixture.keys)
    return starts


def _gap(earlier: Fixture, later: Fixture) -> float:
    return float("inf") if earlier.day is None or later.day is None else later.day - earlier.day


def open_next_season(played: Sequence[Fixture], coming: Sequence[Fixture], meetings: int) -> bool:
    """Whether fixtures follow a complete season, and bring a new team or come after a break."""
    teams = {key for fixture in played for key in fixture.keys}
    if not played or 2 * len(played) < meetings * len(teams) * (len(teams) - 1):
        return False
    newcomers = any(not teams.issuperset(fixture.keys) for fixture in coming)
    return newcomers or _SHORTEST_SUMMER <= _gap(played[-1], coming[0]) < float("inf")


def still_to_meet(names: dict[str, str], listed: Sequence[Fixture], meetings: int) -> list[Fixture]:
    """Return, without dates, what a round robin of the teams named by key lacks beyond the listed matches."""
    if len(names) > MOST_TEAMS:
        raise InputError(f"{len(names)} teams are too many for a round robin: give its --fixtures")
    hosted, keys, missing = Counter(fixture.keys for fixture in listed), sorted(names), []
    for (first, home), (second, away) in itertools.combinations(enumerate(keys), 2):
        if (met := hosted[home, away] + hosted[away, home]) > meetings:
            raise InputError(
                f"{names[home]} and {names[away]} meet {met} times this season, not {meetings}: say how "
                "often with --meetings, when the season began with --since, or what remains with --fixtures"
            )
        for meeting in range(met, meetings):
            if (hosted[home, away], (first + second) % 2) > (hosted[away, home], 0):
                home, away = away, home
            hosted[home, away] += 1
            fixture = Fixture((home, away), (names[home], names[away]), None, None, False)
            missing.append((meeting, (first + second) % len(keys), fixture))  # no team twice in a round
    return [fixture for *_, fixture in sorted(missing, key=lambda it: it[:2])]
