"""A process and all that it has started, so that none of them is left behind."""

import atexit
import contextlib
import functools
import os
import tempfile
import time
from importlib.util import cache_from_source
from typing import Any

import psutil

PATIENCE = 60  # seconds for killed processes to go


class Family:
    """A process and its descendants."""

    def __init__(self, head: Any) -> None:
        self.head, self.members = head, {head}

    def note_children(self) -> None:
        """Children must be noted early, since they cannot be found once their parent has died."""
        with contextlib.suppress(psutil.NoSuchProcess):
            self.members.update(self.head.children(recursive=True))

    def memory(self) -> int:
        total = 0
        for process in self.members:
            with contextlib.suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
        return total

    def cpu_seconds(self) -> float:
        """Give the CPU time that the members have used, with that of their finished children."""
        total = 0.0
        for process in self.members:
            with contextlib.suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def kill(self) -> None:
        self.note_children()
        for process in self.members:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.head.wait()
        deadline = time.monotonic() + PATIENCE
        while any(map(_is_alive, self.members)) and time.monotonic() < deadline:
            time.sleep(0.005)


def _is_alive(process: Any) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@functools.cache
def bytecode_environment() -> dict[str, str]:
    """Give the variables with which new Pythons share bytecode, if the install has none.

    That is so in many containers, and each process then takes three times as long to start.
    """
    if os.path.exists(cache_from_source(psutil.__file__)):
        return {}
    folder = tempfile.TemporaryDirectory(prefix="bytecode-", ignore_cleanup_errors=True)
    atexit.register(folder.cleanup)
    return {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder.name}
