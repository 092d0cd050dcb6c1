"""One team's season: its matches, rating, kinds of chance, shots, shooters and creators."""

from typing import Any, NamedTuple, Unpack

import polars as pl

from xgstream import league
from xgstream.analysis.league_table import results, standings
from xgstream.analysis.played import Played
from xgstream.analysis.shot_table import shot_frame
from xgstream.errors import InputError
from xgstream.feeds import ReadKeywords
from xgstream.model import Model
from xgstream.tracking.backfill import Progress

ROLLING_MATCHES = 6
_KINDS = {
    "open_play": "open play",
    "counter": "open play",
    "corner": "set piece",
    "set_piece": "set piece",
    "free_kick": "set piece",
    "penalty": "penalty",
}
_MATCH_COLUMNS = (
    "match", "date", "competition", "season", "opponent", "side", "goals_for", "goals_against", "points",
    "xg_for", "xg_against", "npxg_for", "npxg_against", "expected_points",
)  # fmt: skip


class Review(NamedTuple):
    """A team's season, as frames. `plots.team_review` draws it on one page.

    Attributes:
        team: Its name.
        totals: Its row of `table`.
        matches: A row a match, with rolling means of xG and goals over the last six that have them.
        ratings: Its rows of `league.rating_history`.
        situations: Shots, goals and xG, for and against, from open play, set pieces and penalties.
        shots_for: Its rows of `shots`.
        shots_against: Its opponents' rows.
        shooters: Each player's shots, goals and xG, by xG. Empty if the source names no players.
        creators: Who set up its shots: the shots, the goals and their xG. Empty if the source does not say.
    """

    team: str
    totals: pl.DataFrame
    matches: pl.DataFrame
    ratings: pl.DataFrame
    situations: pl.DataFrame
    shots_for: pl.DataFrame
    shots_against: pl.DataFrame
    shooters: pl.DataFrame
    creators: pl.DataFrame


def review(
    team: str,
    *sources: Any,
    competition: str | None = None,
    season: str | None = None,
    model: Model | None = None,
    progress: Progress = iter,
    **options: Unpack[ReadKeywords],
) -> Review:
    """Return one team's season.

    Args:
        team: Its name.
        sources: Files, folders, URLs, frames or events, as for `read`.
        competition: Review only this competition's matches. The others are still learned from.
        season: Likewise for a season.
        model: The model to start from, which is left as it was. The default is the bundled one.
        progress: Wraps the list of matches, as `tqdm` does, to show how many have been learned.
        options: Those of `read`.
    """
    played = Played(sources, model, options, rated=True)
    key = played.team(team)
    own = [match for match in played.counted(competition, season, progress) if key in match.keys]
    if not own:
        raise InputError(f"{played.names[key]} played none of those matches")
    both_sides, shots = results(own), shot_frame(own).filter("shots_known", pl.col("goal").is_not_null())
    totals = standings(both_sides, played.names).filter(team=played.names[key])
    matches = both_sides.filter(key=key).select(_MATCH_COLUMNS)
    taken, faced = shots.filter(key=key), shots.filter(pl.col("key") != key)
    return Review(
        team=played.names[key],
        totals=totals,
        matches=matches.with_columns(map(_rolling, ("xg_for", "xg_against", "goals_for", "goals_against"))),
        ratings=_ratings(played.model, played.names[key], matches),
        situations=_situations(taken, faced),
        shots_for=taken.drop("key"),
        shots_against=faced.drop("key"),
        shooters=_sums(taken.drop_nulls("player"), pl.col("player")),
        creators=_sums(taken.drop_nulls("assister"), pl.col("assister").alias("player")),
    )


def _rolling(name: str) -> pl.Expr:
    values = pl.col(name)
    return values.rolling_mean(ROLLING_MATCHES, min_samples=1).over(values.is_null()).alias(f"rolling_{name}")


def _sums(shots: pl.DataFrame, group: pl.Expr) -> pl.DataFrame:
    totals = shots.group_by(group, maintain_order=True).agg(
        shots=pl.len(), goals=pl.sum("goal"), xg=pl.sum("xg")
    )
    return totals.sort("xg", descending=True, maintain_order=True)


def _situations(taken: pl.DataFrame, faced: pl.DataFrame) -> pl.DataFrame:
    kind = pl.col("situation").replace_strict(_KINDS, default="unknown", return_dtype=pl.String)
    sums = [
        _sums(shots, kind).select(pl.lit(way).alias("way"), pl.all())
        for way, shots in (("for", taken), ("against", faced))
    ]
    return pl.concat(sums)


def _ratings(model: Model, team: str, matches: pl.DataFrame) -> pl.DataFrame:
    """Return the team's ratings over the dates of its matches."""
    try:
        own = league.rating_history(model=model, teams=[team]).filter(team=team)
    except InputError:  # none of them could be learned, as when all were awarded
        return pl.DataFrame()
    if matches["date"].has_nulls() or own["date"].has_nulls():
        return own
    first, last = matches["date"].min(), matches["date"].max()
    return own.filter(pl.col("date").is_between(first, pl.lit(last).dt.offset_by("7d")))
