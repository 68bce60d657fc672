"""Memory, the stop button, and how long each lesson takes with a cold cache and a warm one.

uv run python benchmarks/limits.py [NOTEBOOK ...]
"""

import _thread
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from course.games import Connect4, Hex
from course.lessons import NOTEBOOKS
from course.search import RaveTS, alphabeta, mcts

PEAK_MEMORY = """
import psutil, threading, time
from course.games import Hex
from course.search import {rule}, mcts

search = threading.Thread(target=mcts, args=(Hex(), 1_000_000, {rule}()))
search.start()
peak = 0
while search.is_alive():
    peak = max(peak, psutil.Process().memory_info().rss)
    time.sleep(0.005)
print(peak)
"""
START_CLOCK = """
import numba.core.event as _events
_clock = _events.TimingListener()
_events.register("numba:compiler_lock", _clock)
"""


def peak_megabytes(rule: str) -> float:
    return int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY.format(rule=rule)])) / 1e6


def seconds_to_stop(search: Callable[[int], object], short: int, endless: int) -> float:
    search(short)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Timer(1, _thread.interrupt_main).start()
    pressed = time.perf_counter() + 1
    try:
        search(endless)
    except KeyboardInterrupt:
        for thread in set(threading.enumerate()) - {threading.main_thread()}:
            thread.join()
    return time.perf_counter() - pressed


def run_lesson(path: Path, cache: str) -> tuple[float, float]:
    """Seconds in all, and seconds in Numba's compiler."""
    notebook = nbformat.read(path, as_version=4)
    first, last = map(nbformat.v4.new_code_cell, [START_CLOCK, "print(_clock.duration)"])
    notebook.cells = [first, *notebook.cells, last]
    started = time.perf_counter()
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    NotebookClient(notebook).execute(cwd=path.parent, env=environment, stderr=subprocess.DEVNULL)
    return time.perf_counter() - started, float(last.outputs[0].text)


def lessons(paths: list[Path]) -> None:
    print("| Lesson | Compiling, cold | In all, cold | In all, warm |\n|---|--:|--:|--:|")
    for path in paths:
        with tempfile.TemporaryDirectory() as cache:
            (cold, compiling), (warm, _) = run_lesson(path, cache), run_lesson(path, cache)
        print(f"| {path.stem} | {compiling:.0f} s | {cold:.0f} s | {warm:.0f} s |", flush=True)


if __name__ == "__main__":
    if not sys.argv[1:]:
        for rule in ("UCB1", "RaveTS"):
            print(f"A million Hex simulations, {rule}: {peak_megabytes(rule):.0f} MB", flush=True)
        delays = [
            seconds_to_stop(partial(alphabeta, Connect4()), 1, 42),
            seconds_to_stop(partial(mcts, Hex(), rule=RaveTS()), 1, 10**12),
        ]
        print(f"From the stop button to an idle processor: {max(delays):.2f} s at most\n")
    lessons(list(map(Path, sys.argv[1:])) or sorted(NOTEBOOKS.glob("*.ipynb")))
