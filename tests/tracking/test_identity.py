"""What a match is: under one id, across sources, and across runs of `learn`."""

import numpy as np
import pytest
from click.testing import CliRunner

from tests.engine.made_up import follow, header, learned, played, shot
from xgstream import End, InputError, Model, Notice, Tracker
from xgstream.cli import main
from xgstream.match.identity import Identity, announces_another, same_match

ENDED, ABANDONED, STAMP = End(match="m"), End(match="m", abandoned=True), 10**15
OTHERS = {"home": "Oakmere", "away": "Ironford"}


@pytest.mark.parametrize("stamped", [False, True])
@pytest.mark.parametrize(
    ("changes", "end", "another"),
    [
        (OTHERS, ENDED, True),
        (OTHERS | {"kickoff": "2026-08-15T17:00Z"}, None, True),
        (OTHERS, None, False),
        ({"away": "Ironford"}, ENDED, False),
        ({"away": "Ironford", "kickoff": "2026-08-22"}, None, True),
        ({"away": "Eastvale FC", "kickoff": "2026-08-16"}, ENDED, False),
        ({"home": "Eastvale", "away": "Northbridge"}, ENDED, False),
        ({"home": "Eastvale", "away": "Northbridge", "kickoff": "2026-08-22"}, ENDED, True),
        ({"kickoff": "2026-09-15"}, ENDED, False),
        ({"kickoff": "2025-08-15"}, ENDED, False),
        ({"kickoff": "2027-08-15"}, ENDED, True),
        ({"kickoff": "2027-08-20"}, None, True),
        ({"kickoff": "2026-08-16"}, ABANDONED, True),
        ({"kickoff": "2026-08-15T19:00Z"}, ABANDONED, True),
        ({"competition": "Cup"}, ABANDONED, False),
        ({"home": "Northbridge Women", "away": "Eastvale Women"}, ENDED, True),
    ],
)
def test_a_header_corrects_its_match_or_opens_another_forwarded_or_not(changes, end, another, stamped):
    old, new = (STAMP, STAMP + 1) if stamped else (None, None)

    assert announces_another(header(version=old), header(version=new, **changes), end) == another


@pytest.mark.parametrize("changes", [OTHERS, {"gender": "women"}])
def test_a_bare_date_does_not_make_other_sides_the_same_match(changes):
    day = {"kickoff": "2026-08-15", "gender": "men"}

    assert announces_another(header(**day), header(**day | changes))


def test_a_new_date_in_another_competition_is_another_match():
    assert announces_another(header(competition="League"), header(competition="Cup", kickoff="2026-08-18"))


def test_versions_may_count_from_1_again_next_season():
    assert announces_another(header(version=3), header(version=1, kickoff="2027-08-20"), ENDED)


def test_a_retry_and_a_feeds_own_revision_open_nothing():
    assert not announces_another(header(version=STAMP + 1), header(version=STAMP, **OTHERS), ENDED)
    assert not announces_another(header(version=1), header(version=2, kickoff="2027-01-01"), ENDED)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ({}, {"match": "other", "home": "NORTHBRIDGE FC"}, True),
        ({"source": "opta"}, {"kickoff": "2026-08-14"}, True),
        ({"source": "opta"}, {"home": "Eastvale", "away": "Northbridge"}, True),
        ({"source": "opta"}, {"kickoff": "2026-08-13"}, False),
        ({}, {"match": "other", "kickoff": "2026-08-15T18:00Z"}, False),
        ({"competition": "Premier League"}, {"competition": "WSL"}, False),
        ({"competition": "Premier League"}, {"competition": "U21 League"}, False),
        ({"gender": "men"}, {"gender": "women"}, False),
        ({"competition": "E0"}, {"competition": "Premier League"}, True),
        ({"competition": "Division 1"}, {"competition": "Division 1", "gender": "women"}, True),
        ({"competition": "Friendly", "gender": "men"}, {"competition": "Friendly", "gender": "women"}, False),
        ({"competition": "WSL"}, {"home": "Northbridge Women", "away": "Eastvale WFC"}, True),
        ({}, {"home": "Northbridge U21", "away": "Eastvale U21"}, False),
        ({"kickoff": None}, {"kickoff": None, "match": "other"}, False),
    ],
)
def test_two_accounts(one, other, same):
    one, other = Identity.of(header(**one)), Identity.of(header(**other))

    assert same_match(one, other) == same_match(other, one) == same


def result(home, away, /, **more):
    return [header(**more), End(match=more.get("match", "m"), score={"home": home, "away": away})]


def test_the_fuller_of_two_accounts_stands_whichever_comes_first():
    full = played(1, source="opta")
    goals = follow(full)[-1]
    bare = result(goals.home.goals, goals.away.goals, match="theirs", kickoff="2026-08-14")
    alone = learned(Model.blank().learn(full))

    for first, second in (full, bare), (bare, full):
        np.testing.assert_allclose(learned(Model.blank().learn(first).learn(second)), alone, atol=1e-9)


