"""Positions from games, each with the policy and the value that a network should learn for it."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from course.compiling import Array, compiled
from course.games import Hex
from course.games.hex import MAX_SIZE

CELLS = MAX_SIZE**2


class Examples(NamedTuple):
    """A row for each position. The rows of a game are together and in order."""

    boards: Array  # size, two words of red, two of blue, the player to move, the last move or -1
    policies: Array  # a chance for each cell; all zero where there is nothing to learn
    values: Array  # for the player to move
    start: Hex = Hex()

    @classmethod
    def blank(cls, rows: int) -> Self:
        return cls(
            np.zeros((rows, 7), np.int64),
            np.zeros((rows, CELLS), np.float32),
            np.zeros(rows, np.float32),
        )

    @classmethod
    def joined(cls, parts: Iterable["Examples"]) -> Self:
        return cls(*map(np.concatenate, zip(*(part[:3] for part in parts), strict=True)))

    def rows(self, which: slice | Array) -> Self:
        return self._replace(
            boards=self.boards[which], policies=self.policies[which], values=self.values[which]
        )

    def position(self, row: int) -> Hex:
        size, *words, player, _ = self.boards[row].tolist()
        return Hex(size, tuple(words[:2]), tuple(words[2:]), player)

    def decisions(self) -> list[tuple[Hex, int, int]]:
        """Each position that has a policy, with the move before it and the policy's favourite."""
        rows = np.flatnonzero(self.policies.any(axis=1))
        return [
            (self.position(row), int(self.boards[row, -1]), int(self.policies[row].argmax()))
            for row in rows
        ]

    def __repr__(self) -> str:
        return f"Examples(positions={len(self.values):_})"


@compiled
def position_at(examples: Examples, row: int) -> Hex:
    size, red_low, red_high, blue_low, blue_high, player, _ = examples.boards[row]
    return examples.start._replace(
        size=size, red=(red_low, red_high), blue=(blue_low, blue_high), player=player
    )


@compiled
def note_position(examples: Examples, row: int, position: Hex, last: int) -> None:
    for i, number in enumerate(
        (position.size, *position.red, *position.blue, position.player, last)
    ):
        examples.boards[row, i] = number
