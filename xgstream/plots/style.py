"""The look that every plot shares. Nothing here touches rcParams or needs a display."""

import dataclasses
import functools
import io
import os
import re
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from xgstream.errors import InputError, notify
from xgstream.plots.themes import LIGHT, Theme, theme_of
from xgstream.storage import files

# Okabe and Ito's colours, which stay apart in every common kind of colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
INK, MUTED, RULE = LIGHT.ink, LIGHT.muted, LIGHT.rule  # for the plots that have no dark theme
BAND_ALPHA = 0.18
FORMATS = (".png", ".svg", ".pdf")
DPI = 150

_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufffe\uffff]+")


class _Figure(Figure):
    """A figure that shows itself in a notebook without going through pyplot."""

    def _repr_png_(self) -> bytes:
        return render(self, dpi=100)


def figure(size: tuple[float, float], theme: Theme = LIGHT) -> Figure:
    """Return an empty figure, with its size in inches."""
    return _Figure(figsize=size, facecolor=theme.paper, layout="constrained")


def axes(ax: Axes | None = None, size: tuple[float, float] = (8, 4.5), theme: Theme = LIGHT) -> Axes:
    """Return the axes in our style, or new ones on a figure of this size."""
    ax = figure(size, theme).add_subplot() if ax is None else ax
    ax.set_facecolor(theme.paper)
    if theme is not LIGHT:  # titles and labels lie outside the axes
        ax.figure.set_facecolor(theme.paper)
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(theme.rule)
    ax.tick_params(color=theme.rule, labelcolor=theme.muted, labelsize=9)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color=theme.grid, linewidth=0.8)
    ax.set_axisbelow(True)
    for label in (ax.xaxis.label, ax.yaxis.label):
        label.set(color=theme.muted, fontsize=9)
    return ax


def title(ax: Axes, heading: str, note: str = "") -> None:
    """Head a plot, with a quieter line below that says how to read it, in place of any it had."""
    for old in [text for text in ax.texts if text.get_gid() == "note"]:
        old.remove()
    theme, pad = theme_of(ax), 12 + 11 * len(note.splitlines())
    ax.set_title(heading, loc="left", color=theme.ink, fontsize=12, fontweight="bold", pad=pad)
    if note:
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
        ax.annotate(note, (0, 1), (0, 7), color=theme.muted, fontsize=8.5, gid="note", **place)


def key(ax: Axes, handles: Sequence[Artist]) -> None:
    """Put a legend in one row, under the right-hand end of the x axis."""
    ax.legend(
        handles=handles,
        loc="upper right",
        bbox_to_anchor=(1, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -20 / 72, ax.figure.dpi_scale_trans),
        borderaxespad=0,
        borderpad=0,
        ncols=len(handles),
        frameon=False,
        fontsize=8.5,
        labelcolor=theme_of(ax).muted,
        handlelength=1.4,
        handletextpad=0.3,
        columnspacing=0.8,
    )


def footer(page: Figure, text: str, theme: Theme) -> None:
    """Write a note along the foot of a page, and sign it."""
    width, height = page.get_size_inches()
    page.text(0.25 / width, 0.14 / height, text, size=8, color=theme.muted)
    page.text(
        1 - 0.25 / width, 0.14 / height, "xgstream", size=8, color=theme.muted, weight="bold", ha="right"
    )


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
    text = shorten(text, width).replace("$", r"\$")
    if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text):
        # Without these marks, right-to-left text would reorder the numbers beside it.
        return f"\N{LEFT-TO-RIGHT MARK}{text}\N{LEFT-TO-RIGHT MARK}"
    return text


def cover_scripts(artist: Artist) -> None:
    """Give each text in a figure or axes fallback fonts, for the letters that its own font lacks."""
    for text in artist.findobj(Text):
        if lent := [family for family in map(_family_with, _lacking(text)) if family]:
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *lent])))


def _lacking(text: Text) -> list[str]:
    if text.get_text().isascii():
        return []
    own = _letters(str(font_manager.findfont(text.get_fontproperties())))
    return [letter for letter in text.get_text() if not letter.isspace() and ord(letter) not in own]


@functools.cache
def _letters(font: str) -> frozenset[int]:
    try:
        face = FT2Font(font)
    except (OSError, RuntimeError):
        return frozenset()
    return frozenset(face.get_charmap() if face.scalable else ())


@functools.cache
def _installed_fonts() -> list[str]:
    """Look afresh, since matplotlib's own list misses what was installed after its first run."""
    fonts = (font for font in font_manager.findSystemFonts() if "LastResort" not in font)  # all boxes
    return sorted(fonts, key=lambda font: ("Sans" not in font, "Regular" not in font, font))


@functools.cache
def _family_with(letter: str) -> str | None:
    font = next((font for font in _installed_fonts() if ord(letter) in _letters(font)), None)
    return font and _register(font)


@functools.cache
def _register(font: str) -> str:
    """Return the font's family. It stands in for its own bold, which many scripts' fonts lack."""
    entry = font_manager.ttfFontProperty(FT2Font(font))
    font_manager.fontManager.ttflist += [dataclasses.replace(entry, weight=weight) for weight in (400, 700)]
    return entry.name


def check_destination(path: str | os.PathLike[str], formats: Sequence[str] = FORMATS) -> None:
    """Refuse a path that cannot be written to, or whose suffix is not one of the formats."""
    path = Path(path)
    if path.suffix.lower() not in formats:
        raise InputError(f"{path}: a plot's name must end in {', '.join(formats[:-1])} or {formats[-1]}")
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: the folder {path.parent} cannot be written to")


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure as PNG, SVG or PDF, by the path's suffix."""
    check_destination(path)
    files.write_atomically(path, render(figure, Path(path).suffix.lower()))


def render(figure: Figure, suffix: str = ".png", dpi: int = DPI) -> bytes:
    """Return a figure as the bytes of a file."""
    buffer = io.BytesIO()
    with reporting_missing_letters(figure):
        figure.savefig(buffer, format=suffix[1:], dpi=dpi)
    return buffer.getvalue()


@contextmanager
def reporting_missing_letters(figure: Figure) -> Iterator[None]:
    """Give one notice of the letters that no font has, in place of matplotlib's warning for each."""
    cover_scripts(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield
    lacking = dict.fromkeys(letter for text in figure.findobj(Text) for letter in _lacking(text))
    if boxes := "".join(letter for letter in lacking if not _family_with(letter)):
        notify(f"no installed font has {boxes[:12]!r}, so the plot shows boxes: install a Noto font")
