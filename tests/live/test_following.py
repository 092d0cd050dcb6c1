import itertools
import random
import tracemalloc
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from tests.feeds import made_up
from tests.feeds.script import Act
from tests.live.helpers import END, HEADER, lines, shot, updates
from xgstream.errors import InputError, Notice
from xgstream.feeds.live import follow, following
from xgstream.feeds.live.lines import Lines

A, B, C = shot("a", 5), shot("b", 12), shot("c", 30, True)


class FinishedError(Exception):
    pass


@pytest.fixture
def followed(monkeypatch):
    """Return the events of a file, to which one thing is done each time that the reader waits."""

    def run(path, *steps):
        left, events = list(steps), []

        def sleep(_seconds):
            if not left:
                raise FinishedError
            left.pop(0)()

        monkeypatch.setattr(following, "time", SimpleNamespace(sleep=sleep))
        with pytest.raises(FinishedError):
            for event in follow(path):
                events.append(event)
        return events

    return run


def append(path, data):
    def step():
        with path.open("ab") as file:
            file.write(data)

    return step


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
def test_lines_are_the_same_however_the_bytes_are_cut(newline):
    text = (
        b"\xef\xbb\xbf" + lines(HEADER, replace(A, player="Nørthbridge 9")) + b"\n{bad}\n" + lines(END)[:-1]
    )
    text = text.replace(b"\n", newline)
    for seed in range(50):
        cuts = [0, *sorted(random.Random(seed).sample(range(1, len(text)), 3 * seed)), len(text)]
        batches = Lines("f").read(text[start:stop] for start, stop in itertools.pairwise(cuts))
        read = [(place, isinstance(event, InputError)) for batch in batches for place, event in batch]
        assert read == [(f"f: line {number}", number == 4) for number in (1, 2, 4, 5)]


def test_an_endless_line_is_reported_once_and_not_held():
    chunks = itertools.chain(itertools.repeat(b"x" * 65536, 400), [b"\n" + lines(HEADER)])
    tracemalloc.start()
    bad, good = [arrival for batch in Lines("f").read(chunks) for arrival in batch]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "limit" in str(bad.event) and good == ("f: line 2", HEADER) and peak < 1 << 20


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["feed.jsonl", "feed.log"])
def test_half_written_lines_wait(followed, tmp_path, name):
    (path := tmp_path / name).touch()
    text = lines(HEADER, A, B)
    assert followed(path, *(append(path, text[at : at + 3]) for at in range(0, len(text), 3))) == [
        HEADER,
        A,
        B,
    ]


def test_a_file_may_appear_later_and_be_rotated(followed, tmp_path):
    path, old = tmp_path / "feed.jsonl", tmp_path / "feed.1"
    steps = [append(path, lines(HEADER)), lambda: path.rename(old), path.touch, append(old, lines(A))]
    both = lambda: (append(old, lines(B))(), append(path, lines(C))())  # noqa: E731
    with pytest.warns(Notice, match="waiting"):
        assert followed(path, *steps, both) == [HEADER, A, B, C]


@pytest.mark.parametrize("rewritten", [[B], [B, C, END], [HEADER, replace(A, x=86.0)]])
def test_a_file_truncated_or_rewritten_is_read_again(followed, tmp_path, rewritten):
    (path := tmp_path / "feed.jsonl").write_bytes(lines(HEADER, A))
    assert followed(path, lambda: path.write_bytes(lines(*rewritten))) == [HEADER, A, *rewritten]


def test_a_longer_copy_moved_into_place_is_not_repeated(followed, tmp_path):
    (path := tmp_path / "feed.jsonl").write_bytes(lines(HEADER, A))
    (copy := tmp_path / "copy").write_bytes(lines(HEADER, A, B))
    assert followed(path, lambda: copy.replace(path)) == [HEADER, A, B]


@pytest.mark.filterwarnings("error")
def test_a_providers_file_rewritten_in_place_gives_corrections(followed, tmp_path):
    goal, miss = Act("goal", 1, 30, "home"), Act("miss", 2, 60, "home")
    (before,), (after,) = made_up.fotmob([goal], False), made_up.fotmob([miss], False)
    (path := tmp_path / "match.json").write_bytes(before)
    events = followed(path, *(lambda data=data: path.write_bytes(data) for data in (b"", after[:99], after)))
    scores = [update["home"]["goals"] for update in updates(events)]
    assert [goals for goals, _ in itertools.groupby(scores)] == [0, 1, 0]