def test_a_source_with_the_other_side_at_home_does_not_correct_the_score():
    model = Model.blank().learn(result(2, 0, source="opta"))

    model.learn(result(0, 2, home="Eastvale", away="Northbridge"))

    assert [evidence.goals for _, evidence in model.ratings.items()] == [(2, 0)]


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
def test_a_team_put_right_under_the_same_id_in_a_later_run():
    model = Model.blank().learn(played(1, away="Eastvael")).learn(played(1))

    np.testing.assert_allclose(learned(model), learned(Model.blank().learn(played(1))), atol=1e-4)
    assert (model.matches, model.teams) == (1, ["Eastvale", "Northbridge"])


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
def test_an_alias_given_later_joins_the_matches_already_learned():
    theirs = [*result(1, 0, away="The Vale"), *result(0, 3, match="b", away="The Vale", kickoff="2026-11-01")]
    late, early = Model.blank().learn(result(1, 0)).learn(theirs), Model.blank()
    for model in late, early:
        model.add_aliases({"The Vale": "Eastvale"})
        model.learn(theirs)

    assert late.matches == early.matches == 2
    assert late.predict("Northbridge", "Eastvale").result == early.predict("Northbridge", "Eastvale").result


def test_undated_teams_may_meet_again_under_one_id():
    tracker, between = Tracker(Model.blank()), result(0, 0, kickoff=None, **OTHERS)
    for _ in range(2):
        tracker.learn([*result(1, 0, kickoff=None), *between, *result(2, 2, kickoff=None), *between])

    assert sorted(evidence.goals for _, evidence in tracker.model.ratings.items()) == [(0, 0), (1, 0), (2, 2)]


def test_a_result_that_is_later_awarded_is_unlearned():
    model = Model.blank().learn(result(1, 0))

    assert model.learn([header(), ABANDONED, *result(1, 0)]).matches == 1
    with pytest.warns(Notice, match="unlearned"):
        model.learn([header(), End(match="m", score={"home": 0, "away": 3}, awarded=True)])
    assert (model.matches, model.teams) == (0, [])


def test_shots_count_once_when_their_match_is_learned_again_with_another_score():
    events, model = played(1), Model.blank()
    before = model.learn(events).shots.posterior.mean

    with pytest.warns(Notice) as notices:
        model.learn([*events, End(match="m", score={"home": 9, "away": 9})])

    assert any("9–9 replaces" in str(it.message) for it in notices)
    np.testing.assert_array_equal(model.shots.posterior.mean, before)
    assert [evidence.goals for _, evidence in model.ratings.items()] == [(9, 9)]


@pytest.mark.filterwarnings("ignore::xgstream.Notice")
def test_a_match_that_a_wrong_date_displaced_comes_back():
    tracker = Tracker(Model.blank())
    tracker.learn([*result(1, 0), *result(2, 2, match="b"), header("b", kickoff="2026-08-18")])

    assert sorted(evidence.goals for _, evidence in tracker.model.ratings.items()) == [(1, 0), (2, 2)]


def test_a_late_fix_to_a_date_never_reopens_the_match():
    tracker = Tracker(Model.blank())
    tracker.learn([header(), shot("s", 5, goal=True), ENDED])

    update = tracker.update(header(kickoff="2026-08-22"))

    assert (update.status, update.home.goals, tracker.model.matches) == ("finished", 1, 1)


def test_the_same_teams_may_meet_again_under_the_id_of_a_closed_match():
    tracker = Tracker(Model.blank())
    tracker.learn(result(1, 0))
    for id, home in ("b", "Oakmere"), ("c", "Saltby"):
        tracker.learn(result(0, 0, match=id, home=home, away=f"{home} Rovers", kickoff="2026-09-05"))

    with pytest.raises(InputError, match="closed"):
        tracker.update(header(kickoff="2026-08-25"))
    tracker.learn(result(2, 2, kickoff="2026-09-06"))

    assert [it.goals for _, it in tracker.model.ratings.items()] == [(1, 0), (0, 0), (0, 0), (2, 2)]


DATED, UNDATED = "date,home,away,home_goals,away_goals\n", "home,away,home_goals,away_goals\n"
AROUND = DATED + "2026-08-01,C,D,2,2\n{}\n2026-12-01,D,C,3,3"
FRIENDLY = "competition," + DATED + "Friendly,{},A,B,1,0"
NUMBERED = "match_id," + DATED
EDITED = [(1, 0), (2, 2), (3, 3)]
ROWS = "A,B,1,0\nC,D,2,2\nA,C,0,1\n"


