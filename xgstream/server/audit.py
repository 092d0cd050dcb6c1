"""Going through a whole store as a server starts: upgrading its format, and finding any damage."""

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress

import msgspec

from xgstream.server import journal
from xgstream.server.board import opened_report
from xgstream.server.snapshots import Snapshot
from xgstream.server.store import FORMAT_VERSION, DamageError, Message, Row, Store

_PAGE = 1000


async def upgrade(store: Store) -> None:
    """Give version 1's saved updates their checksums. Cut short, it carries on at the next start."""
    if store.version == FORMAT_VERSION:
        return
    async for page in _pages(store):
        bare = []
        for id, data in page:
            with suppress(msgspec.DecodeError, UnicodeError):  # it has one already, or it is damaged
                bare.append(Message.of(id, data))
        if bare:
            await store.save_messages(bare)
    await store.mark_upgraded()


async def check_journal(store: Store) -> int:
    """Return the journal's last id, or raise if an entry is damaged or missing: nothing can replace it."""
    last = 0
    async for entry in journal.read(store, 0, await store.length()):
        last += sum(map(len, entry.posts)) + entry.stale
    return last


async def damaged_updates(store: Store) -> list[int]:
    return [row[0] async for page in _pages(store) for row in page if not _is_whole(row)]


async def check_saved(store: Store, snapshot: Snapshot) -> int:
    """Return how many updates were saved before a checkpoint, or raise naming what is damaged.

    Another server may be saving later ones meanwhile.
    """
    counts, last = Counter[str](), dict[str, int]()
    async for page in _pages(store):
        for message in map(Message.checked, page):
            if message.id <= snapshot.position:
                counts[message.match] += 1
                last[message.match] = message.id
    if snapshot.updates not in (None, counts.total()):
        raise DamageError(f"the list of saved updates ({counts.total():,} of {snapshot.updates:,})")
    for match, count in counts.items():
        row = await store.latest(match)
        indexed = await store.count(match, snapshot.position)
        if row is None or Message.checked(row, match).id < last[match] or indexed != count:
            raise DamageError(f"the index of match {match!r}")
        if match not in snapshot.matches:
            opened_report(match, await store.closed(match) or b"")
    return counts.total()


def _is_whole(row: Row) -> bool:
    try:
        Message.checked(row)
    except DamageError:
        return False
    return True


async def _pages(store: Store) -> AsyncIterator[list[Row]]:
    after = -(2**63)  # damage may have made an id negative
    while page := await store.rows(None, after, _PAGE):
        yield page
        after = page[-1][0]
