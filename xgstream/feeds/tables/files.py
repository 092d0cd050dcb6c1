"""Text, workbooks, Parquet and frames as a Table, wherever in them the header lies."""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import polars as pl

from xgstream.errors import InputError, LimitError
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.tables import cells, workbooks
from xgstream.feeds.tables.headings import HEADINGS, KNOWN
from xgstream.feeds.tables.table import Table, without_unit

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
HEADER_ROWS = 30  # how far down a header is looked for
# Results without a header, by whether each cell is a date, a name or a count.
_BARE_RESULTS = {
    "N00N": ["home", "home goals", "away goals", "away"],
    "NN00": ["home", "away", "home goals", "away goals"],
    "DN00N": ["date", "home", "home goals", "away goals", "away"],
    "DNN00": ["date", "home", "away", "home goals", "away goals"],
}
_UNITS = re.compile(r"(?i)\s*+(([(\[][^\d)\]]*[)\]]|metres|meters|minutes|mins?|yd|[-ms%])(\s++|$))++")
_TOTALS = re.compile(r"(?i)[\W\d]*?(```|(grand )?totals?|sum|average)[\W\d]*+")


def open_table(source: Any, name: str, options: ReadOptions) -> Table:
    """Return the table in the bytes of CSV, Excel or Parquet, or in a polars or pandas frame."""
    chosen = _checked(options.columns or {})
    try:
        if not isinstance(source, bytes):
            return _from_frame(source, name, chosen)
        if source.startswith(b"PAR1"):
            scan = pl.scan_parquet(io.BytesIO(source))
            _check_size(name, scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
            return _from_frame(scan.collect(), name, chosen)
        if source.startswith(workbooks.SIGNATURES):
            return _from_sheets(workbooks.sheets(source, name, options.sheet), name, chosen)
        return _from_text(source, name, chosen)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, csv.Error, OSError) as error:
        cause = str(error).strip().partition("\n")[0][:150]
        raise InputError(f"{name}: cannot be read as a table: {cause!r}") from None


def _checked(chosen: Mapping[str, str]) -> Mapping[str, str]:
    for ours in chosen:
        if ours not in HEADINGS:
            close = difflib.get_close_matches(ours.lower(), HEADINGS)
            advice = f"Did you mean {' or '.join(close)}?" if close else f"Ours are {', '.join(HEADINGS)}"
            raise InputError(f"--columns takes ours=theirs, and we have no column {ours!r}. {advice}")
    return chosen


