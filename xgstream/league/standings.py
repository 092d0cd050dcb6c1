"""A league table: points, and the rules that part teams who are level on them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xgstream.errors import InputError
from xgstream.numerics.jit import Floats, Ints, kernel

_AMONG_TIED = "head-to-head-"
# What a match adds to a side's tally, from its goals for and against and whether it is away.
_TALLIES: dict[str, Callable[[Ints, Ints, Ints], ArrayLike]] = {
    "goal-difference": lambda scored, conceded, _: scored - conceded,
    "goals": lambda scored, _, __: scored,
    "away-goals": lambda scored, _, away: scored * away,
    "wins": lambda scored, conceded, _: scored > conceded,
    "away-wins": lambda scored, conceded, away: (scored > conceded) * away,
}
TIE_BREAKS = (*_TALLIES, "head-to-head", *(_AMONG_TIED + name for name in ("points", *_TALLIES)))


@dataclass(frozen=True)
class Rules:
    """How a league is ranked. Teams still level after every tie-break draw lots.

    "head-to-head" is points and then goal difference in the matches among the teams that are level.
    """

    win: int = 3
    draw: int = 1
    deductions: Mapping[str, int] = field(default_factory=dict)  # points taken from each team named
    tie_breaks: Sequence[str] = ("goal-difference", "goals")

    def __post_init__(self) -> None:
        if not 0 <= self.draw <= self.win <= 100 or not self.win:
            raise InputError("a win must be worth 1 to 100 points, and a draw from 0 up to that")
        for name in self.tie_breaks:
            if name not in TIE_BREAKS:
                raise InputError(f"the tie-break {name!r} is not one of {', '.join(TIE_BREAKS)}")

    def rank(self, teams: Ints, scores: Ints, start: Floats, lots: Floats) -> tuple[Floats, Ints]:
        """Return the points and the position from 0, each as [season, team].

        `teams` is [match, side] and `scores` is [season, match, side]. Each team begins on its `start`
        points, and the higher of its `lots`, which is [season, team], wins a dead heat.
        """
        names = ["points"]
        for name in self.tie_breaks:
            names += [f"{name}-points", f"{name}-goal-difference"] if name == "head-to-head" else [name]
        size = scores.max(initial=0) + 1
        away, scored, conceded = np.indices((2, size, size))
        tallies = {name: tally(scored, conceded, away) for name, tally in _TALLIES.items()}
        tallies["points"] = self.win * (scored > conceded) + self.draw * (scored == conceded)
        values = np.array([tallies[name.removeprefix(_AMONG_TIED)] for name in names], float)
        return _rank(teams, scores, values, np.char.startswith(names, _AMONG_TIED), start, lots)


@kernel
def _rank(
    teams: Ints, scores: Ints, values: Floats, among_tied: NDArray[np.bool_], start: Floats, lots: Floats
) -> tuple[Floats, Ints]:
    """A team's position is the number ahead of it, so teams are level while they share one."""
    points, positions = np.empty(lots.shape), np.zeros(lots.shape, np.int64)
    count = len(start)
    tally, group, before = np.empty(count), np.empty(count, np.int64), np.empty(count, np.int64)
    for season in range(len(scores)):
        position = positions[season]
        for rule in range(len(values) + 1):
            drawing_lots = rule == len(values)
            for team in range(count):
                before[team] = position[team]
                tally[team] = lots[season, team] if drawing_lots else start[team] * (rule == 0)
                if not (drawing_lots or (among_tied[rule] and among_tied[rule - 1])):
                    group[team] = position[team]  # a run of head-to-head rules shares one mini-league
            for match in range(0 if drawing_lots else len(teams)):
                home, away = teams[match, 0], teams[match, 1]
                if group[home] == group[away] or not among_tied[rule]:
                    home_goals, away_goals = scores[season, match, 0], scores[season, match, 1]
                    tally[home] += values[rule, 0, home_goals, away_goals]
                    tally[away] += values[rule, 1, away_goals, home_goals]
            for team in range(count):
                ahead = 0
                for other in range(count):
                    ahead += (before[other] == before[team]) & (tally[other] > tally[team])
                position[team] += ahead
                if rule == 0:
                    points[season, team] = tally[team]
            if position.sum() == count * (count - 1) // 2:  # nobody is level
                break
    return points, positions
