"""Sixteen floats as one value in a kernel, which the processor keeps in its vector registers.

Numba vectorises a loop only through memory, and BLAS's threads stall a busy machine. With these, a kernel
sums a tile of a matrix, or all the nodes of a quadrature, in registers and on one thread.
Arithmetic on lanes is element by element, and a float stands for sixteen of itself.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from xgstream.numerics.jit import Floats, jitable

WIDTH = 16
Lanes = Any
intrinsic: Any = extending.intrinsic

_VECTOR, _INT32 = ir.VectorType(ir.DoubleType(), WIDTH), ir.IntType(32)
_ALIGNMENT = 8


class _LanesType(types.Type):
    pass


_LANES = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _repeated(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    one = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _INT32(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INT32, WIDTH)(None))


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _locate(context: Any, builder: Any, kinds: Any, values: Any) -> tuple[Any, Any, Any]:
    """Return the address of array[index], whether all lanes fit in its row, and a mask of those that do."""
    array = context.make_array(kinds[0])(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1]) if kinds[0].ndim > 1 else [values[1]]
    index = [builder.sext(at, cgutils.intp_t) for at in index]
    address = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    room = builder.sub(cgutils.unpack_tuple(builder, array.shape)[-1], index[-1])
    mask = builder.icmp_signed(
        ">", _repeated(builder, room), ir.VectorType(room.type, WIDTH)([*range(WIDTH)])
    )
    whole = builder.icmp_signed(">=", room, room.type(WIDTH))
    return builder.bitcast(address, _VECTOR.as_pointer()), whole, mask


def _place(array: Any, index: Any) -> tuple[Any, Any]:
    if array.layout != "C" or array.dtype != types.float64:
        raise TypeError(f"lanes need a contiguous array of floats, not {array}")
    return array, types.unliteral(index)


@intrinsic
def _load(_: Any, array: Any, index: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address, whole, mask = _locate(context, builder, signature.args, values)
        result = cgutils.alloca_once(builder, _VECTOR)
        with builder.if_else(whole, likely=True) as (fits, overhangs):
            with fits:
                builder.store(builder.load(address, align=_ALIGNMENT), result)
            with overhangs:
                rest = _INT32(_ALIGNMENT), mask, _VECTOR(None)
                builder.store(_call(builder, "llvm.masked.load.v16f64", _VECTOR, address, *rest), result)
        return builder.load(result)

    return _LANES(*_place(array, index)), write


@intrinsic
def _store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address, whole, mask = _locate(context, builder, signature.args, values)
        lanes = _repeated(builder, values[2])
        with builder.if_else(whole, likely=True) as (fits, overhangs):
            with fits:
                builder.store(lanes, address, align=_ALIGNMENT)
            with overhangs:
                rest = address, _INT32(_ALIGNMENT), mask
                _call(builder, "llvm.masked.store.v16f64", ir.VoidType(), lanes, *rest)

    return types.none(*_place(array, index), *_operands(lanes)), write


@intrinsic
def _store_down(_: Any, matrix: Any, index: Any, columns: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, values: Any) -> None:
        (row, column), (a, b, c, d) = (cgutils.unpack_tuple(builder, it) for it in values[1:])
        array, four = context.make_array(matrix)(context, builder, values[0]), ir.VectorType(_INT32, 4)
        side_by_side = ir.VectorType(_INT32, 2 * WIDTH)([*range(2 * WIDTH)])
        halves = builder.shuffle_vector(a, b, side_by_side), builder.shuffle_vector(c, d, side_by_side)
        for lane in range(WIDTH):
            across = builder.shuffle_vector(*halves, four([*range(lane, 4 * WIDTH, WIDTH)]))
            at = [builder.add(row, row.type(lane)), column]
            with cgutils.if_likely(
                builder, builder.icmp_signed("<", at[0], builder.extract_value(array.shape, 0))
            ):
                address = cgutils.get_item_pointer(context, builder, matrix, array, at)
                builder.store(across, builder.bitcast(address, across.type.as_pointer()), align=_ALIGNMENT)

    return types.none(*_place(matrix, index), columns), write


def _operands(*kinds: Any) -> list[Any]:
    return [_LANES if kind == _LANES else types.float64 for kind in kinds]


def _elementwise(operation: Callable[..., Any], *kinds: Any) -> Any:
    def write(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        return operation(builder, *(_repeated(builder, value) for value in values))

    return _LANES(*_operands(*kinds)), write


@intrinsic
def _add_product(_: Any, total: Any, first: Any, second: Any) -> Any:
    def fuse(builder: Any, total: Any, first: Any, second: Any) -> Any:
        return _call(builder, "llvm.fmuladd.v16f64", _VECTOR, first, second, total)

    return _elementwise(fuse, total, first, second)


@intrinsic
def _spread(_: Any, number: Any) -> Any:
    return _elementwise(lambda _, lanes: lanes, number)


def _reduction(operation: Callable[..., Any]) -> Any:
    def write(_: Any, builder: Any, signature: Any, values: Any) -> Any:
        terms = [builder.extract_element(values[0], _INT32(lane)) for lane in range(WIDTH)]
        while len(terms) > 1:
            terms = [operation(builder, *pair) for pair in zip(terms[::2], terms[1::2], strict=True)]
        return terms[0]

    return intrinsic(lambda _, lanes: (types.float64(_LANES), write))


@jitable
def aligned(shape: tuple[int, ...]) -> Floats:
    """Return an empty array that starts on a cache line, so that no load of lanes straddles two."""
    size = 1
    for length in shape:
        size *= length
    room = np.empty(size + 8)
    start = -np.int64(room.ctypes.data // 8) % 8
    return room[start : start + size].reshape(shape)


def _define(function: Callable[[Any, Any], Any], operation: Callable[..., Any]) -> None:
    compiled = intrinsic(lambda _, first, second: _elementwise(operation, first, second))

    @overload(function)
    def on_lanes(first, second):  # type: ignore[no-untyped-def]  # numba compares these with the lambda's
        return (lambda first, second: compiled(first, second)) if _LANES in (first, second) else None


def _choose(order: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(order, a, b), a, b)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(min, _choose("<"))
_define(max, _choose(">"))

load: Callable[[Any, Any], Lanes] = _load  # from array[index] on; zeros past the end of its row
store: Callable[[Any, Any, Lanes], None] = _store  # to array[index] on, as far as its row goes
store_down: Callable[..., None] = _store_down  # four lanes as columns, from matrix[index] to its last row
add_product: Callable[[Lanes, Lanes, Lanes], Lanes] = _add_product  # total + first × second
spread: Callable[[float], Lanes] = _spread
summed: Callable[[Lanes], float] = _reduction(ir.IRBuilder.fadd)
largest: Callable[[Lanes], float] = _reduction(_choose(">"))
