"""Hex as the engine searches it: the same game, with move ordering, priors and playouts."""

import random
from collections.abc import Iterator
from typing import NamedTuple, Self

from course.games import MAX, MIN, Hex
from course.games.cellsets import NONE, Cells, both, cell_set, count, each, meet, only, without
from course.games.hex import MAX_SIZE
from course.games.tables import constant
from course.hex.geometry import STEPS, from_centre, neighbours
from course.hex.knowledge.bridge_playouts import bridge_playout
from course.search.monte_carlo.rollouts import RolloutLog

SIZES, CELLS = range(1, MAX_SIZE + 1), range(MAX_SIZE**2)
# These three tables are indexed by size - 1, and then by rank or by cell.
CENTRE_FIRST = constant(
    [sorted(CELLS, key=lambda cell: (cell >= size**2, from_centre(size, cell))) for size in SIZES]
)
REMOTENESS = constant([[from_centre(size, cell) / size for cell in CELLS] for size in SIZES], "f8")
# The extra entry is that of cell -1: no stone has been played, so nothing is beside it.
AROUND = constant([[*(cell_set(neighbours(size, c)) for c in CELLS), NONE] for size in SIZES])

# A new move starts with this many virtual AMAF games. The share that it has won falls from CENTRAL
# towards REMOTE with its distance from the centre, and a reply to the last stone gets a bonus.
PRIOR_GAMES = 20
CENTRAL, REMOTE, BESIDE_LAST, SAVES_BRIDGE = 0.55, 0.35, 0.05, 0.4


def colour_at(board: Hex, row: int, column: int) -> int:
    """Return the owner of a cell. Off the board, an edge counts as a stone of its player."""
    if not 0 <= row < board.size:
        return MAX
    return board.owner(row * board.size + column) if 0 <= column < board.size else MIN


class Informed(NamedTuple):
    """A Hex position with the hooks through which MCTS uses the engine's knowledge."""

    board: Hex
    last: int = -1  # the latest stone, if it is known
    shortlist: Cells = NONE  # if it has any cells, the next move is one of them
    bridges: bool = True
    patterns: bool = True

    @property
    def moves_are_cells(self) -> bool:
        return True

    @property
    def player(self) -> int:
        return self.board.player

    def moves(self) -> Iterator[int]:
        """With `patterns`, those beside the last stone come first, and then the central ones."""
        size = self.board.size
        cells = self.board.empty() if self.shortlist == NONE else self.shortlist
        if self.patterns:
            for part in (both(cells, self.beside_last()), without(cells, self.beside_last())):
                left, i = count(part), 0
                while left:
                    cell, i = int(CENTRE_FIRST[size - 1, i]), i + 1
                    if meet(part, only(cell)):
                        left -= 1
                        yield cell
        else:
            for cell in each(cells):
                yield cell

    def play(self, move: int) -> Self:
        return self._replace(board=self.board.play(move), last=move, shortlist=NONE)

    def is_over(self) -> bool:
        return self.board.is_over()

    def result(self) -> int:
        return self.board.result()

    def beside_last(self) -> Cells:
        size = self.board.size
        return int(AROUND[size - 1, self.last, 0]), int(AROUND[size - 1, self.last, 1])

    def direction(self, cell: int) -> int:
        """Return the index of the step in STEPS from the last stone to `cell`, or -1."""
        size = self.board.size
        if meet(self.beside_last(), only(cell)):
            step = cell // size - self.last // size, cell % size - self.last % size
            for i in range(6):
                if STEPS[i] == step:
                    return i
        return -1

    def prior(self, move: int) -> tuple[float, float]:
        """Return the virtual AMAF wins and games that a move starts with."""
        if not self.patterns:
            return 0.0, 0.0
        size, i = self.board.size, self.direction(move)
        share = CENTRAL - (CENTRAL - REMOTE) * REMOTENESS[size - 1, move]
        if i >= 0:
            row, column = divmod(self.last, size)
            a, b = STEPS[(i + 5) % 6], STEPS[(i + 1) % 6]
            ends = colour_at(self.board, row + a[0], column + a[1])
            ends += colour_at(self.board, row + b[0], column + b[1])
            share += SAVES_BRIDGE if ends == 2 * self.player else BESIDE_LAST
        return share * PRIOR_GAMES, float(PRIOR_GAMES)

    def playout(self, log: RolloutLog) -> int:
        if self.bridges:
            return bridge_playout(self.board, self.last, 2 * int(random.getrandbits(62)) + 1, log)
        return self.board.playout(log)
