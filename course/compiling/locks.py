"""Locks for the threads of a kernel. They are Python's own, whose C functions need no GIL.

A thread that waits for one sleeps, and any thread may release one that another has acquired.
"""

import ctypes
import weakref
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context as TypingContext
from numba.extending import intrinsic

from course.compiling.kernels import Array

PATIENCE = 50_000  # microseconds

_allocate = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
_free = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyThread_free_lock", ctypes.pythonapi))
_acquire = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(
    ("PyThread_acquire_lock", ctypes.pythonapi)
)


def new_locks(count: int) -> Array:
    """Return the addresses of new locks, all held but the first. They last as long as the array."""
    locks = np.array([_allocate() for _ in range(count)], np.int64)
    for lock in locks.tolist():
        weakref.finalize(locks, _free, lock).atexit = False  # a thread may outlast the program
    for lock in locks[1:].tolist():
        _acquire(lock, False)
    return locks


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, lock: ir.Value, *rest: Any) -> Any:
    args = [builder.inttoptr(lock, cgutils.voidptr_t), *rest]
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


@intrinsic
def acquire(typing_context: TypingContext, lock: Any) -> Any:
    """Wait for a lock for at most PATIENCE, and tell whether it was acquired."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        number = cgutils.int32_t
        rest = ir.IntType(64)(PATIENCE), number(0)  # signals do not interrupt it
        status = _call(builder, "PyThread_acquire_lock_timed", number, values[0], *rest)
        return builder.icmp_signed("==", status, number(1))

    return types.boolean(types.int64), generate


@intrinsic
def release(typing_context: TypingContext, lock: Any) -> Any:
    """Release a lock that is held."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        _call(builder, "PyThread_release_lock", ir.VoidType(), values[0])
        return context.get_dummy_value()

    return types.none(types.int64), generate
