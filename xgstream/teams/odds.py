"""Bookmakers' odds as probabilities."""

import math
from collections.abc import Sequence

from xgstream.events import Odds

# The sum of 1/price in a real market. Outside it, the prices are a placeholder or a slip.
_THINNEST_BOOK, _FATTEST_BOOK = 0.8, 1.5


def fair_result(odds: Odds) -> list[float] | None:
    """Return the chances of a home win, a draw and an away win, or None if the prices are no market."""
    prices = odds.home, odds.draw, odds.away
    return remove_margin(prices) if is_market(prices) else None


def fair_over(odds: Odds) -> float | None:
    """Return the chance of three goals or more, if the odds price it."""
    if odds.over and odds.under and is_market((odds.over, odds.under)):
        return remove_margin((odds.over, odds.under))[0]
    return None


def is_market(prices: Sequence[float]) -> bool:
    """Return whether prices on outcomes that cover every case add up as a bookmaker's do."""
    return _THINNEST_BOOK <= sum(1 / price for price in prices) <= _FATTEST_BOOK


def remove_margin(prices: Sequence[float]) -> list[float]:
    """Return the probabilities (1/price)^k that sum to 1.

    Bookmakers put more of their margin on long shots, which this undoes and dividing by the sum does not.
    """
    logs = [-math.log(price) for price in prices]
    power = 0.0
    for _ in range(100):  # Newton's method, from the side on which it cannot overshoot
        chances = [math.exp(power * log) for log in logs]
        excess = sum(chances) - 1
        if excess < 1e-14:
            break
        power -= excess / sum(chance * log for chance, log in zip(chances, logs, strict=True))
    return [max(chance / (1 + excess), 1e-12) for chance in chances]
