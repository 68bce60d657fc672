"""Runs a compiled search on its own thread, so that Python can show progress and stop it."""

import functools
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

import numpy as np
from numba import njit, typeof, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from course.compiling.cache import KernelCache
from course.compiling.records import Record, is_record, record_type
from course.errors import CourseError
from course.status import status

Array = NDArray[Any]

STOP, COUNT = 0, 1  # the slots of `control`, every kernel's first argument
STACK_BYTES = 128 * 2**20  # reserved, not used: room for the deepest line of a large position
TICK = 0.1  # seconds between looks at the stop button
PATIENCE = 1.0  # seconds before progress shows

_starting = threading.Lock()


def start_thread(job: Callable[[], Any]) -> "Future[Any]":
    """A daemon thread, since an endless loop in a learner's game must not block the exit."""
    future: Future[Any] = Future()

    def work() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            future.set_exception(error)

    with _starting:
        usual = threading.stack_size(STACK_BYTES)
        try:
            threading.Thread(target=work, daemon=True).start()
        finally:
            threading.stack_size(usual)
    return future


class Kernel:
    """A function that Python calls and Numba compiles, once for each game and rule.

    It adds its progress to `control[COUNT]`, and returns soon after `control[STOP]` is set.
    """

    def __init__(self, function: Callable[..., Any], title: str, unit: str) -> None:
        self.title, self.unit = title, unit
        self.dispatcher = njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
        self.cache = self.dispatcher._cache = KernelCache(function)

    def __call__(self, *args: Any, seconds: float | None = None) -> tuple[Any, int]:
        """Run until done, or for `seconds`. Returns the function's result and its count."""
        return self.side_by_side([args], seconds)[0]

    def side_by_side(
        self, jobs: list[tuple[Any, ...]], seconds: float | None
    ) -> list[tuple[Any, int]]:
        """Run on a thread for each set of arguments, which must all have the same types."""
        started = time.perf_counter()
        controls = np.zeros((len(jobs), 16), np.int64)  # so wide that no two share a cache line
        # Numba's dispatcher would tell NamedTuples apart by name alone, so we choose the types.
        signature = tuple(
            record_type(arg) if is_record(arg) else typeof(arg) for arg in (controls[0], *jobs[0])
        )
        with status() as report:
            if signature not in self.dispatcher.overloads:
                self._compile(signature, report)
                started = time.perf_counter()
            entry = self.dispatcher.overloads[signature].entry_point
            try:
                running = [
                    start_thread(functools.partial(entry, control, *args))
                    for control, args in zip(controls, jobs, strict=True)
                ]
                while True:
                    elapsed = time.perf_counter() - started
                    if elapsed > PATIENCE:
                        report(f"Running {self.title}: {controls[:, COUNT].sum():,} {self.unit}")
                    left = TICK if seconds is None else seconds - elapsed
                    controls[:, STOP] = left <= 0
                    if not wait(running, min(left, TICK) if left > 0 else TICK).not_done:
                        break
            finally:
                controls[:, STOP] = True
        try:
            return [
                (job.result(), int(n)) for job, n in zip(running, controls[:, COUNT], strict=True)
            ]
        except (IndexError, ZeroDivisionError) as error:
            raise CourseError(f"your compiled code raised {error!r} in {self.title}") from None

    def _compile(self, signature: tuple[Any, ...], report: Callable[[str], None]) -> None:
        if not self.cache.holds(signature):
            classes = [kind.instance_class for kind in signature if isinstance(kind, Record)]
            subject = (
                f" for {classes[0].__name__}" if classes and classes[0].__name__[0] != "_" else ""
            )
            report(f"Compiling {self.title}{subject}; this takes a few seconds, once.")
        compiling = start_thread(lambda: self.dispatcher.compile(signature))
        while not wait([compiling], TICK).done:
            pass
        compiling.result()


def _forget_owners(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        array.meminfo = cgutils.get_null_value(array.meminfo.type)
        return array._getvalue()
    if isinstance(kind, types.BaseTuple):
        parts = zip(kind, cgutils.unpack_tuple(builder, value), strict=True)
        return context.make_tuple(
            builder, kind, [_forget_owners(context, builder, *p) for p in parts]
        )
    context.nrt.incref(builder, kind, value)
    return value


@intrinsic
def borrowed(typing_context: Any, kind: Any) -> Any:
    """A kernel's argument without reference counts on its arrays; the caller keeps them alive."""
    return kind(kind), lambda context, builder, _, args: _forget_owners(
        context, builder, kind, args[0]
    )
