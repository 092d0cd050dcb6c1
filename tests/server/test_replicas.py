"""Races that real servers meet only by chance, staged here in one process."""

import asyncio

import pytest

from tests.server.feeds import header, own_goals, shot
from tests.server.rig import body
from xgstream.errors import LimitError
from xgstream.match.log import MAX_PLAYS
from xgstream.server.intake import Intake
from xgstream.server.replica import Replica
from xgstream.server.sqlite_store import SqliteStore
from xgstream.server.store import StoreError
from xgstream.tracking.tracker import Tracker


class Node:
    async def start(self, folder):
        self.store = SqliteStore(folder / "store.db")
        self.replica = Replica(self.store, 10_000)
        await self.replica.restore(Tracker.from_bytes(await self.store.open(Tracker().to_bytes())))
        self.intake = Intake(self.replica)
        self.task = asyncio.create_task(self.intake.run())
        return self

    def post(self, *events):
        return self.intake.post(body(events))

    async def sent(self):
        await self.replica.catch_up()
        return [message async for page in self.replica.board.history(None, 0) for message in page]

    def on_next_append(self, replacement):
        append = self.store.append

        async def once(entry):
            self.store.append = append
            return await replacement(append, entry)

        self.store.append = once


def test_a_post_overtaken_by_one_that_rules_it_out_is_refused_by_every_replica(tmp_path):
    async def race():
        ours, theirs = await Node().start(tmp_path), await Node().start(tmp_path)
        await ours.post(header("m"), *own_goals("m", MAX_PLAYS - 1))

        async def overtaken(append, entry):
            await theirs.post(shot("m", "theirs"))
            return await append(entry)

        ours.on_next_append(overtaken)
        posts = ours.post(header("undone"), shot("m", "ours")), ours.post(header("kept"))
        refusal, receipt = await asyncio.gather(*posts, return_exceptions=True)
        assert isinstance(refusal, LimitError) and "line 2" in str(refusal) and receipt.updates == 1
        sent = await ours.sent()
        assert {message.match for message in sent} == {"m", "kept"}
        assert sent == await theirs.sent() == await (await Node().start(tmp_path)).sent()

    asyncio.run(race())


def test_nobody_sees_an_event_before_it_is_durable_and_a_lost_reply_counts_it_once(tmp_path):
    async def lose_reply():
        node = await Node().start(tmp_path)
        await node.post(header("m"))

        async def unanswered(append, entry):
            assert len(await node.sent()) == len((await node.replica.board.rendered("m")).steps) == 1
            await append(entry)
            raise StoreError("no reply")

        node.on_next_append(unanswered)
        with pytest.raises(StoreError):
            await node.post(shot("m"))
        assert (await node.post(shot("m"))).updates == 0
        assert len(await node.sent()) == 2

    asyncio.run(lose_reply())
