"""What the league tools ask of a competition's pool of teams."""

from collections.abc import Iterable

from xgstream.errors import InputError
from xgstream.model import Model
from xgstream.teams.dynamics import BREAK_DAYS
from xgstream.teams.evidence import Fixture
from xgstream.teams.pool import Pool
from xgstream.teams.strengths import Strengths


def prepared(strengths: Strengths, fixtures: Iterable[Fixture]) -> Pool:
    """Return the last fixture's pool, had each been about to kick off in turn and none been played."""
    own: set[Pool] = set()
    for fixture in fixtures:
        strengths = strengths.prepare(fixture, own)
    return strengths.pools[0]


def current(pool: Pool) -> list[str]:
    """Return the keys of the teams that have not left, as the relegated have once a new season is going."""

    def has_left(last_match: int, day: float | None) -> bool:
        missed = (pool.matches - last_match) / len(pool.teams)
        return missed > 3 if day is None or pool.day is None else missed > 1 and pool.day - day > BREAK_DAYS

    return [key for key, team in pool.teams.items() if not has_left(team.last_match, team.day)]


def pools_for(model: Model, competition: str | None) -> list[Pool]:
    """Return the pool of a competition, given by its name or by one of its teams, or else all pools."""
    pools = list(model.strengths.pools)
    if not pools:
        raise InputError("the model has rated no teams: give a FILE of finished matches, or --model PATH")
    if competition is None:
        return pools
    named = [pool for pool in pools if (pool.name or "").casefold() == competition.casefold()]
    if pool := named[0] if named else model.strengths.pool_of(model.key_of(competition)):
        return [pool]
    raise InputError(f"no competition or team is called {competition!r}; {listing(pools)}")


def listing(pools: Iterable[Pool]) -> str:
    """Say what --competition could be. A team stands for a competition that has no name."""
    names = sorted(repr(pool.name or pool.teams[current(pool)[0]].name) for pool in pools)
    return f"--competition takes a name or any of its teams, such as {' or '.join(names[:12])}"
