"""The rest of a match as a continuous-time Markov chain, solved by uniformisation.

A side scores at exp(its log rate + the effect of its lead), with other effects late in the match. If Q is the
chain's generator over one of those phases, and c at least its fastest rate, the states' chances move on by

    p·exp(Q) = exp(−c) · Σ p·(Q + c)ⁿ / n!

which has no negative terms. The two log rates are Gaussian, so the chain is solved at each of 4 × 4
Gauss-Hermite nodes.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from xgstream.match.quadrature import ACROSS, ALONG, NODES
from xgstream.numerics.jit import Floats, Ints, jitable, kernel

HIGHEST_RATE = 20.0  # goals a match


class Outlook(Struct, frozen=True, gc=False):
    """The sides' Gaussian log goal rates from now on, and how much of the match is left."""

    home: float
    away: float
    covariance: tuple[float, float, float]  # the home variance, the covariance, the away variance
    early: float  # the shares of a match left before and after the late minute
    late: float
    luck: tuple[float, float, float] = (0.0, 0.0, 0.0)  # the covariance left if the strengths were known
    widening: float = 0.0  # the share by which fatigue has stretched the gap in strengths, and so its doubt


@jitable
def cholesky(covariance: tuple[float, float, float]) -> tuple[float, float, float]:
    """Return the home rate's weight on u, then the away rate's on u and on v."""
    home, both, away = covariance
    home_sd = math.sqrt(home)
    shared = both / home_sd if home_sd else 0.0
    return home_sd, shared, math.sqrt(max(away - shared * shared, 0.0))


def knowable(outlook: Outlook) -> tuple[float, float, float]:
    """Return the part of u's and v's covariance that is due to the teams' strengths."""
    home_sd, shared, own = cholesky(outlook.covariance)
    if not home_sd * own:
        return 1.0, 0.0, 1.0
    whole, luck = outlook.covariance, outlook.luck
    home, both, away = whole[0] - luck[0], whole[1] - luck[1], whole[2] - luck[2]
    # Each rate gains or loses half the widening of the gap.
    share = outlook.widening / 2
    home_gap, away_gap, gap = (
        share * (home - both),
        share * (away - both),
        share**2 * (home - 2 * both + away),
    )
    home, both, away = (
        home + 2 * home_gap + gap,
        both - home_gap - away_gap - gap,
        away + 2 * away_gap + gap,
    )
    slope = shared / home_sd
    return (
        home / home_sd**2,
        (both - slope * home) / (home_sd * own),
        (away - 2 * slope * both + slope**2 * home) / own**2,
    )


class States(NamedTuple):
    """A chain's states in a row, along which a goal moves by a fixed number of places."""

    leads: Ints  # the home side's in each state
    open_to: Floats  # by side and state: 1, or 0 at the edge, where further goals are not told apart
    start: int
    home_step: int  # the longer of the two
    away_step: int


@functools.lru_cache(maxsize=512)
def score_states(rows: int, columns: int, lead: int) -> States:
    """Return the grid of further home goals by further away goals, row by row."""
    home, away = np.indices((rows, columns)).reshape(2, -1)
    return States(lead + home - away, np.array((home < rows - 1, away < columns - 1), float), 0, columns, 1)


@functools.lru_cache(maxsize=512)
def lead_states(ups: int, downs: int, lead: int) -> States:
    """Return the home side's leads, up to this many goals above and below the present one."""
    leads = np.arange(lead - downs, lead + ups + 1)
    inside = (leads[0] < leads) & (leads < leads[-1])
    return States(leads, np.array((inside, inside), float), downs, 1, -1)


def goals_needed(outlook: Outlook) -> tuple[int, int]:
    """Return how many numbers of further goals, from 0 up, cover all but the rarest scores of each side."""
    left = outlook.early + outlook.late
    if left <= 0:
        return 1, 1
    home = math.exp(outlook.home + math.sqrt(outlook.covariance[0]))
    away = math.exp(outlook.away + math.sqrt(outlook.covariance[2]))
    home = (home if home < HIGHEST_RATE else HIGHEST_RATE) * left
    away = (away if away < HIGHEST_RATE else HIGHEST_RATE) * left
    return int(home + 4 * math.sqrt(home) + 3.5), int(away + 4 * math.sqrt(away) + 3.5)


