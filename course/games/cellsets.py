"""Sets of up to 126 cells, as two 63-bit integers: Python and compiled code agree on those."""

import random
from collections.abc import Iterable, Iterator

Cells = tuple[int, int]

BITS = 63
WORD = (1 << BITS) - 1
NONE = (0, 0)


def cell_set(cells: Iterable[int]) -> Cells:
    high, low = divmod(sum(1 << cell for cell in cells), 1 << BITS)
    return low, high


def only(cell: int) -> Cells:
    return (1 << cell, 0) if cell < BITS else (0, 1 << cell - BITS)


def either(a: Cells, b: Cells) -> Cells:
    return a[0] | b[0], a[1] | b[1]


def both(a: Cells, b: Cells) -> Cells:
    return a[0] & b[0], a[1] & b[1]


def without(a: Cells, b: Cells) -> Cells:
    return a[0] & ~b[0], a[1] & ~b[1]


def meet(a: Cells, b: Cells) -> bool:
    return a[0] & b[0] | a[1] & b[1] != 0


def count(cells: Cells) -> int:
    return cells[0].bit_count() + cells[1].bit_count()


def forward(cells: Cells, step: int) -> Cells:
    """Each cell's number raised by `step`."""
    low, high = cells
    return (low & WORD >> step) << step, (high & WORD >> step) << step | low >> BITS - step


def back(cells: Cells, step: int) -> Cells:
    """Each cell's number lowered by `step`."""
    low, high = cells
    return low >> step | (high & (1 << step) - 1) << BITS - step, high >> step


def lowest(cells: Cells) -> int:
    word = cells[0] or cells[1]
    return (0 if cells[0] else BITS) + ((word & -word) - 1).bit_count()


def each(cells: Cells) -> Iterator[int]:
    for half in range(2):
        word = cells[half]
        while word:
            yield half * BITS + ((word & -word) - 1).bit_count()
            word &= word - 1


def random_subset(cells: Cells, size: int) -> Cells:
    """Toss a coin for every cell until `size` come up: quick when that is about half of them."""
    while True:
        subset = both(cells, (random.getrandbits(BITS), random.getrandbits(BITS)))
        if count(subset) == size:
            return subset
