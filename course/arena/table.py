"""The state of a refereed game: the position, the moves so far, and who plays which colour."""

import dataclasses
from typing import Any, Self

from course.arena.agent import Agent, Contestant
from course.arena.notation import is_swap
from course.games.checks import checked_play, checked_result
from course.games.interface import (
    CHANCE,
    MAX,
    SWAP,
    Move,
    Position,
    has_chance,
    legal,
    odds,
)
from course.support.errors import CourseError
from course.support.seeds import generator


@dataclasses.dataclass(frozen=True)
class Table:
    """A game in progress, as its referee sees it. Seat 0 makes the first move, and seat 1 answers.

    Under the pie rule, seat 1 may answer that move with SWAP: the board stays as it is, and the two
    exchange colours.
    """

    position: Position
    pie: bool
    first_colour: int  # MAX or MIN: the colour that seat 0 holds now
    history: tuple[Move, ...] = ()  # chance's outcomes too

    @classmethod
    def start(cls, position: Position, pie: bool = False) -> Self:
        """Set up a game. If it starts with chance, those turns are taken at once."""
        if pie and has_chance(position):
            raise CourseError("the pie rule is for games without chance")
        table = cls(position, pie, MAX)._rolled()
        return dataclasses.replace(table, first_colour=table.position.player or MAX)

    def _rolled(self) -> Self:
        """Take any turns of chance's, so that the table always waits for a player."""
        position = self.position
        outcomes: list[Move] = []
        while position.player == CHANCE and not position.is_over():
            chances = odds(position)
            outcomes += generator().choices(list(chances), list(chances.values()))
            position = checked_play(position, outcomes[-1])
        history = (*self.history, *outcomes)
        return dataclasses.replace(self, position=position, history=history)

    def colour(self, seat: int) -> int:
        """Give the side, MAX or MIN, that this seat plays now."""
        return -self.first_colour if seat else self.first_colour

    @property
    def seat(self) -> int:
        """The seat, 0 or 1, that is to move."""
        return int(self.position.player != self.first_colour)

    @property
    def can_swap(self) -> bool:
        """This is true if the seat that is to move may swap colours."""
        is_time = self.pie and len(self.history) == self.seat == 1 and not self.position.is_over()
        return is_time and is_swap(self.position, SWAP)

    def legal(self, move: Any) -> Move:
        """Find the move or the swap that `move` is, or names. It is an error if there is none."""
        if isinstance(move, str) and is_swap(self.position, move.strip().lower()):
            if not self.can_swap:
                raise CourseError("a swap needs the pie rule, and can only answer the first move")
            return SWAP
        return legal(self.position, move)

    def play(self, move: Any) -> Self:
        """Return the table after a move or a swap, and any turns of chance's that follow."""
        move = self.legal(move)
        history = (*self.history, move)
        if is_swap(self.position, move):
            return dataclasses.replace(self, first_colour=-self.first_colour, history=history)
        position = checked_play(self.position, move)
        return dataclasses.replace(self, position=position, history=history)._rolled()

    def ask(self, agent: Agent) -> Self:
        """Play what `agent` chooses."""
        return self.play(self.choice_of(agent))

    def choice_of(self, agent: Agent) -> Move:
        """Ask `agent` what it would play. The answer has not been checked."""
        return Contestant(agent).choose(self)

    def points(self, seat: int) -> float:
        """Score a finished game for a seat: 1 for a win, 1/2 for a draw and 0 for a loss."""
        gain = self.colour(seat) * checked_result(self.position)
        return 1.0 if gain > 0 else 0.0 if gain < 0 else 0.5
