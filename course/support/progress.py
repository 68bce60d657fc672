"""One line that says what a long job is doing, and goes away when the job is done."""

import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Report = Callable[[str], None]
Item = TypeVar("Item")

PATIENCE = 1.0  # seconds that a job must have run before its progress shows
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


class Progress:
    """One job's use of the line. Call it with some text; a job that ends quickly shows none."""

    def __init__(self, show: Report) -> None:
        self.show = show  # writes at once, for news of a wait that is still to come
        self.started = time.monotonic()

    @property
    def is_due(self) -> bool:
        """Tell whether the job has run for long enough to show its progress."""
        return time.monotonic() > self.started + PATIENCE

    def __call__(self, text: str) -> None:
        if self.is_due:
            self.show(text)


@contextmanager
def status(show: Report | None = None) -> Iterator[Progress]:
    """Yield a job's `Progress`. Jobs inside this one share its line, or its own way to `show`."""
    show = show or _current.get() or _Line()
    token = _current.set(show)
    try:
        yield Progress(show)
    except KeyboardInterrupt as stop:
        # IPython shows this in place of a traceback through the package.
        vars(stop)["_render_traceback_"] = lambda: ["Stopped."]
        raise
    finally:
        _current.reset(token)
        if _current.get() is not show:
            show("")


def counting(items: Collection[Item], name: str) -> Iterator[Item]:
    """Yield the items of a long loop, and show its progress: "Game 40 of 300, about 9 s left"."""
    show = _current.get() or _Line()
    try:
        for done, item in enumerate(items):
            if done <= 1:  # the first item may have had to compile, so it is not timed
                started = time.monotonic()
            text = f"{name} {done + 1:,} of {len(items):,}"
            if done > 1:
                left = (time.monotonic() - started) / (done - 1) * (len(items) - done)
                text += f", about {left:,.0f} s left"
            show(text)
            yield item
    finally:
        show("")
