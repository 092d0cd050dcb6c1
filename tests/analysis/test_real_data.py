"""Expected points and finishing against what happened next, over all of Understat."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit

from tests.real_data import real
from xgstream import Model, analysis
from xgstream.analysis import finishing
from xgstream.analysis.league_table import results
from xgstream.analysis.played import Played
from xgstream.analysis.shot_table import shot_frame

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.Notice")


@pytest.fixture(scope="module")
def understat():
    """The model starts blank, so that no xG has seen its own outcome or a later one."""
    matches = list(Played([real("understat")], Model.blank(), {}).matches())
    return results(matches), shot_frame(matches)


def goal_chances(xg):
    chances = np.ones(1)
    for chance in xg:
        chances = np.convolve(chances, (1 - chance, chance))
    return chances


def understats_expected_points(shots):
    xg = {key: rows["provider_xg"] for key, rows in shots.partition_by("match", "side", as_dict=True).items()}
    for match in shots["match"].unique():
        grid = np.outer(*(goal_chances(xg.get((match, side), ())) for side in ("home", "away")))
        yield match, "home", 3 * np.tril(grid, -1).sum() + np.trace(grid)
        yield match, "away", 3 * np.triu(grid, 1).sum() + np.trace(grid)


def test_expected_points_foretell_the_second_half_of_a_season(understat):
    matches, shots = understat
    theirs = pl.DataFrame(understats_expected_points(shots), ["match", "side", "understat"], orient="row")
    first_half = pl.int_range(pl.len()) < pl.len() // 2
    seasons = (
        matches.join(theirs, ["match", "side"], maintain_order="left")
        .group_by("key", "season")
        .agg(
            pl.col("points", "expected_points", "understat").filter(first_half).mean(),
            later=pl.col("points").filter(~first_half).mean(),
        )
    )
    points, ours, understat = seasons.select(
        pl.corr(name, "later") for name in ("points", "expected_points", "understat")
    ).row(0)

    print(f"{len(seasons)} team-seasons: points {points:.3f}, ours {ours:.3f}, Understat's {understat:.3f}")
    assert ours > points
    assert ours > understat - 0.02


def test_finishing_covers_the_next_seasons_goals(understat):
    """With ties broken at random, a count's rank among its forecasts is uniform, so 95% lie inside."""
    shots = understat[1].with_columns(pl.col("season").cast(pl.Int64))
    random, ranks, gain, spreads = np.random.default_rng(0), [], 0.0, []
    for season in range(2014, 2019):
        past = shots.filter(season=season).with_columns(number=pl.struct("player", "key").rank("dense") - 1)
        fit = finishing.finishing(*(past[name].to_numpy() for name in ("number", "xg", "goal")))
        players = past.group_by("player", "key", "number").len().filter(pl.col("len") >= 20)
        later = shots.filter(season=season + 1).join(players, ["player", "key"]).sort("number")
        for (number,), own in later.group_by("number", maintain_order=True):
            xg, goals = own["xg"].to_numpy(), own["goal"].sum()
            skills = random.choice(finishing.SKILLS, (400, 1), p=fit.chances[number])
            draws = (random.random((400, len(xg))) < expit(logit(xg) + skills)).sum(1)
            ranks.append((draws < goals).mean() + random.random() * (draws == goals).mean())
            gain += (goals - xg.sum()) ** 2 - (goals - expit(logit(xg) + skills).sum(1).mean()) ** 2
        spreads.append(fit.spread)
    covered = np.mean(np.abs(np.array(ranks) - 0.5) < 0.475)

    print(f"{len(ranks)} players: {covered:.1%} covered, error down {gain:.0f}, τ {np.round(spreads, 2)}")
    assert covered == pytest.approx(0.95, abs=0.015)
    assert gain > 0


@pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
def test_one_players_shots_have_their_opponents_and_no_lead():
    frame = analysis.shots(real("feeds/understat/player_shots.json"))
    assert frame.select("opponent", "side", "lead").null_count().row(0) == (0, 0, len(frame))
