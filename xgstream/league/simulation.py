"""The rest of a season, played many times over with uncertain and drifting strengths."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from xgstream.errors import InputError, LimitError
from xgstream.league.schedule import Season
from xgstream.league.standings import Rules
from xgstream.match import clock
from xgstream.match.rates import on_the_day
from xgstream.match.scoreline import Forecast, draw_scores
from xgstream.model import Model
from xgstream.numerics.jit import Floats, Ints
from xgstream.storage.play_settings import PlaySettings
from xgstream.updates import BAND_SDS, Band

MAX_FIXTURES, MAX_RUNS = 1500, 1_000_000
_SCORES_AT_ONCE = 100_000


@dataclass(frozen=True)
class Outlook:
    """Teams are in order of their mean final position, and so are the columns of every array."""

    teams: list[str]
    played: Ints  # this and the points count a match in play as it stands
    points_now: Floats
    in_play: NDArray[np.bool_]
    remaining: int  # fixtures not yet begun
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
            "in_play": self.in_play.tolist(),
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
    model: Model,
    season: Season,
    rules: Rules,
    deductions: Mapping[str, int],
    runs: int = 10_000,
    seed: int = 0,
) -> Outlook:
    """Finish the matches in play and play the remaining ones, many times. `deductions` are by team key."""
    played, in_play, remaining = season
    if not 1 <= runs <= MAX_RUNS or len(remaining) > MAX_FIXTURES:
        raise LimitError(
            f"a season may be run 1 to {MAX_RUNS:,} times, with up to {MAX_FIXTURES:,} fixtures left"
        )
    fixtures, names, begun = season.fixtures(), season.names(), len(played) + len(in_play)
    index = {key: at for at, key in enumerate(sorted(names))}
    teams = np.array([[index[key] for key in fixture.keys] for fixture in fixtures])
    start = -np.array([deductions.get(key, 0) for key in index], float)
    known = np.array([score for _, score in season.as_it_stands()], np.int64).reshape(1, -1, 2)

    play, random = model.settings.play, np.random.default_rng(seed)
    mean, of_strengths, stoppage = model.ratings.view().joint_rates(remaining)
    shift, of_form = _form_on_the_day(len(remaining), play)
    factor = np.linalg.cholesky(of_strengths + of_form).T
    shares = clock.remaining(clock.profile_of(play.tempo, stoppage), *clock.KICK_OFF)
    # Each team's log rates for less those against, summed: nearly all that strengths do to its points.
    sides = np.eye(len(index))[teams[begun:]]
    edges = (sides - sides[:, ::-1]).reshape(-1, len(index))
    batches = []
    for done in range(0, runs, size := max(_SCORES_AT_ONCE // len(fixtures), 1)):
        count = min(size, runs - done)
        rates = random.standard_normal((count, len(mean))) @ factor + mean + shift
        scores = np.empty((count, len(fixtures), 2), np.int64)
        scores[:, :begun] = known
        for at, (_, forecast) in enumerate(in_play, len(played)):
            scores[:, at] = _draw_final_scores(forecast, count, random)
        drawn = draw_scores(rates.reshape(-1, 2), shares, play, random)
        scores[:, begun:] = drawn.reshape(count, len(remaining), 2)
        batches.append((*rules.rank(teams, scores, start, random.random((count, len(index)))), rates @ edges))
    points, positions, edge = map(np.concatenate, zip(*batches, strict=True))

    slope = ((points - points.mean(0)) * (edge - edge.mean(0))).mean(0) / np.maximum(edge.var(0), 1e-12)
    explained = slope**2 * (edges * (of_strengths @ edges)).sum(0) / np.maximum(points.var(0), 1e-12)
    now = rules.rank(teams[:begun], known, start, np.zeros((1, len(index))))[0][0]
    order = np.argsort(positions.mean(0), kind="stable")
    return Outlook(
        teams=[names[key] for key in np.array(list(index), object)[order]],
        played=np.bincount(teams[:begun].ravel(), minlength=len(index))[order],
        points_now=now[order],
        in_play=np.isin(order, teams[len(played) : begun]),
        remaining=len(remaining),
        points=points[:, order],
        positions=positions[:, order] + 1,
        explained=explained.clip(0, 0.9)[order],
    )


def _form_on_the_day(fixtures: int, play: PlaySettings) -> tuple[Floats, Floats]:
    """Return what the day's form adds to the mean and covariance of that many fixtures' log rates."""
    mean, covariance = on_the_day(np.zeros(2), np.zeros((2, 2)), play)
    return np.tile(mean, fixtures), np.kron(np.eye(fixtures), covariance).astype(float)


def _draw_final_scores(forecast: Forecast, count: int, random: np.random.Generator) -> Ints:
    grid = forecast.grid
    cells = random.choice(grid.size, count, p=grid.ravel() / grid.sum())
    return np.stack(np.unravel_index(cells, grid.shape), axis=1)
