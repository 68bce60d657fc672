"""Loads `entry.py` from the working folder, and answers each request with its move."""

import json
import os
import random
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

PULSE = 0.02  # seconds between reports of what the entry is doing
LONGEST_TEXT = 500
LARGEST_FILE = 2**28  # bytes

Message = dict[str, Any]


class Host:
    """An entry, and private copies of the pipes, which its prints and reads do not reach."""

    def __init__(self) -> None:
        self.requests, self.answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(nowhere, descriptor)
        self.file, self.pid = os.path.abspath("entry.py"), os.getpid()
        self.number, self.writing = 0, threading.Lock()  # the number of the request in hand
        self.agent: Any = None

    def send(self, number: int, message: Message) -> None:
        if os.getpid() != self.pid:  # the entry forked, and the copy has come back here
            os._exit(0)
        with self.writing:
            self.answers.write(json.dumps(message | {"number": number}).encode() + b"\n")
            self.answers.flush()

    def pulse(self) -> None:
        """Report whether the entry is compiling or importing, and which line it has reached."""
        while True:
            time.sleep(PULSE)
            number = self.number
            frames = [frame for top in sys._current_frames().values() for frame in _stack(top)]
            line = next((f.f_lineno for f in frames if f.f_code.co_filename == self.file), None)
            is_compiling = any(map(_is_compiling, frames))
            del frames  # they would keep the entry's variables alive
            self.send(number, {"kind": "pulse", "compiling": is_compiling, "line": line})

    def load(self, request: Message) -> Message:
        module = sys.modules["entry"] = ModuleType("entry")
        module.__file__, sys.argv = self.file, [self.file]
        sys.path.append(os.path.dirname(self.file))  # for any processes that it starts
        exec(compile(Path(self.file).read_bytes(), self.file, "exec"), vars(module))
        self.agent = vars(module).get("my_agent")
        return {"kind": "loaded" if callable(self.agent) else "no agent"}

    def move(self, request: Message) -> Message:
        from course import games
        from course.games.interface import SWAP, legal
        from course.support.errors import CourseError
        from course.support.text import as_tuples

        position = getattr(games, request["game"])(*as_tuples(request["fields"]))
        choice, answer = self.agent(position), dict[str, Any](kind="move")
        if hasattr(choice, "move") and hasattr(choice, "value"):  # a search's result
            if request["pie"]:
                answer["value"] = float(choice.value)
                answer["fair_opening"] = getattr(choice, "fair_opening", None)
            choice = choice.move
        if isinstance(choice, str) and choice.strip().lower() == SWAP:
            return answer | {"move": SWAP}
        try:
            return answer | {"move": legal(position, choice)}
        except CourseError as error:
            text = str(error)
            cut = text if len(text) < LONGEST_TEXT else f"{text[:100]} ... {text[-100:]}"
            return {"kind": "illegal", "text": cut}

    def attempt(self, step: Callable[[Message], Message], request: Message) -> Message:
        try:
            return step(request)
        except BaseException as error:  # it may call exit(), or raise KeyboardInterrupt itself
            places = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in places if frame.f_code.co_filename == self.file]
            text = traceback.format_exception_only(error)[0].partition(": ")[2]
            if isinstance(error, SyntaxError):
                lines, text = lines or [error.lineno or 0], str(error.msg)
            name, line = type(error).__name__, lines[-1] if lines else None
            return {"kind": "error", "name": name, "text": text[:LONGEST_TEXT], "line": line}

    def serve(self) -> None:
        threading.Thread(target=self.pulse, daemon=True).start()
        import numpy as np

        import course.games  # noqa: F401 (so that a failure here is not blamed on the entry)

        self.send(0, {"kind": "ready"})
        for line in self.requests:
            request = json.loads(line)
            random.seed(request["seed"])
            np.random.seed(request["seed"])
            self.number = request["number"]
            self.send(
                self.number, self.attempt(self.load if self.number == 1 else self.move, request)
            )


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def _is_compiling(frame: FrameType) -> bool:
    name, module = frame.f_code.co_name, str(frame.f_globals.get("__name__"))
    return name == "_find_and_load" or ("compile" in name and module.startswith("numba."))


if __name__ == "__main__":
    if sys.platform != "win32":
        import resource

        for kind, most in [(resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, LARGEST_FILE)]:
            if not 0 <= resource.getrlimit(kind)[0] <= most:
                resource.setrlimit(kind, (most, most))
    try:
        Host().serve()
    finally:
        os._exit(1)  # without waiting for the entry's threads
