"""A tournament on disk: a record for each match, and an index that says who meets whom."""

import itertools
import json
import os
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote, unquote

from course.arena.descriptions import short_digest
from course.arena.records import read_record
from course.arena.swiss import Pairing
from course.support.errors import CourseError
from course.support.files import check_format, write_whole

FORMAT = 1
INDEX, SUPERSEDED, VERSUS = "tournament.json", "superseded", " v "
LONGEST_NAME = 120  # characters in a file's name; on Windows its whole path may have only 260


def _file_names(pairing: Pairing) -> tuple[str, str]:
    """Give the plain name of a match's file, and one that is short and like no other."""
    quoted = [quote(name, safe="", errors="surrogatepass") for name in pairing]
    starts = (name[: LONGEST_NAME // 3] for name in quoted)
    digest = short_digest(repr(quoted).encode())
    return f"{VERSUS.join(quoted)}.jsonl", f"{VERSUS.join(starts)} {digest}.jsonl"


class Folder:
    """A tournament's files. `rounds` holds a Swiss's pairings, and is None for a round robin."""

    def __init__(self, path: Path) -> None:
        self.path, self.files = path, set(os.listdir(path) if path.is_dir() else ())
        self.folded = set(map(str.casefold, self.files))  # many disks ignore capitals
        self.names: list[str] = []
        self.seed: int | None = None
        self.rounds: list[list[Pairing]] | None = None
        if INDEX in self.files:
            self._read_index()
            return
        # Release 0.1.0 kept no index.
        for first, second in self._named_pairings():
            self.names += [name for name in (first, second) if name not in self.names]
            if self.seed is None:
                self.seed = read_record(self.find((first, second))[0]).settings.get("seed")

    def _read_index(self) -> None:
        try:
            index = json.loads((self.path / INDEX).read_bytes())
            check_format(self.path / INDEX, index["format"], FORMAT)
            self.names, self.seed = list(index["names"]), int(index["seed"])
            if index["rounds"] is not None:
                self.rounds = [[(a, b) for a, b in pairings] for pairings in index["rounds"]]
        except CourseError:
            raise
        except (ValueError, KeyError, TypeError):
            raise CourseError(f"{self.path / INDEX} is not a tournament's index") from None

    def write_index(self, names: Sequence[str], seed: int, rounds: object) -> None:
        index = {"format": FORMAT, "seed": seed, "names": names, "rounds": rounds}
        write_whole(self.path / INDEX, json.dumps(index) + "\n")

    def _named_pairings(self) -> Iterator[Pairing]:
        for file in sorted(self.files):
            first, _, second = file.removesuffix(".jsonl").partition(VERSUS)
            if file == _file_names((unquote(first), unquote(second)))[0]:
                yield unquote(first), unquote(second)

    def pairings(self) -> list[Pairing]:
        """List the matches that count, whether or not they have begun."""
        if INDEX not in self.files:
            return list({frozenset(pair): pair for pair in self._named_pairings()}.values())
        if self.rounds is None:
            return list(itertools.combinations(self.names, 2))
        return list(itertools.chain(*self.rounds))

    def find(self, pairing: Pairing) -> tuple[Path, bool]:
        """Give a match's file, which may not exist, and whether it has the agents reversed."""
        found = [
            (self.path / file, is_reversed)
            for is_reversed, names in [(False, pairing), (True, pairing[::-1])]
            for file in _file_names(names)
            if file in self.files
        ]
        if len(found) > 1:  # release 0.1.0 could store a match both ways round
            return max(found, key=lambda item: (len(read_record(item[0]).games), item[0].name))
        if found:
            return found[0]
        plain, safe = _file_names(pairing)
        fits = len(plain) <= LONGEST_NAME and plain.casefold() not in self.folded
        return self.path / (plain if fits else safe), False

    def claim(self, pairing: Pairing) -> tuple[Path, bool]:
        """Find a match's file, and keep its name from being given to another."""
        path, is_reversed = self.find(pairing)
        self.files.add(path.name)
        self.folded.add(path.name.casefold())
        return path, is_reversed

    def set_aside(self, pairings: Sequence[Pairing]) -> None:
        """Move these matches' files to a new folder of their own, where they no longer count."""
        place = self.path / SUPERSEDED / uuid.uuid4().hex[:8]
        for pairing in pairings:
            while (path := self.find(pairing)[0]).name in self.files:
                place.mkdir(parents=True, exist_ok=True)
                path.rename(place / path.name)
                self.files.remove(path.name)
                self.folded = set(map(str.casefold, self.files))
