"""`pytest -s` shows the figures that docs/analysis.md quotes."""

import json

import numpy as np
import pytest
from scipy.special import expit, logit

from tests.analysis.seasons import match, run, shot
from xgstream import InputError, Notice, analysis
from xgstream.analysis.finishing import finishing
from xgstream.analysis.totals import goals_interval
from xgstream.feeds.jsonl import encode

# The two take the same 30 shots; one scores half of them and the other none.
PAIR = [
    event
    for day in range(1, 31)
    for event in match(day, "Ash", "Birch", shot(player="Ann Blunt"), shot(goal=day % 2 == 0, player="$hárp"))
]


def test_finishing_covers_the_truth_in_simulated_seasons():
    """A season has 450 players, whose shots vary in number and quality much as real ones do."""
    random, covered, spreads, estimates = np.random.default_rng(0), [], [], []
    for spread in abs(random.normal(0, 0.25, 100)):
        players = np.repeat(np.arange(450), random.geometric(1 / 22, 450))
        xg = random.beta(0.6, 4.8, len(players)).clip(0.005)
        chances = expit(logit(xg) + random.normal(0, spread, 450)[players])
        fit = finishing(players, xg, random.random(len(xg)) < chances)
        (_, low, high), truth = fit.bands(), np.bincount(players, chances) / np.bincount(players, xg)
        covered.append(np.mean((low < truth) & (truth < high)))
        spreads.append(spread)
        estimates.append(fit.spread)

    print(f"{np.mean(covered):.1%} covered")
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)  # a season's players share its error in τ
    assert np.corrcoef(spreads, estimates)[0, 1] > 0.8


def test_the_grid_agrees_with_importance_sampling():
    random, players = np.random.default_rng(0), np.repeat([0, 1], 12)
    xg, goals = np.tile([0.05, 0.1, 0.4], 8), np.isin(np.arange(24), [0, 1, 2, 5, 8, 14])
    skills = random.normal(size=(100_000, 2)) * abs(random.normal(0, 0.25, (100_000, 1)))
    chances = expit(logit(xg) + skills[:, players])
    weights = np.where(goals, chances, 1 - chances).prod(1)
    fit = finishing(players, xg, goals)

    ratio = np.average(chances[:, :12].sum(1) / xg[:12].sum(), weights=weights)
    assert fit.bands()[0][0] == pytest.approx(ratio, abs=0.01)
    better = np.average(skills[:, 0] > skills[:, 1], weights=weights)
    assert fit.best_of(np.array([0, 1]))[0] == pytest.approx(better, abs=0.015)


def test_the_range_of_goals_is_within_one_of_the_exact_one():
    random = np.random.default_rng(0)
    for count in random.integers(1, 150, 50):
        xg, chances = random.beta(0.6, 4.8, count), np.ones(1)
        for chance in xg:
            chances = np.convolve(chances, (1 - chance, chance))
        exact = np.searchsorted(chances.cumsum(), (0.025, 0.975))
        assert goals_interval(xg.sum(), (xg**2).sum()) == pytest.approx(tuple(exact), abs=1)


def test_a_finisher_is_found_and_the_claim_shrunk():
    sharp, blunt = analysis.performance(PAIR).to_dicts()
    (team,) = analysis.performance(PAIR, by="team").to_dicts()

    assert (sharp["player"], sharp["shots"], sharp["goals"]) == ("$hárp", 30, 15)
    assert sharp["surplus_low"] > 0
    assert 1 < sharp["finishing"] < sharp["goals"] / sharp["xg"]
    assert team["xg"] == pytest.approx(sharp["xg"] + blunt["xg"])


def test_one_lucky_shot_is_no_skill_and_no_interval_is_impossible():
    events = match(1, "A", "B", shot(goal=True, x=70, player="Lucky"), shot(x=103, y=34, player="Unlucky"))
    for row in analysis.performance(events).to_dicts():
        assert -row["xg"] <= row["surplus_low"] <= 0 <= row["surplus_high"] <= row["goals"]
        assert row["surplus_low"] <= row["surplus"] <= row["surplus_high"]
        assert 0 < row["finishing_low"] < 1 < row["finishing_high"]


def test_named_players_are_compared_and_a_name_may_be_short():
    table = analysis.performance(PAIR, players=["blunt", "$harp"])

    assert table["best"].sum() == pytest.approx(1)
    assert table["best"][0] > 0.95
    with pytest.raises(InputError, match="did you mean 'Ann Blunt'"):
        analysis.performance(PAIR, players=["Ann Blant"])


def test_a_transfer_is_one_row_and_namesakes_are_two():
    def teams(*days):
        spells = zip(days, ("Ash", "Ash", "Birch"), strict=True)
        events = [it for day, team in spells for it in match(day, team, f"Z{day}", shot(player="Danilo"))]
        return sorted(analysis.performance(events, players=["Danilo"])["team"])

    assert teams(1, 8, 15) == ["Ash, Birch"]
    assert teams(1, 15, 8) == ["Ash", "Birch"]


def test_goals_from_a_feed_without_misses_flatter_nobody():
    bare = match(31, "Ash", "Birch", shot(goal=True, x=None, y=None, located=False, player="Ann Blunt"))
    with pytest.warns(Notice, match="left out 1 shot"):
        assert analysis.performance([*PAIR, *bare])["goals"].to_list() == [15, 0]


def test_the_command_keeps_one_team_and_plots(tmp_path):
    path = tmp_path / "shots.jsonl"
    path.write_bytes(b"".join(map(encode, [*PAIR, *match(31, "Birch", "Ash", shot(player="Pell"))])))

    (row,) = json.loads(run("performance", path, "--team", "birch", "--json").stdout)
    assert (row["player"], row["surplus"].keys()) == ("Pell", {"mean", "low", "high"})
    assert "Ann Blunt" in run("performance", path, "--plot", tmp_path / "p.svg").stdout
    assert b"<svg" in (tmp_path / "p.svg").read_bytes()
