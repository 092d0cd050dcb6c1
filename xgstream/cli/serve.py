"""`xgstream serve`: events in over HTTP; updates, streams and a dashboard out."""

import functools
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

from xgstream.cli.models import ModelChoice, choosing_model, scoring_option
from xgstream.errors import InputError

if TYPE_CHECKING:
    from xgstream.match.cumulative import ScoringMethod
    from xgstream.server.options import Options


@dataclass(frozen=True)
class ServerChoice:
    """The options of any command that runs a server."""

    host: str
    port: int
    store: str | None
    hosts: tuple[str, ...]
    origins: tuple[str, ...]
    webhook: str | None
    accept_loss: bool
    rebuild: bool
    checkpoint_every: int
    choice: ModelChoice
    aliases: str | None
    scoring: "ScoringMethod"

    def options(
        self, stack: ExitStack, *, demo: bool = False, default_store: str = "xgstream.db"
    ) -> "Options":
        """Return what the server runs on. A demo's store is thrown away when the stack closes."""
        import logging
        import tempfile

        from xgstream.server.options import Options
        from xgstream.tracking.tracker import Tracker

        store = self.store or os.environ.get("XGSTREAM_STORE") or default_store
        webhook = self.webhook or (None if demo else os.environ.get("XGSTREAM_WEBHOOK"))
        if demo and self.store:
            raise InputError("--demo keeps its simulated matches out of real stores: drop --store")
        if demo:
            store = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "demo.db")
        if webhook and not _is_web_address(webhook):
            raise InputError("the webhook must be a URL that starts with https:// or http://")
        logging.basicConfig(format="%(message)s")
        logging.getLogger("xgstream").setLevel(logging.INFO)
        return Options(
            store=store,
            origin=Tracker(self.choice.open(self.aliases), scoring=self.scoring),
            origin_choice=self._origin_choice(),
            host=self.host,
            port=self.port,
            token=os.environ.get("XGSTREAM_TOKEN", "").strip() or None,
            allowed_hosts=self.hosts,
            allowed_origins=self.origins,
            webhook=webhook,
            accept_loss=self.accept_loss,
            checkpoint_every=self.checkpoint_every,
            rebuild=self.rebuild,
        )

    def _origin_choice(self) -> str | None:
        import hashlib

        given = {name: value for name, value in asdict(self.choice).items() if value}
        for name, path in ("path", self.choice.path), ("aliases", self.aliases):
            if path:
                given[name] = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        if self.scoring != "quadrature":
            given["scoring"] = self.scoring
        return repr(sorted(given.items())) if given else None


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


_OPTIONS = (
    click.option(
        "--host", default="127.0.0.1", show_default=True, help="Beyond loopback, set XGSTREAM_TOKEN."
    ),
    click.option(
        "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any."
    ),
    click.option(
        "--store",
        metavar="PATH|redis://…",
        help="A SQLite file, or Redis for several machines.  [default: $XGSTREAM_STORE, or a local file]",
    ),
    click.option(
        "--allow-host", "hosts", multiple=True, metavar="NAME", help="Answer to this name, as for a proxy."
    ),
    click.option(
        "--allow-origin",
        "origins",
        multiple=True,
        metavar="URL",
        help="Let this site embed the overlay and read matches.",
    ),
    click.option(
        "--webhook",
        metavar="URL",
        help="Send alerts here, as Slack and Discord take them.  [default: $XGSTREAM_WEBHOOK]",
    ),
    click.option("--accept-loss", is_flag=True, help="Use a Redis that can lose acknowledged events."),
    click.option("--rebuild", is_flag=True, help="Work the model and the reports out anew from the journal."),
    click.option(
        "--checkpoint-every",
        type=click.IntRange(1),
        default=5000,
        show_default=True,
        metavar="EVENTS",
        help="About the most that a restart replays.",
    ),
    choosing_model,
    click.option("--aliases", type=click.Path(dir_okay=False), help="A file of teams' other names."),
    scoring_option,
)


def serving(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the server's options, as one argument, `server`."""

    @functools.wraps(command)
    def run(**arguments: Any) -> Any:
        server = ServerChoice(**{field.name: arguments.pop(field.name) for field in fields(ServerChoice)})
        return command(server=server, **arguments)

    return functools.reduce(lambda function, option: option(function), reversed(_OPTIONS), run)


@click.command("serve")
@click.option("--demo", is_flag=True, help="Play simulated matches, in a store that is thrown away.")
@serving
def command(server: ServerChoice, demo: bool) -> None:
    """Take events over HTTP, and serve updates and a dashboard.

    A reply of 200 means that the events are durable. The options that choose a model apply to a new
    store, which then keeps it. With XGSTREAM_TOKEN set, writes need that as a bearer token.

    \b
        xgstream serve --demo
        curl --data-binary @match.jsonl http://127.0.0.1:8000/events
    """
    from xgstream.server.running import run

    with ExitStack() as stack:
        run(replace(server.options(stack, demo=demo), demo=demo))
