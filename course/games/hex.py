"""Hex. Red is Max and joins top to bottom; Blue joins left to right.

Cell `row * size + column`, counted from 0, has a name like "c2": column c, row 2. Under the pie
rule a swap exchanges the players' colours and leaves the stone, so `course.arena.Table`
handles it, and it is not among a position's moves.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, Self

from course.games.cellsets import (
    NONE,
    Cells,
    back,
    both,
    cell_set,
    count,
    each,
    either,
    forward,
    meet,
    only,
    random_subset,
    without,
)
from course.games.interface import MAX, MIN, guarded
from course.games.tables import constant
from course.support.errors import whole

MAX_SIZE = 11
BOARD, TOP, BOTTOM, LEFT, RIGHT = range(5)


def _regions(size: int) -> list[Cells]:
    cells = range(size * size)
    edges = cells[:size], cells[-size:], cells[::size], cells[size - 1 :: size]
    return [cell_set(region) for region in (cells, *edges)]


# [size - 1, region, word]: the set of all cells, and of each edge.
REGIONS = constant([_regions(size) for size in range(1, MAX_SIZE + 1)])


def region(size: int, which: int) -> Cells:
    """Return the cells of the whole BOARD, or of its TOP, BOTTOM, LEFT or RIGHT edge."""
    return int(REGIONS[size - 1, which, 0]), int(REGIONS[size - 1, which, 1])


def spread(size: int, cells: Cells) -> Cells:
    """Dilate a set: add its neighbours, some of which may lie below the board."""
    with_east = either(cells, forward(without(cells, region(size, RIGHT)), 1))
    with_west = either(cells, back(without(cells, region(size, LEFT)), 1))
    other_rows = either(back(with_east, size), forward(with_west, size))
    return either(either(with_east, with_west), other_rows)


def flood(size: int, start: Cells, stones: Cells) -> Cells:
    """Flood-fill: return the `stones` that are connected to those of them in `start`."""
    reached, grown = NONE, both(start, stones)
    while grown != reached:
        reached, grown = grown, both(spread(size, grown), stones)
    return reached


class MoveLog(Protocol):
    """Where a playout reports its moves, if the search wants them for AMAF."""

    @property
    def wanted(self) -> bool: ...

    def add(self, player: int, move: int) -> None: ...

    def add_cells(self, player: int, cells: Cells) -> None: ...


@guarded
class Hex(NamedTuple):
    """A Hex position on `size` by `size` cells, up to 11. `red` and `blue` are bitboards."""

    size: int = MAX_SIZE
    red: Cells = NONE
    blue: Cells = NONE
    player: int = MAX
    winner: int = 0

    @property
    def moves_are_cells(self) -> bool:
        """MCTS can then keep the moves of a simulation as bitboards."""
        return True

    def moves(self) -> Iterator[int]:
        for cell in each(self.empty()):  # noqa: UP028 (Numba has no `yield from`)
            yield cell

    def play(self, move: int) -> Self:
        is_red = self.player == MAX
        stones = either(self.red if is_red else self.blue, only(move))
        group = flood(self.size, only(move), stones)
        near, far = (TOP, BOTTOM) if is_red else (LEFT, RIGHT)
        joins = meet(group, region(self.size, near)) and meet(group, region(self.size, far))
        return self._replace(
            red=stones if is_red else self.red,
            blue=self.blue if is_red else stones,
            player=-self.player,
            winner=self.player if joins else 0,
        )

    def is_over(self) -> bool:
        return self.winner != 0

    def result(self) -> int:
        return self.winner

    def playout(self, log: MoveLog) -> int:
        """Fill the board at random, and only then find the winner: no stone can undo a win."""
        empty = self.empty()
        red = random_subset(empty, (count(empty) + (self.player == MAX)) // 2)
        if log.wanted:
            log.add_cells(MAX, red)
            log.add_cells(MIN, without(empty, red))
        from_top = flood(self.size, region(self.size, TOP), either(self.red, red))
        return MAX if meet(from_top, region(self.size, BOTTOM)) else MIN

    def empty(self) -> Cells:
        """Return the set of cells that have no stone."""
        return without(region(self.size, BOARD), either(self.red, self.blue))

    def owner(self, cell: int) -> int:
        """Return MAX or MIN for a stone, and 0 for an empty cell."""
        cells = only(int(cell))  # a NumPy integer would overflow, and its booleans do not subtract
        return meet(self.red, cells) - meet(self.blue, cells)

    def name(self, cell: int) -> str:
        row, column = divmod(cell, self.size)
        return f"{chr(ord('a') + column)}{row + 1}"

    def __str__(self) -> str:
        marks = [".RB"[self.owner(cell)] for cell in range(self.size**2)]
        rows = (marks[row * self.size :][: self.size] for row in range(self.size))
        return "\n".join(" " * indent + " ".join(row) for indent, row in enumerate(rows))

    def _checked(self) -> Self:
        return self._replace(size=whole("the size of a Hex board", self.size, 1, MAX_SIZE))
