"""Encodes a data frame of shots a column at a time, as `shots.encoding` does a match's events."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from xgstream.errors import InputError
from xgstream.events import MAX_GOALS, MAX_MINUTE, PITCH_LENGTH, PITCH_WIDTH
from xgstream.feeds import words
from xgstream.feeds.tables.cells import word
from xgstream.numerics.jit import THREADS, Floats
from xgstream.shots import encoding as field
from xgstream.shots.encoding import UNKNOWN
from xgstream.shots.features import SHOTS_AT_ONCE
from xgstream.shots.model import ShotModel

# Each column's place in an encoded shot, with its spellings and their codes, or the range of its numbers.
_WORDS: dict[str, tuple[int, Mapping[str, str], Mapping[str, int]]] = {
    "body": (field.BODY, words.BODIES, field.BODY_CODES),
    "situation": (field.SITUATION, words.SITUATIONS, field.SITUATION_CODES),
    "assist": (field.ASSIST, words.ASSISTS, field.ASSIST_CODES),
    "technique": (field.TECHNIQUE, words.TECHNIQUES, field.TECHNIQUE_CODES),
    "source": (field.SOURCE, {name: name for name in field.SOURCE_CODES}, field.SOURCE_CODES),
}
_NUMBERS: dict[str, tuple[int, float, float]] = {
    "x": (field.X, 0, PITCH_LENGTH),
    "y": (field.Y, 0, PITCH_WIDTH),
    "provider_xg": (field.PROVIDER_XG, 0, 1),
    "minute": (field.MINUTE, 0, MAX_MINUTE),
    "lead": (field.LEAD, -MAX_GOALS, MAX_GOALS),
    "assisted": (field.ASSISTED, 0, 1),
    "first_time": (field.FIRST_TIME, 0, 1),
    "under_pressure": (field.UNDER_PRESSURE, 0, 1),
    "follows_up": (field.FOLLOWS_UP, 0, 1),
}
_FLAGS = ("assisted", "first_time", "under_pressure", "follows_up")
_OPEN_VOCABULARIES = ("assist", "source")  # in which any other word is unknown, as it is in an event
_IF_MISSING = {"minute": 45.0, "lead": 0.0, "follows_up": 0.0}
_LARGEST_FEATURE = 1e9
_ROWS_AT_ONCE = 32_768  # which bounds the memory used


def is_frame(value: object) -> bool:
    """Whether it is a polars or pandas frame with named columns."""
    return hasattr(value, "shape") and any(isinstance(name, str) for name in getattr(value, "columns", ()))


def shot_columns(frame: Any, features: Sequence[str] = ()) -> pl.DataFrame:
    """Return the columns of a polars or pandas frame that bear on xG."""
    if lacking := [name for name in ("x", "y", *features) if name not in frame.columns]:
        raise InputError(
            f"the frame has no column {lacking[0]!r}. Shots need x and y in metres; "
            "xgstream.shots(source) makes such a frame from any provider's table"
        )
    names = [name for name in dict.fromkeys((*_NUMBERS, *_WORDS, *features)) if name in frame.columns]
    shots = pl.DataFrame([_as_series(name, frame[name]) for name in names])
    x = shots["x"].cast(pl.Float64, strict=False).drop_nulls().drop_nans()
    if len(x) > 1 and (x <= 1).all():
        raise InputError("x is never above 1, but must be in metres, with the goal attacked at x = 105")
    return shots


def _as_series(name: str, column: Any) -> pl.Series:
    """polars' own conversion from pandas needs pyarrow."""
    if isinstance(column, pl.Series):
        return column
    if column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy(float, na_value=np.nan))
    codes, values = column.factorize()
    return pl.Series(name, [*map(str, values), None], pl.String).gather(codes)


def xg_table(model: ShotModel, frame: Any, source: str | None = None) -> pl.DataFrame:
    """Return `xg`, `xg_low` and `xg_high` for each row of a polars or pandas frame of shots."""
    if not is_frame(frame):
        raise InputError(f"give a Shot, or a frame with x and y, not a {type(frame).__name__}")
    features = model.options.features
    shots = shot_columns(frame, features)
    shots = shots.with_columns(source=pl.lit(source)) if source else shots
    return pl.DataFrame(bands_of(shots, features, model.xg_bands), ["xg", "xg_low", "xg_high"], orient="row")


