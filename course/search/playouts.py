"""Random play to the end of a game, which every Monte Carlo search is built on."""

import random
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from course.compiling import Array, compiled, product
from course.errors import CourseError
from course.games.interface import MAX_PLIES, MOVE_LIMIT, Position, stakes
from course.search.move_lists import MoveList, list_moves, move_list
from course.search.rehearsal import METHODS, rehearse

SCRATCH = 1024
MAX_PLAYOUT = 100 * MAX_PLIES
ENDLESS = f"a random game went on for more than {MAX_PLAYOUT:,} moves; does the game always end?"
BAD_RESULT = (
    "result() was NaN, or too large: rollouts need to know its range; keep it between -1 and 1, "
    "or if it can reach 50, say, add the line `stakes = 50` to the game's class"
)


class Playouts(NamedTuple):
    """One worker's scratch space. A game's own `playout(log)` is handed this as its log."""

    moves: MoveList
    stamps: Array  # [player, move]: the last simulation in which the player made the move
    scratch: Array  # for a playout to use as it likes
    wanted: bool  # does anyone read the stamps?
    stakes: float
    simulation: int = 0

    def add(self, player: int, move: int) -> None:
        self.stamps[max(player, 0), move & 2 * MOVE_LIMIT - 1] = self.simulation

    def has(self, player: int, move: int) -> bool:
        return self.stamps[max(player, 0), move & 2 * MOVE_LIMIT - 1] == self.simulation


def prepare(position: Position, amaf: bool = False) -> Playouts:
    """Check a position that a Monte Carlo search is to start from, and make its scratch space."""
    rehearse(position)
    if position.is_over():
        raise CourseError("the game is over, so there is no move to choose")
    stamps = np.zeros((2, 2 * MOVE_LIMIT if amaf else 0), np.int64)
    return Playouts(move_list(), stamps, np.zeros(SCRATCH, np.int32), amaf, stakes(position))


@compiled
def seed_kernel(seed: int) -> None:
    """Compiled code has generators of its own, for each thread."""
    random.seed(seed)
    np.random.seed(seed ^ 0xFFFFFFFF)


@compiled
def new_dice() -> int:
    return np.int64(random.getrandbits(63)) | 1  # type: ignore[return-value]


@compiled
def random_move(position: Any, moves: MoveList, dice: int) -> tuple[int, int]:
    """A move, and the next state of a multiplicative generator: far quicker than `random`'s."""
    dice = product(dice, 6364136223846793005)
    fraction = dice >> 31  # only its high bits are good
    return moves.slots[np.uint64(fraction * list_moves(position, moves) >> 32)], dice


def _random_playout(position: Any, log: Any) -> Any:
    dice = new_dice()
    for _ in range(MAX_PLAYOUT):
        move, dice = random_move(position, log.moves, dice)
        if log.wanted:
            log.add(position.player, move)
        position = position.play(move)
        if position.is_over():
            return position.result()
    raise CourseError(ENDLESS)


@overload(_random_playout, strict=False, jit_options={"forceinline": True})
def _own_playout_if_any(position: Any, log: Any) -> Any:
    # A subclass that changes the rules must not inherit a playout written for the old ones.
    for cls in position.instance_class.__mro__:
        if "playout" in vars(cls):
            return lambda position, log: position.playout(log)
        if vars(cls).keys() & METHODS:
            break
    return _random_playout


@compiled
def roll_out(position: Any, log: Playouts) -> float:
    """Max's share of a win, from 0 to 1, after random play from `position`."""
    result = position.result() if position.is_over() else _random_playout(position, log)
    if not abs(result) <= log.stakes:
        raise CourseError(BAD_RESULT)
    return 0.5 + 0.5 * result / log.stakes


@compiled
def share(player: int, max_share: float) -> float:
    return max_share if player > 0 else 1 - max_share
