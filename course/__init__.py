"""The package behind the lessons: games, compiled searches, matches, pictures and checks."""

from course.errors import CourseError

__all__ = ["CourseError"]
