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
from xgstream.cli import match_text
from xgstream.cli.console import COLORS, one_line, terminal
from xgstream.events import Event, Play, Retract, Tally
from xgstream.updates import Update

_STALE_SECONDS = 300
_LINES_KEPT = 8
_WIDEST = 88
_FIXED_HEIGHT = 9  # of one match's board, without its figures and its list of plays
_ORDER = {"live": 0, "stale": 1, "finished": 2, "scheduled": 3, "postponed": 4}


@dataclass
class _Match:
    update: Update
    heard: float = 0.0
    stated_shots: Tally | None = None
    plays: dict[str | None, Play] = field(default_factory=dict)
    lines: list[tuple[Play, str, Update]] = field(
        default_factory=list
    )  # a play, any change to it, its update

    def age(self) -> Text:
        """Return the time since the newest event, and not the last request, so that a stalled feed shows."""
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
            match.stated_shots = captions.stated_shots(event) or match.stated_shots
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
    teams, playing = (update.home, update.away), match_text.is_open(update)
    table = Table(
        Column(_name(update.home.team, f"bold {COLORS['home']}"), justify="right", ratio=1),
        Column(Text(captions.score(update), "bold"), justify="center", width=20),
        Column(_name(update.away.team, f"bold {COLORS['away']}"), ratio=1),
        box=box.SIMPLE_HEAD,
        show_edge=False,
        width=width,
    )
    rows = list(match_text.figures(update, match.stated_shots))
    if playing:
        wins = map(captions.percent_band, (update.result.home, update.result.away))
        rows.append(match_text.Figures("Wins in normal time", *wins))
    for label, home, away in rows:
        table.add_row(home, Text(label[0].lower() + label[1:], "dim"), away)
    markets = list(match_text.market_lines(update.markets)) if update.markets and playing else []
    yield Text.assemble((captions.status(update), "bold"), ("  ·  newest event ", "dim"), match.age())
    yield table
    if playing:
        yield _bar(update, width)
        yield Text(f"draw {captions.percent_band(update.result.draw)}".center(width).rstrip(), "dim")
    for name, prices in markets:
        yield Text.assemble((name.ljust(16), "dim"), prices)
    yield Text()
    for line in match.lines[::-1][: max(height - _FIXED_HEIGHT - len(rows) - len(markets), 1)]:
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
    xg = match_text.shot_xg(play, update)
    line = Text.assemble(
        (f"{captions.minute(play.period, play.minute):>6}  ", "dim"),
        (change, "yellow"),
        match_text.kind(play),
        " ",
        _name(getattr(update, play.team).team, COLORS[play.team]),
        f"  xG {xg}" if xg else "",
        "  ",
        _name(play.player, "dim"),
    )
    line.no_wrap, line.overflow = True, "ellipsis"
    return line


def _in_rows(matches: list[_Match], height: int) -> Iterator[RenderableType]:
    """Matches in play come first, and keep their places."""
    ordered = sorted(matches, key=_place)
    shown = ordered[: max(height - 6, 1)]
    has_ties = any(match.update.qualify for match in shown)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in (
        "Clock",
        "Home",
        "Score",
        "Away",
        "xG",
        "Home",
        "Draw",
        "Away",
        *["Tie"] * has_ties,
        "Newest",
    ):
        table.add_column(heading, justify="right", no_wrap=True)
    table.columns[1].no_wrap = table.columns[3].no_wrap = False  # so that names give way first
    table.columns[2].justify, table.columns[3].justify = "center", "left"
    for match in shown:
        update, result, playing = match.update, match.update.result, match_text.is_open(match.update)
        has_xg = update.shots_known and "opponent" not in update.missing
        xg = f"{update.home.xg.mean:.1f}–{update.away.xg.mean:.1f}" if has_xg else "?"
        tie = captions.percent(update.qualify.home.mean) if update.qualify and not update.missing else ""
        table.add_row(
            captions.short_status(update),
            _name(update.home.team, COLORS["home"]),
            Text(captions.score(update), "bold"),
            _name(update.away.team, COLORS["away"]),
            xg * captions.has_begun(update),
            *(captions.percent(band.mean) * playing for band in (result.home, result.draw, result.away)),
            *[tie] * has_ties,
            match.age(),
        )
    yield table
    note = "Chances are for normal time." + " Tie is the home side's chance of winning it." * has_ties
    if hidden := ordered[len(shown) :]:
        in_play = sum(match.update.status == "live" for match in hidden)
        note = f"and {in_play or len(hidden)} more{' in play' * bool(in_play)}. {note}"
    yield _name(note, "dim")


def _place(match: _Match) -> tuple[int, float]:
    """Order by status, and the finished matches from the latest back."""
    status = match.update.status
    return _ORDER[status], -match.heard if status == "finished" else 0.0
