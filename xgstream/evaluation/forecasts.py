"""The forecasts that a live user would have seen, as tables, with the outcomes and the peers beside them."""

import bisect
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl

from xgstream.events import Match
from xgstream.feeds.record import Record, unpriced
from xgstream.match.clock import KICK_OFF, Moment
from xgstream.match.hindsight import results_at
from xgstream.match.rates import Rates
from xgstream.match.state import MatchState
from xgstream.match.tally import UNPLAYED, Course
from xgstream.model import Model
from xgstream.numerics.jit import Floats
from xgstream.teams.odds import remove_margin
from xgstream.tracking.backfill import backfill

RESULTS = ("home", "draw", "away")
TITLES = {"shots": "Shots", "prematch": "Results before the match", "inplay": "Results in play"}
MOMENTS = tuple(Moment(1 if minute <= 45 else 2, minute) for minute in range(5, 90, 10))
_MATCHES_A_CHUNK = 500

_TIMES = np.array(MOMENTS, float)
_PEERS = [f"{odds}_{result}" for odds in ("closing", "opening") for result in RESULTS]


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
        return record if use_odds else unpriced(record)

    chunks, chunk = [], _Chunk()
    with ThreadPoolExecutor(1) as beside:  # nothing is learned from the results' chances, so the walk goes on
        for state in backfill(model, map(listed, records)):
            order = orders[state.header.match]
            chunk.add(state, order, headers[order])
            if len(chunk.matches) == _MATCHES_A_CHUNK:
                chunks.append(chunk.close(beside))
                chunk = _Chunk()
        chunks.append(chunk.close(beside))
    frames = [finish() for finish in chunks]
    matches = _describe(headers, model)
    joined = (
        matches.join(pl.concat(packed), on="order", maintain_order="right")
        for packed in zip(*frames, strict=True)
    )
    return Forecasts(*(frame.sort("order", maintain_order=True).drop("order") for frame in joined))


class _Chunk:
    """Some matches, gathered until they are worth turning into frames."""

    def __init__(self) -> None:
        self.matches: list[tuple[float, ...]] = []  # order, outcome, shots, moments, then the peers' chances
        self.shot_ids: list[str] = []
        self.goals: list[bool] = []
        self.provider_xg: list[float | None] = []
        self.xg: list[Floats] = [np.zeros(0)]
        self.before: list[tuple[Rates, Course]] = []
        self.during: list[tuple[Rates, Course]] = []

    def add(self, state: MatchState, order: int, priced: Match) -> None:
        reading, rates, (home, away) = state.reading, state.rates, state.normal_time_goals
        self.shot_ids += [shot.id or f"{shot.match}:{at}" for at, shot in enumerate(reading.shots, 1)]
        self.goals += [shot.goal for shot in reading.shots]
        self.provider_xg += [shot.provider_xg for shot in reading.shots]
        self.xg.append(reading.filtered.xg)
        self.before.append((Rates(rates.expectation, rates.settings), UNPLAYED))  # without its own odds
        self.during.append((rates, reading.course))

        bare_result = not reading.plays and state.end and state.end.score
        moments = 0 if bare_result else bisect.bisect(MOMENTS, state.now)
        outcome = (home <= away) + (home < away) if state.complete else np.nan
        peers: list[float] = []
        for odds in (priced.odds, priced.opening_odds):
            peers += remove_margin((odds.home, odds.draw, odds.away)) if odds else [np.nan] * 3
        self.matches.append((order, outcome, len(reading.shots), moments, *peers))

    def close(self, beside: Executor) -> Callable[[], Forecasts]:
        """Start on the results' chances, and return a function that waits for them and gives the frames."""
        rows = np.array(self.matches, float).reshape(-1, 4 + len(_PEERS))
        order, shots, moments = (rows[:, column].astype(np.int32) for column in (0, 2, 3))
        outcome, each = pl.Series(rows[:, 1], nan_to_null=True).cast(pl.Int8), np.arange(len(rows))
        of_match = each.repeat(moments)
        times = _TIMES[np.arange(len(of_match)) - (moments.cumsum() - moments)[of_match]]
        kick_offs = np.full((len(rows), 2), KICK_OFF, float)
        chances = beside.submit(
            results_at(self.before + self.during, np.r_[each, len(rows) + of_match], np.r_[kick_offs, times])
        )
        by_shot = {
            "order": order.repeat(shots),
            "outcome": np.array(self.goals, np.int8),
            "shot_id": pl.Series(self.shot_ids, dtype=pl.String),
            "xg": np.concatenate(self.xg),
            "provider_xg": pl.Series(self.provider_xg, dtype=pl.Float64),
        }
        by_match = {"order": order, "outcome": outcome, **dict(zip(_PEERS, rows.T[4:], strict=True))}
        by_moment = {"order": order[of_match], "outcome": outcome.gather(of_match), "minute": times[:, 1]}
        known = Forecasts(*(pl.DataFrame(it, nan_to_null=True) for it in (by_shot, by_match, by_moment)))
        return lambda: _with_chances(known, chances.result())


def _with_chances(known: Forecasts, chances: Floats) -> Forecasts:
    ours, matches = pl.DataFrame(chances, ["lead", *RESULTS], orient="row"), len(known.prematch)
    prematch = known.prematch.hstack(ours[:matches]).select("order", "outcome", *RESULTS, *_PEERS)
    inplay = known.inplay.hstack(ours[matches:]).cast({"minute": pl.Int32, "lead": pl.Int32})
    return Forecasts(known.shots, prematch, inplay)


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
