"""Scores of probability forecasts. Forecasts and outcomes are arrays with a row each; lower is better."""

import numpy as np

from xgstream.numerics.jit import Floats, Ints

_BINS = 10


def result_outcomes(home_goals: Floats, away_goals: Floats) -> Floats:
    """Return rows of home win, draw and away win, with a 1 for what happened."""
    return np.eye(3)[1 - np.sign(np.subtract(home_goals, away_goals)).astype(int)]


def log_losses(forecasts: Floats, outcomes: Floats) -> Floats:
    """A forecast of one column is the chance of a goal; one of several has a column for each result."""
    chances = (forecasts * outcomes).sum(1)
    if forecasts.shape[1] == 1:
        chances += ((1 - forecasts) * (1 - outcomes))[:, 0]
    return -np.log(chances.clip(1e-9))


def brier_scores(forecasts: Floats, outcomes: Floats) -> Floats:
    return ((forecasts - outcomes) ** 2).sum(1)


def ranked_probability_scores(forecasts: Floats, outcomes: Floats) -> Floats:
    return ((forecasts - outcomes).cumsum(1)[:, :-1] ** 2).mean(1)


def tenths(forecasts: Floats, outcomes: Floats, groups: Ints | None = None, size: int = 1) -> Floats:
    """Return the sums of forecasts and of outcomes, and the count, in each tenth of probability.

    With each row's group, out of `size`, there is a first axis for the groups.
    """
    bins = np.minimum(forecasts * _BINS, _BINS - 1).astype(int)
    bins = (bins if groups is None else bins + _BINS * groups[:, None]).ravel("F")
    sums = [np.bincount(bins, it, size * _BINS) for it in (forecasts.ravel("F"), outcomes.ravel("F"), None)]
    by_group = np.array(sums, float).reshape(3, size, _BINS).swapaxes(0, 1)
    return by_group[0] if groups is None else by_group


def calibration_error(tenths: Floats) -> float:
    """Return the mean gap between forecast and frequency over the tenths, weighted by their counts."""
    forecast, happened, counts = tenths
    return float(abs(forecast - happened).sum() / counts.sum())
