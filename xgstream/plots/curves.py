"""A match over time: scoring curves, the xG race, and the chances of each result and of winning the tie."""

from collections.abc import Callable
from functools import partial
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from xgstream import captions
from xgstream.errors import InputError
from xgstream.events import SHOOT_OUT, SIDES, Side
from xgstream.history import MatchHistory
from xgstream.match.clock import FULL_TIME, Moment
from xgstream.match.cumulative import carried_on
from xgstream.plots import style
from xgstream.plots.chart import FAINT, Chart
from xgstream.plots.scene import Look, Scene
from xgstream.updates import Band, TeamUpdate

_NORMAL_TIME, _EXTRA_TIME = 2, 4  # their last periods


def scoring_curves(timeline: MatchHistory, ax: Axes | None = None, **look: Unpack[Look]) -> Axes:
    """Draw each team's goals plus its cumulative scoring probability, and mid-match their forecast."""
    return scoring_chart(Scene(timeline, **look), ax).ax


def xg_race(timeline: MatchHistory, ax: Axes | None = None, **look: Unpack[Look]) -> Axes:
    """Draw each team's expected goals as they add up."""
    return xg_chart(Scene(timeline, **look), ax).ax


def result_probabilities(timeline: MatchHistory, ax: Axes | None = None, **look: Unpack[Look]) -> Axes:
    """Draw the chances of a home win, a draw and an away win after normal time."""
    return result_chart(Scene(timeline, **look), ax).ax


def qualify_probabilities(timeline: MatchHistory, ax: Axes | None = None, **look: Unpack[Look]) -> Axes:
    """Draw each team's chance of winning a knockout tie, through extra time and each kick of a shoot-out."""
    scene = Scene(timeline, **look)
    if scene.steps[0].update.qualify is None:
        raise InputError(f"{timeline.match.title} is not a knockout match that must give a winner")
    return qualify_chart(scene, ax).ax


def scoring_chart(scene: Scene, ax: Axes | None) -> Chart:
    scene.require("minutes", "opponent", "outcomes")
    chart, known = Chart(scene, ax, _EXTRA_TIME), scene.last.shots_known
    fan, bands = _fan(chart), {}
    for side in SIDES:
        teams, colour = _while_timed(scene, side), scene.colours[side]
        bands[side] = [team.shifted if known else Band(*[team.goals] * 3) for team in teams]
        detail = partial(_goals_and_chance, teams, known)
        label = chart.line(teams[0].team, colour, bands[side], detail, style.BAND_ALPHA)
        if fan and known:
            ahead = [carried_on(teams[-1], chances[SIDES.index(side)]) for chances in fan.values()]
            chart.forecast(np.array(list(fan)), ahead, colour)
            chance = captions.percent(teams[-1].scores_again.mean)
            label.move(ahead[-1].mean, f"{chance} to score" + " again" * bool(teams[-1].goals))
    chart.mark_incidents(bands, named=True)

    top = int(max(band.mean for side in SIDES for band in bands[side])) + 1
    chart.ax.set_ylim(-0.02 * top, 1.03 * top)
    chart.ax.yaxis.set_major_locator(MaxNLocator(integer=top > 1 or not known, steps=[1, 2, 5, 10], nbins=7))
    if known:
        note = "Goals, plus the chance that a shot since the last one would have gone in"
        chart.finish("Cumulative scoring probability", note + "; dashed is forecast" * bool(fan))
    else:
        stated = [totals for event, _ in scene.steps if (totals := captions.stated_shots(event))]
        shots = f"It states {captions.pair(stated[-1])} in shots." if stated else ""
        chart.finish("Goals", f"The source lists no misses, so xG is unknown. {shots}".strip())
    return chart


def _goals_and_chance(teams: list[TeamUpdate], shots_known: bool, step: int) -> str:
    goals, chance = teams[step].goals, teams[step].scoring.mean
    return captions.count(goals, "goal") + f" + {chance:.2f}" * (shots_known and chance >= 0.005)


