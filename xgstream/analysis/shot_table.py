"""A row for each shot, with its xG."""

import itertools
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, Unpack

import numpy as np
import polars as pl

from xgstream import captions
from xgstream.analysis.played import Played, PlayedMatch
from xgstream.errors import InputError
from xgstream.events import Shot
from xgstream.feeds import ReadKeywords
from xgstream.feeds.tables.grouping import UNKNOWN_OPPONENT
from xgstream.match.cumulative import xg_edges
from xgstream.model import Model
from xgstream.tracking.backfill import Progress

_OF_SIDE: dict[str, Any] = {
    **dict.fromkeys(("match", "date", "competition", "season", "source"), pl.String),
    **dict.fromkeys(("key", "team", "opponent", "side"), pl.String),
    **dict.fromkeys(("shots_known", "has_minutes", "has_outcomes", "is_whole"), pl.Boolean),
}
_OF_SHOT: dict[str, Any] = {
    **dict.fromkeys(("id", "player", "assister", "body", "situation", "assist", "technique"), pl.String),
    **dict.fromkeys(("assisted", "first_time", "under_pressure", "on_target", "goal"), pl.Boolean),
    **dict.fromkeys(("minute", "x", "y", "provider_xg"), pl.Float64),
    "period": pl.Int64,
}
_COLUMNS = (
    "match", "date", "competition", "season", "team", "opponent", "side", "id", "player", "assister",
    "period", "minute", "clock", "x", "y", "body", "situation", "assist", "assisted", "technique",
    "first_time", "under_pressure", "lead", "on_target", "goal", "xg", "xg_low", "xg_high", "provider_xg",
    "source", "shots_known",
)  # fmt: skip
_MATCHES_AT_ONCE = 500


def shots(
    *sources: Any, model: Model | None = None, progress: Progress = iter, **options: Unpack[ReadKeywords]
) -> pl.DataFrame:
    """Return a row for each shot, with its xG and that xG's 95% credible interval.

    The xG is the one that `track` gives: from before the shot's outcome, or any later one, was learned.
    What the source does not say is null. Own goals and the kicks of a shoot-out are not shots.

    Args:
        sources: Files, folders, URLs, polars or pandas frames, or events, as for `read`.
        model: The model to start from, which is left as it was. The default is the bundled one.
        progress: Wraps the list of matches, as `tqdm` does, to show how many have been learned.
        options: Those of `read`.
    """
    frame = shot_frame(Played(sources, model, options).matches(progress), _COLUMNS)
    if frame.is_empty():
        raise InputError("the sources hold no shots")
    return frame


def shot_frame(matches: Iterable[PlayedMatch], columns: Sequence[str] = (*_COLUMNS, "key")) -> pl.DataFrame:
    """Return the shots of these matches, by date and then in playing order. `key` is that of the team."""
    matches, frame = iter(matches), _shots_of([], columns)
    for first in matches:
        batch = itertools.chain([first], itertools.islice(matches, _MATCHES_AT_ONCE - 1))
        frame = frame.vstack(_shots_of(batch, columns))
    order = frame.select(pl.arg_sort_by("date", nulls_last=True, maintain_order=True)).to_series()
    # A column at a time, so that a large frame is never held twice.
    return pl.DataFrame([frame.drop_in_place(name).gather(order) for name in columns])


def _shots_of(matches: Iterable[PlayedMatch], columns: Sequence[str]) -> pl.DataFrame:
    """Take what is needed from each match as it comes, so that none stays in memory."""
    taken: list[Shot] = []
    leads: list[int] = []
    sides, places, filtered = [], [], [np.empty((3, 0))]
    for number, match in enumerate(matches):
        shots, their_leads, found = match.state.shot_xg
        sides += _sides(match)
        places += [2 * number + (shot.team == "away") for shot in shots]
        taken += shots
        leads += their_leads
        filtered.append(np.array((found.xg, found.means_before, found.variances_before)))
    xg, means, variances = np.concatenate(filtered, 1)
    low, high = xg_edges(xg, means, variances)

    frame = pl.DataFrame(sides, _OF_SIDE, orient="row")[pl.Series(places, dtype=pl.UInt32)].with_columns(
        *(
            pl.Series(name, list(map(attrgetter(name), taken)), kind, strict=False)
            for name, kind in _OF_SHOT.items()
            if name in columns or name in ("period", "minute", "goal", "x")
        ),
        *(pl.Series(name, values) for name, values in (("xg", xg), ("xg_low", low), ("xg_high", high))),
        pl.Series("lead", leads, pl.Int64),
    )
    moments = frame.select("period", "minute").unique()
    clocks = moments.with_columns(
        pl.Series("clock", itertools.starmap(captions.minute, moments.rows()), pl.String)
    )
    return (
        frame.join(clocks, ["period", "minute"], maintain_order="left")
        .with_columns(
            pl.col("date").str.to_date("%F"),
            pl.when("has_minutes").then(pl.col("period", "minute", "clock")),
            pl.when("has_outcomes").then("goal"),
            pl.when("is_whole").then("lead"),
            # A bare goal, from a feed that lists no misses, says nothing of the chance.
            pl.when(pl.col("shots_known") | pl.col("x").is_not_null()).then(
                pl.col("xg", "xg_low", "xg_high")
            ),
        )
        .select(columns)
    )


def _sides(played: PlayedMatch) -> list[tuple[Any, ...]]:
    """Return the home and away rows of `_OF_SIDE`."""
    match, (home_key, away_key) = played.state.header, played.keys
    about = match.match, match.kickoff and match.kickoff[:10], match.competition, match.season, match.source
    known = played.state.shots_known, "minutes" not in match.missing, "outcomes" not in match.missing
    is_alone = "opponent" in match.missing and UNKNOWN_OPPONENT in (match.home, match.away)
    against = [(None, None)] * 2 if is_alone else [(match.away, "home"), (match.home, "away")]
    return [
        (*about, home_key, match.home, *against[0], *known, not match.missing),
        (*about, away_key, match.away, *against[1], *known, not match.missing),
    ]
