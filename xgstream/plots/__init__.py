"""Plots that can be published as they are. Each single plot takes an optional `ax`, and returns it."""

from xgstream.plots.animation import animate
from xgstream.plots.curves import qualify_probabilities, result_probabilities, scoring_curves, xg_race
from xgstream.plots.learned import goals_above_xg, model_report, shot_effects, xg_map
from xgstream.plots.posterior import posterior_report
from xgstream.plots.report import Size, match_report
from xgstream.plots.review import team_review
from xgstream.plots.scene import Look
from xgstream.plots.shots import shot_map
from xgstream.plots.style import save, title
from xgstream.plots.themes import ThemeName

__all__ = [
    "Look",
    "Size",
    "ThemeName",
    "animate",
    "goals_above_xg",
    "match_report",
    "model_report",
    "posterior_report",
    "qualify_probabilities",
    "result_probabilities",
    "save",
    "scoring_curves",
    "shot_effects",
    "shot_map",
    "team_review",
    "title",
    "xg_map",
    "xg_race",
]
