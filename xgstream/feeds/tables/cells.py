"""What one cell says. Each parser raises ValueError with the end of a sentence about the cell."""

import re
import unicodedata

from xgstream.events import MAX_GOALS, MAX_TEXT
from xgstream.feeds.words import SIDES, word

MISSING = {"", "-", "–", "—", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "null", "NULL"}
MAX_CELL = 1000
MAX_NUMBER = 1e9

YES = {"yes", "y", "true", "t", "1", "✓", "✔", "✅", "ja", "si", "sim", "oui", "wahr", "vrai"}
_NO = {"no", "n", "false", "f", "0", "✗", "✘", "❌", "nein", "non", "nao", "nee", "falsch", "faux", "falso"}
FLAGS = dict.fromkeys(YES, True) | dict.fromkeys(_NO, False)
_WHOLE = re.compile(r"(?:(\d+)|(\d{1,3}(?:[,. ]\d{3})+))(?:[.,]0+)?")


def plain(cell: str) -> str:
    """Return the text with plain spaces, and without what does not print."""
    if not cell.isprintable():
        cell = re.sub(r"\x1b\[[\d;]*m|[\0\u200b\ufeff]", "", cell)
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def tidy(cell: str) -> str | None:
    """Return the cell's plain text, or None if it says nothing."""
    if len(cell) > MAX_CELL:
        raise ValueError(f"is longer than {MAX_CELL} characters")
    if "\ufffd" in cell:
        raise ValueError("is not UTF-8 text: save the file as CSV UTF-8")
    return None if (cell := plain(cell)) in MISSING else cell


def text(cell: str) -> str:
    if len(cell) > MAX_TEXT:
        raise ValueError(f"is longer than {MAX_TEXT} characters")
    return cell


def label(cell: str) -> str:
    """Return an id or a season, which a spreadsheet may have written as 2016.0, 2,016 or 2.016E+03."""
    if whole := _WHOLE.fullmatch(cell):
        return text(whole[1] or re.sub(r"\D", "", whole[2]))
    if re.fullmatch(r"\d\.\d+[eE]\+0\d", cell) and float(cell).is_integer():
        return str(int(float(cell)))
    return text(cell)


def number(cell: str, decimal_comma: bool = False) -> float:
    """Return a number such as 12.5, 12,5, 1,234.5 or 55%. Alone, 1,234 could be two numbers."""
    digits = re.sub(r" |(%|m|yds?)$", "", unicodedata.normalize("NFKC", cell).replace("−", "-"))
    if not decimal_comma and re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", digits):
        raise ValueError("may hold a decimal comma or a thousands comma: write it without one")
    if re.fullmatch(r"\d{1,3}([.,])\d{3}(\1\d{3})+", digits):
        digits = re.sub(r"\D", "", digits)
    decimal, thousands = ",." if digits.rfind(",") > digits.rfind(".") else ".,"
    try:
        value = float(digits.replace(thousands, "").replace(decimal, "."))
    except ValueError:
        raise ValueError("is not a number") from None
    if not abs(value) <= MAX_NUMBER:
        raise ValueError(f"must be a finite number up to {MAX_NUMBER:g}")
    return value


def count(cell: str) -> int:
    """Return a number of goals or shots. Brackets beside it hold a shoot-out's goals."""
    value = (
        float(cell) if cell.isdecimal() else number(re.sub(r"(?<=\d) ?\(\d+\)$|^\(\d+\)(?= ?\d)", "", cell))
    )
    if not 0 <= value <= MAX_GOALS or value != int(value):
        raise ValueError(f"must be a whole number from 0 to {MAX_GOALS}")
    return int(value)


def flag(cell: str) -> bool:
    if word(cell) not in FLAGS and word(cell) != "x":
        raise ValueError("must be yes or no")
    return FLAGS.get(word(cell), True)


def side(cell: str) -> str | None:
    """Return home or away, if the cell says either."""
    return SIDES.get(word(cell))
