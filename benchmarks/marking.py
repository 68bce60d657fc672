"""The time and memory that `course check` takes for a class, and whether every mark is right.

uv run python benchmarks/marking.py [NOTEBOOKS [ONE_IN]]

It hands in 120 copies of lesson 01 with right, wrong and missing answers, and breaks one in 10.
"""

import contextlib
import csv
import itertools
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL

import psutil

from course.lessons import NOTEBOOKS

LESSON = "01_nash_equilibria.ipynb"
EXERCISES = ("1.1", "1.2", "1.3")
WRONG = {
    "1.1": 'check("1.1", {"kicker": 0.5, "keeper": 0.5})',
    "1.2": 'def is_equilibrium(game, x, y):\n    return True\n\ncheck("1.2", is_equilibrium)',
    "1.3": 'def mixture(game):\n    return 0.5, 0.5\n\ncheck("1.3", mixture)',
}
SPIN = "import numba\n@numba.njit\ndef spin(n):\n    while n: n = n * 5 % 7\n    return n\n"

# What a cell after exercise 1.2 holds, what `trouble` must then say, and whether 1.2 is lost.
ACCIDENTS = [
    ("while True: print('again')", "stopped after", False),
    (f"{SPIN}check('1.2', lambda *_: spin(1))", "stopped after", True),
    (
        "import ctypes, os\nctypes.string_at(0) if os.name == 'posix' else os.abort()",
        "crash",
        False,
    ),
    ("%%writefile helper.py\nKICKER = 0", "", False),
    ("check('1.2', undefined)", "got no verdict", True),
    (
        "while True:\n    try:\n        while True: len('')\n    except: pass",
        "stopped after",
        False,
    ),
    ("exit()\ninput()", "SystemExit", False),
    ("hoard = []\nwhile True: hoard.append(b'x' * 10**7)", "of memory", False),
    (
        "import os\nif hasattr(os, 'fork'): os.wait() if os.fork() else check('1.1', 0)",
        "never reached",
        False,
    ),
    ("import os; os._exit(0)", "crashed", False),
]
# What is replaced in every cell, by what, and what `trouble` must then say.
EDITS = [
    ("from course import", "import google.colab\nfrom course import", "ModuleNotFoundError"),
    ("check(", "# check(", "had no check"),
]


def sources(path: Path) -> Iterator[tuple[str, str]]:
    for cell in json.loads(path.read_text("utf-8"))["cells"]:
        yield cell["cell_type"], "".join(cell["source"])


def hand_in(path: Path, fault: int | None, rng: random.Random) -> tuple[list[str], str]:
    """Write one learner's notebook. Return its true marks, and what its trouble must say."""
    solved = [text.replace("assert ", "") for _, text in sources(NOTEBOOKS / "solutions" / LESSON)]
    cells, states, trouble = [], [], ""
    for kind, text in sources(NOTEBOOKS / LESSON):
        exercise = next((name for name in EXERCISES if f'check("{name}"' in text), None)
        if exercise and kind == "code":
            state = rng.choice(["right", "right", "wrong", "not attempted"])
            right = next(text for text in solved if f'check("{exercise}"' in text)
            if "2 / 3" in right:
                right = "import helper\n" + right.replace("2 / 3", "helper.KICKER")
            blank = f'check("{exercise}", ...)'
            text = {"right": right, "wrong": WRONG[exercise], "not attempted": blank}[state]
            text = text.replace(f'"{exercise}"', rng.choice([exercise, *[f'"{exercise}"'] * 4]))
            states.append(state)
        cells.append((kind, text))
        if exercise == "1.2" and fault is not None and fault < len(ACCIDENTS):
            accident, trouble, is_lost = ACCIDENTS[fault]
            cells.append(("code", accident))
            states[-1] = "not run" if is_lost else states[-1]
    if fault is not None and fault >= len(ACCIDENTS):
        old, new, trouble = EDITS[fault - len(ACCIDENTS)]
        cells = [(kind, text.replace(old, new)) for kind, text in cells]
    path.write_text(json.dumps({"cells": [{"cell_type": k, "source": text} for k, text in cells]}))
    return states, trouble


def watch(command: list[str]) -> tuple[float, int, int]:
    """Run a command. Return its seconds, its processes' peak memory, and how many it left."""
    started, peak, seen = time.perf_counter(), 0, set()
    process = psutil.Popen(command, stdout=DEVNULL)
    while process.poll() is None:
        total = 0
        for member in [process, *process.children(recursive=True)]:
            seen.add(member)
            with contextlib.suppress(psutil.NoSuchProcess):
                total += member.memory_info().rss
        peak = max(peak, total)
        time.sleep(0.1)
    seconds = time.perf_counter() - started
    return seconds, peak, sum(m.is_running() and m.status() != psutil.STATUS_ZOMBIE for m in seen)


def main(count: int = 120, one_in: int = 10) -> int:
    rng, faults = random.Random(0), itertools.cycle(range(len(ACCIDENTS) + len(EDITS)))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "helper.py").write_text("KICKER = 2 / 3")
        planted = {}
        for number in range(count):
            path = Path(folder, f"learner {number:03}.ipynb")
            planted[str(path)] = hand_in(path, None if number % one_in else next(faults), rng)
        marks = Path(folder, "marks.csv")
        command = [sys.executable, "-m", "course", "check", "--output", str(marks), folder]
        seconds, peak, left = watch(command)
        with marks.open(encoding="utf-8-sig", newline="") as file:
            rows = {row["notebook"]: row for row in csv.DictReader(file)}
    agreed = 0
    for name, (states, trouble) in planted.items():
        found, said = [rows[name][f"exercise {n}"] for n in (1, 2, 3)], rows[name]["trouble"]
        if found == states and (trouble in said if trouble else not said):
            agreed += 1
        else:
            print(f"{Path(name).name}: planted {states} {trouble!r}, found {found} {said!r}")
    print("| Notebooks | Marked as planted | Time | Peak memory | Processes left |")
    print("|--:|--:|--:|--:|--:|")
    print(f"| {count} | {agreed} | {seconds:.0f} s | {peak / 1e9:.1f} GB | {left} |")
    return int(agreed < count or left > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
