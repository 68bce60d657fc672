"""Playouts that answer an intrusion into a bridge, at the edges too.

The scratch board has a border of red and blue stones, so an edge is a neighbour like any other.
A *spot* is 16 * row + column on that board, and each row is one integer with two bits a cell.
"""

from typing import Any

import numpy as np

from course.compiling import product
from course.games import MAX, MIN, Hex
from course.games.cellsets import BITS, NONE, each, either, meet, only
from course.games.hex import BOTTOM, TOP, flood, region
from course.games.tables import constant
from course.hex.geometry import STEPS

RED, BLUE = 1, 2
WHERE, SPOTS = 256, 512  # where, after the rows, the two lists start in the scratch array
CENTRE = 6
PLACES = (0, 2, 8, 12, 10, 4)  # of each of the STEPS, in the 14 bits that `_surroundings` gives


def _replies() -> Any:
    """For each surroundings of a new stone, the step to a cell that saves a bridge, or 0.

    Where there are several, the first table has the first, and the second the last.
    """
    codes = np.arange(2**14)
    ring, victim = [codes >> place & 3 for place in PLACES], 3 - (codes >> CENTRE & 3)
    tables = np.zeros((2, len(codes)))
    for table, order in zip(tables, [range(5, -1, -1), range(6)], strict=True):
        for i in order:
            saves = (ring[i] == 0) & (ring[i - 1] == victim) & (ring[(i + 1) % 6] == victim)
            table[saves] = 16 * STEPS[i][0] + STEPS[i][1]
    return constant(tables, "i1")


REPLIES = _replies()


def _spot(size: int, cell: int) -> int:
    return 16 * (cell // size + 1) + cell % size + 1


SPOT = constant(
    [[_spot(max(size, 1), cell) & 255 for cell in range(128)] for size in range(12)], "u1"
)


CELL = constant(
    [[(spot // 16 - 1) * size + spot % 16 - 1 & 127 for spot in range(256)] for size in range(12)],
    "u1",
)
ALONE = constant([only(cell) if cell < 2 * BITS else NONE for cell in range(128)])


def _surroundings(rows: Any, spot: int) -> int:
    row, shift = spot >> 4 & 15, 2 * (spot - 1 & 15)
    above, below = rows[row - 1 & 15] >> shift + 2 & 15, rows[row + 1] >> shift & 15
    return above | (rows[row] >> shift & 63) << 4 | below << 10


def _put(rows: Any, spot: int, colour: int) -> None:
    rows[spot >> 4 & 15] |= colour << 2 * (spot & 15)


def _set_up(board: Hex, scratch: Any) -> int:
    """Lay out the stones and list the empty spots. Returns how many of those there are."""
    size, left = board.size & 15, 0
    for row in range(1, size + 1):
        scratch[row] = BLUE | BLUE << 2 * (size + 1)
    scratch[0] = scratch[size + 1] = 0x1555555 * RED
    for cell in each(board.red):
        _put(scratch, SPOT[size, cell & 127], RED)
    for cell in each(board.blue):
        _put(scratch, SPOT[size, cell & 127], BLUE)
    for cell in each(board.empty()):
        spot = SPOT[size, cell & 127]
        scratch[SPOTS + (left & 127)], scratch[WHERE + spot] = spot, left
        left += 1
    return left


def bridge_playout(board: Hex, last: int, dice: int, log: Any) -> int:
    """Fill the board, and then flood once to see who won. `last` is the latest stone, or -1."""
    scratch, size = log.scratch, board.size & 15
    empty = _set_up(board, scratch)
    colour = RED if board.player == MAX else BLUE
    spot = int(SPOT[size, last & 127])
    step = REPLIES[0, _surroundings(scratch, spot)] if last >= 0 else 0
    for left in range(empty - 1, -1, -1):
        dice = product(dice, 6364136223846793005)
        at_random, reply = (dice >> 31) * (left + 1) >> 32, scratch[WHERE + (spot + step & 255)]
        i = (reply if step else at_random) & 127
        # Swap-remove: the list's last spot fills the gap, and the played ones gather at its end.
        spot, moved = scratch[SPOTS + i] & 255, scratch[SPOTS + (left & 127)] & 255
        scratch[SPOTS + i], scratch[SPOTS + (left & 127)], scratch[WHERE + moved] = moved, spot, i
        _put(scratch, spot, colour)
        colour ^= RED | BLUE
        step = REPLIES[dice >> 30 & 1, _surroundings(scratch, spot)]
    red = NONE
    for i in range(empty - 1 - (board.player == MIN), -1, -2):
        cell = CELL[size, scratch[SPOTS + (i & 127)] & 255]
        red = either(red, (int(ALONE[cell, 0]), int(ALONE[cell, 1])))
        if log.wanted:
            log.add(MAX, cell)
    if log.wanted:
        for i in range(empty - 1 - (board.player == MAX), -1, -2):
            log.add(MIN, CELL[size, scratch[SPOTS + (i & 127)] & 255])
    from_top = flood(size, region(size, TOP), either(board.red, red))
    return MAX if meet(from_top, region(size, BOTTOM)) else MIN
