import json
import random
import subprocess
import sys
from datetime import date

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from polars.testing import assert_frame_equal
from sklearn.metrics import brier_score_loss, log_loss

import xgstream
from tests.engine.made_up import follow, header
from tests.real_data import real, unpacked
from xgstream import Clock, End, Model, Odds, Shot, Tracker, feeds, simulate
from xgstream.cli import main
from xgstream.evaluation import Evaluation
from xgstream.evaluation.beside import beside_learning
from xgstream.evaluation.forecasts import forecast_everything
from xgstream.events import Play, RedCard, Tally, is_goal
from xgstream.feeds.jsonl import encode
from xgstream.feeds.providers.builder import extra_time
from xgstream.numerics import metrics


def record(match, events):
    return feeds.Record(match, list(events).copy)


def priced(match, chance):
    return replace(match, odds=Odds(chance.uniform(1.5, 4), 3.4, chance.uniform(1.5, 4)))


@pytest.fixture(scope="module")
def records():
    chance, league = random.Random(0), simulate.league(teams=simulate.TEAMS[:14])
    return [record(priced(replace(it.match, competition=None), chance), it.events()) for it in league]


def forecasts(records, use_odds=True):
    with beside_learning(len(records)) as beside:
        made = forecast_everything(Model.blank(), records, beside, use_odds=use_odds)
    columns = ("match_id", "shot_id", "minute", "xg", "home", "draw", "away")
    return [frame.select(name for name in columns if name in frame.columns) for frame in made[:3]]


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
@pytest.mark.parametrize("use_odds", [False, True])
@pytest.mark.parametrize("cut", [3, 11, 170])
def test_nothing_later_changes_an_earlier_forecast(records, cut, use_odds):
    chance, now = random.Random(cut), records[cut].match.starts

    def spoiled(it):
        """The match with another future from minute 30, if it had not ended by the moment."""
        if it.match.ends <= now:
            return it
        events = [
            replace(event, goal=not event.goal, x=100.0)
            if isinstance(event, Shot) and event.minute >= 30
            else event
            for event in it.events()[:-1]
        ]
        match = it.match if it is records[cut] else priced(it.match, chance)
        return record(match, [*events, End(match=match.match, score=Tally(7, 0))])

    stopped = [event for event in records[cut].events()[:-1] if event.minute < 30]
    cut_off = [
        *records[:cut],
        record(records[cut].match, [*stopped, Clock(match=stopped[0].match, minute=30)]),
    ]
    truth, earlier = forecasts(records, use_odds), [it.match.match for it in records if it.match.ends <= now]
    in_play = pl.col("match_id") == records[cut].match.match
    known = (pl.col("shot_id").is_in([event.id for event in stopped]), pl.lit(True), pl.col("minute") < 30)

    for other in (cut_off, [spoiled(it) for it in records]):
        for true, changed, so_far in zip(truth, forecasts(other, use_odds), known, strict=True):
            kept = pl.col("match_id").is_in(earlier) | (in_play & so_far)
            assert len(true.filter(kept)) > 0
            assert_frame_equal(changed.filter(kept), true.filter(kept), check_exact=True)


def test_a_matchs_own_odds_reach_only_its_in_play_forecasts(records):
    other = [*records[:20], record(priced(records[20].match, random.Random(9)), records[20].events())]
    (_, prematch, inplay), (_, other_prematch, other_inplay) = forecasts(records[:21]), forecasts(other)

    assert prematch.equals(other_prematch)
    assert not inplay.equals(other_inplay)
    assert all(
        a.equals(b) for a, b in zip(forecasts(records[:21], False), forecasts(other, False), strict=True)
    )


def test_bare_results_of_one_day_do_not_see_each_other():
    def day(score):
        games = (("1", "A", "B", score), ("2", "C", "D", (1, 1)))
        return [
            record(
                header(id, home, away, "2026-08-15", competition="L"), [End(match=id, score=Tally(*goals))]
            )
            for id, home, away, goals in games
        ]

    assert forecasts(day((0, 0)))[1].equals(forecasts(day((9, 0)))[1])


def test_a_bare_result_after_extra_time_has_no_forecasts_in_play():
    events = [*extra_time("1", Tally(2, 2)), End(match="1", score=Tally(3, 2))]
    _, prematch, inplay = forecasts([record(header("1", "A", "B", "2026-08-15"), events)])
    assert (len(prematch), len(inplay)) == (1, 0)


def test_the_numbers_are_those_a_live_user_saw(records):
    shots, _, inplay = forecasts(records[:30])
    last = records[29]
    early = [event for event in last.events()[:-1] if event.minute < 65]
    live = [
        *feeds.merge([*records[:29], record(last.match, [*early, Clock(match=last.match.match, minute=65)])])
    ]
    updates = follow(live, Tracker(Model.blank()))
    seen, at_65 = (
        [update.shot.mean for update in updates if update.shot],
        [u for u in updates if u.match == last.match.match][-1],
    )

    np.testing.assert_allclose(shots["xg"][: len(seen)], seen, atol=1e-12)
    assert inplay.filter(match_id=last.match.match, minute=65)["home"].item() == pytest.approx(
        at_65.result.home.mean
    )


