"""Remake the stored matches of lessons 18 and 19. A stopped run goes on where it was.

uv run python tools/zero_experiments.py [patterns] [constants] [levers]

Delete a record to play it afresh. Those at equal time depend on the machine, which should be idle.
"""

import dataclasses
import sys
from concurrent.futures import Executor
from typing import Any

from course.arena import match
from course.arena.workers import processes
from course.games import Hex
from course.hex import Engine, Scholar
from course.hex.player import Player
from course.lessons import DATA
from course.zero import Expert

# Ten fair first stones, each with ten central replies. The ladder uses none of these stones.
STONES = (DATA.parent / "benchmarks" / "hex_openings.txt").read_text("utf-8").split()
OPENINGS = [
    f"{stone} {reply}"
    for reply in ["f6", "e7", "g5", "d8", "h4", "e6", "g6", "f5", "f7", "e5"]
    for stone in STONES
]


@dataclasses.dataclass
class ByHunch(Expert):
    """It opens and swaps by the rule of thumb that lesson 17's engine uses."""

    opening, wants_swap = Player.opening, Player.wants_swap  # type: ignore[assignment]


def play(
    executor: Executor, name: str, first: Any, second: Any, games: int, **options: Any
) -> None:
    record = DATA / "zero" / f"{name}.jsonl"
    options = {"openings": OPENINGS} | options
    score = match(first, second, Hex(), games, seed=0, record=record, workers=executor, **options)
    print(f"{name}: {score.elo:+.0f} Elo; {score}", flush=True)


def patterns(executor: Executor) -> None:
    """Each kind of knowledge alone, and then all three, against lesson 17's engine."""
    nothing = dict.fromkeys(["priors", "playouts", "connections"], False)
    for name in [*nothing, "all"]:
        parts = {} if name == "all" else nothing | {name: True}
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


def constants(executor: Executor) -> None:
    """One constant changed, against a first guess at all of them."""
    usual = Expert(seconds=0.05, c=1.5, temperature=1.2, study_after=20)
    for name, values in {"c": (0.8, 2.5), "temperature": (1.6,), "study_after": (6, 60)}.items():
        for value in values:
            play(executor, f"constants/{name}_{value}", usual.copy(**{name: value}), usual, 100)


def levers(executor: Executor) -> None:
    """The expert without one part, against the whole."""
    whole = Expert(seconds=0.03)
    for part in ("connections", "fill_in", "proofs", "reuse"):
        play(executor, f"levers/no_{part}", whole.copy(**{part: False}), whole, 120)
    play(executor, "levers/half_the_time", whole.copy(seconds=0.015), whole, 120)
    play(executor, "levers/no_swap_map", ByHunch(seconds=0.03), whole, 120, pie=True, openings=0)
    play(executor, "levers/no_thrift", Expert(clock=0.6, thrift=False), Expert(clock=0.6), 120)
    play(executor, "levers/no_network", Scholar(seconds=0.03), whole, 120)


if __name__ == "__main__":
    with processes() as pool:
        for experiment in (patterns, constants, levers):
            if experiment.__name__ in sys.argv[1:] or not sys.argv[1:]:
                experiment(pool)
