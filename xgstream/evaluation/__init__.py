"""Forecasting past matches before learning from them, and scoring those forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Unpack

import polars as pl

from xgstream import feeds
from xgstream.evaluation.beside import beside_learning
from xgstream.evaluation.forecasts import Forecasts, forecast_everything
from xgstream.evaluation.scorecard import scorecard, scoring_calibration
from xgstream.feeds.options import ReadKeywords
from xgstream.feeds.record import Record
from xgstream.model import Model
from xgstream.tracking.backfill import load_for


@dataclass(frozen=True)
class Evaluation:
    """Forecasts of past matches and their scores, as polars frames."""

    forecasts: Forecasts  # every one that was made
    scored: Forecasts  # those with an outcome, from the first date asked for
    scores: pl.DataFrame  # by task, competition, season and forecaster
    scores_again: pl.DataFrame  # the mean chance of scoring again, beside how often a side did

    @classmethod
    def of(
        cls, records: Sequence[Record], model: Model, *, use_odds: bool, since: date | None = None
    ) -> "Evaluation":
        """Forecast the matches, teaching the model as it goes, and score those from `since`."""
        with beside_learning(len(records)) as beside:
            forecasts = forecast_everything(model, records, beside, use_odds=use_odds)
        return cls.scoring(forecasts, forecasts.to_score(since))

    @classmethod
    def scoring(cls, forecasts: Forecasts, scored: Forecasts) -> "Evaluation":
        return cls(forecasts, scored, scorecard(scored), scoring_calibration(scored.scores_again))


def evaluate(
    *sources: Any, model: Model | None = None, since: date | None = None, **options: Unpack[ReadKeywords]
) -> Evaluation:
    """Forecast every shot and match in the sources from earlier ones, starting from a blank model.

    Pass a `Model.blank(...)` to try other features. The options are those of `read`; odds are evidence
    only if `odds` is among them. Matches before `since` are learned from but not scored.
    """
    reading, model = feeds.ReadOptions(**options), model.copy() if model else Model.blank()
    records = load_for(model, sources, reading)
    return Evaluation.of(records, model, use_odds=reading.odds is not None, since=since)
