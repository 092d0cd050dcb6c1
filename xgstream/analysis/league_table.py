"""The league table, with xG and expected points beside the real ones."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Unpack

import numpy as np
import polars as pl
from scipy.special import pdtr, pdtrc

from xgstream import captions
from xgstream.analysis.played import Played, PlayedMatch
from xgstream.analysis.totals import points_interval, xg_interval
from xgstream.errors import InputError, notify
from xgstream.events import SIDES, XgTotals
from xgstream.feeds import ReadKeywords
from xgstream.match.state import MatchState
from xgstream.model import Model
from xgstream.tracking.backfill import Progress

_XG = ("xg_for", "xg_against", "npxg_for", "npxg_against")
_SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("key", "match", "date", "competition", "season", "opponent", "side"), pl.String),
    **dict.fromkeys(("goals_for", "goals_against"), pl.Int64),
    **dict.fromkeys(
        (*_XG, *(f"{name}_squares" for name in _XG), "deserved_win", "deserved_draw"), pl.Float64
    ),
}
_USUAL_SQUARES = 0.29  # Σ xG² over Σ xG in Understat's shots, for totals that are stated without their shots
_GOALS = np.arange(30)
_RESULTS = {"won": 3, "drawn": 1, "lost": 0}


class _Made(NamedTuple):
    """One side's chances in a match. What is unknown is None."""

    win: float | None = None  # the deserved chance
    xg: float | None = None
    squares: float | None = None  # Σ xG²
    npxg: float | None = None
    np_squares: float | None = None


