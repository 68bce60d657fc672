"""Vectors of 16 float32s, for compiled code that must use the processor's SIMD instructions.

LLVM does not vectorise a loop over a few dozen channels well, since it knows neither the loop's
length nor that the arrays are separate. `+`, `-` and `*` work lane by lane, and `>` and `==` give
1 or 0 in each lane. Vectors exist only in compiled code.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context as TypingContext
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from course.compiling.kernels import Array

LANES = 16
CACHE_LINE = 64  # bytes
FLOATS = ir.VectorType(ir.FloatType(), LANES)


class VectorType(types.Type):
    """Numba's type for a vector."""


VECTOR = VectorType("Vector")
register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS))


def aligned(array: Array, kind: type = np.float32) -> Array:
    """Copy an array to the start of a cache line. A vector that straddles two is slower to read."""
    size = array.size * np.dtype(kind).itemsize
    memory = np.empty(size + CACHE_LINE, np.uint8)
    copy: Array = memory[-memory.ctypes.data % CACHE_LINE :][:size].view(kind).reshape(array.shape)
    copy[...] = array
    return copy


def repeated(builder: ir.IRBuilder, value: ir.Value, count: int) -> ir.Value:
    """Generate an LLVM vector that holds `count` copies of a value."""
    one = builder.insert_element(ir.VectorType(value.type, 1)(None), value, cgutils.int32_t(0))
    return builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, count)(None))


def lanes_of(builder: ir.IRBuilder, vector: ir.Value, first: int, count: int, step: int = 1) -> Any:
    """Generate a vector of `count` lanes of another, from `first` on and `step` apart."""
    chosen = ir.VectorType(cgutils.int32_t, count)(list(range(first, first + step * count, step)))
    return builder.shuffle_vector(vector, vector, chosen)


def _address(context: BaseContext, builder: ir.IRBuilder, kinds: Any, values: Any) -> ir.Value:
    array = context.make_array(kinds[0])(context, builder, values[0])
    row, column = (context.cast(builder, values[i], kinds[i], types.int64) for i in (1, 2))
    for lane in (LANES - 1, 0):
        indexes = [row, builder.add(column, column.type(lane))]
        pointer = cgutils.get_item_pointer(
            context, builder, kinds[0], array, indexes, boundscheck=bool(config.BOUNDSCHECK)
        )
    return builder.bitcast(pointer, ir.VectorType(array.data.type.pointee, LANES).as_pointer())


@intrinsic
def load(typing_context: TypingContext, matrix: Any, row: Any, column: Any) -> Any:
    """Return `matrix[row, column : column + LANES]`. The matrix is contiguous, of float32."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=4)

    return VECTOR(matrix, types.int64, types.int64), generate


@intrinsic
def store(typing_context: TypingContext, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Set `matrix[row, column : column + LANES]`. A matrix of uint8 drops the fractions."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        lanes, pointer = values[3], _address(context, builder, signature.args, values)
        if matrix.dtype == types.uint8:
            whole = builder.fptosi(lanes, ir.VectorType(cgutils.int32_t, LANES))
            lanes = builder.trunc(whole, ir.VectorType(cgutils.int8_t, LANES))
        builder.store(lanes, pointer, align=1)
        return context.get_dummy_value()

    return types.none(matrix, types.int64, types.int64, VECTOR), generate


@intrinsic
def broadcast(typing_context: TypingContext, number: Any) -> Any:
    """Return a vector that has `number` in every lane."""
    return VECTOR(types.float32), lambda _, builder, __, values: repeated(builder, values[0], LANES)


@intrinsic
def maximum(typing_context: TypingContext, left: Any, right: Any) -> Any:
    """Return the larger of two vectors in each lane."""
    return VECTOR(VECTOR, VECTOR), lambda _, builder, __, values: builder.select(
        builder.fcmp_ordered(">", *values), *values
    )


@intrinsic
def total(typing_context: TypingContext, vector: Any) -> Any:
    """Return the sum of a vector's lanes."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        lanes = values[0]
        while half := lanes.type.count // 2:
            lanes = builder.fadd(*(lanes_of(builder, lanes, first, half) for first in (0, half)))
        return builder.extract_element(lanes, cgutils.int32_t(0))

    return types.float32(VECTOR), generate


def _define(symbol: Any, generate: Callable[..., ir.Value]) -> None:
    type_callable(symbol)(lambda _: lambda a, b: VECTOR if a == b == VECTOR else None)
    lower_builtin(symbol, VECTOR, VECTOR)(lambda _, builder, __, values: generate(builder, *values))


def _comparison(sign: str) -> Callable[..., ir.Value]:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(sign, a, b), FLOATS)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.iadd, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.gt, _comparison(">"))
_define(operator.eq, _comparison("=="))
