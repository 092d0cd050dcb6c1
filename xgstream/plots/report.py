"""The match report: the plots that a match has data for, under its score."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, Unpack

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from xgstream import captions
from xgstream.errors import InputError
from xgstream.history import MatchHistory
from xgstream.plots import curves, style
from xgstream.plots.forecast import forecast_panel
from xgstream.plots.scene import Look, Panel, Scene
from xgstream.plots.shots import shot_panel
from xgstream.updates import Update

Size = Literal["report", "wide", "square", "portrait", "story"]


class _Layout(NamedTuple):
    pixels: tuple[int, int]
    columns: int
    plots: tuple[str, ...]


_LAYOUTS = {
    "report": _Layout((2100, 1590), 2, ("scoring", "xg", "chances", "shots")),
    "wide": _Layout((1600, 900), 2, ("xg", "chances")),
    "square": _Layout((1080, 1080), 1, ("xg", "chances")),
    "portrait": _Layout((1080, 1350), 1, ("xg", "chances")),
    "story": _Layout((1080, 1920), 1, ("xg", "chances", "shots")),
}
_HEADER, _FOOTER = 1.15, 0.3  # inches
_SEPARATOR = "  ·  "


def match_report(timeline: MatchHistory, *, size: Size = "report", **look: Unpack[Look]) -> Figure:
    """Return the scoring curves, xG race, result probabilities and shot map on one page.

    A knockout match has the chance of winning the tie in place of the result. The other sizes suit social
    media and hold fewer plots: "wide" is 1600 × 900 pixels, and "square", "portrait" and "story" are 1080
    across by 1080, 1350 and 1920.
    """
    return Report(Scene(timeline, **look), size).figure


class Report:
    """The page, which can show the match as it stood at any of the scene's steps."""

    def __init__(self, scene: Scene, size: Size) -> None:
        if size not in _LAYOUTS:
            raise InputError(f"size is {size!r}, but must be one of {', '.join(_LAYOUTS)}")
        self.scene, layout = scene, _LAYOUTS[size]
        plots = _plots(scene, layout.plots)
        columns = min(layout.columns, len(plots))
        rows = -(-len(plots) // columns)
        width, height = (pixels / style.DPI for pixels in layout.pixels)
        if size == "report" and rows == 1:  # half the plots need half the page
            height = 6.4
        self.figure = style.figure((width, height), scene.theme)
        area = (0.01, _FOOTER / height, 0.98, 1 - (_HEADER + _FOOTER) / height)
        self.figure.set_layout_engine("constrained", rect=area, w_pad=0.12, h_pad=0.1)
        self.panels = [
            plot(scene, self.figure.add_subplot(rows, columns, place)) for place, plot in enumerate(plots, 1)
        ]
        if columns == 1:  # a pitch is narrower than its place
            self.panels[-1].ax.set_anchor("N")
        self._score = self._header_line(0.5, size=26, weight="bold", color=scene.theme.ink)
        self._occasion = self._header_line(0.8, size=10.5, color=scene.theme.muted)
        self._verdict = self._header_line(1.03, size=9.5, color=scene.theme.ink)
        self._names = self._name_teams(width)
        self._write_header(scene.last)
        style.footer(self.figure, _footnote(scene, roomy=size == "report"), scene.theme)
        style.cover_scripts(self.figure)

    def show(self, step: int) -> list[Artist]:
        """Set the page to a step, and return those of its artists that differ from step to step."""
        self._write_header(self.scene.steps[step].update)
        header = self._score, self._occasion, self._verdict, *self._names
        return [*header, *(artist for panel in self.panels for artist in panel.show(step))]

    def _header_line(self, inches_down: float, size: float, color: str, weight: str = "normal") -> Text:
        y = 1 - inches_down / self.figure.get_figheight()
        return self.figure.text(0.5, y, "", ha="center", size=size, color=color, weight=weight)

    def _name_teams(self, page_width: float) -> list[Text]:
        match, letters = self.scene.match, int(3.2 * page_width)
        names = style.safe(match.home, letters), style.safe(match.away, letters)
        size = min(20, (page_width - 2.2) * 44 / max(map(len, names)))
        return [
            self.figure.axes[0].annotate(
                name,
                (edge, self._score.get_position()[1]),
                (32 * edge - 16, 1),
                xycoords=(self._score, "figure fraction"),
                textcoords="offset points",
                ha="left" if edge else "right",
                size=size,
                weight="bold",
                color=colour,
                in_layout=False,
            )
            for edge, (name, colour) in enumerate(zip(names, self.scene.colours.values(), strict=True))
        ]

    def _write_header(self, update: Update) -> None:
        match, end = self.scene.match, self.scene.history.state.end
        self._score.set_text(captions.score(update))
        occasion = [
            style.safe(part, int(4.2 * self.figure.get_figwidth())) for part in captions.occasion(match)
        ]
        self._occasion.set_text(_SEPARATOR.join(occasion + [captions.status(update)] * (not match.missing)))
        verdict = ""
        if (deserved := update.deserved) and update.status == "finished" and not match.missing:
            verdict = (
                f"Deserved: {self.scene.chances_in_words((deserved.home, deserved.draw, deserved.away))}"
            )
            if not update.qualify:
                verdict += (
                    f"{_SEPARATOR}Expected points {deserved.home_points:.2f}–{deserved.away_points:.2f}"
                )
        elif end and end.xg and update.status == "finished":
            verdict = f"xG {end.xg.home:.2f}–{end.xg.away:.2f}, as the source states it"
        self._verdict.set_text(verdict)


def _plots(scene: Scene, wanted: tuple[str, ...]) -> list[Callable[[Scene, Axes], Panel]]:
    """Return the wanted plots that the match has the data for, with stand-ins for some that it has not."""
    if missing := scene.match.missing:
        return [shot_panel] if "minutes" in missing else [partial(curves.xg_chart, named=True), shot_panel]
    chances = curves.qualify_chart if scene.steps[0].update.qualify else curves.result_chart
    if scene.no_play:
        return [forecast_panel]
    if not scene.last.shots_known:
        return [curves.scoring_chart, chances]
    plots: dict[str, Callable[[Scene, Axes], Panel]] = {
        "scoring": curves.scoring_chart,
        "xg": partial(curves.xg_chart, named="scoring" not in wanted),
        "chances": chances,
        "shots": shot_panel,
    }
    return [plots[name] for name in wanted]


def _footnote(scene: Scene, roomy: bool) -> str:
    if scene.match.missing:
        return f"{captions.lacking(scene.match)}."
    note = "Shaded bands are 95% credible intervals. Grey columns are stoppage time." * (not scene.no_play)
    unseen = [style.safe(team, 24) for team in captions.unseen(scene.match, scene.last)]
    return f"{note} {captions.unrated(unseen)}".strip() if unseen and roomy else note
