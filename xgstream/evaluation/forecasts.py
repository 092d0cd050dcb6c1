"""The forecasts that a live user would have seen, as tables, with the outcomes and the peers beside them."""

import bisect
import math
from array import array
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from xgstream.errors import InputError
from xgstream.evaluation.batches import HeadlineBatches
from xgstream.evaluation.beside import Beside
from xgstream.events import Match
from xgstream.feeds.record import Record, unpriced
from xgstream.match.clock import Moment
from xgstream.match.rates import Situation
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.numerics.jit import Floats
from xgstream.storage.play_settings import PlaySettings
from xgstream.teams.odds import fair_over, fair_result
from xgstream.tracking.backfill import backfill

RESULTS = ("home", "draw", "away")
MOMENTS = tuple(Moment(1 if minute <= 45 else 2, minute) for minute in range(5, 90, 10))
SCORING_MOMENTS = (Moment(1, 15), Moment(1, 30), Moment(2, 60), Moment(2, 75), Moment(2, 90))
SHORT_HANDED, OPPONENT = -1, 1  # in `scores_again`: the side that has just lost a player, and the other

_EVERY_MOMENT = sorted({*MOMENTS, *SCORING_MOMENTS})
_PEERS = [f"{odds}_{result}" for odds in ("closing", "opening") for result in RESULTS]
_NUMBERS = {
    "shots": ("order", "outcome", "xg", "provider_xg"),
    "kick_offs": ("order", "outcome", "went_over", *_PEERS, "closing_over", "opening_over"),
    # `card` is the home side's, or 0 at a set minute.
    "moments": ("order", "outcome", "home_final", "away_final", "minute", "card", "home_goals", "away_goals"),
}
_WHOLE_NUMBERS = {
    "order": pl.Int32,
    "outcome": pl.Int8,
    "went_over": pl.Int8,
    "minute": pl.Int32,
    "card": pl.Int8,
}


class Forecasts(NamedTuple):
    """In order of kick-off. `outcome` is 0, 1, 2 for home, draw, away, and otherwise 1 if it happened."""

    shots: pl.DataFrame
    prematch: pl.DataFrame
    inplay: pl.DataFrame
    totals: pl.DataFrame  # over 2.5 goals, before the match
    red_cards: pl.DataFrame  # the result, just after each
    scores_again: pl.DataFrame  # for each side, at set minutes and just after each red card

    def to_score(self, since: date | None) -> "Forecasts":
        """Return those that have an outcome, from a date on."""
        wanted = pl.col("outcome").is_not_null() & (pl.col("kickoff") >= since.isoformat() if since else True)
        scored = Forecasts(*(frame.filter(wanted) for frame in self))
        if all(frame.is_empty() for frame in scored):
            raise InputError(
                "there is no shot or finished match to score" + (f" from {since} on" if since else "")
            )
        return scored


def forecast_everything(
    model: Model, records: Iterable[Record], beside: Beside, *, use_odds: bool
) -> Forecasts:
    """Walk through the matches. Without `use_odds`, any odds they carry are only a peer to compare with."""
    headers: list[Match] = []
    orders: dict[str, int] = {}

    def listed(record: Record) -> Record:
        orders[record.match.match] = len(headers)
        headers.append(record.match)
        return record if use_odds else unpriced(record)

    rows = _Rows(model.settings.play, beside)
    for state in backfill(model, map(listed, records)):
        order = orders[state.header.match]
        rows.add(state, order, headers[order])
    for batches in rows.forecasts.values():
        batches.send()  # the last are solved while the matches are described
    matches, tables = _describe(headers, model), rows.tables()
    # Among bare results, only the goalless have in-play rows, and they alone would be no fair sample.
    timed = matches.filter(pl.col("order").is_in(rows.timed).any().over("competition", "season"))
    joined = (
        (timed if "minute" in table else matches).join(table, on="order", maintain_order="right")
        for table in tables
    )
    return Forecasts(*(frame.sort("order", maintain_order=True).drop("order") for frame in joined))


