"""Tournaments: round robins, and Swiss ones for a large field."""

import contextlib
import dataclasses
import itertools
import os
import random
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from course.arena.agent import Agent
from course.arena.digests import watching
from course.arena.folders import Folder
from course.arena.leaderboard import Standings
from course.arena.matches import (
    Match,
    PlayAll,
    Workers,
    checked_conditions,
    checked_length,
    play_matches,
)
from course.arena.records import FOLDER_LOCK, locked, read_record, settings
from course.arena.scores import Score, whole_pairs
from course.arena.statistics import Sequential
from course.arena.swiss import ROUNDS, Pairing, pair_round
from course.arena.workers import play_all
from course.games import Position
from course.support.errors import CourseError, whole
from course.support.seeds import chosen_seed

MOST_AGENTS = {"round-robin": 200, "swiss": 1000}


class Tournament:
    """Who plays whom, and where the games are kept. Agents go by their names as text."""

    def __init__(
        self,
        agents: Mapping[str, Agent],
        position: Position,
        games: int,
        *,
        pairing: str = "round-robin",
        rounds: int | None = None,
        test: Sequential | None = None,
        **options: Any,
    ) -> None:
        if pairing not in MOST_AGENTS:
            raise CourseError(f"pairing is 'round-robin' or 'swiss', not {pairing!r}")
        self.is_swiss = pairing == "swiss"
        if rounds is not None and not self.is_swiss:
            raise CourseError("rounds are for Swiss pairing")
        whole("the number of agents", len(agents), 2, MOST_AGENTS[pairing])
        self.agents = {str(name): agent for name, agent in agents.items()}
        if len(self.agents) < len(agents):
            raise CourseError("two of the agents' names are the same as text")
        self.length, self.test = checked_length(games), test
        self.conditions = checked_conditions(list(agents.values()), position, **options)
        count = ROUNDS if rounds is None else whole("rounds", rounds, 1, 100)
        self.rounds: list[list[Pairing]] = [[] for _ in range(count)]
        self.folder: Folder | None = None
        self.seeds: dict[Path, int] = {}  # of the matches on file

    def run(
        self,
        record: str | os.PathLike[str] | None,
        seed: int | None,
        workers: Workers,
        play: PlayAll = play_all,
        on_edit: Callable[[list[str]], None] | None = None,
    ) -> dict[Pairing, Score]:
        """Play whatever the record lacks.

        An agent that has been edited is refused, unless there is an `on_edit` to tell. Then its
        matches are set aside, and it plays new ones.
        """
        with contextlib.ExitStack() as stack:
            if record:
                stack.enter_context(locked(Path(record), Path(record, FOLDER_LOCK)))
                self.folder = Folder(Path(record))
            self.seed = self._seed(seed)
            digests = stack.enter_context(watching(list(self.agents.values()), bool(record)))
            self.digests = dict(zip(self.agents, digests, strict=True))
            if self.folder:
                self._pick_up(self.folder, on_edit)
            if not self.is_swiss:
                return self._play(list(itertools.combinations(self.agents, 2)), workers, play)
            scores: dict[Pairing, Score] = {}
            for number, pairings in enumerate(self.rounds, start=1):
                so_far, taken = [*scores, *pairings], itertools.chain(*self.rounds)
                pairings += pair_round(self._ranking(scores), number, so_far, taken)
                self._write_index()
                title = f"Round {number} of {len(self.rounds)}"
                scores |= self._play(pairings, workers, play, title)
            return scores

    def _seed(self, seed: int | None) -> int:
        if self.folder is None or self.folder.seed is None:
            return chosen_seed(seed)
        if seed not in (None, self.folder.seed):
            raise CourseError(
                f"{self.folder.path} is a tournament with other settings: its seed is "
                f"{self.folder.seed}, not {seed}; record this one elsewhere"
            )
        return self.folder.seed

    def _pick_up(self, folder: Folder, on_edit: Callable[[list[str]], None] | None) -> None:
        """Check every match on file before anything is changed, and keep the pairings that hold."""
        present, stale, edited = settings(self.conditions, ()), {}, set()
        for pairing in itertools.combinations(self.agents, 2):
            path, is_reversed = folder.find(pairing)
            if path.name not in folder.files or not (found := read_record(path)).games:
                continue
            found.check(path, present | {"seed": found.settings["seed"]})
            sides = enumerate(pairing[::-1] if is_reversed else pairing)
            names = [n for i, n in sides if not found.is_by(i, self.agents[n], self.digests[n])]
            if names and on_edit is None:
                raise CourseError(
                    f"{path} is a match with other settings: its "
                    f"{'first' if names[0] == pairing[is_reversed] else 'second'} agent differs "
                    f"from this {names[0]!r} in code or in data; give the agent a new name, or "
                    "record this tournament elsewhere"
                )
            if names:
                stale[frozenset(pairing)] = pairing
                edited.update(names)
            else:
                self.seeds[path] = found.settings["seed"]
        for pairings, stored in zip(self.rounds, folder.rounds or (), strict=False):
            pairings += [
                pair for pair in stored if set(pair) <= self.agents.keys() and not edited & {*pair}
            ]
        self._write_index()
        folder.set_aside(list(stale.values()))
        if edited and on_edit:
            on_edit(sorted(edited))

    def _write_index(self) -> None:
        if self.folder:
            rounds = self.rounds if self.is_swiss else None
            self.folder.write_index(list(self.agents), self.seed, rounds)

    def _ranking(self, scores: dict[Pairing, Score]) -> list[str]:
        """Order the agents by their ratings so far, and equal ones by lot."""
        ratings, names = Standings(scores).ratings(), sorted(self.agents)
        random.Random(self.seed).shuffle(names)
        return sorted(names, key=lambda name: -round(ratings[name][0]) if name in ratings else 0)

    def _play(
        self, pairings: Sequence[Pairing], workers: Workers, play: PlayAll, title: str = "Playing"
    ) -> dict[Pairing, Score]:
        matches, reversals = [], []
        for pairing in pairings:
            path, is_reversed = self.folder.claim(pairing) if self.folder else (None, False)
            first, second = pairing[::-1] if is_reversed else pairing
            seed = self.seed
            if self.is_swiss:  # its matches are short, so each has openings of its own
                seed = random.Random(ascii([seed, *sorted(pairing)])).getrandbits(32)
            conditions = dataclasses.replace(
                self.conditions,
                agents=(self.agents[first], self.agents[second]),
                seed=self.seeds.get(path, seed) if path else seed,
                mirrored=first > second,
            )
            digests = self.digests[first], self.digests[second]
            matches.append(Match(conditions, self.length, self.test, path, digests))
            reversals.append(is_reversed)
        scores = play_matches(matches, workers, play, title)
        return {
            pairing: score.reversed() if is_reversed else score
            for pairing, score, is_reversed in zip(pairings, scores, reversals, strict=True)
        }


def tournament(
    agents: Mapping[str, Agent],
    position: Position,
    games: int = 20,
    *,
    record: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    workers: int | Executor | None = None,
    **options: Any,
) -> Standings:
    """Play a match of `games` between every two agents, all on the same openings.

    record: a folder, with a file for each match.
    pairing: "swiss" plays only some of the matches, between agents of about the same rating.
    rounds: how many a Swiss has, 4 by default. Each gives an agent three opponents.

    The other options are those of `match`.
    """
    scores = Tournament(agents, position, games, **options).run(record, seed, workers)
    names = {str(name): name for name in agents}
    return Standings({(names[a], names[b]): score for (a, b), score in scores.items()})


def load_tournament(folder: str | os.PathLike[str]) -> Standings:
    """Read the standings from a tournament's folder, as far as it has been played."""
    stored, scores = Folder(Path(folder)), {}
    if not stored.names:
        raise CourseError(f"{folder} holds no tournament")
    for pairing in stored.pairings():
        path, is_reversed = stored.find(pairing)
        if path.name in stored.files and (
            played := whole_pairs((record := read_record(path)).games)
        ):
            score = Score(played, record.start())
            scores[pairing] = score.reversed() if is_reversed else score
    return Standings(scores)