def test_scores_agree_with_scikit_learn_and_by_hand():
    generator = np.random.default_rng(0)
    chances, happened = generator.dirichlet([2, 1, 2], 50), generator.integers(3, size=50)
    outcomes = np.eye(3)[happened]

    assert metrics.log_losses(chances, outcomes).mean() == pytest.approx(log_loss(happened, chances))
    assert metrics.brier_scores(chances[:, :1], outcomes[:, :1]).mean() == pytest.approx(
        brier_score_loss(happened == 0, chances[:, 0])
    )
    assert metrics.ranked_probability_scores(np.array([[0.5, 0.3, 0.2]]), np.eye(3)[[2]])[0] == pytest.approx(
        0.445
    )
    assert metrics.calibration_error(
        metrics.tenths(np.full((10, 1), 0.25), np.eye(10)[:, :1])
    ) == pytest.approx(0.15)


def test_the_command_writes_its_files_and_keeps_text_as_text(records, tmp_path):
    source = tmp_path / "league.jsonl"
    named = [record(replace(it.match, competition="L\x1b[31m"), it.events()) for it in records[:20]]
    source.write_bytes(b"".join(map(encode, feeds.merge(named))).replace(b'"sim0-1"', b'"=1+1"'))

    done = CliRunner().invoke(main, ["evaluate", str(source), "--out", str(tmp_path / "out")])

    assert done.exit_code == 0, done.output
    assert "holds the closing odds" in " ".join(done.stdout.split())
    assert "\x1b" not in done.stdout + (tmp_path / "out" / "scores.csv").read_text()
    prematch, inplay = (pl.read_csv(tmp_path / "out" / f"{name}.csv") for name in ("prematch", "inplay"))
    assert (prematch.columns, prematch["match_id"][0]) == (["match_id", "home", "draw", "away"], "'=1+1")
    assert inplay["minute"].to_list() == list(range(5, 90, 10)) * 20
    assert (tmp_path / "out" / "calibration.png").read_bytes().startswith(b"\x89PNG")
    gaps = pl.read_csv(tmp_path / "out" / "scores.csv").drop_nulls("gap")
    assert ((gaps["gap_low"] <= gaps["gap"]) & (gaps["gap"] <= gaps["gap_high"])).all()


def test_totals_cards_and_bands_are_scored_as_they_would_be_by_hand(records):
    evaluation = Evaluation.of(records, Model.blank(), use_odds=False)
    ours = evaluation.scores.filter(competition="all", season="all", forecaster="xgstream")
    ours = {row["task"]: row for row in ours.to_dicts()}
    (_, prematch, _, totals, _, _), events = evaluation.forecasts, [it.events() for it in records]
    overs = [sum(is_goal(it) for it in match if isinstance(it, Play)) > 2 for match in events]
    cards = sum(isinstance(it, RedCard) for match in events for it in match)
    low, high, odds = prematch["home_low", "home_high", "closing_home"].to_numpy().T
    held = ((low <= odds) & (odds <= high))[~np.isnan(odds)]  # a few made-up prices are no market

    assert ours["totals"]["log_loss"] == pytest.approx(log_loss(overs, totals["over"]))
    assert ours["red_cards"]["n"] == cards > 0
    assert evaluation.scores_again["n"].to_list() == [2 * len(records)] * 5 + [cards] * 2
    assert ours["prematch"]["band_width"] == pytest.approx((high - low).mean())
    assert ours["prematch"]["band_holds_odds"] == pytest.approx(held.mean())


def test_a_goalless_draw_is_scored_in_play_only_where_other_matches_are():
    def in_play(*events):
        goalless = record(header("0"), [End(match="0", score=Tally(0, 0))])
        other = record(header("m", kickoff="2026-08-22"), [*events, End(match="m", score=Tally(1, 0))])
        return set(forecasts([goalless, other])[2]["match_id"])

    assert in_play() == set()
    assert in_play(Shot(match="m", minute=9, team="home", goal=True, located=False)) == {"0", "m"}


@pytest.mark.parametrize(
    ("informed", "shots", "prematch", "inplay"),
    [(False, 0.2652, 0.1982, 0.1428), (True, 0.2543, 0.1963, 0.1413)],
)
def test_understat_targets(informed, shots, prematch, inplay, tmp_path):
    more = ["--provider-xg", "--odds", str(real("odds"))] * informed
    done = CliRunner().invoke(main, ["evaluate", str(real("understat")), "--out", str(tmp_path), *more])
    assert done.exit_code == 0, done.output

    scorer = [sys.executable, real("../tools/score.py"), tmp_path, "--json"]
    ours = {task: rivals["xgstream"] for task, rivals in json.loads(subprocess.check_output(scorer)).items()}

    assert ours["shots"]["log_loss"] <= shots
    assert ours["prematch"]["rps"] <= prematch
    assert ours["inplay"]["rps"] <= inplay
    assert ours["shots"]["ece"] <= 0.005
    assert ours["inplay"]["ece"] <= 0.010


def test_freeze_frames_come_within_two_per_cent_of_statsbomb():
    table = xgstream.evaluate(unpacked("statsbomb"), since=date(2016, 1, 1)).scores
    losses = dict(
        table.filter(task="shots", competition="Premier League", season="all")[
            "forecaster", "log_loss"
        ].rows()
    )

    assert losses["xgstream"] <= 1.02 * losses["provider's xG"]
