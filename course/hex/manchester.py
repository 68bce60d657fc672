"""The engine as an agent for the Manchester COMP34111 referee. See `docs/hex-engine.md`.

Copy this file into the referee's `agents` folder. It needs only the standard library and the
referee, since that has no Numba: the engine runs as a process, from `$COURSE_HEX` or `course hex`.
"""

import os
import shlex
import subprocess
import weakref
from typing import Any

from src.AgentBase import AgentBase
from src.Move import Move

COMMAND = os.environ.get("COURSE_HEX", "course hex")
OPTIONS = os.environ.get("COURSE_HEX_OPTIONS", "")


def _stop(process: Any) -> None:
    process.kill()
    process.communicate()


class CourseAgent(AgentBase):
    def __init__(self, colour: Any) -> None:
        super().__init__(colour)
        self.process: Any = None
        # The referee does not time this method, so the compiling is done and cached here.
        subprocess.run(
            [*shlex.split(COMMAND), "gtp", *shlex.split(OPTIONS)],
            input=b"quit\n",
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def __deepcopy__(self, memo: Any) -> "CourseAgent":
        """The referee copies its players at every turn, and a process cannot be copied."""
        return self

    def _start(self, size: int) -> None:
        arguments = ["referee", self.colour.name[0], str(size), *shlex.split(OPTIONS)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [*shlex.split(COMMAND), *arguments], stdin=pipe, stdout=pipe, text=True
        )
        weakref.finalize(self, _stop, self.process)

    def make_move(self, turn: int, board: Any, opp_move: Any) -> Any:
        if turn <= 2:  # our first turn of a game, and the first that we hear of the board's size
            self._start(board.size)
        rows = ",".join(
            "".join(tile.colour.name[0] if tile.colour else "0" for tile in row)
            for row in board.tiles
        )
        if opp_move is None:
            news = "START;"
        else:
            news = "SWAP;" if opp_move.x == -1 else f"CHANGE;{opp_move.x},{opp_move.y}"
        print(f"{news};{rows};{turn};", file=self.process.stdin, flush=True)
        if not (reply := self.process.stdout.readline()):
            raise RuntimeError("the engine has stopped; its message is on standard error")
        return Move(*map(int, reply.split(",")))
