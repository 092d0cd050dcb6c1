"""Shot tables that are known by their columns, and what each takes for granted."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from xgstream.events import PERIOD_STARTS, PITCH_LENGTH, PITCH_WIDTH
from xgstream.feeds.tables import cells
from xgstream.feeds.tables.table import Table


@dataclass(frozen=True)
class Layout:
    source: str | None = None
    pitch: tuple[float, float] | None = None
    direction: str | None = None
    own_goals_conceded: bool = False  # an own goal's row is known to belong to the side that conceded it


UNKNOWN = Layout()
UNDERSTAT = Layout(source="understat", pitch=(1, 1), direction="right", own_goals_conceded=True)
SPADL = Layout(pitch=(PITCH_LENGTH, PITCH_WIDTH), direction="both", own_goals_conceded=True)

# socceraction numbers these in its config module.
_SPADL_NAMES = {
    "type": {11: "shot", 12: "shot_penalty", 13: "shot_freekick"},
    "result": {0: "fail", 1: "success", 3: "owngoal", 5: "red_card"},
    "bodypart": {0: "foot", 1: "head", 2: "other", 3: "head/other", 4: "foot_left", 5: "foot_right"},
}


def recognise(table: Table) -> tuple[Table, Layout]:
    """Return the table with any columns that its layout only implies, and the layout."""

    def has(*headings: str) -> bool:
        return all(heading in table for heading in headings)

    if has("shotType", "situation", "xG", "match_id") and (has("h_a") or has("lastAction")):
        return table, UNDERSTAT
    if has("game", "location_x", "location_y", "body_part", "xG", "shot_id"):
        return _from_soccerdata(table), UNDERSTAT
    if has("period_id", "time_seconds", "start_x", "start_y"):
        return _from_spadl(table), SPADL
    return table, UNKNOWN


def _from_soccerdata(table: Table) -> Table:
    """soccerdata has no word for Understat's headers and penalties, and leaves them unknown."""

    def named(field: str, lost: str) -> pl.Series:
        words = table.parsed(field, lambda cell: None if cells.word(cell) == "unknown" else cell)
        return pl.Series(words[:].tolist(), dtype=pl.String).fill_null(lost)

    return table.with_columns(body=named("body", "head"), situation=named("situation", "penalty"))


def _from_spadl(table: Table) -> Table:
    table.require("match", "team" if "team" in table else "team_id")
    kind, result, body = (_spadl_names(table, column) for column in _SPADL_NAMES)
    is_shot = kind.str.starts_with("shot").fill_null(False)
    period = table.numbers("period")
    start = sum((period == number) * minute for number, minute in PERIOD_STARTS.items())
    actions = pl.DataFrame(
        {
            "match": table.column("match"),
            "team": _labels(table, "team" if "team" in table else "team_id"),
            "x": pl.Series(table.numbers("x"), nan_to_null=True),
            "shot": is_shot,
        }
    )
    # The away team shoots at x = 0, unless the frame was turned so that both teams play left to right.
    team = pl.col("team")
    shoots_left = (pl.col("x").filter("shot").median() < PITCH_LENGTH / 2).over("match", "team")
    sides = actions.with_columns(away=shoots_left.fill_null(False)).select(
        opponent=pl.when(team == team.min().over("match"))
        .then(team.max().over("match"))
        .otherwise(team.min().over("match")),
        side=pl.when(pl.col("away").any().over("match"))
        .then(~pl.col("away"))
        .replace_strict({True: "home", False: "away"}, default=None),
    )
    side = sides["side"]
    if "home_team_id" in table:
        side = pl.Series(
            np.where(_labels(table, "home_team_id") == _labels(table, "team_id"), "home", "away")
        )
    outcomes = {"success": "goal", "fail": "miss", "owngoal": "own goal", "red_card": "red card"}
    table = table.with_columns(
        id=table.column("action_id"),
        team=actions["team"],
        opponent=sides["opponent"],
        side=side,
        player=_labels(table, "player" if "player" in table else "player_id"),
        minute=pl.Series(start + table.numbers("time_seconds") / 60).round(4),
        outcome=result.replace_strict(outcomes, default="miss"),
        body=body.replace({"head/other": "head"}),
        situation=kind.replace_strict(
            {"shot_penalty": "penalty", "shot_freekick": "free_kick"}, default=None
        ),
    )
    return table.filter((is_shot | result.is_in(["owngoal", "red_card"])).fill_null(False).to_numpy())


def _labels(table: Table, field: str) -> pl.Series:
    return pl.Series(table.parsed(field, cells.label)[:].tolist(), dtype=pl.String)


def _spadl_names(table: Table, column: str) -> pl.Series:
    if f"{column}_name" in table:
        return _labels(table, f"{column}_name")
    if f"{column}_id" not in table:
        table.refuse(f"looks like SPADL actions, but has neither {column}_id nor {column}_name")
    names = {str(number): name for number, name in _SPADL_NAMES[column].items()}
    return _labels(table, f"{column}_id").replace_strict(names, default=None, return_dtype=pl.String)
