"""Standard output for data, standard error for messages and progress."""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from rich.console import Console

    from xgstream.updates import Update

Item = TypeVar("Item")

COLORS = {"home": "color(32)", "draw": "color(245)", "away": "color(166)"}  # the plots' own
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Return users' text without the control characters that a terminal would obey."""
    return _CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def say(message: str) -> None:
    click.echo(printable(message), file=sys.stderr)


def show_notice(message: Warning | str, *_where: object, **_more: object) -> None:
    say(f"Note: {message}")


def terminal(*, stderr: bool = False) -> "Console":
    """Return a console that takes no markup or emoji codes from the text it prints."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a progress bar if standard error is a terminal."""
    if not sys.stderr.isatty():
        return iter(items)
    from rich.progress import track

    return iter(track(items, description, total=total, console=terminal(stderr=True), transient=True))


def write_json(value: object) -> None:
    """Write one line of JSON to standard output, at once."""
    import msgspec

    sys.stdout.buffer.write(msgspec.json.encode(value) + b"\n")
    sys.stdout.buffer.flush()


def write_update(update: "Update") -> None:
    """Write an update as JSON. From a partial table, what cannot be known is null."""
    if not update.missing:
        return write_json(update)
    import msgspec

    from xgstream.captions import covered_sides

    fields = msgspec.to_builtins(update) | {"result": None}
    for forecast in ("qualify", "markets", "deserved"):
        fields.pop(forecast, None)
    for side in ("home", "away"):
        unknown = ["scoring", "shifted", "scores_again", *["goals"] * ("outcomes" in update.missing)]
        if side not in covered_sides(update):
            unknown += "goals", "shots", "red_cards", "xg"
        fields[side] |= dict.fromkeys(unknown)
    return write_json(fields)
