"""The options that several commands share, and the Hex player that they describe."""

import argparse
import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from course.support.errors import CourseError

if TYPE_CHECKING:
    from course.hex.player import HexPlayer

Commands: TypeAlias = "argparse._SubParsersAction[Any]"

AGENTS = ("ucb", "ts", "rave-ucb", "rave-ts", "expert")


def add_budget(parser: argparse.ArgumentParser, default: str) -> None:
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--seconds", metavar="S", type=float, help=f"a move (default: {default})")
    budget.add_argument("--simulations", metavar="N", type=int, help="a move, over all threads")
    parser.add_argument("--seed", metavar="N", type=int)


def add_openings(parser: argparse.ArgumentParser, default: int) -> None:
    parser.add_argument(
        "--openings",
        metavar="N|FILE",
        help=f"so many random moves (default: {default}), or a file with one opening a line",
    )
    parser.add_argument("--pie", action="store_true", help="allow a swap; no openings by default")


def read_openings(text: str | None, position: Any) -> Any:
    """Turn `--openings` into the arena's option. An error in a file is given with its line."""
    from course.arena.matches import read_opening

    if text is None or text.strip().lstrip("+-").isdecimal():
        return text and int(text)
    lines = Path(text).read_text("utf-8-sig", errors="replace").split("\n")
    return [
        read_opening(position, line, f"{text}, line {number}")
        for number, line in enumerate(lines, start=1)
        if line.strip()
    ]


def add_workers(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", metavar="N", type=int, help="games side by side")
    where.add_argument("--scheduler", metavar="ADDRESS", help="play the games on this Dask cluster")


def chosen_workers(options: argparse.Namespace) -> contextlib.AbstractContextManager[Any]:
    """Give the arena's `workers`: a cluster's executor, a number, or None."""
    if options.scheduler:
        return cluster(options.scheduler)
    return contextlib.nullcontext(options.workers)


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise CourseError("a cluster needs Dask: install the course's `cluster` extra") from None
    try:
        client = Client(address)
    except ValueError as error:
        raise CourseError(f"cannot use the scheduler {address!r}: {error}") from None
    with client:
        yield client.get_executor(pure=False)


def named_player(name: str, network: str | None = None, **settings: Any) -> "HexPlayer":
    """Make one of the `AGENTS`. Only the expert can be given the file of a `network`."""
    from course.hex import RULES, Engine
    from course.zero import Expert, load_network

    if name == "expert":
        return Expert(network=None if network is None else load_network(network), **settings)
    if network is not None:
        raise CourseError(f"only expert has a network, not {name}")
    return Engine(RULES[name], **settings)
