"""The time axis of a match: its periods end to end, each with the stoppage time that was played."""

from matplotlib.axes import Axes

from xgstream.events import PERIOD_ENDS, PERIOD_STARTS, SHOOT_OUT
from xgstream.match.clock import Moment, whistle
from xgstream.plots.style import RULE
from xgstream.timeline import Timeline

_ROOM = 0.75  # minutes after a period's last event, so that its step can be seen
_BREAKS = {2: "HT", 3: "90", 4: "105"}
_STOPPAGE_SHADE = "#F3F4F6"


class TimeAxis:
    def __init__(self, timeline: Timeline, *, extra_time: bool = True) -> None:
        state = timeline.state
        self.ends = {period: PERIOD_ENDS[period] for period in (1, 2)}
        for event, _ in timeline.steps:
            period, minute = getattr(event, "period", 1), getattr(event, "minute", 0.0)
            if period in (3, 4) and extra_time:
                self.ends = PERIOD_ENDS | self.ends
            if period in self.ends:
                self.ends[period] = max(self.ends[period], minute + _ROOM)
        self.stopped = not state.end or state.end.abandoned  # before the final whistle
        for half in range(state.now.period, 3) if not state.end else ():  # expect the usual stoppage time
            self.ends[half] = max(self.ends[half], whistle(state.rates.expectation.stoppage, half, 0.5))
        self.length = self.x(SHOOT_OUT, 0.0)
        self.now = self.x(*state.now) if self.stopped else self.length

    def x(self, period: int, minute: float) -> float:
        """Return the minutes played by a moment. Periods that are not shown are at the far end."""
        before = sum(end - PERIOD_STARTS[earlier] for earlier, end in self.ends.items() if earlier < period)
        return before + (minute - PERIOD_STARTS[period] if period in self.ends else 0.0)

    def last(self, period: int) -> Moment:
        return Moment(period, self.ends[period])

    def draw(self, ax: Axes) -> None:
        ticks = {self.x(1 + (minute > 45), minute): str(minute) for minute in (0, 15, 30, 60, 75)}
        for period, end in self.ends.items():
            ax.axvspan(
                self.x(period, PERIOD_ENDS[period]),
                self.x(period, end),
                color=_STOPPAGE_SHADE,
                lw=0,
                zorder=0,
            )
            if period in _BREAKS:
                start = self.x(period, PERIOD_STARTS[period])
                ax.axvline(start, color=RULE, linewidth=0.7, zorder=1)
                ticks[start] = _BREAKS[period]
        final = max(self.ends)
        ticks[self.x(final, PERIOD_ENDS[final])] = f"{PERIOD_ENDS[final]:.0f}"
        ax.set_xticks(*zip(*sorted(ticks.items()), strict=True))
        ax.set_xlim(0, self.length)
        ax.set_xlabel("Minute", loc="left")
