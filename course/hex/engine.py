"""The Hex engine: the course's MCTS with RAVE, root-parallel over several threads.

Before it searches, it takes a win in one or blocks one. Once a game is decided, all moves look
alike to the playouts, so it ends its search among the cells of the winner's shortest paths.
"""

import dataclasses
from typing import Any, ClassVar

from course.games import Hex
from course.games.cellsets import NONE, Cells, cell_set, each, without
from course.hex.board.shortest_paths import bottlenecks, shortest_paths
from course.hex.informed import Informed
from course.hex.player import Choice, HexPlayer, win_or_block
from course.search import UCB1, Estimate, QuickRaveTS, RaveUCB, Thompson
from course.search.budget import Budget
from course.search.monte_carlo.mcts import SearchTree, grow
from course.search.monte_carlo.selection_rules import Rule, check_rule
from course.support.errors import whole

RULES: dict[str, Rule] = {
    "ucb": UCB1(0.4),
    "ts": Thompson(),
    "rave-ucb": RaveUCB(0, 0.005),
    "rave-ts": QuickRaveTS(1000, 0.2),
}
PARTS = ("tactics", "bridges", "patterns", "reuse", "finishing", "swapping")

NODES = 32_000_000  # over all threads, at 44 bytes each
NODES_A_THREAD = 16_000_000
DECIDED = 0.8  # a value beyond which most playouts agree, whatever is played
TOLERANCE = 0.04  # the value that may be given up to finish sooner
MAIN_SHARE = 0.85  # the share of the budget spent before asking if the game is decided


@dataclasses.dataclass
class Engine(HexPlayer):
    """An agent that plays Hex by MCTS, with RAVE and Thompson sampling by default.

    It thinks for `simulations` or `seconds` a move, or else shares out `clock` over a game.

    expand_after: the expansion threshold, which is the visits that a leaf needs to get children.
    tactics: play a win in one, or else block the opponent's.
    bridges: save bridges in playouts.
    patterns: order the moves and give them priors, favouring the centre and local replies.
    reuse: keep the subtree between moves.
    finishing: in a decided game, prefer the cells of the winner's shortest paths.
    swapping: under the pie rule, open with a fair stone and take a strong one.
    """

    rule: Rule = RULES["rave-ts"]
    simulations: int | None = None
    seconds: float | None = None
    clock: float = 300
    threads: int | None = None  # one for each core; in a match, one
    seed: int | None = None
    expand_after: int = 8
    tactics: bool = True
    bridges: bool = True
    patterns: bool = True
    reuse: bool = True
    finishing: bool = True
    swapping: bool = True
    batch: ClassVar[int] = 8  # the simulations that a much-visited node sends after each choice

    def __post_init__(self) -> None:
        check_rule(self.rule)
        super().__post_init__()
        whole("expand_after", self.expand_after, 1)
        self._trees: list[SearchTree] = []

    def _think(self, position: Hex, started: float) -> Choice:
        forced = win_or_block(position) if self.tactics else None
        return forced or self._search(position, started)

    def _search(self, position: Hex, started: float, shortlist: Cells = NONE) -> Choice:
        budget = self._budget(position)

        def spend(trees: list[SearchTree], part: Budget, done: int = 0) -> Estimate:
            return grow(trees, part.left(started, done), self._next_seed())

        trees = self._trees_at(position, shortlist)
        if not self.finishing or budget.work < 10 or any(shortlist):
            found = spend(trees, budget)
            return Choice(found.move, found.value, "search", found.simulations, found)
        first = spend(trees, budget.scaled(MAIN_SHARE))
        lead = position.player * first.value
        if abs(lead) < DECIDED:
            found = spend(trees, budget, first.simulations)
            return Choice(
                found.move, found.value, "search", first.simulations + found.simulations, found
            )
        # The game is decided, so search only the moves that shorten our path or block theirs.
        cells = (
            shortest_paths(position, position.player)
            if lead > 0
            else bottlenecks(position, -position.player)
        )
        root: Any = trees[0].position
        narrow = spend(
            self._new_trees(position, root.last, cell_set(cells)), budget, first.simulations
        )
        done = first.simulations + narrow.simulations
        if position.player * narrow.value >= lead - TOLERANCE:
            return Choice(
                narrow.move, narrow.value, "finish" if lead > 0 else "resist", done, first
            )
        return Choice(first.move, first.value, "search", done, first)

    def _root(self, position: Hex, last: int, shortlist: Cells) -> Any:
        """Wrap a position for the search. A subclass may attach other knowledge."""
        return Informed(position, last, shortlist, self.bridges, self.patterns)

    def _new_trees(self, position: Hex, last: int, shortlist: Cells) -> list[SearchTree]:
        threads = self._thread_count()
        nodes = min(self._node_limit(NODES) // threads, NODES_A_THREAD)
        if self.simulations:  # a short search seldom needs more, and is spared a large pool
            nodes = min(nodes, 1000 + 500 * self.simulations // (threads * self.expand_after))
        nodes = nodes // 8 + 1000 if any(shortlist) else nodes
        root = self._root(position, last, shortlist)
        return [
            SearchTree(root, self.rule, self.expand_after, nodes, self.batch)
            for _ in range(threads)
        ]

    def _trees_at(self, position: Hex, shortlist: Cells) -> list[SearchTree]:
        """Return a tree for each thread, reusing the last move's trees if that is possible."""
        before: Any = self._trees[0].position if self._trees else None
        moves = _moves_between(before.board, position) if before else None
        if self.reuse and moves and not (any(shortlist) or any(before.shortlist)):
            for tree in self._trees:
                tree.advance(moves)
        else:
            self._trees = []  # frees the old pools first
            self._trees = self._new_trees(position, moves[-1] if moves else -1, shortlist)
        return self._trees


def _moves_between(earlier: Hex, later: Hex) -> list[int] | None:
    """Return the moves, at most two, that lead from one position to the other; or None."""
    new = [
        list(each(without(b, a))) for a, b in [(earlier.red, later.red), (earlier.blue, later.blue)]
    ]
    moves = new[0] + new[1] if earlier.player > 0 else new[1] + new[0]
    if earlier.size != later.size or len(moves) > 2:
        return None
    for move in moves:
        if earlier.is_over() or earlier.owner(move):
            return None
        earlier = earlier.play(move)
    return moves if earlier == later else None
