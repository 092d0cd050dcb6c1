"""A match's timeline as a frame, whose columns are the same for every match."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from xgstream import captions
from xgstream.events import SIDES, LiveOdds, Shot
from xgstream.history import MatchHistory
from xgstream.updates import Band, Markets, Update

_EDGES = ("", "_low", "_high")  # the endings of a band's three columns
_OUTCOMES = ("home", "draw", "away")
_OF_UPDATE = {
    **dict.fromkeys(("match", "event", "type", "status"), pl.String),
    "period": pl.Int64,
    "minute": pl.Float64,
}
_OF_EVENT = {
    **dict.fromkeys(("team", "player"), pl.String),
    **dict.fromkeys(("x", "y"), pl.Float64),
    **dict.fromkeys(("body", "situation"), pl.String),
    "goal": pl.Boolean,
    "assister": pl.String,
    "on_target": pl.Boolean,
}
_TEAM_VALUES = {
    "team": pl.String,
    "goals": pl.Int64,
    "shots": pl.Int64,
    "red_cards": pl.Int64,
    "rated": pl.Boolean,
}
_TEAM_BANDS = ("xg", "scoring", "shifted", "scores_again")
_TOTAL_LINE = 2.5


def _band_columns(*names: str) -> dict[str, type[pl.Float64]]:
    return {name + edge: pl.Float64 for name in names for edge in _EDGES}


_SCHEMA: dict[str, Any] = {
    **_OF_UPDATE,
    "clock": pl.String,
    **_OF_EVENT,
    **_band_columns("shot"),
    **dict.fromkeys((f"odds_{outcome}" for outcome in _OUTCOMES), pl.Float64),
    **{
        f"{side}_{name}": kind
        for side in SIDES
        for name, kind in (_TEAM_VALUES | _band_columns(*_TEAM_BANDS)).items()
    },
    **_band_columns(*(f"result_{outcome}" for outcome in _OUTCOMES), "qualify_home", "qualify_away"),
    **dict.fromkeys(("shoot_out_home", "shoot_out_away"), pl.Int64),
    "shots_known": pl.Boolean,
    **dict.fromkeys((f"deserved_{outcome}" for outcome in _OUTCOMES), pl.Float64),
    **dict.fromkeys(("home_expected_points", "away_expected_points"), pl.Float64),
    **_band_columns(
        "next_goal_home", "next_goal_away", "next_goal_none", "both_score", f"over_{_TOTAL_LINE}"
    ),
}
_FORECASTS = r"(result|qualify|next_goal|both_score|over)_?.*|.*_(scores_again|scoring|shifted).*"
_DESERVED = r"deserved_.*|.*_expected_points"
# The columns that mean nothing when the source lacks something.
_UNKNOWN_WITHOUT: dict[str, str] = {
    "shots": r"(home|away)_(xg|scoring|shifted).*",
    "minutes": rf"period|minute|clock|{_FORECASTS}",
    "outcomes": rf"goal|(home|away)_goals|{_FORECASTS}",
    "opponent": f"{_FORECASTS}|{_DESERVED}",
    "home": "home_(goals|shots|red_cards|xg.*)",
    "away": "away_(goals|shots|red_cards|xg.*)",
}


def timeline_frame(history: MatchHistory) -> pl.DataFrame:
    shots_known, stated_shots, rows = history.updates[-1].shots_known, None, []
    for event, update in history.steps:
        row = {name: getattr(event, name, None) for name in _OF_EVENT}
        row |= dict(_values(update), shots_known=shots_known)
        if not shots_known:
            stated_shots = captions.stated_shots(event) or stated_shots
            row |= {f"{side}_shots": getattr(stated_shots, side, None) for side in SIDES}
        if isinstance(event, Shot) and (shots_known or event.located):
            row |= dict(_band("shot", update.shot))
        if isinstance(event, LiveOdds):
            row |= {f"odds_{outcome}": getattr(event.odds, outcome) for outcome in _OUTCOMES}
        rows.append(row)
    uncovered = set(SIDES).difference(captions.covered_sides(history.updates[-1]))
    lacking = _UNKNOWN_WITHOUT.keys() & {*history.match.missing, *uncovered, *["shots"] * (not shots_known)}
    frame = pl.DataFrame(rows, _SCHEMA)
    for lack in lacking:
        unknown = frame.select(f"^({_UNKNOWN_WITHOUT[lack]})$").schema
        frame = frame.with_columns(pl.lit(None, kind).alias(name) for name, kind in unknown.items())
    return frame


def _values(update: Update) -> Iterator[tuple[str, Any]]:
    yield from ((name, getattr(update, name)) for name in _OF_UPDATE)
    yield "clock", captions.minute(update.period, update.minute)
    for side in SIDES:
        team = getattr(update, side)
        yield from ((f"{side}_{name}", getattr(team, name)) for name in _TEAM_VALUES)
        for name in _TEAM_BANDS:
            yield from _band(f"{side}_{name}", getattr(team, name))
        yield from _band(f"qualify_{side}", getattr(update.qualify, side, None))
        yield f"shoot_out_{side}", getattr(update.shoot_out, side, None)
        yield f"{side}_expected_points", getattr(update.deserved, f"{side}_points", None)
    for outcome in _OUTCOMES:
        yield from _band(f"result_{outcome}", getattr(update.result, outcome))
        yield f"deserved_{outcome}", getattr(update.deserved, outcome, None)
    if update.markets:
        yield from _main_markets(update.markets)


def _main_markets(markets: Markets) -> Iterator[tuple[str, float]]:
    for outcome in ("home", "away", "none"):
        yield from _band(f"next_goal_{outcome}", getattr(markets.next_goal, outcome, None))
    yield from _band("both_score", markets.both_score.yes)
    over = next((total.over for total in markets.totals if total.line == _TOTAL_LINE), None)
    yield from _band(f"over_{_TOTAL_LINE}", over)


def _band(name: str, band: Band | None) -> Iterator[tuple[str, float]]:
    if band:
        yield from zip((name + edge for edge in _EDGES), (band.mean, band.low, band.high), strict=True)
