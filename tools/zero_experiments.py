"""Remake the stored matches of lessons 18 and 19, and those behind the expert's defaults.

uv run python tools/zero_experiments.py [EXPERIMENT ...]

They are patterns, levers, prover, constants, swaps and threads; by default, all.

A stopped run goes on where it was. Delete a record to play it afresh. Those at equal time
depend on the machine, which should be idle. Learners' copies of lessons 18 and 19 assert the
results of the records that were released with them, so after a release give `SHIPPED` a new folder.
"""

import sys
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np

from course.arena import match
from course.arena.workers import processes
from course.games import Hex
from course.games.cellsets import each
from course.hex import Engine, Scholar
from course.hex.planning import is_worth_taking, wants_swap
from course.support.files import DATA
from course.zero import Expert, swap_map

BENCHMARKS = DATA.parent / "benchmarks"
SHIPPED = DATA / "zero" / "matches"
UNSHIPPED = BENCHMARKS / "records"  # no lesson reads these
# Ten fair first stones, each with central replies. The ladder uses none of these stones.
STONES = (BENCHMARKS / "hex_openings.txt").read_text("utf-8").split()
REPLIES = ["f6", "e7", "g5", "d8", "h4", "e6", "g6", "f5", "f7", "e5", "g7"]
OPENINGS = [f"{stone} {reply}" for reply in REPLIES for stone in STONES]


def play(
    executor: Executor | int,
    name: str,
    first: Any,
    second: Any,
    games: int,
    size: int = 11,
    folder: Path = SHIPPED,
    **options: Any,
) -> None:
    record = folder / f"{name}.jsonl"
    # A record has a digest in place of a list of over 100 openings, which halves what ships.
    options = {"openings": OPENINGS if folder == SHIPPED else OPENINGS[:100], "seed": 0} | options
    score = match(first, second, Hex(size), games, record=record, workers=executor, **options)
    ours, theirs = np.sum([game.processor or game.seconds for game in score.played], axis=0)
    print(f"{name}: {score}; CPU time {ours:,.0f} s and {theirs:,.0f} s", flush=True)


def patterns(executor: Executor) -> None:
    """Each kind of knowledge alone, and then all three, against lesson 17's engine."""
    nothing = dict.fromkeys(["priors", "playouts", "connections"], False)
    for name in [*nothing, "all"]:
        parts = {part: name in (part, "all") for part in nothing}
        for kind, budget in [("time", {"seconds": 0.015}), ("simulations", {"simulations": 1000})]:
            play(
                executor,
                f"patterns/{name}_equal_{kind}",
                Scholar(**budget, **parts),
                Engine(**budget),
                120,
            )
    faithful = Scholar(simulations=1000, sharpness=1, **nothing | {"playouts": True})
    play(executor, "patterns/faithful_playouts", faithful, Engine(simulations=1000), 120)


def levers(executor: Executor) -> None:
    """The expert with one change, against the default. Large effects need fewer games."""
    default = Expert(seconds=0.1)
    trials = {
        "no_network": (Scholar(seconds=0.1), 60),
        "half_the_time": (default.copy(seconds=0.05), 160),
        "no_reuse": (default.copy(reuse=False), 200),
        "no_prover": (default.copy(connections=False, fill_in=False), 200),
        "prover_in_the_tree_too": (default.copy(proofs=True), 200),
    }
    # Each has a seed of its own, or matches between such similar players would be correlated.
    for seed, (name, (changed, games)) in enumerate(trials.items()):
        play(executor, f"levers/{name}", changed, default, games, seed=seed)


def prover(executor: Executor) -> None:
    """Test the prover with the time that it saves given back to it."""
    without = Expert(seconds=0.05, connections=False, fill_in=False)
    longer = Expert(seconds=0.059)  # moving at once in proven wins saves it 15% of its time
    play(executor, "prover_equal_time_a_game", longer, without, 600, 11, UNSHIPPED, seed=11)


def constants(executor: Executor) -> None:
    """Try a lower and a higher value of each constant against the default."""
    default = Expert(seconds=0.05)
    changes = [("c", 1.0), ("c", 2.25), ("temperature", 0.9), ("temperature", 1.6)]
    for seed, (name, value) in enumerate(changes, start=12):
        changed = default.copy(**{name: value})
        play(executor, f"{name}_{value}", changed, default, 120, 11, UNSHIPPED, seed=seed)


class ByTheMap(Expert):
    def wants_swap(self, position: Hex) -> bool:
        return any(swap_map(position.size)[cell] > 0 for cell in each(position.red))


class RuleOfThumb(Expert):
    def wants_swap(self, position: Hex) -> bool:
        return wants_swap(position)


def swaps(executor: Executor) -> None:
    """The swap map against lesson 17's rule, on the first stones about which they disagree."""
    players = ByTheMap(seconds=0.05), RuleOfThumb(seconds=0.05)
    for size in (6, 7, 11):
        values = enumerate(swap_map(size))
        disputed = [[cell] for cell, value in values if (value > 0) != is_worth_taking(size, cell)]
        name = f"swaps_{size}x{size}"
        play(executor, name, *players, 200, size, UNSHIPPED, openings=disputed, pie=True)


def threads(_: Executor) -> None:
    """Two threads against one with twice the time. Games go one by one, to leave each a core."""
    players = Expert(seconds=0.04, threads=2), Expert(seconds=0.08, threads=1)
    play(1, "threads", *players, 120, 11, UNSHIPPED, seed=16)


if __name__ == "__main__":
    with processes() as pool:
        for experiment in (patterns, levers, prover, constants, swaps, threads):
            if experiment.__name__ in sys.argv[1:] or not sys.argv[1:]:
                experiment(pool)