class _Rows:
    """Each table's numbers, row after row, with NaN for what is unknown."""

    def __init__(self, settings: PlaySettings, beside: Beside) -> None:
        self.forecasts = {  # one for every row of its table
            "kick_offs": HeadlineBatches(settings, beside, banded=True),
            "moments": HeadlineBatches(settings, beside),
        }
        self.numbers = {task: array("d") for task in _NUMBERS}
        self.shot_ids: list[str] = []
        self.timed: list[int] = []  # the matches that are more than a bare result

    def add(self, state: MatchState, order: int, priced: Match) -> None:
        """Add a match's rows. `priced` is its header with any odds, which are peers."""
        self._add_shots(state, order)
        self._add_prematch(state, order, priced)
        is_bare_result = not state.has_plays and state.end and state.end.score
        if not is_bare_result:
            self.timed.append(order)
        if not (is_bare_result and any(state.goals)):  # at 0–0, the score at every minute is known
            self._add_in_play(state, order)

    def _add_shots(self, state: MatchState, order: int) -> None:
        if not state.shots_known:  # its goals alone would be a sample of sure things
            return
        shots, _, filtered = state.shot_xg
        self.shot_ids += [shot.id or f"{shot.match}:{at}" for at, shot in enumerate(shots, 1)]
        numbers = self.numbers["shots"]
        for shot, xg in zip(shots, filtered.xg.tolist(), strict=True):
            numbers.fromlist(
                [order, shot.goal, xg, math.nan if shot.provider_xg is None else shot.provider_xg]
            )

    def _add_prematch(self, state: MatchState, order: int, priced: Match) -> None:
        self.forecasts["kick_offs"].add([Situation(state.rates.expectation)])  # without its own odds
        went_over = sum(state.normal_time_goals) > 2 if state.complete else math.nan
        numbers, books = self.numbers["kick_offs"], (priced.odds, priced.opening_odds)
        numbers.fromlist([order, _result(state), went_over])
        for odds in books:
            numbers.extend((odds and fair_result(odds)) or [math.nan] * 3)
        numbers.fromlist([(odds and fair_over(odds)) or math.nan for odds in books])

    def _add_in_play(self, state: MatchState, order: int) -> None:
        moments = _EVERY_MOMENT[: bisect.bisect(_EVERY_MOMENT, state.now)]
        numbers, situations = self.numbers["moments"], list(map(state.situation_at, moments))
        ending = order, _result(state), *state.normal_time_goals
        for moment, situation in zip(moments, situations, strict=True):
            numbers.fromlist([*ending, moment.minute, 0, *situation.tally.normal_time_goals])
        for card, situation in state.situations_after_cards():
            home_is = SHORT_HANDED if card.team == "home" else OPPONENT
            numbers.fromlist([*ending, card.minute, home_is, *situation.tally.normal_time_goals])
            situations.append(situation)
        self.forecasts["moments"].add(situations)

    def tables(self) -> Forecasts:
        """Return the rows, which know their match only by its `order`."""
        kick_offs, moments = (
            self._frame(task).hstack(_named(batches.gather(), batches.columns))
            for task, batches in self.forecasts.items()
        )
        lead = (pl.col("home_goals") - pl.col("away_goals")).cast(pl.Int32).alias("lead")
        results, after_card = ("order", "outcome", "minute", lead, *RESULTS), pl.col("card") != 0
        return Forecasts(
            shots=self._frame("shots").insert_column(2, pl.Series("shot_id", self.shot_ids, pl.String)),
            prematch=kick_offs.select("order", "outcome", *RESULTS, "home_low", "home_high", *_PEERS),
            inplay=moments.filter(~after_card & _is_among(MOMENTS)).select(results),
            totals=kick_offs.select(
                "order", pl.col("went_over").alias("outcome"), "over", "closing_over", "opening_over"
            ),
            red_cards=moments.filter(after_card).select(results),
            scores_again=_scores_again(moments.filter(after_card | _is_among(SCORING_MOMENTS))),
        )

    def _frame(self, task: str) -> pl.DataFrame:
        names = _NUMBERS[task]
        frame = _named(np.array(self.numbers[task]).reshape(-1, len(names)), names)
        return frame.with_columns(
            pl.col(name).cast(kind) for name, kind in _WHOLE_NUMBERS.items() if name in names
        )


def _named(rows: Floats, names: tuple[str, ...]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(names, rows.T, strict=True)), nan_to_null=True)


def _is_among(moments: Iterable[Moment]) -> pl.Expr:
    return pl.col("minute").is_in([moment.minute for moment in moments])


def _scores_again(moments: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each side at each moment of the matches that were played to their end."""
    complete = moments.drop_nulls("outcome").with_row_index("moment")
    sides = (
        complete.select(
            "moment",
            "order",
            outcome=(pl.col(f"{side}_final") > pl.col(f"{side}_goals")).cast(pl.Int8),
            minute="minute",
            card=card,
            chance=f"{side}_again",
        )
        for side, card in (("home", pl.col("card")), ("away", -pl.col("card")))
    )
    return pl.concat(sides).sort("moment", maintain_order=True).drop("moment")


def _result(state: MatchState) -> float:
    home, away = state.normal_time_goals
    return (home <= away) + (home < away) if state.complete else math.nan


def _describe(headers: list[Match], model: Model) -> pl.DataFrame:
    """Return each match's id, kick-off, competition and season. Unnamed competitions go by a team."""

    def season(header: Match) -> str:
        starts = header.starts
        return header.season or (str(starts.year - (starts.month < 7)) if starts else "undated")

    leagues: dict[tuple[str, str | None], str] = {}

    def league(header: Match) -> str:
        if (side := (header.home, header.gender)) not in leagues:
            leagues[side] = model.ratings.league_of(model.ratings.fixture(header))
        return leagues[side]

    rows = [
        (order, it.match, it.kickoff, it.competition or league(it), season(it))
        for order, it in enumerate(headers)
    ]
    texts = dict.fromkeys(("match_id", "kickoff", "competition", "season"), pl.String)
    return pl.DataFrame(rows, {"order": pl.Int32, **texts}, orient="row")
