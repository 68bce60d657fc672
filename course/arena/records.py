"""A match on disk: one JSON object for each finished game. `docs/arena.md` gives the format."""

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import locket
import numpy as np

from course import games
from course.arena.agent import Fault
from course.arena.descriptions import agrees, game_identity, label, short_digest, was_described_as
from course.arena.entries.entry import Entry
from course.arena.notation import Written, from_json, replayed, to_json
from course.arena.referee import Conditions, Game
from course.games.interface import Position
from course.support.errors import CourseError
from course.support.files import check_format
from course.support.text import as_tuples

FORMAT = 1
MOST_OPENING_MOVES = 200  # every line repeats the settings, so a longer list is told by a digest
FOLDER_LOCK = ".tournament.lock"
SIDES = ("first", "second")
OF_AGENTS = (*SIDES, "digests")


@contextlib.contextmanager
def locked(record: Path, lock: Path) -> Iterator[None]:
    """Keep other writers from a record. The system frees the lock if this process is killed."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locket.lock_file(str(lock.resolve()), timeout=0))
        except locket.LockError:
            raise CourseError(f"{record} is in use by another match or tournament") from None
        yield


def settings(conditions: Conditions, digests: Sequence[str]) -> dict[str, Any]:
    position: Any = conditions.position
    ships = getattr(games, type(position).__name__, None) is type(position)
    written = {
        **dict(zip(SIDES, map(label, conditions.agents), strict=True)),
        "digests": digests,
        "game": type(position).__name__ if ships else game_identity(position),
        "start": list(position) if ships else None,
        **{name: getattr(conditions, name) for name in ("pie", "openings", "limit", "seed")},
    }
    lines: Any = conditions.openings
    if not isinstance(lines, int):
        lines = [
            [int(m) if isinstance(m, np.integer) else to_json(m) for m in line] for line in lines
        ]
        written["openings"] = lines
    if not isinstance(lines, int) and sum(map(len, lines)) > MOST_OPENING_MOVES:
        written["openings"] = f"list#{short_digest(json.dumps(lines).encode())}"
    return json.loads(json.dumps(written, default=lambda array: array.tolist()))


@dataclasses.dataclass(frozen=True)
class MatchRecord:
    settings: dict[str, Any]
    games: dict[int, Game]
    whole_bytes: int  # the length of the file, without a last line that was cut short

    def start(self) -> Position | None:
        """The first position, if the game is one that ships."""
        fields = self.settings.get("start")
        if fields is None or self.settings["game"] == "Tree":
            return None
        return getattr(games, self.settings["game"])(*as_tuples(fields))

    def is_by(self, side: int, agent: Any, digest: str) -> bool:
        """Tell whether this agent, as it now stands, is the one that played these games."""
        if "digests" in self.settings:
            return self.settings["digests"][side] == digest
        if not self.settings:
            return True
        # Release 0.1.0 described agents in words, and an entry by its whole source.
        recorded = self.settings[SIDES[side]]
        if isinstance(agent, Entry):
            return recorded.endswith(f", source={agent.source!r})")
        return was_described_as(recorded, agent)

    def check(self, path: Path, present: dict[str, Any]) -> None:
        """Refuse to go on if any setting but the agents differs."""
        for name, value in self.settings.items():
            if name not in OF_AGENTS and not agrees(value, present.get(name)):
                raise CourseError(
                    f"{path} is a match with other settings: its {name} is {value!r:.300}, "
                    f"not {present.get(name)!r:.300}; record this one elsewhere"
                )


def _game(row: dict[str, Any]) -> Game:
    points, forfeit = float(row["points"]), str(row["forfeit"])
    causes = forfeit.split("\n", 1) if points == 0.5 else [forfeit] * 2
    first, second = (
        Fault(causes[side]) if forfeit and points != 1 - side else None for side in (0, 1)
    )
    moves, seconds = tuple(map(from_json, row["moves"])), tuple(row["seconds"])
    processor = as_tuples(row.get("processor"))
    return Game.ended(int(row["game"]), points, moves, (first, second), seconds, processor)


def _goes_on_from(earlier: dict[str, Any], later: dict[str, Any]) -> bool:
    """Compare two lines' settings. Lines with digests may follow those of release 0.1.0."""
    if "digests" in later and "digests" not in earlier:
        return all(later[name] == earlier[name] for name in earlier if name not in OF_AGENTS)
    return later == earlier


def read_record(path: Path) -> MatchRecord:
    found: dict[int, Game] = {}
    agreed: dict[str, Any] = {}
    data = path.read_bytes()
    whole_bytes = 0
    for number, line in enumerate(data.splitlines(keepends=True), start=1):
        try:
            if line.strip():
                row = json.loads(line.decode("utf-8-sig"))
                check_format(path, row["format"], FORMAT)
                game = _game(row)
                if agreed and not _goes_on_from(agreed, row["settings"]):
                    raise CourseError(f"{path}, line {number}: a game from another match")
                agreed = row["settings"]
                found.setdefault(game.number, game)
        except CourseError:
            raise
        except (ValueError, LookupError, TypeError):
            start = b'{"format": '
            if line.endswith(b"\n") or not line.startswith(start[: len(line)]):
                raise CourseError(f"{path}, line {number}: this is not a game of a match") from None
            break  # the writer was killed in the middle of it
        whole_bytes += len(line)
    return MatchRecord(agreed, found, whole_bytes)


def _with_own_moves(game: Game, start: Position) -> Game:
    if not any(isinstance(move, Written) for move in game.moves):
        return game
    return dataclasses.replace(game, moves=tuple(move for move, _ in replayed(start, game.moves)))


class Recorder:
    """Picks up a record where it was left, and adds to it."""

    def __init__(self, path: Path, conditions: Conditions, digests: Sequence[str]) -> None:
        self.path, self.settings = path, settings(conditions, digests)
        record = read_record(path) if path.exists() else MatchRecord({}, {}, 0)
        for side, name in enumerate(SIDES):
            if not record.is_by(side, conditions.agents[side], digests[side]):
                raise CourseError(
                    f"{path} is a match with other settings: its {name} agent differs from this "
                    f"{self.settings[name]!r:.300} in code or in data; delete the file, or record "
                    "this match elsewhere"
                )
        record.check(path, self.settings)
        self.settings |= {
            name: value
            for name, value in record.settings.items()
            if "digests" in record.settings or name not in OF_AGENTS
        }
        self.games = {
            number: _with_own_moves(game, conditions.position)
            for number, game in record.games.items()
        }
        with path.open("a+b") as file:
            file.truncate(record.whole_bytes)
            file.seek(max(record.whole_bytes - 1, 0))
            if file.read(1) not in (b"", b"\n"):
                file.write(b"\n")

    def add(self, game: Game) -> None:
        row = {
            "format": FORMAT,
            "game": game.number,
            "points": game.points,
            "moves": list(map(to_json, game.moves)),
            "forfeit": "\n".join(fault.cause for fault in game.faults if fault),
            "seconds": game.seconds,
            "processor": game.processor,
            "settings": self.settings,
        }
        with self.path.open("ab") as file:
            file.write(json.dumps(row).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
