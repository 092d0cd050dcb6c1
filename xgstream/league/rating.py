"""Attack and defence as they bear on goals: form, finishing and covariates included."""

from collections.abc import Collection, Sequence

import numpy as np
from msgspec import Struct

from xgstream.errors import notify
from xgstream.league.past import Date, day_of
from xgstream.model import Model
from xgstream.numerics.jit import Floats
from xgstream.teams.evidence import date_of
from xgstream.teams.kalman import Normal
from xgstream.teams.lookup import Group
from xgstream.teams.views import RatingsView, Terms
from xgstream.updates import BAND_SDS, Band

QUANTITIES = ("attack", "defence", "overall")
_FROM_TERMS = np.array(((1, 1, 1, 1), (1, 1, 1, -1), (2, 2, 2, 0))).T


class Rating(Struct, frozen=True):
    """Against its table's average, a team scores exp(attack) times as many and concedes exp(−defence)."""

    team: str
    matches: int
    attack: Band
    defence: Band
    overall: Band  # their sum
    league: str | None = None


class Ratings(Struct, frozen=True):
    """One table of ratings."""

    competition: str | None
    date: str | None
    home_advantage: Band  # the log of home goals over away goals, between equal teams
    covariates: dict[str, Band]  # added to a side's log goals, and taken from the other's, by an edge of 1 sd
    teams: list[Rating]  # the best first


class LeagueRating(Struct, frozen=True):
    """A league's level: its teams' mean `overall`, against that of all the teams on its scale."""

    league: str
    teams: int
    date: str | None
    level: Band | None  # None if no other league is linked to it
    scale: int  # from 1; leagues compare only if they share one, as chains of matches then link them


def ratings(
    model: Model,
    *,
    competition: str | None = None,
    teams: Collection[str] = (),
    date: Date | None = None,
    together: bool = False,
) -> list[Ratings]:
    """Return a table of ratings for each league, centred on its current teams.

    Args:
        model: The model, which is not changed.
        competition: Only this competition, given by its name or by one of its teams.
        teams: Only these teams, even if they have left their league.
        date: Rate them on this day, from the matches before it, and not as of their league's last match.
        together: Put all the leagues that matches have linked in one table, on one scale.
    """
    day = None if date is None else day_of(date)
    view = model.ratings.view(day)
    wanted = [id for team in teams for id in view.teams_called(team)]
    if wanted and competition is None:
        shown = {
            view.group_of(id): [it for it in wanted if view.group_of(it) == view.group_of(id)]
            for id in wanted
        }
    else:
        groups = view.groups(competition)
        shown = {
            it: [id for id in wanted if view.has_had(it, id)] if wanted else list(it.teams) for it in groups
        }
    if together:
        shown = {
            whole: [id for group in parts for id in shown[group]]
            for whole, parts in _scales(view, list(shown))
        }
    return [_table(view, group, list(dict.fromkeys(ids)), day) for group, ids in shown.items() if ids]


def league_ratings(model: Model, *, date: Date | None = None) -> list[LeagueRating]:
    """Return each league's level, the best first among those on one scale."""
    view, rows = model.ratings.view(None if date is None else day_of(date)), []
    leagues = [group for group in view.groups() if group.is_league]
    for scale, (whole, parts) in enumerate(_scales(view, leagues), 1):
        for it in parts:
            level = _band(view.level(it, whole).scaled(2)) if len(parts) > 1 else None
            rows.append(
                LeagueRating(view.label(it.competition), len(it.teams), date_of(it.day), level, scale)
            )
    return sorted(rows, key=lambda row: (row.scale, -row.level.mean if row.level else 0.0))


def _scales(view: RatingsView, groups: Sequence[Group]) -> list[tuple[Group, list[Group]]]:
    """Return each set of linked groups, with the one group of all the teams on its scale."""
    scales = view.whole_scales(groups)
    if len(scales) > 1:
        notify(f"no chain of matches links these {len(scales)} sets of teams, so each has a scale of its own")
    return sorted(scales.items(), key=lambda scale: -len(scale[0].teams))


def _table(view: RatingsView, group: Group, ids: list[str], day: float | None) -> Ratings:
    day = group.day if day is None or group.day is None else day
    teams = []
    for id, row in zip(ids, bands(view.terms(group, ids, day)).tolist(), strict=True):
        team, (attack, defence, overall) = view.team(id), (Band(*band) for band in row)
        teams.append(Rating(team.name, team.matches, attack, defence, overall, view.league_name(id)))
    teams.sort(key=lambda team: -team.overall.mean)
    home, effects = view.effects(group)
    covariates = {name: _band(effect) for name, effect in effects.items()}
    return Ratings(group.name, date_of(day), _band(home), covariates, teams)


def bands(terms: Terms) -> Floats:
    """Return [..., quantity, mean or low or high]."""
    sds = np.sqrt(terms.variance @ _FROM_TERMS**2)
    return (terms.mean @ _FROM_TERMS)[..., None] + sds[..., None] * (0, -BAND_SDS, BAND_SDS)


def _band(normal: Normal) -> Band:
    reach = BAND_SDS * normal.variance**0.5
    return Band(normal.mean, normal.mean - reach, normal.mean + reach)
