"""Playing against an agent by clicking."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from course.arena import SWAP, Table
from course.games import Position
from course.games.interface import move_name
from course.search.rehearsal import check_interface
from course.tracing import frozen
from course.views.boards import board, side_name
from course.views.explorer import controls_for, settings
from course.views.panel import Panel, control
from course.views.pictures import Picture, joined, paragraph, tag

SEATS = ["first", "second"]


class Game(Panel):
    def __init__(
        self, position: Position, agent: Callable[..., Any], pie: bool, specs: Mapping[str, Any]
    ) -> None:
        super().__init__()
        check_interface(position)
        self.agent, self.arguments = frozen(agent), controls_for(agent, specs)
        self.tables = [Table.start(position, pie)]
        self.turn = 0  # numbers the pictures, so that a click on an old one is ignored
        self.seat = self.on_change(control("you_move", SEATS), self.restart)
        self.swap = self.button("Swap colours", lambda: self.move(SWAP))
        buttons = [self.button("New game", self.restart), self.button("Undo", self.undo)]
        self.screen.on_msg(lambda _, message, __: self.click(**message))
        self.start(self.arguments.values(), [self.seat, *buttons, *[self.swap] * pie])

    @property
    def table(self) -> Table:
        return self.tables[-1]

    def _is_yours(self, table: Table) -> bool:
        return table.seat == self.seat.index and not table.position.is_over()

    def click(self, move: int, turn: int) -> None:
        if turn == self.turn:
            self.attempt(lambda: self.move(move))

    def move(self, move: int | str) -> None:
        if self._is_yours(self.table):
            self.tables.append(self.table.play(move))
        self._reply()

    def restart(self) -> None:
        del self.tables[1:]
        self._reply()

    def undo(self) -> None:
        earlier = [i for i, table in enumerate(self.tables[:-1]) if self._is_yours(table)]
        if earlier:
            del self.tables[earlier[-1] + 1 :]

    def _reply(self) -> None:
        while not (self._is_yours(self.table) or self.table.position.is_over()):
            self.refresh()
            self.tables.append(self.table.ask(partial(self.agent, **settings(self.arguments))))

    def _news(self) -> str:
        table, you = self.table, self.seat.index
        news = f"You are {side_name(table.position, table.colour(you))}. "
        if table.history and (before := self.tables[-2]).seat != you:
            move = table.history[-1]
            did = (
                "swapped" if isinstance(move, str) else f"played {move_name(before.position, move)}"
            )
            news = f"The computer {did}. {news}"
        if table.position.is_over():
            return news + {1: "You win.", 0.5: "It is a draw.", 0: "You lose."}[table.points(you)]
        if not self._is_yours(table):
            return news + "The computer is thinking."
        return news + ("Your move, or swap colours." if table.can_swap else "Your move.")

    def draw(self) -> Picture:
        yours = self._is_yours(self.table)
        self.turn += 1
        self.swap.disabled = not (yours and self.table.can_swap)
        last = next((move for move in self.table.history[::-1] if isinstance(move, int)), None)
        drawn = board(self.table.position, last=last, clickable=yours)
        clickable = Picture(tag("div", drawn.live, data_turn=self.turn), drawn.still)
        return joined([paragraph(self._news()), clickable])


def play(
    position: Position, agent: Callable[..., Any], /, *, pie: bool = False, **controls: Any
) -> Game:
    """Play against `agent(position)`. Its other arguments can have controls, as in `explore`.

    With `pie`, whoever moves second may answer the first move by swapping colours.
    """
    return Game(position, agent, pie, controls)
