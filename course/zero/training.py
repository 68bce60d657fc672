"""The training loop that made the shipped network. It resumes from the files in its folder."""

import functools
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from course.zero.checkpoints import load_examples, load_network, save_examples, save_network
from course.zero.examples import Examples
from course.zero.muon import learn
from course.zero.network import Network
from course.zero.self_play import self_play

WIDTH, BATCH = 32, 128
GAMES_A_JOB = 4


class Stage(NamedTuple):
    """The settings for a run of generations."""

    until: int  # its last generation
    games: dict[int, int]  # for each size of board, the games in each generation
    simulations: int  # for each move
    blocks: int  # the network is deepened to this many
    step_size: float
    window: int  # the replay buffer holds the games of this many generations
    passes: float  # the examples that are sampled for learning, for each new one
    late_starts: float = 0  # the share of the games that begin with many stones on the board


# Small boards come first: a game costs a tenth as much there, and teaches the same local shapes.
SMALLER_BOARDS = {5: 8, 6: 4, 7: 8, 8: 4, 9: 16, 10: 8}
# The last stages have more small games, without which the network grows worse on small boards.
ALL_BOARDS = {5: 24, 6: 32, 7: 96, 8: 24, 9: 40, 10: 12, 11: 480}
# Late starts make games shorter, so it takes more of them to give as many examples.
MORE_GAMES = ALL_BOARDS | {11: 800}
SCHEDULE = (
    Stage(3, {5: 100, 7: 100}, 24, 2, 0.02, 2, 5),
    Stage(12, {6: 40, 7: 160, 8: 60}, 24, 3, 0.015, 4, 5),
    Stage(30, {7: 20, 9: 200}, 24, 4, 0.01, 7, 4),
    Stage(46, {7: 12, 9: 32, 11: 160}, 24, 5, 0.007, 14, 4),
    Stage(76, SMALLER_BOARDS | {11: 160}, 24, 6, 0.005, 20, 4),
    Stage(90, SMALLER_BOARDS | {11: 120}, 48, 6, 0.0025, 28, 5),
    Stage(96, SMALLER_BOARDS | {11: 120}, 48, 6, 0.001, 32, 6),
    Stage(100, SMALLER_BOARDS | {11: 320}, 48, 10, 0.004, 24, 2.5),
    Stage(108, SMALLER_BOARDS | {11: 280}, 48, 10, 0.004, 24, 4),
    Stage(136, SMALLER_BOARDS | {11: 540}, 24, 10, 0.004, 24, 2.5),
    Stage(144, ALL_BOARDS, 24, 10, 0.002, 32, 2.5),
    Stage(150, ALL_BOARDS, 24, 10, 0.001, 32, 3),
    Stage(152, ALL_BOARDS, 24, 10, 0.003, 32, 2.5),
    Stage(202, MORE_GAMES, 24, 10, 0.003, 28, 2.5, 0.75),
    Stage(216, MORE_GAMES, 24, 10, 0.002, 36, 2.5, 0.75),
    Stage(224, MORE_GAMES, 24, 10, 0.001, 44, 3, 0.75),
    Stage(228, MORE_GAMES, 24, 10, 0.0004, 48, 3, 0.75),
)


def stage_of(generation: int, schedule: tuple[Stage, ...]) -> Stage:
    """Return a generation's stage. Generations beyond the schedule stay in the last one."""
    return next((stage for stage in schedule if generation <= stage.until), schedule[-1])


def games_file(folder: Path, generation: int) -> Path:
    return folder / f"games_{generation:04}.npz"


def network_file(folder: Path, generation: int) -> Path:
    return folder / f"network_{generation:04}.npz"


def recent_games(folder: Path, generation: int, count: int) -> list[Path]:
    """List the games files that `folder` has of the `count` generations up to this one."""
    files = (games_file(folder, n) for n in range(max(generation - count, 0) + 1, generation + 1))
    return [file for file in files if file.exists()]


def _play_generation(
    network: Network, stage: Stage, rng: np.random.Generator, executor: Executor
) -> Examples:
    jobs = [
        executor.submit(
            self_play,
            network,
            size,
            min(left, GAMES_A_JOB),
            stage.simulations,
            late_starts=stage.late_starts,
            seed=int(rng.integers(2**32)),
        )
        for size, games in sorted(stage.games.items(), reverse=True)
        for left in range(games, 0, -GAMES_A_JOB)
    ]
    try:
        return Examples.joined(job.result() for job in jobs)
    finally:
        for job in jobs:
            job.cancel()


def train(
    folder: Path,
    executor: Executor,
    generations: int,
    threads: int,
    schedule: tuple[Stage, ...] = SCHEDULE,
) -> Iterator[dict[str, float]]:
    """Go on from the last network in `folder`, and yield a few figures about each generation.

    Games are played on the executor, and learning is done here, on `threads` threads.
    """
    window = max(stage.window for stage in schedule)
    games_in = functools.lru_cache(window)(load_examples)
    made = (number for number in range(generations, 0, -1) if network_file(folder, number).exists())
    for generation in range(next(made, 0) + 1, generations + 1):
        stage, started = stage_of(generation, schedule), time.perf_counter()
        network = (
            load_network(network_file(folder, generation - 1))
            if generation > 1
            else Network.untrained(WIDTH, stage.blocks, seed=0)
        )
        if not games_file(folder, generation).exists():
            save_examples(
                _play_generation(network, stage, np.random.default_rng(generation), executor),
                games_file(folder, generation),
            )
        played = time.perf_counter()
        recent = list(map(games_in, recent_games(folder, generation, stage.window)))
        positions = len(recent[-1].values)
        learned = learn(
            network.deepened(stage.blocks, seed=generation),
            Examples.joined(recent),
            max(int(stage.passes * positions / BATCH), 1),
            batch=BATCH,
            step_size=stage.step_size,
            threads=threads,
            seed=generation,
        )
        save_network(learned.network, network_file(folder, generation))
        yield {
            "generation": generation,
            "games": sum(stage.games.values()),
            "positions": positions,
            "policy_loss": round(learned.policy_loss, 3),
            "value_loss": round(learned.value_loss, 3),
            "seconds_playing": round(played - started, 1),
            "seconds_learning": round(time.perf_counter() - played, 1),
        }
