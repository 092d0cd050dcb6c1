"""Matches in play as a board in the terminal, redrawn in place."""

import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from xgstream import captions
from xgstream.cli.console import COLORS, one_line, terminal
from xgstream.events import Event, OwnGoal, Play, RedCard, Retract, is_goal
from xgstream.updates import Update

_STALE_SECONDS = 300
_LINES_KEPT = 8
_WIDEST = 88
_FIXED_HEIGHT = 14  # of one match's board, without its list of plays


@dataclass
class _Match:
    update: Update
    heard: float = 0.0
    plays: dict[str | None, Play] = field(default_factory=dict)
    lines: list[tuple[Play, str, Update]] = field(default_factory=list)  # each play, what befell it, and then

    def age(self) -> Text:
        """Of the newest event, not of the last request, so that a feed that has stalled shows it."""
        seconds = int(time.monotonic() - self.heard)
        span = f"{seconds} s" if seconds < 120 else f"{seconds // 60} min"
        stale = seconds >= _STALE_SECONDS and self.update.status == "live"
        return Text(f"{span} ago", "bold yellow" if stale else "dim")


class Scoreboard:
    """One match in full, or a row for each when there are several."""

    def __init__(self, console: Console | None = None) -> None:
        self._matches: dict[str, _Match] = {}
        self._lock = threading.Lock()  # rich draws from a thread of its own
        self._live = Live(self, console=console or terminal(), redirect_stderr=sys.stderr.isatty())

    def __enter__(self) -> Self:
        self._live.start(refresh=True)
        return self

    def __exit__(self, *_error: object) -> None:
        self._live.stop()

    def show(self, event: Event, update: Update) -> None:
        with self._lock:
            match = self._matches.setdefault(update.match, _Match(update))
            match.update, match.heard = update, time.monotonic()
            if isinstance(event, Play):
                match.plays[event.id] = event
                match.lines.append((event, "Corrected: " * update.corrected, update))
            elif isinstance(event, Retract) and event.id in match.plays:
                match.lines.append((match.plays[event.id], "Withdrawn: ", update))
            del match.lines[:-_LINES_KEPT]

    def remove(self, match: str) -> None:
        with self._lock:
            self._matches.pop(match, None)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> list[RenderableType]:
        width, height = min(options.max_width, _WIDEST), console.height
        with self._lock:
            matches = list(self._matches.values())
            if len(matches) == 1:
                return list(_in_full(matches[0], width, height))
            return list(_in_rows(matches, height)) if matches else [Text("Waiting for a match…", "dim")]


def _name(text: str | None, style: str = "") -> Text:
    return Text(one_line(text or ""), style, no_wrap=True, overflow="ellipsis")


def _in_full(match: _Match, width: int, height: int) -> Iterator[RenderableType]:
    update = match.update
    teams, playing = (update.home, update.away), update.status == "live" and update.period <= 2
    table = Table(
        Column(_name(update.home.team, f"bold {COLORS['home']}"), justify="right", ratio=1),
        Column(Text(captions.score(update), "bold"), justify="center", width=16),
        Column(_name(update.away.team, f"bold {COLORS['away']}"), ratio=1),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        width=width,
    )
    rows = {
        "shots": [str(team.shots) for team in teams],
        "xG": [captions.goals_band(team.xg) for team in teams],
        "scoring": [captions.percent_band(team.scoring) for team in teams],
    }
    if playing:
        rows["scores again"] = [captions.percent_band(team.scores_again) for team in teams]
        rows["wins"] = [captions.percent_band(band) for band in (update.result.home, update.result.away)]
    if any(team.red_cards for team in teams):
        rows["red cards"] = [str(team.red_cards) for team in teams]
    for label, (home, away) in rows.items():
        table.add_row(home, Text(label, "dim"), away)
    yield Text.assemble((captions.status(update), "bold"), ("  ·  newest event ", "dim"), match.age())
    yield table
    if playing:
        yield _bar(update, width)
        yield Text(f"draw {captions.percent_band(update.result.draw)}".center(width).rstrip(), "dim")
    yield Text()
    for line in match.lines[::-1][: max(height - _FIXED_HEIGHT, 1)]:
        yield _line(*line)
    note = "Ranges are 95% credible intervals."
    if unseen := [team.team for team in teams if not team.rated]:
        note += f" No rating yet for {' or '.join(unseen)}."
    yield _name(note, "dim")


def _bar(update: Update, width: int) -> Text:
    home, away = round(width * update.result.home.mean), round(width * (1 - update.result.away.mean))
    return Text.assemble(
        ("█" * home, COLORS["home"]),
        ("░" * (away - home), COLORS["draw"]),
        ("█" * (width - away), COLORS["away"]),
    )


def _line(play: Play, change: str, update: Update) -> Text:
    if isinstance(play, RedCard):
        what = "Red card", "bold red"
    elif is_goal(play):
        what = "OWN GOAL" if isinstance(play, OwnGoal) else "GOAL", "bold green"
    else:
        what = "Scored" if getattr(play, "goal", False) else "Shot", ""
    line = Text.assemble(
        (f"{captions.minute(play.period, play.minute):>6}  ", "dim"),
        (change, "yellow"),
        what,
        " ",
        _name(getattr(update, play.team).team, COLORS[play.team]),
        f"  xG {captions.goals_band(update.shot)}" if update.shot else "",
        "  ",
        _name(play.player, "dim"),
    )
    line.no_wrap, line.overflow = True, "ellipsis"
    return line


def _in_rows(matches: list[_Match], height: int) -> Iterator[RenderableType]:
    """Matches in play come first, and keep their places."""
    live = [match for match in matches if match.update.status == "live"]
    finished = [match for match in reversed(matches) if match.update.status != "live"]
    shown = [*live, *finished][: max(height - 5, 1)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in ("Clock", "Home", "Score", "Away", "xG", "Home", "Draw", "Away", "Newest"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.columns[1].no_wrap = table.columns[3].no_wrap = False  # so that names give way first
    table.columns[2].justify, table.columns[3].justify = "center", "left"
    for match in shown:
        update, result = match.update, match.update.result
        playing = update.status == "live"
        table.add_row(
            captions.minute(update.period, update.minute) if playing else "off" if update.abandoned else "FT",
            _name(update.home.team, COLORS["home"]),
            Text(captions.score(update), "bold"),
            _name(update.away.team, COLORS["away"]),
            f"{update.home.xg.mean:.1f}–{update.away.xg.mean:.1f}",
            *(captions.percent(band.mean) * playing for band in (result.home, result.draw, result.away)),
            match.age(),
        )
    yield table
    if len(live) > len(shown):
        yield Text(f"and {len(live) - len(shown)} more in play", "dim")
