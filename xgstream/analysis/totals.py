"""Intervals for the xG, goals and expected points of a run of shots or matches.

A total of xG is a sum over shots that come as a Poisson process, so its variance is estimated by Σ xGᵢ².
The interval for the underlying total is that of the gamma distribution with this mean and variance.

Given the shots, goals are Poisson binomial, with mean Σ xGᵢ and variance Σ xGᵢ(1 − xGᵢ). Their range is that
of the binomial distribution with the same two moments, whose number of trials need not be whole.
"""

import functools
from collections.abc import Iterable

import numpy as np
from scipy.special import bdtrik, gammaincinv

from xgstream.numerics.jit import Floats

TAILS = (0.025, 0.975)


def xg_interval(totals: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """Return the 95% interval's edges, given each group's sum of xG and sum of xG². NaN stays NaN."""
    with np.errstate(invalid="ignore"):
        shape = totals**2 / squares
    low, high = (np.where(totals == 0, 0.0, totals * gammaincinv(shape, tail) / shape) for tail in TAILS)
    return low, high


def goals_interval(totals: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """Return the 95% range of an average finisher's goals, given the same sums. It holds the xG itself."""
    low, high = (np.ceil(bdtrik(tail, totals**2 / squares, squares / totals)) for tail in TAILS)
    return np.fmin(low, np.floor(totals)), np.fmax(high, np.ceil(totals))


def points_interval(wins: Iterable[float], draws: Iterable[float]) -> tuple[float, float]:
    """Return the central 95% range of the points from independent matches with these chances."""
    matches = ([max(1 - win - draw, 0.0), draw, 0.0, win] for win, draw in zip(wins, draws, strict=True))
    chances = functools.reduce(np.convolve, matches, np.ones(1))
    low, high = np.searchsorted(chances.cumsum(), TAILS).tolist()
    return float(low), float(high)
