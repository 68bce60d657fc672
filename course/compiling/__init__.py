"""The bridge from plain Python to Numba. `docs/architecture.md` explains each part."""

from course.compiling.fingerprint import fingerprint
from course.compiling.kernels import COUNT, STOP, Array, Kernel, borrowed
from course.compiling.machine import integer, largest, prefetch, product
from course.compiling.pipeline import compiled, share_with_kernels, subroutine
from course.compiling.records import is_record, record_type

__all__ = [
    "COUNT",
    "STOP",
    "Array",
    "Kernel",
    "borrowed",
    "compiled",
    "fingerprint",
    "integer",
    "is_record",
    "largest",
    "prefetch",
    "product",
    "record_type",
    "share_with_kernels",
    "subroutine",
]
