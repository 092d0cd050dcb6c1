"""A match over time: scoring curves, the xG race and result probabilities."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import ScaledTranslation
from msgspec.structs import astuple

from xgstream import captions
from xgstream.events import PERIOD_STARTS, SIDES, End, Side
from xgstream.match.clock import FULL_TIME, Moment
from xgstream.match.cumulative import carried_on
from xgstream.numerics.jit import Floats
from xgstream.plots import marks, style
from xgstream.plots.axis import TimeAxis
from xgstream.plots.labels import Labels, LineEnd
from xgstream.timeline import Timeline
from xgstream.updates import Band

_GRID_MINUTES = 0.5
_FAINT = 0.11  # for wide bands that overlap


def scoring_curves(timeline: Timeline, ax: Axes | None = None) -> Axes:
    """Draw each team's goals plus its cumulative scoring probability, and mid-match their forecast."""
    ax, axis = style.axes(ax), TimeAxis(timeline)
    labels, last, ends = Labels(ax), timeline.updates[-1], []
    fan = _fan(timeline, axis)
    for side in SIDES:
        team, color = getattr(last, side), marks.COLORS[side]
        height = _draw_steps(ax, timeline, axis, side, "shifted")
        detail = f"{team.goals} goal{'s' * (team.goals != 1)}"
        if fan:
            bands = np.array(
                [astuple(carried_on(team, chances[SIDES.index(side)])) for chances in fan.values()]
            )
            _draw_band(ax, np.array(list(fan)), bands, color, _FAINT, linestyle=(0, (3, 2)), linewidth=1.4)
            height, detail = bands[-1, 0], f"{captions.percent(team.scores_again.mean)} to score"
        ends.append(LineEnd(height, team.team, detail, color))
    for play, update in marks.incidents(timeline):
        place = axis.x(play.period, play.minute), getattr(update, play.team).shifted.mean
        marks.mark(ax, play, *place)
        labels.mark(*place, marks.describe(play), marks.COLORS[play.team])
    labels.ends(ends)

    top = max(timeline.state.reading.course.goals) + 1
    ax.set_ylim(-0.02 * top, 1.03 * top)
    ax.yaxis.set_major_locator(MaxNLocator(integer=top > 1, steps=[1, 2, 5, 10], nbins=7))
    note = "Goals, plus the chance that a shot since the last one would have gone in"
    _finish(ax, timeline, axis, "Cumulative scoring probability", note + "; dashed is forecast" * bool(fan))
    return ax


def xg_race(timeline: Timeline, ax: Axes | None = None) -> Axes:
    """Draw each team's expected goals as they add up."""
    ax, axis = style.axes(ax), TimeAxis(timeline)
    teams, ends = [getattr(timeline.updates[-1], side) for side in SIDES], []
    for side, team in zip(SIDES, teams, strict=True):
        height = _draw_steps(ax, timeline, axis, side, "xg")
        detail = "not known" if _is_untimed(timeline) else captions.goals_band(team.xg)
        ends.append(LineEnd(height, team.team, detail, marks.COLORS[side]))
    for play, update in marks.incidents(timeline):
        marks.mark(ax, play, axis.x(play.period, play.minute), getattr(update, play.team).xg.mean)
    Labels(ax).ends(ends)

    top = max(1.0, *(getattr(update, side).xg.high for update in timeline for side in SIDES))
    ax.set_ylim(-0.02 * top, 1.05 * top)
    _finish(ax, timeline, axis, "xG race", "Expected goals so far, with 95% credible bands")
    return ax


def result_probabilities(timeline: Timeline, ax: Axes | None = None) -> Axes:
    """Draw the chances of a home win, a draw and an away win after normal time."""
    ax, axis = style.axes(ax), TimeAxis(timeline, extra_time=False)
    xs, results = _results(timeline, axis)
    match, ends = timeline.match, []
    outcomes = ((match.home, style.HOME), ("Draw", style.DRAW), (match.away, style.AWAY))
    for bands, (name, color) in zip(results, outcomes, strict=True):
        _draw_band(ax, xs, bands, color, _FAINT, label=style.safe(name), marker="" if xs[-1] else "o")
        detail = f"{captions.percent(bands[0, 0])} at kick-off"
        if axis.stopped and timeline.state.now.period <= 2:
            detail = captions.percent_band(Band(*bands[-1]))
        ends.append(LineEnd(bands[-1, 0], name, detail, color))
    for play, update in marks.incidents(timeline):
        if play.period <= 2:
            marks.mark(ax, play, axis.x(play.period, play.minute), getattr(update.result, play.team).mean)
    Labels(ax).ends(ends)

    ax.set_ylim(-0.02, 1.02)
    ax.set_yticks(np.linspace(0, 1, 5))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    _finish(ax, timeline, axis, "Result probabilities", "After normal time, with 95% credible bands")
    return ax


