"""`xgstream track`: events in, updates out, as they happen."""

import sys
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from xgstream.cli.console import say
from xgstream.cli.models import ModelChoice, choosing_model, scoring_option
from xgstream.cli.sources import reading
from xgstream.errors import Notice, notify

if TYPE_CHECKING:
    from xgstream.feeds import ReadOptions
    from xgstream.match.cumulative import ScoringMethod


@click.command("track")
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--follow", is_flag=True, help="Keep reading a file as it grows or is rewritten.")
@click.option("--poll", type=float, metavar="SECONDS", help="Fetch the whole match again this often.")
@click.option(
    "--linger",
    type=float,
    default=900,
    show_default=True,
    metavar="SECONDS",
    help="How long to poll a URL for corrections after full time; inf never stops.",
)
@click.option(
    "--headers-command",
    metavar="COMMAND",
    help="A shell command that prints a feed's headers. It is run again whenever they expire.",
)
@click.option("--to", "url", metavar="URL", help="Send the events to `xgstream serve`, and show its numbers.")
@click.option(
    "--markets", is_flag=True, help="Add next goal, totals, handicaps, both to score and correct score."
)
@click.option("--json", "as_json", is_flag=True, help="Write JSON Lines even to a terminal.")
@click.option(
    "--state",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Resume from this file if it exists, and keep it up to date.",
)
@choosing_model
@scoring_option
@reading
def command(
    sources: tuple[str, ...],
    follow: bool,
    poll: float | None,
    linger: float,
    headers_command: str | None,
    url: str | None,
    markets: bool,
    as_json: bool,
    state: Path | None,
    choice: ModelChoice,
    scoring: "ScoringMethod",
    options: "ReadOptions",
) -> None:
    """Follow a live feed: events in, updates out, as they happen.

    SOURCE is standard input by default, or a file or URL in any supported format; several may make one
    match. A terminal gets a scoreboard, and anything else JSON Lines. A bad line is reported and skipped,
    and the exit status is then 2.

    API keys go in XGSTREAM_HEADERS as "Name: value" lines, and a server's token in XGSTREAM_TOKEN.

    \b
        my-feed | xgstream track
        xgstream track match.jsonl --follow --state match.state
        xgstream track https://feed.example/match/1 --poll 10 --to http://127.0.0.1:8000
    """
    from xgstream.cli.stopping import Stop

    sources, run = sources or ("-",), None
    # A reader would otherwise say the same of every snapshot.
    warnings.filterwarnings("default", category=Notice, module=r"xgstream\.feeds\.(?!live)")
    with Stop() as stop, ExitStack() as stack:
        from xgstream.cli.tracking import Run
        from xgstream.feeds.live.sources import Feed
        from xgstream.tracking.backfill import reading_for
        from xgstream.web.keys import from_command

        run = Run(choice, scoring, markets, state, stop)
        options = reading_for(run.tracker.model, options)
        if url:
            from xgstream.feeds.live.forward import Forwarder

            run.server = stack.enter_context(Forwarder(url, markets=markets))
            if choice != ModelChoice() or scoring != "quadrature":
                notify("the numbers shown are the server's, so choose the model where it is started")
        keys = from_command(headers_command) if headers_command else None
        feed = Feed(sources, options, poll, linger, keys, run.recall, run.bookmark)
        batches = feed.live() if follow or poll is not None else feed.once()
        run.save()  # now too, so that a path that cannot be written is found before any work is done
        stack.callback(run.save)
        if "-" in sources and sys.stdin.isatty():
            say("Reading events from the keyboard, one JSON object a line. Ctrl-D ends.")
        if sys.stdout.isatty() and not as_json:
            from xgstream.cli.scoreboard import Scoreboard

            board = stack.enter_context(Scoreboard())
            run.show, run.tracker.on_close = board.show, lambda match: board.remove(match.header.match)
        for batch in batches:
            run.take(batch)
    if run and run.failed:
        sys.exit(2)
