"""What each move is worth in a search tree with chance nodes, if the players stop exploring.

A node's mean counts every move that was only tried out. Without dice, the visits soon gather on one
line and those fade. Dice share the visits among many lines, so the mean may stay far off after the
right moves are known. So the value is read from the play that the search expects: the most visited
move at each player's node, and every outcome at chance's, for as long as the visits are enough.
"""

import numpy as np

from course.compiling import Array, Kernel, as_move, borrowed, compiled, integer
from course.games.interface import CHANCE, Move, Position, stakes
from course.search.monte_carlo.node_pool import ROOT, NodePool
from course.search.monte_carlo.rollouts import share
from course.search.move_lists import successor

ENOUGH = 100  # visits; with fewer, the most visited move is often just the luckiest


@compiled
def _expected_children(pool: NodePool, node: int, player: int) -> list[int]:
    """List the children that play is expected to go to, or none if too little is known."""
    first, count = integer(pool.first[node]), integer(pool.children[node])
    children = [c for c in range(first, first + count) if pool.visits[c] > 0]
    if player == CHANCE or len(children) == 0:
        return children if pool.visits[node] >= ENOUGH else children[:0]
    best = children[0]
    for child in children:
        if (pool.visits[child], pool.wins[child]) > (pool.visits[best], pool.wins[best]):
            best = child
    return [best] if pool.visits[best] >= ENOUGH else children[:0]


def _follow(control: Array, root: Position, pool: NodePool, shares: Array) -> None:
    """Add Max's expected share of a win after each of the root's moves to `shares`."""
    pool = borrowed(pool)
    for i in range(len(shares)):
        waiting = [(root, integer(pool.first[ROOT] + i), 1.0)]
        while len(waiting):
            parent, node, reach = waiting.pop()
            position = successor(parent, as_move(pool.move[node]))
            children, visits = _expected_children(pool, node, position.player), 0.0
            for child in children:
                visits += pool.visits[child]
            for child in children:
                waiting.append((position, child, reach * pool.visits[child] / visits))
            if visits == 0 and pool.visits[node] > 0:
                shares[i] += reach * share(parent.player, pool.wins[node] / pool.visits[node])


_FOLLOW = Kernel(_follow, "the expected play", "moves")


def expected_results(pool: NodePool, root: Position) -> dict[Move, float]:
    """Give Max's expected result after each move, or outcome, that has been tried at the root."""
    shares = np.zeros(pool.children[ROOT])
    _FOLLOW(root, pool, shares)
    return {
        pool.move.item(child): stakes(root) * (2 * max_share - 1)
        for child, max_share in enumerate(shares.tolist(), int(pool.first[ROOT]))
        if pool.visits[child]
    }
