"""Forecasts of fixtures, from the teams' strengths alone."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import asdict, astuple, replace

from xgstream.errors import InputError, notify
from xgstream.events import Match, Odds
from xgstream.league.past import Date, iso
from xgstream.match.markets import HANDICAPS, TOTALS, price
from xgstream.match.scoreline import Forecast
from xgstream.model import Model
from xgstream.updates import Band, Markets


class Prediction(Struct, frozen=True):
    """A fixture, with the date and competition that it was taken to have, and its forecast."""

    match: Match
    forecast: Forecast
    odds: Odds | None = None  # the fixture's own, which the forecast does not use

    @property
    def markets(self) -> Markets:
        """The markets at the usual lines. For others, use `price(prediction.forecast, ...)`."""
        return price(self.forecast)

    def edges(self) -> dict[str, Band]:
        """Return the expected profit on a unit stake at each of the fixture's odds: chance × price − 1."""
        over = self.forecast.chance(lambda home, away: home + away > 2)
        under = Band(1 - over.mean, 1 - over.high, 1 - over.low)
        chances = asdict(self.forecast.result) | {"over_2.5": over, "under_2.5": under}
        prices = to_builtins(self.odds) if self.odds else {}
        return {bet: Band(*(it * odds - 1 for it in astuple(chances[bet]))) for bet, odds in prices.items()}

    def row(self, totals: Sequence[float] = TOTALS, handicaps: Sequence[float] = HANDICAPS) -> dict[str, Any]:
        """Return what `predict --json` gives for the fixture."""
        match, markets = self.match, price(self.forecast, totals, handicaps)
        date = match.kickoff and match.kickoff[:10]
        return {
            "home": match.home,
            "away": match.away,
            "date": date,
            "neutral": match.neutral,
            **asdict(markets),
            **({"odds": to_builtins(self.odds), "edge": self.edges()} if self.odds else {}),
        }


def predict(
    model: Model,
    home: str,
    away: str,
    *,
    date: Date | None = None,
    neutral: bool = False,
    new: Collection[str] = (),
    competition: str | None = None,
) -> Prediction:
    """Return the forecast of one fixture, by default on the last date that its competition played."""
    fixture = Match(match="fixture", home=home, away=away, neutral=neutral)
    return next(predict_all(model, [fixture], date=date, new=new, competition=competition))


def predict_all(
    model: Model,
    fixtures: Iterable[Match],
    *,
    date: Date | None = None,
    new: Collection[str] = (),
    competition: str | None = None,
    on_refusal: Callable[[InputError], object] | None = None,
) -> Iterator[Prediction]:
    """Yield each fixture's forecast on its own date, or else on `date`. Its odds are not used.

    A team without a rating is refused with a suggestion, unless `new` names it as newly promoted.
    `competition` tells namesakes apart. With `on_refusal`, a refusal goes there and the list goes on.
    """
    given, matches, odds = None if date is None else iso(date), [], []
    for fixture in fixtures:
        try:
            match = model.ratings.upcoming(fixture, new, given, competition)
        except InputError as refusal:
            if on_refusal is None:
                raise
            on_refusal(InputError(f"{fixture.title}: {refusal}"))
            continue
        matches.append(replace(match, odds=None) if match.odds else match)
        odds.append(fixture.odds or fixture.opening_odds)
    # One step at a time for the whole list is faster than one fixture at a time.
    rates = [model._rates(match) for match in matches]
    for note in dict.fromkeys(note for it in rates for note in it.expectation.notes):
        notify(note)
    yield from map(Prediction, matches, [it.forecast() for it in rates], odds)
