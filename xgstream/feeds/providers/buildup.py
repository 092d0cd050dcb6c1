"""How a shot came about, for providers that do not say. Only earlier events are ever seen."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from xgstream.events import Side, Situation
from xgstream.feeds.moments import When

_PASSES = {"pass", "cross", "chipped", "through_ball", "head_pass", "lay_off"}
_ACTION_SECONDS = 10
_REBOUND_SECONDS = 5
_SET_PIECE_SECONDS = 15


class _Noted(NamedTuple):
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
        self.names: dict[Any, str | None] = {}  # of players, by the ids that it is told

    def note(
        self, when: When, team: Side, player: Hashable, action: str, restart: Situation | None = None
    ) -> None:
        """Take an action, one of `events.ASSISTS`."""
        if action in _PASSES or action == "rebound":  # the ball has moved on
            self._action.clear()
            self._passer.clear()
        if action in _PASSES:
            self._passer[team] = _Noted(when, player)
        self._action[team] = _Noted(when, action)
        if restart:
            self._restart = {team: _Noted(when, restart)}

    def shot(self, when: When, team: Side, player: Hashable, situation: Situation | None) -> dict[str, Any]:
        """Take a shot, and return its `situation`, unless that is known already, and what led to it."""
        described = self._describe(when, team, player, situation)
        self.note(when, team, player, "rebound", "set_piece" if situation == "free_kick" else None)
        return described

    def _describe(
        self, when: When, team: Side, player: Hashable, situation: Situation | None
    ) -> dict[str, Any]:
        if situation in ("penalty", "free_kick"):
            return {"situation": situation, "assist": "dead_ball", "assisted": False}
        action, passer, restart = self._action.get(team), self._passer.get(team), self._restart.get(team)
        lasts = _REBOUND_SECONDS if action and action.what == "rebound" else _ACTION_SECONDS
        assisted = passer is not None and passer.what != player and passer.within(_ACTION_SECONDS, when)
        from_restart = restart.what if restart and restart.within(_SET_PIECE_SECONDS, when) else "open_play"
        return {
            "situation": situation or from_restart,
            "assist": action.what if action and action.within(lasts, when) else "none",
            "assisted": assisted,
            **({"assister": self.names.get(passer.what)} if passer and assisted and self.names else {}),
        }
