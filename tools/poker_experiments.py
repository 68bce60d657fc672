"""Remake the stored race at Leduc poker, in `data/poker`. A stopped run goes on where it was.

uv run python tools/poker_experiments.py

Delete the file to run it afresh. The times depend on the machine, which should be idle.
"""

import time
from typing import Any

from course.equilibria import hidden
from course.experiments import Row, complete
from course.games import Leduc

SEEDS, POINTS = range(5), 12
EPISODES, ITERATIONS = 2**26, 2**17


def _solver(method: str, seed: int) -> Any:
    if method.startswith("CFR"):
        return hidden.CFR(Leduc(), plus=method == "CFR+")
    # The constants are Heinrich and Silver's.
    return hidden.SmoothUCT(
        Leduc(), 18, floor=1 if method == "UCT" else 0.1, decay=0.002, seed=seed
    )


def run(method: str, seed: int) -> Row:
    solver, seconds = _solver(method, seed).run(0), 0.0
    row: Row = {"iterations": [], "seconds": [], "exploitability": []}
    for halvings in reversed(range(POINTS)):
        goal = (ITERATIONS if method.startswith("CFR") else EPISODES) >> halvings
        started = time.perf_counter()
        solver.run(goal - solver.iterations)
        seconds += time.perf_counter() - started
        score = hidden.exploitability(Leduc(), solver.policy())
        for name, found in zip(row, (goal, round(seconds, 4), float(f"{score:.4g}")), strict=True):
            row[name].append(found)
    return row


if __name__ == "__main__":
    sampled = [{"method": name, "seed": seed} for name in ("UCT", "Smooth UCT") for seed in SEEDS]
    complete(
        "poker/leduc.jsonl", run, [*sampled, *({"method": m, "seed": 0} for m in ("CFR", "CFR+"))]
    )
