"""What led to each shot, where the table is a provider's log of all actions."""

from typing import Any

import numpy as np
import polars as pl

from xgstream.feeds.providers.buildup import SET_PIECE_SECONDS, Buildup
from xgstream.feeds.tables.deriving import with_rules
from xgstream.feeds.tables.table import Coded, Table, group

OF_ACTIONS = "deed", "restart"  # the rules that are for the rows before a shot
_ROWS_FOR_EACH_PLAY = 10  # at least, or the log has been cut down to its shots

Described = dict[str, Coded]


def with_buildup(log: Table, plays: Table, shots: np.ndarray, described: Described) -> Described:
    """Fill in each shot's last action, assister and situation. What its own row says stands."""
    if "deed" not in log.layout.rules or "team" not in log or len(log) < _ROWS_FOR_EACH_PLAY * len(plays):
        return described
    situations = dict(zip(plays.rows[shots].tolist(), described["situation"][shots], strict=True))
    found = _follow(log, situations)
    fields = ["assist", "assisted", "assister", *["situation"] * ("restart" in log.layout.rules)]
    told, filled = [found.get(row, {}) for row in plays.rows.tolist()], described.copy()
    for field in fields:
        column = Coded.from_meanings([it.get(field) for it in told], np.arange(len(plays)))
        if field == "assister":
            column = Coded(column.values, column.codes * filled["assisted"].where(bool))
        filled[field] = described[field].otherwise(column)
    return filled


def _follow(log: Table, situations: dict[int, Any]) -> dict[int, dict[str, Any]]:
    """Return the build-up of the shots in these rows, given the situations that the rows state."""
    moments = _just_before(log, np.isin(log.rows, list(situations)))
    if moments.is_empty():
        return {}
    near = with_rules(log.filter(np.isin(log.rows, moments["row"])), OF_ACTIONS)
    fields = "team", "player_id" if "player_id" in near else "player", "player", *OF_ACTIONS
    order = near.rows.searchsorted(moments["row"])
    columns = [*moments, *(near.text(field).gather(order) for field in fields)]
    buildup, found = Buildup(), {}
    for row, period, minute, team, who, name, deed, restart in zip(
        *map(pl.Series.to_list, columns), strict=True
    ):
        buildup.names[who] = name
        if row in situations:
            found[row] = buildup.describe_shot((period, minute), team, who, situations[row])
        elif deed:
            buildup.note((period, minute), team, who, deed, restart)
    return found


def _just_before(log: Table, is_shot: np.ndarray) -> pl.DataFrame:
    """Return the row, period and minute of each shot and of what came just before it, in playing order."""

    def numbers(field: str) -> pl.Series:  # a row that is no play is not worth refusing
        column = log.column(field)
        column = column.str.replace(",", ".", literal=True) if column.dtype == pl.String else column
        return column.cast(pl.Float64, strict=False).fill_nan(None)

    minutes = numbers("elapsed") / 60 if "elapsed" in log else numbers("minute") + numbers("second") / 60
    periods = group(log.distinct("match")[1], log.distinct("period")[1])  # numbered through all the matches
    rows = pl.DataFrame(
        {"row": log.rows, "period": periods, "minute": minutes, "index": numbers("index"), "is_shot": is_shot}
    )
    ordered, minute = rows.drop_nulls("minute").sort("period", "minute", "index", "row"), pl.col("minute")
    wait = pl.when("is_shot").then(minute).backward_fill().over("period") - minute
    return ordered.filter(60 * wait <= SET_PIECE_SECONDS + 1).select("row", "period", "minute")
