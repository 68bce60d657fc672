"""Our generic searches beside OpenSpiel's, on one thread, in one run.

uv run --group peers python benchmarks/speed.py            # the games that ship
uv run --group peers python benchmarks/speed.py everyday   # games as learners write them
"""

import argparse
import cProfile
import random
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial

import everyday_games
import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

from course.games import Connect4, Hex, Othello, Position
from course.search import UCB1, alphabeta, mcts

ROUNDS = 7
SIMULATIONS = 100_000
PEER_DEPTH, OUR_DEPTH = 9, 13  # about a second's work for each
# OpenSpiel's name for each game, and the simulations that take it a good part of a second.
EVERYDAY = {
    "Othello": ("othello", 1_500),
    "Breakthrough": ("breakthrough", 5_000),
    "Kalah": ("mancala", 50_000),
}

Job = Callable[[], int]  # does some work and says how much
Clock = Callable[[], float]


def our_alphabeta() -> int:
    return alphabeta(Connect4(), OUR_DEPTH).nodes


def peer_alphabeta() -> Job:
    game = pyspiel.load_game("connect_four")
    search = partial(alpha_beta_search, game, value_function=lambda _: 0, maximum_depth=PEER_DEPTH)
    # It reports no count, so we count the calls of its recursion once, outside the timing.
    nodes = count_calls("_alpha_beta", search)

    def job() -> int:
        search()
        return nodes

    return job


def count_calls(name: str, job: Callable[[], object]) -> int:
    with cProfile.Profile() as profile:
        job()
    return sum(s.callcount for s in profile.getstats() if getattr(s.code, "co_name", "") == name)


def our_uct(position: Position, simulations: int = SIMULATIONS) -> Job:
    def job() -> int:
        result = mcts(position, simulations, UCB1(), seed=1)
        assert result.compiled
        return result.simulations

    return job


def peer_uct(name: str, simulations: int = SIMULATIONS, moves: Sequence[int] = ()) -> Job:
    game = pyspiel.load_game(name)
    state = game.new_initial_state()
    for move in moves:
        state.apply_action(move)
    # Its rewards run from -1 to 1 and ours from 0 to 1, so twice our constant is the same search.
    evaluator = pyspiel.RandomRolloutEvaluator(1, 1)
    bot = pyspiel.MCTSBot(game, evaluator, 2 * UCB1().c, simulations, 4000, False, 1, False)
    return lambda: bot.mcts_search(state).explore_count


def check_rules(start: Position, name: str) -> None:
    """Play random games on both sides, which must agree on every count of moves and result."""
    game, rng = pyspiel.load_game(name), random.Random(0)
    for _ in range(10):
        position, state = start, game.new_initial_state()
        while not state.is_terminal():
            ours, theirs = sorted(position.moves()), state.legal_actions()
            assert not position.is_over() and len(ours) == len(theirs), position
            choice = rng.randrange(len(ours))
            position, state = position.play(ours[choice]), state.child(theirs[choice])
        assert position.is_over() and position.result() == state.returns()[0], position


def rate(job: Job, seconds: float = 1, clock: Clock = time.process_time) -> float:
    """Work a second, over at least that long, so that both sides meet the same noise."""
    started, work = clock(), 0
    while (elapsed := clock() - started) < seconds:
        work += job()
    return work / elapsed


def compare(
    title: str,
    ours: Job,
    peer: Job,
    rounds: int = ROUNDS,
    seconds: float = 1,
    clock: Clock = time.process_time,
) -> None:
    ours()  # compiles
    rates = [(rate(ours, seconds, clock), rate(peer, seconds, clock)) for _ in range(rounds)]
    ratios = sorted(our_rate / peer_rate for our_rate, peer_rate in rates)
    our_rate, peer_rate = map(statistics.median, zip(*rates, strict=True))
    low, middle, high = (
        f"{ratio:.{1 if ratio >= 10 else 2}f}"
        for ratio in (ratios[0], statistics.median(ratios), ratios[-1])
    )
    print(
        f"| {title} | {our_rate:,.0f} | {peer_rate:,.0f} | {middle}x ({low} to {high}) |",
        flush=True,
    )


def compare_shipped_games() -> None:
    compare("Alpha-beta, Connect Four, nodes/s", our_alphabeta, peer_alphabeta())
    compare("UCT, Connect Four, simulations/s", our_uct(Connect4()), peer_uct("connect_four"))
    compare("UCT, Hex 11x11, simulations/s", our_uct(Hex()), peer_uct("hex(board_size=11)"))


def compare_everyday_games() -> None:
    games = {title: cls for title, cls in vars(everyday_games).items() if hasattr(cls, "play")}
    for title, cls in (games | {"course.games.Othello": Othello}).items():
        ((name, simulations),) = (EVERYDAY[word] for word in EVERYDAY if word in title)
        check_rules(cls(), name)
        compare(f"`{title}`", our_uct(cls(), simulations), peer_uct(name, simulations), 5, 0.25)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="?", choices=["shipped", "everyday"], default="shipped")
    is_everyday = parser.parse_args().games == "everyday"
    print("| Work | Ours | OpenSpiel | Ratio (range) |\n|---|--:|--:|--:|")
    (compare_everyday_games if is_everyday else compare_shipped_games)()
