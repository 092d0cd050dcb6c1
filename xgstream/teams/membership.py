"""Which competition a match belongs to, where a new team starts, and when a team changes league.

A competition's first teams are level + own, with variances L and s², both unknown. The level is never
stored: given n earlier teams, the next is w·Σ(their strengths) with w = L / (n·L + s²), plus an offset of
variance s²·(1 + w), which is the same hierarchical prior in its predictive form. Once the competition is
established, a newcomer starts below its teams' mean, as promoted sides do.
"""

import itertools

import numpy as np
from msgspec.structs import replace

from xgstream.teams.evidence import Fixture
from xgstream.teams.kalman import Normal
from xgstream.teams.squads import plain_name
from xgstream.teams.terms import CLUBS, NATIONS, Competition, Team, days_off, new_team, unknown_effects
from xgstream.teams.world import Meeting, World

_SHORTEST_SUMMER_DAYS = 25
_STREAK_TO_MOVE = 3  # matches in a row in another league, in mid-season
_STREAK_OF_A_LEAGUE = 12  # no team plays this many cup ties in a row while it has a league
_ABSENT_DAYS, _ABSENT_MATCHES = 300, 100  # a team gone for longer on both counts returns as promoted
_MOST_PEERS = 32
_TOP_DIVISION_SD = 0.19  # of its teams' strengths
_RENAMED_SD = 0.06  # of a new competition's terms, about those of the one that its teams come from


def settled(world: World, fixture: Fixture, ids: tuple[str, str]) -> Meeting | None:
    """Return the meeting if the world needs no change for it, as with most matches."""
    home, away = ids
    first, second = world.teams.get(home), world.teams.get(away)
    if first is None or second is None:
        return None
    id = competition_id(world, fixture) if fixture.competition else first.league
    if id is None or (competition := world.competitions.get(id)) is None:
        return None
    if fixture.cup and fixture.competition:
        return Meeting(home, away, id)
    if first.league == second.league == id and not (
        _was_away(first, home, competition, fixture) or _was_away(second, away, competition, fixture)
    ):
        return Meeting(home, away, id)
    return None


def admit(world: World, fixture: Fixture, ids: tuple[str, str]) -> Meeting:
    """Give the world the match's competition and teams, with each team in its league."""
    id = _named(world, fixture, ids) if fixture.competition else _unnamed(world, fixture, ids)
    for side in sorted((0, 1), key=lambda side: ids[side] not in world.teams):  # a newcomer needs its peers
        team, competition = world.teams.get(ids[side]), world.competitions[id]
        if team is None or (team.league == id and _was_away(team, ids[side], competition, fixture)):
            _start(world, fixture, ids, side, id)
        elif team.league != id and _has_moved(world, team, fixture, id):
            _move(world, ids[side], id)
    return Meeting(*ids, id)


def competition_id(world: World, fixture: Fixture) -> str:
    """Return the id of a named competition. Two countries may use one name."""
    id = plain_name(fixture.competition or "")
    known = world.competitions.get(id)
    if known and known.country and fixture.country and known.country != fixture.country:
        return f"{id}/{fixture.country}"
    return id


def _named(world: World, fixture: Fixture, ids: tuple[str, str]) -> str:
    id, known = competition_id(world, fixture), [world.teams[it] for it in ids if it in world.teams]
    if id not in world.competitions:
        world.competitions[id] = _new_competition(world, fixture, known)
    competition = world.competitions[id]
    if competition.cup and not fixture.cup:
        if any(team.last == id and team.streak >= _STREAK_OF_A_LEAGUE for team in known):
            world.own(id).cup = False
    elif not competition.cup and not competition.is_established() and _is_a_tie(world, fixture, known, id):
        world.own(id).cup = True
    if fixture.country and not competition.country:
        world.own(id).country = fixture.country
    return id


def _is_a_tie(world: World, fixture: Fixture, known: list[Team], id: str) -> bool:
    """Whether teams of two other leagues meet, in mid-season or across a border, as only in a cup."""
    leagues = {team.league for team in known if team.league and team.league != id}
    if len(leagues) < 2:
        return False
    if len({team.country for team in known if team.country}) == 2:
        return True
    return all(days_off(team, fixture.day) < _SHORTEST_SUMMER_DAYS for team in known)


