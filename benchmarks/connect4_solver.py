"""Our Connect Four solver beside bitbully (C++): one thread, no opening book, in one run.

uv run --group peers python benchmarks/connect4_solver.py FILE[:LINES] ...

Each line of a file is `moves score`, as in Pascal Pons's benchmark sets. Every answer is checked.
"""

import sys
import time
from pathlib import Path

import bitbully

from course.games import Connect4, after
from course.search import Solver


def compare(name: str, lines: list[str]) -> None:
    ours, peer = Solver(), bitbully.BitBully(opening_book=None)
    our_time = peer_time = 0.0
    our_nodes = 0
    for moves, score in map(str.split, lines):
        position, board = after(Connect4(), moves), bitbully.Board([int(m) - 1 for m in moves])
        # Both start each position with an empty table, and neither pays for emptying it.
        ours.table.fill(0)
        started = time.process_time()
        solution = ours.solve(position)
        our_time += time.process_time() - started
        peer.reset_transposition_table()
        started = time.process_time()
        peer_score = peer.mtdf(board)
        peer_time += time.process_time() - started
        if solution is None or not position.player * solution.score == peer_score == int(score):
            sys.exit(f"{moves}: expected {score}; ours is {solution} and bitbully's {peer_score}")
        our_nodes += solution.nodes
    n = len(lines)
    print(
        f"| {name} | {n:,} | {1000 * our_time / n:,.2f} ms | {1000 * peer_time / n:,.2f} ms "
        f"| {our_time / peer_time:.2f} | {our_nodes // n:,} | {peer.get_node_counter() // n:,} |",
        flush=True,
    )


if __name__ == "__main__":
    Solver().solve(Connect4(), seconds=0.01)  # compiles
    print("| Set | Positions | Ours | bitbully | Ratio | Our nodes | Its nodes |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for argument in sys.argv[1:] or sys.exit(__doc__):
        file, colon, count = argument.rpartition(":")
        path, limit = (Path(file), int(count)) if count.isdigit() else (Path(argument), None)
        compare(path.name, [line for line in path.read_text().splitlines() if line.strip()][:limit])
