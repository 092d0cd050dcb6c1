import io
import re

from rich.console import Console

from tests.plots.matches import SHOOT_OUT, clock, end, shot, timeline
from xgstream.cli.scoreboard import Scoreboard


def board(*matches):
    """Return the lines of the board after these matches' events, with single spaces."""
    console = Console(file=io.StringIO(), width=100, height=40, markup=False)
    scoreboard = Scoreboard(console)
    for match in matches:
        for event, update in match.steps:
            scoreboard.show(event, update)
    console.print(scoreboard)
    return [" ".join(line.split()) for line in console.file.getvalue().splitlines()]


def test_a_thin_feed_has_unknown_xg_and_chances_that_are_for_normal_time():
    lines = board(timeline(shot(1, 10, goal=True, located=False), clock(2, 60)))
    assert {"unknown shots unknown", "unknown xG unknown"} <= set(lines)
    assert any("wins in normal time" in line for line in lines)


def test_a_tie_ends_on_its_winner():
    lines = board(timeline(*SHOOT_OUT, knockout=True))
    assert lines[0].startswith("1–0 on penalties")
    assert "100% wins the tie 0%" in lines


def test_several_matches_have_a_row_each_with_those_in_play_first():
    thin = timeline(shot(1, 10, goal=True, located=False), clock(2, 60), match="c", home="Thin")
    rows = board(timeline(match="a", home="Later"), timeline(shot(1, 5), end(), match="b", home="Done"), thin)
    assert rows[2].startswith("60' Thin 1–0 Eastvale ? ")
    assert rows[3].startswith("FT Done 0–0 Eastvale 0.")
    assert re.match(r"scheduled Later v Eastvale \d+% ", rows[4])
