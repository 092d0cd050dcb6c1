"""`xgstream live`: a whole match day in one command."""

import os
import re
import sys
import warnings
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from xgstream.cli.console import say
from xgstream.cli.serve import ServerChoice, serving
from xgstream.errors import InputError, Notice
from xgstream.matchday.leagues import PROVIDERS, code_of

if TYPE_CHECKING:
    from xgstream.matchday.following import Plan
    from xgstream.web.client import Client

_DEMO_POLL_SECONDS = 1.0


@click.command("live")
@click.argument("leagues", metavar="LEAGUE...", nargs=-1)
@click.option("--provider", type=click.Choice(PROVIDERS), default="espn", show_default=True)
@click.option(
    "--poll",
    type=float,
    metavar="SECONDS",
    help="The time between polls of a match in play.  [default: 10 for ESPN, or else 30]",
)
@click.option("--linger", type=float, metavar="SECONDS", help="Stop this long after the day's last match.")
@click.option(
    "--rate",
    type=click.IntRange(1),
    metavar="REQUESTS",
    help="The most requests a minute.  [default: 600 for ESPN, or else 10]",
)
@click.option("--base-url", metavar="URL", help="Use this in place of the provider's scheme and host.")
@click.option("--json", "as_json", is_flag=True, help="Write updates as JSON Lines, and serve nothing.")
@click.option(
    "--catch-up/--no-catch-up",
    default=None,
    help="Fetch the season's earlier results, for the table.  [default: unless --json]",
)
@click.option("--demo", is_flag=True, help="Follow a simulated match day, with no network.")
@serving
def command(
    leagues: tuple[str, ...],
    provider: str,
    poll: float | None,
    linger: float | None,
    rate: int | None,
    base_url: str | None,
    as_json: bool,
    catch_up: bool | None,
    demo: bool,
    server: ServerChoice,
) -> None:
    """Find today's matches, and follow them all on a dashboard.

    A LEAGUE is a name such as "La Liga", or a code such as esp.1. What is followed and learned is kept in
    your data folder, and a restart goes on from there. ESPN needs no key; the others take theirs from
    API_FOOTBALL_KEY and FOOTBALL_DATA_KEY.

    \b
        xgstream live eng.1 esp.1
        xgstream live "Champions League" --webhook https://hooks.slack.com/services/…
        xgstream live --demo
    """
    from xgstream.cli.stopping import Stop

    if demo and (leagues or base_url or provider != "espn"):
        raise InputError("--demo brings its own league and provider: drop the others")
    if not (demo or leagues):
        raise InputError("name a league, as in `xgstream live eng.1`, or try `xgstream live --demo`")
    codes = list(dict.fromkeys(code_of(name, provider) for name in leagues))
    # A reader would otherwise say the same of every snapshot.
    warnings.filterwarnings("default", category=Notice, module=r"xgstream\.feeds\.(?!live)")
    day = None
    with Stop(), ExitStack() as stack:
        from xgstream.matchday.following import MatchDay
        from xgstream.server.running import in_background

        if demo:
            from xgstream.matchday.stand_in import StandIn, simulated

            base_url = stack.enter_context(StandIn(simulated.demo_day())).url
            codes, poll = [simulated.LEAGUE], _DEMO_POLL_SECONDS if poll is None else poll
        plan = _plan(provider, codes, base_url, poll, linger)
        client = _client(plan, rate)
        has_store = demo or server.store or os.environ.get("XGSTREAM_STORE")
        options = server.options(stack, demo=demo, default_store="" if has_store else _default_store(plan))
        running = stack.enter_context(in_background(replace(options, polled=True), listen=not as_json))
        stack.enter_context(client)  # after the server, so that polling stops first
        if running.url:
            say(f"The dashboard is at {running.url}")
        if not demo:
            say(f"Matches are kept in {running.store_name}")
        catches_up = not as_json if catch_up is None else catch_up
        plan = replace(plan, catches_up=catches_up, has_alerts=bool(options.webhook))
        day = MatchDay(plan, client, running, say)
        for update in day.updates():
            if as_json:
                sys.stdout.buffer.write(update + b"\n")
                sys.stdout.buffer.flush()
    if day and day.has_failed:
        sys.exit(2)


def _plan(
    name: str, codes: list[str], base_url: str | None, poll: float | None, linger: float | None
) -> "Plan":
    from xgstream.feeds.live.sources import check_times
    from xgstream.matchday import providers
    from xgstream.matchday.following import Plan
    from xgstream.web.client import checked_url

    check_times(poll, linger or 0)
    provider = providers.named(name)
    host = str(checked_url(base_url)).rstrip("/") if base_url else provider.host
    return Plan(
        provider=provider, leagues=codes, host=host, poll=poll or provider.poll_seconds, linger=linger
    )


def _client(plan: "Plan", requests_a_minute: int | None) -> "Client":
    from xgstream.web.budget import Rate
    from xgstream.web.client import Client
    from xgstream.web.keys import with_environment
    from xgstream.web.urls import is_local

    provider = plan.provider
    secret = provider.key and os.environ.get(provider.key.variable)
    keys = with_environment({provider.key.header: secret} if provider.key and secret else None)
    if provider.key and not (keys or is_local(plan.host)):
        raise InputError(f"{provider.name} needs a key: put it in {provider.key.variable}")
    if requests_a_minute:
        a_second, left_over = divmod(requests_a_minute, 60)
        return Client(keys, rate=Rate(requests_a_minute, 60) if left_over else Rate(a_second))
    return Client(keys, rate=None if is_local(plan.host) else provider.rate)


def _default_store(plan: "Plan") -> str:
    """Each host has its own, since providers' ids collide and a stand-in's matches are not real."""
    import platformdirs

    other_host = "" if plan.host == plan.provider.host else urlsplit(plan.host).netloc.rpartition("@")[2]
    name = "-".join(re.findall(r"\w+", f"live {plan.provider.name} {other_host}"))
    return str(platformdirs.user_data_path("xgstream", appauthor=False, ensure_exists=True) / f"{name}.db")
