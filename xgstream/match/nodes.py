"""The former home of `draw_scores`, until its callers have moved."""

from typing import Any

from xgstream.match import scoreline
from xgstream.storage.settings import fitted_settings


def draw_scores(log_rates: Any, remaining: Any, packed: Any, random: Any) -> Any:
    return scoreline.draw_scores(log_rates, remaining, fitted_settings().play, random)
