"""The bridge from plain Python to Numba. `docs/architecture.md` gives the main steps."""

from course.compiling.fallback import Uncompiled, compiled_flag, falls_back, is_compiled
from course.compiling.fingerprint import fingerprint
from course.compiling.generators import inlining
from course.compiling.kernels import COUNT, STOP, Array, Kernel, borrowed
from course.compiling.machine import integer, largest, prefetch, product, real, unsigned
from course.compiling.move_storage import as_move, move_array, move_number
from course.compiling.named_tuples import is_record, record_type
from course.compiling.pipeline import (
    compiled,
    compiled_as,
    has_method,
    share_with_kernels,
    static,
    subroutine,
)
from course.compiling.randomness import seed_kernel
from course.compiling.stacks import is_stack_full

__all__ = [
    "COUNT",
    "STOP",
    "Array",
    "Kernel",
    "Uncompiled",
    "as_move",
    "borrowed",
    "compiled",
    "compiled_as",
    "compiled_flag",
    "falls_back",
    "fingerprint",
    "has_method",
    "inlining",
    "integer",
    "is_compiled",
    "is_record",
    "is_stack_full",
    "largest",
    "move_array",
    "move_number",
    "prefetch",
    "product",
    "real",
    "record_type",
    "seed_kernel",
    "share_with_kernels",
    "static",
    "subroutine",
    "unsigned",
]
