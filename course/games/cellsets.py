"""Bitboards for Hex: sets of up to 126 cells, as a low and a high word.

A word has 63 bits, so that it is never negative and Python and compiled code agree on it.
"""

import random
from collections.abc import Iterable, Iterator

Cells = tuple[int, int]

BITS = 63
WORD = (1 << BITS) - 1
NONE = (0, 0)


def cell_set(cells: Iterable[int]) -> Cells:
    """Make a set from cell numbers."""
    high, low = divmod(sum(1 << cell for cell in cells), 1 << BITS)
    return low, high


def only(cell: int) -> Cells:
    """Return the set of one cell."""
    return (1 << cell, 0) if cell < BITS else (0, 1 << cell - BITS)


def either(a: Cells, b: Cells) -> Cells:
    """Return the union."""
    return a[0] | b[0], a[1] | b[1]


def both(a: Cells, b: Cells) -> Cells:
    """Return the intersection."""
    return a[0] & b[0], a[1] & b[1]


def without(a: Cells, b: Cells) -> Cells:
    """Return the difference: the cells of `a` that are not in `b`."""
    return a[0] & ~b[0], a[1] & ~b[1]


def meet(a: Cells, b: Cells) -> bool:
    """Do the two sets share a cell?"""
    return a[0] & b[0] | a[1] & b[1] != 0


def count(cells: Cells) -> int:
    """Count the cells in a set."""
    return cells[0].bit_count() + cells[1].bit_count()


def forward(cells: Cells, step: int) -> Cells:
    """Shift left: add `step` to each cell's number."""
    low, high = cells
    return (low & WORD >> step) << step, (high & WORD >> step) << step | low >> BITS - step


def back(cells: Cells, step: int) -> Cells:
    """Shift right: subtract `step` from each cell's number."""
    low, high = cells
    return low >> step | (high & (1 << step) - 1) << BITS - step, high >> step


def lowest(cells: Cells) -> int:
    """Return the lowest cell of a set that is not empty."""
    word = cells[0] or cells[1]
    return (0 if cells[0] else BITS) + ((word & -word) - 1).bit_count()


def each(cells: Cells) -> Iterator[int]:
    """Yield the cells of a set, lowest first."""
    for half in range(2):
        word, start = cells[half], half * BITS
        while word:
            yield start + (word - 1 & ~word & WORD).bit_count()
            word &= word - 1


def random_subset(cells: Cells, size: int) -> Cells:
    """Draw `size` of the cells by rejection sampling, which is quick for about half of them."""
    while True:
        subset = both(cells, (random.getrandbits(BITS), random.getrandbits(BITS)))
        if count(subset) == size:
            return subset
