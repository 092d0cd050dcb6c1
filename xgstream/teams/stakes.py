"""What is at stake late in a league season, when a side with nothing to play for does worse."""

import math

from xgstream.teams.evidence import Pair

Table = dict[str, tuple[int, int]]  # each team's points and matches this season

_FEWEST_TEAMS = 14  # a smaller league is seldom a plain double round robin
_FADE_MATCHES = 4.0
# How much it matters to finish above the rival in each place: the title, the top four and six, and safety.
_PRIZES = {0: 1.0, 3: 0.4, 5: 0.4, -3: 1.0}


def stakes(table: Table, key: str) -> float:
    """Return from 0 to 1 how close a team is to a place that matters, with how few matches left."""
    points, played = table.get(key, (0, 0))
    left = 2 * (len(table) - 1) - played
    if len(table) < _FEWEST_TEAMS or not 0 < left < len(table):
        return 0.0
    # Rivals' points as if they had played as many matches.
    rivals = sorted(
        (theirs * played / games for name, (theirs, games) in table.items() if name != key), reverse=True
    )
    reach = 1.5 * math.sqrt(left) + 0.5
    closest = max(
        prize * math.exp(-(((points - rivals[place]) / reach) ** 2) / 2) for place, prize in _PRIZES.items()
    )
    return closest * math.exp(-(left - 1) / _FADE_MATCHES)


def after_match(table: Table, keys: tuple[str, str], goals: Pair) -> Table:
    table = dict(table)
    for key, (scored, conceded) in zip(keys, (goals, goals[::-1]), strict=True):
        points, played = table.get(key, (0, 0))
        table[key] = points + 3 * (scored > conceded) + (scored == conceded), played + 1
    return table
