"""`xgstream serve`: events in over HTTP; updates, streams and a dashboard out."""

import os
from contextlib import ExitStack
from typing import Any

import click

from xgstream.cli.models import ModelChoice, choosing_model, scoring_option
from xgstream.errors import InputError, needs_extra


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback, set XGSTREAM_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any.")
@click.option(
    "--store",
    metavar="PATH|redis://…",
    help="A SQLite file, or Redis for several servers.  [default: $XGSTREAM_STORE, or xgstream.db]",
)
@click.option("--demo", is_flag=True, help="Play simulated matches, in a store that is thrown away.")
@click.option(
    "--allow-host", "hosts", multiple=True, metavar="NAME", help="Answer to this name, as for a proxy."
)
@click.option("--rebuild", is_flag=True, help="Work everything out anew from the journal.")
@click.option(
    "--checkpoint-every",
    type=click.IntRange(1),
    default=5000,
    show_default=True,
    metavar="EVENTS",
    help="About the most that a restart replays.",
)
@choosing_model
@click.option("--aliases", type=click.Path(dir_okay=False), help="A file of teams' other names.")
@scoring_option
def command(
    host: str,
    port: int,
    store: str | None,
    demo: bool,
    hosts: tuple[str, ...],
    rebuild: bool,
    checkpoint_every: int,
    choice: ModelChoice,
    aliases: str | None,
    scoring: Any,
) -> None:
    """Take events over HTTP, and serve updates and a dashboard.

    A reply of 200 means that the events are durable. The options that choose a model apply to a new
    store, which then keeps it. With XGSTREAM_TOKEN set, writes need that as a bearer token.

    \b
        xgstream serve --demo
        curl --data-binary @match.jsonl http://127.0.0.1:8000/events
    """
    import logging
    import tempfile

    with needs_extra("server"), ExitStack() as stack:
        from xgstream.server.running import Options, run
        from xgstream.tracking.tracker import Tracker

        if demo and store:
            raise InputError("--demo keeps its simulated matches out of real stores: drop --store")
        if demo:
            store = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "demo.db")
        logging.basicConfig(format="%(message)s")
        logging.getLogger("xgstream").setLevel(logging.INFO)
        options = Options(
            store=store or os.environ.get("XGSTREAM_STORE") or "xgstream.db",
            host=host,
            port=port,
            token=os.environ.get("XGSTREAM_TOKEN", "").strip() or None,
            allowed_hosts=hosts,
            origin=Tracker(choice.open(aliases), scoring=scoring),
            origin_chosen=choice != ModelChoice() or aliases is not None or scoring != "quadrature",
            checkpoint_every=checkpoint_every,
            rebuild=rebuild,
            demo=demo,
        )
        run(options)
