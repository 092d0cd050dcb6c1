"""The shot model: its prior, its posterior, and the way back to any earlier posterior."""

import functools
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xgstream.events import Shot
from xgstream.numerics.jit import Floats
from xgstream.shots.blocks import OWN_BLOCKS, PRIOR_MEANS, PROVIDER_BLOCKS, USERS_BLOCK, Block, column_names
from xgstream.shots.encoding import encode
from xgstream.shots.features import Design
from xgstream.shots.posterior import (
    Factors,
    Filtered,
    Gaussian,
    UpdateMethod,
    apply_factors,
    filter_shots,
    xg_bands,
)
from xgstream.shots.rows import Rows
from xgstream.storage.settings import fitted_settings
from xgstream.storage.shot_settings import ShotSettings
from xgstream.updates import BAND_SDS

_MATCHES_A_DRIFT = 64
_USERS_FEATURE_SD = 0.5


class ShotOptions(Struct, frozen=True):
    method: UpdateMethod = "moments"
    provider_xg: bool = False
    features: tuple[str, ...] = ()  # the user's own, named in Shot.extra

    def blocks(self) -> tuple[Block, ...]:
        users = (Block(USERS_BLOCK, (self.features,), "all"),) if self.features else ()
        return OWN_BLOCKS + (PROVIDER_BLOCKS if self.provider_xg else ()) + users


class Lineage(Struct, frozen=True, eq=False):
    """How a posterior came about. Finished matches keep this and not a covariance matrix each."""

    parent: "Lineage | Gaussian"
    factors: Factors


class ShotModel(Struct, frozen=True, eq=False):
    """The Gaussian posterior of the xG coefficients. It is immutable: learning returns a new one."""

    options: ShotOptions
    settings: ShotSettings
    lineage: Lineage | Gaussian
    held: Gaussian | None  # the posterior, unless released
    undrifted: int = 0  # matches learned since the coefficients last drifted

    @classmethod
    def of(cls, posterior: Gaussian, options: ShotOptions, settings: ShotSettings) -> "ShotModel":
        return cls(options, settings, posterior, posterior)

    @classmethod
    def blank(cls, options: ShotOptions, settings: ShotSettings) -> "ShotModel":
        """Return the prior."""
        return cls.of(
            Gaussian(prior_means(options), np.diag(prior_variances(options, settings))), options, settings
        )

    @property
    def posterior(self) -> Gaussian:
        """The coefficients' `mean` and `covariance`, in the order of `column_names()`."""
        if self.held is None:
            raise ValueError("this shot model has released its posterior: use holding()")
        return self.held

    def column_names(self) -> list[str]:
        """Return the name of each coefficient, such as `body[header:distance]`."""
        return column_names(self.options.blocks())

    def released(self) -> "ShotModel":
        """Return the model without its covariance matrix, to save memory."""
        return replace(self, held=None)

    def holding(self) -> "ShotModel":
        """Return the model with its posterior, rebuilt from its lineage if it was released."""
        if self.held is not None:
            return self
        origin, steps = self.ancestry()
        return replace(self, held=functools.reduce(apply_factors, (step.factors for step in steps), origin))

    def ancestry(self) -> tuple[Gaussian, list[Lineage]]:
        """Return the posterior that the lineage starts from, and the steps since, oldest first."""
        steps, origin = [], self.lineage
        while isinstance(origin, Lineage):
            steps.append(origin)
            origin = origin.parent
        return origin, steps[::-1]

    def untaught_features(self) -> list[str]:
        """Return those of the user's own features that are still independent of every other coefficient."""
        names = self.options.features
        rows = self.posterior.covariance[-len(names) :] if names else ()
        return [name for name, row in zip(names, rows, strict=True) if np.count_nonzero(row) == 1]

    def encode(self, shots: Sequence[Shot], leads: Sequence[int], source: str | None) -> Floats:
        """Return a row for each of a match's shots, given the shooter's lead before each."""
        return encode(shots, leads, source, self.options.features)

    def rows(self, encoded: Floats) -> Rows:
        """Return the design matrix of encoded shots."""
        return _design(self.options).rows(encoded, self.posterior.mean)

    def xg_bands(self, encoded: Floats, sds: float = BAND_SDS) -> Floats:
        """Return the mean, low and high xG of each encoded shot. No shot bears on another."""
        return xg_bands(self.posterior, self.rows(encoded), sds)

    def filter(self, rows: Rows, goals: Floats) -> Filtered:
        """Forecast and learn a match's shots in turn, leaving this model as it is."""
        return filter_shots(self.posterior, rows, goals, self.options.method)

    def learn(self, factors: Factors, matches: int = 1) -> "ShotModel":
        """Return the model multiplied by the factors that `filter` found."""
        if not len(factors.shifts):
            return self
        posterior, lineage = apply_factors(self.posterior, factors), Lineage(self.lineage, factors)
        return ShotModel(self.options, self.settings, lineage, posterior, self.undrifted + matches)

    def forget(self, factors: Factors) -> "ShotModel":
        """Return the model without a match that it has learned."""
        return self.learn(factors.inverse(), matches=-1)

    def drifted(self) -> "ShotModel":
        """Take a step of the coefficients' random walk if one is due, to follow the game as it changes."""
        if self.undrifted < _MATCHES_A_DRIFT:
            return self
        noise = prior_variances(self.options, self.settings) * self.settings.drift**2
        covariance = self.posterior.covariance + np.diag(noise * self.undrifted / _MATCHES_A_DRIFT)
        return self.of(Gaussian(self.posterior.mean, covariance), self.options, self.settings)


@functools.lru_cache(maxsize=16)
def _design(options: ShotOptions) -> Design:
    return Design(options.blocks())


def prior_means(options: ShotOptions) -> Floats:
    return np.array([PRIOR_MEANS.get(name, 0.0) for name in column_names(options.blocks())])


def prior_variances(options: ShotOptions, settings: ShotSettings) -> Floats:
    """Blocks that are newer than the settings take today's widths."""
    sds = {USERS_BLOCK: _USERS_FEATURE_SD} | fitted_settings().shots.prior_sds | settings.prior_sds
    blocks = options.blocks()
    return np.repeat([sds[block.name] ** 2 for block in blocks], [block.size for block in blocks])
