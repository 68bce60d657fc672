"""Tries a learner's game in Python before a kernel trusts it, since Python's errors say more."""

import itertools
import numbers
import random
from typing import Any

import numpy as np

from course.compiling import Array, Kernel, compiled, is_record, record_type
from course.compiling.fingerprint import home
from course.errors import CourseError, describe, finite, whole
from course.games.interface import (
    CHANCE,
    MAX,
    MAX_MOVES,
    MIN,
    MOVE_LIMIT,
    Position,
    has_chance,
    odds,
    options,
)
from course.search.chance import outcomes

GAMES, PLIES = 3, 300
METHODS = ("moves", "play", "is_over", "result")
NO_MOVES = "a position has no moves, yet its is_over() is false"

_rehearsed: set[tuple[str, str]] = set()


def check_interface(position: Position) -> None:
    name = type(position).__name__
    if isinstance(position, type):
        raise CourseError(f"give a position, such as {position.__name__}(...), not its class")
    if not is_record(position):
        is_list = isinstance(position, list | tuple)
        hint = "make it a game with game_tree(...)" if is_list else "write class Game(NamedTuple):"
        raise CourseError(f"a position must be a NamedTuple, not a {name}; {hint}")
    for method in METHODS:
        if not callable(getattr(position, method, None)):
            raise CourseError(f"{name} has no method {method}(); a game needs {', '.join(METHODS)}")
    if not hasattr(position, "player"):
        raise CourseError(f"{name} has no `player`: a field or property that is MAX or MIN")
    _check_player(position)


def rehearse(position: Position, chance: bool = False) -> None:
    """Raise a CourseError unless `position` keeps the interface, and compiles to the same game."""
    check_interface(position)
    name = type(position).__name__
    if callable(getattr(position, "information", None)):
        raise CourseError(
            f"{name} has hidden information, and this search would look at it; "
            "use course.equilibria.hidden"
        )
    if has_chance(position) and not chance:
        raise CourseError(f"{name} has chance in it, and this search does not; use expectimax")
    if home(type(position)) == "course":
        return
    record = record_type(position)
    if (record.name, repr(position)) in _rehearsed:
        return
    for seed in range(GAMES):
        try:
            line, seen = _random_game(position, random.Random(seed))
        except CourseError:
            raise
        except Exception as error:
            raise CourseError(f"{name} raised {describe(error)}") from None
        compiled_seen = np.zeros_like(seen)
        _REPLAY(position, np.array(line, np.int64), compiled_seen)
        if not np.allclose(seen, compiled_seen, rtol=1e-9, atol=0):
            ply = int(np.argmax((seen != compiled_seen).any(axis=1)))
            raise CourseError(
                f"compiled, {name} plays differently after the moves {line[:ply]}; "
                "does an integer outgrow 63 bits, or a method use chance or change its position?"
            )
    if len(_rehearsed) > 10_000:
        _rehearsed.clear()
    _rehearsed.add((record.name, repr(position)))


def _check_player(position: Position) -> None:
    players = (MAX, MIN, CHANCE) if has_chance(position) else (MAX, MIN)
    if not isinstance(position.player, numbers.Integral) or position.player not in players:
        found = "a method" if callable(position.player) else repr(position.player)
        name = type(position).__name__
        raise CourseError(
            f"{name}.player must be MAX (1), MIN (-1), or in a game with outcomes() CHANCE (0), "
            f"but it is {found}"
        )


def _random_game(position: Position, rng: random.Random) -> tuple[list[int], Array]:
    """The moves of one game, and for each position what `_observe` should find."""
    name, seen = type(position).__name__, []
    line: list[int] = []
    while True:
        _check_player(position)
        if position.is_over():
            seen.append([position.player, 0, finite(f"{name}.result()", position.result())])
            break
        moves = [
            whole(f"each move of {name}", move, -MOVE_LIMIT, MOVE_LIMIT - 1)
            for move in itertools.islice(options(position), MAX_MOVES + 1)
        ]
        if not 0 < len(moves) <= MAX_MOVES:
            offer = f"over {MAX_MOVES:,} moves" if moves else "no moves, yet is_over() is false"
            raise CourseError(f"{position!r} has {offer}")
        if position.player == CHANCE:
            seen.append([CHANCE, 0, sum(abs(move) * p for move, p in odds(position).items())])
        else:
            seen.append([position.player, len(moves), sum(moves)])
        if len(line) == PLIES:
            break
        line.append(rng.choice(moves))
        child = position.play(line[-1])
        if type(child) is not type(position):
            raise CourseError(_wrong_class(name, type(child).__name__))
        position = child
    record_type(position)  # refuses a field that has outgrown its compiled type
    return line, np.array(seen, np.float64)


def _wrong_class(name: str, returned: str) -> str:
    if name == returned:
        return f"this position comes from an earlier definition of {name}; make it again"
    return f"{name}.play() must return a new {name}, not {returned}; try self._replace(...)"


@compiled
def _observe(position: Any, row: Array) -> None:
    row[0] = position.player
    if position.is_over():
        row[2] = position.result()
    elif position.player == CHANCE:
        for move, probability in outcomes(position):
            row[2] += abs(move) * probability
    else:
        for move in position.moves():
            row[1] += 1
            row[2] += move


def _replay(control: Array, position: Any, line: Array, seen: Array) -> None:
    for ply in range(len(seen)):
        _observe(position, seen[ply])
        if ply < len(line):
            position = position.play(line[ply])


_REPLAY = Kernel(_replay, "the rules", "moves")
