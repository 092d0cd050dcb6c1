"""Shots in bulk: a row a shot, the table, a team's season, who finishes well, and what the model knows."""

from xgstream.analysis.league_table import table
from xgstream.analysis.learned import effects, exact_posterior, xg_surface
from xgstream.analysis.players import performance
from xgstream.analysis.shot_table import shots
from xgstream.analysis.team_review import Review, review

__all__ = ["Review", "effects", "exact_posterior", "performance", "review", "shots", "table", "xg_surface"]
