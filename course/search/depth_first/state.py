"""What the depth-first searches share: their state, their leaves and their lines of play.

ply      a position's distance from the root, in moves
horizon  the ply at which an unfinished position is scored by the evaluation function
line     a sequence of moves; the best line from the root is the principal variation
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from course.compiling import COUNT, Array, Uncompiled, compiled, is_stack_full, move_array, unsigned
from course.games.checks import checked_play
from course.games.interface import MAX_PLIES, Move, Position
from course.search.evaluation import Evaluator
from course.search.results import Search
from course.support.errors import CourseError, whole

# A result counts for this much more of itself with each ply that it comes sooner. That decides
# between equal results, and cannot reorder two that differ by one part in a billion.
QUICK_WIN_BONUS = 2.0**-40

LEAVES, EVALUATED = 0, 1  # the slots of `SearchState.counts`

TOO_DEEP = f"a line of play goes on for more than {MAX_PLIES:,} moves; give the search a depth"
STACK_FULL = "the positions on one line of play filled the stack"
BAD_RESULT = "result() returned NaN or infinity"
BAD_ESTIMATE = (
    "the evaluation returned NaN, or more than a win is worth; keep it between -1 and 1 "
    "(math.tanh does), or give the game a larger `stakes`"
)


class SearchState(NamedTuple):
    """The settings and arrays that every node of one search shares."""

    lines: Array  # (horizon + 2, horizon + 2) in row p: the best line from ply p, after its length
    counts: Array  # (2,) the LEAVES so far, and those of them that were EVALUATED as unfinished
    horizon: int  # the ply at which the search stops
    prune: bool
    bonus: float  # QUICK_WIN_BONUS, or 0
    stakes: float
    control: Array = np.zeros(0, np.int64)  # the STOP flag and node COUNT; the kernel sets it

    @classmethod
    def new(cls, depth: int | None, prune: bool, bonus: float, stakes: float) -> Self:
        horizon = MAX_PLIES if depth is None else whole("depth", depth, 0, MAX_PLIES - 1)
        lines = move_array((horizon + 2, horizon + 2), np.int32)
        return cls(lines, np.zeros(2, np.int64), horizon, prune, bonus, stakes)


def empty_line(horizon: int) -> Array:
    """Make room for a line of play, laid out as a row of `SearchState.lines`."""
    row = move_array(horizon + 2, np.int32)
    row[0] = 0
    return row


def read_line(row: Array) -> tuple[Move, ...]:
    """Turn a row of `SearchState.lines` into a tuple of moves."""
    return tuple(row[1 : 1 + row[0]].tolist())


def follow(position: Position, line: tuple[Move, ...]) -> Position:
    """Play moves that a search found, and that are therefore legal."""
    return functools.reduce(checked_play, line, position)


def exact_value(position: Position, line: tuple[Move, ...], found: float) -> float:
    """Take the bonus for a quick win off the value for Max that a search found along `line`."""
    end = follow(position, line)
    return float(end.result() if end.is_over() else found) + 0.0


# One search from the root: its value for the root's player and for Max, its line and its nodes.
Option = tuple[float, float, tuple[Move, ...], int]


def search_root(
    position: Position, state: SearchState, scores: bool, from_move: Callable[..., Option]
) -> Search:
    """Search from the root or, if every move's score is wanted, from each move in turn."""
    if scores and state.horizon and position.player and not position.is_over():
        found = {move: from_move(move) for move in position.moves()}
        _, value, line, _ = max(found.values(), key=lambda option: option[0])
        nodes = 1 + sum(option[3] for option in found.values())
    else:
        found = {}
        _, value, line, nodes = from_move()
    values = {move: option[1] for move, option in found.items()} if scores else None
    return Search(value, line[0] if line else None, line, nodes, int(state.counts[LEAVES]), values)


@compiled
def is_leaf(position: Position, ply: int, state: SearchState) -> bool:
    """Tell whether the search stops here. Each node is asked once, so this also counts it."""
    state.control[COUNT] += 1
    state.lines[unsigned(ply), 0] = 0
    return ply >= state.horizon or position.is_over() or is_stack_full(state.control)


@compiled
def leaf_value(position: Position, ply: int, evaluator: Evaluator, state: SearchState) -> float:
    """Give Max's result at a finished game, with its bonus, or else the evaluation's estimate."""
    state.counts[LEAVES] += 1
    if position.is_over():
        result = position.result()
        if not math.isfinite(result):
            raise CourseError(BAD_RESULT)
        return result * (1 + state.bonus * (MAX_PLIES + 1 - ply))
    if ply == MAX_PLIES:
        raise CourseError(TOO_DEEP)
    if ply < state.horizon:  # raising this in `is_leaf` would slow every node
        raise Uncompiled(STACK_FULL, "hold the board in a NumPy array")
    state.counts[EVALUATED] += 1
    estimate = evaluator.estimate(position)
    if not abs(estimate) <= state.stakes:
        raise CourseError(BAD_ESTIMATE)
    return estimate


@compiled
def extend_line(lines: Array, ply: int, move: Move) -> None:
    """Make the best line from `ply` this move, followed by the best line from the next ply."""
    length = lines[ply + 1, 0]
    lines[ply, 0], lines[ply, 1] = length + 1, move
    for step in range(1, length + 1):
        lines[ply, step + 1] = lines[ply + 1, step]


@compiled
def keep_line(state: SearchState, ply: int, kept: Array) -> None:
    """Copy the best line from `ply` into `kept`."""
    for step in range(state.lines[ply, 0] + 1):
        kept[step] = state.lines[ply, step]
