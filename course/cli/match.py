"""`course match`: a paired match at Hex between two named players or programs."""

import argparse
from typing import Any

from course.cli.options import (
    AGENTS,
    Commands,
    add_budget,
    add_openings,
    add_workers,
    chosen_workers,
    named_player,
    read_openings,
)
from course.support.text import printable

MATCH_SECONDS = 0.1


def add_command(commands: Commands) -> None:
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
    add_budget(match, str(MATCH_SECONDS))
    add_openings(match, 2)
    match.add_argument("--limit", metavar="S", type=float, help="a slower move loses the game")
    match.add_argument("--record", metavar="FILE", help="add each game to it, and resume from it")
    add_workers(match)
    match.set_defaults(run=run)


def _agent(name: str, setup: list[str], options: argparse.Namespace) -> Any:
    from course.arena import GtpEngine, random_agent

    key = name.strip().lower()
    if key == "random":
        return random_agent
    if key in AGENTS:
        seconds = (
            MATCH_SECONDS if options.seconds is options.simulations is None else options.seconds
        )
        return named_player(key, simulations=options.simulations, seconds=seconds)
    return GtpEngine(name, setup)


def run(options: argparse.Namespace) -> int:
    from course.arena import match
    from course.games import Hex

    position = Hex(options.size)
    with chosen_workers(options) as workers:
        score = match(
            _agent(options.first, options.setup_a, options),
            _agent(options.second, options.setup_b, options),
            position,
            options.games,
            openings=read_openings(options.openings, position),
            workers=workers,
            **{name: getattr(options, name) for name in ("pie", "limit", "seed", "record")},
        )
    low, high = score.elo_interval
    print(f"{printable(options.first)}: {score}")
    print(f"Elo: {score.elo:+.0f} ({low:+.0f} to {high:+.0f})")
    return 0
