"""Score grids at 16 quadrature nodes of the two log rates.

A side scores at exp(its log rate + the effect of its lead), with other effects late in the match. That is a
Markov chain. `exposures` are the shares of a match left before and after the late minute.
"""

import math

import numpy as np

from xgstream.numerics.jit import ZERO, Floats, Ints, Records, jitable, kernel
from xgstream.numerics.lanes import WIDTH, Lanes, add_product, aligned, load, spread, store, summed

AXIS, _AXIS_WEIGHTS = np.polynomial.hermite_e.hermegauss(4)
NODES = WIDTH
WEIGHTS = np.outer(_AXIS_WEIGHTS, _AXIS_WEIGHTS).ravel() / _AXIS_WEIGHTS.sum() ** 2
ALONG, ACROSS = np.repeat(AXIS, 4), np.tile(AXIS, 4)  # the nodes, in units of the Cholesky factor
_HIGHEST_RATE = 20.0


@jitable
def cholesky(covariance: Floats) -> tuple[float, float, float]:
    """Return the home log rate's sd, and the away one's parts that are shared with it and its own."""
    home_sd = math.sqrt(covariance[0, 0])
    shared = covariance[0, 1] / home_sd if home_sd else 0.0
    return home_sd, shared, math.sqrt(max(covariance[1, 1] - shared**2, 0.0))


@jitable
def _score_effects(settings: Records) -> Floats:
    """Return the factor on a side's rate by [phase, its lead + 2]."""
    effects = np.empty((2, 5))
    for lead in range(5):
        effects[0, lead] = math.exp(settings.early_effects[lead])
        effects[1, lead] = math.exp(settings.late_effects[lead])
    return effects


@kernel
def score_grids(
    mean: Floats, covariance: Floats, lead: int, exposures: tuple[float, float], packed: Records
) -> Floats:
    """Return the chance of [more home goals, more away goals, node], given the home side's lead.

    The chain is solved exactly, by uniformisation. The last row and column also hold the rare scores beyond.
    """
    home_sd, shared, own = cholesky(covariance)
    rates, busiest = np.empty((2, NODES)), 0.0
    for node in range(NODES):
        rates[0, node] = min(math.exp(mean[0] + home_sd * ALONG[node]), _HIGHEST_RATE)
        rates[1, node] = min(math.exp(mean[1] + shared * ALONG[node] + own * ACROSS[node]), _HIGHEST_RATE)
        busiest = max(busiest, rates[0, node] + rates[1, node])
    rows = _goals_needed(mean[0], covariance[0, 0], exposures[0] + exposures[1])
    columns = _goals_needed(mean[1], covariance[1, 1], exposures[0] + exposures[1])

    grid, effects, reach = aligned((rows, columns, NODES)), _score_effects(packed[0]), ZERO
    for row in range(rows):
        for column in range(columns):
            store(grid, (row, column, 0), row + column == 0)
    for phase in range(2):
        if exposures[phase] > 0:
            fastest = 0.0
            for state in range(5):
                effects[phase, state] *= exposures[phase]
                fastest = max(fastest, effects[phase, state])
            ticks = int(busiest * fastest + 4 * math.sqrt(busiest * fastest) + 3)
            grid = _uniformise(grid, rates, effects[phase], fastest, lead, reach, ticks)
            reach += ticks

    total = spread(0.0)
    for row in range(rows):
        for column in range(columns):
            total = total + load(grid, (row, column, 0))
    scale = 1.0 / total
    for row in range(rows):
        for column in range(columns):
            store(grid, (row, column, 0), load(grid, (row, column, 0)) * scale)
    return grid


@jitable
def _goals_needed(log_rate: float, variance: float, exposure: float) -> int:
    goals = min(math.exp(log_rate + math.sqrt(variance)), _HIGHEST_RATE) * exposure
    return int(goals + 4 * math.sqrt(goals) + 3.5) if exposure > 0 else 1


@jitable
def _uniformise(
    start: Floats, rates: Floats, effects: Floats, fastest: float, lead: int, reach: int, ticks: int
) -> Floats:
    """Mix the grid after 0, 1, 2… ticks of a Poisson clock, up to a factor for each node, by Horner's rule.

    The grid starts with at most `reach` goals.
    """
    rows, columns, _ = start.shape
    paces, mixed = np.empty((rows, columns, 2)), aligned(start.shape)
    for row in range(rows):
        for column in range(columns):
            store(mixed, (row, column, 0), load(start, (row, column, 0)))
            state = min(max(lead + row - column, -2), 2)
            paces[row, column, 0] = effects[2 + state] * (row + 1 < rows)
            paces[row, column, 1] = effects[2 - state] * (column + 1 < columns)
    home, away = load(rates, (0, 0)), load(rates, (1, 0))
    clock, from_above = (home + away) * fastest, aligned((columns, NODES))
    for tick in range(ticks, 0, -1):
        share, reach = 1 / tick, reach + 1
        for column in range(columns):
            store(from_above, (column, 0), 0.0)
        for row in range(min(rows, reach + 1)):
            from_left = spread(0.0)
            for column in range(min(columns, reach + 1 - row)):
                here = load(mixed, (row, column, 0))
                down, across = here * home * paces[row, column, 0], here * away * paces[row, column, 1]
                moved = add_product(load(from_above, (column, 0)) - down, here, clock) + (from_left - across)
                store(mixed, (row, column, 0), add_product(load(start, (row, column, 0)), share, moved))
                store(from_above, (column, 0), down)
                from_left = across
    return mixed


@kernel
def draw_scores(
    log_rates: Floats, exposures: tuple[float, float], packed: Records, random: np.random.Generator
) -> Ints:
    """Play the chain from 0–0, goal by goal, once for each row of known log rates."""
    scores, effects = np.empty((len(log_rates), 2), np.int64), _score_effects(packed[0])
    for match in range(len(log_rates)):
        home = min(math.exp(log_rates[match, 0]), _HIGHEST_RATE)
        away = min(math.exp(log_rates[match, 1]), _HIGHEST_RATE)
        goals = lead = 0
        wait = random.standard_exponential()  # until the next goal, in expected goals
        for phase in range(2):
            left = exposures[phase]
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
    return scores


@jitable
def match_chances(grids: Floats, lead: int) -> Floats:
    """Return, by node, the chances of a home win, a draw, an away win, and of each side scoring."""
    win = draw = loss = home = away = spread(0.0)
    for row in range(grids.shape[0]):
        for column in range(grids.shape[1]):
            cell: Lanes = load(grids, (row, column, 0))
            margin = lead + row - column
            win, draw = add_product(win, margin > 0, cell), add_product(draw, margin == 0, cell)
            loss = add_product(loss, margin < 0, cell)
            home, away = add_product(home, row > 0, cell), add_product(away, column > 0, cell)
    chances = np.empty((5, NODES))
    for at, lanes in enumerate((win, draw, loss, home, away)):
        store(chances, (at, 0), lanes)
    return chances


@kernel
def result_chances(grids: Floats, lead: int) -> tuple[float, float, float]:
    chances = match_chances(grids, lead)
    return average(chances[0]), average(chances[1]), average(chances[2])


@jitable
def average(values: Floats) -> float:
    return summed(load(WEIGHTS, 0) * load(values, 0))
