"""The match report: all four plots under the score."""

from matplotlib.figure import Figure

from xgstream import captions
from xgstream.plots import style
from xgstream.plots.curves import result_probabilities, scoring_curves, xg_race
from xgstream.plots.shots import shot_map
from xgstream.timeline import Timeline

_PLOTS = (scoring_curves, xg_race, result_probabilities, shot_map)
_HEADER, _FOOTER = 0.095, 0.03  # shares of the height


def match_report(timeline: Timeline) -> Figure:
    """Return the scoring curves, xG race, result probabilities and shot map on one page."""
    figure, last = style.figure((14, 10.6)), timeline.updates[-1]
    area = (0.01, _FOOTER, 0.98, 1 - _HEADER - _FOOTER)
    figure.set_layout_engine("constrained", rect=area, w_pad=0.12, h_pad=0.12)
    for plot, ax in zip(_PLOTS, figure.subplots(2, 2, height_ratios=(1, 1.15)).flat, strict=True):
        plot(timeline, ax)

    score = figure.text(0.5, 0.95, captions.score(last), size=26, weight="bold", color=style.INK, ha="center")
    name_size = min(20, max(12, 540 / max(len(last.home.team), len(last.away.team))))
    for team, color, edge, align in ((last.home, style.HOME, 0, "right"), (last.away, style.AWAY, 1, "left")):
        name = figure.axes[0].annotate(
            style.safe(team.team, 44),
            (edge, 0.95),
            (32 * edge - 16, 1),
            xycoords=(score, "figure fraction"),
            textcoords="offset points",
            ha=align,
        )
        name.set(size=name_size, weight="bold", color=color, in_layout=False)
    occasion = [style.safe(part, 60) for part in (*captions.occasion(timeline.match), captions.status(last))]
    figure.text(0.5, 0.92, "  ·  ".join(occasion), size=11, color=style.MUTED, ha="center")

    footer = "Shaded bands are 95% credible intervals. Grey columns are stoppage time."
    if unseen := [style.safe(team.team, 24) for team in (last.home, last.away) if not team.rated]:
        footer += f" {captions.unrated(unseen)}"
    figure.text(0.018, 0.014, footer, size=8.5, color=style.MUTED)
    figure.text(0.982, 0.014, "xgstream", size=8.5, color=style.MUTED, weight="bold", ha="right")
    style.cover_scripts(figure)
    return figure
