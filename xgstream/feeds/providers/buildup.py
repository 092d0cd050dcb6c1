"""Logs of all a match's actions, from which each shot's build-up is told. Only earlier ones are ever seen."""

from typing import Any

from msgspec import Struct

from xgstream.events import Side, Situation
from xgstream.feeds.moments import When

_PASSES = {"pass", "cross", "chipped", "through_ball", "head_pass", "lay_off"}
ACTION_SECONDS = 10
_REBOUND_SECONDS = 5
SET_PIECE_SECONDS = 15


class _Noted(Struct, gc=False):
    when: When
    what: Any

    def within(self, seconds: int, now: When) -> bool:
        return self.when[0] == now[0] and 60 * (now[1] - self.when[1]) <= seconds


class Buildup:
    """Tell it of each action and each shot, in playing order."""

    def __init__(self) -> None:
        self._action: dict[Side, _Noted] = {}
        self._passer: dict[Side, _Noted] = {}
        self._restart: dict[Side, _Noted] = {}
        self.names: dict[Any, str | None] = {}  # of players, by their ids

    def note(self, when: When, team: Side, who: Any, action: str, restart: Situation | None = None) -> None:
        """Take an action, one of `events.ASSISTS`."""
        if action in _PASSES or action == "rebound":  # the ball has moved on
            self._action.clear()
            self._passer = {team: _Noted(when, who)} if action in _PASSES else {}
        self._action[team] = _Noted(when, action)
        if restart:
            self._restart = {team: _Noted(when, restart)}

    def describe_shot(self, when: When, team: Side, who: Any, situation: Situation | None) -> dict[str, Any]:
        """Note a shot, and return its `situation`, unless that is known already, and what led to it."""
        action, passer, restart = self._action.get(team), self._passer.get(team), self._restart.get(team)
        self.note(when, team, who, "rebound", "set_piece" if situation == "free_kick" else None)
        if situation in ("penalty", "free_kick"):
            return {"situation": situation, "assist": "dead_ball", "assisted": False, "assister": None}
        lasts = _REBOUND_SECONDS if action and action.what == "rebound" else ACTION_SECONDS
        assisted = passer is not None and passer.what != who and passer.within(ACTION_SECONDS, when)
        from_restart = restart.what if restart and restart.within(SET_PIECE_SECONDS, when) else "open_play"
        return {
            "situation": situation or from_restart,
            "assist": action.what if action and action.within(lasts, when) else "none",
            "assisted": assisted,
            "assister": self.names.get(passer.what) if passer and assisted else None,
        }
