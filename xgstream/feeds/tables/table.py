"""A table's columns under our names, with errors that say where."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import polars as pl

from xgstream.errors import InputError
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.headings import HEADINGS


@dataclass(frozen=True, slots=True)
class Coded:
    """A column as its distinct values, and each row's place among them."""

    values: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, array: np.ndarray) -> "Coded":
        values, codes = np.unique(array, return_inverse=True)
        return cls(values, codes.astype(np.min_scalar_type(len(values))))

    @classmethod
    def from_meanings(cls, meanings: Sequence[Any], codes: np.ndarray) -> "Coded":
        """Give equal meanings one code, and None the code 0."""
        places = {meaning: place for place, meaning in enumerate(dict.fromkeys([None, *meanings]))}
        recoded = np.array([places[meaning] for meaning in meanings], np.min_scalar_type(len(places)))
        return cls(np.fromiter(places, object, len(places)), recoded[codes])

    def __getitem__(self, rows: Any) -> Any:
        return self.values.take(self.codes[rows])

    def take(self, rows: np.ndarray) -> "Coded":
        return Coded(self.values, self.codes[rows])

    def map(self, change: Callable[[Any], Any]) -> "Coded":
        return self.from_meanings([None, *map(change, self.values[1:])], self.codes)

    def otherwise(self, other: "Coded") -> "Coded":
        """Fill the empty rows from another column."""
        codes = np.where(self.filled, self.codes, other.codes.astype(int) + len(self.values))
        return self.from_meanings([*self.values, *other.values], codes)

    def where(self, test: Callable[[Any], Any]) -> np.ndarray:
        return np.array([bool(test(value)) for value in self.values])[self.codes]

    def floats(self) -> np.ndarray:
        return self.values.astype(float)[self.codes]

    @property
    def filled(self) -> np.ndarray:
        return self.codes != 0


