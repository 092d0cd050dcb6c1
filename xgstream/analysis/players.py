"""Goals against xG for each player or team, and how much of the gap is finishing."""

import difflib
import unicodedata
from collections.abc import Sequence
from typing import Any, Literal, Unpack

import numpy as np
import polars as pl

from xgstream import captions
from xgstream.analysis.finishing import finishing
from xgstream.analysis.played import Played, not_found
from xgstream.analysis.shot_table import shot_frame
from xgstream.analysis.totals import xg_interval
from xgstream.errors import InputError, notify
from xgstream.feeds import ReadKeywords
from xgstream.model import Model

Grouping = Literal["player", "team"]


def performance(
    *sources: Any,
    by: Grouping = "player",
    team: str | None = None,
    players: Sequence[str] = (),
    model: Model | None = None,
    **options: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """Return goals against xG for each player or team, those furthest above it first.

    `surplus` is goals less xG. `finishing` is the posterior of true goals per xG, shrunk towards 1 by the
    `spread` that the data show, and `above_average` is the chance that it exceeds 1. The interval of
    `surplus` is that of `finishing` in goals, widened if need be to reach the surplus itself, so one that
    holds 0 shows no skill. A player has a row for each of their teams.

    Args:
        sources: Files, folders, URLs, frames or events, as for `read`.
        by: "player" or "team".
        team: Keep only this team's rows. The spread is still learned from everyone.
        players: Keep only these players, and add `best`: each one's chance of being the best finisher of
            them. A surname will do, where only one player has it.
        model: The model to start from, which is left as it was. The default is the bundled one.
        options: Those of `read`.
    """
    if by not in ("player", "team"):
        raise InputError(f"by is {by!r}, but must be player or team")
    if players and by == "team":
        raise InputError("players can be compared only by player, not by team")
    played = Played(sources, model, options)
    key = None if team is None else played.team(team)
    shots = countable(shot_frame(played.states()))
    if by == "player" and shots["player"].is_null().all():
        raise InputError("the shots name no players: ask by team")
    return finishers(shots, played.names, by, key, [players] if isinstance(players, str) else players)


def countable(shots: pl.DataFrame) -> pl.DataFrame:
    """Return the shots that say something of finishing. A feed of goals alone would flatter its scorers."""
    kept = shots.filter(pl.col("shots_known"), pl.col("goal").is_not_null())
    if kept.is_empty():
        raise InputError("the sources hold no shots" + " with both goals and misses" * len(shots[:1]))
    if len(kept) < len(shots):
        left_out = captions.count(len(shots) - len(kept), "shot")
        notify(f"left out {left_out} from matches with no known misses")
    return kept


def finishers(
    shots: pl.DataFrame, names: dict[str, str], by: Grouping, key: str | None, players: Sequence[str] = ()
) -> pl.DataFrame:
    """Return the table of `performance`, from the shots of `shot_frame` and the teams' names by key."""
    groups = ["player", "key"] if by == "player" else ["key"]
    totals = shots.group_by(groups, maintain_order=True).agg(
        shots=pl.len().cast(pl.Int64),
        goals=pl.col("goal").sum().cast(pl.Int64),
        xg=pl.sum("xg"),
        squares=(pl.col("xg") ** 2).sum(),
    )
    totals = totals.with_row_index("number")
    numbered = shots.join(totals.select(*groups, "number"), groups, nulls_equal=True)
    skill = finishing(*(numbered[name].to_numpy() for name in ("number", "xg", "goal")))

    xg, surplus = totals["xg"].to_numpy(), (totals["goals"] - totals["xg"]).to_numpy()
    (xg_low, xg_high), (ratio, low, high) = xg_interval(xg, totals["squares"].to_numpy()), skill.bands()
    table = totals.drop("squares").with_columns(
        xg_low=xg_low,
        xg_high=xg_high,
        surplus=surplus,
        surplus_low=np.minimum(xg * (low - 1), surplus),
        surplus_high=np.maximum(xg * (high - 1), surplus),
        finishing=ratio,
        finishing_low=low,
        finishing_high=high,
        above_average=skill.above_average(),
        spread=skill.spread,
    )
    if key is not None:
        table = table.filter(key=key)
    if players:
        known = table["player"].drop_nulls().unique(maintain_order=True).to_list()
        table = table.filter(pl.col("player").is_in([_player(name, known) for name in players]))
        table = table.with_columns(best=skill.best_of(table["number"].to_numpy()))
    table = table.drop("number").with_columns(pl.col("key").replace(names)).rename({"key": "team"})
    return table.sort("surplus", descending=True, maintain_order=True)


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
