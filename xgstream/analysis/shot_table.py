"""A row for each shot, with its xG."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, Unpack

import polars as pl

from xgstream import captions
from xgstream.analysis.played import Played
from xgstream.errors import InputError
from xgstream.feeds import ReadKeywords
from xgstream.match.state import MatchState
from xgstream.model import Model

_SCHEMA: dict[str, Any] = {
    **dict.fromkeys(("match", "date", "competition", "season", "team", "opponent", "side"), pl.String),
    **dict.fromkeys(("id", "player", "assister"), pl.String),
    "period": pl.Int64,
    "minute": pl.Float64,
    "clock": pl.String,
    **dict.fromkeys(("x", "y"), pl.Float64),
    **dict.fromkeys(("body", "situation"), pl.String),
    **dict.fromkeys(("on_target", "goal"), pl.Boolean),
    **dict.fromkeys(("xg", "xg_low", "xg_high", "provider_xg"), pl.Float64),
    "shots_known": pl.Boolean,
    "key": pl.String,  # of the team; not in the public table
}
_ROWS_AT_ONCE = 20_000


def shots(*sources: Any, model: Model | None = None, **options: Unpack[ReadKeywords]) -> pl.DataFrame:
    """Return a row for each shot, with its xG and that xG's 95% credible interval.

    The xG is the one that `track` gives: from before the shot's outcome, or any later one, was learned.
    What the source does not say is null. Own goals and the kicks of a shoot-out are not shots.

    Args:
        sources: Files, folders, URLs, polars or pandas frames, or events, as for `read`.
        model: The model to start from, which is left as it was. The default is the bundled one.
        options: Those of `read`.
    """
    frame = shot_frame(Played(sources, model, options).states())
    if frame.is_empty():
        raise InputError("the sources hold no shots")
    return frame.drop("key")


def shot_frame(states: Iterable[tuple[MatchState, tuple[str, str]]]) -> pl.DataFrame:
    """Return the shots of these matches, by date and then in playing order."""
    rows = itertools.chain.from_iterable(itertools.starmap(_rows, states))
    parts = [pl.DataFrame(schema=_SCHEMA)]
    while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
        parts.append(pl.DataFrame(dict(zip(_SCHEMA, zip(*batch, strict=True), strict=True)), _SCHEMA))
    frame = pl.concat(parts).with_columns(pl.col("date").str.to_date("%F"))
    return frame.sort("date", nulls_last=True, maintain_order=True)


def _rows(state: MatchState, keys: tuple[str, str]) -> Iterator[tuple[Any, ...]]:
    match, shots_known = state.header, state.shots_known
    about = match.match, match.kickoff and match.kickoff[:10], match.competition, match.season
    opponent = None if "opponent" in match.missing else match.away
    teams = {"home": (match.home, opponent, opponent and "home"), "away": (match.away, match.home, "away")}
    timed, has_outcomes = "minutes" not in match.missing, "outcomes" not in match.missing
    for shot, band in state.shot_bands():
        when = (shot.period, shot.minute, captions.minute(shot.period, shot.minute)) if timed else [None] * 3
        # A goal from a feed of goals alone says nothing of the chance.
        xg = (band.mean, band.low, band.high) if shot.located or shots_known else [None] * 3
        yield (
            *about,
            *teams[shot.team],
            *(shot.id, shot.player, shot.assister),
            *when,
            *(shot.x, shot.y, shot.body, shot.situation, shot.on_target),
            bool(shot.goal) if has_outcomes else None,
            *xg,
            shot.provider_xg,
            shots_known,
            keys[shot.team == "away"],
        )
