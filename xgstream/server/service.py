"""A store, its replica and its intake, opened and kept running. HTTP is optional, and goes on top."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from xgstream.errors import InputError
from xgstream.events import Clock, End, LiveOdds, Match, Odds, RedCard, Shot, Tally
from xgstream.server import alerts, demo
from xgstream.server.intake import Intake
from xgstream.server.options import Options
from xgstream.server.replica import Replica
from xgstream.server.reports import Rendered
from xgstream.server.sqlite_store import SqliteStore
from xgstream.server.store import Store, StoreError
from xgstream.tracking.tracker import Tracker

_CHOICE = "choice"  # the note of the options that chose the store's starting model

log = logging.getLogger("xgstream")


class Service(NamedTuple):
    replica: Replica
    intake: Intake


@asynccontextmanager
async def opened(options: Options) -> AsyncIterator[Service]:
    store = store_at(options.store, options.accept_loss)
    try:
        wanted = options.origin.to_bytes()
        origin = await store.open(wanted)
        try:
            warm_up(Tracker(scoring=options.origin.scoring))
            replica = Replica(store, options.checkpoint_every)
            first = Tracker.from_bytes(origin, f"{store.name}: the starting model")
            await replica.restore(first, rebuild=options.rebuild)
            await _check_choice(store, options.origin_choice, same=origin == wanted)
            async with _working(Service(replica, Intake(replica)), options) as service:
                yield service
            await replica.save()
        finally:
            await store.close()
    except StoreError as error:
        raise InputError(f"{store.name}: {error}") from None


def store_at(place: str, accept_loss: bool) -> Store:
    if "://" not in place and not place.lower().startswith(("redis:", "rediss:")):
        return SqliteStore(Path(place))
    from xgstream.server.redis_store import RedisStore

    return RedisStore(place, accept_loss)


async def _check_choice(store: Store, choice: str | None, same: bool) -> None:
    """Options are compared, and not models, since the same options give another model after an upgrade."""
    chosen, noted = (choice or "").encode(), await store.note(_CHOICE)
    if noted is None and (same or choice):  # a new store, or one from version 1, which kept no note
        await store.put_note(_CHOICE, chosen, replace=False)
        if not same:
            log.warning("%s goes on from its own model, whatever the options choose", store.name)
    elif choice and not same and noted != chosen:
        raise InputError(
            f"{store.name} began from another model, and goes on from what it has learned: "
            "drop the options that choose a model, or give a new --store"
        )


def warm_up(tracker: Tracker) -> None:
    """Load the compiled code now, and not while the first shot waits."""
    match, odds = "warm-up", Odds(2.5, 3.3, 2.9)
    tracker.update(Match(match=match, home="Warm", away="Up", odds=odds, knockout=True))
    tracker.update(Clock(match=match, minute=1, shots=Tally(1, 0)))
    tracker.update(Shot(match=match, minute=2, team="home", x=90, y=30, goal=False))
    tracker.update(Shot(match=match, minute=3, team="away", located=False, goal=True))
    tracker.update(RedCard(match=match, minute=4, team="home"))
    tracker.update(LiveOdds(match=match, minute=5, odds=odds))
    Rendered.of(tracker[match], began=1)
    tracker.update(End(match=match))
    tracker.update(Match(match="return", home="Up", away="Warm"))  # which puts the result into the ratings


@asynccontextmanager
async def _working(service: Service, options: Options) -> AsyncIterator[Service]:
    replica, intake = service
    await intake.committer.finish(list(replica.backlog))
    alerted = await alerts.starting_point(replica) if options.webhook else 0
    async with asyncio.TaskGroup() as group:
        jobs = [intake.run(), intake.committer.finish_abandoned(), replica.follow()]
        if options.webhook:
            jobs.append(alerts.deliver(replica, options.webhook, alerted, options.polled))
        tasks = list(map(group.create_task, jobs))
        if options.demo:
            tasks.append(group.create_task(demo.play(intake, await demo.start(intake))))
        yield service
        async with replica.lock:  # never in the middle of an entry
            for task in tasks:
                task.cancel()
