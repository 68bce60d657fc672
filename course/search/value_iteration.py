"""Exact values for a game whose positions recur: list them all, then sweep until nothing moves."""

import dataclasses
import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from course.compiling import COUNT, STOP, Array, Kernel, borrowed, compiled
from course.errors import CourseError, finite
from course.games.interface import CHANCE, Position
from course.search.chance import check_odds, outcomes
from course.search.keys import table_key
from course.search.lookahead import BAD_RESULT
from course.search.rehearsal import NO_MOVES, rehearse

MAX_POSITIONS, MAX_BRANCHES, MAX_SWEEPS = 4_000_000, 30_000_000, 100_000
SLOTS = 2**23
TOO_BIG = f"the game has over {MAX_POSITIONS:,} positions or {MAX_BRANCHES:,} moves between them"


class _Graph(NamedTuple):
    """Positions are numbered from 1. Those after n are `targets[first[n] : first[n + 1]]`."""

    slots: Array  # a hash table of the numbers
    keys: Array
    players: Array
    values: Array
    first: Array
    targets: Array
    odds: Array


@register_jitable
def _slot(graph: _Graph, key: int) -> int:
    slot = key % SLOTS
    while graph.slots[slot] and graph.keys[graph.slots[slot]] != key:
        slot = (slot + 1) % SLOTS
    return slot


@compiled
def _number(position: Any, found: list[Any], graph: _Graph) -> int:
    key = table_key(position)
    slot = _slot(graph, key)
    if not graph.slots[slot]:
        if len(found) == MAX_POSITIONS:
            raise CourseError(TOO_BIG)
        found.append(position)
        graph.slots[slot], graph.keys[len(found)] = len(found), key
    return graph.slots[slot]


@compiled
def _link(node: int, target: int, probability: float, graph: _Graph) -> None:
    branch = graph.first[node + 1]
    if branch == MAX_BRANCHES:
        raise CourseError(TOO_BIG)
    graph.targets[branch], graph.odds[branch] = target, probability
    graph.first[node + 1] += 1


def _list_positions(control: Array, root: Any, graph: _Graph) -> None:
    root, graph = borrowed(root), borrowed(graph)
    found = [root]
    found.clear()  # an empty list whose type Numba knows
    _number(root, found, graph)
    while control[COUNT] < len(found) and not control[STOP]:
        position = found[control[COUNT]]
        control[COUNT] += 1
        node = control[COUNT]
        graph.players[node], graph.first[node + 1] = position.player, graph.first[node]
        if position.is_over():
            graph.values[node] = position.result()
            if not math.isfinite(graph.values[node]):
                raise CourseError(BAD_RESULT)
        elif position.player == CHANCE:
            check_odds(position)
            for outcome, probability in outcomes(position):
                _link(node, _number(position.play(outcome), found, graph), probability, graph)
        else:
            for move in position.moves():
                _link(node, _number(position.play(move), found, graph), 0.0, graph)
            if graph.first[node + 1] == graph.first[node]:
                raise CourseError(NO_MOVES)


def _sweep(control: Array, graph: _Graph, size: int, tolerance: float, history: Array) -> bool:
    graph = borrowed(graph)
    while control[COUNT] < len(history) and not control[STOP]:
        change = 0.0
        for node in range(size, 0, -1):  # later positions first, since earlier ones lean on them
            start, end, player = graph.first[node], graph.first[node + 1], graph.players[node]
            if start == end:
                continue
            mean, best = 0.0, -math.inf
            for branch in range(np.uint64(start), np.uint64(end)):
                value = graph.values[graph.targets[branch]]
                mean, best = mean + graph.odds[branch] * value, max(best, player * value)
            new = mean if player == CHANCE else player * best
            change = max(change, abs(new - graph.values[node]) / max(1.0, abs(new)))
            graph.values[node] = new
        history[control[COUNT]] = graph.values[1]
        control[COUNT] += 1
        if change <= tolerance:
            return True
    return False


_LIST = Kernel(_list_positions, "the list of positions", "positions")
_SWEEP = Kernel(_sweep, "value iteration", "sweeps")


@dataclasses.dataclass(frozen=True)
class Values:
    """Max's expected result from each position, as `values[position]`."""

    positions: int
    history: Array  # the first position's value after each sweep
    _graph: _Graph

    def __getitem__(self, position: Position) -> float:
        node = self._graph.slots[_slot(self._graph, table_key(position))]
        if not node:
            raise CourseError(f"{position!r} cannot be reached from the position that was solved")
        return float(self._graph.values[node])

    def best_move(self, position: Position) -> int:
        """The first of the best moves. This method is an agent."""
        if position.is_over() or position.player == CHANCE:
            raise CourseError("no player is to move in this position")
        return max(position.moves(), key=lambda move: position.player * self[position.play(move)])

    def __repr__(self) -> str:
        return f"<values of {self.positions:,} positions, after {len(self.history):,} sweeps>"


def value_iteration(position: Position, tolerance: float = 1e-10) -> Values:
    """Solve every position that can follow this one, in a game that is sure to end in time.

    It stops when a sweep changes no value by more than `tolerance`.
    """
    rehearse(position, chance=True)
    tolerance = finite("tolerance", tolerance, 1e-15)
    # The system backs zeroed memory only as it is written, so a small game takes little.
    by_position = (np.zeros(MAX_POSITIONS + 2, kind) for kind in ("i8", "i1", "f8", "i4"))
    by_branch = (np.zeros(MAX_BRANCHES, kind) for kind in ("u4", "f8"))
    graph = _Graph(np.zeros(SLOTS, np.int32), *by_position, *by_branch)
    _, size = _LIST(position, graph)
    history = np.zeros(MAX_SWEEPS)
    settled, sweeps = _SWEEP(graph, size, tolerance, history)
    if not settled:
        raise CourseError(f"the values still move after {sweeps:,} sweeps; does the game end?")
    return Values(size, history[:sweeps], graph._replace(targets=graph.keys, odds=graph.keys))
