"""`course hex` and `course match`: the engine on standard input and output, and matches by name."""

import argparse
import io
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from course.arena import GtpEngine, match, random_agent
from course.games import Hex
from course.hex import RULES, Engine, gtp, referee

MATCH_SECONDS = 0.1


def _engine(options: argparse.Namespace) -> Engine:
    engine = Engine(
        RULES[options.agent],
        options.simulations,
        options.seconds,
        threads=options.threads,
        seed=options.seed,
    )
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
    if key in RULES:
        seconds = (
            MATCH_SECONDS if options.seconds is options.simulations is None else options.seconds
        )
        return Engine(RULES[key], options.simulations, seconds)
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
