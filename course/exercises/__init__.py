"""Checks for the lessons' exercises: `check("4.2", your_answer)`."""

from course.exercises.checker import Verdict, check

__all__ = ["Verdict", "check"]
