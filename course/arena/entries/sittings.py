"""Plays entries' games in sittings: a few entries are loaded, play each other, and are closed."""

import contextlib
import dataclasses
import queue
import threading
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from typing import Any

import loky
import psutil

from course.arena.entries.entry import RunningEntry
from course.arena.matches import Workers
from course.arena.referee import Game, play_game
from course.arena.swiss import GROUP
from course.arena.workers import Job

RUN = 20  # games of one match in a sitting; a longer match is shared among workers
ENOUGH = 24  # games, after which a sitting takes no further match


def sittings(jobs: Sequence[Job]) -> list[list[Job]]:
    """Group the games. The workers play no part in this, so their number changes no result."""
    runs: dict[tuple[int, int], list[Job]] = {}
    for conditions, number in jobs:
        runs.setdefault((number // RUN, id(conditions)), []).append((conditions, number))
    found: list[list[Job]] = []
    open_: list[tuple[set[int], list[Job]]] = []
    for run in runs.values():
        agents = set(map(id, run[0][0].agents))
        fitting = (s for s in reversed(open_) if agents & s[0] and len(agents | s[0]) <= GROUP)
        if (sitting := next(fitting, None)) is None:
            open_.append(sitting := (set(), []))
            found.append(sitting[1])
        sitting[0].update(agents)
        sitting[1].extend(run)
        if len(sitting[1]) >= ENOUGH:
            open_ = [other for other in open_ if other is not sitting]
    return found


def play_sitting(jobs: Sequence[Job], stop: threading.Event) -> Iterator[Game]:
    """Yield each game in turn. An entry's process is closed after its last one."""
    running: dict[str, RunningEntry] = {}
    entries: list[Any] = [conditions.agents for conditions, _ in jobs]
    last = {entry.key: index for index, pair in enumerate(entries) for entry in pair}
    with contextlib.ExitStack() as cleanup:
        for index, (conditions, number) in enumerate(jobs):
            for entry in entries[index]:
                if entry.key not in running:
                    running[entry.key] = RunningEntry(entry, conditions.limit or 0, stop)
                    cleanup.callback(running[entry.key].close)
            agents: Any = tuple(running[entry.key] for entry in entries[index])
            # The keepers hold the clocks, so the referee needs no limit.
            yield play_game(dataclasses.replace(conditions, agents=agents, limit=None), number)
            for entry in entries[index]:
                if last[entry.key] == index:
                    running[entry.key].close()


def _play_elsewhere(jobs: Sequence[Job]) -> list[Game]:
    return list(play_sitting(jobs, threading.Event()))


def _on_cluster(groups: list[list[Job]], executor: Executor) -> Iterator[tuple[Job, Game]]:
    futures = {executor.submit(_play_elsewhere, jobs): jobs for jobs in groups}
    try:
        for future in as_completed(futures):
            yield from zip(futures[future], future.result(), strict=True)
    finally:
        for future in futures:
            future.cancel()


def _on_threads(groups: list[list[Job]], workers: int) -> Iterator[tuple[Job, Game]]:
    """The referees mostly wait for the entries' processes, so threads are enough."""
    finished: queue.Queue[tuple[Job, Game] | BaseException] = queue.Queue()
    stop = threading.Event()

    def referee(jobs: list[Job]) -> None:
        try:
            for item in zip(jobs, play_sitting(jobs, stop), strict=True):
                finished.put(item)
        except BaseException as error:
            finished.put(error)

    with ThreadPoolExecutor(workers) as pool:
        try:
            for jobs in groups:
                pool.submit(referee, jobs)
            left = sum(map(len, groups))
            while left:
                with contextlib.suppress(queue.Empty):  # on Windows, Ctrl-C cannot end a wait
                    if isinstance(item := finished.get(timeout=0.1), BaseException):
                        raise item
                    left -= 1
                    yield item
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def play_entries(jobs: list[Job], workers: Workers) -> Generator[tuple[Job, Game], None, None]:
    """Yield each game between entries as it ends, or on a cluster, as its sitting does."""
    if isinstance(workers, Executor):
        yield from _on_cluster(sittings(jobs), workers)
    elif jobs:
        entry: Any = jobs[0][0].agents[0]
        room = psutil.virtual_memory().available // (2 * entry.memory * 10**6)
        yield from _on_threads(sittings(jobs), workers or max(min(loky.cpu_count(), room), 1))