def solve(states: States, outlook: Outlook, effects: Floats) -> Floats:
    """Return the chance of ending in each state, by [state, node].

    `effects` are the factors on a side's rate by [phase, its lead + 2].
    """
    leads, open_to, start, home_step, away_step = states
    scratch = np.zeros((7, NODES * (len(leads) + 2 * home_step)))
    home, away, covariance, early, late, _, _ = astuple(outlook)
    _uniformise(
        scratch, leads, open_to, start, home_step, away_step, effects, home, away, covariance, early, late
    )
    return scratch[-1].reshape(-1, NODES)[home_step:-home_step]


@kernel
def _uniformise(
    scratch: Floats,
    leads: Ints,
    open_to: Floats,
    start: int,
    home_step: int,
    away_step: int,
    effects: Floats,
    home: float,
    away: float,
    covariance: tuple[float, float, float],
    early: float,
    late: float,
) -> None:
    """Leave the chances in the last row of `scratch`.

    Each row holds all states and nodes, between margins of zeros. Unsigned places let loops be vectorised.
    """
    home_goal, away_goal, no_goal = scratch[2], scratch[3], scratch[4]
    rates, totals, chances = scratch[5], scratch[5, 2 * NODES :], scratch[6]
    size, margin, busiest = NODES * len(leads), NODES * home_step, 0.0
    home_along, away_along, away_across = cholesky(covariance)
    for node in range(NODES):
        u, v = ALONG[node], ACROSS[node]
        rates[node] = min(math.exp(home + home_along * u), HIGHEST_RATE)
        rates[NODES + node] = min(math.exp(away + away_along * u + away_across * v), HIGHEST_RATE)
        busiest = max(busiest, rates[node] + rates[NODES + node])
        chances[margin + NODES * start + node] = 1.0

    for phase in range(2):
        share, fastest = late if phase else early, 0.0
        if share <= 0:
            continue
        for lead in range(5):
            fastest = max(fastest, share * effects[phase, lead])
        terms = int(busiest * fastest + 4 * math.sqrt(busiest * fastest) + 3)
        for state in range(len(leads)):
            lead = min(max(leads[state], -2), 2)
            home_pace = share * effects[phase, 2 + lead] * open_to[0, state]
            away_pace = share * effects[phase, 2 - lead] * open_to[1, state]
            for node in range(NODES):
                at, ours, theirs = np.uint64(margin + NODES * state + node), rates[node], rates[NODES + node]
                home_goal[at], away_goal[at] = ours * home_pace, theirs * away_pace
                no_goal[at] = (ours + theirs) * fastest - ours * home_pace - theirs * away_pace

        # Horner's rule, back and forth between the first two rows.
        here, below, above = np.uint64(margin), np.uint64(0), np.uint64(margin - NODES * away_step)
        for i in range(np.uint64(size)):
            scratch[terms % 2, here + i] = chances[here + i]
        for term in range(terms, 0, -1):
            old, new, weight = np.uint64(term % 2), np.uint64(1 - term % 2), 1 / term
            for i in range(np.uint64(size)):
                scratch[new, here + i] = chances[here + i] + weight * (
                    no_goal[here + i] * scratch[old, here + i]
                    + home_goal[below + i] * scratch[old, below + i]
                    + away_goal[above + i] * scratch[old, above + i]
                )

        # Dividing by each node's total stands in for exp(−c).
        for node in range(NODES):
            totals[node] = 0.0
        for state in range(len(leads)):
            for node in range(NODES):
                totals[node] += scratch[0, np.uint64(margin + NODES * state + node)]
        for node in range(NODES):
            totals[node] = 1 / totals[node]
        for state in range(len(leads)):
            for node in range(NODES):
                at = np.uint64(margin + NODES * state + node)
                chances[at] = scratch[0, at] * totals[node]


@kernel
def play_out(
    scores: Ints, log_rates: Floats, early: float, late: float, effects: Floats, random: np.random.Generator
) -> None:
    """Fill in `scores` by playing the chain from 0–0, goal by goal, for each row of known log rates."""
    for match in range(len(log_rates)):
        home = min(math.exp(log_rates[match, 0]), HIGHEST_RATE)
        away = min(math.exp(log_rates[match, 1]), HIGHEST_RATE)
        goals = lead = 0
        wait = random.standard_exponential()  # until the next goal, in expected goals
        for phase in range(2):
            left = late if phase else early
            while True:
                state = min(max(lead, -2), 2)
                ours = home * effects[phase, 2 + state]
                both = ours + away * effects[phase, 2 - state]
                if wait >= both * left:
                    wait -= both * left
                    break
                left -= wait / both
                goals, lead = goals + 1, lead + 2 * (random.random() * both < ours) - 1
                wait = random.standard_exponential()
        scores[match, 0], scores[match, 1] = (goals + lead) // 2, (goals - lead) // 2
