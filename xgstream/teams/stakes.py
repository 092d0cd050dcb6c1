"""What is at stake late in a league season, when a side with nothing to play for does worse."""

import math
from itertools import starmap
from operator import truediv

from xgstream.teams.evidence import Pair

Table = dict[str, tuple[int, int]]  # each team's points and matches this season

_FEWEST_TEAMS = 14  # a smaller league is seldom a plain double round robin
_FADE_MATCHES = 4.0
_UNPLAYED = 0, 0
# The places on either side of each line, and what it is worth: the title, the top four and six, and safety.
_PRIZES = (0, 1, 1.0), (3, 4, 0.4), (5, 6, 0.4), (-4, -3, 1.0)


def stakes(table: Table, keys: tuple[str, str]) -> Pair:
    """Return from 0 to 1 how close each side is to a place that matters, with how few matches left."""
    teams, home, away = len(table), table.get(keys[0], _UNPLAYED), table.get(keys[1], _UNPLAYED)
    home_left, away_left = 2 * (teams - 1) - home[1], 2 * (teams - 1) - away[1]
    if teams < _FEWEST_TEAMS or not (0 < home_left < teams or 0 < away_left < teams):
        return 0.0, 0.0
    paces = sorted(starmap(truediv, table.values()), reverse=True)  # every team's points a match
    return _stake(*home, home_left, paces), _stake(*away, away_left, paces)


def _stake(points: int, played: int, left: int, paces: list[float]) -> float:
    if not 0 < left < len(paces):
        return 0.0
    pace, reach, closest = points / played, 1.5 * math.sqrt(left) + 0.5, 0.0
    for above, below, prize in _PRIZES:
        # The rival is the team that would be in that place, were this one out of the table.
        gap = (points - paces[below if pace >= paces[above] else above] * played) / reach
        if (stake := prize * math.exp(-gap * gap / 2)) > closest:
            closest = stake
    return closest * math.exp(-(left - 1) / _FADE_MATCHES)


def add_result(table: Table, keys: tuple[str, str], goals: Pair) -> None:
    for key, margin in (keys[0], goals[0] - goals[1]), (keys[1], goals[1] - goals[0]):
        points, played = table.get(key, (0, 0))
        table[key] = points + 3 * (margin > 0) + (margin == 0), played + 1
