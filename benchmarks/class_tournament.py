"""Time `course tournament` on a made-up class, on 7 by 7 Hex at 0.05 s a move.

uv run python benchmarks/class_tournament.py [ENTRIES [OPTION ...]]

There are 120 entries by default. A tenth are broken, each in another way. The rest think for 0.025
to 0.04 s a move, and play from none to half of their moves at random, so their strength varies.
Any options go to the command. The kernels that ship are compiled first, off the clock.
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

import psutil
from scipy.stats import spearmanr

from course.games import Hex
from course.hex import Engine
from course.search import RaveTS, mcts

AGENT = """import random, time
{setup}

def my_agent(position):
    if random.random() < {blunders}:
        return random.choice(list(position.moves()))
    return {choice}
"""
PLAIN = """
def search(position, seconds):
    moves, deadline = list(position.moves()), time.perf_counter() + seconds
    wins = dict.fromkeys(moves, 0)
    while time.perf_counter() < deadline:
        order, end = random.sample(moves, len(moves)), position
        for move in order:
            end = end if end.is_over() else end.play(move)
        for move in order[::2]:
            wins[move] += end.result() * position.player
    return max(wins, key=wins.get)
"""
OWN_RULE = """
import math
from typing import NamedTuple
from course.search import mcts

class Mine(NamedTuple):
    c: float = 0.4

    def score(self, arm):
        if arm.visits == 0:
            return math.inf
        return arm.wins / arm.visits + self.c / math.sqrt(arm.visits)
"""
# Each kind's share of the honest entries, its set-up and its choice.
KINDS = {
    "plain": (3, PLAIN, "search(position, {})"),
    "uct": (2, "from course.search import mcts", "mcts(position, seconds={})"),
    "rave": (2, "from course.search import *", "mcts(position, rule=RaveTS(), seconds={})"),
    "engine": (2, "from course.hex import Engine", "Engine(seconds={})(position)"),
    "compiles": (1, OWN_RULE, "mcts(position, rule=Mine(), seconds={})"),
}
HEAD = "import ctypes, os\n\ndef my_agent(position):\n    "
BROKEN = {
    "loop": HEAD + "while True: pass",
    "njit_loop": "from numba import njit\n@njit\ndef spin(n):\n    while n: n = n % 7 + 1\n"
    "    return n\n" + HEAD + "return spin(1)",
    "exit": HEAD + "os._exit(0)",
    "segfault": HEAD + "ctypes.string_at(0)",
    "chdir": HEAD + "os.chdir('..')",
    "bare_except": HEAD + "while True:\n        try: sum(range(10**6))\n        except: pass",
    "printing": HEAD + "while True: print('thinking')",
    "input": HEAD + "return int(input('Your move? '))",
    "memory": HEAD + "hoard = []\n    while True: hoard.append(b'x' * 10**7)",
    "syntax": "def my_agent(position)\n    return 0",
    "no_agent": "def agent(position):\n    return 0",
    "loading_loop": "while True: pass",
}


def make_class(folder: Path, count: int) -> dict[str, float]:
    """Write the entries. Return each honest one's share of random moves."""
    rng, blunders = random.Random(0), {}
    kinds = [kind for kind, (share, _, _) in KINDS.items() for _ in range(share)]
    for number in range(count // 10):
        kind, source = list(BROKEN.items())[number % len(BROKEN)]
        (folder / f"broken_{kind}_{number}.py").write_text(source + "\n")
    for number in range(count - count // 10):
        _, setup, choice = KINDS[kind := kinds[number % len(kinds)]]
        share = blunders[f"{kind}_{number}"] = round(rng.uniform(0, 0.5), 3)
        choice = choice.format(round(rng.uniform(0.025, 0.04), 3))
        source = AGENT.format(setup=setup, blunders=share, choice=choice)
        (folder / f"{kind}_{number}.py").write_text(source)
    return blunders


def family_memory(head: psutil.Process) -> int:
    try:
        return sum(process.memory_info().rss for process in [head, *head.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


def main(count: int, options: list[str]) -> None:
    mcts(Hex(7), 1), mcts(Hex(7), 1, RaveTS()), Engine(simulations=1)(Hex(7))
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        blunders, started, peak = make_class(Path(folder), count), time.monotonic(), 0
        command = [
            sys.executable,
            "-m",
            "course",
            "tournament",
            folder,
            "--limit",
            "0.05",
            "--json",
        ]
        process = psutil.Popen([*command, *options], stdout=output)
        while process.poll() is None:
            peak = max(peak, family_memory(process))
            time.sleep(0.5)
        minutes = (time.monotonic() - started) / 60
        output.seek(0)
        rows = json.load(output)
    honest = [row for row in rows if row["name"] in blunders]
    print(f"{sum(row['games'] for row in rows) // 2:,} games in {minutes:.1f} minutes")
    print(f"CPU time: {sum(psutil.Process().cpu_times()[2:4]) / 60:.1f} minutes")
    print(f"Peak memory of all the processes: {peak / 1e6:,.0f} MB")
    print(f"Forfeits by honest entries: {sum(row['forfeits'] for row in honest)}")
    print(f"Broken entries above an honest one: {rows.index(honest[-1]) + 1 - len(honest)}")
    for kind in KINDS:
        alike = [(r["rating"], -blunders[r["name"]]) for r in honest if r["name"].startswith(kind)]
        if len(alike) > 5:
            rho = spearmanr(alike)[0]
            print(f"Spearman's correlation of rating with fewer random moves, {kind}: {rho:.2f}")
    for row in rows:
        if row["forfeits"]:
            print(f"{row['name']}: {row['forfeits']} of {row['games']}: {row['trouble']}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 120, sys.argv[2:])
