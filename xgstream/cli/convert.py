"""`xgstream convert`: any supported format as our events."""

import sys
from typing import TYPE_CHECKING

import click

from xgstream.cli.console import progress
from xgstream.cli.sources import reading
from xgstream.errors import notify

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions, Record


@click.command("convert")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--match", "wanted", metavar='ID|"Home v Away"', help="Convert only this match.")
@reading
def command(files: tuple[str, ...], wanted: str | None, options: "ReadOptions") -> None:
    """Write any supported format as JSON Lines events.

    FILE is a provider's file, a table, a folder, a URL or - for standard input.

    \b
        xgstream convert season.csv --match "Genoa v Juventus" > match.jsonl
    """
    from xgstream.feeds import merge, select, survey
    from xgstream.feeds.jsonl import encode

    found = survey(*files, options=options)
    records = found if wanted is None else [select(list(found), wanted)]
    shown = records if sys.stdout.isatty() else progress(records, "Converting", len(records))
    sys.stdout.buffer.writelines(map(encode, merge(map(_checked, shown))))
    sys.stdout.buffer.flush()


def _checked(record: "Record") -> "Record":
    """Give the note that the tracker gives in other commands, if the goals miss the stated score."""
    from xgstream.events import SIDES, End, Play, Tally, is_goal
    from xgstream.feeds import Record

    match, events = record.match, record.events()
    plays = [event for event in events if isinstance(event, Play)]
    end = events[-1] if events else None
    if plays and isinstance(end, End) and (stated := end.score):
        counted = Tally(*(sum(is_goal(play) for play in plays if play.team == side) for side in SIDES))
        if counted != stated:
            notify(
                f"{match.title} ({match.match}): the events add up to {counted.home}–{counted.away}, "
                f"so the stated score of {stated.home}–{stated.away} is used"
            )
    return Record(match, events.copy)
