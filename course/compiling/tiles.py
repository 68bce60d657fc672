"""The inner loops of two matrix products, with their running sums held in vector registers.

BLAS is as quick on large matrices, but on a network's small ones it spends a third of its time
copying, and it starts threads of its own. It has no product of bytes.

The arrays are contiguous, and are read as flat. Nothing is checked against their ends.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context as TypingContext
from numba.extending import intrinsic

from course.compiling.vectors import FLOATS, LANES, VECTOR, lanes_of, repeated

ROWS, BYTE_ROWS = 4, 6  # the rows of a tile of each kind; both have LANES columns
GROUP = 4  # a product of bytes takes this many terms in each step

_SHORTS = ir.VectorType(ir.IntType(16), 16)
_THREE = types.UniTuple(types.int64, 3)


def _data(context: BaseContext, builder: ir.IRBuilder, signature: Any, values: Any) -> list[Any]:
    """Generate pointers to the data of the first three arguments."""
    pairs = zip(signature.args[:3], values, strict=False)
    return [context.make_array(kind)(context, builder, array).data for kind, array in pairs]


def _at(builder: ir.IRBuilder, data: Any, index: Any, stride: Any, kind: Any = None) -> Any:
    """Generate a pointer to `data[index * stride]`, which is read as `kind` if that is given."""
    pointer = builder.gep(data, [builder.mul(index, stride)])
    return pointer if kind is None else builder.bitcast(pointer, kind.as_pointer())


def _multiply_add(builder: ir.IRBuilder, *vectors: ir.Value) -> ir.Value:
    kind = ir.FunctionType(FLOATS, [FLOATS] * 3)
    name = f"llvm.fmuladd.v{LANES}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), vectors)


@intrinsic
def add_tile(
    typing_context: TypingContext,
    out: Any,
    left: Any,
    right: Any,
    starts: Any,
    strides: Any,
    steps: Any,
) -> Any:
    """Add the product of a ROWS by `steps` matrix and a `steps` by LANES one to part of `out`.

    The three arrays are of float32, and are read from `starts`. With `strides` as
    (row, step, width), out[r * width + c] += left[r * row + s * step] * right[s * width + c].
    """
    if any(array.dtype != types.float32 or array.layout != "C" for array in (out, left, right)):
        return None

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        firsts = cgutils.unpack_tuple(builder, values[3])
        pairs = zip(_data(context, builder, signature, values), firsts, strict=True)
        out, left, right = (builder.gep(data, [first]) for data, first in pairs)
        row, step, width = cgutils.unpack_tuple(builder, values[4])
        places = [_at(builder, out, row.type(r), width, FLOATS) for r in range(ROWS)]
        sums = [cgutils.alloca_once_value(builder, builder.load(at, align=4)) for at in places]
        with cgutils.for_range(builder, values[5]) as loop:
            factors = builder.load(_at(builder, right, loop.index, width, FLOATS), align=4)
            for r, total in enumerate(sums):
                number = _at(builder, _at(builder, left, row.type(r), row), loop.index, step)
                copies = repeated(builder, builder.load(number), LANES)
                builder.store(_multiply_add(builder, copies, factors, builder.load(total)), total)
        for place, total in zip(places, sums, strict=True):
            builder.store(builder.load(total), place, align=4)
        return context.get_dummy_value()

    return types.none(out, left, right, _THREE, _THREE, types.int64), generate


def _pair_products(context: BaseContext, builder: ir.IRBuilder, unsigned: Any, signed: Any) -> Any:
    """Generate the products of 32 unsigned bytes and 32 signed ones, added in pairs."""
    if "+avx2" in context.codegen().magic_tuple()[2]:
        data = ir.VectorType(cgutils.int8_t, 32)
        kind, name = ir.FunctionType(_SHORTS, [data, data]), "llvm.x86.avx2.pmadd.ub.sw"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [builder.bitcast(v, data) for v in (unsigned, signed)])
    unsigned, eight = builder.bitcast(unsigned, _SHORTS), _SHORTS([8] * 16)
    low = builder.mul(
        builder.and_(unsigned, _SHORTS([255] * 16)), builder.ashr(builder.shl(signed, eight), eight)
    )
    return builder.add(low, builder.mul(builder.lshr(unsigned, eight), builder.ashr(signed, eight)))


def _joined_halves(builder: ir.IRBuilder, first: ir.Value, second: ir.Value) -> ir.Value:
    """Generate LANES floats from twice as many 16-bit sums, by adding each to its neighbour."""
    order = ir.VectorType(cgutils.int32_t, 2 * LANES)(list(range(2 * LANES)))
    wide = builder.sext(builder.shuffle_vector(first, second, order), order.type)
    halves = (lanes_of(builder, wide, half, LANES, 2) for half in (0, 1))
    return builder.sitofp(builder.add(*halves), FLOATS)


@intrinsic
def add_byte_tile(
    typing_context: TypingContext,
    out: Any,
    left: Any,
    right: Any,
    start: Any,
    runs: Any,
    width: Any,
    scales: Any,
) -> Any:
    """Add `scales` times a product of bytes to a BYTE_ROWS by LANES part of `out`, from `start`.

    `left` is of uint8, `right` of int8, and `out` of float32. Each of the `runs` is (i, j, steps),
    and adds to the product's row r and column c, for each step s and each g below GROUP,
    left[i + r * width + s * GROUP + g] * right[j + (s * width + c) * GROUP + g].

    The terms with g below 2 are summed in 16 bits, and so are the rest. Both sums must fit, and so
    must each pair of terms.
    """
    kinds = [(array.dtype, array.layout) for array in (out, left, right)]
    if kinds != [(types.float32, "C"), (types.uint8, "C"), (types.int8, "C")]:
        return None

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        out, left, right = _data(context, builder, signature, values)
        start, runs, width, scales = values[3:]
        number = width.type
        sums = [
            [cgutils.alloca_once_value(builder, _SHORTS(None)) for _ in range(2)]
            for _ in range(BYTE_ROWS)
        ]
        for run in cgutils.unpack_tuple(builder, runs):
            i, j, steps = cgutils.unpack_tuple(builder, run)
            with cgutils.for_range(builder, steps) as loop:
                first = builder.mul(loop.index, number(GROUP))
                terms = builder.gep(left, [builder.add(i, first)])
                row = _at(builder, builder.gep(right, [j]), first, width)
                factors = [
                    builder.load(_at(builder, row, number(half), number(32), _SHORTS), align=1)
                    for half in range(2)
                ]
                for r, totals in enumerate(sums):
                    group = _at(builder, terms, number(r), width, cgutils.int32_t)
                    copies = repeated(builder, builder.load(group, align=1), 8)
                    for total, half in zip(totals, factors, strict=True):
                        products = _pair_products(context, builder, copies, half)
                        builder.store(builder.add(builder.load(total), products), total)
        for r, totals in enumerate(sums):
            place = _at(builder, builder.gep(out, [start]), number(r), width, FLOATS)
            product = _joined_halves(builder, *map(builder.load, totals))
            added = _multiply_add(builder, product, scales, builder.load(place, align=4))
            builder.store(added, place, align=4)
        return context.get_dummy_value()

    whole = types.int64
    return types.none(out, left, right, whole, types.UniTuple(_THREE, 3), whole, VECTOR), generate
