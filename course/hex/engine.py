"""The Hex player: the course's MCTS on several threads, with tactics before and manners after."""

import dataclasses
import os
import random
import time
from typing import Any, Self

from course.errors import CourseError, finite, whole
from course.games import Hex
from course.games.cellsets import cell_set, count, each, either, without
from course.games.interface import SWAP
from course.hex.connections import Groups, bottlenecks, shortest_paths
from course.hex.informed import Informed
from course.hex.planning import fair_opening, thinking_time, wants_swap
from course.search import UCB1, Estimate, QuickRaveTS, RaveUCB, Thompson
from course.search.lookahead import time_limit
from course.search.rules import Rule, check_rule
from course.search.tree_search import UNLIMITED, SearchTree, grow
from course.seeds import chosen_seed

RULES: dict[str, Rule] = {
    "ucb": UCB1(0.4),
    "ts": Thompson(),
    "rave-ucb": RaveUCB(0, 0.005),
    "rave-ts": QuickRaveTS(1000, 0.2),
}
PARTS = ("tactics", "bridges", "patterns", "reuse", "finishing", "swapping")

MAX_THREADS = 64
NODES = 32_000_000  # over all threads, at 44 bytes each
NODES_A_THREAD = 16_000_000
DECIDED = 0.8  # a value beyond which most playouts agree, whatever is played
TOLERANCE = 0.04  # of value, that may be given up to finish sooner
FIRST_LOOK = 0.85  # the share of a move's budget that is spent before asking if the game is decided


@dataclasses.dataclass(frozen=True)
class Choice:
    """A move, with its value for Red and the reason for it."""

    move: int
    value: float  # for Red
    reason: str  # "search", "win", "block", "finish" or "resist"
    simulations: int = 0
    search: Estimate | None = dataclasses.field(default=None, repr=False)


@dataclasses.dataclass
class Engine:
    """An agent. It thinks for `simulations` or `seconds` a move, or else plans for `clock` a game.

    tactics: win in one, or else block.          reuse: keep the tree between moves.
    bridges: save bridges in playouts.           finishing: end a won game, resist in a lost one.
    patterns: favour the centre and replies.     swapping: open fairly, and take a strong stone.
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

    def __post_init__(self) -> None:
        check_rule(self.rule)
        if self.simulations is not None and self.seconds is not None:
            raise CourseError("give simulations or seconds, not both")
        for name, high in [
            ("simulations", UNLIMITED),
            ("threads", MAX_THREADS),
            ("seed", 2**32 - 1),
        ]:
            if getattr(self, name) is not None:
                setattr(self, name, whole(name, getattr(self, name), int(name != "seed"), high))
        time_limit(self.seconds)
        whole("expand_after", self.expand_after, 1)
        self.left = finite("clock", self.clock, 0.1)
        self._trees: list[SearchTree] = []
        self._stones = 0
        self._luck = None if self.seed is None else random.Random(self.seed)

    def new_game(self) -> Self:
        """A fresh copy for a match, which keeps the cores busy with other games."""
        return dataclasses.replace(self, threads=self.threads or 1, seed=None)

    def warm_up(self) -> None:
        """Compile now, before a clock is running."""
        dataclasses.replace(self, simulations=1, seconds=None, seed=0, threads=1)(Hex(3))

    def choose(self, table: Any) -> int | str:
        """As calling it, but under the pie rule too."""
        _check(table.position)
        if self.swapping and table.pie and not count(table.position.red):
            return fair_opening(table.position.size)
        if self.swapping and table.can_swap and wants_swap(table.position):
            return SWAP
        return self(table.position).move

    def __call__(self, position: Hex) -> Choice:
        started = time.perf_counter()
        _check(position)
        stones = count(either(position.red, position.blue))
        if stones < self._stones:  # a new game
            self.left = self.clock
        self._stones = stones
        choice = self._forced(position) or self._search(position, started)
        self.left -= time.perf_counter() - started
        return choice

    def _forced(self, position: Hex) -> Choice | None:
        if self.tactics:
            for cell in Groups(position, position.player).winning_cells():
                return Choice(cell, position.player, "win")
            for cell in Groups(position, -position.player).winning_cells():
                return Choice(cell, 0, "block")
        return None

    def _search(self, position: Hex, started: float) -> Choice:
        simulations, seconds = self.simulations or UNLIMITED, None
        if self.simulations is None:
            seconds = self.seconds or thinking_time(position, self.left, self.clock)

        def spend(trees: list[SearchTree], simulations: int, until: float) -> Estimate:
            left = seconds and max(until * seconds - (time.perf_counter() - started), 0.001)
            seed = self._luck.getrandbits(32) if self._luck else chosen_seed(None)
            return grow(trees, simulations, left, seed)

        trees = self._trees_at(position)
        if not self.finishing or simulations < 10:
            found = spend(trees, simulations, 1)
            return Choice(found.move, found.value, "search", found.simulations, found)
        first = spend(trees, int(FIRST_LOOK * simulations), FIRST_LOOK)
        lead, rest = position.player * first.value, simulations - first.simulations
        if abs(lead) < DECIDED:
            found = spend(trees, rest, 1)
            return Choice(
                found.move, found.value, "search", first.simulations + found.simulations, found
            )
        # Every move now looks alike to the playouts, so we look only at those that get on with it.
        cells = (
            shortest_paths(position, position.player)
            if lead > 0
            else bottlenecks(position, -position.player)
        )
        root: Any = trees[0].position
        narrow = spend(self._new_trees(root._replace(shortlist=cell_set(cells))), rest, 1)
        done = first.simulations + narrow.simulations
        if position.player * narrow.value >= lead - TOLERANCE:
            return Choice(
                narrow.move, narrow.value, "finish" if lead > 0 else "resist", done, first
            )
        return Choice(first.move, first.value, "search", done, first)

    def _new_trees(self, root: Informed) -> list[SearchTree]:
        threads = self.threads or min(os.cpu_count() or 1, MAX_THREADS)
        nodes = min(NODES // threads, NODES_A_THREAD)
        if self.simulations:  # a bound that is seldom met, and spares small searches a large pool
            nodes = min(nodes, 1000 + 500 * self.simulations // self.expand_after)
        nodes = nodes // 8 + 1000 if any(root.shortlist) else nodes
        return [SearchTree(root, self.rule, self.expand_after, nodes) for _ in range(threads)]

    def _trees_at(self, position: Hex) -> list[SearchTree]:
        before: Any = self._trees[0].position if self._trees else None
        moves = _moves_between(before.board, position) if before else None
        if self.reuse and moves:
            for tree in self._trees:
                tree.advance(moves)
        else:
            self._trees = []  # frees the old pools first
            root = Informed(
                position, moves[-1] if moves else -1, (0, 0), self.bridges, self.patterns
            )
            self._trees = self._new_trees(root)
        return self._trees


def _check(position: Any) -> None:
    if type(position) is not Hex:
        raise CourseError(f"the engine plays only Hex, not {type(position).__name__}")
    if position.is_over():
        raise CourseError("the game is over, so there is no move to choose")


def _moves_between(earlier: Hex, later: Hex) -> list[int] | None:
    """The one or two moves that lead from one position to the other, if there are such."""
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
