"""The ways in which people save providers' replies, and the replies that hold only a result."""

import json
import re

import pytest

from tests.feeds import made_up
from tests.feeds.checks import goals, of_kind, snapshot
from tests.feeds.script import Act
from xgstream.errors import InputError, Notice
from xgstream.events import Clock, Shot, Tally
from xgstream.feeds import load, parse_snapshot

GOAL = Act("goal", 1, 20, "home")
NOON = 1_780_315_200


def sofascore_event(id=1, home="Northbridge", **fields):
    return {
        "id": id, "homeTeam": {"name": home}, "awayTeam": {"name": "Eastvale"}, "startTimestamp": NOON,
        "homeScore": {"display": 2}, "awayScore": {"display": 1}, "status": {"code": 100, "type": "finished"},
    } | fields  # fmt: skip


def football_data_match(id=1, home="Northbridge", **score):
    return {
        "id": id, "utcDate": "2026-06-01T12:00:00Z", "status": "FINISHED", "homeTeam": {"name": home},
        "awayTeam": {"name": "Eastvale"}, "score": score or {"fullTime": {"home": 2, "away": 1}},
    }  # fmt: skip


def sportradar_summary(id=1, home="Northbridge", sport="sr:sport:1", **status):
    teams = [{"name": home, "qualifier": "home"}, {"name": "Eastvale", "qualifier": "away"}]
    event = {"id": f"sr:match:{id}", "competitors": teams, "sport_event_context": {"sport": {"id": sport}}}
    status = {"status": "closed", "home_score": 2, "away_score": 1} | status
    return {"sport_event": event, "sport_event_status": status}


def ma1(id=1, home="Northbridge", **scores):
    teams = [
        {"id": "h", "name": home, "position": "home"},
        {"id": "a", "name": "Eastvale", "position": "away"},
    ]
    details = {"matchStatus": "Played", "scores": {"total": {"home": 2, "away": 1}} | scores}
    return {"matchInfo": {"id": str(id), "contestant": teams}, "liveData": {"matchDetails": details}}


def espn_events(id=1, home="Northbridge"):
    sides = ("home", home, "2"), ("away", "Eastvale", "1")
    teams = [{"homeAway": side, "team": {"displayName": name}, "score": n} for side, name, n in sides]
    game = {"competitors": teams, "status": {"type": {"state": "post"}}}
    return {"events": [{"id": id, "competitions": [game]}]}


def whoscored_centre(id=1, home="Northbridge"):
    teams = {"home": {"teamId": id, "name": home}, "away": {"teamId": 9, "name": "Eastvale"}}
    return {"playerIdNameDictionary": {}, "events": [], "elapsed": "FT", "score": "2 : 1", **teams}


def api_football_fixture(id=1, home="Northbridge"):
    teams = {"home": {"id": 1, "name": home}, "away": {"id": 2, "name": "Eastvale"}}
    about = {"id": id, "status": {"short": "FT"}}
    return {"fixture": about, "league": {}, "teams": teams, "goals": {"home": 2, "away": 1}}


def records(whole):
    return parse_snapshot([json.dumps(whole).encode()], "feed")


REPLIES = [
    sofascore_event,
    football_data_match,
    sportradar_summary,
    ma1,
    espn_events,
    whoscored_centre,
    api_football_fixture,
]


@pytest.mark.parametrize("reply", REPLIES)
@pytest.mark.parametrize(
    "save",
    [
        list,
        lambda replies: {"generated_at": "today", "schedules": replies},
        lambda replies: {"match": replies},
        lambda replies: {str(id): reply for id, reply in enumerate(replies)},
        lambda replies: [{"url": "somewhere", "body": reply} for reply in replies],
    ],
)
def test_replies_are_found_in_lists_and_envelopes(reply, save):
    found = records(save([reply(1), reply(2, "Westmoor")]))
    results = {record.match.home: record.events()[-1].score for record in found}
    assert results == {"Northbridge": Tally(2, 1), "Westmoor": Tally(2, 1)}


