"""Which cells touch, and how far apart they are."""

import functools

# Clockwise, so that each of these touches the next.
STEPS = ((-1, 0), (-1, 1), (0, 1), (1, 0), (1, -1), (0, -1))


@functools.cache
def neighbours(size: int, cell: int) -> tuple[int, ...]:
    row, column = divmod(cell, size)
    around = ((row + down, column + right) for down, right in STEPS)
    return tuple(r * size + c for r, c in around if 0 <= r < size and 0 <= c < size)


def from_centre(size: int, cell: int) -> float:
    """In steps. On an 11 by 11 board the centre is row 5, column 5, counting from 0."""
    down, right = cell // size - (size - 1) / 2, cell % size - (size - 1) / 2
    return max(abs(down), abs(right), abs(down + right))


def along(size: int, cell: int, player: int) -> int:
    """How far a cell lies on the way from one of the player's edges to the other."""
    return cell // size if player > 0 else cell % size