class Table:
    """Columns are asked for by our name for them, or by their own heading. An absent one is all empty."""

    def __init__(self, name: str, columns: Iterable[pl.Series], rows: np.ndarray, chosen: Mapping[str, str]):
        self.name = name
        self.columns = [column for column in columns if column.name]
        self.rows = rows  # as the user counts them
        self.chosen = chosen
        self._by_heading: dict[str, list[pl.Series]] = {}
        for column in self.columns:
            self._by_heading.setdefault(cells.word(column.name), []).append(column)
        for column in self.columns:
            self._by_heading.setdefault(without_unit(column.name), [column])
        self._coded: dict[str, tuple[list[str], np.ndarray]] = {}
        self._taken = set(map(cells.word, chosen.values()))
        for ours, theirs in chosen.items():
            if cells.word(theirs) not in self._by_heading:
                self.refuse(f"--columns {ours}={theirs} names no column. {self.listing}")

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, field: str) -> bool:
        return bool(self._candidates(field))

    @property
    def texts(self) -> list[pl.Series]:
        return [column for column in self.columns if column.dtype == pl.String]

    @property
    def listing(self) -> str:
        names = [repr(column.name[:30]) for column in self.columns]
        return f"Its columns are {', '.join(names[:25])}{', …' if names[25:] else ''}"

    def _candidates(self, field: str) -> list[pl.Series]:
        if field in self.chosen:
            return self._by_heading[cells.word(self.chosen[field])]
        for heading in HEADINGS.get(field) or [cells.word(field)]:
            if heading in self._by_heading and not (field in HEADINGS and heading in self._taken):
                return self._by_heading[heading]
        return []

    def column(self, field: str) -> pl.Series:
        first, *others = self._candidates(field) or [pl.Series(field, dtype=pl.String).clear(len(self))]
        if not all(first.equals(other) for other in others):
            self.refuse(f"more than one column is headed {first.name!r}: rename one of them")
        if first.dtype.is_nested() or first.dtype in (pl.Object, pl.Binary, pl.Duration):
            self.refuse(f"column {first.name!r} holds {first.dtype}, not text or numbers")
        return first

    def own(self, heading: str) -> str:
        """Return how to ask for a column of the user's own, even if its heading is one of our names."""
        if f"{heading} " not in self:
            self.refuse(f"has no column {heading!r}. {self.listing}")
        return f"{heading} "

    def with_columns(self, **columns: pl.Series) -> "Table":
        """Return the table with these as the columns for our names."""
        added = [column.alias(f"derived {field}") for field, column in columns.items()]
        chosen = {**self.chosen, **{field: f"derived {field}" for field in columns}}
        return Table(self.name, [*self.columns, *added], self.rows, chosen)

    def filter(self, keep: np.ndarray) -> "Table":
        if keep.all():
            return self
        mask = pl.Series(keep)
        return Table(
            self.name, (column.filter(mask) for column in self.columns), self.rows[keep], self.chosen
        )

    def parsed(self, field: str, parse: Callable[[str], Any] = cells.text) -> Coded:
        """Return what a column's cells mean, parsing each distinct one once. An empty cell is None."""
        if field not in self:
            return Coded(np.array([None]), np.zeros(len(self), np.uint8))
        distinct, codes = self._distinct_cells(self.column(field))
        meanings = []
        for code, cell in enumerate(distinct):
            try:
                tidied = cells.tidy(cell)
                meanings.append(None if tidied is None else parse(tidied))
            except ValueError as error:
                self.check(codes == code, field, str(error))
        return Coded.from_meanings(meanings, codes)

    def _distinct_cells(self, column: pl.Series) -> tuple[list[str], np.ndarray]:
        if column.name not in self._coded:
            texts = column if column.dtype == pl.String else column.cast(pl.String)
            texts = texts.fill_null("") if texts.has_nulls() else texts
            distinct = texts.unique(maintain_order=True)
            self._coded[column.name] = (
                distinct.to_list(),
                texts.cast(pl.Enum(distinct)).to_physical().to_numpy(),
            )
        return self._coded[column.name]

    def numbers(self, field: str) -> np.ndarray:
        """Return a column of numbers, with NaN for an empty cell."""
        column = self.column(field)
        if column.dtype == pl.String or column.dtype.is_numeric():
            plain = column.cast(pl.Float64, strict=False)
            values = plain.to_numpy(writable=True)
            if plain.null_count() == column.null_count() and not (abs(values) > cells.MAX_NUMBER).any():
                return values
        decimal_comma = column.cast(pl.String).str.contains(r"^0,|,(\d\d?|\d{4,})\D*$").any()
        return self.parsed(field, lambda cell: cells.number(cell, bool(decimal_comma))).floats()

    def require(self, *fields: str) -> None:
        if missing := [field for field in fields if field not in self]:
            example = ",".join(f"{field}=HEADING" for field in missing)
            self.refuse(f"found no column for {', '.join(missing)}: use --columns {example}. {self.listing}")

    def check(self, wrong: np.ndarray, field: str, cause: str) -> None:
        """Refuse the table if any row is wrong, quoting that row's cell."""
        if wrong.any():
            row, column = int(wrong.argmax()), self.column(field)
            cell = (column[row : row + 1].cast(pl.String).item() or "").strip()
            shown = repr(cell[:40]) if cell else "the cell"
            raise InputError(f"{self.place(row)}, column {column.name!r}: {shown} {cause}")

    def place(self, row: int) -> str:
        return f"{self.name}, row {self.rows[row]}"

    def refuse(self, cause: str, row: int | None = None) -> NoReturn:
        raise InputError(f"{self.name if row is None else self.place(row)}: {cause}")


def without_unit(heading: str) -> str:
    """Return the word of a heading such as "x (m)" or "Goal [y/n]"."""
    return cells.word(re.sub(r"[(\[].*", "", heading[: cells.MAX_CELL]))
