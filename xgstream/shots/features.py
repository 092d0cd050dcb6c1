"""Turns encoded shots into the rows of a design matrix, as the blocks describe it.

Each column is a product of the shot's variables and spline values, times a product of the traits of its type.
The two are worked out apart, so that a shot of unknown type needs only its traits averaged.
"""

import functools
from collections.abc import Sequence

import numpy as np

from xgstream.numerics.jit import Floats, Indices, Ints, kernel, threaded_kernel
from xgstream.shots import shot_types
from xgstream.shots.blocks import USERS_BLOCK, Block, Spline
from xgstream.shots.encoding import UNKNOWN
from xgstream.shots.rows import Rows
from xgstream.shots.shot_types import TRAITS, ZONES
from xgstream.shots.variables import VARIABLES, variables_of

SHOTS_AT_ONCE = 1024  # which bounds the dense working arrays
_MOST_VARIABLES = 3  # in one column's product


class Design:
    """The blocks of one model, as the tables from which its rows are built."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        users = [name for block in blocks if block.name == USERS_BLOCK for name in block.terms()]
        self._provider_xg = any(block.shots == "provider" for block in blocks)
        self._users, self._inputs = len(users), len(VARIABLES) + len(users)

        # The basis is the variables, the user's features, and then each spline's values at its knots.
        splines = dict.fromkeys(axis for block in blocks for axis in block.axes if isinstance(axis, Spline))
        self._spline_inputs = np.array([VARIABLES.index(it.variable) for it in splines], np.int64)
        self._knots = np.array([knot for spline in splines for knot in spline.knots], float)
        self._knot_starts = np.cumsum([0, *(len(spline.knots) for spline in splines)])
        spline_starts = dict(zip(splines, self._inputs + self._knot_starts, strict=False))

        variables, traits = [], []
        for block in blocks:
            places = {name: place for place, name in enumerate(VARIABLES)}
            for axis in block.axes:
                if isinstance(axis, Spline):
                    places |= {term: spline_starts[axis] + knot for knot, term in enumerate(axis.terms)}
            for column, term in enumerate(block.terms()):
                if block.name == USERS_BLOCK:
                    names, found = [], [len(VARIABLES) + column]
                else:
                    names = term.split(":") + ([] if block.shots == "all" else [block.shots, "not_penalty"])
                    found = [places[name] for name in names if name not in TRAITS and name != "1"]
                variables.append(found + [places["1"]] * (_MOST_VARIABLES - len(found)))
                traits.append(tuple(name for name in names if name in TRAITS))
        self._variables = np.array(variables, np.uint64)

        distinct = {names: place for place, names in enumerate(dict.fromkeys(traits))}
        self._trait_of_column = np.array([distinct[names] for names in traits], np.uint64)
        self._traits = np.ones((len(TRAITS["header"]), len(distinct)))  # a row for each type
        for product, place in distinct.items():
            for name in product:
                self._traits[:, place] *= TRAITS[name]

        self._sparse_traits = Rows.of(self._traits)
        # The columns that each type can fill. UNKNOWN indexes the last row, which has them all.
        fills = np.vstack((self._traits[:, self._trait_of_column] != 0, np.ones(len(traits), bool)))
        self._candidates = np.argsort(~fills, kind="stable").astype(np.uint64)
        self._candidate_counts = fills.sum(1)

    def rows(self, shots: Floats, mean: Floats) -> Rows:
        """Return the rows of encoded shots. Those with missing fields are linearised at `mean`."""
        if len(shots) > SHOTS_AT_ONCE:
            firsts = range(0, len(shots), SHOTS_AT_ONCE)
            return Rows.stacked([self.rows(shots[at : at + SHOTS_AT_ONCE], mean) for at in firsts])
        basis, types = self._basis(shots), shot_types.types_of(shots)
        traits, offsets = self._traits.take(types, 0), np.zeros(len(shots))
        if UNKNOWN in types.tolist():
            missing = types == UNKNOWN
            coefficients = np.zeros((np.count_nonzero(missing), traits.shape[1]))
            _sum_by_trait(basis[missing], self._variables, mean, self._trait_of_column, coefficients)
            traits[missing], offsets[missing] = shot_types.average_traits(
                shots[missing], zones_of(shots[missing]), self._sparse_traits, coefficients
            )
        counts = self._candidate_counts[types]
        starts, values = np.zeros(len(shots) + 1, np.int64), np.empty(sum(counts.tolist()))
        columns = np.empty(len(values), np.int64)
        formulas = self._variables, self._trait_of_column, self._candidates
        _fill_rows(basis, traits, types, counts, *formulas, starts, columns, values)
        return Rows(starts, columns[: starts[-1]].copy(), values[: starts[-1]].copy(), offsets)

    def variable_products(self, shots: Floats) -> Floats:
        """Return the dense rows that encoded shots would have if every trait were 1."""
        return np.ascontiguousarray(self._basis(shots)[:, self._variables].prod(2))

    def _basis(self, shots: Floats) -> Floats:
        basis = variables_of(shots, self._provider_xg, self._users, spare=len(self._knots))
        _evaluate_splines(basis, self._inputs, self._spline_inputs, self._knot_starts, self._knots)
        return basis


@functools.cache
def _zone_design() -> Design:
    return Design(ZONES)


def zones_of(shots: Floats) -> Floats:
    """Return each encoded shot's weight in each zone of `shot_type_frequencies`."""
    return _zone_design().variable_products(shots)


@threaded_kernel
def _evaluate_splines(basis: Floats, first: int, inputs: Ints, knot_starts: Ints, knots: Floats) -> None:
    """Share a weight of 1 between the knots on either side of each value. Past the ends, splines are flat."""
    for shot in range(len(basis)):
        for spline in range(len(inputs)):
            knot, last = knot_starts[spline], knot_starts[spline + 1] - 1
            value = min(max(basis[shot, inputs[spline]], knots[knot]), knots[last])
            while value > knots[knot + 1]:
                knot += 1
            weight = (value - knots[knot]) / (knots[knot + 1] - knots[knot])
            basis[shot, first + knot], basis[shot, first + knot + 1] = 1 - weight, weight


@kernel
def _sum_by_trait(
    basis: Floats, variables: Indices, mean: Floats, trait_of_column: Indices, sums: Floats
) -> None:
    """Add up what multiplies each trait in a shot's mean log-odds."""
    for shot in range(len(basis)):
        for column in range(len(mean)):
            a, b, c = variables[column, 0], variables[column, 1], variables[column, 2]
            product = basis[shot, a] * basis[shot, b] * basis[shot, c]
            sums[shot, trait_of_column[column]] += product * mean[column]


@threaded_kernel
def _fill_rows(
    basis: Floats,
    traits: Floats,
    types: Ints,
    counts: Ints,
    variables: Indices,
    trait_of_column: Indices,
    candidates: Indices,
    starts: Ints,
    columns: Ints,
    values: Floats,
) -> None:
    """Multiply out the columns that each shot's type can fill, and keep those that are not zero."""
    used = 0
    for shot in range(len(basis)):
        kind = types[shot]
        for candidate in range(counts[shot]):
            column = candidates[kind, candidate]
            a, b, c = variables[column, 0], variables[column, 1], variables[column, 2]
            value = basis[shot, a] * basis[shot, b] * basis[shot, c] * traits[shot, trait_of_column[column]]
            columns[used], values[used] = column, value
            used += value != 0
        starts[shot + 1] = used
