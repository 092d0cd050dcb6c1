"""The time axis of a match: its periods end to end, each with the stoppage time that was played."""

import itertools
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from xgstream.events import PERIOD_ENDS, PERIOD_STARTS, SHOOT_OUT, End, Shot
from xgstream.history import MatchHistory
from xgstream.match.clock import Moment, whistle
from xgstream.match.live import Step
from xgstream.numerics.jit import Floats
from xgstream.plots.themes import theme_of

_ROOM = 0.75  # minutes after a period's last event, so that its step can be seen
_KICK_WIDTH = 3.5  # of each kick in a shoot-out, in minutes
_BREAKS = {2: "HT", 3: "90", 4: "105"}


class TimeAxis:
    """Places moments on an axis that runs to the end of `last_period`, if the match gets that far."""

    def __init__(self, history: MatchHistory, last_period: int) -> None:
        state = history.state
        self.ends = {period: PERIOD_ENDS[period] for period in (1, 2)}
        for event, _ in history.steps:
            period, minute = getattr(event, "period", 1), getattr(event, "minute", 0.0)
            if 2 < period <= min(last_period, 4):
                self.ends = PERIOD_ENDS | self.ends
            if period in self.ends:
                self.ends[period] = max(self.ends[period], minute + _ROOM)
        for half in range(state.now.period, 3) if not state.end else ():  # expect the usual stoppage time
            self.ends[half] = max(self.ends[half], whistle(state.rates.expectation.stoppage, half, 0.5))
        self._kicks = sum(map(_is_kick, history.steps)) if last_period == SHOOT_OUT else 0
        self._whistle = self.x(SHOOT_OUT, 0.0)
        self.length = self._whistle + _KICK_WIDTH * (self._kicks + 1) * bool(self._kicks)

    def x(self, period: int, minute: float) -> float:
        """Return the minutes played by a moment. Periods that are not shown are at the final whistle."""
        before = sum(end - PERIOD_STARTS[earlier] for earlier, end in self.ends.items() if earlier < period)
        return before + (minute - PERIOD_STARTS[period] if period in self.ends else 0.0)

    def places(self, steps: Sequence[Step]) -> Floats:
        """Return where each step lies. The kicks of a shoot-out are evenly spaced."""
        xs = np.array([self.x(update.period, update.minute) for _, update in steps])
        if self._kicks:
            xs += _KICK_WIDTH * np.cumsum(list(map(_is_kick, steps)))
        if isinstance(end := steps[-1].event, End) and not end.abandoned:
            xs[-1] = self.length
        return xs

    def moments(self, every: float) -> list[Moment]:
        """Return a moment every so many minutes, through each period."""
        grids = (
            [Moment(period, minute) for minute in np.arange(PERIOD_STARTS[period], end, every).tolist()]
            for period, end in sorted(self.ends.items())
        )
        return list(itertools.chain(*grids))

    def draw(self, ax: Axes) -> None:
        theme = theme_of(ax)
        ticks = {self.x(1 + (minute > 45), minute): str(minute) for minute in (0, 15, 30, 60, 75)}
        for period, end in self.ends.items():
            stoppage = self.x(period, PERIOD_ENDS[period]), self.x(period, end)
            ax.axvspan(*stoppage, color=theme.shade, linewidth=0, zorder=0)
            if period in _BREAKS:
                start = self.x(period, PERIOD_STARTS[period])
                ax.axvline(start, color=theme.rule, linewidth=0.7, zorder=1)
                ticks[start] = _BREAKS[period]
        if self._kicks:
            ax.axvline(self._whistle, color=theme.rule, linewidth=0.7, zorder=1)
            ticks[(self._whistle + self.length) / 2] = "Pens"
        final = max(self.ends)
        ticks[self.x(final, PERIOD_ENDS[final])] = f"{PERIOD_ENDS[final]:.0f}"
        ax.set_xticks(*zip(*sorted(ticks.items()), strict=True))
        ax.set_xlim(0, self.length)
        ax.set_xlabel("Minute", loc="left")


def _is_kick(step: Step) -> bool:
    return isinstance(step.event, Shot) and step.event.period == SHOOT_OUT
