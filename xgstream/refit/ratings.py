"""The club and national ratings that ship with xgstream, from openly licensed results.

Clubs come from openfootball and FiveThirtyEight, and national teams from martj42/international_results.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from xgstream.refit.sources import Sources
from xgstream.refit.teams import results, taught, world_results
from xgstream.storage import files
from xgstream.storage.settings import Settings
from xgstream.teams import bundled
from xgstream.teams.evidence import Evidence, Fixture
from xgstream.teams.strengths import Pool
from xgstream.teams.terms import CLUBS, DAYS_A_YEAR, NATIONS, Competition, Team
from xgstream.teams.world import SavedWorld, World

_KEPT_DAYS = 6 * DAYS_A_YEAR  # a team that has not played for longer is left out
_FEWEST_MATCHES = 4
_SAME_MATCH_DAYS = (0, -1, 1, -2, 2)  # sources differ in time zone, and on the day of an interrupted match
# By the first word of each of FiveThirtyEight's leagues that openfootball lacks.
_COUNTRIES = {
    "Danish": "denmark", "FA": "england", "National": "united states", "Norwegian": "norway",
    "South": "south africa", "Swedish": "sweden", "United": "united states",
}  # fmt: skip


def refit(sources: Sources, settings: Settings, steps: int) -> Settings:
    clubs = _one_account_each(world_results(sources, "clubs"), results(sources.archived("openfootball")))
    # Cup ties later than any league's results are left to `update`, which fetches both from that day on.
    last = max(it.fixture.day or 0.0 for it in clubs if not it.fixture.cup)
    clubs = [it for it in clubs if (it.fixture.day or 0.0) <= last]
    first, second = (
        _shipped(settings, clubs, CLUBS),
        _shipped(settings, world_results(sources, "nations"), NATIONS),
    )
    both = SavedWorld(
        first.teams | second.teams, first.competitions | second.competitions, first.pools + second.pools
    )
    files.write_atomically(bundled.PATH, bundled.FORMAT.dumps(both))
    return settings


def _one_account_each(with_xg: Sequence[Evidence], openfootball: Sequence[Evidence]) -> list[Evidence]:
    """Keep FiveThirtyEight's account of a match, which may have xG, under openfootball's names."""
    theirs = {(it.fixture.keys, it.fixture.day or 0.0): it for it in openfootball}
    names: dict[str | None, Counter[tuple[str | None, str | None]]] = defaultdict(Counter)
    twins = []
    for fixture in (it.fixture for it in with_xg):
        near = ((fixture.keys, (fixture.day or 0.0) + days) for days in _SAME_MATCH_DAYS)
        twins.append(twin := next((theirs.pop(key).fixture for key in near if key in theirs), None))
        if twin:
            names[fixture.competition][twin.competition, twin.country] += 1

    def renamed(match: Evidence, twin: Fixture | None) -> Evidence:
        own = match.fixture.competition or ""
        name, country = (
            names[own].most_common(1)[0][0] if names[own] else (own, _COUNTRIES.get(own.split()[0]))
        )
        return replace(
            match, fixture=twin or replace(match.fixture, competition=name, country=country, season=None)
        )

    return [*map(renamed, with_xg, twins), *theirs.values()]


def _shipped(settings: Settings, matches: Iterable[Evidence], prefix: str) -> SavedWorld:
    """Return the ratings after these matches, of teams that still play, with the prefix on every id."""
    world = taught(settings, matches).view().world
    since = math.floor(world.day or 0.0) + 1.0
    kept = {
        id: team
        for id, team in world.teams.items()
        if since - (team.day or 0.0) < _KEPT_DAYS and team.matches >= _FEWEST_MATCHES
    }
    used = {id for team in kept.values() for id in (team.league, team.last)}
    competitions = {
        prefix + id: _bundled_competition(it, kept, prefix)
        for id, it in world.competitions.items()
        if id in used or (it.cup and since - (it.day or 0.0) < _KEPT_DAYS and it.matches > 100)
    }
    teams = {
        prefix + id: replace(
            it, league=it.league and prefix + it.league, last=f"{prefix}{it.last}", bundled=since
        )
        for id, it in kept.items()
    }
    return SavedWorld(teams, competitions, tuple(_pools(world, kept, prefix)))


def _bundled_competition(competition: Competition, kept: dict[str, Team], prefix: str) -> Competition:
    entrants = {prefix + id: last for id, last in competition.entrants.items() if id in kept}
    return replace(competition, entrants=entrants, table={}, season=None, bundled=True)


def _pools(world: World, kept: dict[str, Team], prefix: str) -> Iterator[Pool]:
    """Yield a pool for each country's clubs, and one for each other team.

    That drops the covariance between them, which keeps the file small. Most of it is the doubt about the
    level of their whole scale, which no match on that scale sees, so strengths are first centred.
    """
    scales = defaultdict(list)
    for id in kept:
        scales[world.strengths.scale_of(id)].append(id)
    for scale, ids in scales.items():
        mean, covariance = world.strengths.joint(ids)
        parts = defaultdict(list)
        if len(ids) > len(kept) / 2:
            weights = 1 / covariance.diagonal()
            centring = np.eye(len(ids)) - weights / weights.sum()
            covariance = centring @ covariance @ centring.T
            for at, id in enumerate(ids):
                parts[kept[id].country or id].append(at)
        for part in parts.values() or [list(range(len(ids)))]:
            members = tuple(prefix + ids[at] for at in part)
            yield Pool(members, mean[part], covariance[np.ix_(part, part)], prefix + scale)
