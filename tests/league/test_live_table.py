import pytest
from msgspec.structs import replace

from tests.league.made_up import results
from xgstream import Clock, InputError, Model, Shot, Tracker, feeds, league

RECORDS = results(competition="League", odds=None)


def in_play(record, goals, minute=89.0):
    id = record.match.match
    scored = [Shot(match=id, minute=10 + at, team="away", located=False, goal=True) for at in range(goals)]
    return [record.match, *scored, Clock(match=id, minute=minute)]


def table(finished, events, competition="League"):
    tracker = Tracker(Model.blank().learn(feeds.merge(finished)))
    for event in events:
        tracker.update(event)
    states = [tracker[id].state for id in tracker.matches]
    return league.as_it_stands(tracker.model, states, competition, top=2, relegated=1)


def test_a_score_in_play_counts_in_the_table_and_the_chances():
    away = RECORDS[15].match.away
    level, ahead = (table(RECORDS[:15], in_play(RECORDS[15], goals)) for goals in (0, 3))
    drawing, winning = (next(row for row in it.teams if row.team == away) for it in (level, ahead))

    assert (ahead.remaining, sum(row.in_play for row in ahead.teams)) == (14, 2)
    assert [row.position for row in ahead.teams] == [1, 2, 3, 4, 5, 6]
    assert (winning.played, winning.points - drawing.points) == (6, 2)
    assert winning.goal_difference - drawing.goal_difference == 3
    assert winning.position_before == drawing.position_before
    assert winning.top.mean - winning.relegation.mean > drawing.top.mean - drawing.relegation.mean
    assert sum(row.title.mean for row in ahead.teams) == pytest.approx(1)


def test_it_agrees_with_season_on_a_file_with_a_match_in_play():
    events = in_play(RECORDS[15], 3)
    outlook = league.season([*feeds.merge(RECORDS[:15]), *events], Model.blank(), runs=2000)
    rows = {row["team"]: row for row in outlook.table(2, 1)}

    for row in table(RECORDS[:15], events).teams:
        theirs = rows[row.team]
        assert (row.points, row.played, row.in_play) == (
            theirs["points_now"],
            theirs["played"],
            theirs["in_play"],
        )
        assert row.title.mean == pytest.approx(theirs["title"].mean, abs=0.05)


def test_only_this_season_counts_and_a_source_may_name_the_league_otherwise():
    last_season = results(year=2029, competition="League", odds=None)
    live = feeds.Record(replace(RECORDS[15].match, competition="The League"), RECORDS[15].events)

    found = table(last_season + RECORDS[:15], in_play(live, 1), "The League")

    assert sum(row.played for row in found.teams) == 32


def test_with_no_earlier_results_it_gives_no_chances_and_says_why():
    found = table([], in_play(RECORDS[15], 1))

    assert [(row.points, row.title) for row in found.teams] == [(3, None), (0, None)]
    assert "No earlier result" in found.notes[0]


@pytest.mark.parametrize(("competition", "reason"), [("FA Cup", "is a cup"), ("Elsewhere", "no competition")])
def test_a_cup_or_an_unknown_name_is_refused(competition, reason):
    tie = feeds.Record(replace(RECORDS[15].match, competition="FA Cup"), RECORDS[15].events)

    with pytest.raises(InputError, match=reason):
        table(RECORDS[:15], in_play(tie, 0), competition)


def test_a_saved_models_own_results_give_the_table_since_a_date():
    model = Model.blank().learn(feeds.merge(RECORDS[:15]))

    assert league.season(None, model, since="2030-07-01", runs=10).played.tolist() == [5] * 6
