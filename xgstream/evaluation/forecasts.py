"""The forecasts that a live user would have seen, as tables, with the outcomes and the peers beside them."""

import bisect
import math
from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from xgstream.events import Match
from xgstream.feeds.record import Record, unpriced
from xgstream.match.clock import Moment
from xgstream.match.rates import Rates
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.teams.odds import remove_margin
from xgstream.tracking.backfill import backfill

RESULTS = ("home", "draw", "away")
TITLES = {"shots": "Shots", "prematch": "Results before the match", "inplay": "Results in play"}
MOMENTS = tuple(Moment(1 if minute <= 45 else 2, minute) for minute in range(5, 90, 10))

_PEERS = [f"{odds}_{result}" for odds in ("closing", "opening") for result in RESULTS]
_COLUMNS = {
    "shots": ("order", "outcome", "xg", "provider_xg"),
    "prematch": ("order", "outcome", *RESULTS, *_PEERS),
    "inplay": ("order", "outcome", "minute", "lead", *RESULTS),
}
_WHOLE_NUMBERS = {"order": pl.Int32, "outcome": pl.Int8, "minute": pl.Int32, "lead": pl.Int32}


class Forecasts(NamedTuple):
    """In order of kick-off. `outcome` is 1 for a goal, or 0, 1, 2 for home, draw, away."""

    shots: pl.DataFrame
    prematch: pl.DataFrame
    inplay: pl.DataFrame


def headline_outcomes(score: tuple[int, int], final: tuple[int, int]) -> tuple[bool, ...]:
    """Return which of `Forecast.headlines` came true, from the score then and that after normal time."""
    home, away = final
    return home > away, home == away, home < away, home > score[0], away > score[1], home + away > 2


def forecast_everything(model: Model, records: Iterable[Record], *, use_odds: bool) -> Forecasts:
    """Walk through the matches. Without `use_odds`, any odds they carry are only a peer to compare with."""
    headers: list[Match] = []
    orders: dict[str, int] = {}

    def listed(record: Record) -> Record:
        orders[record.match.match] = len(headers)
        headers.append(record.match)
        return record if use_odds else unpriced(record)

    rows = _Rows()
    for state in backfill(model, map(listed, records)):
        order = orders[state.header.match]
        rows.add(state, order, headers[order])
    matches = _describe(headers, model)
    joined = (
        matches.join(rows.frame(task), on="order", maintain_order="right") for task in Forecasts._fields
    )
    return Forecasts(*(frame.sort("order", maintain_order=True).drop("order") for frame in joined))


class _Rows:
    """Each table's numbers, row after row, with NaN for what is unknown."""

    def __init__(self) -> None:
        self.numbers = {task: array("d") for task in _COLUMNS}
        self.shot_ids: list[str] = []

    def add(self, state: MatchState, order: int, priced: Match) -> None:
        shots, _, filtered = state.shot_xg
        self.shot_ids += [shot.id or f"{shot.match}:{at}" for at, shot in enumerate(shots, 1)]
        for shot, xg in zip(shots, filtered.xg.tolist(), strict=True):
            theirs = math.nan if shot.provider_xg is None else shot.provider_xg
            self.numbers["shots"].extend((order, shot.goal, xg, theirs))

        home, away = state.normal_time_goals
        outcome = (home <= away) + (home < away) if state.complete else math.nan
        before = Rates(state.rates.expectation, state.rates.settings).forecast()  # without its own odds
        self.numbers["prematch"].extend((order, outcome, *before.probabilities().tolist()))
        for odds in (priced.odds, priced.opening_odds):
            self.numbers["prematch"].extend(
                remove_margin((odds.home, odds.draw, odds.away)) if odds else [math.nan] * 3
            )

        bare_result = not state.has_plays and state.end and state.end.score
        moments = () if bare_result else MOMENTS[: bisect.bisect(MOMENTS, state.now)]
        for moment, forecast in zip(moments, state.forecasts_at(moments), strict=True):
            lead = forecast.score[0] - forecast.score[1]
            self.numbers["inplay"].extend(
                (order, outcome, moment.minute, lead, *forecast.probabilities().tolist())
            )

    def frame(self, task: str) -> pl.DataFrame:
        names = _COLUMNS[task]
        columns = np.array(self.numbers[task]).reshape(-1, len(names)).T
        frame = pl.DataFrame(dict(zip(names, columns, strict=True)), nan_to_null=True)
        if task == "shots":
            frame = frame.insert_column(2, pl.Series("shot_id", self.shot_ids, pl.String))
        return frame.with_columns(
            pl.col(name).cast(kind) for name, kind in _WHOLE_NUMBERS.items() if name in names
        )


def _describe(headers: list[Match], model: Model) -> pl.DataFrame:
    """Return each match's id, kick-off, competition and season. Unnamed competitions go by a team."""
    labels: dict[str, str] = {}
    for pool in reversed(model.strengths.pools):
        first = min(pool.teams.values(), key=lambda team: (-team.matches, team.name))
        labels |= dict.fromkeys(pool.teams, pool.name or f"{first.name}'s league")

    def season(header: Match) -> str:
        starts = header.starts
        return header.season or (str(starts.year - (starts.month < 7)) if starts else "undated")

    rows = [
        (
            order,
            it.match,
            it.kickoff,
            it.competition or labels.get(model.fixture(it).keys[0], "other"),
            season(it),
        )
        for order, it in enumerate(headers)
    ]
    texts = dict.fromkeys(("match_id", "kickoff", "competition", "season"), pl.String)
    return pl.DataFrame(rows, {"order": pl.Int32, **texts}, orient="row")
