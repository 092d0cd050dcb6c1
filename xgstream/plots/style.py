"""The look that every plot shares. Nothing here touches rcParams or needs a display."""

import functools
import io
import os
import re
import unicodedata
from pathlib import Path
from typing import Any

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from xgstream import storage
from xgstream.errors import InputError

# Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
HOME, AWAY = PALETTE[:2]
DRAW = "#7B828A"
INK, MUTED, RULE, GRID = "#1C2127", "#5C6570", "#B4BAC1", "#E8EAED"
BAND_ALPHA = 0.18
FORMATS = (".png", ".svg", ".pdf")

_DPI = 150
_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


class _Figure(Figure):
    """Shows itself in a notebook, though pyplot has never heard of it."""

    def _repr_png_(self) -> bytes:
        return _render(self, ".png", dpi=100)


def figure(size: tuple[float, float]) -> Figure:
    """Return an empty figure, with its size in inches."""
    return _Figure(figsize=size, facecolor="white", layout="constrained")


def axes(ax: Axes | None = None, size: tuple[float, float] = (8, 4.5)) -> Axes:
    """Return the axes in our style, or new ones on a figure of this size."""
    ax = figure(size).add_subplot() if ax is None else ax
    ax.set_facecolor("white")
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(RULE)
    ax.tick_params(color=RULE, labelcolor=MUTED, labelsize=9)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color=GRID, linewidth=0.8)
    ax.set_axisbelow(True)
    for label in (ax.xaxis.label, ax.yaxis.label):
        label.set(color=MUTED, fontsize=9)
    return ax


def title(ax: Axes, heading: str, note: str = "") -> None:
    """Head a plot, with a quieter line below that says how to read it."""
    pad = 12 + 11 * len(note.splitlines())
    ax.set_title(heading, loc="left", color=INK, fontsize=12, fontweight="bold", pad=pad)
    if note:
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
        ax.annotate(note, (0, 1), (0, 7), color=MUTED, fontsize=8.5, **place)


def shorten(text: str, width: int) -> str:
    """Return text on one line of at most `width` letters, where an East Asian one counts twice."""
    text, used = _INVISIBLE.sub(" ", text).strip(), 0
    for at, letter in enumerate(text):
        used += 2 if unicodedata.east_asian_width(letter) in "WF" else 1
        if used > width:
            return text[: at - 1].rstrip() + "…"
    return text


def safe(text: str, width: int = 32) -> str:
    """Return users' text so that it is drawn as it is written, never as mathematics, and fits."""
    return shorten(text, width).replace("$", r"\$")


def cover_scripts(artist: Artist) -> None:
    """Lend all text in a figure or axes the installed fonts that have the letters its own font lacks."""
    for text in artist.findobj(Text):
        if not text.get_text().isascii():
            own = font_manager.findfont(text.get_fontproperties())
            lent = (_family_with(letter, str(own)) for letter in text.get_text())
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *filter(None, lent)])))


@functools.cache
def _letters(font: str) -> frozenset[int]:
    return frozenset(FT2Font(font).get_charmap()) if os.path.exists(font) else frozenset()


@functools.cache
def _family_with(letter: str, own: str) -> str | None:
    if letter.isspace() or ord(letter) in _letters(own):
        return None
    fonts = sorted(font_manager.fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name))
    real = (font for font in fonts if not font.name.startswith("Last Resort"))  # that one only has boxes
    return next((font.name for font in real if ord(letter) in _letters(font.fname)), None)


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuse a path that `save` could not write to."""
    path = Path(path)
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf")
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: the folder {path.parent} cannot be written to")


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure as PNG, SVG or PDF, by the path's suffix."""
    check_destination(path)
    storage.write_atomically(path, _render(figure, Path(path).suffix.lower(), _DPI))


def _render(figure: Figure, suffix: str, dpi: int) -> bytes:
    cover_scripts(figure)
    buffer = io.BytesIO()
    figure.savefig(buffer, format=suffix[1:], dpi=dpi)
    return buffer.getvalue()
