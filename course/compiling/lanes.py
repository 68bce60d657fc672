"""A loop that uses vector instructions however short it is."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from course.compiling.records import Record


def _hints(module: ir.Module, args: Any) -> Any:
    wanted = {
        "vectorize.predicate.enable": cgutils.true_bit,
        "interleave.count": cgutils.int32_t(1),
    }
    # Given a width, LLVM complains on stderr if it fails, as it does on checks and random draws.
    records = [kind for kind in args if isinstance(kind, Record)]
    if all(record.shipped and "random" not in record.mentions for record in records):
        wanted["vectorize.width"] = cgutils.int32_t(4)
    hints = [module.add_metadata([f"llvm.loop.{name}", value]) for name, value in wanted.items()]
    loop = module.add_metadata([f"loop {len(module.metadata)}"])
    loop.operands = (loop, *hints)  # LLVM wants a loop's description to start with itself
    return loop


@intrinsic
def largest(typing_context: Any, count: Any, key: Any, args: Any) -> Any:
    """`max(key(i, *args) for i in range(count))` for integer keys, with spare lanes masked off.

    Left alone, LLVM takes the few steps that do not fill a vector one by one, and without AVX-512
    it takes all of them so.
    """
    call = key.get_call_type(typing_context, (types.uint64, *args), {})

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        step = context.get_function(key, call)
        best = cgutils.alloca_once_value(builder, context.get_constant(types.int64, -(2**63)))
        with cgutils.for_range(builder, values[0]) as loop:
            new = step(builder, [loop.index, *cgutils.unpack_tuple(builder, values[2])])
            old = builder.load(best)
            builder.store(builder.select(builder.icmp_signed(">", new, old), new, old), best)
            last = builder.block
        last.terminator.set_metadata("llvm.loop", _hints(builder.module, args))
        return builder.load(best)

    return types.int64(types.int64, key, args), generate
