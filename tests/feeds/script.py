"""A made-up match, Northbridge v Eastvale, as a list of acts."""

import json
from typing import NamedTuple

NAMES = {"home": "Northbridge", "away": "Eastvale"}
IDS = {"home": 11, "away": 22}
OTHER = {"home": "away", "away": "home"}
STARTS = {1: 0, 2: 45, 3: 90, 4: 105, 5: 120}
LEFT_CORNER_OF_BOX = 88.5, 54.16
SUBSTITUTE = 14
DISMISSALS = ("red", "second_yellow")


class Act(NamedTuple):
    kind: str  # miss, goal, own_goal, red, second_yellow, or a word that no provider has
    period: int
    minute: int  # on the match clock, at half past
    side: str  # the player's own
    shirt: int | None = 9

    @property
    def player(self):
        return self.shirt and f"{NAMES[self.side]} {self.shirt}"

    @property
    def player_id(self):
        return self.shirt and 100 * IDS[self.side] + self.shirt

    @property
    def announced(self):
        """The minute as counted from one, and the minutes added to it."""
        end = STARTS.get(self.period + 1, 200)
        return min(self.minute + 1, end), max(self.minute + 1 - end, 0)

    @property
    def credited(self):
        return OTHER[self.side] if self.kind == "own_goal" else self.side


def score(acts, side):
    return sum(a.kind in ("goal", "own_goal") and a.credited == side and a.period < 5 for a in acts)


def periods(acts):
    return sorted({1, 2, *(act.period for act in acts)})


def last_minute(acts, period):
    return max([STARTS.get(period + 1, 125), *(act.minute + 1 for act in acts if act.period == period)])


def as_json(*documents):
    return [json.dumps(document, indent=1).encode() for document in documents]
