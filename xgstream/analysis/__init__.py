"""Questions about shots in bulk: who finishes well, and what the model has learned."""

from xgstream.analysis.learned import effects, xg_surface
from xgstream.analysis.season import exact_posterior, performance

__all__ = ["effects", "exact_posterior", "performance", "xg_surface"]
