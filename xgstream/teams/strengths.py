"""One Gaussian over every team's strength.

Its covariance is block diagonal. A block, or pool, holds teams that matches have linked, so that a cup tie
moves both sides' leagues. Pools stop merging at a fixed size, which bounds the cost of a match. A match
between two pools still moves both, and only their covariance with each other is dropped.
"""

from collections import ChainMap
from collections.abc import Mapping, MutableMapping, Sequence

import numpy as np
from msgspec import Struct

from xgstream.numerics.jit import Floats
from xgstream.teams import kalman
from xgstream.teams.kalman import Gain, Normal

LARGEST_MERGED_POOL = 256
LARGEST_POOL = 400  # newcomers may join up to this


class Pool(Struct, frozen=True, eq=False):
    teams: tuple[str, ...]
    mean: Floats
    covariance: Floats
    scale: str  # pools that share one have been linked by matches, so their strengths compare


class Strengths:
    """A copy shares its pools with the original until either changes one."""

    def __init__(self, pools: Sequence[Pool] = ()) -> None:
        self.pools = {pool.teams[0]: pool for pool in pools}
        self._places: MutableMapping[str, tuple[str, int]] = {
            team: (pool.teams[0], at) for pool in pools for at, team in enumerate(pool.teams)
        }
        self._unshared: set[str] = set()

    def copy(self) -> "Strengths":
        twin = Strengths()
        twin.pools, twin._places = self.pools.copy(), dict(self._places)
        self._unshared = set()
        return twin

    def trial(self) -> "Strengths":
        """Return a cheaper copy, which holds only until these next change."""
        twin = Strengths()
        twin.pools, twin._places = self.pools.copy(), ChainMap({}, self._places)
        return twin

    def scale_of(self, team: str) -> str:
        return self.pools[self._places[team][0]].scale

    def are_linked(self, team: str, other: str) -> bool:
        """Whether a chain of matches leads from one team to the other."""
        return self._places[team][0] == self._places[other][0] or self.scale_of(team) == self.scale_of(other)

    def of(self, team: str) -> Normal:
        name, at = self._places[team]
        return Normal(self.pools[name].mean.item(at), self.pools[name].covariance.item(at, at))

    def of_sum(self, weights: Mapping[str, float]) -> Normal:
        return self._sum(weights)[0]

    def difference(self, home: str, away: str) -> Normal:
        """Return the first team's strength less the second's."""
        (name, first), (other_name, second) = self._places[home], self._places[away]
        pool, other = self.pools[name], self.pools[other_name]
        variance = pool.covariance.item(first, first) + other.covariance.item(second, second)
        if pool is other:
            variance -= 2 * pool.covariance.item(first, second)
        return Normal(pool.mean.item(first) - other.mean.item(second), variance)

    def joint(self, teams: Sequence[str]) -> tuple[Floats, Floats]:
        """Return the mean and covariance of these teams' strengths."""
        mean, covariance = np.zeros(len(teams)), np.zeros((len(teams), len(teams)))
        for name, (asked, places) in self._by_pool(teams).items():
            mean[asked] = self.pools[name].mean[places]
            covariance[np.ix_(asked, asked)] = self.pools[name].covariance[np.ix_(places, places)]
        return mean, covariance

    def add(self, team: str, offset: Normal, peers: Mapping[str, float]) -> None:
        """Start a team, or start it again, at a weighted sum of its peers plus an independent offset."""
        groups = self._by_pool(list(peers))
        name = max(groups, key=lambda name: len(groups[name][0]), default=None)
        if team in self._places:
            name = self._places[team][0]
        elif name is None or len(self.pools[name].teams) >= LARGEST_POOL:
            scale = self.pools[name].scale if name else team
            self._put(Pool((team,), np.zeros(1), np.zeros((1, 1)), scale))
            name = team
        else:
            self._put(_joined(self.pools[name], Pool((team,), np.zeros(1), np.zeros((1, 1)), team)))
        level, crosses = self._sum(peers)
        pool, at = self._own(name), self._places[team][1]
        pool.covariance[at] = pool.covariance[:, at] = crosses.get(name, 0.0)
        pool.mean[at], pool.covariance[at, at] = level.mean + offset.mean, level.variance + offset.variance

    def link(self, home: str, away: str) -> None:
        """Put two teams that meet on one scale and, if there is room, in one pool."""
        name, other_name = self._places[home][0], self._places[away][0]
        if name == other_name:
            return
        self.share_scale(away, home)
        pool, other = self.pools[name], self.pools[other_name]
        if len(pool.teams) + len(other.teams) <= LARGEST_MERGED_POOL:
            del self.pools[other_name]
            self._put(_joined(pool, other))

    def share_scale(self, team: str, other: str) -> None:
        """Put the first team, and all that are linked to it, on the other's scale."""
        old, new = self.scale_of(team), self.scale_of(other)
        if old != new:
            for name, pool in self.pools.items():
                if pool.scale == old:
                    self.pools[name] = Pool(pool.teams, pool.mean, pool.covariance, new)

    def widen(self, team: str, variance: float) -> None:
        name, at = self._places[team]
        self._own(name).covariance[at, at] += variance

    def widen_together(self, teams: Sequence[str], variance: float) -> None:
        """Add one random step that all these teams take."""
        for name, (_, places) in self._by_pool(teams).items():
            self._own(name).covariance[np.ix_(places, places)] += variance

    def follow(self, home: str, away: str, gain: Gain) -> None:
        """Take in what a match has shown of the difference between two strengths."""
        (name, first), (other_name, second) = self._places[home], self._places[away]
        pool, other = self._own(name), self._own(other_name)
        if pool is other:
            kalman.follow(pool.mean, pool.covariance, pool.covariance[first] - pool.covariance[second], *gain)
        else:
            kalman.follow(pool.mean, pool.covariance, pool.covariance[first].copy(), *gain)
            kalman.follow(other.mean, other.covariance, -other.covariance[second], *gain)

    def observe(self, weights: Mapping[str, float], reading: Normal) -> None:
        """Take in a noisy reading of a weighted sum of strengths."""
        expected, crosses = self._sum(weights)
        spread = expected.variance + reading.variance
        for name, cross in crosses.items():
            pool = self._own(name)
            kalman.follow(
                pool.mean, pool.covariance, cross, (reading.mean - expected.mean) / spread, 1 / spread
            )

    def _sum(self, weights: Mapping[str, float]) -> tuple[Normal, dict[str, Floats]]:
        """Return a weighted sum of strengths, and its covariance with each pool that has a part in it."""
        mean, variance, crosses, values = 0.0, 0.0, {}, np.array(list(weights.values()))
        for name, (asked, places) in self._by_pool(list(weights)).items():
            pool = self.pools[name]
            crosses[name] = (values[asked, None] * pool.covariance[places]).sum(0)
            mean += float((values[asked] * pool.mean[places]).sum())
            variance += float((values[asked] * crosses[name][places]).sum())
        return Normal(mean, variance), crosses

    def _by_pool(self, teams: Sequence[str]) -> dict[str, tuple[list[int], list[int]]]:
        """Return, for each pool, where its teams are among those given and where they are in it."""
        groups: dict[str, tuple[list[int], list[int]]] = {}
        for asked, team in enumerate(teams):
            name, at = self._places[team]
            group = groups.setdefault(name, ([], []))
            group[0].append(asked)
            group[1].append(at)
        return groups

    def _put(self, pool: Pool) -> None:
        name = pool.teams[0]
        known = len(self.pools[name].teams) if name in self.pools else 0
        self._places.update({team: (name, at) for at, team in enumerate(pool.teams[known:], known)})
        self.pools[name] = pool
        self._unshared.add(name)

    def _own(self, name: str) -> Pool:
        """Return a pool that may be changed in place."""
        pool = self.pools[name]
        if name not in self._unshared:
            pool = self.pools[name] = Pool(pool.teams, pool.mean.copy(), pool.covariance.copy(), pool.scale)
            self._unshared.add(name)
        return pool


def _joined(pool: Pool, other: Pool) -> Pool:
    size, teams = len(pool.teams), pool.teams + other.teams
    covariance = np.zeros((len(teams), len(teams)))
    covariance[:size, :size], covariance[size:, size:] = pool.covariance, other.covariance
    return Pool(teams, np.concatenate((pool.mean, other.mean)), covariance, pool.scale)
