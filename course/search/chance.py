"""Chance's turn, as compiled code sees it."""

from typing import Any

from numba.extending import overload

from course.compiling import compiled
from course.errors import CourseError
from course.games.interface import BAD_ODDS, SLACK


def outcomes(position: Any) -> Any:
    return position.outcomes()


@overload(outcomes, strict=False, jit_options={"forceinline": True})
def _none_without_chance(position: Any) -> Any:
    if "outcomes" in position.methods:
        return outcomes
    return lambda position: [(0, 0.0) for _ in range(0)]


@compiled
def check_odds(position: Any) -> None:
    total, lowest = 0.0, 0.0
    for _, probability in outcomes(position):
        total, lowest = total + probability, min(lowest, probability)
    if not (lowest >= 0 and abs(total - 1) <= SLACK):
        raise CourseError(BAD_ODDS)
