"""Forecasts of fixtures, from the teams' strengths alone."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from msgspec.structs import asdict, replace

from xgstream.errors import notify
from xgstream.events import Match
from xgstream.league.past import Date, iso
from xgstream.match.markets import HANDICAPS, TOTALS, price
from xgstream.match.scoreline import Forecast
from xgstream.model import Model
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
    model: Model,
    fixtures: Iterable[Match],
    *,
    date: Date | None = None,
    new: Collection[str] = (),
    competition: str | None = None,
) -> Iterator[Prediction]:
    """Yield each fixture's forecast on its own date, or else on `date`. Its odds are not used.

    A team without a rating is refused with a suggestion, unless `new` names it as newly promoted.
    """
    given, noted = None if date is None else iso(date), set[str]()
    for fixture in fixtures:
        match = replace(model.ratings.upcoming(fixture, new, given, competition), odds=None)
        rates = model.rates(match)
        for note in rates.expectation.notes:
            if note not in noted:
                noted.add(note)
                notify(note)
        yield Prediction(match, rates.forecast())
