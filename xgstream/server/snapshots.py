"""A server's checkpoint: its tracker, and where it stood in the journal."""

from typing import Any

from msgspec import Struct

from xgstream.storage import files


class LongBody(Struct, eq=False):
    """A post that is durable as a whole, and is taken in a slice at a time so that others need not wait."""

    lines: list[bytes]
    matches: frozenset[str]  # which take no other post until it is done
    done: int = 0


class Snapshot(Struct):
    entries: int
    position: int
    stamp: float  # when the last entry was received
    matches: dict[str, tuple[int, float]]  # began and received, as in Shown
    tracker: bytes
    updates: int | None  # how many were saved before it; unknown in version 1
    backlog: dict[int, LongBody]  # by the entry that deferred each


def _from_version_1(snapshot: dict[str, Any]) -> dict[str, Any]:
    return snapshot | {"updates": None, "backlog": {}}


SNAPSHOT = files.Format("snapshot", Snapshot, (_from_version_1,))
