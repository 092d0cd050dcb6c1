"""Posterior draws that know their names and their chains."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from xgstream.errors import needs_extra
from xgstream.numerics.jit import Floats


class Draws(np.ndarray):
    """An array with a row for each draw, chain after chain, and a column for each coefficient.

    `draws["distance"]` is a column by name. A slice or a result of arithmetic is a plain array.

    Attributes:
        names: The coefficients' names.
        chains: How many independent chains made the draws.
    """

    names: list[str]
    chains: int

    def __new__(cls, by_chain: Floats, names: Sequence[str]) -> "Draws":
        draws = by_chain.reshape(-1, len(names)).view(cls)
        draws.names, draws.chains = list(names), len(by_chain)
        return draws

    def by_chain(self) -> Floats:
        """Return the draws with the shape (chain, draw, coefficient), as ArviZ takes them."""
        return np.asarray(self).reshape(self.chains, -1, len(self.names))

    def to_frame(self) -> pl.DataFrame:
        """Return the columns `chain` and `draw`, and one for each coefficient."""
        chain, draw = np.indices(self.by_chain().shape[:2]).reshape(2, -1)
        return pl.DataFrame({"chain": chain, "draw": draw} | {name: self[name] for name in self.names})

    def summary(self) -> pl.DataFrame:
        """Return each coefficient's mean, sd and 95% interval, with its R-hat and effective sample size.

        Those are rank-normalised (Vehtari et al. 2021), by ArviZ, from the `papers` extra.
        """
        with needs_extra("papers"):
            from arviz_stats.base import array_stats

        draws, chains = np.asarray(self), self.by_chain().transpose(2, 0, 1)
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        estimates = {"mean": draws.mean(0), "sd": draws.std(0, ddof=1), "low": low, "high": high}
        checks = {"r_hat": array_stats.rhat(chains), "ess": array_stats.ess(chains)}
        return pl.DataFrame({"name": self.names} | estimates | checks)

    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[(slice(None), self.names.index(key)) if isinstance(key, str) else key]

    def __array_wrap__(self, array: Any, context: object = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __array_finalize__(self, original: Any) -> None:
        self.names, self.chains = getattr(original, "names", []), getattr(original, "chains", 1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Draws, (self.by_chain(), self.names)
