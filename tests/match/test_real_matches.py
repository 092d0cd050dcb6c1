"""Forecasts in play against real matches, on feeds of every thickness. Run with -s for the figures."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace

from tests.real_data import real
from xgstream import Clock, Model, Shot, feeds
from xgstream.evaluation import Evaluation
from xgstream.evaluation.forecasts import MOMENTS, RESULTS
from xgstream.events import Tally
from xgstream.numerics import metrics

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.Notice")

PENALTYBLOG_AND_POISSON = 0.14475
WITH_EVERY_SHOT = 0.14266


def test_the_chance_of_scoring_again_is_calibrated_on_goals_and_cards():
    records = [it for it in feeds.load(real("goals-and-cards")) if it.match.kickoff >= "2020-08"]
    table = Evaluation.of(records, Model.blank(), use_odds=False, since=date(2022, 7, 1)).scores_again
    print(table)

    assert len(table) == 7
    for when, _, forecast, happened in table.rows():
        assert forecast == pytest.approx(happened, abs=0.015 if when.startswith("minute") else 0.03), when


def cut_down(record, totals):
    """The match as a feed of goals would give it, with or without the totals of shots."""
    *plays, end = record.events()

    def counted(before):
        teams = [it.team for it in plays if isinstance(it, Shot) and (it.period, it.minute) < before]
        return Tally(teams.count("home"), teams.count("away")) if totals else None

    events = [
        Shot(match=it.match, period=it.period, minute=it.minute, team=it.team, goal=True, located=False)
        if isinstance(it, Shot)
        else it
        for it in plays
        if not isinstance(it, Shot) or it.goal
    ]
    events += [
        Clock(match=end.match, period=period, minute=minute - 0.01, shots=counted((period, minute)))
        for period, minute in MOMENTS * totals
    ]
    return feeds.Record(record.match, [*events, replace(end, shots=counted((3, 0)))].copy)


def test_understat_cut_down_to_goals_beats_the_peer_and_totals_win_back_half_the_loss():
    records = feeds.load(real("understat"))
    peers = pl.read_parquet(real("reference/inplay.parquet")).filter(pl.col("season") >= 2018)
    scored, rps = peers["match_id"].cast(pl.String).unique().to_list(), {}
    for totals in (False, True):
        thin = [cut_down(it, totals) for it in records]
        rows = Evaluation.of(thin, Model.blank(), use_odds=False).scored.inplay
        rows = rows.filter(pl.col("match_id").is_in(scored))
        pair = rows.select(RESULTS).to_numpy(), np.eye(3)[rows["outcome"].to_numpy()]
        rps[totals] = metrics.ranked_probability_scores(*pair).mean()
        error = metrics.calibration_error(metrics.tenths(*pair))
        print(f"totals {totals}: RPS {rps[totals]:.5f}, calibration error {error:.4f}")

        assert (len(rows), error < 0.01) == (len(scored) * len(MOMENTS), True)

    assert rps[False] < PENALTYBLOG_AND_POISSON
    assert rps[True] <= (rps[False] + WITH_EVERY_SHOT) / 2
