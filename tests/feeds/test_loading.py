"""Finding sources, merging their matches, and choosing one."""

import gzip
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from click.testing import CliRunner

import xgstream
from tests.feeds import made_up
from tests.feeds.checks import goals, shots
from tests.feeds.script import Act
from xgstream.cli import main
from xgstream.errors import InputError, Notice
from xgstream.events import Clock, End, Match, Retract, Shot, Tally
from xgstream.feeds import ReadOptions, load, select
from xgstream.feeds.jsonl import encode, parse_line
from xgstream.feeds.providers import native

ACTS = [Act("goal", 1, 20, "home"), Act("miss", 2, 60, "away")]


def header(id, kickoff=None, home="Northbridge", away="Eastvale"):
    return Match(match=id, home=home, away=away, kickoff=kickoff)


def shot(match, minute=10.0, **fields):
    return Shot(match=match, minute=minute, team="home", x=94.0, y=34.0, **{"goal": False, **fields})


def whole(match, minute=10.0):
    return [match, shot(match.match, minute), End(match=match.match)]


def lines(events):
    return b"".join(map(encode, events))


@pytest.fixture
def saved(tmp_path):
    def save(content, name="events.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else lines(content))
        return path

    return save


def outline(events):
    return " ".join({Match: "+", End: "-"}.get(type(event), "") + event.match for event in events)


def test_an_end_waits_two_hours_and_comes_before_a_kick_off_at_that_time(saved):
    times = {"c": "2026-08-15T16:00Z", "u": None, "a": "2026-08-15T14:00Z", "b": "2026-08-15T16:30+01:00"}
    path = saved([event for id, time in times.items() for event in whole(header(id, time, home=id))])
    assert outline(xgstream.read(path)) == "+a a +b b -a +c c -b -c +u u -u"


def test_a_match_with_only_a_date_ends_the_next_day(saved):
    times = {"a": "2026-08-15", "b": "2026-08-15T20:00Z", "c": "2026-08-16"}
    path = saved([event for id, time in times.items() for event in whole(header(id, time, home=id))])
    assert outline(xgstream.read(path)) == "+a a +b b -b -a +c c -c"


def test_undated_matches_go_in_file_order(saved, tmp_path):
    for number in (10, 9):
        saved(whole(header(f"m{number}")), f"round {number}.jsonl")
    assert [record.match.match for record in load(tmp_path)] == ["m9", "m10"]


@pytest.mark.parametrize("batch", [2, 1000])
def test_interleaved_corrections_and_late_events_keep_their_order(saved, monkeypatch, batch):
    monkeypatch.setattr(native, "_BATCH_LINES", batch)
    first, second = header("a", "2026-08-15T14:00Z"), header("b", "2026-08-15T15:00Z", home="Westport")
    early = Retract(match="a", id="s9")
    playing = [
        shot("a", id="s1"),
        shot("a", id="s1"),
        shot("a", 5.0, id="s1"),
        header("a", first.kickoff, "Northgate"),
    ]
    after = [End(match="a"), shot("a", id="s2", goal=True), End(match="a")]
    clock = Clock(match="b", minute=3.0)
    path = saved([early, first, second, *playing[:2], clock, *playing[2:], *after])
    assert list(xgstream.read(path)) == [first, early, *playing, second, clock, *after]


def test_a_match_may_go_on_in_another_file_that_overlaps(saved):
    first, second = [header("m"), shot("m"), shot("m")], [header("m"), shot("m"), shot("m", 50.0)]
    paths = saved(first, "1.jsonl"), saved(second, "2.jsonl"), saved([End(match="m")], "3.jsonl")
    assert list(xgstream.read(*paths)) == [*first, shot("m", 50.0), End(match="m")]


@pytest.mark.parametrize("one_file", [True, False])
def test_two_matches_with_one_id_both_survive(saved, one_file):
    first, second = whole(header("7", "2026-08-15")), whole(header("7", "2026-08-22", home="Westport"))
    paths = [saved(first + second)] if one_file else [saved(first, "a.jsonl"), saved(second, "b.jsonl")]
    assert outline(xgstream.read(*paths)) == "+7 7 -7 +7~2 7~2 -7~2"


def test_undated_meetings_in_files_of_one_name_both_survive(saved, tmp_path):
    saved(*made_up.statsbomb(ACTS[:1], True), "first/events.json")
    saved(*made_up.statsbomb([Act("hologram", 1, 1, "home"), ACTS[1]], True), "second/events.json")
    assert [shots(record) for record in load(tmp_path)] == [(1, 0), (0, 1)]


def test_a_match_in_several_files_is_told_once_and_in_full(saved, tmp_path):
    saved(*made_up.fotmob(ACTS[:1], False), "half-time.json")
    saved(gzip.compress(*made_up.fotmob(ACTS, True)), "full-time.json.gz")
    saved([header("other", "2026-08-14"), End(match="other")], "result in local time.jsonl")
    [record] = load(tmp_path)
    assert shots(record) == (1, 1) and isinstance(record.events()[-1], End)


@pytest.mark.parametrize("budget", [0, 1000])
def test_a_match_s_shots_in_a_table_for_each_team_are_joined(saved, tmp_path, monkeypatch, budget):
    monkeypatch.setattr("xgstream.feeds.loading._HELD_TABLE_BYTES", budget)
    for side, minutes in {"home": (5, 70), "away": (30,)}.items():
        rows = "".join(f"2026-08-15,Northbridge,Eastvale,{side},{minute},94,30,1\n" for minute in minutes)
        saved(f"date,home,away,team,minute,x,y,goal\n{rows}".encode(), f"{side}.csv")
    _, *plays, end = xgstream.read(tmp_path, pitch=(105, 68), origin="bottom-left", direction="right")
    assert [play.team for play in plays] == ["home", "away", "home"]
    assert len({play.id for play in plays}) == 3 and isinstance(end, End)


def test_an_alias_shows_two_accounts_to_be_of_one_match(saved):
    paths = saved([header("other", "2026-08-15", "The Bridge")]), saved(*made_up.f24(ACTS, True), "f24.xml")
    aliases = saved(b"The Bridge,Northbridge\n", "aliases.csv")
    assert [len(load(*paths, options=ReadOptions(aliases=file))) for file in (None, aliases)] == [2, 1]


def test_shots_take_the_score_that_another_source_states(saved):
    result = saved([header("other", "2026-08-15"), End(match="other", score=Tally(2, 0))])
    [record] = load(result, saved(*made_up.f24(ACTS, True), "f24.xml"))
    assert (shots(record), record.events()[-1]) == ((1, 1), End(match="7", score=Tally(2, 0)))


def test_matches_that_one_file_tells_apart_stay_apart(saved):
    events = [*whole(header("a", "2026-08-15")), *whole(header("b", "2026-08-15"))]
    assert outline(xgstream.read(saved(events), saved(events, "copy.jsonl"))) == "+a a +b b -a -b"


@pytest.mark.parametrize("write", made_up.WRITERS)
def test_converted_events_convert_to_themselves(saved, write):
    paths = [str(saved(payload, f"part{n}.dat")) for n, payload in enumerate(write(ACTS, True))]
    once = CliRunner().invoke(main, ["convert", *paths])
    twice = CliRunner().invoke(main, ["convert", "-"], input=once.stdout_bytes)
    assert (once.exit_code, twice.stdout_bytes) == (0, once.stdout_bytes)
    assert [type(parse_line(line)) for line in once.stdout_bytes.splitlines()].count(Shot) == 2


def test_a_folder_s_other_files_are_passed_over(saved, tmp_path):
    saved(*made_up.f24(ACTS, True), "deep/er/match.xml")
    for name, content in {
        "README.md": b"[Read] me",
        "plot.png": b"\x89PNG\0",
        ".hidden.json": b"{",
        "LICENSE": b"",
    }.items():
        saved(content, name)
    saved(b'[{"team_id": 1, "lineup": []}]', "lineups.json")
    saved(b'{"theme": "dark"}', "settings.json")
    with pytest.warns(Notice, match=r"skipped .*settings\.json") as notices:
        assert [goals(record) for record in load(tmp_path)] == [(1, 0)]
    assert len(notices) == 1


@pytest.mark.parametrize(
    "content", [b"", b'[{"id": "e0", "ind', b"<Games><Ga", b"\x1f\x8b\x08\0\0", b"\0\0\1garbage"]
)
def test_a_damaged_file_in_a_folder_is_an_error(saved, tmp_path, content):
    saved(whole(header("m")))
    saved(content, "damaged.json")
    with pytest.raises(InputError, match=r"damaged\.json: "):
        load(tmp_path)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: (
            text.replace('"team":"home"', '"team":" Home "').replace('"period":1', '"period":1.0').encode()
        ),
        lambda text: text.replace('"match":"7"', '"match":7,"neutral":null').replace("94.0", '"94"').encode(),
        lambda text: json.dumps(list(map(json.loads, text.splitlines())), indent=2).encode(),
    ],
)
def test_events_read_the_same_however_they_were_saved(saved, resave):
    events = whole(header("7", home="Nörthbridge"))
    assert list(xgstream.read(saved(resave(lines(events).decode()), "events.txt"))) == events


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"94.0", b"940.0", "line 2: position .* is off"),
        (b"94.0", b'"NaN"', "line 2: position x=nan"),
        (b"94.0", b"NaN", "line 2: JSON is malformed"),
        (b'"goal":false', b'"goal":null', "line 2: .* `goal`"),
        (b'"team":"home"', b'"team":"us"', "line 2: team is 'us', but must be one of home, away"),
        (b'"end"', b'"fin"', "line 3: type is 'fin'"),
        (b'"end","match":"m"}', b'"end"', "line 3: the JSON is cut off"),
        (b'"end","match":"m"', b'"end","match":"n"', "line 3: match 'n' has no line"),
        (b"North", b"N\xf6rth", "line 1: the line is not UTF-8"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(saved, old, new, cause):
    with pytest.raises(InputError, match=rf"events\.jsonl: {cause}"):
        load(saved(lines(whole(header("m"))).replace(old, new)))


def test_a_url_is_read_and_its_secrets_stay_out_of_errors(saved, tmp_path):
    saved(gzip.compress(*made_up.fotmob(ACTS, True)), "match")
    saved(b"{", "broken")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://user:secret@127.0.0.1:{server.server_port}/{{}}?key=secret"
        assert goals(*load(url.format("match"))) == (1, 0)
        for name, cause in (("missing", "404"), ("broken", "line 1")):
            with pytest.raises(InputError, match=f"{name}: .*{cause}") as refusal:
                load(url.format(name))
            assert "secret" not in str(refusal.value)
        server.shutdown()


@pytest.fixture
def fixtures(saved):
    matches = [header("1", "2026-08-15"), header("2", "2027-01-10"), header("3", "2026-09-01", "Westport")]
    return load(saved(matches))


@pytest.mark.parametrize("wanted", ["3", "Westport v Eastvale", " westport VS. eastvale "])
def test_a_match_is_chosen_by_id_or_teams(fixtures, wanted):
    assert select(fixtures, wanted).match.match == "3"


@pytest.mark.parametrize(
    ("wanted", "advice"),
    [
        (None, r"(?s)3 matches.*--match.*3  2026-09-01  Westport v Eastvale"),
        ("Northbridge v Eastvale", r"(?s)2 matches.*1  2026-08-15.*2  2027-01-10"),
        ("Westprot v Eastvale", "Did you mean 'Westport'"),
        ("Eastvale v Westport", "other way round"),
        ("9", "no match has the id '9'"),
    ],
)
def test_an_unclear_choice_gets_advice(fixtures, wanted, advice):
    with pytest.raises(InputError, match=advice):
        select(fixtures, wanted)


@pytest.mark.parametrize(
    "arguments", [["no-such-file"], ["-"], ["-", "--pitch", "big"], ["-", "--columns", "x"]]
)
def test_convert_refuses_bad_input_with_status_2(arguments):
    result = CliRunner().invoke(main, ["convert", *arguments], input=b"")
    assert (result.exit_code, result.stdout) == (2, "")
