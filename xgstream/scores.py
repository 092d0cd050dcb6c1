"""Scores of probability forecasts. Forecasts and outcomes are arrays with a row each; lower is better."""

import numpy as np

from xgstream.compiled import Floats

_BINS = 10


def result_outcomes(home_goals: Floats, away_goals: Floats) -> Floats:
    """Return rows of home win, draw and away win, with a 1 for what happened."""
    return np.eye(3)[1 - np.sign(np.subtract(home_goals, away_goals)).astype(int)]


def log_losses(forecasts: Floats, outcomes: Floats) -> Floats:
    """A forecast of one column is the chance of a goal; one of several has a column for each result."""
    if forecasts.shape[1] == 1:
        forecasts, outcomes = np.c_[forecasts, 1 - forecasts], np.c_[outcomes, 1 - outcomes]
    return -np.log((forecasts * outcomes).sum(1).clip(1e-9))


def brier_scores(forecasts: Floats, outcomes: Floats) -> Floats:
    return ((forecasts - outcomes) ** 2).sum(1)


def ranked_probability_scores(forecasts: Floats, outcomes: Floats) -> Floats:
    return ((forecasts - outcomes).cumsum(1)[:, :-1] ** 2).mean(1)


def reliability(forecasts: Floats, outcomes: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the mean forecast, the frequency and the count in each occupied tenth of probability."""
    bins = np.minimum(forecasts.ravel() * _BINS, _BINS - 1).astype(int)
    counts = np.bincount(bins)
    forecast, happened = (np.bincount(bins, values.ravel())[counts > 0] for values in (forecasts, outcomes))
    counts = counts[counts > 0]
    return forecast / counts, happened / counts, counts.astype(float)


def calibration_error(forecasts: Floats, outcomes: Floats) -> float:
    """Return the mean gap between forecast and frequency over those tenths, weighted by their counts."""
    forecast, frequency, counts = reliability(forecasts, outcomes)
    return float(np.average(abs(forecast - frequency), weights=counts))
