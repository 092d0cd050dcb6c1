"""Before and between matches: fixtures, ratings, seasons and staking."""

from xgstream.league.betting import Backtest, backtest
from xgstream.league.fixtures import Prediction, predict, predict_all
from xgstream.league.history import rating_history
from xgstream.league.live_table import AsItStands, as_it_stands
from xgstream.league.rating import LeagueRating, Ratings, league_ratings, ratings
from xgstream.league.seasons import season
from xgstream.league.simulation import Outlook
from xgstream.league.standings import Rules
from xgstream.match.markets import price
from xgstream.updates import Markets

__all__ = [
    "AsItStands", "Backtest", "LeagueRating", "Markets", "Outlook", "Prediction", "Ratings", "Rules",
    "as_it_stands", "backtest", "league_ratings",
    "predict", "predict_all", "price", "rating_history", "ratings", "season",
]  # fmt: skip
