"""The stored shot model. It names its columns, so it keeps its xG when blocks are added or widened."""

import functools
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xgstream.numerics.jit import Floats, Ints
from xgstream.shots.blocks import USERS_BLOCK, Axis, Block, Spline, column_names, column_ranges
from xgstream.shots.model import ShotModel, ShotOptions, prior_means, prior_variances
from xgstream.shots.posterior import Factors, Gaussian
from xgstream.shots.rows import Rows
from xgstream.storage import files
from xgstream.storage.settings import DATA
from xgstream.storage.shot_settings import ShotSettings

BUNDLED = DATA / "bundled.xgs"
_VERSION_1_BLOCKS = DATA / "version-1-blocks.json"
_NEW_KNOT_VARIANCE = 1e-8  # keeps the covariance invertible, until drift lets the knot move


class StoredShots(Struct):
    options: ShotOptions
    blocks: tuple[Block, ...]
    posterior: Gaussian
    undrifted: int


class Coefficients(Struct):
    """The bundled shot posterior."""

    blocks: tuple[Block, ...]
    mean: Floats
    upper_covariance: Floats  # the upper triangle, row by row
    last_date: str | None


COEFFICIENTS = files.Format("coefficients", Coefficients)


def store(model: ShotModel) -> StoredShots:
    return StoredShots(model.options, model.options.blocks(), model.posterior, model.undrifted)


def restore(stored: StoredShots, settings: ShotSettings) -> ShotModel:
    posterior = ColumnMap(stored, settings).posterior(stored.posterior)
    return replace(ShotModel.of(posterior, stored.options, settings), undrifted=stored.undrifted)


def bundled(options: ShotOptions, settings: ShotSettings) -> tuple[ShotModel, str | None]:
    """Return the shot model that ships with xgstream, and the date of the last match that it learned."""
    fitted = COEFFICIENTS.loads(files.read(BUNDLED), str(BUNDLED))
    upper = np.triu_indices(len(fitted.mean))
    covariance = np.empty((len(fitted.mean),) * 2)
    covariance[upper] = covariance.T[upper] = fitted.upper_covariance
    stored = StoredShots(options, fitted.blocks, Gaussian(fitted.mean, covariance), 0)
    return restore(stored, settings), fitted.last_date


def from_version_1(model: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of StoredShots for a version 1 model, which did not name its columns."""
    options, blocks = model["options"], msgspec.json.decode(_VERSION_1_BLOCKS.read_bytes())
    blocks = [block for block in blocks if options["provider_xg"] or block["shots"] != "provider"]
    if options["features"]:
        blocks.append(Block(USERS_BLOCK, (tuple(options["features"]),), "all"))
    return {"blocks": blocks} | {name: model[name] for name in ("options", "posterior", "undrifted")}


class ColumnMap:
    """Carries what was learned in a stored model's columns over to today's.

    A new term starts from its prior. A new knot starts on the line between its neighbours.
    """

    def __init__(self, stored: StoredShots, settings: ShotSettings) -> None:
        self._options, self._settings = stored.options, settings
        self._old, self._new = stored.blocks, stored.options.blocks()

    def posterior(self, stored: Gaussian) -> Gaussian:
        if self._old == self._new:
            return stored
        mean, covariance = prior_means(self._options), np.diag(prior_variances(self._options, self._settings))
        transfer = self._transfer()
        known = np.flatnonzero(transfer.any(axis=1))
        weights = Rows.of(transfer[known])
        mean[known], covariance[np.ix_(known, known)] = weights.joint(stored.mean, stored.covariance)
        new_knots = np.flatnonzero(np.count_nonzero(transfer, axis=1) > 1)
        covariance[new_knots, new_knots] += _NEW_KNOT_VARIANCE
        return Gaussian(mean, covariance)

    def factors(self, stored: Factors) -> Factors:
        if self._old == self._new:
            return stored
        places = _places(self._old, self._new)
        return stored._replace(rows=stored.rows._replace(columns=places[stored.rows.columns]))

    def _transfer(self) -> Floats:
        """Return the matrix that gives today's coefficients from the stored ones."""
        old_blocks = {block.name: block for block in self._old}
        old_ranges, new_ranges = column_ranges(self._old), column_ranges(self._new)
        transfer = np.zeros([sum(block.size for block in blocks) for blocks in (self._new, self._old)])
        for new in self._new:
            if old := old_blocks.get(new.name):
                axes: list[Any] = [_axis_transfer(*pair) for pair in zip(old.axes, new.axes, strict=True)]
                transfer[new_ranges[new.name], old_ranges[new.name]] = functools.reduce(np.kron, axes)
        return transfer


def _axis_transfer(old: Axis, new: Axis) -> Floats:
    if isinstance(old, Spline) and isinstance(new, Spline):
        return np.array([np.interp(new.knots, old.knots, unit) for unit in np.eye(len(old.knots))]).T
    return np.equal.outer(np.array(new), np.array(old)).astype(float)


@functools.lru_cache(maxsize=4)
def _places(old: tuple[Block, ...], new: tuple[Block, ...]) -> Ints:
    """Return today's index of each stored column."""
    places = {name: place for place, name in enumerate(column_names(new))}
    return np.array([places[name] for name in column_names(old)])
