"""Least squares over some of the numbers in a settings struct."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
import numpy as np
import scipy.optimize

from xgstream.numerics.jit import Floats

Fitted = TypeVar("Fitted", bound=msgspec.Struct)
Range = tuple[float, float]


def tune(
    start: Fitted, ranges: dict[str, Range], residuals: Callable[[Fitted], Floats], steps: int
) -> Fitted:
    """Return the settings with the least squared residuals. `ranges` are keyed like "threat.xg" or "tempo.2".

    Residuals should have a variance near 1. Each range also acts as a mild prior about its middle, which
    keeps a setting sensible where the data says little.
    """
    low, high = np.array(list(ranges.values())).T
    tree = msgspec.json.decode(msgspec.json.encode(start))

    def settings(shares: Floats) -> Fitted:
        for path, value in zip(ranges, (low + shares * (high - low)).tolist(), strict=True):
            branch, leaf = _leaf(tree, path)
            branch[leaf] = round(value, 7)
        return msgspec.convert(tree, type(start))

    def penalised(shares: Floats) -> Floats:
        return np.r_[residuals(settings(shares)), 4 * (shares - 0.5)]

    now = np.array([branch[leaf] for branch, leaf in (_leaf(tree, path) for path in ranges)])
    shares = ((now - low) / (high - low)).clip(0.02, 0.98)
    best = scipy.optimize.least_squares(
        penalised, shares, bounds=(0, 1), diff_step=0.01, max_nfev=steps, ftol=1e-5
    )
    print(f"{type(start).__name__}: mean squared residual {np.mean(best.fun**2):.5f}", file=sys.stderr)
    return settings(best.x.round(3))


def _leaf(tree: Any, path: str) -> tuple[Any, Any]:
    *branches, leaf = (int(part) if part.isdigit() else part for part in path.split("."))
    for branch in branches:
        tree = tree[branch]
    return tree, leaf
