"""Minimax."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple, Self

from course.exercises.cases import best_moves, small_games, true_value, turns
from course.exercises.checker import Wrong, call, close, named, perform
from course.exercises.comparing import expect_number, expect_set, expect_truth, written
from course.games import MAX, MIN, Position, game_tree
from course.games.checks import METHODS, check_interface
from course.views import draw_tree
from course.views.svg import number


def exercise_1(answer: Any) -> str:
    tree = game_tree([[[4, 8], [6, -1]], [[2, 3], [7, 10]], [[-3, 5], [9, 0]]], MIN)
    worth, move = named(answer, "value", "move")
    if not close(worth, true_value(tree)):
        raise Wrong(
            f"The value is not {number(worth)}. Circles take the minimum, squares the maximum."
        )
    if move not in best_moves(tree):
        raise Wrong(
            f"The value is right, but move {move!r} does not lead to it. "
            "Moves are numbers that count from 0."
        )
    return "Max could get 4, 7 or 0 in the three branches, and Min picks the least."


def exercise_2(answer: Any) -> str:
    for position in small_games():
        if not position.is_over():
            picture = partial(draw_tree, position, true_value, depth=5)
            found, claim = call(answer, position, case=picture), turns(position)
            expect_set(found, best_moves(position), f"{claim}The best moves are", picture)
    return "It finds every best move, for both players."


class Doubles(NamedTuple):
    """The coin game, but whoever takes two coins moves again."""

    coins: int
    player: int = MAX
    taker: int = 0

    def moves(self) -> range:
        return range(1, min(self.coins, 3) + 1)

    def play(self, move: int) -> Self:
        player = self.player if move == 2 else -self.player
        return self._replace(coins=self.coins - move, player=player, taker=self.player)

    def is_over(self) -> bool:
        return self.coins == 0

    def result(self) -> int:
        return self.taker


def exercise_3(answer: Any) -> str:
    coins: list[Position]
    coins = [Doubles(count, player) for count in range(1, 11) for player in (MAX, MIN)]
    for position in (*coins, *small_games()):
        rules = turns(position)
        if isinstance(position, Doubles):
            rules = f"Coins: {position.coins}. Whoever takes two coins moves again. "
        picture = partial(draw_tree, position, true_value, depth=3)
        expect_number(
            call(answer, position, case=picture),
            position.player * true_value(position),
            f"{rules}The picture shows values for Max. The value for the player to move is",
            picture,
        )
    return "It is right whether or not the turn changes."


def _wythoff_moves(left: int, right: int) -> Iterator[int]:
    yield from range(1, right + 1)
    yield from range(10, 10 * left + 1, 10)
    yield from range(11, 11 * min(left, right) + 1, 11)


def _expect_piles(position: Any, name: str, left: int, right: int, player: int) -> None:
    """Judge a position by what it does, so that it may be of any kind of class."""
    if not all(hasattr(position, member) for member in ("player", *METHODS)):
        raise Wrong(f"{name} should be a position, but it is {written(position)}.")
    expect_number(position.player, player, f"{name}.player should be")
    is_over = left == right == 0
    expect_truth(call(position.is_over, on=name), is_over, f"{name}.is_over() should be")
    if is_over:
        expect_number(call(position.result, on=name), -player, f"{name}.result() should be")
    else:
        claim = f"With piles of {left} and {right}, {name}.moves() should be"
        expect_set(call(position.moves, on=name), list(_wythoff_moves(left, right)), claim)


def exercise_4(answer: Any) -> str:
    piles = sorted(product(range(10), repeat=2), key=sum)
    for (left, right), player in product(piles, (MAX, MIN)):
        name = f"Wythoff({left}, {right}, {player})"
        position = perform(answer, left, right, player, on=name)
        _expect_piles(position, name, left, right, player)
        for move in _wythoff_moves(left, right):
            played = f"{name}.play({move})"
            child = call(position.play, move, on=played)
            _expect_piles(child, played, left - move // 10, right - move % 10, -player)
            if child is position:
                raise Wrong(f"{played} should return a new position, and leave the old one alone.")
    position = perform(answer, 3, 5, on="Wythoff(3, 5)")
    _expect_piles(position, "Wythoff(3, 5)", 3, 5, MAX)
    perform(check_interface, position, on="a few moves")
    return "The rules are right for all piles up to nine. Now find the lost piles."
