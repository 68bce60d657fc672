"""The nodes of a Monte Carlo search tree, in arrays that are allocated once."""

import math
import operator
import random
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from course.compiling import Array, compiled, integer, largest, move_array, real, unsigned
from course.games.interface import MAX_MOVES
from course.search.monte_carlo.selection_rules import (
    BAD_SCORE,
    Arm,
    Rule,
    checked_score,
    reads_noise,
)
from course.support.errors import CourseError

ROOT = 0
LAST_BITS = MAX_MOVES - 1
INFINITE_RANK = int(np.float64(math.inf).view(np.int64)) | LAST_BITS  # only NaN ranks higher

# A node's children read a run of these from a random offset: far quicker than a draw for each.
NOISE_BITS = 12
NOISE = np.random.default_rng(0).standard_normal(2**NOISE_BITS + MAX_MOVES).astype(np.float32)


@compiled
def _noise_offset(rule: Rule) -> int:
    """Draw an offset into NOISE. It leaves `random` alone, so the rollouts do not change."""
    if reads_noise(rule):
        return unsigned(np.random.randint(2**NOISE_BITS))
    return unsigned(0)


class NodePool(NamedTuple):
    """The nodes of a tree. Each array has one entry for each node, and siblings lie side by side.

    A node's wins are those of the player who moved into it, or Max's if chance did. Counts are
    float64 because float32 stops counting at 16 million, which is a few seconds' work.
    """

    move: Array  # the move that leads to the node
    first: Array  # its first child, if it has any
    children: Array  # how many it has; 0 for a leaf
    choice: Array  # the child that the next simulation will go to
    wins: Array
    visits: Array
    amaf_wins: Array  # over simulations in which the parent's player made its move, there or later
    amaf_visits: Array

    @property
    def odds(self) -> Array:
        """The probability of each child of a chance node. Those have no AMAF counts to keep."""
        return self.amaf_wins

    @classmethod
    def empty(cls, size: int) -> Self:
        # The system backs new memory only as it is written, so unused nodes cost nothing. But
        # glibc recycles blocks below 32 MiB and clears them whole, so we skip the middle sizes.
        counts = np.zeros((4, size if size < 2**17 else max(size, 2**20)))[:, :size]
        first, choice = np.empty((2, size), np.int32)
        return cls(move_array(size, np.int16), first, np.zeros(size, np.int16), choice, *counts)


@compiled
def _rank(i: int, pool: NodePool, first: int, parent_visits: float, draw: int, rule: Rule) -> Any:
    """Score child `i`, as an integer that sorts like the score and has `i` in its last bits."""
    child = first + i
    wins, visits = float(pool.wins[child]), float(pool.visits[child])
    amaf_wins, amaf_visits = float(pool.amaf_wins[child]), float(pool.amaf_visits[child])
    noise = real(NOISE[draw + i])
    score = checked_score(rule, Arm(wins, visits, parent_visits, amaf_wins, amaf_visits, noise))
    size = np.float64(abs(score)).view(np.int64)
    return ((-size if score < 0 else size) | LAST_BITS) - integer(i)


@compiled
def best_child(pool: NodePool, parent: int, rule: Rule) -> int:
    """Find the child with the highest score. Of scores that agree to 12 digits, the first wins."""
    first = pool.first[parent]
    rank = largest(
        pool.children[parent],
        _rank,
        (pool, unsigned(first), float(pool.visits[parent]), _noise_offset(rule), rule),
    )
    if rank > INFINITE_RANK:
        raise CourseError(BAD_SCORE)
    return first + (~rank & LAST_BITS)


@compiled
def random_child(pool: NodePool, parent: int) -> int:
    """Draw a child of a chance node by its probability."""
    first, draw = integer(pool.first[parent]), random.random()
    last = first + integer(pool.children[parent]) - 1
    for child in range(first, last):
        draw -= pool.odds[child]
        if draw < 0:
            return child
    return last


def _children(pool: NodePool, parent: int, *columns: Array) -> Iterator[tuple[Any, ...]]:
    """Yield each child's index and its entries, as Python's numbers, which are quicker to read."""
    first = int(pool.first[parent])
    end = first + int(pool.children[parent])
    return zip(range(first, end), *(column[first:end].tolist() for column in columns), strict=True)


def arms(pool: NodePool, parent: int) -> dict[int, Arm]:
    """Give the counts of each child of `parent`, by its index in the pool."""
    total = int(pool.visits[parent])
    counts = _children(pool, parent, pool.wins, pool.visits, pool.amaf_wins, pool.amaf_visits)
    return {
        # With no AMAF visits, that column may hold `odds`.
        child: Arm(wins, int(visits), total, amaf_wins if amaf_visits else 0.0, int(amaf_visits))
        for child, wins, visits, amaf_wins, amaf_visits in counts
    }


def most_visited_child(pool: NodePool, parent: int) -> int | None:
    """Find the child with the most visits, and then the most wins. It is None if none has any."""
    counts = _children(pool, parent, pool.visits, pool.wins)
    child, visits, _ = max(counts, key=operator.itemgetter(1, 2), default=(None, 0, 0))
    return child if visits else None


def keep_subtree(pool: NodePool, used: int, root: int) -> int:
    """Move `root` and all below it to the front, and clear the rest. Returns the nodes kept."""
    levels = [np.array([root])]
    while len(parents := levels[-1][pool.children[levels[-1]] > 0]):
        counts = pool.children[parents].astype(np.int64)
        starts = pool.first[parents] - (counts.cumsum() - counts)
        levels.append(np.repeat(starts, counts) + np.arange(counts.sum()))
    kept = np.sort(np.concatenate(levels))  # children come after parents, so the root stays first
    for column in pool:
        column[: len(kept)] = column[kept]
        column[len(kept) : used] = 0
    inner = np.flatnonzero(pool.children[: len(kept)])
    for links in pool.first, pool.choice:
        links[inner] = np.searchsorted(kept, links[inner])
    return len(kept)
