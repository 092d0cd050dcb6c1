"""Plots that can be published as they are. Each takes an optional `ax`, and returns it."""

from xgstream.plots.curves import result_probabilities, scoring_curves, xg_race
from xgstream.plots.learned import goals_above_xg, model_report, shot_effects, xg_map
from xgstream.plots.report import match_report
from xgstream.plots.shots import shot_map
from xgstream.plots.style import save, title

__all__ = [
    "goals_above_xg",
    "match_report",
    "model_report",
    "result_probabilities",
    "save",
    "scoring_curves",
    "shot_effects",
    "shot_map",
    "title",
    "xg_map",
    "xg_race",
]