def _new_competition(world: World, fixture: Fixture, known: list[Team]) -> Competition:
    count = len(world.covariates)
    new = Competition(
        fixture.competition,
        fixture.country,
        fixture.cup,
        effects=unknown_effects(count),
        scales=(0.0,) * count,
    )
    name = plain_name(fixture.competition or "")
    ids = [kind + name for kind in (CLUBS, NATIONS) if any(team.bundled for team in known)]
    ids = [id for id in ids if id in world.competitions] or [
        id for it in known if (id := it.league or it.last)
    ]
    if earlier := [world.competitions[id] for id in ids]:
        old = max(earlier, key=lambda competition: competition.matches)
        new.base, new.home = old.base.widened(_RENAMED_SD**2), old.home.widened(_RENAMED_SD**2)
        new.conversion, new.late_shots = old.conversion.widened(_RENAMED_SD**2), old.late_shots
    return new


def _unnamed(world: World, fixture: Fixture, ids: tuple[str, str]) -> str:
    """Return the competition of a match that names none. Teams linked by such matches share one."""
    known = [world.teams[it] for it in ids if it in world.teams]
    leagues = list(dict.fromkeys(team.league for team in known if team.league))
    leagues = leagues or list(dict.fromkeys(team.last for team in known if team.last))
    if not leagues:
        id = f"/{ids[0]}"
        world.competitions[id] = replace(_new_competition(world, fixture, known), cup=False)
        return id
    if len(leagues) == 1:
        return leagues[0]
    smaller, larger = sorted(leagues, key=lambda id: world.competitions[id].matches)
    if not (world.competitions[smaller].name or world.competitions[smaller].is_established() or fixture.cup):
        _merge(world, smaller, larger)
        return larger
    return leagues[0] if fixture.cup or not known[0].league else _across_leagues(world, fixture, ids, leagues)


def _across_leagues(world: World, fixture: Fixture, ids: tuple[str, str], leagues: list[str]) -> str:
    """Return the league in which two leagues' teams meet, where the match names none.

    The side that keeps meeting another league's teams has changed division. A season's opener counts twice.
    """
    runs = []
    for id in ids:
        team = world.teams[id]
        run, matches = team.crossings or (0, 0)
        run = max(run - (team.matches - matches), 0)  # each match in its own league since then counts against
        is_new_season = days_off(team, fixture.day) >= _SHORTEST_SUMMER_DAYS
        runs.append(run + (2 if is_new_season else 1))
        world.teams[id] = replace(team, crossings=(runs[-1], team.matches + 1))
    visitor = 0 if runs[0] > runs[1] else 1
    league = leagues[1 - visitor]
    if runs[visitor] >= _STREAK_TO_MOVE and runs[0] != runs[1]:
        _move(world, ids[visitor], league)
        world.teams[ids[visitor]] = replace(world.teams[ids[visitor]], crossings=None)
    return league


def _merge(world: World, id: str, into: str) -> None:
    """Join two parts of what turns out to be one league."""
    part, league = world.competitions.pop(id), world.own(into)
    joining, members = part.teams(), league.teams()
    motion = world.settings_of(league)
    world.strengths.link(members[0], joining[0])
    weights = dict.fromkeys(members, -1 / len(members)) | dict.fromkeys(joining, 1 / len(joining))
    gap = motion.newcomer_mean if league.is_established() else 0.0
    sd = motion.newcomer_sd if league.is_established() else motion.start_sd
    if set(joining).isdisjoint(members):
        world.strengths.observe(weights, Normal(gap, sd**2 * (1 / len(members) + 1 / len(joining))))
    if not league.is_established():
        start = Competition(None)
        league.base = _pooled(league.base, part.base, start.base)
        league.home = _pooled(league.home, part.home, start.home)
        league.conversion = _pooled(league.conversion, part.conversion, start.conversion)
    league.matches, league.table = league.matches + part.matches, part.table | league.table
    league.entrants.update({team: (league.matches, day) for team, (_, day) in part.entrants.items()})
    for team in part.entrants:
        old = world.teams[team]
        moved = {field: into for field in ("league", "last") if getattr(old, field) == id}
        world.teams[team] = replace(old, **moved)


