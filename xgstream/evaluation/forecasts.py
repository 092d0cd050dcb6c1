"""The forecasts that a live user would have seen, as tables, with the outcomes and the peers beside them."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

import polars as pl
from msgspec.structs import replace

from xgstream.events import Event, Match
from xgstream.feeds.record import Record
from xgstream.match.clock import Moment
from xgstream.match.rates import Rates
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.teams.odds import remove_margin
from xgstream.walk import walk

RESULTS = ("home", "draw", "away")
TITLES = {"shots": "Shots", "prematch": "Results before the match", "inplay": "Results in play"}
MOMENTS = tuple(Moment(1 if minute <= 45 else 2, minute) for minute in range(5, 90, 10))
_MATCHES_A_CHUNK = 500

_CHANCES = dict.fromkeys(RESULTS, pl.Float64)
_PEERS = {f"{odds}_{result}": pl.Float64 for odds in ("closing", "opening") for result in RESULTS}
_ROW: dict[str, Any] = {"order": pl.Int32, "outcome": pl.Int8}
_SCHEMAS: tuple[dict[str, Any], ...] = (
    {**_ROW, "shot_id": pl.String, "xg": pl.Float64, "provider_xg": pl.Float64},
    {**_ROW, **_CHANCES, **_PEERS},
    {**_ROW, "minute": pl.Int32, "lead": pl.Int32, **_CHANCES},
)


class Forecasts(NamedTuple):
    """In order of kick-off. `outcome` is 1 for a goal, or 0, 1, 2 for home, draw, away."""

    shots: pl.DataFrame
    prematch: pl.DataFrame
    inplay: pl.DataFrame


def forecast_everything(model: Model, records: Iterable[Record], *, use_odds: bool) -> Forecasts:
    """Walk through the matches. Without `use_odds`, any odds they carry are only a peer to compare with."""
    headers: list[Match] = []
    orders: dict[str, int] = {}

    def listed(record: Record) -> Record:
        orders[record.match.match] = len(headers)
        headers.append(record.match)
        return (
            record
            if use_odds
            else Record(_unpriced(record.match), functools.partial(_unpriced_events, record))
        )

    rows: tuple[list[tuple[Any, ...]], ...] = [], [], []
    chunks: tuple[list[pl.DataFrame], ...] = [], [], []

    def pack() -> None:
        for pending, packed, schema in zip(rows, chunks, _SCHEMAS, strict=True):
            packed.append(pl.DataFrame(pending, schema, orient="row"))
            pending.clear()

    for state in walk(model, map(listed, records)):
        order = orders[state.header.match]
        for pending, more in zip(rows, _rows(state, order, headers[order]), strict=True):
            pending += more
        if len(rows[1]) == _MATCHES_A_CHUNK:
            pack()
    pack()
    matches = _describe(headers, model)
    joined = (matches.join(pl.concat(packed), on="order", maintain_order="right") for packed in chunks)
    return Forecasts(*(frame.sort("order", maintain_order=True).drop("order") for frame in joined))


def _unpriced(header: Match) -> Match:
    return replace(header, odds=None) if header.odds else header


def _unpriced_events(record: Record) -> list[Event]:
    return [_unpriced(event) if isinstance(event, Match) else event for event in record.events()]


def _rows(state: MatchState, order: int, priced: Match) -> tuple[list[tuple[Any, ...]], ...]:
    reading, (home, away) = state.reading, state.normal_time_goals
    outcome = (home <= away) + (home < away) if state.complete else None
    shots = [
        (order, int(shot.goal), shot.id or f"{shot.match}:{number + 1}", xg, shot.provider_xg)
        for number, (shot, xg) in enumerate(zip(reading.shots, reading.xg, strict=True))
    ]
    peers: list[float | None] = []
    for odds in (priced.odds, priced.opening_odds):
        peers += remove_margin((odds.home, odds.draw, odds.away)) if odds else [None] * 3
    without_own_odds = Rates(state.rates.expectation, state.rates.settings)
    prematch = (order, outcome, *without_own_odds.forecast().probabilities().tolist(), *peers)

    bare_result = not reading.plays and state.end and state.end.score
    moments = [] if bare_result else [moment for moment in MOMENTS if moment <= state.now]
    inplay = [
        (order, outcome, moment.minute, it.score[0] - it.score[1], *it.probabilities().tolist())
        for moment, it in zip(moments, state.forecasts_at(moments), strict=True)
    ]
    return shots, [prematch], inplay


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
