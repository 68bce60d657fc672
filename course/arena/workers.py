"""Where games are played: here, on all of this machine's cores, or on a cluster."""

import contextlib
import copyreg
import functools
import sys
import time
from collections.abc import Generator, Iterator
from concurrent.futures import Executor, as_completed

import loky
from loky.backend.reduction import dumps

from course.arena.referee import Conditions, Game, play_game
from course.compiling import Uncompiled
from course.compiling.fallback import holding_notices, say_once
from course.support.errors import CourseError

Job = tuple[Conditions, int]

WORTH_STARTING = 15  # seconds of work left; new processes take several to import and compile
IN_A_NOTEBOOK = 2  # workers; each takes some 200 MB, and a lesson must stay within 1 GB
IDLE = 30  # seconds after which a worker leaves, should its parent have been killed


# In Python 3.11 a cached property holds a lock, which would keep its class from being sent.
copyreg.pickle(
    functools.cached_property, lambda old: (type(old), (old.func,), {"attrname": old.attrname})
)


def _can_be_sent(jobs: list[Job]) -> bool:
    try:
        dumps(jobs)
    except Exception:  # an object may refuse in any way
        return False
    return True


def _play_elsewhere(conditions: Conditions, number: int) -> tuple[Game, list[Uncompiled]]:
    """Nobody sees what a worker prints, so its notices go back with the game."""
    with holding_notices() as notices:
        return play_game(conditions, number), notices


def _on(executor: Executor, jobs: list[Job]) -> Iterator[tuple[Job, Game]]:
    futures = {executor.submit(_play_elsewhere, *job): job for job in jobs}
    try:
        for future in as_completed(futures):
            game, notices = future.result()
            for notice in notices:
                say_once(notice, from_worker=True)
            yield futures[future], game
    finally:
        for future in futures:
            future.cancel()


@contextlib.contextmanager
def processes(count: int | None = None, idle: float = IDLE) -> Iterator[Executor]:
    # Unlike the standard library's, these can be sent functions that were typed into a notebook.
    executor = loky.ProcessPoolExecutor(count, timeout=idle, env={"OPENBLAS_NUM_THREADS": "1"})
    try:
        yield executor
    except loky.BrokenProcessPool as error:
        raise CourseError(f"a worker process died: {str(error).splitlines()[0]}") from None
    finally:
        executor.shutdown(kill_workers=True)


def default_workers() -> int:
    """Give the number of processes that a long match takes unless it is told otherwise."""
    cores = loky.cpu_count()
    return min(cores, IN_A_NOTEBOOK) if "ipykernel.zmqshell" in sys.modules else cores


def play_all(
    jobs: list[Job], workers: int | Executor | None
) -> Generator[tuple[Job, Game], None, None]:
    """Yield each game as it ends. By default a short match runs here, and a long one spreads."""
    if isinstance(workers, Executor):
        yield from _on(workers, jobs)
        return
    count = workers or default_workers()
    times: list[float] = []
    for done, job in enumerate(jobs):
        # The first game may have waited for the compiler, so it counts only if it was a long one.
        pace = times[1:] or [seconds for seconds in times if seconds > WORTH_STARTING]
        is_long = bool(pace) and sum(pace) / len(pace) * (len(jobs) - done) > WORTH_STARTING
        if count > 1 and (workers or is_long) and not _can_be_sent(jobs):
            if workers:
                raise CourseError("an agent or the game cannot be pickled, so use workers=1")
            count = 1
        if count > 1 and (workers or is_long):
            with processes(count) as executor:
                yield from _on(executor, jobs[done:])
            return
        started = time.perf_counter()
        game = play_game(*job)
        times.append(time.perf_counter() - started)
        yield job, game
