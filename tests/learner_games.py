"""Games and rules as learners write them: with no thought for the compiler."""

import math
import random
from typing import NamedTuple

import numpy as np

from course.games import MAX, MIN


class Nim(NamedTuple):
    """Tuples rebuilt by slicing, a list comprehension, and a move that packs two numbers."""

    heaps: tuple = (2, 3, 4)
    player: int = MAX

    def moves(self):
        return [10 * i + n for i, heap in enumerate(self.heaps) for n in range(1, heap + 1)]

    def play(self, move):
        i, n = divmod(move, 10)
        return Nim((*self.heaps[:i], self.heaps[i] - n, *self.heaps[i + 1 :]), -self.player)

    def is_over(self):
        return not any(self.heaps)

    def result(self):
        return -self.player


LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class TextBoard(NamedTuple):
    """A string for a board, a property for the player, and a helper method."""

    board: str = "." * 9

    @property
    def player(self):
        return MAX if self.board.count("X") == self.board.count("O") else MIN

    def moves(self):
        return (i for i in range(9) if self.board[i] == ".")

    def play(self, move):
        mark = "X" if self.player == MAX else "O"
        return TextBoard(board=self.board[:move] + mark + self.board[move + 1 :])

    def has_won(self, mark):
        return any(all(self.board[i] == mark for i in line) for line in LINES)

    def is_over(self):
        return self.has_won("X") or self.has_won(mark="O") or "." not in self.board

    def result(self):
        if self.has_won("X"):
            return 1
        return -1 if self.has_won("O") else 0


class Row(NamedTuple):
    """Take from either end of a row of coins; an even coin earns another turn."""

    coins: tuple = (3, 8, 1, 6, 5, 2, 7)
    left: int = 0
    right: int = 6
    lead: int = 0
    player: int = MAX
    again: int = 0  # drifts to True and False

    stakes = 32

    def moves(self):
        yield 0
        if self.left == self.right:
            return
        yield 1

    def play(self, move):
        coin = self.coins[self.right if move else self.left]
        moved = self._replace(right=self.right - 1) if move else self._replace(left=self.left + 1)
        again = coin % 2 == 0
        player = self.player if again else -self.player
        return moved._replace(lead=self.lead + self.player * coin, player=player, again=again)

    def is_over(self):
        return self.left > self.right

    def result(self):
        return self.lead


class Chomp(NamedTuple):
    """An array for a board, and a generator that holds it."""

    bar: np.ndarray
    player: int = MAX

    def moves(self):
        rows, columns = self.bar.shape
        for row in range(rows):
            for column in range(columns):
                if self.bar[row, column]:
                    yield row * columns + column

    def play(self, move):
        row, column = divmod(move, self.bar.shape[1])
        bar = self.bar.copy()
        bar[row:, column:] = 0
        return Chomp(bar, -self.player)

    def is_over(self):
        return self.bar.sum() == 0

    def result(self):
        return self.player


class Kayles(NamedTuple):
    """A list made from a tuple and back, a constructor default, and `all` inside a generator."""

    pins: tuple = (1,) * 7
    player: int = MAX

    def moves(self):
        for width in (1, 2):
            for start in range(len(self.pins) - width + 1):
                if all(self.pins[i] for i in range(start, start + width)):
                    yield 10 * width + start

    def play(self, move):
        pins = list(self.pins)
        for i in range(move // 10):
            pins[move % 10 + i] = 0
        return Kayles(tuple(pins), MIN) if self.player == MAX else Kayles(tuple(pins))

    def is_over(self):
        return sum(self.pins) == 0

    def result(self):
        return MAX if self.player == MIN else MIN


GAMES = [Nim(), TextBoard("X...O...."), Row(), Chomp(np.ones((3, 3), int)), Kayles()]


class Greedy(NamedTuple):
    """A rule with no fields."""

    def score(self, arm):
        return arm.wins / arm.visits if arm.visits else math.inf


class Noisy(NamedTuple):
    spread: float = 1

    def mean(self, arm):
        return (arm.wins + 1) / (arm.visits + 2)

    def score(self, arm):
        return self.mean(arm) + random.gauss(0, self.spread) / (1 + arm.visits) ** 0.5
