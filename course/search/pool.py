"""The nodes of a Monte Carlo search tree, in arrays that are allocated once."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from course.compiling import Array, compiled, largest
from course.errors import CourseError
from course.games.interface import MAX_MOVES
from course.search.rules import BAD_SCORE, Arm

Index = int | np.uint64  # unsigned, an index needs no check for counting from the end

ROOT = 0
LAST_BITS = MAX_MOVES - 1
INFINITE_RANK = int(np.float64(math.inf).view(np.int64)) | LAST_BITS  # only NaN ranks higher


class Pool(NamedTuple):
    """A node's children lie side by side. Its wins are those of the player who moved into it.

    Counts are float64 because float32 stops counting at 16 million, a few seconds' work.
    """

    move: Array
    first: Array
    children: Array
    choice: Array  # the child that the next simulation will go to
    wins: Array
    visits: Array
    amaf_wins: Array
    amaf_visits: Array

    @classmethod
    def empty(cls, size: int) -> Self:
        # The system backs zeroed memory only as it is written, so unused nodes cost nothing.
        links = (np.zeros(size, kind) for kind in (np.int16, np.int32, np.int16, np.int32))
        return cls(*links, *(np.zeros(size) for _ in range(4)))


@compiled
def _rank(i: int, pool: Pool, first: int, parent_visits: float, rule: Any) -> Any:
    """An integer that sorts as the child's score does; its last bits say which child it is."""
    child = first + i
    wins, visits = pool.wins[child], pool.visits[child]
    score = rule.score(
        Arm(wins, visits, parent_visits, pool.amaf_wins[child], pool.amaf_visits[child])
    )
    size = np.float64(abs(score)).view(np.int64)
    return ((-size if score < 0 else size) | LAST_BITS) - np.int64(i)


@compiled
def best_child(pool: Pool, parent: Index, rule: Any) -> int:
    """The child with the highest score; the first of those that agree to 12 digits."""
    first = pool.first[parent]
    rank = largest(
        pool.children[parent], _rank, (pool, np.uint64(first), pool.visits[parent], rule)
    )
    if rank > INFINITE_RANK:
        raise CourseError(BAD_SCORE)
    return first + (~rank & LAST_BITS)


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
