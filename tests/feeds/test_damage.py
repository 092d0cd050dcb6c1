"""Damaged and hostile input gets a clear error, within a cap on memory."""

import gzip
import random
import re
import tracemalloc

import pytest

from tests.feeds import made_up
from tests.feeds.script import Act
from xgstream.errors import InputError, LimitError
from xgstream.events import End, Match, Shot
from xgstream.feeds import load, merge, parse_snapshot
from xgstream.feeds.jsonl import encode, parse_line

ACTS = [
    Act("goal", 1, 46, "home"), Act("own_goal", 2, 50, "away"), Act("red", 2, 70, "away"),
    Act("miss", 3, 95, "away"), Act("miss", 4, 110, "home"), Act("goal", 5, 122, "home"),
]  # fmt: skip
ODD_VALUES = [
    b"null", b'"NaN"', b'"inf"', b"-1", b"1e999", b"1e300", b"9" * 30, b'""', b'"x"', b"[]", b"{}", b"[[1]]",
    b"true", b"0.5", b'"\\ud800"', b'"' + b"y" * 300 + b'"', b'"-7"', b'"1e300"',
]  # fmt: skip
VALUE = re.compile(rb'"[^"]*"|-?[\d.]+|true|false|null|\[[^][]*\]|\{[^{}]*\}')


def our_events(acts, finished):
    return [b"".join(map(encode, merge(parse_snapshot(made_up.fotmob(acts, finished), "feed"))))]


def damaged(payload, chance):
    at = chance.randrange(len(payload))
    kind = chance.random()
    if kind < 0.1:
        return payload[:at] + bytes([chance.randrange(256)]) + payload[at + 1 :]
    if kind < 0.2:
        return payload[:at] + payload[at + chance.randrange(200) :]
    value = VALUE.search(payload, at) or VALUE.search(payload)
    return payload[: value.start()] + chance.choice(ODD_VALUES) + payload[value.end() :]


@pytest.mark.filterwarnings("ignore::xgstream.errors.Notice")
@pytest.mark.parametrize("write", [*made_up.WRITERS, our_events])
def test_damage_gives_valid_events_or_a_named_error(write, rounds=400):
    chance, refused = random.Random(5), 0
    for _ in range(rounds):
        payloads = write(ACTS[:3] if write is made_up.understat else ACTS, True)
        which = chance.randrange(len(payloads))
        payloads[which] = damaged(payloads[which], chance)
        try:
            events = list(merge(parse_snapshot(payloads, "feed")))
        except InputError as error:
            assert str(error).startswith("feed") and len(str(error)) < 1000
            refused += 1
        else:
            assert [parse_line(encode(event)) for event in events] == events  # a NaN would come back as null
    assert 0 < refused < rounds


def peak_mb(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def _bomb(start, filler):
    return gzip.compress(start) + gzip.compress(filler * 2**20) * 4000


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
HOSTILE = {
    "nested list": lambda: b"[" * 1_000_000,
    "nested object": lambda: b'{"general":' * 100_000,
    "nested field": lambda: b'{"type":"end","match":"m","a":' + b"[" * 30_000 + b"]" * 30_000 + b"}\n",
    "nested push": lambda: b'{"heartbeat":{}}' + b"[" * 100_000,
    "nested XML": lambda: b"<Games><Game>" + b"<a>" * 2_000_000,
    "entities": lambda: (
        f'<!DOCTYPE Games [<!ENTITY e0 "ha">{LAUGHS}]><Games><Game id="&e9;"/></Games>'.encode()
    ),
    "long line": lambda: b'{"type":"end","match":"m"}\n' + b"x" * 20_000_000,
    "bare commas": lambda: b'{"event":[' + b"{}," * 5_000_000 + b"{}]}",
    "one long cell": lambda: b"x" * 50_000_000,
    "zipped table": lambda: _bomb(b"x,y\n", b"0"),
    "zipped JSON": lambda: _bomb(b'{"events":[', b" "),
    "zipped lines": lambda: _bomb(b'{"type":"end","match":"m"}', b" "),
}


@pytest.mark.parametrize("kind", HOSTILE)
def test_hostile_input_is_refused_in_little_memory(tmp_path, kind):
    (path := tmp_path / "hostile").write_bytes(HOSTILE[kind]())

    def refuse():
        with pytest.raises(InputError, match=r"hostile: .*(nested|entities|limit|more than)"):
            load(path)

    assert peak_mb(refuse) < 40


@pytest.mark.parametrize("start", [b'{"general":', b"<Games><Game>", b"x,y\n"])
def test_a_huge_file_is_refused_unread(tmp_path, start):
    with (path := tmp_path / "huge").open("wb") as file:
        file.write(start)
        file.truncate(2**31)  # sparse

    def refuse():
        with pytest.raises(LimitError, match="larger than the limit"):
            load(path)

    assert peak_mb(refuse) < 40


def test_memory_does_not_grow_with_the_events(tmp_path, monkeypatch):
    monkeypatch.setattr("xgstream.feeds.spool.IN_MEMORY_BYTES", 1)
    monkeypatch.setattr("xgstream.feeds.providers.native._BATCH_LINES", 500)

    def peak(shots):
        with (path := tmp_path / f"{shots}.jsonl").open("wb") as file:
            for id in map(str, range(100)):
                file.write(encode(Match(match=id, home="Northbridge", away="Eastvale")))
                shot = Shot(match=id, minute=1.0, team="home", x=90.0, y=30.0, goal=False)
                file.write(encode(shot) * shots + encode(End(match=id)))
        return peak_mb(lambda: sum(1 for _ in merge(load(path))))

    assert peak(400) < 2 * peak(40)
