"""A drawing for each game's board. A shape with `data-move` plays that move when clicked."""

import dataclasses
import functools
import html
import itertools
import json
import math
from collections.abc import Mapping, Sequence

from course.games import (
    MAX,
    MIN,
    Coins,
    Connect4,
    Game2048,
    Gardner,
    Hex,
    Kuhn,
    Leduc,
    Position,
    TicTacToe,
)
from course.games.connect4 import COLUMNS, ROWS
from course.games.dice import Pig
from course.games.interface import Move, move_name
from course.hex.knowledge.findings import Connection
from course.views.palette import (
    BLUE,
    CARD,
    GREY,
    INK,
    ORANGE,
    PALE,
    PLAYER,
    RED,
    YELLOW,
)
from course.views.svg import Picture, drawing, joined, label, number, tag, verbatim

ALL_MOVES: dict[type, Sequence[Move]] = {
    Pig: range(2),
    Game2048: range(4),
    Kuhn: range(3),
    Leduc: range(3),
}
MOST_COINS = 60
TITLE = 24  # pixels


@dataclasses.dataclass(frozen=True)
class Marks:
    """The annotations that are drawn on top of a position. `board` explains each."""

    clickable: frozenset[Move]
    notes: Mapping[Move, object]
    last: Move | None
    title: str
    heat: Mapping[int, float]
    viewer: int | None
    connections: Sequence[Connection]

    def button(self, position: Position, move: int, *shapes: str) -> str:
        """Group the shapes as a button that plays `move`, if that move is clickable."""
        if move not in self.clickable:
            return "".join(shapes)
        name = move_name(position, move)
        return tag("g", *shapes, data_move=move, role="button", tabindex=0, aria_label=name)

    def note(self, move: int, x: float, y: float, size: float) -> str:
        return label(x, y, number(self.notes[move]), size) if move in self.notes else ""

    def card(self, position: Position, width: float, height: float, shapes: list[str]) -> Picture:
        """Finish a board: put its shapes on a card, with any title and a description in text."""
        notes = (
            f"{move_name(position, move)}: {number(note)}" for move, note in self.notes.items()
        )
        words = "\n".join([str(position), *notes])
        if not self.title:
            return drawing(width, height, shapes, words)
        wide = max(width, 7.5 * len(self.title) + 12)
        below = tag("g", *shapes, transform=f"translate({(wide - width) / 2:g} {TITLE})")
        heading = label(wide / 2, 16, self.title, 13)
        return drawing(wide, height + TITLE, [heading, below], f"{self.title}\n{words}")


def board(
    position: Position,
    notes: Mapping[Move, object] | None = None,
    *,
    heat: Mapping[int, float] | None = None,
    title: str = "",
    last: Move | None = None,
    clickable: bool = False,
    viewer: int | None = None,
    connections: Sequence[Connection] = (),
) -> Picture:
    """Draw a position, with `notes[move]` written on each move and a dot on the `last` one.

    On a Hex board, `heat` shades cells from the lowest of its values to the highest, and each of
    the `connections` is a line over its tinted carrier. At poker, a `viewer` (MAX or MIN) sees only
    his or her own card.
    """
    moves = position.moves() if clickable and position.player and not position.is_over() else ()
    marks = Marks(frozenset(moves), notes or {}, last, title, heat or {}, viewer, connections)
    return draw_board(position, marks)


def side_name(position: Position, player: int) -> str:
    """Return the game's own name for MAX or MIN, such as "Red"."""
    names: dict[type, tuple[str, str]] = {
        TicTacToe: ("X", "O"),
        Connect4: ("Red", "Yellow"),
        Hex: ("Red", "Blue"),
        Gardner: ("White", "Black"),
    }
    return names.get(type(position), ("Max", "Min"))[player == MIN]


def _click_payload(position: Position, move: Move) -> str:
    """Write the JSON that a click sends back: a small integer itself, or else the move's name."""
    return json.dumps(
        move if type(move) is int and abs(move) < 2**53 else move_name(position, move)
    )


def move_buttons(position: Position, marks: Marks, verb: str = "") -> Picture:
    """Draw a button for each legal move.

    A game with few moves has all of its buttons always, with the illegal ones disabled, so that a
    second click in the same place cannot land on another move.
    """
    legal_moves = list(position.moves()) if marks.clickable else []
    buttons = (
        tag(
            "button",
            html.escape(verb + move_name(position, move)),
            data_move=_click_payload(position, move) if move in legal_moves else None,
            disabled=None if move in legal_moves else "",
        )
        for move in (ALL_MOVES.get(type(position), legal_moves) if legal_moves else ())
    )
    return Picture(tag("div", *buttons), "")