@pytest.mark.parametrize(
    ("first", "second", "goals"),
    [
        (DATED + "2026-08-15,A,B,9,0", DATED + "2026-08-15,A,B,0,1", [(0, 1)]),
        (DATED + "2026-08-15,A,B,1,0", DATED + "2026-08-17,A,B,1,0", [(1, 0)]),
        (DATED + "2026-08-15,A,B,1,0", DATED + "2026-08-15,A,B,1,0\n2026-08-17,A,B,1,0", [(1, 0), (1, 0)]),
        (DATED + "2026-08-15,A,B,1,0", DATED + "2027-08-15,A,B,1,0", [(1, 0), (1, 0)]),
        (AROUND.format("2026-08-15,A,B,1,0"), AROUND.format("2026-09-15,A,B,1,0"), EDITED),
        (AROUND.format("2062-08-15,A,B,1,0"), AROUND.format("2026-08-15,A,B,1,0"), EDITED),
        (AROUND.format("2026-08-15,A,B,1,0"), AROUND.format("2026-11-15,A,B,1,0"), EDITED),
        (AROUND.format("2026-08-15,A,B,7,0"), AROUND.format("2026-08-16,A,B,1,0"), EDITED),
        (AROUND.format("2026-08-15,A,E,1,0"), AROUND.format("2026-08-15,A,B,1,0"), EDITED),
        (
            AROUND.format("2024-08-15,A,B,1,0\n2024-08-22,B,A,4,4"),
            AROUND.format("2026-08-15,A,B,1,0"),
            [(1, 0), *EDITED, (4, 4)],
        ),
        (AROUND.format("2026-08-15,B,A,0,1"), AROUND.format("2026-08-15,A,B,1,0"), EDITED),
        (AROUND.format("2026-08-15,Eastvael,B,1,0"), AROUND.format("2026-08-15,Eastvale,B,1,0"), EDITED),
        (
            DATED + "2026-08-15,A,B,1,0\n2026-08-30,C,D,2,2",
            DATED + "2026-08-30,C,D,2,2\n2026-09-15,A,B,1,0",
            [(1, 0), (1, 0), (2, 2)],
        ),
        (NUMBERED + "7,2026-08-15,A,B,1,0", NUMBERED + "8,2026-08-17,A,B,1,0", [(1, 0), (1, 0)]),
        (DATED + "2026-08-15,A,B,1,0", DATED + "2026-08-15,A,B,1,0\n2026-08-15,A,B,2,2", [(1, 0), (2, 2)]),
        (FRIENDLY.format("2026-06-08"), FRIENDLY.format("2026-06-11"), [(1, 0), (1, 0)]),
        (FRIENDLY.format("2026-06-08"), "competition," + DATED + "League,2026-06-11,A,B,1,0", [(1, 0)] * 2),
        (NUMBERED + "1,1970-01-01,A,B,1,0", NUMBERED + "1,2026-08-15,A,B,1,0", [(1, 0)]),
        (NUMBERED + "1,2025-08-15,A,B,1,0", NUMBERED + "1,2026-08-15,A,B,1,0", [(1, 0), (1, 0)]),
        (NUMBERED + "1,2027-08-15,A,B,1,0", NUMBERED + "1,2026-08-15,A,B,1,0", [(1, 0)]),
        (
            NUMBERED + "1,2027-08-15,A,B,1,0\n2,2027-08-22,B,A,2,2",
            NUMBERED + "1,2026-08-15,A,B,1,0\n2,2026-08-22,B,A,3,3",
            [(1, 0), *EDITED],
        ),
        (UNDATED + "A,B,1,0\nC,D,2,2", UNDATED + "C,D,2,2", [(1, 0), (2, 2), (2, 2)]),
        (UNDATED + ROWS, UNDATED + ROWS, [(0, 1), (1, 0), (2, 2)]),
        (UNDATED + ROWS, UNDATED + ROWS.replace("1,0", "5,0"), [(0, 1), (2, 2), (5, 0)]),
        (UNDATED + ROWS, UNDATED + "B,D,3,0\n" + ROWS, [(0, 1), (1, 0), (2, 2), (3, 0)]),
        (UNDATED + "A,B,1,0\nC,D,2,2", UNDATED + "A,B,1,0\nC,D,3,3", [(1, 0), (1, 0), (2, 2), (3, 3)]),
    ],
)
def test_learning_an_edited_and_renamed_file(first, second, goals, tmp_path):
    for name, text in ("first.csv", first), ("second.csv", second):
        (tmp_path / name).write_text(text)
        done = CliRunner().invoke(main, ["learn", str(tmp_path / name), "--model", str(tmp_path / "model")])
        assert done.exit_code == 0, done.output

    model = Model.load(tmp_path / "model")
    assert sorted(evidence.goals for _, evidence in model.ratings.items()) == goals
    assert model.matches == len(goals)


@pytest.mark.parametrize(
    ("details", "end"),
    [({"missing": ("outcomes",)}, {}), ({"postponed": True}, {}), ({}, {"awarded": True})],
)
def test_partial_postponed_and_awarded_matches_teach_nothing(details, end):
    model = Model.blank().learn([header(**details), End(match="m", score={"home": 3, "away": 0}, **end)])

    assert (model.matches, model.teams) == (0, [])


def test_a_forecast_between_unlinked_teams_says_so_once():
    model = Model.blank().learn(
        [*result(1, 0, competition="North"), *result(2, 2, competition="South", **OTHERS)]
    )
    ties = [header(id, away="Oakmere", kickoff="2026-09-01", competition="Cup") for id in "ab"]

    with pytest.warns(Notice, match="no chain of matches") as notices:
        follow(ties, Tracker(model))

    assert len(notices) == 1
