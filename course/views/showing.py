"""Turns whatever a lesson wants to show into a picture."""

import html
from typing import Any

from IPython.core.getipython import get_ipython

from course.arena import Standings
from course.errors import CourseError
from course.games import Tree
from course.views.boards import board, draw_board
from course.views.pictures import Picture, joined, paragraph, verbatim
from course.views.standings import draw_standings
from course.views.trees import draw_tree


def show(*things: Any) -> Picture:
    """Positions, pictures and text together, as one picture."""
    return joined(map(_picture, things))


def _picture(thing: Any) -> Picture:
    if isinstance(thing, Picture):
        return thing
    if isinstance(thing, str):
        return paragraph(thing)
    if isinstance(thing, Standings):
        return draw_standings(thing)
    if isinstance(thing, Tree):
        return draw_tree(thing)
    if hasattr(thing, "moves") and hasattr(thing, "player"):
        return board(thing)
    if type(thing) in (list, tuple):
        return show(*thing)
    return verbatim(repr(thing))


def _as_html(position: Any) -> str:
    try:
        return _picture(position).still
    except CourseError as error:
        return html.escape(f"{position!r:.200}: {error}")


def draw_positions_in_cells() -> None:
    """The games know nothing of pictures, so IPython is told how to show them."""
    shell: Any = get_ipython()
    if shell:
        for game in {Standings, Tree, *draw_board.registry} - {object}:
            shell.display_formatter.formatters["text/html"].for_type(game, _as_html)
