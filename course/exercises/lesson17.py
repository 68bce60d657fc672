"""The RAVE-TS engine."""

from functools import partial
from typing import Any

from course.arena import Score, match
from course.exercises.checker import Wrong, call, close, named
from course.games import Hex
from course.hex.geometry import from_centre
from course.search import UCB1, mcts
from course.views import board
from course.views.svg import number


def exercise_1(answer: Any) -> str:
    for size in (3, 5, 7, 9, 11):
        found = {
            cell: call(answer, size, cell, on=f"size {size} and cell {cell}")
            for cell in range(size**2)
        }
        for cell in sorted(found, key=partial(from_centre, size)):
            if not close(found[cell], from_centre(size, cell)):
                raise Wrong(
                    f"{Hex(size).name(cell)} is {number(from_centre(size, cell))} steps from the "
                    "centre. These are your distances:",
                    board(Hex(size), found),
                )
    return "Counting from 0, the middle of 11 is 5, not 5.5."


def exercise_2(answer: Any) -> str:
    move, share = named(answer, "move", "share")
    if str(move).strip().lower() != "d2":
        raise Wrong(f"It is not {move}. It takes the move with the most visits over all threads.")
    if not close(share, 90 / 150, 0.005):
        raise Wrong(f"The move is right, but {share!r} is not its share, from 0 to 1.")
    return (
        "Two threads of three preferred c3, and b4 has the best mean, but d2 has the most visits."
    )


def exercise_3(answer: Any) -> str:
    call(answer, Hex(7), case=Hex(7))
    opponent = partial(mcts, simulations=300, rule=UCB1(0.3))
    opponent(Hex(2))  # compiles, off the clock
    for games in 2, 40:  # a slow agent is told so after two games
        score = match(answer, opponent, Hex(7), games, openings=1, limit=1, workers=1)
        for game in (game for game in score.forfeits if game.points == 0):
            last = score.positions(game.number)[-1][0]
            raise Wrong(f"It forfeited a game: {game.forfeit}", last)
    # On a busy machine our own opponent may overrun. Those pairs count neither way.
    spoiled = {game.number // 2 for game in score.forfeits}
    score = Score(tuple(game for game in score.played if game.number // 2 not in spoiled))
    if score.games < 20:
        raise Wrong("This machine is too busy for a fair match. Run the check again later.")
    if score.share < 0.7:
        raise Wrong(f"It needs 70%, and scored {score}.")
    return f"It scored {score}."
