"""Before and between matches: fixtures, ratings, seasons and staking."""

from xgstream.league.betting import Backtest, backtest
from xgstream.league.fixtures import Prediction, predict, predict_all
from xgstream.league.history import rating_history
from xgstream.league.markets import Markets, price
from xgstream.league.rating import Ratings, ratings
from xgstream.league.seasons import season
from xgstream.league.simulation import Outlook
from xgstream.league.standings import Rules

__all__ = [
    "Backtest", "Markets", "Outlook", "Prediction", "Ratings", "Rules",
    "backtest", "predict", "predict_all", "price", "rating_history", "ratings", "season",
]  # fmt: skip
