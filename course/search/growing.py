"""The kernel of Monte Carlo tree search: select, expand, roll out, back up."""

from typing import Any

import numpy as np
from numba.extending import overload

from course.compiling import COUNT, STOP, Array, Kernel, borrowed, compiled
from course.games.interface import MAX_PLIES
from course.search.move_lists import MoveList, list_moves
from course.search.playouts import (
    Playouts,
    roll_out,
    seed_kernel,
    share,
)
from course.search.pool import ROOT, Index, Pool, best_child


def _head_start(position: Any, pool: Pool, child: int) -> None:
    pool.amaf_wins[child], pool.amaf_visits[child] = position.prior(np.int64(pool.move[child]))


@overload(_head_start, strict=False, jit_options={"forceinline": True})
def _head_start_if_any(position: Any, pool: Any, child: Any) -> Any:
    return _head_start if "prior" in position.methods else lambda position, pool, child: None


@compiled
def _expand(pool: Pool, node: Index, position: Any, moves: MoveList, used: int) -> int:
    """Give `node` its children, if they fit. Returns the number of nodes in use."""
    count = list_moves(position, moves)
    if used + count > len(pool.move):
        return used
    pool.first[node], pool.children[node] = used, count
    for i in range(count):
        pool.move[used + i] = moves.slots[i]
        _head_start(position, pool, used + i)
    return used + count


@compiled
def _credit_siblings(pool: Pool, parent: int, player: int, reward: float, log: Any) -> None:
    """Each child whose move the player made, at this node or later, learns from the game."""
    first = np.uint64(pool.first[parent])
    count = np.uint64(pool.children[parent])
    # Looking up is kept apart from adding, which then has no branch and goes in vector lanes.
    for i in range(count):
        log.scratch[i] = log.has(player, pool.move[first + i])
    for i in range(count):
        sibling, played = first + i, log.scratch[i]
        pool.amaf_wins[sibling] += played * reward
        pool.amaf_visits[sibling] += played


@compiled
def _back_up(pool: Pool, path: Array, players: Array, depth: int, outcome: float, log: Any) -> None:
    pool.visits[ROOT] += 1
    for ply in range(depth - 1, -1, -1):
        node, player = np.uint64(path[np.uint64(ply + 1)]), players[np.uint64(ply)]
        reward = share(player, outcome)
        pool.wins[node] += reward
        pool.visits[node] += 1
        if log.wanted:
            log.add(player, pool.move[node])
            _credit_siblings(pool, path[ply], player, reward, log)


def _grow_tree(
    control: Array,
    root: Any,
    rule: Any,
    simulations: int,
    expand_after: int,
    seed: int,
    pool: Pool,
    log: Playouts,
    trail: Array,
    used: int,
) -> int:
    root, pool, log = borrowed(root), borrowed(pool), borrowed(log)
    path, players = borrowed(trail)[0], borrowed(trail)[1]
    seed_kernel(seed)
    while True:
        control[COUNT] += 1
        log = log._replace(simulation=log.simulation + 1)
        position, node, depth = root, np.uint64(ROOT), 0
        while depth < MAX_PLIES:
            if pool.children[node] == 0:
                ripe = node == ROOT or pool.visits[node] >= expand_after
                if ripe and not position.is_over():
                    used = _expand(pool, node, position, log.moves, used)
                if pool.children[node] == 0:
                    break
                pool.choice[node] = best_child(pool, node, rule)
            node = np.uint64(pool.choice[node])
            players[np.uint64(depth)], path[np.uint64(depth + 1)] = position.player, node
            position = position.play(np.int64(pool.move[node]))
            depth += 1
        _back_up(pool, path, players, depth, roll_out(position, log), log)
        # Only these nodes' counts have changed. Choosing for all of them now lets the processor
        # overlap the work; on the way down, each choice would have to wait for the last.
        for ply in range(depth):
            node = np.uint64(path[ply])
            pool.choice[node] = best_child(pool, node, rule)
        if control[COUNT] == simulations or control[STOP]:
            return used


GROW = Kernel(_grow_tree, "MCTS", "simulations")
