"""Paired matches: each opening is played twice, with the agents changing seats."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from course.arena.agent import Agent, Contestant
from course.arena.digests import watching
from course.arena.records import FOLDER_LOCK, Recorder, locked, read_record
from course.arena.referee import Conditions, Game
from course.arena.scores import Score
from course.arena.statistics import Sequential
from course.arena.workers import Job, play_all
from course.games.checks import check_interface
from course.games.interface import Move, Position, after, has_chance, read_moves
from course.search.budget import time_limit
from course.support.errors import CourseError, whole
from course.support.progress import status
from course.support.seeds import chosen_seed
from course.support.text import printable

MAX_GAMES, MAX_WORKERS = 1_000_000, 256
BAR = 20  # characters

Openings = int | Iterable[str | Iterable[Move]] | None
Workers = int | Executor | None
PlayAll = Callable[[list[Job], Workers], Generator[tuple[Job, Game], None, None]]


def read_opening(position: Position, line: str | Iterable[Move], place: str) -> tuple[Move, ...]:
    """Split an opening into moves, and check them. An error starts with `place`."""
    try:
        moves = tuple(read_moves(position, line))
        if after(position, moves).is_over():
            raise CourseError("the opening ends the game, and leaves the agents nothing to play")
    except CourseError as error:
        raise CourseError(f"{place}: {printable(str(error))}") from None
    return moves


def _openings(openings: Openings, position: Position, pie: bool) -> Any:
    if openings is None:  # agents without luck of their own would repeat one pair of games
        return 0 if pie or has_chance(position) else 2
    if not isinstance(openings, Iterable):
        return whole("openings", openings, 0, 1000)
    if isinstance(openings, str):
        raise CourseError(f"openings is a number of random moves, or a list such as [{openings!r}]")
    lines = tuple(
        read_opening(position, line, f"opening {number}") for number, line in enumerate(openings, 1)
    )
    whole("the number of openings", len(lines), 1)
    return lines


def checked_conditions(
    agents: Sequence[Agent],
    position: Position,
    *,
    pie: bool = False,
    openings: Openings = None,
    limit: float | None = None,
) -> Conditions:
    """Check what a user gave. The result has the first two agents, and no seed yet."""
    for agent in agents:
        Contestant(agent)  # refuses what is no agent
    check_interface(position)
    if position.is_over():
        raise CourseError("the game is over before the match has begun")
    lines = _openings(openings, position, pie)
    return Conditions((agents[0], agents[1]), position, bool(pie), lines, time_limit(limit), 0)


def checked_length(games: int) -> int:
    if (length := whole("games", games, 2, MAX_GAMES)) % 2:
        raise CourseError(f"games are played in pairs, so {games} will not do")
    return length


class Match:
    """The games so far of one match, and the record that they go to."""

    def __init__(
        self,
        conditions: Conditions,
        length: int,
        test: Sequential | None,
        record: Path | None,
        digests: Sequence[str],
    ) -> None:
        self.conditions, self.length, self.test = conditions, length, test
        self.recorder = Recorder(record, conditions, digests) if record else None
        self.games = dict(self.recorder.games) if self.recorder else {}
        self.pairs: list[float] = []
        self.verdict: bool | None = None
        self._count_pairs()

    def _count_pairs(self) -> None:
        """Score finished pairs in order, so that a test stops at the same one on any number of
        cores.
        """
        while self.verdict is None and (next_ := 2 * len(self.pairs)) < self.length:
            if next_ not in self.games or next_ + 1 not in self.games:
                return
            self.pairs.append((self.games[next_].points + self.games[next_ + 1].points) / 2)
            self.verdict = self.test.verdict(self.pairs) if self.test else None

    def add(self, game: Game) -> None:
        if self.recorder:
            self.recorder.add(game)
        self.games[game.number] = game
        self._count_pairs()

    def missing(self) -> list[int]:
        return [n for n in range(self.length) if n not in self.games and self.verdict is None]

    def score(self) -> Score:
        played = tuple(self.games[number] for number in range(2 * len(self.pairs)))
        return Score(played, self.conditions.position, self.verdict)


def play_matches(
    matches: Sequence[Match], workers: Workers, play: PlayAll = play_all, title: str = "Playing"
) -> list[Score]:
    if workers is not None and not isinstance(workers, Executor):
        workers = whole("workers", workers, 1, MAX_WORKERS)
    owners = {id(match.conditions): match for match in matches}
    jobs = [(match.conditions, number) for match in matches for number in match.missing()]
    jobs.sort(key=lambda job: job[1] // 2)  # if it is stopped, every match has come as far
    total = sum(match.length for match in matches)
    with status() as report, contextlib.closing(play(jobs, workers)) as finished:
        for done, ((conditions, _), game) in enumerate(finished, total - len(jobs) + 1):
            owners[id(conditions)].add(game)
            report(f"{title} {'█' * (BAR * done // total):░<{BAR}} {done:,} of {total:,} games")
            if all(match.verdict is not None for match in matches):
                break
    return [match.score() for match in matches]


def match(
    first: Agent,
    second: Agent,
    position: Position,
    games: int = 100,
    *,
    seed: int | None = None,
    record: str | os.PathLike[str] | None = None,
    test: Sequential | None = None,
    workers: int | Executor | None = None,
    **options: Any,
) -> Score:
    """Play `games` games from `position`, in pairs, and score them for `first`.

    openings: how many random moves each pair starts with, or a list of openings to go round.
        By default two, but none under the pie rule or with chance.
    pie: may the second player swap?
    limit: the seconds that a move may take.
    seed: the same seed gives the same games, wherever they are played.
    record: a file that each game is added to as it ends. The match goes on from what is there.
    test: a `Sequential` test, to stop as soon as it has a verdict.
    workers: a number of processes, or an executor such as Dask's `client.get_executor()`.
    """
    length, path = checked_length(games), Path(record) if record else None
    conditions = checked_conditions((first, second), position, **options)
    with contextlib.ExitStack() as stack:
        if path:
            # A tournament's matches share its lock, as there may be more than can be held open.
            lock = path.resolve().with_name(FOLDER_LOCK)
            own = lock.with_name(f".{path.resolve().name}.lock")
            stack.enter_context(locked(path, lock if lock.exists() else own))
            if seed is None and path.exists():
                seed = read_record(path).settings.get("seed")
        conditions = dataclasses.replace(conditions, seed=chosen_seed(seed))
        digests = stack.enter_context(watching(conditions.agents, wanted=bool(path)))
        return play_matches([Match(conditions, length, test, path, digests)], workers)[0]
