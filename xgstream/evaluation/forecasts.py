"""The forecasts that a live user would have seen, as tables, with the outcomes and the peers beside them."""

import bisect
import math
from array import array
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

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
_MATCH_NUMBERS = (
    "order", "outcome", "home_final", "away_final", *_PEERS, "closing_over", "opening_over",
)  # fmt: skip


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
    for batches in (rows.kick_offs, rows.moments):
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
    """The tables' columns, match after match, with NaN for what is unknown."""

    def __init__(self, settings: PlaySettings, beside: Beside) -> None:
        self.kick_offs = HeadlineBatches(settings, beside, banded=True)
        self.moments = HeadlineBatches(settings, beside)
        self.timed: list[int] = []  # the matches that are more than a bare result
        self._matches = array("d")  # a row of _MATCH_NUMBERS for each kick-off
        self._moment_counts = array("i")  # for each kick-off
        self._cards = array("b")  # for each moment: the home side's, or 0 at a set minute
        self._shot_orders, self._shot_ids = array("i"), list[str]()
        self._goals, self._xg, self._provider_xg = array("b"), array("d"), array("d")

    def add(self, state: MatchState, order: int, priced: Match) -> None:
        """Add a match's rows. `priced` is its header with any odds, which are peers."""
        self._add_shots(state, order)
        self._add_prematch(state, order, priced)
        is_bare_result = not state.has_plays and state.end and state.end.score
        if not is_bare_result:
            self.timed.append(order)
        before = len(self._cards)
        if not (is_bare_result and any(state.goals)):  # at 0–0, the score at every minute is known
            self._add_in_play(state)
        self._moment_counts.append(len(self._cards) - before)

    def _add_shots(self, state: MatchState, order: int) -> None:
        if not state.shots_known:  # its goals alone would be a sample of sure things
            return
        shots, _, filtered = state.shot_xg
        self._shot_orders.fromlist([order] * len(shots))
        self._shot_ids += [shot.id or f"{shot.match}:{at}" for at, shot in enumerate(shots, 1)]
        self._goals.fromlist([1 if shot.goal else 0 for shot in shots])
        self._xg.frombytes(filtered.xg.tobytes())
        self._provider_xg.fromlist([math.nan if it.provider_xg is None else it.provider_xg for it in shots])

    def _add_prematch(self, state: MatchState, order: int, priced: Match) -> None:
        self.kick_offs.add([Situation(state.rates.expectation)])  # without its own odds
        numbers, books = self._matches, (priced.odds, priced.opening_odds)
        numbers.fromlist([order, _result(state), *state.normal_time_goals])
        for odds in books:
            numbers.extend((odds and fair_result(odds)) or [math.nan] * 3)
        numbers.fromlist([(odds and fair_over(odds)) or math.nan for odds in books])

    def _add_in_play(self, state: MatchState) -> None:
        situations = list(map(state.situation_at, _EVERY_MOMENT[: bisect.bisect(_EVERY_MOMENT, state.now)]))
        self._cards.frombytes(bytes(len(situations)))
        for card, situation in state.situations_after_cards():
            self._cards.append(SHORT_HANDED if card.team == "home" else OPPONENT)
            situations.append(situation)
        self.moments.add(situations)

    def tables(self) -> Forecasts:
        """Return the rows, which know their match only by its `order`."""
        matches = _named(np.reshape(self._matches, (-1, len(_MATCH_NUMBERS))), _MATCH_NUMBERS)
        matches = matches.cast({"order": pl.Int32, "outcome": pl.Int8})
        kick_offs = matches.hstack(_named(self.kick_offs.gather(), self.kick_offs.columns))
        endings = matches["order", "outcome", "home_final", "away_final"]
        moments = (
            endings[np.arange(len(endings)).repeat(self._moment_counts)]
            .hstack(_frame(card=self._cards))
            .hstack(_named(self.moments.gather(), self.moments.columns).cast({"minute": pl.Int32}))
        )
        shots = _frame(
            order=self._shot_orders, outcome=self._goals, xg=self._xg, provider_xg=self._provider_xg
        )
        lead = (pl.col("home_goals") - pl.col("away_goals")).cast(pl.Int32).alias("lead")
        results, after_card = ("order", "outcome", "minute", lead, *RESULTS), pl.col("card") != 0
        is_over = (pl.col("home_final") + pl.col("away_final") > 2).cast(pl.Int8)
        went_over = pl.when(pl.col("outcome").is_not_null()).then(is_over).alias("outcome")
        return Forecasts(
            shots=shots.insert_column(2, pl.Series("shot_id", self._shot_ids, pl.String)),
            prematch=kick_offs.select("order", "outcome", *RESULTS, "home_low", "home_high", *_PEERS),
            inplay=moments.filter(~after_card & _is_among(MOMENTS)).select(results),
            totals=kick_offs.select("order", went_over, "over", "closing_over", "opening_over"),
            red_cards=moments.filter(after_card).select(results),
            scores_again=_scores_again(moments.filter(after_card | _is_among(SCORING_MOMENTS))),
        )


def _frame(**columns: ArrayLike) -> pl.DataFrame:
    return pl.DataFrame({name: np.array(column) for name, column in columns.items()}, nan_to_null=True)


def _named(rows: Floats, names: tuple[str, ...]) -> pl.DataFrame:
    return _frame(**dict(zip(names, rows.T, strict=True)))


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
