"""The papers' batch models of team strength and of shots. They need the `papers` extra."""

from xgstream.reference.comparison import Contender, compare
from xgstream.reference.fitting import METHODS, fit, load
from xgstream.reference.model import BatchModel
from xgstream.reference.settings import THESIS_STATISTICS
from xgstream.reference.shot_regression import TERMS, ShotRegression, fit_shots

__all__ = [
    "METHODS",
    "TERMS",
    "THESIS_STATISTICS",
    "BatchModel",
    "Contender",
    "ShotRegression",
    "compare",
    "fit",
    "fit_shots",
    "load",
]
