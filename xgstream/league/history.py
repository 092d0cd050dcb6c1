"""Ratings over time: filtered, as they stood, and smoothed, with the hindsight of later matches."""

from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl

from xgstream.errors import InputError
from xgstream.league import rating
from xgstream.league.past import Date, day_of, learn, records_of
from xgstream.model import Model
from xgstream.teams.evidence import date_of
from xgstream.teams.views import Terms
from xgstream.tracking.backfill import Progress

_COLUMNS = [quantity + edge for quantity in rating.QUANTITIES for edge in ("", "_low", "_high")]


def rating_history(
    source: Any = None,
    model: Model | None = None,
    *,
    competition: str | None = None,
    teams: Collection[str] = (),
    date: Date | None = None,
    progress: Progress = iter,
) -> pl.DataFrame:
    """Teach the model the source's matches, and return each team's ratings after each of its rounds.

    There are two rows for each, whose `estimate` is "filtered" or "smoothed". They cover all the matches that
    the model holds from before `date`, in every league, or in `competition`, or in the leagues of `teams`.
    """
    model, day = model or Model.bundled(), None if date is None else day_of(date)
    learn(model, records_of(source, model), date, progress)
    view = model.ratings.view(day)
    groups = view.groups(competition)
    if teams:
        ids = [id for team in teams for id in view.teams_called(team)]
        groups = [group for group in groups if any(view.has_had(group, id) for id in ids)]
    if not (points := model.ratings.history(groups, view.until)):
        raise InputError("the model holds no matches of these teams, so no history: give a FILE of results")
    facts = pl.DataFrame(
        [(it.group.name, view.team(it.id).name, it.round, date_of(it.day)) for it in points],
        {"competition": pl.String, "team": pl.String, "round": pl.Int64, "date": pl.String},
        orient="row",
    ).with_columns(pl.col("date").str.to_date("%F"))
    frames = []
    for estimate in ("filtered", "smoothed"):
        terms = Terms(*np.array([getattr(point, estimate) for point in points]).swapaxes(0, 1))
        values = pl.DataFrame(rating.bands(terms).reshape(len(points), -1), _COLUMNS, orient="row")
        frames.append(facts.hstack(values).insert_column(2, pl.lit(estimate).alias("estimate")))
    return pl.concat(frames).sort("competition", "team", "estimate", "round")
