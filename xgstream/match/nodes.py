"""Score grids at 16 quadrature nodes of the two log rates, and bands from values at those nodes."""

import math

import numpy as np

from xgstream.compiled import Floats, Ints, kernel

_AXIS, _AXIS_WEIGHTS = np.polynomial.hermite_e.hermegauss(4)
NODES = 16
WEIGHTS = np.outer(_AXIS_WEIGHTS, _AXIS_WEIGHTS).ravel() / _AXIS_WEIGHTS.sum() ** 2
_ALONG, _ACROSS = np.repeat(_AXIS, 4), np.tile(_AXIS, 4)
STANDARD = np.column_stack((_ALONG, _ACROSS))  # the nodes, in units of the Cholesky factor
_HIGHEST_RATE = 20.0
_POINTS = 640
_TAIL = 0.025


def _interpolation() -> Floats:
    """Return the matrix from values at the nodes to values at evenly spread standard normal points."""
    order = np.arange(_POINTS)
    radius, angle = np.sqrt(-2 * np.log1p(-(order + 0.5) / _POINTS)), order * math.pi * (3 - math.sqrt(5))
    along, across = (
        np.prod(
            [(point - np.delete(_AXIS, k)[:, None]).T / (_AXIS[k] - np.delete(_AXIS, k)) for k in range(4)], 2
        )
        for point in (radius * np.cos(angle), radius * np.sin(angle))
    )
    return np.ascontiguousarray((along[:, None] * across[None]).reshape(NODES, _POINTS))


_INTERPOLATION = _interpolation()


@kernel
def score_grids(
    mean: Floats, covariance: Floats, lead: int, exposures: tuple[float, float], effects: Floats
) -> Floats:
    """Return the chance of [more home goals, more away goals, node], given the home side's lead.

    A side scores at exp(its log rate) × effects[phase, its lead + 2] for exposures[phase]. That is a Markov
    chain, solved exactly by uniformisation. The last row and column also hold the rare scores beyond.
    """
    home_sd = math.sqrt(covariance[0, 0])
    shared = covariance[0, 1] / home_sd if home_sd else 0.0
    own = math.sqrt(max(covariance[1, 1] - shared**2, 0.0))
    home, away = np.empty(NODES), np.empty(NODES)
    for node in range(NODES):
        home[node] = min(math.exp(mean[0] + home_sd * _ALONG[node]), _HIGHEST_RATE)
        away[node] = min(math.exp(mean[1] + shared * _ALONG[node] + own * _ACROSS[node]), _HIGHEST_RATE)
    rows = _goals_needed(mean[0], covariance[0, 0], exposures[0] + exposures[1])
    columns = _goals_needed(mean[1], covariance[1, 1], exposures[0] + exposures[1])

    # One goal number before the first is kept at zero, which spares the inner loop its edge cases.
    grid = np.zeros((rows + 1, columns + 1, NODES))
    grid[1, 1, :] = 1
    clock, weight = np.empty(NODES), np.empty(NODES)
    reach = 0
    for phase in range(2):
        if exposures[phase] <= 0:
            continue
        fastest, typical = effects[phase].max(), 0.0
        for node in range(NODES):
            clock[node] = (home[node] + away[node]) * fastest * exposures[phase]
            typical = max(typical, clock[node])
        ticks = int(typical + 4 * math.sqrt(typical) + 3)
        grid = _uniformise(grid, home, away, effects[phase] * exposures[phase], lead, clock, reach, ticks)
        reach += ticks

    result = np.empty((rows, columns, NODES))
    weight[:] = 0
    for row in range(rows):
        for column in range(columns):
            for node in range(NODES):
                weight[node] += grid[row + 1, column + 1, node]
    for row in range(rows):
        for column in range(columns):
            for node in range(NODES):
                result[row, column, node] = grid[row + 1, column + 1, node] / weight[node]
    return result


@kernel
def _goals_needed(log_rate: float, variance: float, exposure: float) -> int:
    goals = min(math.exp(log_rate + math.sqrt(variance)), _HIGHEST_RATE) * exposure
    return int(goals + 4 * math.sqrt(goals) + 3.5) if exposure > 0 else 1


