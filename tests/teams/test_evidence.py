"""The ratings follow from the set of matches, and no one match can wreck them."""

import numpy as np
import pytest
from msgspec.structs import replace

from tests.teams.made_up import edge, expect, result, round_robin, sides, taught
from xgstream import Model, Odds, league
from xgstream.events import XgTotals

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.Notice")

TEAMS = sides("Town", 10)
SEASON = round_robin(TEAMS, competition="League")


def history():
    """Return three seasons of two divisions, with promotion, a cup and a namesake abroad."""
    upper, lower, matches = list(TEAMS), list(sides("Village", 8)), []
    for year in range(3):
        for name, teams in (("Upper", upper), ("Lower", lower)):
            matches += round_robin(dict.fromkeys(teams, 0.0), 365 * year, year, competition=name)
        matches.append(result(upper[0], lower[3], (1, 2), 365 * year + 40, competition="Cup"))
        upper[-1], lower[0] = lower[0], upper[-1]
    return matches + round_robin({"Town 0": 0.5, **sides("Villa", 7)}, 366, competition="Abroad")


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_learning_does_not_matter(seed):
    matches, model = history(), Model.blank()
    for part in np.array_split(np.random.default_rng(seed).permutation(len(matches)), 5):
        model = Model.from_bytes(taught([matches[at] for at in part], model=model).to_bytes())

    assert league.ratings(model) == league.ratings(taught(sorted(matches, key=lambda it: it[0].kickoff)))


def test_a_corrected_score_replaces_the_wrong_one():
    header, end = SEASON[5]
    wrong = [*SEASON[:5], [header, replace(end, score={"home": 9, "away": 0})], *SEASON[6:]]

    assert league.ratings(taught(wrong, [SEASON[5]])) == league.ratings(taught(SEASON))


def test_a_match_dated_1970_does_not_become_the_present():
    model = taught(
        SEASON, [result("Town 3", "Town 4", (1, 1), 0, competition="League", kickoff="1970-01-01")]
    )

    before, after = (league.predict(it, "Town 0", "Town 9") for it in (taught(SEASON), model))

    assert after.match.kickoff == before.match.kickoff
    assert after.forecast.probabilities() == pytest.approx(before.forecast.probabilities(), abs=0.02)


def test_a_forecast_knows_nothing_later():
    np.testing.assert_array_equal(
        expect(taught(SEASON), "Town 0", "Town 9", 30).mean,
        expect(taught(SEASON[:25]), "Town 0", "Town 9", 30).mean,
    )


def test_a_fixture_without_a_date_follows_every_result():
    model = taught([result("A", "B", (5, 0), 0)])

    assert league.predict(model, "A", "B", neutral=True).forecast.result.home.mean > 0.45


def test_xg_totals_count_beside_the_goals():
    header, end = result("A", "B", (1, 1), 0)

    assert edge(taught([[header, replace(end, xg=XgTotals(3.0, 0.4))]]), "A", "B") > 0.15
    assert edge(taught([[header, end]]), "A", "B") < 0


@pytest.mark.parametrize(
    ("score", "odds"),
    [((31, 0), None), ((90, 90), None), ((1, 1), Odds(15, 1.08, 17)), ((1, 0), Odds(1.02, 30, 100))],
)
def test_no_one_match_or_price_wrecks_a_league(score, odds):
    before = taught(round_robin(TEAMS, competition="League", odds=None))
    after = taught(
        [result("Town 4", "Town 5", score, 125, competition="League", odds=odds)], model=before.copy()
    )

    moved = np.subtract(*(expect(model, "Town 0", "Town 9", 126).mean for model in (after, before)))

    assert abs(moved).max() < 0.15
