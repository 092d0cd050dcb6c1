"""The sheets of an Excel workbook, as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce

import polars as pl

from xgstream.errors import InputError, LimitError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .xls
MAX_UNPACKED = 256 * 2**20
MAX_SHEET_CELLS = 10_000_000
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>]{0,200}(?<!/)>""")


def sheets(source: bytes, name: str, wanted: str | None) -> Iterator[tuple[str, pl.DataFrame]]:
    """Yield the name and the cells of each sheet, or of the wanted one."""
    import fastexcel

    try:
        book = fastexcel.read_excel(_repacked(source, name) if source.startswith(b"PK") else source)
        if wanted is not None and wanted not in book.sheet_names:
            raise InputError(f"{name}: has no sheet {wanted!r}, only {book.sheet_names}")
        for sheet in book.sheet_names if wanted is None else [wanted]:
            yield sheet, book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string").to_polars()
    except InputError:
        raise
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
    ) as error:
        cause = str(error).partition("\n")[0][:150]
        raise InputError(f"{name}: is damaged, locked or not an Excel workbook: {cause!r}") from None


def _repacked(source: bytes, name: str) -> bytes:
    """Return the archive uncompressed, so that the parser meets nothing that was not measured here."""
    plain = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(source)) as packed, zipfile.ZipFile(plain, "w") as unpacked:
        if "xl/workbook.xml" not in packed.namelist():
            raise InputError(
                f"{name}: is a zip archive but not an .xlsx workbook: unpack it, or save as .xlsx"
            )
        parts = {part.filename: part for part in packed.infolist()}
        if sum(part.file_size for part in parts.values()) > MAX_UNPACKED:
            raise LimitError(f"{name}: unpacks to more than the limit of {MAX_UNPACKED >> 20} MB")
        for path, part in parts.items():
            with packed.open(part) as file:
                content = file.read(part.file_size)
            if _span(content) > MAX_SHEET_CELLS:
                raise LimitError(
                    f"{name}: {path!r} spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
                    "Delete any stray cell far from the table, or save it as CSV"
                )
            unpacked.writestr(path, content)
    return plain.getvalue()


def _span(xml: bytes) -> int:
    """Return the cells from A1 to the furthest filled one, for all of which the parser takes memory."""
    columns, height = set(), 0
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        height = max(height, int(cell[2]))
    places = (reduce(lambda place, letter: 26 * place + letter % 32, letters, 0) for letters in columns)
    return height * max(places, default=0)
