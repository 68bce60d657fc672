"""The network's input features: 20 planes, always as if Red were to move.

For Blue the board is transposed. Planes 0 and 1 mark the board and the empty cells. Then come nine
for the player to move and nine for the opponent: the side's stones, and four planes for each of the
distance and the two-distance. Those four fall off with the length of the side's best path, with how
much longer the best path through the cell is, and with the cell's distance from each edge.

    padded grid    the rows laid end to end, with one blank between rows and a MARGIN at each end,
                   so that every cell's six neighbours are at the same six offsets
    index          a cell's place on the padded grid
    distance       the stones that a side needs to join a cell to one of its edges
    two-distance   the same, if the opponent always blocks the best step
    rotated        1 if the board is shown rotated by 180 degrees, which is a symmetry of Hex

Two-distance is from van Rijswijck, "Computer Hex: Are Bees Better than Fruitflies?" (2000).
"""

from typing import NamedTuple, Self

import numpy as np

from course.compiling import Array, compiled, subroutine
from course.games import MAX, Hex
from course.games.cellsets import NONE, Cells, both, each, either, meet, only, without
from course.games.hex import MAX_SIZE
from course.hex.board.chains import (
    FAR,
    NEAR,
    NODES,
    Chains,
    find_chains,
    read_cells,
    stones_of,
    write_cells,
)

MARGIN = MAX_SIZE + 2
GRID_LENGTH = 2 * MARGIN + MAX_SIZE * (MAX_SIZE + 1)
PLANES = 20
ON_BOARD, EMPTY, FIRST_SIDE, PER_SIDE = 0, 1, 2, 9
UNREACHED = 40  # further than any real distance


class Features(NamedTuple):
    planes: Array  # [index, plane]: the network's input
    grid_index: Array  # [cell]: its index
    chain: Array  # [index]: a number that the stones of one chain share, for pooling
    chains: Chains  # of the side that is being encoded, as are the next two
    adjacent: Array  # [cell, 2]: the set of empty cells that it touches, directly or by a chain
    distance: Array  # [2, cell]: from the NEAR edge and from the FAR one

    @classmethod
    def blank(cls) -> Self:
        shapes = NODES, GRID_LENGTH, (NODES, 2), (2, NODES)
        grid_index, chain, adjacent, distance = (np.zeros(shape, np.int64) for shape in shapes)
        planes = np.zeros((GRID_LENGTH, PLANES), np.float32)
        return cls(planes, grid_index, chain, Chains.blank(), adjacent, distance)


@compiled
def board_end(size: int) -> int:
    """Return the index at which the board ends. A tile of a matrix product may run on past it."""
    return MARGIN + size * (size + 1) - 1


@compiled
def _distances(features: Features, empty: Cells, edge: int, ways: int) -> None:
    """Find distances from `edge` breadth first, or two-distances if `ways` is 2."""
    distance = features.distance[edge - NEAR]
    distance[:] = UNREACHED
    # `once` and `twice` are the cells that touch at least one, and two, of those reached.
    frontier, once, twice, steps = read_cells(features.chains.liberties, edge), NONE, NONE, 1
    while frontier != NONE:
        empty = without(empty, frontier)
        for cell in each(frontier):
            distance[cell] = steps
            twice = either(twice, both(once, read_cells(features.adjacent, cell)))
            once = either(once, read_cells(features.adjacent, cell))
        frontier, steps = both(once if ways == 1 else twice, empty), steps + 1


@compiled
def _encode_side(position: Hex, player: int, rotated: int, features: Features) -> None:
    size, empty, chains = position.size, position.empty(), features.chains
    is_opponent = int(player != position.player)
    first = FIRST_SIDE + PER_SIDE * is_opponent
    owned = find_chains(position, player, chains)
    for cell in each(stones_of(position, player)):
        node = chains.node[cell]
        features.planes[features.grid_index[cell], first] = 1
        features.chain[features.grid_index[cell]] = node if node < NEAR else node + 2 * is_opponent
    for cell in each(empty):
        write_cells(features.adjacent, cell, read_cells(chains.liberties, cell))
    for node in each(owned):
        for cell in each(read_cells(chains.liberties, node)):
            cells = either(read_cells(features.adjacent, cell), read_cells(chains.liberties, node))
            write_cells(features.adjacent, cell, cells)
    for ways in range(1, 3):
        for edge in range(NEAR, FAR + 1):
            _distances(features, empty, edge, ways)
        near, far = features.distance[rotated], features.distance[1 - rotated]
        best = 2 * UNREACHED
        for cell in each(empty):
            best = min(best, near[cell] + far[cell])
        plane = first + 4 * ways - 3
        for cell in range(size * size):
            planes = features.planes[features.grid_index[cell]]
            planes[plane] = 8 / (4 + best)
            if meet(empty, only(cell)):
                planes[plane + 1] = 2 / (2 + near[cell] + far[cell] - best)
                planes[plane + 2], planes[plane + 3] = 2 / (1 + near[cell]), 2 / (1 + far[cell])


@subroutine
def encode(position: Hex, rotated: int, features: Features) -> None:
    """Fill in `features` for the player to move."""
    size, empty = position.size, position.empty()
    features.planes[:] = 0
    for cell in range(size * size):
        row, column = divmod(size * size - 1 - cell if rotated else cell, size)
        if position.player != MAX:
            row, column = column, row
        index = features.grid_index[cell] = MARGIN + row * (size + 1) + column
        features.planes[index, ON_BOARD], features.planes[index, EMPTY] = 1, meet(empty, only(cell))
        features.chain[index] = cell
    for player in (position.player, -position.player):
        _encode_side(position, player, rotated, features)