@pytest.mark.parametrize("write", [made_up.ma3, made_up.sofascore, made_up.sportradar])
def test_an_envelope_changes_nothing(write):
    payloads = write([GOAL], True)
    wrapped = {f"part {number}": json.loads(payload) for number, payload in enumerate(payloads)}
    assert snapshot({"saved": "today", "data": wrapped}).events() == snapshot(*payloads).events()


def test_sofascores_list_of_events_is_not_taken_for_wyscouts():
    assert snapshot({"events": [sofascore_event()]}).events()[-1].score == Tally(2, 1)


def test_a_tables_rows_are_not_taken_for_replies():
    row = {"homeTeam": "Northbridge", "awayTeam": "Eastvale", "homeScore": 2, "awayScore": 1, "status": "FT"}
    assert snapshot([row | {"event": "Derby"}]).events()[-1].score == Tally(2, 1)


@pytest.mark.parametrize("save", [list, lambda replies: dict(enumerate(replies))])
def test_a_failed_request_among_replies_is_noted(save):
    with pytest.warns(Notice, match="left out 1 of its items"):
        assert len(records(save([{"error": 403}, sofascore_event()]))) == 1


@pytest.mark.parametrize("reply", REPLIES)
def test_a_bad_match_in_an_envelope_spoils_only_itself(reply):
    with pytest.warns(Notice, match="reply 2: .*cannot play itself"):
        found = records({"saved": [reply(1), reply(2, "Eastvale"), reply(3, "Westmoor")]})
    assert {record.match.home for record in found} == {"Northbridge", "Westmoor"}


@pytest.mark.parametrize("reply", REPLIES)
def test_an_envelope_of_mostly_bad_matches_is_refused(reply):
    with pytest.raises(InputError, match="too many items"):
        records({"saved": [reply(1), reply(2, "Eastvale"), reply(3, "Eastvale")]})


def test_other_json_in_a_folder_is_still_skipped(tmp_path):
    (tmp_path / "hooks.json").write_text(json.dumps({"hook": {"event": "push"}}))
    (tmp_path / "match.json").write_text(json.dumps(sofascore_event()))
    with pytest.warns(Notice, match="skipped"):
        assert len(load(tmp_path)) == 1


def _periods(*scores):
    return [{"type": kind, "home_score": home, "away_score": away} for kind, home, away in scores]


_OLDER_ENTRY = {"team1": "Northbridge", "team2": "Eastvale", "score1": 1, "score2": 1, "score1p": None}


@pytest.mark.parametrize(
    "reply",
    [
        sofascore_event(
            homeScore={"display": 2, "normaltime": 1, "overtime": 1},
            awayScore={"display": 1, "normaltime": 1, "overtime": 0},
        ),
        sportradar_summary(period_scores=_periods(("regular_period", 1, 1), ("overtime", 1, 0))),
        ma1(ft={"home": 1, "away": 1}, et={"home": 2, "away": 1}),
        {"name": "Cup 2026", "matches": [_OLDER_ENTRY | {"score1et": 2, "score2et": 1}]},
    ],
)
def test_a_bare_result_keeps_extra_time_apart(reply):
    first, second, end = snapshot(reply).events()
    assert (first.score, second.period, end.score) == (Tally(1, 1), 4, Tally(2, 1))


def test_openfootballs_older_layout_has_its_shoot_out():
    entry = _OLDER_ENTRY | {"score1et": None, "score2et": None, "score1p": 4, "score2p": 3}
    [end] = snapshot({"name": "Cup 2026", "matches": [entry]}).events()
    assert (end.score, end.shoot_out) == (Tally(1, 1), Tally(4, 3))


