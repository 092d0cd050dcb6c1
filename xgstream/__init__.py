"""Follow a football match as it happens: Bayesian xG and result probabilities with credible bands."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xgstream.analysis import performance as performance
    from xgstream.errors import InputError as InputError
    from xgstream.errors import Notice as Notice
    from xgstream.evaluation import evaluate as evaluate
    from xgstream.events import Clock as Clock
    from xgstream.events import End as End
    from xgstream.events import Match as Match
    from xgstream.events import Odds as Odds
    from xgstream.events import OwnGoal as OwnGoal
    from xgstream.events import RedCard as RedCard
    from xgstream.events import Retract as Retract
    from xgstream.events import Shot as Shot
    from xgstream.feeds import read as read
    from xgstream.feeds.live import follow as follow
    from xgstream.feeds.live import poll as poll
    from xgstream.model import Model as Model
    from xgstream.timeline import Timeline as Timeline
    from xgstream.timeline import replay as replay
    from xgstream.tracking.tracker import Tracker as Tracker
    from xgstream.updates import Band as Band
    from xgstream.updates import Update as Update

# Imported on first use, so that the command starts quickly.
_HOMES = {
    "InputError": "errors",
    "Notice": "errors",
    "Clock": "events",
    "End": "events",
    "Match": "events",
    "Odds": "events",
    "OwnGoal": "events",
    "RedCard": "events",
    "Retract": "events",
    "Shot": "events",
    "performance": "analysis",
    "evaluate": "evaluation",
    "read": "feeds",
    "follow": "feeds.live",
    "poll": "feeds.live",
    "Model": "model",
    "Timeline": "timeline",
    "replay": "timeline",
    "Tracker": "tracking.tracker",
    "Band": "updates",
    "Update": "updates",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("analysis", "league", "plots", "reference", "simulate"):
        return importlib.import_module(f"xgstream.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'xgstream' has no attribute {name!r}")
    return getattr(importlib.import_module(f"xgstream.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
