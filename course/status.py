"""One line that says what a long job is doing, and goes away when the job is done."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Report = Callable[[str], None]

PAUSE = 0.2  # seconds between updates

_current: ContextVar[Report | None] = ContextVar("status", default=None)


class _Line:
    """Rewrites one output of a notebook's cell, or one line of a terminal."""

    def __init__(self) -> None:
        self.text = ""
        self.handle: Any = None
        self.shown_at = -PAUSE

    def __call__(self, text: str) -> None:
        # A count may change thousands of times a second; news of another kind always shows.
        same_kind = text.partition(" ")[0] == self.text.partition(" ")[0]
        if text == self.text or (same_kind and time.monotonic() < self.shown_at + PAUSE):
            return
        self.shown_at = time.monotonic()
        if "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
            self._show_in_cell(text)
        elif sys.stderr.isatty():
            print(f"\r{text:{len(self.text)}}\r", end="", file=sys.stderr, flush=True)
        self.text = text

    def _show_in_cell(self, text: str) -> None:
        from IPython.display import display

        bundle = {"text/plain": text} if text else {}
        if self.handle is None:
            self.handle = display(bundle, raw=True, display_id=True)
        else:
            self.handle.update(bundle, raw=True)


@contextmanager
def status(report: Report | None = None) -> Iterator[Report]:
    """Yield a function that shows a line of text. Jobs inside this one share its line."""
    report = report or _current.get() or _Line()
    token = _current.set(report)
    try:
        yield report
    finally:
        _current.reset(token)
        if _current.get() is not report:
            report("")
