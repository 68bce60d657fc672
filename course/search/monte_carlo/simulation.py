"""The kernel of Monte Carlo tree search (MCTS): select, expand, evaluate, back up.

Each *simulation* walks down the tree to a leaf, gives it children once it has had `expand_after`
visits, plays a random game (a *rollout*) from there, and adds the result to every node on the way.
A selection rule such as UCB1 decides which child to walk to (Kocsis and Szepesvári, 2006). The
all-moves-as-first (AMAF) counts, which RAVE uses (Gelly and Silver, 2007), are credited in
`_update_amaf`. At a chance node no rule is asked: the child is drawn by its probability, so the
node's mean tends to the expected value.

    node     an index into the arrays of a `NodePool`
    ply      a step along the path; the root is at ply 0, and the leaf at ply `depth`
    outcome  Max's share of a win, from 0 to 1
    reward   the share of the player who chose a move
"""

from typing import NamedTuple, Self

import numpy as np

from course.compiling import (
    COUNT,
    STOP,
    Array,
    Kernel,
    as_move,
    borrowed,
    compiled,
    has_method,
    integer,
    move_number,
    seed_kernel,
    unsigned,
)
from course.games.interface import CHANCE, MAX_PLIES, MOVE_LIMIT, Position
from course.search.chance import check_odds, outcomes
from course.search.monte_carlo.node_pool import ROOT, NodePool, best_child, random_child
from course.search.monte_carlo.rollouts import RolloutLog, roll_out, share
from course.search.monte_carlo.selection_rules import Rule
from course.search.move_lists import list_moves, successor

BUSY = 1024  # with so many visits, a few more hardly change which child a node would choose


class TreeWalk(NamedTuple):
    """A tree, and the path that the current simulation has taken through it."""

    pool: NodePool
    path: Array  # (MAX_PLIES + 1,) the node at each ply
    players: Array  # (MAX_PLIES + 1,) who chose the move at each ply
    expand_after: int  # the visits that a leaf needs before it is given children
    batch: int  # a BUSY node sends this many simulations to each child that it chooses

    @classmethod
    def new(cls, pool: NodePool, expand_after: int, batch: int) -> Self:
        path, players = np.zeros((2, MAX_PLIES + 1), np.int64)
        return cls(pool, path, players, expand_after, batch)


@compiled
def _next_child(pool: NodePool, node: int, game: Position, player: int, rule: Rule) -> int:
    """Choose where the next simulation goes from `node`, at which `player` is to move."""
    if has_method(game, "outcomes") and player == CHANCE:
        return random_child(pool, node)
    return best_child(pool, node, rule)


@compiled
def _step_down(walk: TreeWalk, position: Position, node: int, depth: int) -> tuple[Position, int]:
    """Go from `node` to the child that was last chosen for it, and note that in the path."""
    child = unsigned(walk.pool.choice[node])
    walk.players[unsigned(depth)], walk.path[unsigned(depth + 1)] = position.player, child
    return successor(position, as_move(walk.pool.move[child])), child


@compiled
def _select(walk: TreeWalk, position: Position) -> tuple[Position, int, int]:
    """Walk from the root to a leaf. Return the leaf's position, its node and its depth."""
    node, depth = unsigned(ROOT), 0
    while walk.pool.children[node] and depth < MAX_PLIES:
        position, node = _step_down(walk, position, node, depth)
        depth += 1
    return position, node, depth


@compiled
def _expand_chance(
    pool: NodePool, node: int, position: Position, log: RolloutLog, used: int
) -> int:
    """As `_expand`, with one child for each outcome that can happen, however often it is listed."""
    check_odds(position)
    found = log.moves._replace(length=0)
    for outcome, probability in outcomes(position):
        if probability == 0:
            continue
        number = move_number(outcome) & 2 * MOVE_LIMIT - 1
        i = integer(log.scratch[number])  # its place, if it has been listed before
        if not (0 <= i < found.length and found.slots[i] == outcome):
            i = log.scratch[number] = found.length
            found = found.plus(outcome)
            if used + i == len(pool.move):
                for child in range(used, used + i):
                    pool.odds[child] = 0
                return used
            pool.move[used + i] = found.slots[i]
        pool.odds[used + i] += probability
    pool.first[node], pool.children[node] = used, found.length
    return used + found.length


