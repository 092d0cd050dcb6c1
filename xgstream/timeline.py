"""One match from start to finish, and `replay`, which makes it from files."""

import itertools
import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from xgstream import captions, feeds
from xgstream.feeds import ReadKeywords, ReadOptions, Record
from xgstream.history import MatchHistory, note_if_seen
from xgstream.match.cumulative import ScoringMethod
from xgstream.model import Model
from xgstream.storage import files
from xgstream.storage.settings import DATA
from xgstream.tracking.backfill import load_for
from xgstream.tracking.tracker import Tracker

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from xgstream.plots import Look, Size, ThemeName

DEMO = DATA / "demo.jsonl"
_ANIMATIONS = (".gif", ".mp4")
_FORMATS = (".png", ".svg", ".pdf", *_ANIMATIONS, ".html")


class Timeline(MatchHistory):
    """A match as corrected, which can be listed as a frame, plotted and shared.

    `replay` makes one from files, and `Timeline(tracker["id"])` from a match that is being followed.

    Attributes:
        match: The match's header.
        steps: Each event in playing order, paired with the update that it gave.
        updates: The updates alone. Iterating over the timeline gives these.
        deserved: The chance of each result and each side's expected points, from the shots taken. None
            where the shots are unknown.
        state: The state at the last step, for forecasts of the rest of the match.
    """

    def __repr__(self) -> str:
        last = self.updates[-1]
        return f"<Timeline {last.home.team} {captions.score(last)} {last.away.team}, {last.status}>"

    @cached_property
    def frame(self) -> "pl.DataFrame":
        """One row an update, with the same columns for every match, so that frames can be concatenated.

        A band is three columns, such as home_xg, home_xg_low and home_xg_high. What is unknown is null.
        """
        from xgstream.analysis.timeline_frame import timeline_frame

        return timeline_frame(self)

    def plot(self, *, size: "Size" = "report", **look: Unpack["Look"]) -> "Figure":
        """Return the match report. The options are those of `plots.match_report`."""
        from xgstream import plots

        return plots.match_report(self, size=size, **look)

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        size: "Size | None" = None,
        theme: "ThemeName | None" = None,
        colours: Sequence[str] | None = None,
    ) -> None:
        """Write the match in the form that the path's suffix names.

        Args:
            path: Ends in .png, .svg or .pdf for the report, .gif or .mp4 for an animation, or .html for one
                interactive page that needs no other file.
            size: One of `plots.match_report`'s. The default is "report", or "wide" for an animation.
            theme: "light" or "dark". The default is light, or the reader's own setting for a page.
            colours: The home and away colours, in place of the teams' own.
        """
        from xgstream import plots
        from xgstream.plots import themes

        check_destination(path)
        suffix, name = Path(path).suffix.lower(), theme or "light"
        if suffix == ".html":
            from xgstream.server.standalone import match_page

            colours = themes.match_colours(self.match, themes.theme_named(name), colours)
            page = match_page(self._with_hindsight(), theme=theme, colours=colours)
            files.write_atomically(path, page.encode())
        elif suffix in _ANIMATIONS:
            plots.animate(self, path, size=size or "wide", theme=name, colours=colours)
        else:
            plots.save(self.plot(size=size or "report", theme=name, colours=colours), path)


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuse a path that `Timeline.save` could not write to."""
    from xgstream.plots import animation, style

    style.check_destination(path, _FORMATS)
    if Path(path).suffix.lower() in _ANIMATIONS:
        animation.check_destination(path)


def learn_demo_past(model: Model) -> None:
    """Teach the model the simulated seasons before the demo match, so that its teams have ratings."""
    from xgstream.simulate import demo_past

    model.learn(demo_past())


def learn_earlier(tracker: Tracker, records: Iterable[Record], chosen: Record) -> None:
    """Teach the tracker all that the records had shown by the chosen match's kick-off."""
    note_if_seen(tracker.model, [chosen])
    tracker.learn(itertools.takewhile(lambda event: event is not chosen.match, feeds.merge(records)))


def replay(
    *sources: Any,
    match: str | int | None = None,
    model: Model | None = None,
    scoring: ScoringMethod = "quadrature",
    markets: bool = False,
    **options: Unpack[ReadKeywords],
) -> Timeline:
    """Return the timeline of one match, having learned the earlier ones in the sources.

    Args:
        sources: Files, folders, URLs, frames or events, as for `read`. With none it is a simulated match.
        match: An id or "Home v Away", where the sources hold several matches.
        model: The model to start from, which is left as it was. The default is the bundled one.
        scoring: How the band of the cumulative scoring probability is worked out.
        markets: Whether each update has the markets, such as the next goal and totals.
        options: Those of `read`.
    """
    tracker = Tracker(model and model.copy(), scoring=scoring)
    if not sources and model is None:
        learn_demo_past(tracker.model)
    records = load_for(tracker.model, sources or [DEMO], ReadOptions(**options))
    chosen = feeds.select(records, None if match is None else str(match))
    learn_earlier(tracker, records, chosen)
    for event in (chosen.match, *chosen.events()):
        tracker.apply(event)
    return Timeline(tracker[chosen.match.match], markets=markets)
