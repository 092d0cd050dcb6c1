"""Labels that keep out of each other's way."""

import textwrap
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox
from scipy.optimize import isotonic_regression

from xgstream.plots.style import safe, shorten
from xgstream.plots.themes import theme_of

_LINE_HEIGHT = 13.5  # points
_NAME_WIDTH = 18  # letters on each of two lines
_CLEARANCE = 6.0  # points between a mark's centre and its label


class LineEnd(NamedTuple):
    y: float
    name: str
    detail: str
    color: str


class EndLabel(NamedTuple):
    """A line's name, with its present value below it."""

    name: Annotation
    detail: Annotation

    def move(self, y: float, detail: str) -> None:
        self.name.xy = self.detail.xy = (1, y)
        self.detail.set_text(detail)


class Labels(Artist):
    """Places its labels just before they are drawn, as only then is the size of the axes known."""

    zorder = -1

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax, self._theme = ax, theme_of(ax)
        self._marks: list[Annotation] = []
        self._ends: list[EndLabel] = []
        self.set_in_layout(False)
        ax.add_artist(self)

    def mark(self, x: float, y: float, text: str, color: str) -> Annotation:
        """Label a point. Where there is no room at all, the label is left out."""
        paper = {"boxstyle": "round,pad=0.1", "fc": self._theme.paper, "ec": "none", "alpha": 0.75}
        label = self._annotate(text, (x, y), color=color, fontsize=8, va="bottom", bbox=paper, zorder=4)
        label.set_in_layout(False)
        self._marks.append(label)
        return label

    def end(self, end: LineEnd) -> EndLabel:
        """Name a line at the right-hand edge."""
        place: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "annotation_clip": False}
        lines = textwrap.wrap(shorten(end.name, 2 * _NAME_WIDTH), _NAME_WIDTH, max_lines=2, placeholder="…")
        name, point = "\n".join(map(safe, lines)), (1, end.y)
        label = EndLabel(
            self._annotate(name, point, color=end.color, fontsize=9.5, weight="bold", va="bottom", **place),
            self._annotate(end.detail, point, color=self._theme.muted, fontsize=8.5, va="top", **place),
        )
        self._ends.append(label)
        return label

    def _annotate(self, text: str, point: tuple[float, float], **style: Any) -> Annotation:
        return self._ax.annotate(text, point, (8, 0), textcoords="offset points", **style)

    def draw(self, renderer: RendererBase) -> None:
        self.spread_ends()
        self._place_marks(renderer, self._ax.figure.dpi / 72)

    def spread_ends(self) -> None:
        """Move the lines' names to the nearest heights that are in order and a label apart."""
        if not self._ends:
            return
        upwards = sorted(self._ends, key=lambda end: -end.name.xy[1])[::-1]  # of equals, the first on top
        point = self._ax.figure.dpi / 72
        wanted = self._ax.transData.transform([end.name.xy for end in upwards])[:, 1] / point
        above = _LINE_HEIGHT * np.array([1 + end.name.get_text().count("\n") for end in upwards])
        stack = np.cumsum([0, *(above[:-1] + _LINE_HEIGHT)])
        bottom, top = self._ax.bbox.intervaly / point + (_LINE_HEIGHT / 2, _LINE_HEIGHT / 2 - above[-1])
        heights = np.clip(isotonic_regression(wanted - stack).x, bottom, top - stack[-1]) + stack
        for (name, detail), shift in zip(upwards, heights - wanted, strict=True):
            name.xyann, detail.xyann = (8, shift - 1), (8, shift - 2)

    def _place_marks(self, renderer: RendererBase, point: float) -> None:
        ax, gap = self._ax, _CLEARANCE * point
        anchors = [ax.transData.transform(label.xy) for label in self._marks]
        taken = [Bbox([anchor - 0.7 * gap, anchor + 0.7 * gap]) for anchor in anchors]
        ink = np.vstack([np.empty((0, 2)), *(_along(line, point) for line in ax.lines if line.zorder >= 2)])
        for label, (x, y) in zip(self._marks, anchors, strict=True):
            label.set_visible(True)
            width, height = label.get_window_extent(renderer).size
            # Above and to the left comes first, since that side of a rising curve is empty.
            boxes = [
                Bbox.from_bounds(x + across, y + up, width, height)
                for up in (0.4 * gap, gap, -height / 2, -height - gap, gap + height, -2 * height - gap)
                for across in (-width - gap, gap, -width / 2)
            ]
            free = [
                box
                for box in boxes
                if _within(box, ax.bbox) and not box.padded(point / 4).count_overlaps(taken)
            ]
            label.set_visible(bool(free))
            if free:
                best = min(
                    free, key=lambda box: box.count_contains(ink) + abs(box.y0 + height / 2 - y) / point
                )
                label.xyann = (best.x0 - x) / point, (best.y0 - y) / point
                taken.append(best)


def _within(box: Bbox, outer: Bbox) -> bool:
    return outer.contains(*box.min) and outer.contains(*box.max)


def _along(line: Line2D, spacing: float) -> np.ndarray:
    """Return evenly spaced pixels along a line."""
    corners = line.get_transform().transform_path(line.get_path()).vertices
    xs, ys = np.transpose(corners)
    lengths = np.hypot(np.diff(xs, prepend=xs[0]), np.diff(ys, prepend=ys[0])).cumsum()
    steps = np.arange(0, lengths[-1], spacing)
    return np.column_stack([np.interp(steps, lengths, xs), np.interp(steps, lengths, ys)])
