"""A position's moves, written into an array without allocating anything."""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from course.compiling import Array, compiled
from course.errors import CourseError
from course.games.interface import MAX_MOVES, MOVE_LIMIT
from course.search.rehearsal import NO_MOVES

BAD_MOVES = f"a position may have {MAX_MOVES:,} moves, each smaller than {MOVE_LIMIT:,}"


class MoveList(NamedTuple):
    slots: Array
    length: int = 0  # a field, so that it stays in a register

    def plus(self, move: int) -> "MoveList":
        if self.length == MAX_MOVES or not -MOVE_LIMIT <= move < MOVE_LIMIT:
            raise CourseError(BAD_MOVES)
        self.slots[np.uint64(self.length)] = move
        return MoveList(self.slots, self.length + 1)


def move_list() -> MoveList:
    return MoveList(np.empty(MAX_MOVES, np.int64))


def _add_moves(position: Any, moves: Any) -> Any:
    for move in position.moves():
        moves = moves.plus(move)
    return moves


@overload(_add_moves, strict=False, jit_options={"forceinline": True})
def _pour_if_generator(position: Any, moves: Any) -> Any:
    pour = position.pourers.get("moves")
    return _add_moves if pour is None else lambda position, moves: pour((position, moves))


@compiled
def list_moves(position: Any, moves: MoveList) -> int:
    """Write the legal moves into `moves.slots` and say how many there are."""
    length = _add_moves(position, moves._replace(length=0)).length
    if length == 0:
        raise CourseError(NO_MOVES)
    return length
