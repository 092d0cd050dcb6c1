"""The papers' batch models of team strength, behind one set of verbs. They need the `papers` extra."""

from xgstream.reference.comparison import Contender, compare
from xgstream.reference.fitting import METHODS, fit, load
from xgstream.reference.model import BatchModel
from xgstream.reference.settings import THESIS_STATISTICS

__all__ = ["METHODS", "THESIS_STATISTICS", "BatchModel", "Contender", "compare", "fit", "load"]
