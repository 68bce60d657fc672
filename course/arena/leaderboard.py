"""The result of a tournament."""

import dataclasses
import functools
import itertools
import math
from collections import Counter, defaultdict

from course.arena.agent import Fault
from course.arena.ratings import round_robin_ratings, sparse_ratings
from course.arena.scores import Score
from course.support.text import printable


@dataclasses.dataclass(frozen=True)
class Standings:
    """A tournament's `scores`, by pairs of names. In a notebook it draws its table and ratings."""

    scores: dict[tuple[str, str], Score]

    @property
    def names(self) -> list[str]:
        """The names of the agents that have played. In a round robin, they are in entry order."""
        return list(dict.fromkeys(itertools.chain(*self.scores)))

    @property
    def is_round_robin(self) -> bool:
        """This is true if every two agents have met."""
        return len(self.scores) == math.comb(len(self.names), 2) > 0

    @functools.cached_property
    def games(self) -> dict[str, int]:
        """The number of games that each agent has played."""
        counts = dict.fromkeys(self.names, 0)
        for pairing, score in self.scores.items():
            for name in pairing:
                counts[name] += score.games
        return counts

    @functools.cached_property
    def forfeits(self) -> dict[str, list[Fault]]:
        """Why each agent forfeited, with one item for each game that it lost in that way."""
        found: dict[str, list[Fault]] = {name: [] for name in self.names}
        for pairing, score in self.scores.items():
            for game in score.played:
                for name, fault in zip(pairing, game.faults, strict=True):
                    found[name] += [fault] if fault else []
        return found

    def share(self, name: str, opponent: str) -> float:
        """Return one agent's share of the points against another, or NaN if they did not meet."""
        if (name, opponent) in self.scores:
            return self.scores[name, opponent].share
        return (
            1 - self.scores[opponent, name].share if (opponent, name) in self.scores else math.nan
        )

    def _broken(self) -> set[str]:
        """Name the agents that have forfeited, and have played no game to its end."""
        finished: Counter[str] = Counter()
        for pairing, score in self.scores.items():
            finished.update(pairing if len(score.forfeits) < score.games else ())
        return {name for name, faults in self.forfeits.items() if faults and not finished[name]}

    @functools.cached_property
    def _ratings(self) -> dict[str, tuple[float, float, float]]:
        names = sorted(self.names, key=str)  # so that the order of entry changes nothing
        # Unless all have met, the luck of the draw would tell broken agents apart. So they are
        # rated as one agent, which has lost a pair to each of the others.
        broken = set() if self.is_round_robin else self._broken()
        working = [name for name in names if name not in broken]
        numbers = dict.fromkeys(broken, len(working)) | {name: i for i, name in enumerate(working)}
        results: dict[tuple[int, int], list[float]] = defaultdict(list)
        for pairing, score in self.scores.items():
            i, j = map(numbers.__getitem__, pairing)
            if not broken.intersection(pairing):
                results[min(i, j), max(i, j)] += [p if i < j else 1 - p for p in score.pairs]
        results |= {(i, len(working)): [1] for i in range(len(working)) if broken}
        fit = round_robin_ratings if self.is_round_robin else sparse_ratings
        rows = fit(len(working) + bool(broken), results)[[numbers[name] for name in names]]
        rows = (rows - rows[:, 0].mean()).round(6) + 0.0  # equal agents tie, and none is at -0
        rated = [(name, (r[0], r[1], r[2])) for name, r in zip(names, rows.tolist(), strict=True)]
        return dict(sorted(rated, key=lambda item: -item[1][0]))

    def ratings(self) -> dict[str, tuple[float, float, float]]:
        """Return each agent's Elo and its 95% interval, as (Elo, low, high), best first.

        The ratings have a mean of 0. `docs/arena.md` gives the method.
        """
        return dict(self._ratings) if self.scores else {}

    def __repr__(self) -> str:
        lines = []
        for name, (rating, low, high) in self.ratings().items():
            lines.append(f"{printable(str(name))}: {rating:+.0f} Elo ({low:+.0f} to {high:+.0f})")
            if faults := self.forfeits[name]:
                lines[-1] += f"; forfeited {len(faults)} of {self.games[name]}: {faults[0]}"
        return "\n".join(lines) or "No pair of games has been finished."
