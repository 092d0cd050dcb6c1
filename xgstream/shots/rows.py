"""A design matrix X in compressed sparse rows, since a shot fills about a tenth of its columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xgstream.numerics.jit import Floats, Indices, Ints, kernel, threaded_kernel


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

    def joint(self, mean: Floats, covariance: Floats) -> tuple[Floats, Floats]:
        """Return the mean and covariance of the rows' log-odds, given those of the coefficients."""
        means, shared = self.offsets.copy(), np.zeros((len(self.offsets), len(self.offsets)))
        _add_moments(*self.arrays(), mean, covariance, np.empty(len(mean)), means, shared)
        return means, shared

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
def _add_moments(
    starts: Ints,
    columns: Indices,
    values: Floats,
    mean: Floats,
    covariance: Floats,
    half: Floats,
    means: Floats,
    shared: Floats,
) -> None:
    """Add X·m to `means` and X·S·Xᵀ to `shared`.

    S = L + Lᵀ, where L is its lower triangle with half its diagonal, so each row's x·L in `half` is enough.
    """
    for shot in range(len(means)):
        for at in range(len(half)):
            half[at] = 0.0
        for entry in range(starts[shot], starts[shot + 1]):
            column, x = columns[entry], values[entry]
            means[shot] += x * mean[column]
            for at in range(column):
                half[at] += x * covariance[column, at]
            half[column] += x * covariance[column, column] / 2
        for other in range(len(means)):
            total = 0.0
            for entry in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
                total += values[entry] * half[columns[entry]]
            shared[shot, other] += total
            shared[other, shot] += total


@threaded_kernel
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


@threaded_kernel
def _add_outer_products(
    starts: Ints, columns: Indices, values: Floats, weights: Floats, total: Floats
) -> None:
    for shot in range(len(weights)):
        filled, x = columns[starts[shot] : starts[shot + 1]], values[starts[shot] : starts[shot + 1]]
        for entry in range(len(x)):
            row, scale = total[filled[entry]], weights[shot] * x[entry]
            for other in range(entry + 1):
                row[filled[other]] += scale * x[other]
