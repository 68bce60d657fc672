"""Rollouts: random play to the end of a game, which every Monte Carlo search is built on."""

import random
from typing import Any, NamedTuple, Self, TypeGuard

import numpy as np

from course.compiling import (
    Array,
    compiled,
    has_method,
    integer,
    move_number,
    product,
    static,
    unsigned,
)
from course.games.cellsets import BITS, Cells, each, only
from course.games.checks import METHODS, is_shipped
from course.games.interface import CHANCE, MAX_PLIES, MOVE_LIMIT, Move, Position, has_chance, stakes
from course.search.chance import random_outcome
from course.search.move_lists import MoveList, list_moves, move_list, result_of, successor
from course.search.validation import validate_game
from course.support.errors import CourseError

SCRATCH = 1024
MAX_PLAYOUT = 100 * MAX_PLIES
ENDLESS = f"a random game went on for more than {MAX_PLAYOUT:,} moves; does the game always end?"
BAD_RESULT = (
    "result() was NaN, or too large for the game's `stakes`, which is 1 unless the game says; if a "
    "result can reach 50, say, add the line `stakes = 50` to the game's class"
)


class RolloutLog(NamedTuple):
    """One thread's scratch space, and the moves of its current simulation.

    A game's own `playout(log)` is handed this.
    """

    moves: MoveList
    played: Array  # (3, 2 * MOVE_LIMIT) by player + 1 and move: the last simulation with it
    scratch: Array  # SCRATCH integers or more for a playout to use; the search overwrites them
    wanted: bool  # true if the selection rule reads AMAF counts
    stakes: float
    simulation: int = 0

    def add(self, player: int, move: Move) -> None:
        """Note that the player has made this move in the current simulation."""
        number = move_number(move) & 2 * MOVE_LIMIT - 1
        self.played[player + 1, number] = self.simulation

    def add_cells(self, player: int, cells: Cells) -> None:
        """Note each cell of a set as one of the player's moves."""
        for cell in each(cells):
            self.add(player, cell)

    def has(self, player: int, move: Move) -> bool:
        """Tell whether the player has made this move in the current simulation."""
        number = move_number(move) & 2 * MOVE_LIMIT - 1
        return self.played[player + 1, number] == self.simulation

    def cleared(self) -> Self:
        """Give the log for the next simulation."""
        return self._replace(simulation=self.simulation + 1)


class CellLog(RolloutLog):
    """The log of a shipped game that says `moves_are_cells`. Each row of `played` is a bitboard.

    A playout can then report all its moves at once, and AMAF can test them in vector lanes.
    """

    __slots__ = ()

    def add(self, player: int, move: Move) -> None:
        self.add_cells(player, only(move))

    def add_cells(self, player: int, cells: Cells) -> None:
        self.played[player + 1, 0] |= cells[0]
        self.played[player + 1, 1] |= cells[1]

    def has(self, player: int, move: Move) -> bool:
        low, high = self.played[player + 1, 0], self.played[player + 1, 1]
        word, bit = (low, move) if move < BITS else (high, move - BITS)
        return word >> bit & 1 == 1

    def cleared(self) -> Self:
        for row in range(3):
            self.played[row, 0] = self.played[row, 1] = 0
        return self


def prepare_rollouts(position: Position, amaf: bool = False) -> RolloutLog:
    """Check a position that a Monte Carlo search is to start from, and make its scratch space."""
    validate_game(position, chance=True)
    if position.is_over():
        raise CourseError("the game is over, so there is no move to choose")
    size = 2 * MOVE_LIMIT if has_chance(position) else SCRATCH  # a slot for each outcome's number
    # A learner's arithmetic is compiled only on 64 bits.
    scratch = np.zeros(size, np.int32 if is_shipped(position) else np.int64)
    if is_shipped(position) and getattr(position, "moves_are_cells", False):
        return CellLog(move_list(), np.zeros((3, 2), np.int64), scratch, amaf, stakes(position))
    played = np.zeros((3, 2 * MOVE_LIMIT if amaf else 0), np.int64)
    return RolloutLog(move_list(), played, scratch, amaf, stakes(position))


@compiled
def new_random_state() -> int:
    return integer(random.getrandbits(63)) | 1


@compiled
def random_move(position: Position, moves: MoveList, random_state: int) -> tuple[Move, int]:
    """Draw a move, and return it with the next state of a fast multiplicative generator."""
    if has_method(position, "outcomes") and position.player == CHANCE:
        return random_outcome(position), random_state
    random_state = product(random_state, 6364136223846793005)
    fraction = random_state >> 31  # only its high bits are good
    return moves.slots[unsigned(fraction * list_moves(position, moves) >> 32)], random_state


@static
def _has_own_playout(position: Any) -> TypeGuard[Any]:
    """Tell whether a game has a `playout` that no subclass has outdated by changing the rules."""
    for cls in (position if isinstance(position, type) else type(position)).__mro__:
        if "playout" in vars(cls) or not vars(cls).keys().isdisjoint((*METHODS, "outcomes")):
            return "playout" in vars(cls)
    return False


@compiled
def _random_playout(position: Position, log: RolloutLog) -> float:
    if _has_own_playout(position):
        return position.playout(log)
    random_state, here = new_random_state(), position
    for _ in range(MAX_PLAYOUT):
        move, random_state = random_move(here, log.moves, random_state)
        if log.wanted:
            log.add(here.player, move)
        here = successor(here, move)
        if here.is_over():
            return result_of(here)
    raise CourseError(ENDLESS)


@compiled
def roll_out(position: Position, log: RolloutLog) -> float:
    """Play at random from `position`, and return Max's share of a win, from 0 to 1."""
    result = position.result() if position.is_over() else _random_playout(position, log)
    if not abs(result) <= log.stakes:
        raise CourseError(BAD_RESULT)
    return 0.5 + 0.5 * result / log.stakes


@compiled
def share(player: int, max_share: float) -> float:
    """Turn Max's share of a win into that of `player`. Chance keeps count for Max."""
    return max_share if player >= 0 else 1 - max_share
