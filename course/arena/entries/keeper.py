"""Holds one entry to its limits of time and memory, and ends all that it has started.

It passes each request to the host, and the answer back. The entry is suspended in between. When its
own input ends, as it does even if the tournament is killed, it clears up and leaves.
"""

import contextlib
import ctypes
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from course.support.processes import Family

POLL = 0.02  # seconds between looks at the entry's memory
SEARCH = 0.25  # seconds between looks for new processes, which take longer
MOST_PROCESSES = 64
LONGEST_LINE = 2**14  # bytes
START_LIMIT = 300  # seconds for the host to start, before any of the entry's code has run
CPU_TICK = 0.01  # seconds: CPU time is counted in steps
STRETCH = 10  # how many times longer a busy machine may make some work take
MARK = "COURSE_ENTRY"  # an environment variable, which the entry's processes inherit
PR_SET_CHILD_SUBREAPER = 36

Message = dict[str, Any]


class Spent(NamedTuple):
    """Seconds by the wall clock, and of CPU time."""

    wall: float = 0
    cpu: float = 0

    def plus(self, other: "Spent", sign: int = 1) -> "Spent":
        return Spent(self.wall + sign * other.wall, self.cpu + sign * other.cpu)

    @property
    def charged(self) -> float:
        """The time that counts: without what may have been a wait for a core, but with sleep."""
        waiting = STRETCH * max(self.cpu - CPU_TICK, 0)
        return min(self.wall, max(self.cpu, self.wall - waiting))


class Captives(Family):
    """The host and its descendants, with those whose parents have gone."""

    def note_children(self) -> None:
        super().note_children()
        if sys.platform == "linux":  # orphans become the keeper's children
            self.members.update(psutil.Process().children(recursive=True))

    def tell(self, action: str) -> None:
        for process in list(self.members):
            with contextlib.suppress(psutil.Error):
                getattr(process, action)()
            if process is not self.head and not process.is_running():
                self.members.remove(process)

    def end(self, mark: str) -> None:
        """Kill them all, and any that they start meanwhile."""
        self.note_children()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.head.pid, signal.SIGKILL)
        for _ in range(100):
            known = set(self.members)
            self.kill()
            if sys.platform == "linux":
                self.note_children()
            else:
                everyone = psutil.process_iter(["environ"])
                self.members.update(
                    p for p in everyone if (p.info["environ"] or {}).get(MARK) == mark
                )
            if self.members <= known:
                break
        psutil.wait_procs(self.members, timeout=0)  # so that no orphan stays as a zombie


class Keeper:
    """One run of one entry."""

    def __init__(self, folder: str, megabytes: float, leaving: threading.Event) -> None:
        self.megabytes, self.leaving = megabytes, leaving
        scratch = dict.fromkeys(("TMPDIR", "TEMP", "TMP", MARK), folder)
        self.host = psutil.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("host.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=os.environ | scratch,
            start_new_session=True,
        )
        self.family, self.searched = Captives(self.host), 0.0
        self.number, self.is_suspended = 0, False
        self.inbox: queue.Queue[tuple[float, Message]] = queue.Queue(100)
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """Stamp each message with its time. The entry could have written anything to the pipe."""
        while line := self.host.stdout.readline(LONGEST_LINE):
            arrived = time.monotonic()
            try:
                message = dict(json.loads(line))
            except (ValueError, TypeError, RecursionError):
                self.inbox.put((arrived, {"kind": "garbled"}))
                return
            self.inbox.put((arrived, message))
        self.inbox.put((time.monotonic(), {"kind": "crashed"}))

    def _breach(self) -> Message | None:
        if time.monotonic() > self.searched + SEARCH:
            self._search()
        if len(self.family.members) > MOST_PROCESSES:
            return {"kind": "processes"}
        return {"kind": "memory"} if self.family.memory() > self.megabytes * 1e6 else None

    def _search(self) -> None:
        self.family.note_children()
        self.searched = time.monotonic()

    def ask(self, request: Message) -> Message:
        """Pass on a request, and wait for the answer. The entry is suspended again after it."""
        self.number += 1
        if self.is_suspended:
            self.family.tell("resume")
        with contextlib.suppress(OSError):  # if it has died, that is soon seen
            self.host.stdin.write(json.dumps(request | {"number": self.number}).encode() + b"\n")
            self.host.stdin.flush()
        answer = self.wait(request["patience"], request["patience_if_compiled"], request["compile"])
        self.family.tell("suspend")
        self.is_suspended = True
        return answer

    def wait(self, patience: float, patience_if_compiled: float, compile_limit: float) -> Message:
        """Wait for `patience` seconds of the entry's own time, beside what it spends compiling."""
        spent = at_pulse = compiling = Spent()
        last, line = Spent(time.monotonic(), self.family.cpu_seconds()), None
        while not self.leaving.is_set():
            try:
                arrived, message = self.inbox.get(timeout=POLL)
            except queue.Empty:  # a child that it forked may be holding the pipe open
                arrived = time.monotonic()
                message = {} if self.host.poll() is None else {"kind": "crashed"}
            now = Spent(max(arrived, last.wall), self.family.cpu_seconds())
            # A long step means that the whole machine stood still.
            step = Spent(min(now.wall - last.wall, 10 * POLL), max(now.cpu - last.cpu, 0))
            spent, last, kind = spent.plus(step), now, message.get("kind")
            is_current = message.get("number") == self.number
            if kind == "pulse" and is_current:
                if message.get("compiling") and compile_limit:
                    compiling = compiling.plus(spent.plus(at_pulse, -1))
                    patience = patience_if_compiled
                at_pulse, line = spent, message.get("line")
            is_answer = is_current and kind != "pulse"
            if is_answer and self.number <= 2:
                self._search()
            if kind in ("crashed", "garbled"):
                with contextlib.suppress(psutil.Error):
                    self.host.wait(1)
                return {"kind": kind, "status": self.host.poll(), "line": line, "ended": True}
            if breach := self._breach():
                return breach | {"line": line, "ended": True}
            if is_answer:
                clocks = {"seconds": spent.charged, "cpu": spent.cpu}
                return message | clocks | {"compiled": compiling.wall > 0, "ended": False}
            if compiling.charged > compile_limit:
                return {"kind": "compiling", "line": line, "ended": True}
            if spent.plus(compiling, -1).charged > patience:
                return {"kind": "time", "line": line, "patience": patience, "ended": True}
        return {"kind": "left", "ended": True}


def main() -> None:
    requests: queue.Queue[bytes] = queue.Queue()
    leaving = threading.Event()

    def listen() -> None:
        for line in sys.stdin.buffer:
            requests.put(line)
        leaving.set()
        requests.put(b"")

    threading.Thread(target=listen, daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    request = json.loads(requests.get())
    with tempfile.TemporaryDirectory(prefix="entry-", ignore_cleanup_errors=True) as folder:
        Path(folder, "entry.py").write_bytes(bytes.fromhex(request.pop("source")))
        keeper = Keeper(folder, request.pop("memory"), leaving)
        try:
            answer = keeper.wait(START_LIMIT, START_LIMIT, START_LIMIT)
            print(json.dumps(answer), flush=True)
            while not answer["ended"]:
                answer = keeper.ask(request)
                print(json.dumps(answer), flush=True)
                request = {} if answer["ended"] else json.loads(requests.get())
        finally:
            keeper.family.end(folder)


if __name__ == "__main__":
    try:
        main()
    finally:
        os._exit(0)  # an ordinary exit would wait for the thread that reads the requests
