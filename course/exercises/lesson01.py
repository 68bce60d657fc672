"""Nash equilibria."""

import random
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from course.equilibria import MatrixGame, all_equilibria, classic, exploitability
from course.exercises.cases import listed
from course.exercises.checker import Wrong, call, close, named


def small_games() -> Iterator[MatrixGame]:
    yield from map(classic, ["Matching pennies", "Prisoner's dilemma", "Bach or Stravinsky"])
    rng = random.Random(0)
    for height, width in [(2, 2)] * 12 + [(2, 3), (3, 2), (3, 3)] * 4:
        A, B = ([rng.choices(range(-4, 6), k=width) for _ in range(height)] for _ in range(2))
        yield MatrixGame(A, B)


def exercise_1(answer: Any) -> str:
    kicker, keeper = named(answer, "kicker", "keeper")
    if close(kicker, 5 / 9, 0.01) and close(keeper, 2 / 3, 0.01):
        raise Wrong("Those are the wrong way round. Each player makes the other one indifferent.")
    for who, other, found, right in [
        ("kicker", "keeper", kicker, 2 / 3),
        ("keeper", "kicker", keeper, 5 / 9),
    ]:
        if not close(found, right, 0.01):
            raise Wrong(
                f"If the {who}'s chance of left is {found!r}, the {other} still prefers one side."
            )
    return "The kicker's best case is on the right, and yet he should go left more often."


def exercise_2(answer: Any) -> str:
    for game in small_games():
        found = all_equilibria(game)
        xs, ys = (
            [*np.eye(size, dtype=int).tolist(), [Fraction(1, size)] * size, *(e[p] for e in found)]
            for p, size in enumerate(game.A.shape)
        )
        for x, y in ((game.strategy(0, x), game.strategy(1, y)) for x in xs for y in ys):
            on = f"x = {listed(x)} and y = {listed(y)}"
            said, right = (
                call(answer, game, x, y, case=game, on=on),
                exploitability(game, x, y) == 0,
            )
            if not isinstance(said, bool | np.bool_) or said != right:
                why = "neither player can gain" if right else "a player can gain by changing"
                raise Wrong(f"With {on}, {why}, but you returned {said!r}.", game)
    return "Checking an equilibrium is easy. It is finding one that is hard."


def exercise_3(answer: Any) -> str:
    for game in small_games():
        found = all_equilibria(game)
        for row, column, _ in found if game.A.shape == (2, 2) and not found.continua() else ():
            if all(row + column):
                said = call(answer, game, case=game)
                if not (len(said) == 2 and close(said[0], row[0]) and close(said[1], column[0])):
                    right = listed([row[0], column[0]])
                    raise Wrong(f"The chances are {right}, but you returned {listed(said)}.", game)
    return "Your own payoffs decide how your opponent mixes."