def _is_untimed(timeline: Timeline) -> bool:
    """Whether the source gives only the final score, so that there is no course to draw."""
    state = timeline.state
    return bool(state.end and state.end.score) and not state.reading.plays


def _draw_band(
    ax: Axes, xs: Floats, bands: Floats, color: str, alpha: float = style.BAND_ALPHA, **line: Any
) -> None:
    ax.fill_between(xs, bands[:, 1], bands[:, 2], color=color, alpha=alpha, linewidth=0)
    ax.plot(
        xs,
        bands[:, 0],
        **{"color": color, "linewidth": 1.8, "solid_capstyle": "butt", "clip_on": False, **line},
    )


def _draw_steps(ax: Axes, timeline: Timeline, axis: TimeAxis, side: Side, field: str) -> float:
    """Draw a band that moves only at events, and return its last height.

    The end is left out: the goals of a stated score have no time.
    """
    if _is_untimed(timeline):
        return 0.0
    updates = [update for event, update in timeline.steps if not isinstance(event, End)]
    xs = [*(axis.x(update.period, update.minute) for update in updates), axis.now]
    bands = np.array([astuple(getattr(getattr(update, side), field)) for update in updates])
    name = style.safe(getattr(timeline.match, side))
    _draw_band(ax, np.repeat(xs, 2)[1:-1], np.repeat(bands, 2, axis=0), marks.COLORS[side], label=name)
    return bands[-1, 0]


def _fan(timeline: Timeline, axis: TimeAxis) -> dict[float, tuple[Band, Band]]:
    """Return each side's chance of scoring by later places on the axis, while normal time lasts."""
    state = timeline.state
    if state.end or state.now.period > 2:
        return {}
    later = [Moment(1 + (minute > 45), minute) for minute in range(1, 90)]
    fan = {axis.now: (Band(0.0, 0.0, 0.0),) * 2}
    fan |= {axis.x(*moment): state.scoring_by(moment.minute) for moment in later if moment > state.now}
    return fan | {axis.length: state.scoring_by(FULL_TIME.minute)}


def _results(timeline: Timeline, axis: TimeAxis) -> tuple[Floats, Floats]:
    """Return places on the axis, and the result's bands there by outcome, place and mean, low or high."""
    state, first = timeline.state, timeline.updates[0].result
    xs, results = [0.0], [first]
    if not _is_untimed(timeline):
        plays = {Moment(play.period, play.minute) for play in state.reading.plays if play.period <= 2}
        just_after = {Moment(period, math.nextafter(minute, math.inf)) for period, minute in plays}
        moments = {*plays, *just_after, axis.last(1), axis.last(2)}
        for period in (1, 2):
            grid = np.arange(PERIOD_STARTS[period], axis.ends[period], _GRID_MINUTES)
            moments |= {Moment(period, minute) for minute in grid.tolist()}
        shown = sorted(moment for moment in moments if not axis.stopped or moment <= state.now)
        xs = [*(axis.x(*moment) for moment in shown), axis.now]
        results = [*(it.result for it in state.forecasts_at(shown)), timeline.updates[-1].result]
    bands = [[astuple(band) for band in astuple(result)] for result in results]
    return np.array(xs), np.swapaxes(bands, 0, 1)


def _score_note(timeline: Timeline) -> str:
    """Say so if the stated score is not the one that the curves arrive at."""
    state = timeline.state
    counted, stated = ("{}–{}".format(*goals) for goals in (state.reading.course.goals, state.goals))
    if _is_untimed(timeline):
        return f"The source states the score, {stated}, but has no shots or times of goals"
    if counted == stated:
        return ""
    return f"The events add up to {counted}, but the stated score is {stated}"


def _finish(ax: Axes, timeline: Timeline, axis: TimeAxis, heading: str, note: str) -> None:
    axis.draw(ax)
    if axis.now < axis.length:
        ax.axvline(axis.now, color=style.MUTED, linewidth=0.9, linestyle=":", zorder=1)
    style.title(ax, heading, f"{note}\n{_score_note(timeline)}".strip())
    if handles := marks.legend_handles(timeline):
        ax.legend(
            handles=handles,
            loc="upper right",
            bbox_to_anchor=(1, 0),
            borderaxespad=0,
            borderpad=0,
            ncols=3,
            frameon=False,
            fontsize=8.5,
            labelcolor=style.MUTED,
            handletextpad=0.1,
            columnspacing=0.8,
            bbox_transform=ax.transAxes + ScaledTranslation(0, -20 / 72, ax.figure.dpi_scale_trans),
        )
    style.cover_scripts(ax)
