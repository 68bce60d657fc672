"""Random playouts that always answer an intrusion into a bridge, at the edges too.

A playout fills the whole board, and then flood-fills once to see who won.

    bridge      two stones, or a stone and its edge, with two empty neighbours in common
    intrusion   an enemy stone on one of those two cells; taking the other saves the bridge
    point       a cell's number on the bordered board
    ring        a point's six neighbours as a number in base 3, whose digits are owner + 1
    scratch     each point's ring, each point's index in the list of empty points, and that list

Arneson, Hayward and Henderson, "Monte Carlo Tree Search in Hex" (2010).
"""

import numpy as np

from course.compiling import Array, product, unsigned
from course.games import MAX, MIN, Hex
from course.games.cellsets import BITS, back, both, each, either, meet, only, without
from course.games.hex import BOARD, BOTTOM, MAX_SIZE, TOP, flood, region
from course.games.tables import constant
from course.hex.board.bordered import CELL, POINT, STRIDES
from course.search.monte_carlo.rollouts import RolloutLog

POINTS = 16 * (MAX_SIZE + 2)
INDEXES, EMPTIES = 256, 512  # where those two parts of the scratch array start
PLACES = tuple(3**i for i in range(6))  # each neighbour's place value, in the order of STRIDES


def _blank_rings(size: int) -> Array:
    """Give each point's ring on an empty board, where an edge counts as a row of stones."""
    owners = np.full((MAX_SIZE + 2, 16), MAX)
    owners[1 : size + 1] = MIN
    owners[1 : size + 1, 1 : size + 1] = 0
    return np.dot(PLACES, [np.roll(owners.ravel() + 1, -stride) for stride in STRIDES])


def _replies(defender: int, directions: range) -> Array:
    """For each ring round a new stone, find the step to a point that saves a bridge, or 0."""
    owners = [np.arange(3**6) // place % 3 - 1 for place in PLACES]
    saves = [
        (owners[i] == 0) & (owners[i - 1] == defender) & (owners[(i + 1) % 6] == defender)
        for i in directions
    ]
    return np.select(saves, [STRIDES[i] for i in directions])


BLANK_RINGS = constant([_blank_rings(size) for size in range(MAX_SIZE + 1)], "i4")
# [is Red to move, choice, ring]. Of several replies, choice 0 is the first and 1 is the last.
REPLIES = constant(
    [[_replies(side, order) for order in (range(6), range(5, -1, -1))] for side in (MIN, MAX)], "i1"
)
# [size, point, word]: the set of a point's cell. Those of the border are never read.
SINGLETONS = constant(np.array([only(cell % (2 * BITS)) for cell in range(128)])[CELL])


def _put_stone(scratch: Array, point: int, player: int) -> None:
    """Add a stone to the rings of its neighbours."""
    for i in range(6):
        scratch[unsigned(point - STRIDES[i])] += player * PLACES[i]


def _set_up(board: Hex, scratch: Array) -> int:
    """Lay out the stones, list the empty points, and return how many of those there are."""
    size, left = board.size & 15, 0
    for point in range(POINTS):
        scratch[point] = BLANK_RINGS[size, point]
    # Stones that overlap, or lie off the board, would send later indexes out of range.
    for cell in each(both(board.red, region(size, BOARD))):
        _put_stone(scratch, int(POINT[size, cell & 127]), MAX)
    for cell in each(both(without(board.blue, board.red), region(size, BOARD))):
        _put_stone(scratch, int(POINT[size, cell & 127]), MIN)
    empty = board.empty()
    for row in range(1, size + 1):
        gaps, empty = empty[0] & (1 << size) - 1, back(empty, size)
        # Every point is written, and the next overwrites a taken one. That needs no branch.
        for column in range(MAX_SIZE):
            point = 16 * row + 1 + column
            scratch[unsigned(EMPTIES + left)], scratch[unsigned(INDEXES + point)] = point, left
            left += gaps >> column & 1
    return left


def bridge_playout(board: Hex, last: int, random_state: int, log: RolloutLog) -> int:
    """Play out the position and return the winner. `last` is the latest stone, or -1."""
    scratch, size, player, red = log.scratch, board.size & 15, board.player, board.red
    empty = _set_up(board, scratch)
    point = int(POINT[size, last & 127])
    step = int(REPLIES[int(player == MAX), 0, scratch[point]]) if last >= 0 else 0
    for left in range(empty - 1, -1, -1):
        random_state = product(random_state, 6364136223846793005)
        if step:
            point += step
            i = scratch[unsigned(INDEXES + point)]
        else:
            i = (random_state >> 31) * (left + 1) >> 32
            point = scratch[unsigned(EMPTIES + i)]
        # The ring is read before anything is written, since the next move waits for it.
        ring, moved = scratch[unsigned(point)], scratch[unsigned(EMPTIES + left)]
        # Swap-remove: the list's last point fills the gap.
        scratch[unsigned(EMPTIES + i)], scratch[unsigned(INDEXES + moved)] = moved, i
        step = int(REPLIES[int(player == MIN), random_state >> 30 & 1, unsigned(ring)])
        _put_stone(scratch, point, player)
        if player == MAX:
            at = unsigned(point)
            red = either(red, (int(SINGLETONS[size, at, 0]), int(SINGLETONS[size, at, 1])))
        player = -player
    if log.wanted:
        log.add_cells(MAX, both(board.empty(), red))
        log.add_cells(MIN, without(board.empty(), red))
    from_top = flood(size, region(size, TOP), red)
    return MAX if meet(from_top, region(size, BOTTOM)) else MIN
