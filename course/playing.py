"""`course hex` and `course match`: the engine on standard input and output, and matches by name."""

import argparse
import io
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from course.arena import GtpEngine, match, random_agent
from course.errors import CourseError
from course.games import Hex
from course.hex import RULES, Engine, gtp, referee
from course.hex.player import Player
from course.zero import Expert, load_network

MATCH_SECONDS = 0.1


def _player(name: str, network: str | None = None, **settings: Any) -> Player:
    if name == "expert":
        return Expert(network=None if network is None else load_network(network), **settings)
    if network is not None:
        raise CourseError(f"only expert has a network, not {name}")
    return Engine(RULES[name], **settings)


def _engine(options: argparse.Namespace) -> Player:
    names = "network", "simulations", "seconds", "threads", "seed"
    engine = _player(options.agent, **{name: getattr(options, name) for name in names})
    engine.warm_up()
    return engine


def _requests() -> Iterable[str]:
    return io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", errors="replace")


def _answer(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def serve_gtp(options: argparse.Namespace) -> int:
    for response in gtp.serve(_engine(options), _requests()):
        _answer(f"{response}\n\n")
    return 0


def serve_referee(options: argparse.Namespace) -> int:
    size = Hex(options.size).size
    for reply in referee.serve(_engine(options), options.colour, size, _requests()):
        _answer(f"{reply}\n")
    return 0


def _agent(name: str, setup: list[str], options: argparse.Namespace) -> Any:
    key = name.strip().lower()
    if key == "random":
        return random_agent
    if key in (*RULES, "expert"):
        seconds = (
            MATCH_SECONDS if options.seconds is options.simulations is None else options.seconds
        )
        return _player(key, simulations=options.simulations, seconds=seconds)
    return GtpEngine(name, setup)


def _openings(text: str | None) -> Any:
    if text is None or text.isdecimal():
        return text and int(text)
    return [line for line in Path(text).read_text("utf-8-sig").splitlines() if line.strip()]


def play_match(options: argparse.Namespace) -> int:
    score = match(
        _agent(options.first, options.setup_a, options),
        _agent(options.second, options.setup_b, options),
        Hex(options.size),
        options.games,
        openings=_openings(options.openings),
        **{name: getattr(options, name) for name in ("pie", "limit", "seed", "record", "workers")},
    )
    low, high = score.elo_interval
    print(f"{options.first}: {score}\nElo: {score.elo:+.0f} ({low:+.0f} to {high:+.0f})")
    return 0
