"""Plots that can be published as they are. Each takes an optional `ax`, and returns it."""

from xgstream.plots.curves import result_probabilities, scoring_curves, xg_race
from xgstream.plots.report import match_report
from xgstream.plots.shots import shot_map
from xgstream.plots.style import save, title

__all__ = ["match_report", "result_probabilities", "save", "scoring_curves", "shot_map", "title", "xg_race"]
