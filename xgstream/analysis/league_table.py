"""The league table, with xG and expected points beside the real ones."""

from collections.abc import Iterable, Iterator
from typing import Any, Unpack

import numpy as np
import polars as pl
from scipy.special import pdtr, pdtrc

from xgstream import captions
from xgstream.analysis.played import Played, is_called
from xgstream.analysis.totals import points_interval, xg_interval
from xgstream.errors import InputError, notify
from xgstream.events import XgTotals
from xgstream.feeds import ReadKeywords
from xgstream.match.state import MatchState
from xgstream.model import Model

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


def table(
    *sources: Any,
    competition: str | None = None,
    season: str | None = None,
    model: Model | None = None,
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
        options: Those of `read`.
    """
    played = Played(sources, model, options)
    played.require("competition", competition)
    played.require("season", season)
    matches = match_frame(
        (state, keys)
        for state, keys in played.states()
        if is_called(state.header.competition, competition) and is_called(state.header.season, season)
    )
    for field in ("competition", "season"):
        if (count := matches[field].drop_nulls().n_unique()) > 1:
            notify(f"the table adds up {count} {field}s: choose one with --{field}")
    return standings(matches, played.names)


def match_frame(states: Iterable[tuple[MatchState, tuple[str, str]]]) -> pl.DataFrame:
    """Return a row for each side of each match that has a result, by date."""
    rows: list[tuple[Any, ...]] = []
    left_out = 0
    for state, keys in states:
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
    match, goals = state.header, state.goals
    sums, squares, wins, draw = _chances(state)
    about = match.match, match.kickoff and match.kickoff[:10], match.competition, match.season
    for us, them, side, opponent in ((0, 1, "home", match.away), (1, 0, "away", match.home)):
        xg = [values[2 * kind + team] for values in (sums, squares) for kind in (0, 1) for team in (us, them)]
        yield keys[us], *about, opponent, side, goals[us], goals[them], *xg, wins[us], draw


def _chances(state: MatchState) -> tuple[list[Any], list[Any], tuple[Any, Any], float | None]:
    """Return the sums of xG, those of xG², and the deserved wins and draw. What is unknown is None.

    The sums are home and away, then home and away without penalties.
    """
    if state.complete and (deserved := state.deserved()):
        sums, squares = [0.0] * 4, [0.0] * 4
        for shot, xg in zip(state.shot_xg.shots, state.shot_xg.filtered.xg.tolist(), strict=True):
            side = shot.team == "away"
            for at in (side,) if shot.situation == "penalty" else (side, side + 2):
                sums[at] += xg
                squares[at] += xg * xg
        return sums, squares, (deserved.home, deserved.away), deserved.draw
    if state.complete and state.end and (stated := state.end.xg):
        home, draw, away = _poisson_result(stated)
        guessed = [_USUAL_SQUARES * stated.home, _USUAL_SQUARES * stated.away, None, None]
        return [stated.home, stated.away, None, None], guessed, (home, away), draw
    return [None] * 4, [None] * 4, (None, None), None


def _poisson_result(xg: XgTotals) -> tuple[float, float, float]:
    """Return the chances of a home win, a draw and an away win, if goals are Poisson with these means."""
    away_goals = np.diff(pdtr(_GOALS, xg.away), prepend=0.0)
    home_wins = float(away_goals @ pdtrc(_GOALS, xg.home))
    draw = float(away_goals @ np.diff(pdtr(_GOALS, xg.home), prepend=0.0))
    return home_wins, draw, 1 - home_wins - draw


def standings(matches: pl.DataFrame, names: dict[str, str]) -> pl.DataFrame:
    """Add up the rows of `match_frame` for each team."""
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
    results = "competition", "played", *_RESULTS, "goals_for", "goals_against", "points", "matches_with_xg"
    frame = totals.select(pl.col("key").replace_strict(names).alias("team"), *results, *columns).fill_nan(
        None
    )
    order = "points", pl.col("goals_for") - pl.col("goals_against"), "goals_for", "team"
    return frame.sort(order, descending=[True, True, True, False])
