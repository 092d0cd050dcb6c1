"""Goals against xG for each player or team, and how much of the gap is finishing."""

import difflib
import unicodedata
from collections.abc import Sequence
from typing import Any, Literal, Unpack

import numpy as np
import polars as pl

from xgstream import captions
from xgstream.analysis.finishing import Finishing, finishing
from xgstream.analysis.played import Played, not_found
from xgstream.analysis.shot_table import shot_frame
from xgstream.analysis.totals import goals_interval, xg_interval
from xgstream.errors import InputError, notify
from xgstream.feeds import ReadKeywords
from xgstream.model import Model
from xgstream.tracking.backfill import Progress

Grouping = Literal["player", "team"]
_SHOT_COLUMNS = ("date", "key", "player", "goal", "xg", "shots_known")


def performance(
    *sources: Any,
    by: Grouping = "player",
    team: str | None = None,
    players: Sequence[str] = (),
    model: Model | None = None,
    progress: Progress = iter,
    **options: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """Return goals against xG for each player or team, those furthest above it first.

    `surplus` is goals less xG. Its interval is goals less the 95% range of what an average finisher would
    score from the same shots, so one that holds 0 shows no skill. `finishing` is the posterior of true goals
    per xG, shrunk towards 1 by the `spread` that the data show, and `above_average` is the chance that it
    exceeds 1. A player has a row for each of their teams.

    Args:
        sources: Files, folders, URLs, frames or events, as for `read`.
        by: "player" or "team".
        team: Keep only this team's rows. The spread is still learned from everyone.
        players: Keep only these players, and add `best`: each one's chance of being the best finisher of
            them. A surname will do, where only one player has it. One who changed teams has a single row.
        model: The model to start from, which is left as it was. The default is the bundled one.
        progress: Wraps the list of matches, as `tqdm` does, to show how many have been learned.
        options: Those of `read`.
    """
    if by not in ("player", "team"):
        raise InputError(f"by is {by!r}, but must be player or team")
    if players and by == "team":
        raise InputError("players can be compared only by player, not by team")
    played = Played(sources, model, options)
    key = None if team is None else played.team(team)
    shots = _countable(shot_frame(played.matches(progress), _SHOT_COLUMNS))
    if by == "player" and shots["player"].is_null().all():
        raise InputError("the shots name no players: ask by team")
    known = (shots if key is None else shots.filter(key=key))["player"].drop_nulls().unique().sort().to_list()
    compared = [_player(name, known) for name in ([players] if isinstance(players, str) else players)]
    for player in compared if key is None else ():
        shots = _join_spells(shots, player, played.names)

    table, skill = _finishers(shots, ["player", "key"] if by == "player" else ["key"])
    if key is not None:
        table = table.filter(key=key)
    if compared:
        table = table.filter(pl.col("player").is_in(compared))
        table = table.with_columns(best=skill.best_of(table["number"].to_numpy()))
    table = table.drop("number").with_columns(pl.col("key").replace(played.names)).rename({"key": "team"})
    return table.sort("surplus", descending=True, maintain_order=True)


def _countable(shots: pl.DataFrame) -> pl.DataFrame:
    """Return the shots that say something of finishing. A feed of goals alone would flatter its scorers."""
    if shots.is_empty():
        raise InputError("the sources hold no shots")
    kept = shots.filter(pl.col("shots_known"), pl.col("goal").is_not_null())
    if kept.is_empty():
        raise InputError("finishing needs both the goals and the misses, and the sources do not list both")
    if left_out := len(shots) - len(kept):
        notify(f"left out {captions.count(left_out, 'shot')} from matches with no known misses")
    return kept


def _join_spells(shots: pl.DataFrame, player: str, names: dict[str, str]) -> pl.DataFrame:
    """Put a player's teams under one key, unless the spells overlap in time, as those of namesakes do."""
    own = shots.filter(player=player)
    spells = own.group_by("key").agg(first=pl.min("date"), last=pl.max("date")).sort("first")
    if own["date"].has_nulls() or (spells["first"] <= spells["last"].shift()).any():
        return shots
    teams = ", ".join(names[key] for key in spells["key"])
    return shots.with_columns(key=pl.when(player=player).then(pl.lit(teams)).otherwise("key"))


def _finishers(shots: pl.DataFrame, groups: list[str]) -> tuple[pl.DataFrame, Finishing]:
    """Return a row for each group, and the posterior in which the row has its `number`."""
    totals = shots.group_by(groups, maintain_order=True).agg(
        shots=pl.len().cast(pl.Int64),
        goals=pl.col("goal").sum().cast(pl.Int64),
        xg=pl.sum("xg"),
        squares=(pl.col("xg") ** 2).sum(),
    )
    totals = totals.with_row_index("number")
    numbered = shots.join(totals.select(*groups, "number"), groups, nulls_equal=True)
    skill = finishing(*(numbered[name].to_numpy() for name in ("number", "xg", "goal")))

    goals, xg, squares = (totals[name].to_numpy() for name in ("goals", "xg", "squares"))
    (xg_low, xg_high), (fewest, most) = xg_interval(xg, squares), goals_interval(xg, squares)
    ratio, ratio_low, ratio_high = skill.bands()
    table = totals.drop("squares").with_columns(
        xg_low=xg_low,
        xg_high=xg_high,
        surplus=goals - xg,
        surplus_low=np.maximum(goals - most, -xg),  # as when every shot misses
        surplus_high=goals - fewest,
        finishing=ratio,
        finishing_low=ratio_low,
        finishing_high=ratio_high,
        above_average=skill.above_average(),
        spread=skill.spread,
    )
    return table, skill


def _player(name: str, known: list[str]) -> str:
    """Return the one known player who has this name, or all of its words in theirs."""
    words = _words(name)
    found = [name] if name in known else [it for it in known if _words(it) == words]
    found = found or [it for it in known if words and set(words) <= set(_words(it))]
    if len(found) > 1:
        raise InputError(f"{name!r} could be {' or '.join(map(repr, found[:6]))}: give more of the name")
    if not found:
        raise not_found("shots by", name, difflib.get_close_matches(name, known), ())
    return found[0]


def _words(name: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", name.casefold().replace("-", " "))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).split()