@kernel
def _uniformise(
    grid: Floats,
    home: Floats,
    away: Floats,
    effects: Floats,
    lead: int,
    clock: Floats,
    reach: int,
    ticks: int,
) -> Floats:
    """Mix the grid after 0, 1, 2… ticks of a Poisson clock, up to a factor for each node, by Horner's rule.

    The grid holds at most `reach` goals. Unsigned indices cannot wrap round, so the inner loop vectorises.
    """
    rows, columns = grid.shape[0] - 1, grid.shape[1] - 1
    scores, concedes, stays = np.zeros(grid.shape), np.zeros(grid.shape), np.empty(grid.shape)
    for row in range(1, rows + 1):
        for column in range(1, columns + 1):
            state = min(max(lead + row - column, -2), 2)
            ours, theirs = effects[2 + state] * (row < rows), effects[2 - state] * (column < columns)
            for node in range(NODES):
                scores[row, column, node] = ours * home[node]
                concedes[row, column, node] = theirs * away[node]
                stays[row, column, node] = clock[node] - ours * home[node] - theirs * away[node]
    start, down, across, stay = grid.ravel(), scores.ravel(), concedes.ravel(), stays.ravel()
    mixed, following = start.copy(), np.zeros(grid.size)
    step, width = np.uint64(NODES), np.uint64((columns + 1) * NODES)
    for tick in range(ticks, 0, -1):
        share, reach = 1 / tick, reach + 1
        for row in range(1, min(rows, reach + 1) + 1):
            first = np.uint64(row) * width + step
            for offset in range(min(columns, reach + 2 - row) * NODES):
                cell = first + np.uint64(offset)
                above, left = cell - width, cell - step
                moved = mixed[cell] * stay[cell] + mixed[above] * down[above] + mixed[left] * across[left]
                following[cell] = start[cell] + share * moved
        mixed, following = following, mixed
    return mixed.reshape(grid.shape)


@kernel
def draw_scores(
    log_rates: Floats, exposures: tuple[float, float], effects: Floats, random: np.random.Generator
) -> Ints:
    """Play the chain of `score_grids` from 0–0, goal by goal, once for each row of known log rates."""
    scores = np.empty((len(log_rates), 2), np.int64)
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


@kernel
def match_chances(grids: Floats, lead: int) -> Floats:
    """Return, by node, the chances of a home win, a draw, an away win, and of each side scoring."""
    chances = np.zeros((5, NODES))
    for row in range(grids.shape[0]):
        for column in range(grids.shape[1]):
            margin = lead + row - column
            outcome = 0 if margin > 0 else 1 if margin == 0 else 2
            for node in range(NODES):
                chances[outcome, node] += grids[row, column, node]
                chances[3, node] += grids[row, column, node] * (row > 0)
                chances[4, node] += grids[row, column, node] * (column > 0)
    return chances


@kernel
def bands(values: Floats, bounded: bool) -> Floats:
    """Return the mean and the 2.5% and 97.5% quantiles of each row of values at the nodes.

    On the log-odds scale (the log scale if not `bounded` by 1) a value is close to a bicubic in the log
    rates. So it is interpolated to many points, which serves a draw too, though that is not monotone.
    """
    result, points = np.empty((len(values), 3)), np.empty(_POINTS)
    for row in range(len(values)):
        mean = 0.0
        points[:] = 0
        for node in range(NODES):
            value = max(values[row, node], 1e-13)
            mean += WEIGHTS[node] * values[row, node]
            linked = math.log(value / max(1 - value, 1e-13) if bounded else value)
            for point in range(_POINTS):
                points[point] += linked * _INTERPOLATION[node, point]
        if values[row].min() == values[row].max():
            mean = values[row, 0]
        result[row, :] = mean = min(mean, 1.0) if bounded else mean
        if values[row].min() < values[row].max():
            low, high = math.exp(_lower_tail(points)), math.exp(-_lower_tail(-points))
            result[row, 1] = min(low / (1 + low) if bounded else low, mean)
            result[row, 2] = max(high / (1 + high) if bounded else high, mean)
    return result


@kernel
def _lower_tail(points: Floats) -> float:
    """Return the 2.5% quantile, as the mean of the few order statistics around it."""
    rank, around = int(_TAIL * _POINTS), 3
    lowest = np.full(rank + around, np.inf)
    for index in range(len(points) - 1, -1, -1):  # the outer points come first and rule out most others
        if points[index] < lowest[-1]:
            at = len(lowest) - 1
            while at and lowest[at - 1] > points[index]:
                lowest[at] = lowest[at - 1]
                at -= 1
            lowest[at] = points[index]
    return lowest[rank - around :].sum() / (2 * around)