def xg_chart(scene: Scene, ax: Axes | None, *, named: bool = False) -> Chart:
    scene.require("minutes")
    chart, top = Chart(scene, ax, _EXTRA_TIME), 1.0
    if scene.last.shots_known:
        bands = {side: [team.xg for team in _while_timed(scene, side)] for side in SIDES}
        for side in scene.named_sides:
            detail = _describing(bands[side], captions.goals_band)
            chart.line(getattr(scene.match, side), scene.colours[side], bands[side], detail, style.BAND_ALPHA)
        chart.mark_incidents(bands, named=named)
        top = max(top, *(band.high for side in SIDES for band in bands[side]))
        note = "Expected goals so far, with 95% credible bands"
    else:
        chart.ax.set_yticks([])
        note = "Unknown, since the source lists no misses"
    chart.ax.set_ylim(-0.02 * top, 1.05 * top)
    chart.finish("xG race", note)
    return chart


def result_chart(scene: Scene, ax: Axes | None) -> Chart:
    chart = Chart(scene, ax, _NORMAL_TIME)
    results = [update.result for _, update in scene.steps]
    bands = {side: [getattr(result, side) for result in results] for side in SIDES}
    start = _draw_chances(chart, bands, draws=[result.draw for result in results])
    chart.finish("Result probabilities", f"After normal time. At kick-off: {start}")
    return chart


def qualify_chart(scene: Scene, ax: Axes | None) -> Chart:
    chart, chances = Chart(scene, ax, SHOOT_OUT), [scene.steps[0].update.qualify]
    for _, update in scene.steps[1:]:
        chances.append(update.qualify or chances[-1])
    start = _draw_chances(chart, {side: [getattr(both, side) for both in chances] for side in SIDES})
    chart.finish("Chance of winning the tie", f"At kick-off: {start}")
    return chart


def _draw_chances(chart: Chart, bands: dict[Side, list[Band]], draws: list[Band] | None = None) -> str:
    """Draw the sides' chances, and any of a draw between them. Return their values at kick-off, in words."""
    scene = chart.scene
    scene.require("minutes", "opponent", "outcomes")
    lines = [(getattr(scene.match, side), scene.colours[side], bands[side]) for side in SIDES]
    if draws:
        lines.insert(1, ("Draw", scene.theme.draw, draws))
    for name, colour, chances in lines:
        shown = chances[:1] * len(chances) if scene.only_result else chances
        chart.line(name, colour, shown, _describing(shown, captions.percent_band), FAINT)
    chart.mark_incidents(bands, odds=True)
    chart.ax.set_ylim(-0.02, 1.02)
    chart.ax.set_yticks(np.linspace(0, 1, 5))
    chart.ax.yaxis.set_major_formatter(PercentFormatter(1))
    return scene.chances_in_words([chances[0].mean for _, _, chances in lines])


def _describing(bands: list[Band], words: Callable[[Band], str]) -> Callable[[int], str]:
    return lambda step: words(bands[step])


def _while_timed(scene: Scene, side: Side) -> list[TeamUpdate]:
    """Return a side at each step. The end repeats the step before, as a final score's goals have no time."""
    last = scene.last_before_end
    return [getattr(scene.steps[min(step, last)].update, side) for step in range(len(scene.steps))]


def _fan(chart: Chart) -> dict[float, tuple[Band, Band]]:
    """Return each side's chance of scoring by later places on the axis, while normal time lasts."""
    state, axis = chart.scene.history.state, chart.axis
    if state.end or state.now.period > _NORMAL_TIME or chart.scene.last.status == "postponed":
        return {}
    later = [Moment(1 + (minute > 45), minute) for minute in range(1, 90)]
    fan = {chart.xs[-1]: (Band(0.0, 0.0, 0.0),) * 2}
    fan |= {axis.x(*moment): state.scoring_by(moment.minute) for moment in later if moment > state.now}
    return fan | {axis.length: state.scoring_by(FULL_TIME.minute)}
