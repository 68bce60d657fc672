"""The RAVE-TS engine with learned patterns and virtual connections: lesson 18's player."""

import dataclasses
import math
import random
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

from course.compiling import Array
from course.games import MAX, MIN, Hex
from course.games.cellsets import NONE, Cells, cell_set
from course.hex.board.bordered import BIT_OFFSETS, BLUE, RED
from course.hex.engine import Engine
from course.hex.geometry import STEPS
from course.hex.informed import CENTRAL, REMOTE, REMOTENESS, Informed, colour_at
from course.hex.knowledge.findings import examine
from course.hex.knowledge.pattern_playouts import NOT_ADJACENT, UNIT, weight_table, weighted_playout
from course.hex.knowledge.patterns import PATTERNS, stored_patterns, weight_vector
from course.hex.player import Choice, win_or_block
from course.search.monte_carlo.rollouts import RolloutLog
from course.support.errors import finite

PRIOR_SCALE = 0.1  # a move's prior win rate rises by this for each factor of e in its weight


class PatternHex(NamedTuple):
    """An `Informed` position that can take its priors, or its playouts, from pattern weights."""

    inner: Informed
    prior_table: Array  # [side, direction of the last stone, code]: see `pattern_playouts.py`
    playout_table: Array  # the same, with the weights raised to their powers
    prior_games: float  # if 0, the priors are those of `inner`
    playouts: bool

    @property
    def moves_are_cells(self) -> bool:
        return True

    @property
    def board(self) -> Hex:
        return self.inner.board

    @property
    def last(self) -> int:
        return self.inner.last

    @property
    def shortlist(self) -> Cells:
        return self.inner.shortlist

    @property
    def player(self) -> int:
        return self.inner.player

    def moves(self) -> Iterator[int]:
        for move in self.inner.moves():  # noqa: UP028 (Numba has no `yield from`)
            yield move

    def play(self, move: int) -> Self:
        return self._replace(inner=self.inner.play(move))

    def is_over(self) -> bool:
        return self.inner.is_over()

    def result(self) -> int:
        return self.inner.result()

    def prior(self, move: int) -> tuple[float, float]:
        if not self.prior_games:
            return self.inner.prior(move)
        size, direction, code = self.board.size, self.inner.direction(move), 0
        for i in range(6):
            owner = colour_at(self.board, move // size + STEPS[i][0], move % size + STEPS[i][1])
            code |= (RED * (owner == MAX) + BLUE * (owner == MIN)) << BIT_OFFSETS[i]
        weight = self.prior_table[
            int(self.player == MIN), (direction + 3) % 6 if direction >= 0 else NOT_ADJACENT, code
        ]
        share = (
            CENTRAL
            - (CENTRAL - REMOTE) * REMOTENESS[size - 1, move]
            + PRIOR_SCALE * math.log(weight / UNIT)
        )
        return min(max(share, 0.0), 1.0) * self.prior_games, self.prior_games

    def playout(self, log: RolloutLog) -> int:
        if self.playouts:
            random_state = 2 * int(random.getrandbits(62)) + 1
            return weighted_playout(self.board, self.last, self.playout_table, random_state, log)
        return self.inner.playout(log)


@dataclasses.dataclass
class Scholar(Engine):
    """An `Engine` with learned patterns and H-search. Each kind of knowledge has a switch.

    priors: a new move starts with `prior_games` virtual AMAF games, won by its pattern's weight.
    playouts: draw their moves by weight. The weights of replies to the last stone are raised to the
        power `sharpness`, and the rest to its reciprocal. This is off, as it is too slow to pay.
    connections: play a proven win at once, and otherwise search only the must-play region.
    weights: a dict from patterns to numbers; by default, those that ship.
    """

    priors: bool = True
    playouts: bool = False
    connections: bool = True
    prior_games: float = 30
    sharpness: float = 1.8
    weights: Mapping[str, float] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        finite("prior_games", self.prior_games, 1, 1e6)
        weights = weight_vector(stored_patterns() if self.weights is None else self.weights).clip(
            0, 1e9
        )
        sharpness = finite("sharpness", self.sharpness, 0.1, 10)
        powers = [sharpness if "*" in pattern else 1 / sharpness for pattern in PATTERNS]
        self._tables = weight_table(weights), weight_table(weights**powers)

    def _root(self, position: Hex, last: int, shortlist: Cells) -> Any:
        inner = super()._root(position, last, shortlist)
        if not (self.priors or self.playouts):
            return inner
        return PatternHex(
            inner, *self._tables, float(self.prior_games if self.priors else 0), bool(self.playouts)
        )

    def _think(self, position: Hex, started: float) -> Choice:
        if not self.connections:
            return super()._think(position, started)
        if self.tactics and (forced := win_or_block(position)):
            return forced
        found = examine(position)
        if found.verdict == "win":
            return Choice(found.moves[0], position.player, "proof")
        # A shortlist prevents tree reuse, which is too high a price for skipping only the fill-in.
        is_narrowed = len(found.moves) + len(found.settled) < len(list(position.moves()))
        return self._search(position, started, cell_set(found.moves) if is_narrowed else NONE)
