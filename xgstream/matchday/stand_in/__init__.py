"""A stand-in for ESPN on this machine. It plays finished matches forward in time, with faults if asked."""

from xgstream.matchday.stand_in.playback import Playback
from xgstream.matchday.stand_in.site import Faults, StandIn

__all__ = ["Faults", "Playback", "StandIn"]
