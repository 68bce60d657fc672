"""A few games for one entry, so that its author meets any fault before the tournament does."""

import contextlib
import threading
from typing import Any

from course.arena.agent import random_agent
from course.arena.entries.entry import Entry, RunningEntry
from course.arena.matches import match
from course.arena.scores import Score


def try_entry(
    entry: Entry, games: int, seed: int | None, limit: float, **rules: Any
) -> tuple[Score, float]:
    """Play an entry against random moves. Return the score, and the seconds of its slowest move."""
    with contextlib.closing(RunningEntry(entry, limit, threading.Event())) as running:
        agent: Any = running
        score = match(agent, random_agent, games=games, seed=seed, workers=1, **rules)
        return score, running.slowest
