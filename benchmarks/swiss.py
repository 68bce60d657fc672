"""How well a Swiss recovers the true order of 120 entries, beside a round robin.

uv run python benchmarks/swiss.py [CLASSES]

The arena does the pairing and the rating, but each game's result is drawn from the true ratings.
"""

import itertools
import sys
from collections.abc import Generator
from functools import partial

import numpy as np
from scipy.stats import spearmanr

from course.arena import Standings, expected_share
from course.arena.referee import Game
from course.arena.tournaments import Tournament
from course.arena.workers import Job
from course.games import Coins

ENTRIES = 120
SPREADS = (200, 400)  # the standard deviation of the true ratings
SWISSES = [(4, 2), (8, 2), (4, 10)]  # rounds, and games a match


def swiss(true: np.ndarray, rounds: int, games: int, rng: np.random.Generator) -> Standings:
    def play(jobs: list[Job], workers: object) -> Generator[tuple[Job, Game], None, None]:
        for conditions, number in jobs:
            first, second = (agent() for agent in conditions.agents)
            won = rng.random() < expected_share(first - second)
            yield (conditions, number), Game(number, float(won), (), "", (0, 0))

    agents = {str(n): partial(float, rating) for n, rating in enumerate(true)}
    event = Tournament(agents, Coins(9), games, pairing="swiss", rounds=rounds)
    return Standings(event.run(None, int(rng.integers(2**32)), 1, play))


def round_robin_points(true: np.ndarray, games: int, rng: np.random.Generator) -> np.ndarray:
    """In a round robin, the ratings are in the order of the points."""
    first, second = np.array(list(itertools.combinations(range(len(true)), 2))).T
    wins = rng.binomial(games, list(map(expected_share, true[first] - true[second])))
    return np.bincount(first, wins, len(true)) + np.bincount(second, games - wins, len(true))


def agreement(true: np.ndarray, found: np.ndarray) -> list[float]:
    """Spearman's correlation, the mean error in places, and the share of the best tenth found."""
    places = [np.argsort(np.argsort(-ratings)) for ratings in (true, found)]
    best = [place < len(true) // 10 for place in places]
    error = np.abs(places[0] - places[1]).mean()
    return [spearmanr(true, found)[0], error, (best[0] & best[1]).sum() / best[0].sum()]


def main(classes: int) -> None:
    print(
        "| Spread | Pairing | Games | Spearman | Places out | Best 12 found | Interval | Covers |"
    )
    print("|--:|---|--:|--:|--:|--:|--:|--:|")
    for spread in SPREADS:
        rng = np.random.default_rng(0)
        fields = [field - field.mean() for field in rng.normal(0, spread, (classes, ENTRIES))]
        for rounds, games in SWISSES:
            figures = []
            for true in fields:
                standings = swiss(true, rounds, games, rng)
                ratings = standings.ratings()
                found, low, high = np.array([ratings[str(n)] for n in range(ENTRIES)]).T
                intervals = [(high - low).mean() / 2, ((low <= true) & (true <= high)).mean()]
                figures.append(
                    [sum(standings.games.values()) / 2, *agreement(true, found), *intervals]
                )
            row = "{:,.0f} | {:.3f} | {:.1f} | {:.0%} | ±{:.0f} | {:.0%}".format(
                *np.mean(figures, 0)
            )
            print(
                f"| {spread} | Swiss, {rounds} rounds, {games} games a match | {row} |", flush=True
            )
        for games in (2, 20):
            figures = [agreement(true, round_robin_points(true, games, rng)) for true in fields]
            row = "{:.3f} | {:.1f} | {:.0%}".format(*np.mean(figures, 0))
            total = ENTRIES * (ENTRIES - 1) // 2 * games
            print(f"| {spread} | Round robin, {games} games a match | {total:,} | {row} | | |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
