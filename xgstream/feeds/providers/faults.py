"""Reading a provider's data, which may not be as expected: a few items are left out, more is an error."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypedDict, TypeVar

import msgspec

from xgstream.errors import InputError, notify
from xgstream.events import SIDES
from xgstream.feeds.documents import Document

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_UNREADABLE = 100
# What a missing or misshapen field raises. InputError is among them.
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, msgspec.DecodeError)


@contextmanager
def expecting(document: Document, what: str) -> Iterator[None]:
    """Refuse a document whose outline is not the provider's, as when a source has changed."""
    with document.named():
        try:
            yield
        except InputError:
            raise
        except _FAULTS as error:
            raise InputError(f"cannot be read as {what}: {_cause(error)}") from None


def football_only(sport: Any, football: Any) -> None:
    """Refuse another sport, which a provider sends in the same layout. Both are the provider's own ids."""
    if sport and sport != football:
        raise InputError(f"is of another sport ({str(sport)[:30]}), not football")


def only(*keys: str, **shapes: Any) -> Any:
    """Return a shape for `Document.json` that skips all other keys of an object, or of a list's objects."""
    part: Any = TypedDict("part", dict.fromkeys(keys, Any) | shapes, total=False)  # type: ignore[misc]
    return part | list[part | None] | None


def dig(data: Any, path: str, *others: str) -> Any:
    """Return the field at a path such as "venue.address.country", or if it is empty, at one of the others."""
    found = data
    for key in path.split("."):
        found = (found or {}).get(key)
    return dig(data, *others) if others and not found else found


def both(data: Any, path: str) -> list[Any]:
    """Return the home and away sides' fields, at a path such as "{}Team.name"."""
    return [dig(data, path.format(side)) for side in SIDES]


def each(document: Document, items: Iterable[Item], handle: Callable[[Item], Result]) -> list[Result]:
    """Handle every item. A few that cannot be read are left out with a notice; many are an error."""
    results, faults, number = [], [], 0
    for number, item in enumerate(items, 1):
        try:
            results.append(handle(item))
        except _FAULTS as error:
            part = str(error).removeprefix(f"{document.name}, ")  # a reply in an envelope names itself
            faults.append(part[:300] if part != str(error) else f"item {number}: {_cause(error)}")
            if len(faults) > MAX_UNREADABLE:
                break
    if faults and number == 1:
        raise InputError(f"{document.name}: {faults[0]}")
    if len(faults) > min(MAX_UNREADABLE, number / 2):
        raise InputError(f"{document.name}: too many items cannot be read. The first is {faults[0]}")
    if faults:
        more = f", and {len(faults) - 1} more" if len(faults) > 1 else ""
        notify(f"{document.name}: left out {faults[0]}{more}")
    return results


def decode_each(document: Document, items: bytes | msgspec.Raw, shape: type[Item]) -> list[Item]:
    """Decode a JSON list, leaving out the items that do not fit."""
    try:
        return document.json(list[shape], items)  # type: ignore[valid-type]
    except InputError:
        decode = msgspec.json.Decoder(shape, strict=False).decode
        return each(document, document.json(list[msgspec.Raw], items), decode)


def _cause(error: Exception) -> str:
    return f"{str(error)[:60]} is missing or unknown" if isinstance(error, KeyError) else str(error)[:300]
