"""The shot model: its prior, its posterior, and the way back to any earlier posterior."""

import functools
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xgstream.events import Play
from xgstream.numerics.jit import Floats
from xgstream.shots import features
from xgstream.shots.encoding import describe
from xgstream.shots.posterior import (
    NO_LOG_ODDS,
    NO_ROWS,
    Factors,
    Filtered,
    Gaussian,
    Rows,
    UpdateMethod,
    filter_shots,
    fold,
)
from xgstream.storage.settings import DATA
from xgstream.storage.shot_settings import ShotSettings

_MATCHES_A_DRIFT = 64
_OWN_FEATURE_SD = 0.5


class ShotOptions(Struct, frozen=True):
    method: UpdateMethod = "moments"
    provider_xg: bool = False
    features: tuple[str, ...] = ()  # the user's own, named in Shot.extra; they are the last columns

    @property
    def built_in_columns(self) -> int:
        return features.ALL_COLUMNS if self.provider_xg else features.OWN_COLUMNS


class Lineage(Struct, frozen=True, eq=False):
    """How a posterior came about. Finished matches keep this and not a covariance matrix each."""

    parent: "Lineage | Gaussian"
    factors: Factors


_LAST_REBUILT: list[tuple[Lineage | Gaussian, Gaussian]] = []


class ShotModel(Struct, frozen=True, eq=False):
    """An immutable state: learning returns a new one."""

    options: ShotOptions
    settings: ShotSettings
    lineage: Lineage | Gaussian
    held: Gaussian | None  # the posterior, unless released
    undrifted: int = 0  # matches learned since the coefficients last drifted

    @classmethod
    def starting_from(
        cls, known: Gaussian | None, options: ShotOptions, settings: ShotSettings
    ) -> "ShotModel":
        """Return the prior, with the built-in coefficients replaced by those known."""
        variances = prior_variances(options, settings)
        mean, covariance = np.zeros(len(variances)), np.diag(variances)
        for column, value in features.PRIOR_MEANS.items():
            mean[column : min(column + 1, options.built_in_columns)] = value
        if known:
            size = options.built_in_columns
            mean[:size], covariance[:size, :size] = known.mean[:size], known.covariance[:size, :size]
        posterior = Gaussian(mean, covariance)
        return cls(options, settings, posterior, posterior)

    @property
    def posterior(self) -> Gaussian:
        if self.held:
            return self.held
        origin, steps = self.ancestry()
        for link, posterior in _LAST_REBUILT[:]:  # finished matches are most often read in their order
            if isinstance(link, Lineage) and link in steps:
                origin, steps = posterior, steps[steps.index(link) + 1 :]
        rebuilt = functools.reduce(fold, (step.factors for step in steps), origin)
        _LAST_REBUILT[:] = [(self.lineage, rebuilt)]
        return rebuilt

    def ancestry(self) -> tuple[Gaussian, list[Lineage]]:
        steps, origin = [], self.lineage
        while isinstance(origin, Lineage):
            steps.append(origin)
            origin = origin.parent
        return origin, steps[::-1]

    def untaught_features(self) -> list[str]:
        """Return those of the user's own that are still independent of every other coefficient."""
        names = self.options.features
        own = self.posterior.covariance[self.options.built_in_columns :] if names else ()
        return [name for name, row in zip(names, own, strict=True) if np.count_nonzero(row) == 1]

    def holding(self) -> "ShotModel":
        return self if self.held else replace(self, held=self.posterior)

    def released(self) -> "ShotModel":
        return replace(self, held=None)

    def describe(self, plays: Sequence[Play], source: str | None, known: Floats | None = None) -> Floats:
        return describe(plays, source, self.options.features, known)

    def rows(self, described: Floats, known: Rows = NO_ROWS) -> Rows:
        mean, provider_xg = self.posterior.mean, self.options.provider_xg
        return Rows._make(features.build_rows(described, mean, habits(), provider_xg, known[:]))

    def filter(self, rows: Rows, goals: Floats, known: Gaussian = NO_LOG_ODDS) -> Filtered:
        return filter_shots(self.posterior, rows, goals, self.options.method, known)

    def learn(self, factors: Factors, matches: int = 1) -> "ShotModel":
        if not len(factors.shifts):
            return self
        posterior, lineage = fold(self.posterior, factors), Lineage(self.lineage, factors)
        return ShotModel(self.options, self.settings, lineage, posterior, self.undrifted + matches)

    def forget(self, factors: Factors) -> "ShotModel":
        return self.learn(factors.inverse(), matches=-1)

    def drifted(self) -> "ShotModel":
        """Let the coefficients wander, if that is due, so that the model follows the game as it changes."""
        if self.undrifted < _MATCHES_A_DRIFT:
            return self
        noise = prior_variances(self.options, self.settings) * self.settings.drift**2
        posterior = Gaussian(self.posterior.mean, self.posterior.covariance.copy())
        posterior.covariance.flat[:: len(noise) + 1] += noise * self.undrifted / _MATCHES_A_DRIFT
        return ShotModel(self.options, self.settings, posterior, posterior)


def prior_variances(options: ShotOptions, settings: ShotSettings) -> Floats:
    sds = [settings.prior_sds[name] for name in features.BLOCKS]
    built_in = np.repeat(sds, [block.stop - block.start for block in features.BLOCKS.values()])
    return np.r_[built_in[: options.built_in_columns], [_OWN_FEATURE_SD] * len(options.features)] ** 2


@functools.cache
def habits() -> Floats:
    return np.load(DATA / "habits.npy").astype(float)
