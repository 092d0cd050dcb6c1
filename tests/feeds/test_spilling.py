"""Past a size, the list of matches moves to a file. Nothing that is read may change."""

import numpy as np
import pytest
from msgspec.structs import replace

import xgstream
from tests.feeds.test_loading import header, lines, shot, whole
from xgstream import End, InputError
from xgstream.feeds import spilled
from xgstream.feeds.providers import native


def awkward_files(folder, seed):
    """Unsorted and undated matches, reused ids, overlapping files, late corrections and a table."""
    random, matches = np.random.default_rng(seed), []
    for number in range(40):
        day = None if number % 7 == 0 else f"2026-08-{random.integers(1, 28):02}"
        matches.append(whole(header(str(number % 25), day, f"Home {number}", f"Away {number}")))
    late = [shot(events[0].match, 80.0, id="late") for events in matches[-10:]]
    (folder / "a.jsonl").write_bytes(lines([*(event for events in matches for event in events), *late]))
    (folder / "b.jsonl").write_bytes(lines(event for events in matches[:30:3] for event in events))
    rows = [f"{number},2026-08-{number + 1:02},Home {number},Away {number + 1},2,1" for number in range(12)]
    (folder / "c.csv").write_text("\n".join(["match,date,home,away,home_goals,away_goals", *rows]))


@pytest.mark.parametrize("seed", range(3))
def test_the_events_are_the_same_however_little_is_held(tmp_path, monkeypatch, seed):
    awkward_files(tmp_path, seed)
    in_memory = list(xgstream.read(tmp_path))

    monkeypatch.setattr(spilled, "MOST_IN_MEMORY", 3)
    monkeypatch.setattr(native, "_BATCH_LINES", 7)

    assert list(xgstream.read(tmp_path)) == in_memory
    assert len({event.match for event in in_memory if isinstance(event, End)}) == 52


def test_a_match_without_a_header_is_still_named(tmp_path, monkeypatch):
    monkeypatch.setattr(spilled, "MOST_IN_MEMORY", 2)
    events = [event for id in "abcd" for event in whole(header(id))]
    (tmp_path / "a.jsonl").write_bytes(lines([*events[:4], replace(events[4], match="lost"), *events[4:]]))

    with pytest.raises(InputError, match="line 5: match 'lost' has no line"):
        xgstream.read(tmp_path / "a.jsonl")
