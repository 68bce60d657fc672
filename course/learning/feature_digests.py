"""Digests that tell whether a function of features has changed, in any process or Python version.

A small game is settled by trying every position. A larger one can only be sampled, so the
learner's code is read too, for what could single out a position that the sample lacks.
"""

import contextlib
import dis
import functools
import hashlib
import inspect
import itertools
import json
import numbers
import random
import re
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from course.compiling.content_hash import fold
from course.games.interface import Move, Position, options
from course.search.evaluation import Features
from course.support.errors import is_learners
from course.support.text import stable_repr

# Stored digests depend on these, and on the order in which the positions are tried.
SHORT_GAMES, SHORT_PLIES = 8, 60
NEAREST, SAMPLED, LONG_PLIES, MOVES_TRIED = 6000, 4000, 400, 4

LITERALS = {"LOAD_CONST", "LOAD_SMALL_INT", "RETURN_CONST"}
LOOKUPS = {"LOAD_ATTR", "LOAD_METHOD"}
OPERATORS = {"BINARY_OP", "COMPARE_OP", "CONTAINS_OP", "IS_OP"}
MUTATORS = {"add", "append", "clear", "extend", "fill", "insert", "pop", "setdefault", "update"}
EVERYDAY_NUMBERS = {-1, 0, 1, 2}  # these come and go in any rewrite


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _sorted_moves(position: Position) -> list[Move]:
    """Sort integers by size, and any other moves, which may not be comparable, as text."""

    def order(move: Move) -> tuple[Any, ...]:
        return (0, move) if isinstance(move, numbers.Integral) else (1, stable_repr(move))

    return sorted(options(position), key=order)


def along_short_games(start: Position, features: Features) -> str:
    """Digest the features of the unfinished positions of a few fixed games."""
    seen = []
    for game in range(SHORT_GAMES):
        here = start
        for ply in range(SHORT_PLIES):
            if here.is_over():
                break
            seen.append(sorted(map(int, features(here))))
            moves = _sorted_moves(here)
            here = here.play(moves[(game + 7 * ply + game * ply**2) % 101 % len(moves)])
    return _digest(seen)


def _breadth_first(start: Position) -> Iterator[Position]:
    queue, keys = [start], {fold(0, start)}
    yield start
    for here in queue:
        for child in map(here.play, [] if here.is_over() else _sorted_moves(here)):
            if (key := fold(0, child)) not in keys:
                keys.add(key)
                queue.append(child)
                yield child


def _long_games(start: Position) -> Iterator[Position]:
    """Play at random, but step round each ending, so as to meet full boards and draws as well."""
    draw = random.Random(0).random  # the one method whose numbers Python promises to keep
    while not start.is_over():
        here = start
        for _ in range(LONG_PLIES):
            for move in sorted(_sorted_moves(here), key=lambda _: draw())[:MOVES_TRIED]:
                yield (child := here.play(move))
                if not child.is_over():
                    here = child
                    break
            else:
                break


def on_many_positions(start: Position, features: Features) -> tuple[str, bool]:
    """Digest the features of finished positions too, and tell whether every position was tried."""
    positions: list[Position] = []
    is_whole_game = False
    # A fault in a far corner of a game must not keep its weights from being saved.
    with contextlib.suppress(Exception):
        positions.extend(itertools.islice(_breadth_first(start), NEAREST))
        is_whole_game = len(positions) < NEAREST
    with contextlib.suppress(Exception):
        positions.extend(itertools.islice(_long_games(start), 0 if is_whole_game else SAMPLED))
    seen: list[list[int] | None] = []
    for position in positions:
        try:
            seen.append(sorted(map(int, features(position))))
        except Exception:  # features need not be defined once the game is over
            seen.append(None)
    return _digest(seen), is_whole_game


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for step in dis.get_instructions(code):
        yield from _instructions(step.argval) if isinstance(step.argval, CodeType) else [step]


def _names_written(steps: list[dis.Instruction]) -> set[str]:
    """Name the variables that some code changes, such as a cache or a count of calls."""

    def start(step: Any) -> tuple[int, int]:
        return step.positions.lineno, step.positions.col_offset

    writes = {
        start(step)
        for step in steps
        if step.opname.startswith("STORE") or (step.opname in LOOKUPS and step.argval in MUTATORS)
    }
    return {step.argval for step in steps if isinstance(step.argval, str) and start(step) in writes}


class _Reading:
    """The instructions of a learner's functions, and every number that they can read."""

    def __init__(self) -> None:
        self.steps: list[dis.Instruction] = []
        self.numbers: set[float] = set()
        self.seen: dict[int, object] = {}

    def read(self, thing: Any) -> None:
        if isinstance(thing, int | float):
            self.numbers.add(thing)
        elif id(thing) not in self.seen:
            self.seen[id(thing)] = thing
            for part in self._parts(thing):
                self.read(part)

    def _parts(self, thing: Any) -> Iterable[Any]:
        if isinstance(thing, np.ndarray | np.generic):
            return np.ravel(thing).tolist()
        if isinstance(thing, str):
            return map(float, re.findall(r"[0-9]+", thing))
        if isinstance(thing, tuple | list | set | frozenset | dict):
            return thing.items() if isinstance(thing, dict) else thing
        if isinstance(thing, range | slice):
            return thing.start, thing.stop, thing.step
        if isinstance(thing, functools.partial):
            return thing.func, thing.args, thing.keywords
        if isinstance(thing, MethodType):
            return [thing.__func__]
        if isinstance(thing, FunctionType) and is_learners(thing.__code__.co_filename):
            return self._values_read(thing)
        return [inspect.getattr_static(thing, "__wrapped__", None)]  # as by `cache` or `njit`

    def _values_read(self, function: FunctionType) -> Iterator[Any]:
        steps = list(_instructions(function.__code__))
        self.steps += steps
        yield from (step.argval for step in steps if step.opname in LITERALS)
        yield function.__defaults__, function.__kwdefaults__
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        outside = {
            step.argval: function.__globals__.get(step.argval)
            for step in steps
            if step.opname == "LOAD_GLOBAL"
        } | {name: cell.cell_contents for name, cell in cells}
        written = _names_written(steps)
        attributes = [step.argval for step in steps if step.opname in LOOKUPS]
        for name, value in outside.items():
            file = vars(value).get("__file__") if isinstance(value, ModuleType) else None
            if file and is_learners(file):
                yield from map(vars(value).get, attributes)
            elif name not in written:
                yield value


def of_code(features: Features) -> dict[str, str]:
    """Digest the learner's code: its numbers, its instructions, and what fills those in."""
    reading = _Reading()
    reading.read(features)
    found = reading.numbers - EVERYDAY_NUMBERS
    details = [
        step.argrepr or step.arg if step.opname in OPERATORS else step.argval
        for step in reading.steps
        if step.opname in OPERATORS or (step.opname in LITERALS and type(step.argval) is int)
    ]
    return {
        "numbers": _digest(sorted(hex(int(n)) if n % 1 == 0 else str(n) for n in found)),
        "shape": _digest([step.opname for step in reading.steps]),
        "details": _digest(details),
    }


def is_edited(before: dict[str, str], now: dict[str, str]) -> bool:
    """Tell whether code has other numbers, or is the same but for a constant or an operator."""
    differ = {part for part in now if now[part] != before.get(part)}
    return "numbers" in differ or differ == {"details"}
