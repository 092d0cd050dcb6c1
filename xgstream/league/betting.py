"""The live model against the bookmakers, walking forward a day at a time."""

import functools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl
from msgspec.structs import replace

from xgstream.errors import InputError, notify
from xgstream.events import Match, Odds
from xgstream.feeds.record import Record, unpriced
from xgstream.league.past import Date, finished, is_before, iso, records_of
from xgstream.league.staking import RULES, Ledger, Rule, settle
from xgstream.match.rates import Rates
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.numerics import metrics
from xgstream.numerics.jit import Floats
from xgstream.teams.evidence import Expectation
from xgstream.teams.odds import remove_margin
from xgstream.tracking.backfill import Progress

Prices = Literal["opening", "closing"]
_OPENING_LEAD_DAYS = 14  # bookmakers open a league match up to two rounds ahead
_OUTCOMES = np.array(["home", "draw", "away"])


@dataclass(frozen=True)
class Backtest:
    """The arrays have a row for each match on offer, and columns for a home win, a draw and an away win."""

    matches: list[Match]  # with the date of their round as kick-off
    at: Prices
    probabilities: Floats
    odds: Floats
    outcomes: Floats
    ledgers: list[Ledger]

    @property
    def rps(self) -> dict[str, float]:
        """The ranked probability scores of the model, and of the odds without their margin."""
        forecasts = {"model": self.probabilities, "odds": np.array([remove_margin(it) for it in self.odds])}
        return {
            name: float(metrics.ranked_probability_scores(forecast, self.outcomes).mean())
            for name, forecast in forecasts.items()
        }

    @property
    def bets(self) -> pl.DataFrame:
        """Every bet of every rule."""
        return pl.concat(
            pl.DataFrame(
                {
                    "rule": [ledger.rule] * len(ledger.matches),
                    "date": [self.matches[at].kickoff for at in ledger.matches],
                    "home": [self.matches[at].home for at in ledger.matches],
                    "away": [self.matches[at].away for at in ledger.matches],
                    "pick": _OUTCOMES[ledger.picks],
                    "probability": self.probabilities[ledger.matches, ledger.picks],
                    "odds": self.odds[ledger.matches, ledger.picks],
                    "stake": ledger.stakes,
                    "profit": ledger.profits,
                },
                schema_overrides=dict.fromkeys(("rule", "date", "home", "away"), pl.String),
            )
            for ledger in self.ledgers
        )


def backtest(
    source: Any,
    model: Model | None = None,
    *,
    rules: Sequence[Rule] = RULES,
    at: Prices | None = None,
    lead_days: float | None = None,
    since: Date | None = None,
    warm_up: int = 5,
    learn_odds: bool = True,
    progress: Progress = iter,
    edge: float = 0.0,
    fraction: float = 0.25,
    bankroll: float = 100.0,
    seed: int = 0,
) -> Backtest:
    """Bet on each day's matches knowing only earlier days', from a blank model unless one is given.

    Bets are struck at opening odds if the source has them. Those were offered long before the match, so its
    forecast then knows only what had ended `lead_days` earlier, by default 14. A match is on offer from
    `since`, once both its teams have played `warm_up`. With `learn_odds`, past odds inform the strengths.
    A bet needs an expected return above `edge`. `fraction` scales the Kelly and min-variance stakes from the
    starting `bankroll`, and `seed` is that of the bootstrap.
    """
    model = model or Model.blank()
    records = list(_by_round(records_of(source, model)))
    at = at or ("opening" if any(record.match.opening_odds for record in records) else "closing")
    offered = _on_offer(model, [record.match for record in records], at, since, warm_up)
    if not learn_odds:
        records = list(map(unpriced, records))
    lead = (_OPENING_LEAD_DAYS if at == "opening" else 0) if lead_days is None else lead_days
    if not lead >= 0:
        raise InputError(f"the lead must be 0 days or more, not {lead}")
    states = sorted(finished(model, records, progress=progress), key=lambda it: it.header.kickoff or "")
    # Rates made afresh from the strengths leave out the match's own odds.
    found = {
        state.header.match: (
            *Rates(_expected(model, state, lead), model.settings.play).forecast().probabilities(),
            *state.normal_time_goals,
        )
        for state in states
        if state.header.match in offered
    }
    matches = [match for id, match in offered.items() if id in found]
    if not matches:
        raise InputError("no match that has odds is finished, so no bet can be settled")
    rows = np.array([found[match.match] for match in matches])
    outcomes = metrics.result_outcomes(rows[:, 3], rows[:, 4])
    odds = np.array([_prices(_odds(match, at)) for match in matches])
    closing = [
        remove_margin(_prices(match.odds)) if at == "opening" and match.odds else _prices(None)
        for match in matches
    ]
    rounds = [match.kickoff or match.match for match in matches]
    stake = functools.partial(settle, edge=edge, fraction=fraction, bankroll=bankroll, seed=seed)
    ledgers = [stake(rule, rows[:, :3], odds, outcomes, rounds=rounds, closing=closing) for rule in rules]
    return Backtest(matches, at, rows[:, :3], odds, outcomes, ledgers)


def _expected(model: Model, state: MatchState, lead_days: float) -> Expectation:
    """Return what was expected of a match that many days before it."""
    fixture = model.ratings.fixture(state.header)
    if not lead_days or fixture.day is None:
        return state.rates.expectation
    return model.ratings.expect(fixture, known_on=fixture.day - lead_days)


def _by_round(records: Sequence[Record]) -> Iterator[Record]:
    """Keep only the date of each kick-off. A round runs past midnight while its matches are in play."""
    date, over = None, None
    for record in records:
        match = record.match
        if match.kickoff and match.starts and match.ends:
            if not (over and match.starts < over):
                date = match.kickoff[:10]
            over = max(over or match.ends, match.ends)
            match = replace(match, kickoff=date)
        yield Record(match, record.events)


def _on_offer(
    model: Model, matches: Sequence[Match], at: Prices, since: Date | None, warm_up: int
) -> dict[str, Match]:
    if not any(_odds(match, at) for match in matches):
        lacking = "opening odds apart from its latest" if any(it.odds for it in matches) else "odds"
        raise InputError(f"no match has {lacking}: join some with --odds FILE")
    latest, first = model.ratings.last_date, None if since is None else iso(since)
    if model.last_date and not latest and any(it.source and is_before(it, model.last_date) for it in matches):
        notify(f"the model's xG was fitted on shots up to {model.last_date}, which may include these")
    seen = Counter[str]()
    offered = {}
    for match in matches:
        if model.holds(match) or (latest and match.kickoff and match.kickoff <= latest):
            continue  # the model knows its result, or later ones
        keys = model.ratings.fixture(match).keys
        if (
            _odds(match, at)
            and min(seen[key] + model.ratings.appearances(key) for key in keys) >= warm_up
            and not (first and is_before(match, first))
        ):
            offered[match.match] = match
        seen.update(keys)
    if not offered:
        limits = [f"after {latest}, where the model's knowledge ends"] * bool(latest)
        limits += [f"on or after {first}"] * bool(first)
        limits += [f"between teams that have played {warm_up} (see --warm-up)"]
        raise InputError(f"no match with odds comes {' and '.join(limits)}")
    return offered


def _odds(match: Match, at: Prices) -> Odds | None:
    return match.opening_odds if at == "opening" else match.odds


def _prices(odds: Odds | None) -> list[float]:
    return [odds.home, odds.draw, odds.away] if odds else [np.nan] * 3
