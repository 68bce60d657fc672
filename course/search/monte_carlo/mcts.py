"""Monte Carlo tree search, on one tree or several side by side. Its kernel is `simulation.py`."""

from collections.abc import Sequence
from statistics import fmean

from course.compiling import Uncompiled, falls_back
from course.compiling.fallback import reason
from course.games.checks import checked_moves
from course.games.interface import CHANCE, MAX_MOVES, Move, Position, has_chance, legal
from course.search.budget import Budget
from course.search.monte_carlo.expected_play import expected_results
from course.search.monte_carlo.node_pool import (
    ROOT,
    NodePool,
    arms,
    keep_subtree,
    most_visited_child,
)
from course.search.monte_carlo.rollouts import prepare_rollouts
from course.search.monte_carlo.selection_rules import UCB1, Arm, Rule, check_rule, reads_amaf
from course.search.monte_carlo.simulation import SIMULATE, TreeWalk
from course.search.move_lists import move_list
from course.search.results import Estimate, mean_results
from course.support.errors import whole
from course.support.seeds import chosen_seed

NODES = 5_000_000  # 44 bytes each
MAX_NODES = 100_000_000


class SearchTree:
    """A tree that can be grown more than once, and reused as the game goes on."""

    def __init__(
        self, position: Position, rule: Rule, expand_after: int, max_nodes: int, batch: int = 1
    ) -> None:
        check_rule(rule)
        self.position, self.rule, self.batch = position, rule, whole("batch", batch, 1)
        self.expand_after = whole("expand_after", expand_after, 1)
        self.log = prepare_rollouts(position, reads_amaf(rule))
        self.size = whole("max_nodes", max_nodes, 1 + len(checked_moves(position)), MAX_NODES)
        self._clear()

    def _clear(self) -> None:
        self.pool, self.nodes = NodePool.empty(self.size), 1
        self.log = self.log._replace(moves=move_list())
        self.uncompiled: Uncompiled | None = reason.get()
        self.is_sound = True  # false while a kernel is at work on it, and after one has failed

    def begin(self) -> None:
        """Get ready to grow. A tree that has had to grow in Python goes on in Python."""
        if self.uncompiled and reason.get() is None:
            raise self.uncompiled
        if not self.is_sound or (reason.get() and not self.uncompiled):
            self._clear()
        self.is_sound = False

    def arms(self, node: int = ROOT) -> dict[Move, Arm]:
        """Give the counts of each move from a node."""
        return {self.pool.move.item(child): arm for child, arm in arms(self.pool, node).items()}

    def _child(self, node: int, move: Move) -> int | None:
        first = int(self.pool.first[node])
        moves = self.pool.move[first : first + int(self.pool.children[node])].tolist()
        return first + moves.index(move) if move in moves else None

    def advance(self, moves: Sequence[Move]) -> None:
        """Play some moves, and keep what was learned below them."""
        node: int | None = ROOT if self.is_sound else None
        for move in moves:
            self.position = self.position.play(legal(self.position, move))
            node = None if node is None else self._child(node, move)
        if node is None:
            for column in self.pool:
                column[: self.nodes] = 0
        self.nodes = 1 if node is None else keep_subtree(self.pool, self.nodes, node)

    def line(self, move: Move) -> tuple[Move, ...]:
        """Give `move`, followed by the most visited replies, up to chance's next turn."""
        line, node, position = [move], self._child(ROOT, move), self.position
        while node and (node := most_visited_child(self.pool, node)):
            if has_chance(position) and (position := position.play(line[-1])).player == CHANCE:
                break
            line.append(self.pool.move.item(node))
        return tuple(line)


def most_visited(counts: dict[Move, Arm]) -> Move:
    return max(counts, key=lambda move: (counts[move].visits, counts[move].wins))


@falls_back
def grow(trees: Sequence[SearchTree], budget: Budget, seed: int) -> Estimate:
    """Grow each tree of one position on a thread of its own, and add up the counts at the roots."""
    trees = trees[: budget.work]
    for tree in trees:
        tree.begin()
    jobs = [
        (
            tree.position,
            tree.rule,
            TreeWalk.new(tree.pool, tree.expand_after, tree.batch),
            tree.log,
            tree.nodes,
            simulations,
            (seed + i * 0x9E3779B9) % 2**32,
        )
        for i, (tree, simulations) in enumerate(zip(trees, budget.shares(len(trees)), strict=True))
    ]
    done, results = 0, SIMULATE.side_by_side(jobs, budget.seconds)
    results += [(tree.nodes, 0) for tree in trees[len(results) :]]  # these got no thread in time
    for tree, (nodes, count) in zip(trees, results, strict=True):
        tree.nodes, tree.is_sound, done = nodes, True, done + count
        tree.log = tree.log._replace(simulation=tree.log.simulation + count)
    roots = [tree.arms() for tree in trees if tree.nodes > 1]
    counts = {
        move: Arm(*map(sum, zip(*(root[move] for root in roots), strict=True))) for move in roots[0]
    }
    position, move = trees[0].position, most_visited(counts)
    if has_chance(position):
        scores = expected_results(trees[0].pool, position)
    else:
        scores = mean_results(counts, position)
    nodes = sum(tree.nodes for tree in trees)
    if position.player == CHANCE:
        mean = fmean(scores.values(), [counts[outcome].visits for outcome in scores])
        return Estimate(mean, None, (), done, nodes, counts, scores)
    return Estimate(scores[move], move, trees[0].line(move), done, nodes, counts, scores)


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

    Chance's outcomes are drawn by their probabilities, and the line stops at its first turn. If
    that is now, the move is None. With chance, the value and the scores leave out the simulations
    that strayed from a well tried favourite move; `arms` counts them all.
    """
    if simulations is None and seconds is None:
        simulations = 10_000
    budget = Budget.given("simulations", simulations, seconds)
    max_nodes = min(whole("max_nodes", max_nodes, 2, MAX_NODES), 1 + budget.work * MAX_MOVES)
    tree = SearchTree(position, rule, expand_after, max_nodes)
    return grow([tree], budget, chosen_seed(seed))
