"""Attack and defence as they bear on goals: form, finishing and covariates included."""

from collections.abc import Collection, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xgstream.league.past import Date, day_of
from xgstream.league.pools import current, pools_for
from xgstream.model import Model
from xgstream.numerics.jit import Floats
from xgstream.storage.team_settings import TeamSettings
from xgstream.teams.dynamics import COVARIATES, TEAM_TERMS
from xgstream.teams.evidence import date_of
from xgstream.teams.pool import Pool, Team
from xgstream.updates import BAND_SDS, Band

QUANTITIES = ("attack", "defence", "overall")
_NOBODY = ""


class Rating(Struct, frozen=True):
    """Against its league's average, a team scores exp(attack) times as many and concedes exp(−defence)."""

    team: str
    matches: int
    attack: Band
    defence: Band
    overall: Band  # their sum


class Ratings(Struct, frozen=True):
    competition: str | None
    date: str | None
    home_advantage: Band  # the log of home goals over away goals, between equal teams
    covariates: dict[str, Band]  # added to a side's log goals, and taken from the other's, by an edge of 1 sd
    teams: list[Rating]  # the best first


def ratings(
    model: Model, *, competition: str | None = None, teams: Collection[str] = (), date: Date | None = None
) -> list[Ratings]:
    """Return each competition's ratings as of its last match, or drifted on to a later date.

    They are of its current teams, or of those in `teams` that it has ever had.
    """
    day, wanted = None if date is None else day_of(date), {model.require_team(team) for team in teams}
    tables = []
    for pool in pools_for(model, competition):
        if keys := [key for key in pool.teams if key in wanted] if wanted else current(pool):
            tables.append(_ratings(model, pool.copy(), keys, day))
    return tables


def _ratings(model: Model, pool: Pool, keys: list[str], day: float | None) -> Ratings:
    settings, league = model.strengths.settings_of(pool), current(pool)
    everyone = list(dict.fromkeys((*league, *keys)))
    _wake(pool, everyone)
    if pool.day is not None:
        pool.age(everyone, max(pool.day, day or pool.day), settings)
    found = bands(rows(pool, keys, league, settings), pool.mean, pool.covariance).tolist()
    teams = [
        Rating(pool.teams[key].name, pool.teams[key].matches, *(Band(*band) for band in three))
        for key, three in zip(keys, found, strict=True)
    ]
    at_home, on_neutral = (_against_nobody(pool, keys[0], neutral, settings) for neutral in (False, True))
    shared = np.eye(len(pool.mean))[COVARIATES - 1 : COVARIATES + len(pool.scales)]
    shared[0] = np.subtract(*(at_home - on_neutral))
    home, *effects = (Band(*band) for band in bands(shared, pool.mean, pool.covariance).tolist())
    covariates = dict(zip(model.strengths.covariates, effects, strict=True))
    teams.sort(key=lambda team: -team.overall.mean)
    return Ratings(pool.name, date_of(pool.day), home, covariates, teams)


def _wake(pool: Pool, keys: Sequence[str]) -> None:
    """Give resting teams terms in the state, however large that makes it."""
    resting = [key for key in keys if pool.teams[key].rested]
    start = len(pool.mean)
    pool.grow(TEAM_TERMS * len(resting))
    for place, key in enumerate(resting):
        terms = pool.terms(key)
        pool.teams[key] = replace(pool.teams[key], start=start + TEAM_TERMS * place)
        pool.admit(key, pool.teams[key], *terms)


def rows(pool: Pool, keys: Sequence[str], league: Collection[str], settings: TeamSettings) -> Floats:
    """Return [team, quantity, term]: what gives each rating from the state, centred on the league's teams."""
    goals = {key: _against_nobody(pool, key, True, settings) for key in dict.fromkeys((*keys, *league))}
    centred = np.array([goals[key] for key in keys]) - np.mean([goals[key] for key in league], axis=0)
    attack, defence = centred[:, 0], -centred[:, 1]
    return np.stack((attack, defence, attack + defence), axis=1)


def _against_nobody(pool: Pool, key: str, neutral: bool, settings: TeamSettings) -> Floats:
    """Return the rows of a team's log goals for and against, when all its opponent's terms are 0."""
    size = len(pool.mean)
    nobody = Team(_NOBODY, size, None, 0, statistics=(0.0,) * len(pool.scales))
    pair = replace(pool, teams={key: pool.teams[key], _NOBODY: nobody}, mean=np.zeros(size + TEAM_TERMS))
    return pair.design((key, _NOBODY), neutral, settings)[:, :size]


def bands(rows: Floats, mean: Floats, covariance: Floats) -> Floats:
    """Return the mean, low and high of rows·state, along a new last axis."""
    sds = np.sqrt(((rows @ covariance) * rows).sum(-1).clip(0))
    return (rows @ mean)[..., None] + sds[..., None] * (0, -BAND_SDS, BAND_SDS)