@compiled
def _expand(pool: NodePool, node: int, position: Position, log: RolloutLog, used: int) -> int:
    """Give `node` its children, if they fit in the pool. Return the number of nodes in use."""
    if has_method(position, "outcomes") and position.player == CHANCE:
        return _expand_chance(pool, node, position, log, used)
    moves = log.moves
    count = list_moves(position, moves)
    if used + count > len(pool.move):
        return used
    pool.first[node], pool.children[node] = used, count
    for i in range(count):
        pool.move[used + i] = moves.slots[i]
        if has_method(position, "prior"):
            pool.amaf_wins[used + i], pool.amaf_visits[used + i] = position.prior(moves.slots[i])
    return used + count


@compiled
def _update_amaf(pool: NodePool, parent: int, player: int, reward: float, log: RolloutLog) -> None:
    """Credit each child of `parent` whose move the player made, at this node or later."""
    first = unsigned(pool.first[parent])
    count = unsigned(pool.children[parent])
    # Looking up is kept apart from adding, which then has no branch and goes in vector lanes.
    for i in range(count):
        log.scratch[i] = log.has(player, pool.move[first + i])
    for i in range(count):
        sibling, played = first + i, log.scratch[i]
        pool.amaf_visits[sibling] += played
        if reward:  # after a loss, a whole column need not be fetched
            pool.amaf_wins[sibling] += played * reward


@compiled
def _back_up(
    walk: TreeWalk, root: Position, depth: int, outcome: float, rule: Rule, log: RolloutLog
) -> None:
    """Add the outcome along the path, credit AMAF, and choose each inner node's next child."""
    pool = walk.pool
    pool.visits[ROOT] += 1
    for ply in range(depth - 1, -1, -1):
        node, player = unsigned(walk.path[unsigned(ply + 1)]), walk.players[unsigned(ply)]
        reward = share(player, outcome)
        pool.wins[node] += reward
        pool.visits[node] += 1
        if has_method(root, "outcomes") and player == CHANCE:
            continue
        if log.wanted:
            log.add(player, pool.move[node])
            _update_amaf(pool, walk.path[ply], player, reward, log)
    # Only these nodes' counts have changed. Choosing for all of them now lets the processor
    # overlap the work; on the way down, each choice would have to wait for the last.
    for ply in range(depth):
        node = unsigned(walk.path[ply])
        if pool.visits[node] < BUSY or integer(pool.visits[node]) % walk.batch == 0:
            pool.choice[node] = _next_child(pool, node, root, walk.players[ply], rule)


def _simulate(
    control: Array,
    root: Position,
    rule: Rule,
    walk: TreeWalk,
    log: RolloutLog,
    used: int,
    simulations: int,
    seed: int,
) -> int:
    """Run at least one simulation. `used` is the number of nodes in use, and so is the result."""
    root, walk, log = borrowed(root), borrowed(walk), borrowed(log)
    pool = walk.pool
    seed_kernel(seed)
    while True:
        control[COUNT] += 1
        log = log.cleared()
        position, node, depth = _select(walk, root)
        is_ripe = node == ROOT or pool.visits[node] >= walk.expand_after
        if is_ripe and depth < MAX_PLIES and not position.is_over():
            used = _expand(pool, node, position, log, used)
            if pool.children[node]:
                pool.choice[node] = _next_child(pool, node, root, position.player, rule)
                position, node = _step_down(walk, position, node, depth)
                depth += 1
        outcome = roll_out(position, log)
        _back_up(walk, root, depth, outcome, rule, log)
        if control[COUNT] == simulations or control[STOP]:
            return used


SIMULATE = Kernel(_simulate, "MCTS", "simulations")
