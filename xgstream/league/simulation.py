"""The rest of a season, played many times over with uncertain and drifting strengths."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from xgstream.errors import InputError, LimitError
from xgstream.league.pools import prepared
from xgstream.league.standings import Rules
from xgstream.match import clock
from xgstream.match.nodes import draw_scores
from xgstream.match.rates import on_the_day
from xgstream.numerics.jit import Floats, Ints
from xgstream.teams.evidence import Fixture
from xgstream.teams.pool import Pool
from xgstream.teams.stakes import stakes
from xgstream.teams.strengths import Strengths
from xgstream.updates import BAND_SDS, Band

MAX_FIXTURES, MAX_RUNS = 1500, 1_000_000
_SCORES_AT_ONCE = 100_000
Played = tuple[Fixture, tuple[int, int]]


@dataclass(frozen=True)
class Outlook:
    """Teams are in order of their mean final position, and so are the columns of every array."""

    teams: list[str]
    played: Ints
    points_now: Floats
    remaining: int  # fixtures
    points: Floats  # [run, team]
    positions: Ints  # [run, team], from 1
    explained: Floats  # the share of the variance of each team's points that is due to unknown strengths

    @property
    def position_chances(self) -> Floats:
        """The chance of each [team, position]."""
        counts = [np.bincount(team - 1, minlength=len(self.teams)) for team in self.positions.T]
        return np.array(counts) / len(self.positions)

    def chance(self, first: int, last: int) -> list[Band]:
        """Return each team's chance of ending from `first` to `last`, banded by its unknown strength.

        The band takes the outcome as a threshold on a normal variable, of which strengths are the share
        `explained` and luck is the rest.
        """
        means = ((first <= self.positions) & (self.positions <= last)).mean(0)
        reach, luck = BAND_SDS * np.sqrt(self.explained), np.sqrt(1 - self.explained)
        low, high = (ndtr((ndtri(means) + side * reach) / luck) for side in (-1, 1))
        return [
            Band(*band) for band in np.c_[means, np.minimum(low, means), np.maximum(high, means)].tolist()
        ]

    def table(self, top: int = 4, relegated: int = 3, level: float = 0.9) -> list[dict[str, Any]]:
        """Return a row a team. Its final points and position fall in their intervals with chance `level`."""
        if not (top >= 1 and relegated >= 0 and 0 < level < 1):
            raise InputError("top must be 1 or more, relegated 0 or more, and the level between 0 and 1")
        count = len(self.teams)
        columns = {
            "team": self.teams,
            "played": self.played.tolist(),
            "points_now": self.points_now.astype(int).tolist(),
            "points": _intervals(self.points, level),
            "position": _intervals(self.positions, level),
            "title": self.chance(1, 1),
            "top": self.chance(1, top),
            "relegation": self.chance(count - relegated + 1, count),
            "positions": self.position_chances.tolist(),
        }
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _intervals(runs: Floats | Ints, level: float) -> list[Band]:
    edges = np.quantile(runs, ((1 - level) / 2, (1 + level) / 2), axis=0, method="inverted_cdf")
    means = runs.mean(0)
    return [
        Band(*it) for it in np.c_[means, np.minimum(edges[0], means), np.maximum(edges[1], means)].tolist()
    ]


@threadpool_limits.wrap(limits=1)  # idle BLAS threads spin between batches, and slow the rest
def simulate(
    strengths: Strengths,
    played: Sequence[Played],
    remaining: Sequence[Fixture],
    rules: Rules,
    deductions: Mapping[str, int],
    runs: int = 10_000,
    seed: int = 0,
) -> Outlook:
    """Play the remaining fixtures, which are in order of date. `deductions` are by team key."""
    if not 1 <= runs <= MAX_RUNS or len(remaining) > MAX_FIXTURES:
        raise LimitError(
            f"a season may be run 1 to {MAX_RUNS:,} times, with up to {MAX_FIXTURES:,} fixtures left"
        )
    fixtures = [*(fixture for fixture, _ in played), *remaining]
    names = dict(pair for it in reversed(fixtures) for pair in zip(it.keys, it.names, strict=True))
    index = {key: at for at, key in enumerate(sorted(names))}
    teams = np.array([[index[key] for key in fixture.keys] for fixture in fixtures])
    start = -np.array([deductions.get(key, 0) for key in index], float)
    known = np.array([score for _, score in played], np.int64).reshape(1, -1, 2)

    mean, of_strengths, covariance, shares = log_rates(strengths, remaining)
    factor, random = np.linalg.cholesky(covariance).T, np.random.default_rng(seed)
    # Each team's log rates for less those against, summed: nearly all that strengths do to its points.
    sides = np.eye(len(index))[teams[len(played) :]]
    edges = (sides - sides[:, ::-1]).reshape(-1, len(index))
    batches = []
    for done in range(0, runs, size := max(_SCORES_AT_ONCE // len(fixtures), 1)):
        count = min(size, runs - done)
        rates = random.standard_normal((count, len(mean))) @ factor + mean
        scores = np.empty((count, len(fixtures), 2), np.int64)
        scores[:, : len(played)] = known
        drawn = draw_scores(rates.reshape(-1, 2), shares, strengths.settings.play.packed, random)
        scores[:, len(played) :] = drawn.reshape(count, len(remaining), 2)
        batches.append((*rules.rank(teams, scores, start, random.random((count, len(index)))), rates @ edges))
    points, positions, edge = map(np.concatenate, zip(*batches, strict=True))

    slope = ((points - points.mean(0)) * (edge - edge.mean(0))).mean(0) / np.maximum(edge.var(0), 1e-12)
    explained = slope**2 * (edges * (of_strengths @ edges)).sum(0) / np.maximum(points.var(0), 1e-12)
    now = rules.rank(teams[: len(played)], known, start, np.zeros((1, len(index))))[0][0]
    order = np.argsort(positions.mean(0), kind="stable")
    return Outlook(
        teams=[names[key] for key in np.array(list(index), object)[order]],
        played=np.bincount(teams[: len(played)].ravel(), minlength=len(index))[order],
        points_now=now[order],
        remaining=len(remaining),
        points=points[:, order],
        positions=positions[:, order] + 1,
        explained=explained.clip(0, 0.9)[order],
    )


def log_rates(
    strengths: Strengths, fixtures: Sequence[Fixture]
) -> tuple[Floats, Floats, Floats, tuple[float, float]]:
    """Return the joint Gaussian of every fixture's home and away log rate, and the shares of a whole match.

    That is its mean, its covariance from strengths alone, and its covariance with form on the day too.
    Each fixture's rates join the state as terms that never drift, while the teams' go on drifting.
    """
    if not fixtures:
        return np.zeros(0), np.zeros((0, 0)), np.zeros((0, 0)), (0.0, 0.0)
    pool = _gathered(strengths, fixtures)
    play = strengths.settings.play
    settings, size, form = strengths.settings_of(pool), len(pool.mean), np.zeros((2 * len(fixtures),) * 2)
    pool.grow(len(form))
    for number, fixture in enumerate(fixtures):
        pool.age(fixture.keys, fixture.day and max(fixture.day, pool.day or fixture.day), settings)
        design = pool.design(fixture.keys, fixture.neutral, settings)[:, :size]
        own, terms = slice(2 * number, 2 * number + 2), slice(size + 2 * number, size + 2 * number + 2)
        cross = design @ pool.covariance[:size]
        cross[:, terms] = spread = cross[:, :size] @ design.T
        pool.covariance[terms], pool.covariance[:, terms] = cross, cross.T
        edge = settings.stakes * np.subtract(*stakes(pool.table, fixture.keys))
        pool.mean[terms], with_form = on_the_day(design @ pool.mean[:size] + (edge, -edge), spread, play)
        form[own, own] = with_form - spread
    joint = pool.covariance[size:, size:]
    shares = clock.remaining(clock.profile_of(play.tempo, pool.stoppage), *clock.KICK_OFF)
    return pool.mean[size:], joint, joint + form, shares


def _gathered(strengths: Strengths, fixtures: Sequence[Fixture]) -> Pool:
    """Return one pool with all the fixtures' teams in it, on the first day that is known."""
    keys = {key for fixture in fixtures for key in fixture.keys}
    days = [pool.day for pool in strengths.pools if pool.day is not None and not keys.isdisjoint(pool.teams)]
    day = max(fixtures[0].day or 0.0, *days, 0.0) or 1.0  # any fixed day lets no undated weeks pass
    pool = prepared(strengths, [replace(fixture, day=day) for fixture in fixtures])
    if not keys <= pool.teams.keys():
        raise InputError("the remaining fixtures are not all of one league")
    if any(pool.teams[key].rested for key in keys):
        raise LimitError(f"{len(keys)} teams are more than one league can hold")
    return pool
