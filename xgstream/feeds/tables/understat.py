"""Understat's shots."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import polars as pl

from xgstream.events import End, Event, Match, OwnGoal, Shot, Tally
from xgstream.feeds.pitch import OPTA
from xgstream.feeds.record import Record

BODIES = {"RightFoot": "right_foot", "LeftFoot": "left_foot", "Head": "head", "OtherBodyPart": "other"}
SITUATIONS = {
    "OpenPlay": "open_play", "FromCorner": "corner", "SetPiece": "set_piece",
    "DirectFreekick": "free_kick", "Penalty": "penalty",
}  # fmt: skip
ASSISTS = {
    "Pass": "pass", "Cross": "cross", "Chipped": "chipped", "Throughball": "through_ball",
    "HeadPass": "head_pass", "LayOff": "lay_off", "Aerial": "aerial", "TakeOn": "take_on",
    "Rebound": "rebound", "BallRecovery": "recovery", "BallTouch": "touch", "Dispossessed": "tackle",
    "Tackle": "tackle", "Interception": "tackle", "BlockedPass": "tackle", "Standard": "dead_ball",
    "None": "none",
}  # fmt: skip


def read_rows(rows: Iterable[Mapping[str, Any]], name: str) -> list[Record]:
    """Return the matches in Understat's shots, as its match JSON lists them."""
    return read_frame(pl.DataFrame(list(rows), infer_schema_length=None))


def read_frame(frame: pl.DataFrame) -> list[Record]:
    whole = pl.col("id", "match_id", "season", "h_goals", "a_goals").cast(pl.Float64).cast(pl.Int64)
    frame = frame.with_columns(whole, pl.col("minute", "X", "Y", "xG").cast(pl.Float64)).sort(
        "match_id", "id"
    )
    x, y = OPTA.to_metres(frame["X"].to_numpy() * 100, frame["Y"].to_numpy() * 100)
    falls = (pl.col("minute").shift(-1) < pl.col("minute")).fill_null(False)
    first_half = (pl.col("minute") < 45) | (falls.cum_sum(reverse=True) > 0).over("match_id")
    plays = frame.select(
        "id", pl.when(first_half).then(1).otherwise(2), "minute", "h_a", "result", pl.Series("x", x),
        pl.Series("y", y), "xG", "player", "shotType", "situation", pl.col("lastAction").fill_null("None"),
        pl.col("player_assisted").is_not_null(),
    )  # fmt: skip
    heads = frame.group_by("match_id", maintain_order=True).agg(
        pl.len(), pl.col("h_team", "a_team", "date", "season", "h_goals", "a_goals").first()
    )
    records, start = [], 0
    for id, count, home, away, date, season, *score in heads.iter_rows():
        match = Match(
            match=str(id), home=home, away=away, kickoff=date, season=str(season), source="understat"
        )
        records.append(Record(match, partial(_events, plays.slice(start, count), str(id), Tally(*score))))
        start += count
    return records


def _events(plays: pl.DataFrame, match: str, score: Tally) -> list[Event]:
    events: list[Event] = []
    for id, period, minute, side, result, x, y, xg, player, body, situation, action, assisted in plays.rows():
        own = result == "OwnGoal"
        team = "home" if (side == "h") != own else "away"
        play = {
            "match": match,
            "id": str(id),
            "period": period,
            "minute": minute,
            "team": team,
            "player": player,
        }
        events.append(
            OwnGoal(**play) if own else Shot(
                **play, x=x, y=y, goal=result == "Goal", body=BODIES.get(body), situation=SITUATIONS.get(situation),
                assist=ASSISTS.get(action, "other"), assisted=assisted, provider_xg=xg,
            )
        )  # fmt: skip
    return [*events, End(match=match, score=score)]
