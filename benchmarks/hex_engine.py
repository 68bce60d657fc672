"""Measure the Hex engine's speed, its strength, and its use of the clock.

uv run --group peers python benchmarks/hex_engine.py speed
uv run --group peers python benchmarks/hex_engine.py solved FILE ...
uv run --group peers python benchmarks/hex_engine.py openspiel [RECORD]
uv run --group peers python benchmarks/hex_engine.py clock [expert] [busy]

A FILE of solved positions is CSV with the columns size, moves and winning_moves.
"""

import csv
import multiprocessing
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pyspiel
from speed import SIMULATIONS, compare, peer_uct

from course.arena import Table, match, random_agent
from course.games import Hex, after
from course.hex import Engine
from course.zero import Expert

OPENINGS = Path(__file__).with_name("hex_openings.txt").read_text().split()
SECONDS = 0.5
PEER, STONES = "hex(board_size=11)", (60, 70, 50)  # f6, e7 and g5


def _through_gtp() -> None:
    """Time all that a controller waits for, by the wall clock, since another process does it."""
    command = f"-m course hex gtp --agent rave-ts --threads 1 --simulations {SIMULATIONS}".split()
    plays = [
        f"play {colour} {Hex().name(cell)}" for colour, cell in zip("bwb", STONES, strict=True)
    ]
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, *command], stdin=pipe, stdout=pipe, text=True) as engine:

        def genmove() -> int:
            assert engine.stdin and engine.stdout
            for request in "clear_board", *plays, "genmove w":
                print(request, file=engine.stdin, flush=True)
                response = engine.stdout.readline() + engine.stdout.readline()
                assert response.startswith("="), response
            return SIMULATIONS

        peer = peer_uct(PEER, moves=STONES)
        compare("Through GTP, after three stones", genmove, peer, 5, clock=time.perf_counter)


def _whole_games() -> None:
    """Count all the time between a position and its move, such as that of keeping a subtree."""
    moves = []
    for seed, opening in enumerate(OPENINGS[:2]):
        position = after(Hex(), opening)
        engines = {side: Engine(simulations=SIMULATIONS, threads=1, seed=seed) for side in (1, -1)}
        while not position.is_over():
            started = time.process_time()
            choice = engines[position.player](position)
            moves.append((choice.simulations, time.process_time() - started))
            position = position.play(choice.move)
    simulations, seconds = map(sum, zip(*moves, strict=True))
    rates = [done / spent for done, spent in moves if done]
    print(
        f"Two whole games, {len(moves)} moves: {simulations / seconds:,.0f} simulations/s "
        f"({min(rates):,.0f} to {max(rates):,.0f} in one move)"
    )


def speed() -> None:
    def search() -> int:
        return Engine(simulations=SIMULATIONS, threads=1)(Hex()).simulations

    compare("RAVE-TS with bridges, simulations/s", search, peer_uct(PEER), 5)
    _through_gtp()
    _whole_games()
    rounds = [[Engine(seconds=1, threads=n)(Hex()).simulations for n in (1, 2)] for _ in range(7)]
    ratios = sorted(two / one for one, two in rounds)
    print(f"Two threads: {statistics.median(ratios):.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})")
    score = match(Engine(simulations=10_000), random_agent, Hex(), 20, openings=0, seed=0)
    stones = statistics.mean((len(game.moves) + 1) // 2 for game in score.played)
    print(f"Against random play: {score}, in {stones:.1f} stones")


def solved(*files: str) -> None:
    Engine().warm_up()
    for file in files:
        rows = list(csv.DictReader(Path(file).read_text("utf-8-sig").splitlines()))
        missed = []
        for row in rows:
            position = after(Hex(int(row["size"])), row["moves"])
            move = position.name(Engine(seconds=1, threads=1, seed=0)(position).move)
            missed += [(row["size"], row["moves"], move)] * (
                move not in row["winning_moves"].split()
            )
        print(f"{Path(file).name}: {len(rows) - len(missed)} of {len(rows)}; missed {missed}")


class OpenSpiel:
    """Its C++ MCTS, with its solver on, under the same clock as ours."""

    def choose(self, table: Table) -> int:
        game = pyspiel.load_game(PEER)
        state = game.new_initial_state()
        for move in table.history:
            state.apply_action(move)
        evaluator = pyspiel.RandomRolloutEvaluator(1, len(table.history))
        bot = pyspiel.MCTSBot(
            game,
            evaluator,
            1.0,
            10**9,
            1000,
            True,
            len(table.history),
            False,
            max_wall_clock_time=SECONDS,
        )
        return bot.step(state)


def openspiel(record: str | None = None) -> None:
    score = match(
        Engine(seconds=SECONDS), OpenSpiel(), Hex(), 100, openings=OPENINGS, seed=0, record=record
    )
    print(score, [round(sum(game.seconds[side] for game in score.played)) for side in (0, 1)])


def _spin() -> None:
    while True:
        pass


def clock(*options: str) -> None:
    """One whole game with 8 threads, against an engine that is quick and needs little memory."""
    kind, simulations = (Expert, 2000) if "expert" in options else (Engine, SIMULATIONS)
    for _ in range(psutil.cpu_count() if "busy" in options else 0):
        multiprocessing.Process(target=_spin, daemon=True).start()
    peak, over = [0], threading.Event()

    def watch() -> None:
        while not over.wait(0.05):
            peak[0] = max(peak[0], psutil.Process().memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    engines, used = (kind(threads=8), kind(simulations=simulations, threads=1)), [0.0, 0.0]
    engines[0].warm_up()
    table = Table.start(Hex(), pie=True)
    while not table.position.is_over():
        seat, started = table.seat, time.perf_counter()
        table = table.ask(engines[seat])
        used[seat] += time.perf_counter() - started
    over.set()
    print(f"{len(table.history)} moves, {table.points(0)} points, {used[0]:.0f} s of 300")
    print(f"Peak memory, with the opponent's: {peak[0] / 1e6:.0f} MB")


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (speed, solved, openspiel, clock)}
    if not sys.argv[1:] or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    jobs[sys.argv[1]](*sys.argv[2:])
