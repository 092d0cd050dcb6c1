"""Bookmakers' odds as probabilities."""

import math
from collections.abc import Sequence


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
    return [chance / (1 + excess) for chance in chances]