def _check_size(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise LimitError(
            f"{name}: {rows:,} rows of {columns:,} columns is past the limit of {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
        )


def _from_frame(frame: Any, name: str, chosen: Mapping[str, str]) -> Table:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    _check_size(name, *frame.shape)
    if isinstance(frame, pl.DataFrame):
        columns = frame.get_columns()
    else:  # soccerdata keeps the game, the team and the player in pandas' index
        frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
        columns = [_from_pandas(column).alias(str(heading)) for heading, column in frame.items()]
    return _without_filler(Table(name, columns, np.arange(1, len(frame) + 1), chosen))


def _from_pandas(column: Any) -> pl.Series:
    """Convert by hand, as polars' own way needs pyarrow and refuses mixed columns."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pl.Series([None if missing else str(cell) for cell, missing in pairs], dtype=pl.String)


def _from_sheets(sheets: Iterable[tuple[str, pl.DataFrame]], name: str, chosen: Mapping[str, str]) -> Table:
    found, first_rows = {}, None
    for sheet, frame in sheets:
        rows = [[cell or "" for cell in row] for row in frame.head(HEADER_ROWS).rows()]
        first_rows = first_rows or rows
        known, start, header = _find_header(rows, chosen)
        if known:
            found[sheet] = known, start, header, frame
    if not found:
        raise _no_header(name, first_rows or [])
    most = max(known for known, *_ in found.values())
    sheet, *rivals = (sheet for sheet, (known, *_) in found.items() if known >= min(most, 4))
    if rivals:
        raise InputError(f"{name}: the sheets {[sheet, *rivals]} all hold tables: choose one with --sheet")
    _, start, header, frame = found[sheet]
    return _named(frame[start:], header, start, f"{name}, sheet {sheet!r}", chosen)


def _from_text(source: bytes, name: str, chosen: Mapping[str, str]) -> Table:
    if source.count(0, 0, 40) > 4:
        raise InputError(f"{name}: is not UTF-8 text: save it as CSV UTF-8")
    if b"\r" in source:
        source = source.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = [line[:100_000] for line in islice(io.BytesIO(source), HEADER_ROWS)]
    texts = [line.decode("utf-8-sig", "replace") for line in lines]
    separators = [separator for separator in ",;\t|" if any(separator in text for text in texts)] or [","]
    splits = {
        separator: [
            next(csv.reader([text], delimiter=separator, skipinitialspace=True), []) for text in texts
        ]
        for separator in separators
    }
    headers = {separator: _find_header(rows, chosen) for separator, rows in splits.items()}
    separator = max(headers, key=lambda separator: headers[separator][0])
    known, start, header = headers[separator]
    if not known:
        raise _no_header(name, max(splits.values(), key=lambda rows: sum(map(len, rows))))
    _check_size(name, source.count(b"\n"), len(header))
    body = source[sum(map(len, lines[:start])) :]
    if f"{separator} " in texts[max(start - 1, 0)]:  # polars sees a quote only right after the separator
        body = body.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    # One spare column shows the rows that have more cells than the header.
    numbered = separator.join(map(str, range(len(header) + 1))).encode()
    frame = pl.read_csv(
        b"\n".join([numbered, body]),
        separator=separator,
        infer_schema=False,
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
    )
    spilled = (frame[:, -1].str.strip_chars() != "").arg_true()
    if len(spilled):
        raise InputError(
            f"{name}, row {start + 1 + spilled[0]}: has more cells than the header's {len(header)}. "
            f"A cell that holds {separator!r} needs quotes round it"
        )
    return _named(frame, header, start, name, chosen)


def _find_header(rows: Sequence[list[str]], chosen: Mapping[str, str]) -> tuple[int, int, list[str]]:
    """Return how many headings are known (0 if there is no header), where the data starts, and the header."""
    wanted = KNOWN | set(map(without_unit, chosen.values()))
    best: tuple[int, int, list[str]] = 0, 0, []
    for index, row in enumerate(rows):
        headings = {
            heading for cell in row[:MAX_COLUMNS] for heading in (without_unit(cell), cells.word(cell))
        }
        is_data = (
            sum(bool(re.fullmatch(r"(?![12]$)[\d.,+-]+", cell.strip())) for cell in row[:MAX_COLUMNS]) > 1
        )
        if (known := 0 if is_data else len(headings & wanted)) > max(best[0], 1):
            best = known, index + 1, row
        if known >= 5:
            break
    if not best[0]:
        for index, row in enumerate(rows):
            shape = "".join(_shape(cell.strip()) for cell in row).rstrip()
            if shape in _BARE_RESULTS:
                return 1, index, _BARE_RESULTS[shape]
            if len(shape.strip()) >= 4:
                break
    return best


def _shape(cell: str) -> str:
    if re.fullmatch(r"\d\d?(\.0)?", cell):
        return "0"
    return "D" if re.match(r"\d+[-/.]\d+[-/.]\d", cell) else "N" if cell else " "


def _no_header(name: str, rows: Sequence[list[str]]) -> InputError:
    widest = max(rows, key=lambda row: sum(map(bool, row)), default=[])
    if not any(cell.strip() for cell in widest):
        return InputError(f"{name}: is empty")
    return InputError(
        f"{name}: found no header of shots (team, minute, x, y, goal) or results (home, away, home_goals, "
        f"away_goals). Name the columns with --columns ours=theirs,… It has {[c[:30] for c in widest[:25]]}"
    )


def _named(frame: pl.DataFrame, header: list[str], start: int, name: str, chosen: Mapping[str, str]) -> Table:
    columns = [column.alias(heading.strip()) for column, heading in zip(frame, header, strict=False)]
    return _without_filler(Table(name, columns, np.arange(len(frame)) + start + 1, chosen))


def _without_filler(table: Table) -> Table:
    """Drop empty rows, repeats of the header, a first row of units and a last of totals."""
    empty = np.ones(len(table), bool)
    for column in table.columns:
        blank = column.str.strip_chars() == "" if column.dtype == pl.String else column.is_null()
        empty &= blank.fill_null(True).to_numpy()
        if not empty.any():
            break
    repeated = [(column == column.name).fill_null(False).to_numpy() for column in table.texts[:3]]
    table = table.filter(~empty & (sum(repeated) < 2))
    for row, filler in ((0, _UNITS), (-1, _TOTALS)):
        if len(table) and filler.fullmatch(" ".join(column[row] or "" for column in table.texts)[:5000]):
            table = table.filter(table.rows != table.rows[row])
    if not len(table):
        table.refuse("has a header but no rows")
    return table