def table(
    *sources: Any,
    competition: str | None = None,
    season: str | None = None,
    model: Model | None = None,
    progress: Progress = iter,
    **options: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """Return a row for each team, by points: its results, xG, non-penalty xG and expected points.

    The intervals of xG are for the team's underlying level over as many matches. That of expected points is
    the range of points that its chances could have brought. Both are 95%. These columns add up the matches
    counted in `matches_with_xg`, and are null if there are none.

    Args:
        sources: Files, folders, URLs, frames or events, as for `read`.
        competition: Count only this competition's matches. The others are still learned from.
        season: Likewise for a season.
        model: The model to start from, which is left as it was. The default is the bundled one.
        progress: Wraps the list of matches, as `tqdm` does, to show how many have been learned.
        options: Those of `read`.
    """
    played = Played(sources, model, options)
    matches = results(played.counted(competition, season, progress))
    for field in ("competition", "season"):
        if (count := matches[field].drop_nulls().n_unique()) > 1:
            notify(f"the table adds up {count} {field}s: choose one with --{field}")
    return standings(matches, played.names)


def results(matches: Iterable[PlayedMatch]) -> pl.DataFrame:
    """Return a row for each side of each match that has a result, by date."""
    rows: list[tuple[Any, ...]] = []
    left_out = 0
    for state, keys in matches:
        if not state.end or state.end.abandoned or {"opponent", "outcomes"} & {*state.header.missing}:
            left_out += 1
        else:
            rows += _sides(state, keys)
    if not rows:
        raise InputError("no match has both teams and a final score; `shots` gives the xG of any shots")
    if left_out:
        notify(f"left out {captions.count(left_out, 'match')} without both teams and a final score")
    scored, conceded = pl.col("goals_for"), pl.col("goals_against")
    frame = pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(
        pl.col("date").str.to_date("%F"),
        points=(3 * (scored > conceded) + (scored == conceded)).cast(pl.Int64),
        expected_points=3 * pl.col("deserved_win") + pl.col("deserved_draw"),
    )
    return frame.sort("date", nulls_last=True, maintain_order=True)


def _sides(state: MatchState, keys: tuple[str, str]) -> Iterator[tuple[Any, ...]]:
    """Yield the home and away rows of `_SCHEMA`."""
    match, goals, (made, draw) = state.header, state.goals, _chances(state)
    about = match.match, match.kickoff and match.kickoff[:10], match.competition, match.season
    for us, them, side, opponent in ((0, 1, "home", match.away), (1, 0, "away", match.home)):
        ours, theirs = made[us], made[them]
        yield (
            *(keys[us], *about, opponent, side, goals[us], goals[them]),
            *(ours.xg, theirs.xg, ours.npxg, theirs.npxg),
            *(ours.squares, theirs.squares, ours.np_squares, theirs.np_squares),
            *(ours.win, draw),
        )


def _chances(state: MatchState) -> tuple[list[_Made], float | None]:
    """Return what each side made, and the deserved chance of a draw."""
    if state.complete and (deserved := state.deserved()):
        shots = list(zip(state.shot_xg.shots, state.shot_xg.filtered.xg.tolist(), strict=True))
        made = []
        for side, win in zip(SIDES, (deserved.home, deserved.away), strict=True):
            own = [xg for shot, xg in shots if shot.team == side]
            others = [xg for shot, xg in shots if shot.team == side and shot.situation != "penalty"]
            made.append(_Made(win, sum(own), _squares(own), sum(others), _squares(others)))
        return made, deserved.draw
    if state.complete and state.end and (stated := state.end.xg):
        home, draw, away = _poisson_result(stated)
        return [
            _Made(win, xg, _USUAL_SQUARES * xg) for win, xg in ((home, stated.home), (away, stated.away))
        ], draw
    return [_Made(), _Made()], None


def _squares(values: list[float]) -> float:
    return sum(value * value for value in values)


def _poisson_result(xg: XgTotals) -> tuple[float, float, float]:
    """Return the chances of a home win, a draw and an away win, if goals are Poisson with these means."""
    away_goals = np.diff(pdtr(_GOALS, xg.away), prepend=0.0)
    home_wins = float(away_goals @ pdtrc(_GOALS, xg.home))
    draw = float(away_goals @ np.diff(pdtr(_GOALS, xg.home), prepend=0.0))
    return home_wins, draw, 1 - home_wins - draw


def standings(matches: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    """Add up the rows of `results` for each team."""
    points, has_xg = pl.col("points"), pl.col("xg_for").is_not_null()

    def known_sum(name: str) -> pl.Expr:
        """A sum over only some of the matches with xG would pass for a sum over all of them."""
        return (
            pl.when(has_xg.any() & (pl.col(name).count() == has_xg.sum()))
            .then(pl.col(name).sum())
            .alias(name)
        )

    totals = matches.group_by("key", maintain_order=True).agg(
        pl.col("competition").drop_nulls().mode().sort().first(),
        pl.len().cast(pl.Int64).alias("played"),
        *((points == worth).sum().cast(pl.Int64).alias(name) for name, worth in _RESULTS.items()),
        pl.sum("goals_for", "goals_against", "points"),
        has_xg.sum().cast(pl.Int64).alias("matches_with_xg"),
        *map(known_sum, (*_XG, *(f"{name}_squares" for name in _XG), "expected_points")),
        pl.col("deserved_win", "deserved_draw").drop_nulls(),
    )
    if lacking := matches["xg_for"].null_count() // 2:
        notify(f"xG and expected points are unknown for {lacking:,} of {len(matches) // 2:,} matches")

    bands = {name: xg_interval(totals[name].to_numpy(), totals[f"{name}_squares"].to_numpy()) for name in _XG}
    ranges = np.array(list(map(points_interval, totals["deserved_win"], totals["deserved_draw"])))
    expected = totals["expected_points"].to_numpy()
    bands["expected_points"] = np.minimum(ranges[:, 0], expected), np.maximum(ranges[:, 1], expected)
    columns = [
        column
        for name, (low, high) in bands.items()
        for column in (totals[name], pl.Series(f"{name}_low", low), pl.Series(f"{name}_high", high))
    ]
    counts = "competition", "played", *_RESULTS, "goals_for", "goals_against", "points", "matches_with_xg"
    frame = totals.select(pl.col("key").replace_strict(names).alias("team"), *counts, *columns)
    order = "points", pl.col("goals_for") - pl.col("goals_against"), "goals_for", "team"
    return frame.fill_nan(None).sort(order, descending=[True, True, True, False])
