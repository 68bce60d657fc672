"""The `course` command."""

import argparse
import importlib
import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from course import lessons, solving
from course.errors import CourseError

AGENTS = ("ucb", "ts", "rave-ucb", "rave-ts", "expert")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _open(options: argparse.Namespace) -> int:
    return lessons.open_lab(options.port, browser=not options.no_browser)


def _copy(options: argparse.Namespace) -> int:
    lessons.copy_to(options.folder, solutions=not options.no_solutions)
    return 0


def _solve(options: argparse.Namespace) -> int:
    return solving.solve_all(options.game, options.positions, options.json)


def _nash(options: argparse.Namespace) -> int:
    from course.equilibria import all_equilibria, read_nfg  # so that --help does not wait for SciPy

    found = all_equilibria(read_nfg(options.file))
    print(json.dumps([each._asdict() for each in found], default=str) if options.json else found)
    if options.json and found.continua():
        print(found.in_words(), file=sys.stderr)
    return 0


def _late(module: str, name: str) -> Callable[[argparse.Namespace], int]:
    """Imported late, so that `course --help` does not wait for Numba."""
    return lambda options: getattr(importlib.import_module(f"course.{module}"), name)(options)


def _add_budget(parser: argparse.ArgumentParser, default: str) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--seconds", metavar="S", type=float, help=f"a move (default: {default})")
    budget.add_argument("--simulations", metavar="N", type=int, help="a move, over all threads")
    parser.add_argument("--seed", metavar="N", type=int)


def _add_hex(commands: Any) -> None:
    about = "run the Hex engine on standard input and output, or train it"
    engine = commands.add_parser("hex", help=about, description=about)
    protocols = engine.add_subparsers(title="commands", metavar="COMMAND", required=True)
    gtp = protocols.add_parser("gtp", help="the Go Text Protocol, as HexGui speaks it")
    gtp.set_defaults(run=_late("playing", "serve_gtp"))
    referee = protocols.add_parser("referee", help="the lines of the Manchester COMP34111 referee")
    referee.add_argument(
        "colour", metavar="COLOUR", type=str.upper, choices=["R", "B"], help="R or B"
    )
    referee.add_argument("size", metavar="SIZE", type=int)
    referee.set_defaults(run=_late("playing", "serve_referee"))
    for protocol in (gtp, referee):
        protocol.add_argument("--agent", type=str.lower, choices=AGENTS, default=AGENTS[-1])
        _add_budget(protocol, "a share of 300 s a game")
        protocol.add_argument("--threads", metavar="N", type=int, help="default: one for each core")
        protocol.add_argument("--network", metavar="FILE", help="for expert, in place of its own")
    _add_train(protocols)


def _add_train(commands: Any) -> None:
    about = "train a network by self-play, going on from what is in DIR"
    train = commands.add_parser("train", help=about, description=about)
    train.add_argument("folder", metavar="DIR", type=Path)
    train.add_argument("--generations", metavar="N", type=int, help="default: as many as made ours")
    train.add_argument("--workers", metavar="N", type=int, help="default: one for each core")
    train.add_argument("--scheduler", metavar="ADDRESS", help="play the games on this Dask cluster")
    train.set_defaults(run=_late("training", "run"))


def _add_match(commands: Any) -> None:
    about = "play a paired match at Hex, and score it for A"
    match = commands.add_parser("match", help=about, description=about)
    for name, side in [("first", "A"), ("second", "B")]:
        match.add_argument(
            name,
            metavar=side,
            help=f"{', '.join(AGENTS)}, random, or a GTP engine's command, in quotes",
        )
        match.add_argument(
            f"--setup-{side.lower()}",
            metavar="COMMAND",
            action="append",
            default=[],
            help=f"a GTP command to send to {side} before each game; may be repeated",
        )
    match.add_argument(
        "--games", metavar="N", type=int, default=20, help="an even number (default: 20)"
    )
    match.add_argument("--size", metavar="N", type=int, default=11)
    _add_budget(match, "0.1")
    match.add_argument(
        "--openings",
        metavar="N|FILE",
        help="so many random moves (default: 2), or a file with one opening a line",
    )
    match.add_argument("--pie", action="store_true", help="allow a swap; no openings by default")
    match.add_argument("--limit", metavar="S", type=float, help="a slower move loses the game")
    match.add_argument("--record", metavar="FILE", help="add each game to it, and resume from it")
    match.add_argument("--workers", metavar="N", type=int, help="games side by side")
    match.set_defaults(run=_late("playing", "play_match"))


def _add_check(commands: Any) -> None:
    about = "run saved lessons, and report which exercises pass"
    warning = (
        "This runs each notebook's code, which can do anything that you can. Check other people's "
        "work in a container or a spare account. The notebooks themselves are only read."
    )
    check = commands.add_parser("check", help=about, description=f"{about.capitalize()}. {warning}")
    check.add_argument("notebooks", metavar="NOTEBOOK", type=Path, nargs="+")
    check.add_argument("--csv", action="store_true", help="print CSV, for a spreadsheet")
    check.add_argument(
        "--limit", metavar="S", type=float, default=600, help="seconds a notebook (default: 600)"
    )
    check.add_argument("--workers", metavar="N", type=int, help="default: one for each core")
    check.set_defaults(run=_late("exercises.marking", "check_all"))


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
    copy.add_argument("--no-solutions", action="store_true", help="leave out the worked answers")
    copy.set_defaults(run=_copy)
    _add_check(commands)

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

    about = "list all the extreme equilibria of a two-player game, exactly"
    nash = commands.add_parser("nash", help=about, description=about)
    nash.add_argument("file", metavar="FILE", type=Path, help="a Gambit .nfg file")
    nash.add_argument("--json", action="store_true", help="print a list of JSON objects")
    nash.set_defaults(run=_nash)
    _add_hex(commands)
    _add_match(commands)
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
