"""Minimax and alpha-beta: one recursion, which cuts off or does not."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from course.compiling import COUNT, STOP, Array, Kernel, borrowed, compiled
from course.compiling.fingerprint import unwrapped
from course.errors import CourseError, whole
from course.games.interface import MAX_PLIES, Position, after, stakes
from course.search.rehearsal import NO_MOVES, rehearse

Evaluation = Callable[[Any], float]

# A result counts for this much more of itself with each ply that it comes sooner. That decides
# between equal results, and cannot reorder two that differ by one part in a billion.
HASTE = 2.0**-40

TOO_DEEP = f"a line of play goes on for more than {MAX_PLIES:,} moves; give the search a depth"
BAD_RESULT = "result() returned NaN or infinity"
BAD_ESTIMATE = (
    "the evaluation returned NaN, or more than a win is worth; keep it between -1 and 1 "
    "(math.tanh does), or give the game a larger `stakes`"
)


@dataclasses.dataclass(frozen=True)
class Search:
    """What minimax or alpha-beta found. Values are Max's, whoever is to move."""

    value: float
    move: int | None  # None if the game is over or the depth is 0
    line: tuple[int, ...]  # best play by both sides: the principal variation
    nodes: int  # positions visited, the root included
    leaves: int  # those of them that were scored, not expanded
    scores: dict[int, float] | None = None  # each move's exact value, if asked for

    def __repr__(self) -> str:
        scores = "" if self.scores is None else f", scores={self.scores}"
        return (
            f"Search(value={self.value:g}, move={self.move}, line={self.line}, "
            f"nodes={self.nodes:_}, leaves={self.leaves:_}{scores})"
        )


class _NoOpinion(NamedTuple):
    def estimate(self, position: Any) -> float:
        return 0.0


def _evaluator(evaluate: Evaluation | None) -> Any:
    """Kernels take NamedTuples, so a plain function travels as the method of one."""
    if evaluate is None:
        return _NoOpinion()
    if not hasattr(unwrapped(evaluate), "__code__") or hasattr(evaluate, "__self__"):
        raise CourseError(f"evaluate must be a plain function of a position, not {evaluate!r}")
    return type("Evaluation", (_NoOpinion,), {"estimate": staticmethod(evaluate)})()


class _Job(NamedTuple):
    """What stays the same from node to node."""

    lines: Array  # row p: the length of the best line from ply p, then its moves
    leaves: Array
    horizon: int
    prune: bool
    haste: float
    stakes: float
    control: Array = np.zeros(0, np.int64)  # the kernel puts its own here


@compiled
def _leaf_value(position: Any, ply: int, evaluator: Any, job: _Job) -> float:
    job.leaves[0] += 1
    if position.is_over():
        result = position.result()
        if not math.isfinite(result):
            raise CourseError(BAD_RESULT)
        return result * (1 + job.haste * (MAX_PLIES + 1 - ply))
    if ply == MAX_PLIES:
        raise CourseError(TOO_DEEP)
    estimate = evaluator.estimate(position)
    if not abs(estimate) <= job.stakes:
        raise CourseError(BAD_ESTIMATE)
    return estimate


@compiled
def _extend_line(lines: Array, ply: int, move: int) -> None:
    length = lines[ply + 1, 0]
    lines[ply, 0], lines[ply, 1] = length + 1, move
    for step in range(1, length + 1):
        lines[ply, step + 1] = lines[ply + 1, step]


@compiled
def _is_leaf(position: Any, ply: int, job: _Job) -> bool:
    """Every node is asked this once, so here it is counted and its line is cleared."""
    job.control[COUNT] += 1
    job.lines[np.uint64(ply), 0] = 0
    return ply >= job.horizon or position.is_over()


@compiled
def _negamax(
    position: Any, ply: int, alpha: float, beta: float, evaluator: Any, job: _Job
) -> float:
    """The value for the player to move: exact if it lies between alpha and beta, else a bound."""
    best = -math.inf
    for move in position.moves():
        child = position.play(move)
        if _is_leaf(child, ply + 1, job):  # looking before the call saves most of the calls
            value = position.player * _leaf_value(child, ply + 1, evaluator, job)
        else:
            sign = position.player * child.player  # +1 if the same player moves again
            low, high = (alpha, beta) if sign > 0 else (-beta, -alpha)
            value = sign * _negamax(child, ply + 1, low, high, evaluator, job)
        if value > best:
            best, alpha = value, max(alpha, value)
            _extend_line(job.lines, ply, move)
        if (job.prune and alpha >= beta) or job.control[STOP]:
            break
    if best == -math.inf:
        raise CourseError(NO_MOVES)
    return best


def _search_tree(control: Array, position: Any, ply: int, evaluator: Any, job: _Job) -> float:
    job = borrowed(job._replace(control=control))
    if _is_leaf(position, ply, job):
        return position.player * _leaf_value(position, ply, evaluator, job)
    return _negamax(borrowed(position), ply, -math.inf, math.inf, evaluator, job)


_SEARCH = Kernel(_search_tree, "the search", "nodes")


def _search(
    position: Position,
    depth: int | None,
    evaluate: Evaluation | None,
    scores: bool,
    quick_wins: bool,
    prune: bool,
) -> Search:
    horizon = MAX_PLIES if depth is None else whole("depth", depth, 0, MAX_PLIES - 1)
    evaluator = _evaluator(evaluate)
    rehearse(position)
    lines, leaves = np.empty((horizon + 2, horizon + 2), np.int32), np.zeros(1, np.int64)
    job = _Job(lines, leaves, horizon, prune, HASTE if quick_wins else 0.0, stakes(position))

    def from_move(*opening: int) -> tuple[float, float, tuple[int, ...], int]:
        """How much the root's player likes this start, its value, its line and its nodes."""
        start, ply = after(position, opening), len(opening)
        ranking, nodes = _SEARCH(start, ply, evaluator, job)
        line = tuple(lines[ply, 1 : 1 + lines[ply, 0]].tolist())
        end = after(start, line)
        value = end.result() if end.is_over() else start.player * ranking + 0.0
        return position.player * start.player * ranking, value, opening + line, nodes

    if scores and horizon and not position.is_over():
        found = {move: from_move(move) for move in position.moves()}
        _, value, line, _ = max(found.values(), key=lambda option: option[0])
        nodes = 1 + sum(option[3] for option in found.values())
    else:
        found = {}
        _, value, line, nodes = from_move()
    values = {move: option[1] for move, option in found.items()} if scores else None
    return Search(value, line[0] if line else None, line, nodes, int(leaves[0]), values)


def minimax(
    position: Position,
    depth: int | None = None,
    evaluate: Evaluation | None = None,
    *,
    scores: bool = False,
    quick_wins: bool = True,
) -> Search:
    """Search every line of play to its end, or `depth` moves ahead.

    An unfinished position at that depth is worth `evaluate(position)` to Max, or else 0.
    `scores` adds every move's exact value. `quick_wins` prefers the sooner of two equal wins and
    the later of two equal losses; other ties go to the first move.
    """
    return _search(position, depth, evaluate, scores, quick_wins, prune=False)


def alphabeta(
    position: Position,
    depth: int | None = None,
    evaluate: Evaluation | None = None,
    *,
    scores: bool = False,
    quick_wins: bool = True,
) -> Search:
    """The value, move and line of `minimax`, without the branches that cannot change them.

    Both `scores` and `quick_wins` ask more of the search, and so cost nodes.
    """
    return _search(position, depth, evaluate, scores, quick_wins, prune=True)
