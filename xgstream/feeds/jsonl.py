"""Our own format: JSON Lines, one event a line."""

import codecs
import re
from typing import Any

import msgspec

from xgstream.errors import InputError, LimitError
from xgstream.events import BODIES, SIDES, SITUATIONS, TECHNIQUES, Event, plain

MAX_LINE_BYTES = 1 << 16

_CHOICES = {
    "type": ("match", "shot", "own_goal", "red_card", "clock", "odds", "retract", "end"),
    "team": SIDES,
    "body": BODIES,
    "situation": SITUATIONS,
    "technique": TECHNIQUES,
}
_decode = msgspec.json.Decoder(Event).decode
_encode = msgspec.json.Encoder(enc_hook=plain).encode


def parse_line(line: bytes | str) -> Event:
    """Return the event on one line. An InputError gives the cause, and the caller adds the place."""
    if len(line) > MAX_LINE_BYTES:
        raise LimitError(f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes")
    if isinstance(line, bytes):
        line = line.removeprefix(codecs.BOM_UTF8)
    try:
        try:
            return _decode(line)
        except msgspec.ValidationError:
            return msgspec.convert(_tidied(msgspec.json.decode(line, type=dict)), Event, strict=False)
    except RecursionError:
        raise LimitError("the line is nested too deeply") from None
    except UnicodeError:
        raise InputError("the line is not UTF-8 text") from None
    except msgspec.DecodeError as error:
        raise InputError(_explained(str(error))) from None


def from_dict(fields: dict[str, Any]) -> Event:
    return parse_line(_encode(fields))


def encode(event: Event) -> bytes:
    """Return the event as one line, with its newline."""
    return _encode(event) + b"\n"


def _tidied(fields: dict[str, Any]) -> dict[str, Any]:
    """Undo what typing by hand or a trip through a data frame does: capitals, nulls, ids as numbers."""
    fields = {name: value for name, value in fields.items() if value is not None}
    for name, value in fields.items():
        if name in _CHOICES and isinstance(value, str):
            fields[name] = "_".join(value.lower().split())
        elif name in ("match", "id", "season") and type(value) is int:
            fields[name] = str(value)
    return fields


def _explained(message: str) -> str:
    if message == "Input data was truncated":
        return "the JSON is cut off; each event must be whole on one line"
    wrong = re.fullmatch(r"Invalid (?:enum )?value (.*) - at `\$\.(\w+)`", message)
    if wrong and wrong[2] in _CHOICES:
        return f"{wrong[2]} is {wrong[1][:40]}, but must be one of {', '.join(_CHOICES[wrong[2]])}"
    return message.replace("`$.", "`")[:300]