def bands_of(shots: pl.DataFrame, features: Sequence[str], xg_bands: Callable[[Floats], Floats]) -> Floats:
    """Return what `xg_bands` makes of the encoded shots, sharing a long frame between threads."""

    def from_row(start: int) -> Floats:
        return np.concatenate([xg_bands(part) for part in _encoded_from(start, shots, features)])

    with ThreadPoolExecutor(THREADS) as threads:
        return np.concatenate([np.empty((0, 3)), *threads.map(from_row, range(0, len(shots), _ROWS_AT_ONCE))])


def encoded_parts(shots: pl.DataFrame, features: Sequence[str] = ()) -> Iterator[Floats]:
    """Yield the encoded shots, a part at a time. A null, a NaN, an empty text or no column means unknown."""
    for start in range(0, len(shots), _ROWS_AT_ONCE):
        yield from _encoded_from(start, shots, features)


def _encoded_from(start: int, shots: pl.DataFrame, features: Sequence[str]) -> list[Floats]:
    encoded = _encode(shots.slice(start, _ROWS_AT_ONCE), features, start)
    return np.split(encoded, range(SHOTS_AT_ONCE, len(encoded), SHOTS_AT_ONCE))


def _encode(shots: pl.DataFrame, features: Sequence[str], first_row: int) -> Floats:
    encoded = np.zeros((len(shots), field.EXTRA + len(features)), order="F")
    for name, (place, spellings, codes) in _WORDS.items():
        encoded[:, place] = _coded(shots[name], spellings, codes, first_row) if name in shots else UNKNOWN
    for name, (place, low, high) in _NUMBERS.items():
        missing = _IF_MISSING.get(name, UNKNOWN)
        encoded[:, place] = _numbers(shots[name], low, high, missing, first_row) if name in shots else missing
    for place, name in enumerate(features, field.EXTRA):
        encoded[:, place] = _numbers(shots[name], -_LARGEST_FEATURE, _LARGEST_FEATURE, 0.0, first_row)
    unlocated = (encoded[:, field.X] == UNKNOWN) | (encoded[:, field.Y] == UNKNOWN)
    encoded[unlocated, field.X] = encoded[unlocated, field.Y] = UNKNOWN
    return np.ascontiguousarray(encoded)


def _coded(
    column: pl.Series, spellings: Mapping[str, str], codes: Mapping[str, int], first_row: int
) -> Floats:
    texts = (column.fill_nan(None) if column.dtype.is_float() else column).cast(pl.String).fill_null("")
    found = {text: codes.get(spellings.get(word(text), ""), UNKNOWN) for text in texts.unique()}
    strange = [text for text, code in found.items() if code == UNKNOWN and word(text) not in ("", "unknown")]
    if strange and column.name not in _OPEN_VOCABULARIES:
        _refuse(column, texts.is_in(strange), f"one of {', '.join(codes)}", first_row)
    return np.array(list(found.values()), float)[texts.cast(pl.Enum(list(found))).to_physical().to_numpy()]


def _numbers(column: pl.Series, low: float, high: float, missing: float, first_row: int) -> Floats:
    given = column
    if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        given = column.cast(pl.String).str.to_lowercase().replace({"true": "1", "false": "0", "": None})
    numbers = given.cast(pl.Float64, strict=False)
    wanted = "true or false" if column.name in _FLAGS else "a number"
    _refuse(column, numbers.is_null() & given.is_not_null(), wanted, first_row)
    numbers = numbers.fill_nan(None)
    if column.name in _FLAGS:
        _refuse(column, (numbers != 0) & (numbers != 1), wanted, first_row)
    unit = " metres" * (column.name in ("x", "y"))
    _refuse(column, (numbers < low) | (numbers > high), f"between {low:g} and {high:g}{unit}", first_row)
    return numbers.fill_null(missing).to_numpy()


def _refuse(column: pl.Series, wrong: pl.Series, wanted: str, first_row: int) -> None:
    if wrong.any():
        row = wrong.arg_true()[0]
        raise InputError(f"row {first_row + row}: {column.name} is {column[row]!r}, but must be {wanted}")
