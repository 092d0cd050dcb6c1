"""A design matrix X in compressed sparse rows, since a shot fills about a tenth of its columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xgstream.numerics.jit import Floats, Indices, Ints, kernel


class Rows(NamedTuple):
    """Shots' features, with each row's columns in order. Their log-odds are `offsets + X·β`."""

    starts: Ints
    columns: Ints
    values: Floats
    offsets: Floats

    @classmethod
    def of(cls, design: Floats, offsets: Floats | float = 0.0) -> "Rows":
        """Return the rows of a dense matrix."""
        shots, columns = np.nonzero(design)
        starts = np.searchsorted(shots, np.arange(len(design) + 1))
        return cls(starts, columns.copy(), design[shots, columns], np.zeros(len(design)) + offsets)

    @classmethod
    def stacked(cls, parts: Sequence["Rows"]) -> "Rows":
        lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        _, columns, values, offsets = map(np.concatenate, zip(*parts, strict=True))
        return cls(lengths.cumsum(), columns, values, offsets)

    def arrays(self) -> tuple[Ints, Indices, Floats]:
        """Return X as kernels take it."""
        return self.starts, self.columns.view(np.uint64), self.values

    def times(self, matrix: Floats) -> Floats:
        """Return X·matrix."""
        product = np.zeros((len(self.offsets), matrix.shape[1]))
        _add_product(*self.arrays(), np.ascontiguousarray(matrix), product)
        return product

    def log_odds(self, coefficients: Floats) -> Floats:
        return self.offsets + self.times(coefficients[:, None])[:, 0]

    def variances(self, covariance: Floats) -> Floats:
        """Return the variance of each row's log-odds, x·Sx."""
        variances = np.zeros(len(self.offsets))
        _add_quadratic_forms(*self.arrays(), covariance, variances)
        return variances.clip(0)

    def add_weighted_products(self, weights: Floats, total: Floats) -> None:
        """Add XᵀWX, where W = diag(weights), to the lower triangle of `total`."""
        _add_outer_products(*self.arrays(), weights, total)

    def dense(self, columns: int) -> Floats:
        design = np.zeros((len(self.offsets), columns))
        design[np.arange(len(design)).repeat(np.diff(self.starts)), self.columns] = self.values
        return design


@kernel
def _add_product(starts: Ints, columns: Indices, values: Floats, matrix: Floats, product: Floats) -> None:
    """Add X·matrix to the product. Two entries a pass save a quarter of the time."""
    for shot in range(len(product)):
        last = starts[shot + 1] - 1
        for entry in range(starts[shot], last + 1, 2):
            paired = min(entry + 1, last)
            first, second = columns[entry], columns[paired]
            a, b = values[entry], values[paired] if paired > entry else 0.0
            for at in range(product.shape[1]):
                product[shot, at] += a * matrix[first, at] + b * matrix[second, at]


@kernel
def _add_quadratic_forms(
    starts: Ints, columns: Indices, values: Floats, matrix: Floats, forms: Floats
) -> None:
    for shot in range(len(forms)):
        filled, x = columns[starts[shot] : starts[shot + 1]], values[starts[shot] : starts[shot + 1]]
        for entry in range(len(x)):
            row, below_diagonal = matrix[filled[entry]], 0.0
            for other in range(entry):
                below_diagonal += row[filled[other]] * x[other]
            forms[shot] += x[entry] * (2 * below_diagonal + row[filled[entry]] * x[entry])


@kernel
def _add_outer_products(
    starts: Ints, columns: Indices, values: Floats, weights: Floats, total: Floats
) -> None:
    for shot in range(len(weights)):
        filled, x = columns[starts[shot] : starts[shot + 1]], values[starts[shot] : starts[shot + 1]]
        for entry in range(len(x)):
            row, scale = total[filled[entry]], weights[shot] * x[entry]
            for other in range(entry + 1):
                row[filled[other]] += scale * x[other]
