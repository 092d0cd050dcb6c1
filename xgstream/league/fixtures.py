"""Forecasts of fixtures, from the teams' strengths alone."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import asdict, replace

from xgstream.errors import notify
from xgstream.events import Match
from xgstream.league.past import Date, iso
from xgstream.league.pools import current
from xgstream.match.markets import HANDICAPS, TOTALS, price
from xgstream.match.scoreline import Forecast
from xgstream.model import Model
from xgstream.teams.evidence import date_of
from xgstream.updates import Markets


@dataclass(frozen=True)
class Prediction:
    match: Match
    forecast: Forecast

    @cached_property
    def markets(self) -> Markets:
        """The markets at the usual lines. For others, use `price(prediction.forecast, ...)`."""
        return price(self.forecast)

    def row(self, totals: Sequence[float] = TOTALS, handicaps: Sequence[float] = HANDICAPS) -> dict[str, Any]:
        match, markets = self.match, price(self.forecast, totals, handicaps)
        date = match.kickoff and match.kickoff[:10]
        return {
            "home": match.home,
            "away": match.away,
            "date": date,
            "neutral": match.neutral,
            **asdict(markets),
        }


def predict(
    model: Model,
    home: str,
    away: str,
    *,
    date: Date | None = None,
    neutral: bool = False,
    new: Collection[str] = (),
) -> Prediction:
    """Return the forecast of one fixture, by default on the last date that its competition played."""
    fixture = Match(match="fixture", home=home, away=away, neutral=neutral)
    return next(predict_all(model, [fixture], date=date, new=new))


def predict_all(
    model: Model, fixtures: Iterable[Match], *, date: Date | None = None, new: Collection[str] = ()
) -> Iterator[Prediction]:
    """Yield each fixture's forecast on its own date, or else on `date`. Its odds are not used.

    A team without a rating is refused with a suggestion, unless `new` names it as newly promoted.
    """
    strengths, newcomers = model.strengths, {model.key_of(team) for team in new}
    competitions = {pool.name.casefold() for pool in strengths.pools if pool.name}
    members = {id(pool): set(current(pool)) for pool in strengths.pools}
    given = None if date is None else iso(date)
    for match in fixtures:
        teams = match.home, match.away
        keys = [model.key_of(team) for team in teams]
        rated = {
            model.require_team(team) for team, key in zip(teams, keys, strict=True) if key not in newcomers
        }
        pool = max(strengths.pools, key=lambda pool: len(rated & members[id(pool)]), default=None)
        if pool and not rated <= members[id(pool)]:
            notify(f"{match.title}: they are not now in one competition, so one is taken as a newcomer to it")
        known = (match.competition or "").casefold() in competitions  # another name would start a new league
        match = replace(
            match,
            kickoff=match.kickoff or given or date_of(pool.day if pool else None),
            competition=match.competition if known else None,
            odds=None,
        )
        yield Prediction(match, model.predict(match))
