"""The engine as an agent for the Manchester COMP34111 referee. See `docs/hex-engine.md`.

Copy this file into the referee's `agents` folder. It needs only the standard library and the
referee, since that has no Numba: the engine runs as a process, from `$COURSE_HEX` or `course hex`.
"""

import os
import re
import shlex
import shutil
import subprocess
import weakref
from typing import Any

from src.AgentBase import AgentBase
from src.Move import Move


def split_command(text: str, windows: bool = os.name == "nt") -> list[str]:
    """This is a copy of the course's own, in `support/command_lines.py`."""
    if shutil.which(text):
        return [text]
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape, words.quotes = "", "\"'" if re.search(r"(^|\s)'", text) else '"'
    return list(words)


COMMAND = split_command(os.environ.get("COURSE_HEX", "course hex"))
OPTIONS = split_command(os.environ.get("COURSE_HEX_OPTIONS", ""))


def _stop(process: Any) -> None:
    process.kill()
    process.communicate()


class CourseAgent(AgentBase):
    def __init__(self, colour: Any) -> None:
        super().__init__(colour)
        self.process: Any = None
        # The referee does not time this method, so the compiling is done and cached here.
        subprocess.run(
            [*COMMAND, "gtp", *OPTIONS],
            input=b"quit\n",
            stdout=subprocess.DEVNULL,
            check=True,
        )

    def __deepcopy__(self, memo: Any) -> "CourseAgent":
        """The referee copies its players at every turn, and a process cannot be copied."""
        return self

    def _start(self, size: int) -> None:
        arguments = ["referee", self.colour.name[0], str(size), *OPTIONS]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*COMMAND, *arguments], stdin=pipe, stdout=pipe, text=True)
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
