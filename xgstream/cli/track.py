"""`xgstream track`: events in, updates out, as they happen."""

import sys

import click

from xgstream.cli.console import say, write_json
from xgstream.cli.models import ModelChoice, choosing_model
from xgstream.errors import InputError


@click.command("track")
@choosing_model
def command(choice: ModelChoice) -> None:
    """Follow a live feed: events in, updates out, as they happen."""
    from xgstream.feeds.jsonl import parse_line
    from xgstream.tracker import Tracker

    tracker, status = Tracker(choice.open()), 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            if line.strip() and (update := tracker.update(parse_line(line))):
                write_json(update)
        except InputError as error:
            say(f"standard input: line {number}: {error}")
            status = 2
    sys.exit(status)
