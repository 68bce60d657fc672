"""The `course` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from course import lessons, solving
from course.errors import CourseError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _open(options: argparse.Namespace) -> int:
    return lessons.open_lab(options.port, browser=not options.no_browser)


def _copy(options: argparse.Namespace) -> int:
    lessons.copy_to(options.folder)
    return 0


def _solve(options: argparse.Namespace) -> int:
    return solving.solve_all(options.game, options.positions, options.json)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="course",
        description="A course on games and search. With no command, opens it in JupyterLab.",
    )
    parser.add_argument("--port", type=int, help="the port for JupyterLab")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(run=_open)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    about = "copy the lessons to a folder; files that exist are kept"
    copy = commands.add_parser("lessons", help=about, description=about)
    copy.add_argument("folder", metavar="DIR", type=Path)
    copy.set_defaults(run=_copy)

    about = "find the outcome of positions under best play"
    solve = commands.add_parser("solve", help=about, description=about)
    solve.add_argument("game", type=str.lower, choices=solving.GAMES)
    solve.add_argument(
        "positions",
        metavar="POSITION",
        nargs="*",
        default=[],
        help='the moves so far, as 159 or "1, 5, 9", or "" for the start; '
        "with none, one position a line is read from standard input",
    )
    solve.add_argument("--json", action="store_true", help="print one JSON object a line")
    solve.set_defaults(run=_solve)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    # argparse stops collecting positions at the first option that comes between them.
    if rest and (options.run is not _solve or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        options.positions += rest
    try:
        return options.run(options)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (CourseError, OSError, UnicodeError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
