"""A match's shots as evidence of the teams' strength, and the result that they deserved.

A shot and the rebounds that follow it make one move, which gives at most one goal, with probability
1 − Π(1 − xG). Moves are taken as independent, so a side's goals have a Poisson binomial distribution.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from xgstream.events import Shot
from xgstream.match.form import Exposure
from xgstream.match.tally import side_of
from xgstream.shots.encoding import FOLLOW_UP_MINUTES
from xgstream.teams.evidence import Chances
from xgstream.updates import Deserved

Move = tuple[Shot, float, float | None]  # one shot of a move, as `moves` yields it

_SET_PIECES = {"corner", "set_piece", "free_kick"}
_BREAKTHROUGHS = {"through_ball", "take_on"}


def moves(shots: Sequence[Shot], xg: Sequence[float]) -> Iterator[Move]:
    """Yield each shot, its xG, and for a rebound the chance that its move had given no goal before it."""
    previous, unconverted = None, 1.0
    for shot, chance in zip(shots, xg, strict=True):
        if (
            previous
            and previous.team == shot.team
            and not previous.goal
            and abs(shot.minute - previous.minute) < FOLLOW_UP_MINUTES
        ):
            yield shot, chance, unconverted
            unconverted *= 1 - chance
        else:
            yield shot, chance, None
            unconverted = 1 - chance
        previous = shot


def side_chances(counted: Sequence[Move], goals: int, exposure: Exposure) -> Chances:
    """Return the sums over one side's shots."""
    xg = root_xg = set_piece_xg = penalty_xg = overlap_xg = breakthrough_xg = 0.0
    for shot, chance, unconverted in counted:
        xg += chance
        if shot.situation == "penalty":
            penalty_xg += chance
        else:
            root_xg += math.sqrt(chance)
        if shot.situation in _SET_PIECES:
            set_piece_xg += chance
        if shot.assist in _BREAKTHROUGHS:
            breakthrough_xg += chance
        if unconverted is not None:
            overlap_xg += chance * (1 - unconverted)
    shots, scored = float(len(counted)), float(goals)
    return Chances(
        shots, xg, root_xg, set_piece_xg, penalty_xg, overlap_xg, breakthrough_xg, scored, exposure
    )


def deserved(shots: Sequence[Shot], xg: Sequence[float]) -> Deserved:
    """Return the chance of each result if these shots were taken again, and the expected points."""
    by_move: tuple[list[float], list[float]] = [], []
    for shot, chance, unconverted in moves(shots, xg):
        if unconverted is None:
            by_move[side_of(shot)].append(chance)
        else:
            by_move[side_of(shot)][-1] += chance * unconverted
    lead = np.ones(1)  # the chance of each home lead, from the lowest up
    for chance in by_move[0]:
        lead = np.convolve(lead, (1 - chance, chance))
    for chance in by_move[1]:
        lead = np.convolve(lead, (chance, 1 - chance))
    level = len(by_move[1])
    home, draw, away = float(lead[level + 1 :].sum()), float(lead[level]), float(lead[:level].sum())
    return Deserved(home, draw, away, 3 * home + draw, 3 * away + draw)
