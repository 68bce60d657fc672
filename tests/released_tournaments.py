"""Tournaments that were stopped. `released/stopped/` holds what release d16f56d left of them."""

import runpy
from pathlib import Path

from course.arena import random_agent, tournament
from course.games import Coins, Hex

SEEN = []
SOURCES = {
    "ada": b"def my_agent(position):\n    return min(position.moves())  # a secret\n",
    "bob": b"def my_agent(position):\r\n    return max(position.moves())\r\n",
    "cy": b"def my_agent(position)\n",
}


def logs(position):
    SEEN.append(position)
    return random_agent(position)


AGENTS = {"one": logs, "Ада v 2": lambda position: random_agent(position), "three": random_agent}


class Entry:
    """The agent of that release's script for a class tournament."""

    def __init__(self, path):
        self.path, self.source = path.as_posix(), path.read_bytes()

    def warm_up(self):
        self._agent = runpy.run_path(self.path)["my_agent"]
        self._agent(Hex(7))

    def __call__(self, position):
        return self._agent(position)


def write_entries():
    Path("entries").mkdir()
    for name, source in SOURCES.items():
        Path("entries", f"{name}.py").write_bytes(source)


def script(games):
    entries = {path.stem: Entry(path) for path in sorted(Path("entries").glob("*.py"))}
    return tournament(entries, Hex(7), games, openings=1, limit=1, record="script", workers=1)


def listed(folder, games, order=1, **options):
    agents = dict(list(AGENTS.items())[::order])
    return tournament(agents, Coins(9), games, record=folder, workers=1, **options)
