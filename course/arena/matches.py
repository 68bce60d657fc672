"""A match between two agents, and how far its score can be trusted."""

import dataclasses
import math
from statistics import NormalDist

from course.arena.table import Agent, Table
from course.errors import CourseError, whole
from course.games.interface import Position
from course.search.playouts import MAX_PLAYOUT
from course.seeds import chosen_seed, seeded
from course.status import status

Z = NormalDist().inv_cdf(0.975)


def wilson(points: float, games: int) -> tuple[float, float]:
    """A 95% interval for a share of points. Unlike mean ± 2 errors, it is sound at 0% and 100%."""
    centre = (points + Z**2 / 2) / (games + Z**2)
    spread = Z * math.sqrt(points * (games - points) / games + Z**2 / 4) / (games + Z**2)
    return (centre - spread if points else 0.0), (centre + spread if points < games else 1.0)


@dataclasses.dataclass(frozen=True)
class Score:
    """How the first agent did."""

    wins: int
    draws: int
    losses: int

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def share(self) -> float:
        """Its share of the points, with a draw worth half a win."""
        return (self.wins + self.draws / 2) / self.games

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.share * self.games, self.games)

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"{self.share:.0%} of {self.games:,} games (95% interval {low:.0%} to {high:.0%}): "
            f"won {self.wins}, drew {self.draws}, lost {self.losses}"
        )


def play_out(table: Table, agents: tuple[Agent, Agent]) -> Table:
    while not table.position.is_over():
        if len(table.history) == MAX_PLAYOUT:
            raise CourseError(f"a game went on for more than {MAX_PLAYOUT:,} moves")
        table = table.ask(agents[table.seat])
    return table


def match(
    first: Agent,
    second: Agent,
    position: Position,
    games: int = 100,
    *,
    pie: bool = False,
    seed: int | None = None,
) -> Score:
    """Play `games` games from `position`, taking turns to start, and score them for `first`."""
    games, seed = whole("games", games, 1), chosen_seed(seed)
    for agent in (first, second):
        if not callable(agent):
            raise CourseError(f"an agent is a function from a position to a move, not {agent!r}")
    points = []
    with status() as report:
        for game in range(games):
            report(f"Playing game {game + 1:,} of {games:,}")
            seat = game % 2
            with seeded(f"{seed} {game}"):
                agents = (second, first) if seat else (first, second)
                points.append(play_out(Table.start(position, pie), agents).points(seat))
    return Score(*map(points.count, (1, 0.5, 0)))
