"""The nodes of a Monte Carlo search tree, in arrays that are allocated once."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from course.compiling import Array, compiled
from course.errors import CourseError
from course.games.interface import MAX_MOVES
from course.search.rules import BAD_SCORE, Arm

ROOT = 0


class Pool(NamedTuple):
    """A node's children lie side by side. Its wins are those of the player who moved into it.

    Counts are float64 because float32 stops counting at 16 million, a few seconds' work.
    """

    move: Array
    first: Array
    children: Array
    wins: Array
    visits: Array
    amaf_wins: Array
    amaf_visits: Array
    scores: Array  # scratch space for one node's children

    @classmethod
    def empty(cls, size: int) -> Self:
        # The system backs zeroed memory only as it is written, so unused nodes cost nothing.
        links = (np.zeros(size, kind) for kind in (np.int16, np.int32, np.int16))
        return cls(*links, *(np.zeros(size) for _ in range(4)), np.zeros(MAX_MOVES))  # type: ignore[call-arg]


@compiled
def best_child(pool: Pool, parent: int, rule: Any) -> int:
    """The child with the highest score; the first of them on a tie."""
    first, children = pool.first[parent], pool.children[parent]
    parent_visits = pool.visits[parent]
    # Scoring apart from comparing, with unsigned indexes, lets the compiler use vector instructions.
    for i in range(children):
        child = np.uint64(first + i)
        pool.scores[i] = rule.score(
            Arm(
                pool.wins[child],
                pool.visits[child],
                parent_visits,
                pool.amaf_wins[child],
                pool.amaf_visits[child],
            )
        )
    best, best_score, undefined = 0, -math.inf, False
    for i in range(children):
        score = pool.scores[i]
        undefined |= math.isnan(score)
        best = i if score > best_score else best
        best_score = score if score > best_score else best_score
    if undefined:
        raise CourseError(BAD_SCORE)
    return first + best


def arms(pool: Pool, parent: int) -> dict[int, Arm]:
    """Each child's counts, by its number in the pool."""
    first = int(pool.first[parent])
    return {
        child: Arm(
            float(pool.wins[child]),
            int(pool.visits[child]),
            int(pool.visits[parent]),
            float(pool.amaf_wins[child]),
            int(pool.amaf_visits[child]),
        )
        for child in range(first, first + int(pool.children[parent]))
    }
