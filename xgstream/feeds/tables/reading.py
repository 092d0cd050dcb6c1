"""Reading a table to its end: leaving out bad rows if the user wishes, and asking every question at once."""

import shlex
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from xgstream.errors import InputError, notify
from xgstream.feeds.options import ReadOptions
from xgstream.feeds.tables.deriving import recognised
from xgstream.feeds.tables.table import RowError, Table

Read = TypeVar("Read")

MAX_FAULTS = 50  # kinds of bad row in one table


def read_with(reader: Callable[[Table, ReadOptions], Read], table: Table, options: ReadOptions) -> Read:
    height, left_out = len(table), list[str]()
    while True:
        table.notes.clear()
        try:
            table.check_widths()
            read = reader(recognised(table), options)
        except InputError as error:
            if table.questions:
                raise _questions(table, options) from None
            if not isinstance(error, RowError):
                raise
            table = table.filter(~np.isin(table.rows, error.rows))
            if 2 * len(table) < height or len(left_out) >= MAX_FAULTS:
                raise InputError(str(error)) from None
            if not options.skip_bad_rows:
                raise InputError(f"{error}. To go on without such rows, add --skip-bad-rows") from None
            others = ", ".join(map(str, error.rows[1:21])) + (", …" if len(error.rows) > 21 else "")
            left_out.append(f"left out {error}" + (f". So too rows {others}" if others else ""))
            continue
        if table.questions:
            raise _questions(table, options)
        for note in (*left_out, *table.notes):
            notify(note)
        return read


def _questions(table: Table, options: ReadOptions) -> InputError:
    given = {name: getattr(options, name) for name in ("origin", "direction", "date_order", "sheet")}
    given["columns"] = ",".join(map("=".join, (options.columns or {}).items()))
    given["pitch"] = options.pitch and "x".join(f"{side:g}" for side in options.pitch)
    command = ["xgstream", "convert", table.name.partition(", sheet ")[0]]
    command += [part for name, it in given.items() if it for part in (f"--{name.replace('_', '-')}", it)]
    command += [part for option in table.questions.values() for part in option.split(" ", 1)]
    return InputError(
        ".\n".join(table.questions) + f".\nIf these guesses are right, try: {shlex.join(command)}"
    )
