"""`xgstream replay`: one match, as a timeline, updates or a plot."""

import collections
import contextlib
import itertools
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xgstream.cli.console import progress, say, write_update
from xgstream.cli.models import ModelChoice, choosing_model, scoring_option
from xgstream.cli.plotting import theme_option
from xgstream.cli.sources import reading
from xgstream.cli.tables import Form, formatting
from xgstream.errors import notify

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from xgstream.events import Event, Match
    from xgstream.feeds import ReadOptions, Record
    from xgstream.feeds.live.forward import Forwarder
    from xgstream.match.cumulative import ScoringMethod
    from xgstream.plots import Size, ThemeName
    from xgstream.tracking.tracker import Tracker
    from xgstream.updates import Update

_LONG_LEAD_UP = 100  # matches


def _destination(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path:
        from xgstream.timeline import check_destination

        check_destination(path)
    return path


def _colours(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    from xgstream.plots.themes import checked_colours

    if text.count(",") != 1:
        raise click.BadParameter("give the home and away colours, such as navy,#d71920")
    return checked_colours([colour.strip() for colour in text.split(",")])


@click.command("replay")
@click.argument("files", metavar="[FILE...]", nargs=-1)
@click.option("--match", "wanted", metavar='ID|"Home v Away"', help="The match, where there are several.")
@click.option(
    "--plot",
    type=Path,
    metavar="OUT.png",
    callback=_destination,
    help="Draw the report (PNG, SVG, PDF), an animation (GIF, MP4) or an interactive page (HTML).",
)
@click.option(
    "--size",
    type=click.Choice(["report", "wide", "square", "portrait", "story"]),
    help="The full report, or a shape for social media.",
)
@theme_option
@click.option(
    "--colours", "--colors", metavar="HOME,AWAY", callback=_colours, help="In place of the teams' own."
)
@formatting
@click.option(
    "--markets", is_flag=True, help="Add next goal, totals, handicaps, both to score and correct score."
)
@click.option(
    "--speed", metavar="N", type=click.FloatRange(0, min_open=True), help="Play at N times real time."
)
@click.option("--to", "url", metavar="URL", help="Also send the events to `xgstream serve` there.")
@click.option(
    "--as", "new_id", metavar="ID", help="Give the match this id, to rehearse one that a server has."
)
@scoring_option
@choosing_model
@reading
def command(
    files: tuple[str, ...],
    wanted: str | None,
    plot: Path | None,
    size: "Size | None",
    theme: "ThemeName | None",
    colours: list[str] | None,
    form: Form,
    markets: bool,
    speed: float | None,
    url: str | None,
    new_id: str | None,
    scoring: "ScoringMethod",
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Replay one match as a timeline and a plot.

    The earlier matches in its files are learned first. --json writes updates as JSON Lines, as `track`
    does, and --csv a row for each event of the match as corrected.

    Without a FILE it plays a simulated match, and writes its plot to the current folder.

    \b
        xgstream replay season.csv --match "Genoa v Juventus" --plot genoa.png
        xgstream replay statsbomb:8658 --plot final.html
        xgstream replay match.json --plot match.gif --theme dark --size square
        xgstream replay match.json --speed 30 --to http://127.0.0.1:8000
    """
    from xgstream import feeds
    from xgstream.timeline import DEMO, Timeline, learn_demo_past
    from xgstream.tracking.tracker import Tracker

    with _forwarder(url) as server:
        model, records = choice.open_with(files or [DEMO], options)
        if not (files or choice.path or choice.blank):
            learn_demo_past(model)
        tracker = Tracker(model, scoring=scoring, markets=markets)
        chosen = feeds.select(records, wanted)
        played = _renamed(chosen, new_id) if new_id is not None else chosen
        events = _played(played, server, speed, ticks=bool(server) or form == "table")
        if server:
            _offer_rehearsal(server, played.match, chosen.match.match)
        _learn_earlier(tracker, records, chosen)
        steps = ((event, update) for event in events if (update := tracker.update(event)))
        try:
            _print(played.match, steps, form, ticking=speed is not None)
            if form == "csv":
                from xgstream.cli.frames import write_csv

                write_csv(Timeline(tracker[played.match.match], markets=markets).frame)
        except (BrokenPipeError, SystemExit):  # the second is how rich meets a closed pipe
            if not (plot or server):
                raise
            # The reader has left, as `head` does, but the plot and the server still want the whole match.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            collections.deque(steps, maxlen=0)
    if plot:
        Timeline(tracker[played.match.match]).save(plot, size=size, theme=theme, colours=colours)
        say(f"Wrote the match report to {plot}")
    elif not files and form == "table":
        report = Timeline(tracker[played.match.match]).plot(
            size=size or "report", theme=theme or "light", colours=colours
        )
        say(f"Wrote the match report to {_write_demo(report)}")
    if server and server.refused:
        sys.exit(2)


def _print(match: "Match", steps: Iterable[tuple["Event", "Update"]], form: Form, ticking: bool) -> None:
    if form == "table":
        from xgstream.cli.timeline import print_timeline

        print_timeline(match, steps, ticking=ticking)
        return
    for _, update in steps:
        if form == "json":
            write_update(update)


def _forwarder(url: str | None) -> "contextlib.AbstractContextManager[Forwarder | None]":
    if url is None:
        return contextlib.nullcontext()
    from xgstream.feeds.live.forward import Forwarder

    return Forwarder(url)


def _renamed(record: "Record", id: str) -> "Record":
    from msgspec.structs import replace

    from xgstream.feeds import Record

    return Record(replace(record.match, match=id), lambda: [replace(it, match=id) for it in record.events()])


def _offer_rehearsal(server: "Forwarder", match: "Match", own_id: str) -> None:
    """Say so if the server has play from this match already, since it will show only what differs."""
    from xgstream.events import Match
    from xgstream.match.identity import announces_another

    held = server.recall(match.match)
    if len(held) > 1 and isinstance(held[0], Match) and not announces_another(held[0], match):
        ids = (f"{own_id}-rehearsal-{number}" for number in itertools.count(1))
        free = next(id for id in ids if not server.recall(id))
        notify(
            f"{server.name} already has {match.title} as {match.match!r}, so it will show only what differs. "
            f"To rehearse the match from kick-off under another id, add --as {shlex.quote(free)}"
        )


def _learn_earlier(tracker: "Tracker", records: list["Record"], chosen: "Record") -> None:
    from xgstream.timeline import learn_earlier

    count = records.index(chosen) + 1
    shown = progress(records, "Learning earlier matches", count) if count > _LONG_LEAD_UP else records
    learn_earlier(tracker, shown, chosen)


def _played(
    record: "Record", server: "Forwarder | None", speed: float | None, ticks: bool
) -> Iterable["Event"]:
    events = [record.match, *record.events()]
    if speed is None:
        return _sent([events], server)
    from xgstream.feeds.live.pacing import paced

    return _sent(([event] for event in paced(events, speed, ticks=ticks)), server)


def _sent(batches: Iterable[list["Event"]], server: "Forwarder | None") -> Iterator["Event"]:
    for batch in batches:
        if server:
            server.send(batch)
        yield from batch


def _write_demo(report: "Figure") -> Path:
    """Take the first name that is free, or that already holds this very picture."""
    from xgstream.plots.style import render
    from xgstream.storage.files import write_atomically

    picture = render(report)
    for number in itertools.count(1):
        name = Path("xgstream-demo.png" if number == 1 else f"xgstream-demo-{number}.png")
        if not os.path.lexists(name) or (name.is_file() and name.read_bytes() == picture):
            break
    write_atomically(name, picture)
    return name
