"""The ratings that ship with xgstream, and when a team in a match is taken to be one of them.

A name alone is not enough, since many sides are called Arsenal or Liverpool. The opponent or the competition
must agree, and the match must not be older than the rating.
"""

import functools
import itertools
import re

from msgspec.structs import replace

from xgstream.storage import files
from xgstream.storage.settings import DATA
from xgstream.teams.evidence import Fixture, date_of
from xgstream.teams.membership import competition_id
from xgstream.teams.squads import plain_name
from xgstream.teams.terms import CLUBS, NATIONS, aged_to, days_off
from xgstream.teams.world import SavedWorld, World

PATH = DATA / "ratings.xgs"
FORMAT = files.Format("ratings", SavedWorld)

_OWN_MATCHES, _OWN_DAYS = 10, 300  # a team with this many matches, this recent, keeps its own rating
_AGREEMENT_SD = 0.1  # between two ratings of one team from different sources
_ENTRANTS_ASKED = 32
_WORLDWIDE = re.compile(r"world|intercontinental|friendl")
_OUTSIDE_EUROPE = re.compile(r"\b(libertadores|sudamericana|conmebol|concacaf|caf|afc|ofc)\b")
_EUROPEAN_CUP = CLUBS + "uefa champions league"

Adoption = tuple[str, str]  # a team's id, and that of the bundled team which it turns out to be


@functools.cache
def shipped() -> SavedWorld:
    return FORMAT.loads(files.read(PATH), str(PATH))


def kind_of(id: str) -> str:
    """Return "clubs" or "nations" for a bundled team."""
    return (NATIONS if id.startswith(NATIONS) else CLUBS).strip("/")


def adoptions(world: World, fixture: Fixture, ids: tuple[str, str]) -> list[Adoption]:
    """Return those of a fixture's teams that go on from a bundled rating for the first time."""
    since = world.bundled.since
    if since is None or (fixture.day is not None and fixture.day < since):
        return []
    sides = list(zip(fixture.keys, ids, strict=True))
    fresh = [_unclaimed(world, fixture, key, id) for key, id in sides]
    if not any(fresh):
        return []
    home, away = (
        options or _origins(world, key, id) for options, (key, id) in zip(fresh, sides, strict=True)
    )
    vote = _entrants_vote(world, fixture)
    pairs = [pair for pair in itertools.product(home, away) if _can_meet(world, fixture, *pair)]
    if pairs and (vote >= 0 or fixture.cup):
        best = max(pairs, key=lambda pair: _closeness(world, *pair))
        return [(id, chosen) for id, chosen, options in zip(ids, best, fresh, strict=True) if options]
    belonging = ([it for it in options if _belongs(world, fixture, it, vote)] for options in fresh)
    return [(id, options[0]) for id, options in zip(ids, belonging, strict=True) if len(options) == 1]


def adopt(world: World, key: str, id: str, bundled_id: str, day: float | None) -> None:
    """Let a team go on from its bundled rating or, if its own is better founded, take only its scale."""
    own, bundled = world.teams.get(id), world.teams[bundled_id]
    if own is not None:
        drift = sum(aged_to(team, day, world.settings.teams).drift for team in (bundled, own))
        world.strengths.observe({id: 1.0}, world.strengths.of(bundled_id).widened(drift + _AGREEMENT_SD**2))
        world.strengths.share_scale(id, bundled_id)
    if own is not None and own.matches >= _OWN_MATCHES and days_off(own, day) <= _OWN_DAYS:
        world.teams[id] = replace(own, bundled=bundled.bundled, country=own.country or bundled.country)
        world.links[bundled_id] = id
        return
    world.links[id] = world.links[bundled_id] = bundled_id
    world.teams[bundled_id] = replace(bundled, key=key)
    if own is not None:
        del world.teams[id]
        for name in [name for name, it in world.competitions.items() if id in it.entrants]:
            competition = world.own(name)
            competition.entrants[bundled_id] = competition.entrants.pop(id)
            if id in competition.table:
                competition.table[bundled_id] = competition.table.pop(id)


def _unclaimed(world: World, fixture: Fixture, key: str, id: str) -> list[str]:
    """Return the bundled teams that a side might be, unless that is already settled."""
    if id in world.teams and world.teams[id].bundled is not None:
        return []
    country = (fixture.country if not fixture.cup else None) or (
        id in world.teams and world.teams[id].country
    )
    return [
        option
        for option in world.bundled.called(key)
        if option not in world.links
        and _applies(world.teams[option].bundled or 0.0, fixture, world.day)
        and not (country and world.teams[option].country not in (None, country))
    ]


def _applies(since: float, fixture: Fixture, latest: float | None) -> bool:
    """Whether a match is not before a day. An undated one goes by its season, or by the matches before it."""
    if fixture.day is not None:
        return fixture.day >= since
    if year := re.search(r"(19|20)\d\d", fixture.season or ""):
        return year[0] >= (date_of(since) or "")[:4]
    return latest is None or latest >= since


def _origins(world: World, key: str, id: str) -> list[str]:
    """Return the bundled team that a side is already known to be, if any."""
    return [option for option in world.bundled.called(key) if world.links.get(option) == id]


def _can_meet(world: World, fixture: Fixture, home: str, away: str) -> bool:
    name, (same_country, same_scale, _) = plain_name(fixture.competition or ""), _closeness(world, home, away)
    if kind_of(home) != kind_of(away):
        return name == "friendly"
    if home.startswith(NATIONS) or _WORLDWIDE.search(name):
        return True
    if _OUTSIDE_EUROPE.search(name) and _is_european(world, home):
        return False
    return same_scale and (fixture.cup or same_country or not name)


def _is_european(world: World, id: str) -> bool:
    cup = world.competitions.get(_EUROPEAN_CUP)
    return cup is not None and world.strengths.are_linked(id, next(iter(cup.entrants)))


def _closeness(world: World, home: str, away: str) -> tuple[bool, bool, int]:
    first, second = world.teams[home], world.teams[away]
    same_scale = world.strengths.are_linked(home, away)
    return first.country == second.country, same_scale, first.matches + second.matches


def _entrants_vote(world: World, fixture: Fixture) -> int:
    """Return how many more of the competition's teams have a bundled name than do not."""
    competition = world.competitions.get(competition_id(world, fixture)) if fixture.competition else None
    if competition is None:
        return 0
    latest = itertools.islice(reversed(competition.entrants), _ENTRANTS_ASKED)
    keys = {*fixture.keys, *(world.teams[team].key for team in latest)}
    return sum(1 if world.bundled.called(key) else -1 for key in keys)


def _belongs(world: World, fixture: Fixture, id: str, vote: int) -> bool:
    """Whether the competition alone shows that a side is this bundled team."""
    if not fixture.competition:
        return False
    words = set(plain_name(fixture.competition).split())
    competition = world.competitions.get(competition_id(world, fixture))
    if competition and vote > 0:
        latest = itertools.islice(reversed(competition.entrants), _ENTRANTS_ASKED)
        others = (it for other in latest for it in _origins(world, world.teams[other].key, other))
        if any(_can_meet(world, fixture, id, other) for other in others):
            return True
    played_in = (it.name for it in world.competitions.values() if it.name and id in it.entrants)
    return vote >= 0 and any(len(words) > 1 and words <= set(plain_name(it).split()) for it in played_in)
