"""Connect Four. The columns are 1 to 7, and Red is Max."""

from collections.abc import Iterator
from typing import NamedTuple, Self

from course.errors import CourseError
from course.games.interface import MAX, guarded

COLUMNS, ROWS = 7, 6
STRIDE = ROWS + 1  # an empty bit tops each column, so that no line wraps into the next
BOTTOM = sum(1 << STRIDE * column for column in range(COLUMNS))
FULL = BOTTOM * ((1 << ROWS) - 1)


def bit(column: int, row: int) -> int:
    """Columns count from 1 at the left, rows from 1 at the bottom."""
    return 1 << STRIDE * (column - 1) + row - 1


def _fours(discs: int, step: int) -> int:
    pairs = discs & discs >> step
    return pairs & pairs >> 2 * step


def has_four(discs: int) -> bool:
    straight = _fours(discs, 1) | _fours(discs, STRIDE)
    return straight | _fours(discs, STRIDE - 1) | _fours(discs, STRIDE + 1) != 0


@guarded
class Connect4(NamedTuple):
    """Two bitboards: all the discs, and those of the player who has just moved."""

    discs: int = 0
    last: int = 0
    player: int = MAX

    def moves(self) -> Iterator[int]:
        for column in range(1, COLUMNS + 1):
            if not self.discs & bit(column, ROWS):
                yield column

    def play(self, move: int) -> Self:
        discs = self.discs | self.discs + bit(move, 1)  # the carry lands on the first gap
        return self._replace(discs=discs, last=discs ^ self.last, player=-self.player)

    def is_over(self) -> bool:
        return has_four(self.last) or self.discs == FULL

    def result(self) -> int:
        return -self.player if has_four(self.last) else 0

    def owner(self, column: int, row: int) -> int:
        """MAX or MIN for a disc, 0 for a gap. Row 1 is the bottom."""
        if not self.discs & bit(column, row):
            return 0
        return -self.player if self.last & bit(column, row) else self.player

    @property
    def one_digit_moves(self) -> bool:
        return True

    def __str__(self) -> str:
        return "\n".join(
            " ".join(".RY"[self.owner(column, row)] for column in range(1, COLUMNS + 1))
            for row in range(ROWS, 0, -1)
        )

    def _checked(self) -> Self:
        if not all(isinstance(field, int) for field in self) or (
            self.discs & (self.discs + BOTTOM | ~FULL)
            or self.last & ~self.discs
            or self.last.bit_count() != (self.discs.bit_count() + 1) // 2
        ):
            raise CourseError("that is no board; to set one up, use after(Connect4(), '4455')")
        return self