def test_openfootballs_line_ups_are_neither_matches_nor_rounds():
    lines = [
        "= World Cup 2026", "Group A", "Jun/1 Northbridge 1-0 Eastvale", "  Northbridge: Ash - Birch, Cole",
        "  Eastvale: Dale – Elm", "Jun/2 Westmoor 0-0 Southby",
    ]  # fmt: skip
    found = parse_snapshot(["\n".join(lines).encode()], "cup.txt")
    assert [(it.match.home, it.match.knockout) for it in found] == [
        ("Northbridge", False),
        ("Westmoor", False),
    ]


@pytest.mark.parametrize(("home", "away"), [(5, 4), (1, 1)])
def test_football_datas_version_2_is_read_with_or_without_kicks_in_its_score(home, away):
    match = football_data_match(
        fullTime={"homeTeam": home, "awayTeam": away}, penalties={"homeTeam": 4, "awayTeam": 3}
    )
    record = snapshot({"filters": {}, "competition": {"name": "Northern Cup"}, "matches": [match]})
    [end] = record.events()
    assert (record.match.competition, end.score, end.shoot_out) == ("Northern Cup", Tally(1, 1), Tally(4, 3))


def test_sofascore_knows_a_tie_of_one_match_and_the_world_championship():
    match = snapshot(sofascore_event(cupMatchesInRound=1, tournament={"name": "World Championship"})).match
    assert match.knockout and match.neutral


def test_sofascore_estimates_the_clock_of_a_match_that_has_only_started():
    status, changes = {"code": 20, "type": "inprogress"}, {"changeTimestamp": NOON + 73 * 60}
    [clock] = of_kind(snapshot(sofascore_event(status=status, changes=changes)), Clock)
    assert (clock.period, clock.minute, clock.score) == (2, 55, Tally(2, 1))


def _without_ends(payload, section):
    def strip(kick_off):
        return re.sub(rb'TeamLeft="[^"]*"', b"", kick_off[0])

    return re.sub(rb"<KickOff[^>]*" + section + rb"[^>]*>", strip, payload)


def test_sportecs_teams_change_ends_without_being_said_to():
    payloads = made_up.sportec([GOAL, Act("goal", 2, 60, "away")], True)
    record = snapshot(*(_without_ends(payload, b"secondHalf") for payload in payloads))
    assert goals(record) == (1, 1)
    assert of_kind(record, Shot) == of_kind(snapshot(*payloads), Shot)


@pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
def test_sportec_is_refused_if_it_never_gives_the_ends():
    with pytest.raises(InputError, match="TeamLeft"):
        snapshot(*(_without_ends(payload, b"Half") for payload in made_up.sportec([GOAL], True)))


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (sofascore_event(tournament={"category": {"sport": {"slug": "handball"}}}), "another sport"),
        (sportradar_summary(sport="sr:sport:6"), "another sport"),
        (espn_events() | {"leagues": [{"uid": "s:70~l:90"}]}, "another sport"),
        (football_data_match(fullTime={"hosts": 2, "guests": 1}), "neither a score nor events"),
        ({"api": {"fixtures": [{"fixture_id": 1}]}}, "API-Football's version 2"),
        ({"_links": {}, "fixtures": []}, "football-data.org's version 1"),
        ({"leagues": [], "date": "20260601"}, "FotMob's list"),
        ({"pageProps": {"fixtures": {}}}, "without a match's details"),
        (b"<Games><Game></Game></Games>", "does not name the match"),
        (b"<SoccerFeed><SoccerDocument/></SoccerFeed>", "no events"),
    ],
)
def test_a_refusal_names_its_cause(reply, cause):
    with pytest.raises(InputError, match=cause):
        snapshot(reply)


def test_football_datas_version_2_tells_extra_time_from_normal_time():
    match = football_data_match(
        duration="EXTRA_TIME",
        fullTime={"homeTeam": 3, "awayTeam": 2},
        extraTime={"homeTeam": 2, "awayTeam": 1},
        penalties=None,
    )
    at_90, _, end = snapshot({"filters": {}, "matches": [match]}).events()
    assert (at_90.score, end.score) == (Tally(1, 1), Tally(3, 2))
