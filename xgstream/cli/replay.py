"""`xgstream replay`: one match, as a timeline, updates or a plot."""

import collections
import contextlib
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xgstream.cli.console import progress, say, write_json
from xgstream.cli.models import ModelChoice, choosing_model, scoring_option
from xgstream.cli.plotting import plot_option
from xgstream.cli.sources import reading

if TYPE_CHECKING:
    from xgstream.events import Event
    from xgstream.feeds import ReadOptions, Record
    from xgstream.feeds.live.forward import Forwarder
    from xgstream.match.cumulative import ScoringMethod
    from xgstream.timeline import Timeline
    from xgstream.tracking.tracker import Tracker
    from xgstream.updates import Update

_LONG_LEAD_UP = 100  # matches


@click.command("replay")
@click.argument("files", metavar="[FILE...]", nargs=-1)
@click.option("--match", "wanted", metavar='ID|"Home v Away"', help="The match, where there are several.")
@plot_option("the match report")
@click.option("--json", "as_json", is_flag=True, help="Write updates as JSON Lines, as `track` does.")
@click.option(
    "--speed", metavar="N", type=click.FloatRange(0, min_open=True), help="Play at N times real time."
)
@click.option("--to", "url", metavar="URL", help="Also send the events to `xgstream serve` there.")
@scoring_option
@choosing_model
@reading
def command(
    files: tuple[str, ...],
    wanted: str | None,
    plot: Path | None,
    as_json: bool,
    speed: float | None,
    url: str | None,
    scoring: "ScoringMethod",
    choice: ModelChoice,
    options: "ReadOptions",
) -> None:
    """Replay one match as a timeline and a plot.

    The earlier matches in its files are learned first.

    Without a FILE it plays a simulated match, and writes its plot to the current folder.

    \b
        xgstream replay season.csv --match "Genoa v Juventus" --plot genoa.png
        xgstream replay match.json --speed 30 --to http://127.0.0.1:8000
    """
    from xgstream import feeds
    from xgstream.timeline import DEMO, Timeline
    from xgstream.tracking.tracker import Tracker

    with _forwarder(url) as server:
        model, records = choice.open_with(files or [DEMO], options)
        tracker = Tracker(model, scoring=scoring)
        chosen = feeds.select(records, wanted)
        events = _played(chosen, server, speed, ticks=bool(server) or not as_json)
        _learn_earlier(tracker, records, chosen)
        steps = ((event, update) for event in events if (update := tracker.update(event)))
        try:
            _print(steps, as_json, ticking=speed is not None)
        except (BrokenPipeError, SystemExit):  # the second is how rich meets a closed pipe
            if not (plot or server):
                raise
            # The reader has left, as `head` does, but the plot and the server still want the whole match.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            collections.deque(steps, maxlen=0)
    if plot or not (files or as_json):
        say(f"Wrote the match report to {_write_report(Timeline(tracker[chosen.match.match]), plot)}")
    if server and server.refused:
        sys.exit(2)


def _print(steps: Iterable[tuple["Event", "Update"]], as_json: bool, ticking: bool) -> None:
    if as_json:
        for _, update in steps:
            write_json(update)
    else:
        from xgstream.cli.timeline import print_timeline

        print_timeline(steps, ticking=ticking)


def _forwarder(url: str | None) -> "contextlib.AbstractContextManager[Forwarder | None]":
    if url is None:
        return contextlib.nullcontext()
    from xgstream.feeds.live.forward import Forwarder

    return Forwarder(url)


def _learn_earlier(tracker: "Tracker", records: list["Record"], chosen: "Record") -> None:
    from xgstream.timeline import lead_up

    count = records.index(chosen) + 1
    shown = progress(records, "Learning earlier matches", count) if count > _LONG_LEAD_UP else records
    lead_up(tracker, shown, chosen)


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


def _write_report(timeline: "Timeline", path: Path | None) -> Path:
    """Without a path, take the first name that is free or already holds this very picture."""
    from xgstream.plots.style import render, save
    from xgstream.storage.files import write_atomically

    if path:
        save(timeline.plot(), path)
        return path
    picture = render(timeline.plot())
    for number in itertools.count(1):
        name = Path("xgstream-demo.png" if number == 1 else f"xgstream-demo-{number}.png")
        if not os.path.lexists(name) or (name.is_file() and name.read_bytes() == picture):
            break
    write_atomically(name, picture)
    return name
