"""Races that real servers meet only by chance, staged here in one process."""

import asyncio

import pytest

from tests.server.feeds import header, own_goals, shot, tracked
from tests.server.rig import body
from xgstream.errors import InputError, LimitError
from xgstream.match.log import MAX_PLAYS
from xgstream.server import commits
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

        async def once(*entry):
            self.store.append = append
            return await replacement(append, entry)

        self.store.append = once


def test_a_post_overtaken_by_one_that_rules_it_out_is_refused_and_stays_out_of_the_journal(tmp_path):
    async def race():
        ours, theirs = await Node().start(tmp_path), await Node().start(tmp_path)
        await ours.post(header("m"), *own_goals("m", MAX_PLAYS - 1))

        async def overtaken(append, entry):
            await theirs.post(shot("m", "theirs"))
            return await append(*entry)

        ours.on_next_append(overtaken)
        posts = ours.post(header("undone"), shot("m", "ours")), ours.post(header("kept"))
        refusal, receipt = await asyncio.gather(*posts, return_exceptions=True)
        assert isinstance(refusal, LimitError) and "line 2" in str(refusal) and len(receipt.updates) == 1
        sent = await ours.sent()
        assert {message.match for message in sent} == {"m", "kept"}
        assert await ours.store.length() == ours.replica.entries
        assert sent == await theirs.sent() == await (await Node().start(tmp_path)).sent()

    asyncio.run(race())


def test_nobody_sees_an_event_before_it_is_durable_and_a_lost_reply_counts_it_once(tmp_path):
    async def lose_reply():
        node = await Node().start(tmp_path)
        await node.post(header("m"))

        async def unanswered(append, entry):
            assert len(await node.sent()) == len((await node.replica.board.rendered("m")).steps) == 1
            await append(*entry)
            raise StoreError("no reply")

        node.on_next_append(unanswered)
        with pytest.raises(StoreError):
            await node.post(shot("m"))
        assert (await node.post(shot("m"))).updates == []
        assert len(await node.sent()) == 2

    asyncio.run(lose_reply())


def test_a_bad_post_does_not_spoil_those_that_share_its_commit(tmp_path, monkeypatch):
    monkeypatch.setattr(commits, "COMMIT_SECONDS", 60)

    async def together():
        node, numbers = await Node().start(tmp_path), range(9)
        posts = (node.post(header(str(it)), shot(str(it) if it % 3 else "nobody")) for it in numbers)
        outcomes = await asyncio.gather(*posts, return_exceptions=True)
        assert [isinstance(it, InputError) for it in outcomes] == [it % 3 == 0 for it in numbers]
        assert {message.match for message in await node.sent()} == set("124578")
        assert node.replica.entries == 3

    asyncio.run(together())


@pytest.fixture
def corrections(monkeypatch):
    """A body that goes in by slices of one event."""
    monkeypatch.setattr(commits, "COMMIT_SECONDS", 0)
    return [header("long"), *(shot("long", x=80 + step) for step in range(20))]


def test_another_matchs_goal_goes_in_between_the_slices_of_a_long_body(tmp_path, corrections):
    async def both():
        node = await Node().start(tmp_path)
        await node.post(header("other"))
        long = asyncio.create_task(node.post(*corrections))
        while not node.replica.backlog:
            await asyncio.sleep(0)
        own = asyncio.create_task(node.post(shot("long", "own")))
        await node.post(shot("other", goal=True))
        assert not long.done()
        assert len((await long).updates) == len(corrections)
        await own
        sent = await node.sent()
        assert [it.data for it in sent if it.match == "long"] == tracked([*corrections, shot("long", "own")])
        assert sent == await (await Node().start(tmp_path)).sent()

    asyncio.run(both())


def test_a_long_body_with_a_bad_last_line_leaves_nothing(tmp_path, corrections):
    async def refuse():
        node = await Node().start(tmp_path)
        with pytest.raises(InputError, match=f"line {len(corrections) + 1}: .*unknown"):
            await node.post(*corrections, shot("nobody"))
        assert await node.store.length() == 0 and await node.sent() == []

    asyncio.run(refuse())


@pytest.mark.parametrize("checkpointed", [False, True])
def test_a_long_body_cut_off_half_way_is_finished_by_another_server(tmp_path, corrections, checkpointed):
    async def cut_off():
        node = await Node().start(tmp_path)
        long = asyncio.create_task(node.post(*corrections))
        while node.replica.board.position < 5:
            await asyncio.sleep(0)
        async with node.replica.lock:
            long.cancel()
        if checkpointed:
            await node.replica.save()
        other = await Node().start(tmp_path)
        assert len(await other.sent()) < len(corrections)
        await other.intake.committer.finish(list(other.replica.backlog))
        assert [it.data for it in await node.sent()] == tracked(corrections)

    asyncio.run(cut_off())
