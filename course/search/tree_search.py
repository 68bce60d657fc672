"""Monte Carlo tree search: select, expand, roll out, back up."""

from typing import Any

import numpy as np

from course.compiling import COUNT, STOP, Array, Kernel, borrowed, compiled
from course.errors import whole
from course.games.interface import MAX_MOVES, MAX_PLIES, Position
from course.search.lookahead import time_limit
from course.search.monte_carlo import Estimate, mean_results
from course.search.move_lists import MoveList, list_moves
from course.search.playouts import (
    Playouts,
    prepare,
    roll_out,
    seed_kernel,
    share,
)
from course.search.pool import ROOT, Index, Pool, arms, best_child
from course.search.rules import UCB1, Rule, check_rule, reads_amaf
from course.seeds import chosen_seed

NODES = 5_000_000  # 44 bytes each
MAX_NODES = 100_000_000
UNLIMITED = 2**62


@compiled
def _expand(pool: Pool, node: Index, position: Any, moves: MoveList, used: int) -> int:
    """Give `node` its children, if they fit. Returns the number of nodes in use."""
    count = list_moves(position, moves)
    if used + count > len(pool.move):
        return used
    pool.first[node], pool.children[node] = used, count
    for i in range(count):
        pool.move[used + i] = moves.slots[i]
    return used + count


@compiled
def _credit_siblings(pool: Pool, parent: int, player: int, reward: float, log: Any) -> None:
    """Each child whose move the player made, at this node or later, learns from the game."""
    for i in range(pool.children[parent]):
        sibling = np.uint64(pool.first[parent] + i)
        played = log.has(player, pool.move[sibling])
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
) -> int:
    root, pool, log = borrowed(root), borrowed(pool), borrowed(log)
    path, players = borrowed(trail)[0], borrowed(trail)[1]
    seed_kernel(seed)
    used = 1
    while True:
        control[COUNT] += 1
        log = log._replace(simulation=control[COUNT])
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


_GROW = Kernel(_grow_tree, "MCTS", "simulations")


def mcts(
    position: Position,
    simulations: int | None = None,
    rule: Rule = UCB1(),  # noqa: B008 (rules are immutable)
    *,
    seconds: float | None = None,
    seed: int | None = None,
    expand_after: int = 1,
    max_nodes: int = NODES,
) -> Estimate:
    """Grow a tree by `rule`, and choose the move that was visited most.

    The search ends after `simulations` or `seconds`, whichever comes first; with neither, after
    10,000 simulations. The same seed and simulations give the same result. A leaf gets children
    once it has had `expand_after` visits. At `max_nodes` the tree stops growing
    and the search goes on.
    """
    if simulations is None:
        simulations = 10_000 if seconds is None else UNLIMITED
    simulations = whole("simulations", simulations, 1)
    seconds = time_limit(seconds)
    expand_after = whole("expand_after", expand_after, 1)
    check_rule(rule)
    log = prepare(position, reads_amaf(rule))
    max_nodes = whole("max_nodes", max_nodes, 1 + len(list(position.moves())), MAX_NODES)
    pool = Pool.empty(min(max_nodes, 1 + simulations * MAX_MOVES))
    trail = np.zeros((2, MAX_PLIES + 1), np.int64)
    seed = chosen_seed(seed)
    nodes, done = _GROW(
        position, rule, simulations, expand_after, seed, pool, log, trail, seconds=seconds
    )

    line, node = [], ROOT
    while tried := {child: arm for child, arm in arms(pool, node).items() if arm.visits}:
        node = max(tried, key=lambda child: (tried[child].visits, tried[child].wins))
        line.append(int(pool.move[node]))
    counts = {int(pool.move[child]): arm for child, arm in arms(pool, ROOT).items()}
    scores = mean_results(counts, position)
    return Estimate(scores[line[0]], line[0], tuple(line), done, nodes, counts, scores)