def _pooled(one: Normal, other: Normal, prior: Normal) -> Normal:
    """Return a term given the evidence behind two estimates of it, whose common prior must count once."""
    precision = 1 / one.variance + 1 / other.variance - 1 / prior.variance
    if precision <= 1 / one.variance:
        return one
    weighted = one.mean / one.variance + other.mean / other.variance - prior.mean / prior.variance
    return Normal(weighted / precision, 1 / precision)


def _was_away(team: Team, id: str, league: Competition, fixture: Fixture) -> bool:
    """Whether a team has spent a season somewhere that the data does not cover."""
    if fixture.day is not None and team.day is not None and fixture.day - team.day <= _ABSENT_DAYS:
        return False
    missed = league.matches - league.entrants[id][0] if id in league.entrants else 0
    return missed > max(_ABSENT_MATCHES, 5 * len(league.entrants))


def _start(world: World, fixture: Fixture, ids: tuple[str, str], side: int, id: str) -> None:
    team, opponent, competition = ids[side], ids[1 - side], world.competitions[id]
    settings = world.settings_of(competition)
    motion = settings.without_league if competition.cup else settings
    peers = _peers(competition, team) or ([opponent] if opponent in world.teams else [])
    if peers and (competition.is_established() or (competition.cup and world.teams[peers[0]].matches >= 10)):
        scale, weight = 1.0 if competition.cup else _spread(world, peers), 1 / len(peers)
        sd = scale * motion.newcomer_sd
        offset = Normal(scale * motion.newcomer_mean, sd**2)
    else:
        sd = motion.start_sd
        weight = settings.level_sd**2 / (len(peers) * settings.level_sd**2 + sd**2)
        offset = Normal(0.0, sd**2 * (1 + weight))
    world.strengths.add(team, offset, dict.fromkeys(peers, weight))
    fresh = new_team(fixture.names[side], fixture.keys[side], sd, motion, settings)
    league, country = (None, None) if competition.cup else (id, competition.country)
    world.teams[team] = replace(fresh, day=fixture.day, league=league, country=country)


def _peers(competition: Competition, team: str) -> list[str]:
    """Return the competition's latest teams, other than this one."""
    latest = itertools.islice(reversed(competition.entrants), _MOST_PEERS)
    return [other for other in latest if other != team and competition.has(other)]


def _spread(world: World, peers: list[str]) -> float:
    """Return how unequal a league is, against a top division. In an even one, newcomers lag less."""
    sd = float(np.std([world.strengths.of(peer).mean for peer in peers]))
    return min(max(sd / _TOP_DIVISION_SD, 0.6), 1.0)


def _has_moved(world: World, team: Team, fixture: Fixture, id: str) -> bool:
    """Whether a match in a competition other than its league shows that this is now the team's league."""
    competition = world.competitions[id]
    if fixture.cup or competition.cup:
        return False
    if team.league is None and team.matches >= _STREAK_OF_A_LEAGUE:
        return team.last == id and team.streak >= 2 * _STREAK_TO_MOVE  # or else it is a national team
    if team.last == id and team.streak >= _STREAK_TO_MOVE:
        return True
    if not fixture.competition:
        return False
    if team.league is None or world.competitions[team.league].bundled:
        return True
    return days_off(team, fixture.day) >= _SHORTEST_SUMMER_DAYS


def _move(world: World, team: str, id: str) -> None:
    """Change a team's league. While matches say little of the gap between the two, it is the usual one."""
    old, league = world.teams[team], world.competitions[id]
    world.teams[team] = replace(old, league=id, country=league.country or old.country)
    if old.league is None or league.has(team) or not league.is_established():
        return
    joined, left = ([it for it in world.members(name) if it != team] for name in (id, old.league))
    if joined and left:
        strengths, settings = world.strengths, world.settings_of(league)
        gap = dict.fromkeys(left, -1 / len(left)) | dict.fromkeys(joined, 1 / len(joined))
        strengths.link(joined[0], team)
        if strengths.of_sum(gap).variance > settings.division_sd**2:
            promoted = strengths.of(team).mean > strengths.joint(left)[0].mean()
            strengths.observe(
                gap, Normal(settings.division_gap * (1 if promoted else -1), settings.division_sd**2)
            )
