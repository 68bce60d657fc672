"""Self-play training against its targets.

uv run python benchmarks/learning.py
"""

import itertools
import math
import os
import random
import statistics
import subprocess
import sys
import time
from typing import Any

import numpy as np
import psutil

from course.arena import match
from course.games import Connect4, Gardner, connect4, connect4_features, gardner_features
from course.learning import TD, Learner, Player, TreeStrap, load_weights, self_play
from course.lessons import DATA
from course.search import Linear

GAMES: dict[str, Any] = {
    "Connect Four": (Connect4(), connect4_features.features, connect4_features.SIZE),
    "Gardner's chess": (Gardner(), gardner_features.features, gardner_features.SIZE),
}
RUNS = {"Connect Four": ("connect4.json", 200), "Gardner's chess": ("gardner.json", 4)}
METHODS = {"TD(0.7)": (TD(0.7), 0.003, 1), "TreeStrap": (TreeStrap(), 0.001, 2)}


def learner(game: str, method: str, seed: int = 0) -> Learner:
    (start, features, size), (rule, step, depth) = GAMES[game], METHODS[method]
    return Learner(start, Linear(features, np.zeros(size)), rule, step, depth=depth, seed=seed)


def interpret() -> None:
    """With Numba switched off, call the loop directly, and skip the checks that kernels skip."""
    vars(self_play)["borrowed"] = lambda thing: thing
    # Numba's generator is Python's, but it is seeded as NumPy's is.
    vars(self_play)["seed_kernel"] = lambda seed: random.setstate(
        (3, (*np.random.RandomState(seed).get_state()[1].tolist(), 624), None)
    )
    for game in (Connect4, Gardner):
        game.play = game.play.unguarded
    vars(sys.modules["course.learning.learner"])["SELF_PLAY"] = lambda *args, seconds: (
        self_play.self_play(np.zeros(2, np.int64), *args)
    )


def timed(game: str, method: str) -> tuple[float, float]:
    """Games a second over one fixed run from the stored weights, and the sum of what it learned."""
    (start, features, _), (rule, step, depth) = GAMES[game], METHODS[method]
    file, games = RUNS[game]
    values = load_weights(DATA / "learning" / file, start, features)
    times: list[float] = []
    while sum(times) < 2:
        trained = Learner(start, values, rule, step, depth=depth, seed=0).train(0)
        started = time.process_time()
        trained.train(games // depth)
        times.append(time.process_time() - started)
    return trained.games / statistics.median(times), abs(trained.values.weights).sum()


def speed() -> None:
    for game, method in itertools.product(GAMES, METHODS):
        environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
        output = subprocess.check_output([sys.executable, __file__, game, method], env=environment)
        (slow, learned), (fast, compiled) = map(float, output.split()), timed(game, method)
        assert math.isclose(learned, compiled), "the two did not play the same games"
        print(f"| {game}, {method} | {fast:,.0f} | {slow:,.2f} | {fast / slow:.0f}x |", flush=True)


def strength() -> None:
    for game in GAMES:
        trained = learner(game, "TreeStrap").train(seconds=5)
        score = match(trained.player(), Player(None, trained.depth), trained.position, 400, seed=0)
        print(f"{game}, {trained}, against its untrained self: {score}", flush=True)
    stored = load_weights(
        DATA / "learning" / "connect4.json", Connect4(), connect4_features.features
    )
    hand_set = Linear(connect4.features, connect4.hand_set())
    for depth in (2, 4, 6):
        score = match(
            Player(stored, depth), Player(hand_set, depth), Connect4(), 1000, openings=4, seed=0
        )
        print(f"Stored against hand-set, depth {depth}: {score}", flush=True)


def memory() -> None:
    trained = learner("Connect Four", "TreeStrap")
    for games in (100, 20_000):
        trained.train(games)
        print(f"After {trained.games:,} games: {psutil.Process().memory_info().rss / 1e6:.1f} MB")


if __name__ == "__main__":
    if sys.argv[1:]:
        interpret()
        print(*timed(*sys.argv[1:]))
    else:
        memory()
        speed()
        strength()
