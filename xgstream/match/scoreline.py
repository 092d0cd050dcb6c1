"""The distribution of the final score, from which every forecast of the result and of the goals is read."""

import functools
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from xgstream.match import chain
from xgstream.match.chain import Outlook
from xgstream.match.quadrature import NODES, WEIGHTS, bands
from xgstream.numerics.jit import Floats, Ints
from xgstream.storage.play_settings import PlaySettings
from xgstream.updates import Band, Result

_OVER = Outlook(0.0, 0.0, (0.0, 0.0, 0.0), early=0.0, late=0.0)
_LONGEST_COMEBACK = 6  # goals beyond those that cover all but the rarest scores


class Forecast(Struct, frozen=True, gc=False):
    """The score after normal time, with the uncertainty in both sides' rates."""

    score: tuple[int, int]  # so far
    outlook: Outlook
    effects: Floats  # the factors on a side's rate by [phase, its lead + 2]

    @classmethod
    def certain(cls, score: tuple[int, int]) -> "Forecast":
        """Return the forecast of a match that has ended on this score."""
        return cls(score, _OVER, np.ones((2, 5)))

    def grids(self) -> Floats:
        """Return the chances by [further home goals, further away goals, quadrature node].

        The last row and column also hold the rare scores beyond them.
        """
        (rows, columns), lead = chain.goals_needed(self.outlook), self.score[0] - self.score[1]
        # Each side has room to catch up with the other, so that the cells add up to the `result`.
        rows, columns = (
            min(max(rows, columns - lead), rows + _LONGEST_COMEBACK),
            min(max(columns, rows + lead), columns + _LONGEST_COMEBACK),
        )
        return self._grids(rows, columns)

    @property
    def grid(self) -> Floats:
        """The chance of each final score, as [home goals, away goals]."""
        return np.pad(self.grids() @ WEIGHTS, ((self.score[0], 0), (self.score[1], 0)))

    @property
    def result(self) -> Result:
        """The chances of a home win, a draw and an away win."""
        return Result(*self.bands(self.results_by_node()))

    def probabilities(self) -> Floats:
        """Return the chances of a home win, a draw and an away win, without bands."""
        results, chances = self._leads()
        return results.dot(chances.dot(WEIGHTS))

    def headlines(self) -> Floats:
        """Return the chances of the three results, of each side scoring again, and of over 2.5 goals."""
        return self.headlines_by_node() @ WEIGHTS

    def summary(self) -> tuple[Result, Band, Band]:
        """Return the result, and the chances that the home and the away side score again."""
        home, draw, away, home_scores, away_scores = self.bands(self.headlines_by_node()[:5])
        return Result(home, draw, away), home_scores, away_scores

    def chance(self, happens: Callable[[Ints, Ints], ArrayLike]) -> Band:
        """Return the chance of anything about the score, such as `lambda home, away: home + away > 2`."""
        return self._average(happens, bounded=True)

    def expected_goals(self) -> tuple[Band, Band]:
        """Return each side's expected final goals."""
        return self._average(lambda home, _: home, False), self._average(lambda _, away: away, False)

    def results_by_node(self, carried: int = 0) -> Floats:
        """Return the chances of each result at each node, with `carried` goals added to the home side's."""
        results, chances = self._leads(carried)
        return results.dot(chances)

    def next_goal_by_node(self) -> Floats:
        """Return the chances at each node that the home side scores next, the away side, or neither."""
        states = chain.lead_states(1, 1, self.score[0] - self.score[1])
        return chain.solve(states, self.outlook, self.effects)[[2, 0, 1]]

    def bands(self, by_node: Floats, bounded: bool = True) -> list[Band]:
        """Return the band of each row of values at the quadrature nodes."""
        return [Band(*band) for band in bands(by_node, chain.knowable(self.outlook), bounded).tolist()]

    def headlines_by_node(self) -> Floats:
        """Return the `headlines` at each node."""
        home, away = self.score
        # A corner of the grid is enough: up to three more goals each, or until a side leads by two, after
        # which further goals change neither side's rate.
        rows, columns = max(4, 3 + away - home), max(4, 3 + home - away)
        cells = self._grids(rows, columns).reshape(-1, NODES)
        goals = _goal_questions(rows, columns, min(home + away, 3)).dot(cells)
        return np.concatenate((self.results_by_node(), goals))

    def _grids(self, rows: int, columns: int) -> Floats:
        states = chain.score_states(rows, columns, self.score[0] - self.score[1])
        return chain.solve(states, self.outlook, self.effects).reshape(rows, columns, NODES)

    def _leads(self, carried: int = 0) -> tuple[Floats, Floats]:
        """Return which final leads count towards each result, and their chances by [lead, node]."""
        lead = self.score[0] - self.score[1]
        states, results = _lead_chain(lead, lead + carried, min(chain.goals_needed(self.outlook)))
        return results, chain.solve(states, self.outlook, self.effects)

    def _average(self, function: Callable[[Ints, Ints], ArrayLike], bounded: bool) -> Band:
        grids = self.grids()
        home, away = np.meshgrid(np.arange(len(grids)), np.arange(grids.shape[1]), indexing="ij")
        values = np.broadcast_to(function(home + self.score[0], away + self.score[1]), home.shape)
        return self.bands(values.reshape(1, -1) @ grids.reshape(-1, NODES), bounded)[0]


@functools.lru_cache(maxsize=512)
def _goal_questions(rows: int, columns: int, goals: int) -> Floats:
    """Return in which cells of a grid of further goals each side scores, and the total is over 2.5."""
    home, away = np.indices((rows, columns)).reshape(2, -1)
    return np.array((home > 0, away > 0, goals + home + away > 2), float)


@functools.lru_cache(maxsize=512)
def _lead_chain(lead: int, overall: int, safe: int) -> tuple[chain.States, Floats]:
    """Return the leads that matter, and which of them count towards each result.

    They run from the present one to a `safe` overall lead for either side, which is all but never lost.
    """
    states = chain.lead_states(safe + max(-overall, 0), safe + max(overall, 0), lead)
    margins = states.leads - lead + overall
    return states, np.array((margins > 0, margins == 0, margins < 0), float)


@functools.lru_cache(maxsize=16)
def score_effects(settings: PlaySettings) -> Floats:
    """Return the factors on a side's rate by [phase, its lead + 2]."""
    return np.exp((settings.early_effects, settings.late_effects))


def draw_scores(
    log_rates: Floats, remaining: tuple[float, float], settings: PlaySettings, random: np.random.Generator
) -> Ints:
    """Return a score played out from 0–0 for each row of known log rates."""
    scores = np.empty((len(log_rates), 2), np.int64)
    chain.play_out(scores, log_rates, *remaining, score_effects(settings), random)
    return scores
