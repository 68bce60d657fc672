"""One line that says what a long job is doing, and goes away when the job is done."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Report = Callable[[str], None]

_current: ContextVar[Report | None] = ContextVar("status", default=None)


class _Line:
    """Rewrites one output of a notebook's cell, or one line of a terminal."""

    def __init__(self) -> None:
        self.text = ""
        self.handle: Any = None

    def __call__(self, text: str) -> None:
        if text == self.text:
            return
        if "ipykernel" in sys.modules:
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
