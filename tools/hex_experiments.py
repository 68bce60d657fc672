"""Remake the stored Hex experiments in `data/hex`. A stopped run goes on where it was.

uv run python tools/hex_experiments.py [constants] [rules] [parts] [threads] [batches]

Delete a record to play it afresh. Those at equal time depend on the machine, which should be idle.
"""

import sys
from dataclasses import replace

import loky

from course.arena import match, tournament
from course.games import Hex
from course.hex import PARTS, RULES, Engine
from course.search import UCB1, QuickRaveTS, RaveTS, RaveUCB
from course.support.files import DATA

FOLDER = DATA / "hex"
SIMULATIONS, SECONDS = 4000, 0.015
CONDITIONS = {"seed": 0, "openings": 1}


def constants() -> None:
    """A round robin among some settings of each rule. Thompson sampling has nothing to set."""
    for name, candidates in [
        ("ucb", [UCB1(c) for c in (0.15, 0.4, 0.8)]),
        ("rave-ucb", [RaveUCB(0, 0.005), RaveUCB(0, 0.02), RaveUCB(0.1, 0.02)]),
        ("rave-ts", [QuickRaveTS(1000, spread) for spread in (0.07, 0.2, 0.5)]),
    ]:
        agents = {"_".join(map(str, rule)): Engine(rule, SIMULATIONS) for rule in candidates}
        record = FOLDER / f"constants_{name}"
        print(
            f"{name}:", tournament(agents, Hex(), 40, record=record, seed=1, openings=1), sep="\n"
        )


def rules() -> None:
    for name, budget in [("simulations", SIMULATIONS), ("seconds", SECONDS)]:
        agents = {key: Engine(rule, **{name: budget}) for key, rule in RULES.items()}
        record = FOLDER / f"rules_equal_{name}"
        print(
            f"Equal {name}:", tournament(agents, Hex(), 40, record=record, **CONDITIONS), sep="\n"
        )


def parts() -> None:
    """Each match scores a changed engine against the whole one."""
    timed, counted = Engine(seconds=SECONDS), Engine(simulations=1000)
    exact = RaveTS()
    trials = {f"no_{part}": (replace(timed, **{part: False}), timed) for part in PARTS}
    trials["expand_at_once"] = replace(timed, expand_after=1), timed
    trials["half_the_time"] = replace(timed, seconds=SECONDS / 2), timed
    trials["exact_beta_equal_time"] = replace(timed, rule=exact), timed
    # The approximation alone, and then the narrowing of its curve alone.
    unscaled = replace(counted, rule=QuickRaveTS())
    trials["exact_beta_against_normal"] = replace(counted, rule=exact), unscaled
    trials["full_spread"] = unscaled, counted
    for name, agents in trials.items():
        # Only a game from the empty board, under the pie rule, has a use for swapping.
        options = CONDITIONS | ({"pie": True, "openings": 0} if name == "no_swapping" else {})
        score = match(*agents, Hex(), 120, record=FOLDER / "parts" / f"{name}.jsonl", **options)
        print(f"{name}: {score}", flush=True)


def threads() -> None:
    """Root parallelism against one thread, at equal simulations and then at equal wall time."""
    timed, counted = Engine(seconds=SECONDS), Engine(simulations=SIMULATIONS)
    trials = {
        "two_equal_simulations": (replace(counted, threads=2), counted),
        "eight_equal_simulations": (replace(counted, threads=8), counted),
        "two_equal_time": (replace(timed, threads=2), timed),
        "one_twice_the_time": (replace(timed, seconds=2 * SECONDS), timed),
    }
    if loky.cpu_count() < 2:
        sys.exit("Against a clock the engine has one thread a core, so this needs two cores.")
    for name, agents in trials.items():
        # One game at a time, so that each thread has a core to itself.
        record = FOLDER / "threads" / f"{name}.jsonl"
        score = match(*agents, Hex(), 120, record=record, workers=1, **CONDITIONS)
        print(f"{name}: {score}", flush=True)


class Unbatched(Engine):
    batch = 1


def batches() -> None:
    """Batched choices against a fresh one for each simulation, where enough nodes are busy."""
    agents = Engine(simulations=16_000), Unbatched(simulations=16_000)
    record = DATA.parent / "benchmarks" / "records" / "batches.jsonl"  # no lesson reads it
    print(f"batches: {match(*agents, Hex(), 200, record=record, **CONDITIONS)}")


if __name__ == "__main__":
    for experiment in (constants, rules, parts, threads, batches):
        if experiment.__name__ in sys.argv[1:] or not sys.argv[1:]:
            experiment()
