"""The ratings that ship, and the sides to which they apply."""

from datetime import date, timedelta

import pytest

from tests.teams.made_up import header, round_robin, sides, taught
from xgstream import InputError, Match, Model, Notice, Tracker, league, simulate

pytestmark = pytest.mark.filterwarnings("ignore::xgstream.Notice")

DATES = Model.bundled().ratings.bundled_dates()


def day(days, kind="clubs"):
    return str(date.fromisoformat(DATES[kind]) + timedelta(days))


def announced(home, away, kickoff, **more):
    return Tracker().update(Match(match="m", home=home, away=away, kickoff=kickoff, **more))


@pytest.mark.parametrize(
    ("better", "worse", "kind"),
    [("Real Madrid", "Mallorca", "clubs"), ("Man City", "Celtic", "clubs"), ("Brazil", "Jamaica", "nations")],
)
def test_real_teams_are_known_on_day_one_and_the_date_is_stated(better, worse, kind):
    with pytest.warns(Notice, match=f"bundled ratings of {DATES[kind]}"):
        result = league.predict(Model.bundled(), worse, better).forecast.result

    assert result.away.mean > 0.5


def test_they_widen_with_age():
    new, old = (announced("Arsenal", "Chelsea", day(it)).result.home for it in (0, 1500))

    assert old.high - old.low > new.high - new.low + 0.05


def test_they_never_apply_before_their_date():
    update = announced("Arsenal", "Chelsea", day(-1), competition="Premier League")

    assert (update.home.rated, update.away.rated) == (False, False)
    with pytest.raises(InputError, match=f"before its bundled one of {DATES['clubs']}"):
        league.predict(Model.bundled(), "Arsenal", "Chelsea", date=day(-1))


@pytest.mark.parametrize(
    ("home", "away", "more"),
    [
        ("Arsenal", "Boca Juniors", {}),
        ("Arsenal", "Boca Juniors", {"competition": "Liga Profesional"}),
        ("Liverpool", "Peñarol", {"competition": "Primera División", "country": "Uruguay"}),
        ("Everton", "Barcelona", {"competition": "Copa Libertadores"}),
        ("Real Madrid", "Barcelona", {"competition": "Liga F"}),
        ("Arsenal", "Chelsea", {"competition": "U18 Premier League"}),
        ("Chelsea", "Oakmere", {"competition": "Sunday League"}),
    ],
)
def test_they_never_apply_to_a_side_that_only_shares_a_name(home, away, more):
    assert not announced(home, away, day(30), **more).home.rated


@pytest.mark.parametrize(
    ("home", "away", "competition"),
    [("Arsenal", "Wolves", "English Premier League"), ("Internazionale", "Pisa", "Italian Serie A"),
     ("Bayern Munich", "PSG", "UEFA Champions League"), ("USA", "Türkiye", "FIFA World Cup")],
)  # fmt: skip
def test_they_apply_under_a_live_feeds_names(home, away, competition):
    update = announced(home, away, day(30, "nations"), competition=competition)

    assert (update.home.rated, update.away.rated) == (True, True)


def test_newer_results_move_them_and_are_saved():
    thrashings = [
        [header("Chelsea", "Arsenal", days, competition="Premier League")] for days in range(0, 70, 7)
    ]
    ends = [
        [*it, {"type": "end", "match": it[0].match, "score": {"home": 3, "away": 0}}] for it in thrashings
    ]
    model = Model.from_bytes(taught(ends, model=Model.bundled()).to_bytes())

    before, after = (
        league.predict(it, "Arsenal", "Liverpool", date="2030-11-01") for it in (Model.bundled(), model)
    )

    assert model.teams == ["Arsenal", "Chelsea"]
    assert after.forecast.result.home.mean < before.forecast.result.home.mean - 0.1


def test_they_do_not_touch_a_league_of_other_teams():
    season = round_robin(sides("Town"), competition="Premier League")

    assert league.ratings(taught(season, model=Model.bundled())) == league.ratings(taught(season))


def test_the_demos_past_narrows_its_band():
    demo = Match(match="m", home="Northbridge", away="Eastvale", kickoff="2026-08-15")
    blank, known = (
        it.predict(demo).result.home for it in (Model.blank(), Model.blank().learn(simulate.demo_past()))
    )

    assert known.high - known.low < 0.65 * (blank.high - blank.low)


def test_a_club_and_a_nation_keep_their_ratings_in_a_friendly():
    model, match = Model.bundled(), Match(match="m", home="Arsenal", away="Brazil")

    expected = model.ratings.expect(model.ratings.fixture(model.ratings.upcoming(match)))

    assert expected.rated == (True, True)
    assert "no chain of matches" in expected.notes[0]
