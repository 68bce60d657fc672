"""The course's one kind of error, and the checks on numbers that raise it."""

import math
import numbers
import sysconfig
import traceback
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent
LIBRARIES = (str(PACKAGE), sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))


class CourseError(ValueError):
    """Something given to the course cannot be used; the message says what."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback: the caller's own line, then the cause."""
        return [*learners_line(self), f"CourseError: {self}"]


def learners_line(error: BaseException) -> list[str]:
    """The innermost line of the learner's own that led to `error`, if its text is known."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.line and not any(map(Path(frame.filename).is_relative_to, LIBRARIES))
    ]
    return [f"line {frame.lineno}: {frame.line}" for frame in frames[-1:]]


def describe(error: BaseException) -> str:
    """An error in a line or two: the cause, and where the learner's code met it."""
    if isinstance(error, CourseError):
        return str(error)
    return "\n  ".join([f"{type(error).__name__}: {error}", *learners_line(error)])


def whole(name: str, value: Any, low: int, high: int = 2**62) -> int:
    """`value` as a plain int, if it is a whole number from `low` to `high`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise CourseError(f"{name} must be a whole number, not {value!r}")
    number = int(value)
    if number < low:
        raise CourseError(f"{name} must be at least {low:,}, not {number:,}")
    if number > high:
        raise CourseError(f"{name} must be at most {high:,}, not {number:,}")
    return number


def finite(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """`value` as a float, if it is a finite number from `low` to `high`."""
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise CourseError(f"{name} must be a finite number, not {value!r}")
    number = float(value)
    if number < low:
        raise CourseError(f"{name} must be at least {low:g}, not {number:g}")
    if number > high:
        raise CourseError(f"{name} must be at most {high:g}, not {number:g}")
    return number
