"""Explicit game trees: from nested lists, from networkx, or drawn at random."""

import ast
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from course.errors import CourseError, finite, whole
from course.games.interface import MAX, MAX_MOVES, MAX_PLIES, guarded
from course.seeds import chosen_seed

MAX_NODES = 2_000_000


@guarded
class Tree(NamedTuple):
    """One node of a tree; make one with `game_tree`. Move 0 leads to the leftmost child.

    Nodes are numbered level by level: n's children are `range(first[n], first[n + 1])`.
    """

    first: NDArray[np.int64]
    values: NDArray[np.float64]
    stakes: float
    node: int = 0
    player: int = MAX

    def moves(self) -> Iterable[int]:
        return range(self.first[self.node + 1] - self.first[self.node])

    def play(self, move: int) -> Self:
        return self._replace(node=int(self.first[self.node]) + move, player=-self.player)

    def is_over(self) -> bool:
        return bool(self.first[self.node] == self.first[self.node + 1])

    def result(self) -> float:
        return float(self.values[self.node])

    def nested(self) -> Any:
        """The tree below this node, as nested lists."""
        if self.is_over():
            return int(self.result()) if self.result().is_integer() else self.result()
        return [self.play(move).nested() for move in self.moves()]

    def __repr__(self) -> str:
        if len(self.values) > 500:
            return f"<node {self.node} of a tree with {len(self.values):,} nodes>"
        return f"game_tree({self.nested()}{'' if self.player == MAX else ', player=MIN'})"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tree)
            and (self.node, self.player) == (other.node, other.player)
            and (self.first is other.first or np.array_equal(self.first, other.first))
            and (self.values is other.values or np.array_equal(self.values, other.values))
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((len(self.values), self.node, self.player))


def game_tree(source: Any, player: int = MAX, *, ragged: bool = False) -> Tree:
    """A game in which the players take turns to choose a branch, and a leaf is what Max gets.

    `source` is nested lists like [[3, 5], [2, 9]], the same as text, or a networkx DiGraph whose
    leaves have a "value". In lists, leaves at different depths usually mean a misplaced bracket,
    so they are refused unless `ragged` is true.
    """
    if player not in (MAX, -MAX):
        raise CourseError(f"player must be MAX or MIN, not {player!r}")
    if isinstance(source, str):
        try:
            source = ast.literal_eval(f"({source.strip()}\n)" if source.strip() else "[]")
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            raise CourseError(
                "cannot read that tree: write numbers, commas and matching brackets, "
                "like [[3, 5], [2, 9]]"
            ) from None
    if hasattr(source, "in_degree") or hasattr(source, "adj"):
        return _from_graph(source, player)
    return _number_nodes(source, _branches, lambda leaf: leaf, player, ragged)


def _branches(node: Any) -> Sequence[Any]:
    if isinstance(node, np.ndarray):
        node = node.tolist()
    if not isinstance(node, list | tuple):
        return ()
    if not node:
        raise CourseError("the tree has an empty list; every choice needs at least one branch")
    return node


def _from_graph(graph: Any, player: int) -> Tree:
    import networkx as nx  # slow to import, and most programs never come here

    if not (len(graph) and graph.is_directed() and nx.is_arborescence(graph)):
        raise CourseError(
            "the graph is no tree: it needs one root, and edges that lead away from it"
        )

    def value(leaf: Any) -> Any:
        if "value" not in graph.nodes[leaf]:
            raise CourseError(f"the leaf {leaf!r} has no 'value' attribute")
        return graph.nodes[leaf]["value"]

    root = next(nx.topological_sort(graph))
    return _number_nodes(root, lambda node: list(graph.successors(node)), value, player, True)


def _number_nodes(
    root: Any,
    branches: Callable[[Any], Sequence[Any]],
    value: Callable[[Any], Any],
    player: int,
    ragged: bool,
) -> Tree:
    first, values, level = [1], [], [root]
    for depth in range(MAX_PLIES + 1):
        below: list[Any] = []
        leaves = []
        for node in level:
            children = branches(node)
            below += children
            first.append(first[-1] + whole("a node's branches", len(children), 0, MAX_MOVES))
            values.append(0.0 if children else finite("a leaf", value(node)))
            leaves += [] if children else [values[-1]]
            if first[-1] > MAX_NODES:
                raise CourseError(f"the tree has more than {MAX_NODES:,} nodes")
        if leaves and below and not ragged:
            raise CourseError(
                f"the tree is ragged: the leaf {leaves[0]:g} is at depth {depth}, and others are "
                f"deeper; check the brackets, write it as [{leaves[0]:g}], or pass ragged=True"
            )
        if not (level := below):
            stakes = max(map(abs, values)) or 1.0
            return Tree(np.array(first, np.int64), np.array(values), stakes, player=player)
    raise CourseError(f"the tree is more than {MAX_PLIES:,} moves deep")


def random_tree(branching: int, depth: int, order: float = 0, seed: int | None = None) -> Tree:
    """A uniform tree whose leaves are 1, 2, 3, ... shuffled.

    `order` is the share of nodes whose moves are sorted best first; if negative, worst first.
    """
    branching = whole("branching", branching, 1, MAX_MOVES)
    depth = whole("depth", depth, 0, 30)
    order = finite("order", order, -1, 1)
    inner = sum(branching**ply for ply in range(depth))
    if inner + branching**depth > MAX_NODES:
        raise CourseError(f"that tree would have more than {MAX_NODES:,} nodes")
    rng = np.random.default_rng(chosen_seed(seed))
    leaves = rng.permutation(branching**depth) + 1.0
    worth = leaves
    for ply in reversed(range(depth)):
        player = MAX if ply % 2 == 0 else -MAX
        gains = player * worth.reshape(-1, branching)
        ranks = np.argsort(-np.sign(order) * gains, axis=1, kind="stable")
        ranks[rng.random(len(ranks)) >= abs(order)] = np.arange(branching)
        subtrees = leaves.reshape(len(ranks), branching, -1)
        leaves = np.take_along_axis(subtrees, ranks[:, :, None], axis=1).ravel()
        worth = player * gains.max(axis=1)
    first = 1 + branching * np.minimum(np.arange(inner + len(leaves) + 1, dtype=np.int64), inner)
    return Tree(first, np.concatenate([np.zeros(inner), leaves]), float(len(leaves)))