@functools.singledispatch
def draw_board(position: Position, marks: Marks) -> Picture:
    """Draw a position, by its type. The default is its `str`, and a button for each move."""
    notes = [f"{move_name(position, move)}: {number(note)}" for move, note in marks.notes.items()]
    seen = str(position)
    if marks.viewer and hasattr(position, "information") and not position.is_over():
        seen = str(position.information()) if position.player == marks.viewer else ""
    text = "\n".join(filter(None, [marks.title, seen, *notes]))
    return joined([verbatim(text), move_buttons(position, marks)])


@draw_board.register
def _coins(position: Coins, marks: Marks) -> Picture:
    shown = min(position.coins, MOST_COINS)
    across, down = min(shown, 10), math.ceil(shown / 10)
    width = max(20 + 30 * across, 200)
    left = (width - 30 * across) / 2 + 15
    shapes = [
        tag(
            "circle", cx=left + 30 * (i % 10), cy=25 + 30 * (i // 10), r=12, fill=ORANGE, stroke=INK
        )
        for i in range(shown)
    ]
    lines = [str(position)]
    lines += [f"take {move}: {number(note)}" for move, note in marks.notes.items()]
    shapes += [label(width / 2, 24 + 30 * down + 18 * i, line, 13) for i, line in enumerate(lines)]
    card = marks.card(position, width, 22 + 30 * down + 18 * len(lines), shapes)
    return joined([card, move_buttons(position, marks, "Take ")])


@draw_board.register
def _tictactoe(position: TicTacToe, marks: Marks) -> Picture:
    shapes = []
    for cell in range(1, 10):
        left, top = 8 + 48 * ((cell - 1) % 3), 8 + 48 * ((cell - 1) // 3)
        x, y, owner = left + 23, top + 23, position.owner(cell)
        pen = {"stroke": PLAYER.get(owner), "stroke_width": 4, "fill": "none"}
        fill = YELLOW if cell == marks.last else PALE
        square = tag("rect", x=left, y=top, width=46, height=46, rx=4, fill=fill)
        if owner == MAX:
            mark = tag("path", d=f"M{x - 12} {y - 12}l24 24m0 -24l-24 24", **pen)
        elif owner == MIN:
            mark = tag("circle", cx=x, cy=y, r=13, **pen)
        else:
            mark = label(left + 7, top + 8, cell, 10, GREY) + marks.note(cell, x, y + 2, 15)
        shapes.append(marks.button(position, cell, square, mark))
    return marks.card(position, 158, 158, shapes)


@draw_board.register
def _connect4(position: Connect4, marks: Marks) -> Picture:
    size, top = 38, 30 if marks.notes else 8
    colours = {MAX: RED, MIN: YELLOW, 0: CARD}
    shapes = [
        tag(
            "rect",
            x=6,
            y=top - 2,
            width=size * COLUMNS + 4,
            height=size * ROWS + 4,
            rx=6,
            fill=BLUE,
        )
    ]
    for column in range(1, COLUMNS + 1):
        x = 8 + size * (column - 0.5)
        owners = [position.owner(column, row) for row in range(1, ROWS + 1)]
        parts = [tag("rect", x=x - size / 2, y=top, width=size, height=size * ROWS, fill=BLUE)]
        parts += [
            tag("circle", cx=x, cy=top + size * (ROWS - row - 0.5), r=15, fill=colours[owner])
            for row, owner in enumerate(owners)
        ]
        if column == marks.last:
            parts.append(
                tag("circle", cx=x, cy=top + size * (owners.count(0) + 0.5), r=4, fill=INK)
            )
        shapes.append(marks.button(position, column, *parts))
        shapes += [
            label(x, top + size * ROWS + 14, column, 12, GREY),
            marks.note(column, x, 16, 12),
        ]
    return marks.card(position, 16 + size * COLUMNS, top + size * ROWS + 28, shapes)


@draw_board.register
def _game2048(position: Game2048, marks: Marks) -> Picture:
    shapes = []
    for row, column in itertools.product(range(4), repeat=2):
        x, y, rank = 8 + 58 * column, 8 + 58 * row, position.rank(4 * row + column)
        fill, strength = (BLUE, min(rank / 11, 1.0)) if rank else (PALE, 1)
        shapes.append(
            tag("rect", x=x, y=y, width=54, height=54, rx=5, fill=fill, fill_opacity=strength)
        )
        if rank:
            shapes.append(
                label(x + 27, y + 27, 2**rank, 16, CARD if rank > 6 else INK, font_weight="bold")
            )
    notes = [f"{position.name(move)}: {number(note)}" for move, note in marks.notes.items()]
    shapes += [label(122, 252 + 18 * i, note, 13) for i, note in enumerate(notes)]
    card = marks.card(position, 244, 244 + 19 * len(notes), shapes)
    return joined([card, move_buttons(position, marks)])
