"""Lines with bands over the time of a match: the drawing that all its curves share."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from msgspec.structs import astuple

from xgstream.events import SIDES, Clock, LiveOdds, Play, Side, is_goal
from xgstream.numerics.jit import Floats
from xgstream.plots import marks, style
from xgstream.plots.axis import TimeAxis
from xgstream.plots.labels import EndLabel, Labels, LineEnd
from xgstream.plots.scene import Panel, Scene
from xgstream.updates import Band

FAINT = 0.11  # the opacity of wide bands that overlap


class Chart(Panel):
    """Add its lines and marks, and then `finish` it. Its axis runs to the end of `last_period`."""

    def __init__(self, scene: Scene, ax: Axes | None, last_period: int) -> None:
        super().__init__(style.axes(ax, theme=scene.theme))
        self.scene, self.axis = scene, TimeAxis(scene.history, last_period)
        self.xs = self.axis.places(scene.steps)
        if scene.only_result:  # all that can be drawn is the forecast at kick-off
            self.xs[:] = 0
        self._labels = Labels(self.ax)
        self._incidents = list(marks.incidents(scene, last_period))

    def line(
        self, name: str, colour: str, bands: Sequence[Band], detail: Callable[[int], str], alpha: float
    ) -> EndLabel:
        """Draw a band for each of the scene's steps. `detail` gives the words at the line's end for a step.

        The line slopes from one clock event to the next, and jumps at any other event.
        """
        values = np.array([astuple(band) for band in bands])
        slopes = [isinstance(event, Clock) and not event.score for event, _ in self.scene.steps]
        arrivals = np.where(np.array(slopes)[:, None], values, np.r_[values[:1], values[:-1]])
        xs, points = np.repeat(self.xs, 2), np.stack([arrivals, values], 1).reshape(-1, 3)
        band = self.ax.fill_between(xs, points[:, 1], points[:, 2], color=colour, alpha=alpha, linewidth=0)
        (line,) = self.ax.plot(xs, points[:, 0], color=colour, linewidth=1.8, label=style.safe(name))
        line.set(solid_capstyle="butt", clip_on=False, marker="" if xs[-1] else "o")
        label = self._labels.end(LineEnd(values[-1, 0], name, detail(len(values) - 1), colour))

        def show(step: int) -> None:
            so_far = slice(2 * step + 2)
            line.set_data(xs[so_far], points[so_far, 0])
            band.set_data(xs[so_far], points[so_far, 1], points[so_far, 2])
            label.move(values[step, 0], detail(step))
            self._labels.spread_ends()

        self.moves(show, band, line, *label)
        return label

    def forecast(self, xs: Floats, bands: Sequence[Band], colour: str) -> None:
        """Draw a dashed line and its band, onwards from the last step."""
        mean, low, high = np.array([astuple(band) for band in bands]).T
        band = self.ax.fill_between(xs, low, high, color=colour, alpha=FAINT, linewidth=0)
        (line,) = self.ax.plot(xs, mean, color=colour, linestyle=(0, (3, 2)), linewidth=1.4)
        self.appears(len(self.xs) - 1, band, line)

    def mark_incidents(
        self, bands: dict[Side, list[Band]], *, named: bool = False, odds: bool = False
    ) -> None:
        """Mark each goal, missed penalty and red card on its team's line, with a key.

        `odds` also marks, along the top, each moment at which the market's prices were taken in.
        """
        kinds, theme = {incident.kind for incident in self._incidents}, self.scene.theme
        for step, (event, _) in enumerate(self.scene.steps):
            if odds and isinstance(event, LiveOdds):
                kinds.add(marks.ODDS)
                tick = marks.marker(marks.ODDS, theme.muted, theme, self.xs[step], 1.02)
                self.appears(step, self.ax.add_line(tick))
        for incident in self._incidents:
            side = incident.play.team
            place = self.xs[incident.step], bands[side][incident.step].mean
            colour = self.scene.colours[side]
            mark = marks.marker(incident.kind, colour, theme, *place)
            self.appears(incident.step, self.ax.add_line(mark))
            if named:
                self.appears(incident.step, self._labels.mark(*place, marks.describe(incident), colour))
        if kinds:
            style.key(self.ax, marks.key(kinds, theme))

    def finish(self, heading: str, *notes: str) -> None:
        self.axis.draw(self.ax)
        if 0 < self.xs[-1] < self.axis.length:
            now = self.ax.axvline(self.xs[-1], color=self.scene.theme.muted, lw=0.9, linestyle=":", zorder=1)
            self.appears(len(self.xs) - 1, now)
        style.title(self.ax, heading, "\n".join(filter(None, (*notes, score_note(self.scene)))))
        style.cover_scripts(self.ax)


def score_note(scene: Scene) -> str:
    """Say so if the stated score is not the one that the marked goals add up to."""
    stated = f"{scene.last.home.goals}–{scene.last.away.goals}"
    if scene.only_result:
        return f"The source states the score, {stated}, but has no shots or times of goals"
    scorers = [event.team for event, _ in scene.steps if isinstance(event, Play) and is_goal(event)]
    counted = "–".join(str(scorers.count(side)) for side in SIDES)
    return f"The events add up to {counted}, but the stated score is {stated}" * (counted != stated)
