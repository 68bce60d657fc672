"""The strongest player: PUCT with the network, the prover, and a measured swap map."""

import dataclasses
import functools
import json
from typing import ClassVar

import numpy as np

from course.games import Hex
from course.games.cellsets import each
from course.hex.knowledge.prover import LOSS, UNKNOWN, WIN, Prover
from course.hex.player import Choice, HexPlayer, win_or_block
from course.search import Arm, Estimate
from course.search.budget import UNLIMITED
from course.search.results import mean_results
from course.support.errors import finite, whole
from course.support.files import DATA
from course.zero.checkpoints import stored_network
from course.zero.examples import CELLS
from course.zero.graph import Graph
from course.zero.network import Network, checked_network
from course.zero.parallel import search
from course.zero.puct import Searcher, Tuning
from course.zero.quantised import Quantised

PARTS = ("connections", "fill_in", "proofs", "reuse", "swapping")
NODES = 800_000  # at up to 1,660 bytes each
THREADS = 8  # the most by default, since each one makes the search a little less selective
MARGIN = 0.7  # a move's lower confidence bound is Q - MARGIN / sqrt(visits)
MAX_EXACT_SIZE = 6  # on larger boards the swap map does no better than the rule of thumb


@functools.cache
def swap_map(size: int) -> tuple[float, ...]:
    """Return Red's value after each first stone, as long searches found it."""
    return tuple(
        json.loads((DATA / "zero" / "swap_map.json").read_text("utf-8"))[str(Hex(size).size)]
    )


@dataclasses.dataclass
class Expert(HexPlayer):
    """An agent that plays Hex by PUCT with a network, in the manner of AlphaZero.

    It thinks for `simulations` or `seconds` a move, or else shares out `clock` over a game.

    c: PUCT's exploration constant.
    caution: the first-play urgency reduction.
    temperature: the policy's softmax temperature.
    study_after: with `proofs`, the visits that a node needs before the prover is run on it.
    study_beyond: the prover is run only on a node whose value is at least this far from 0.
    connections: use H-search to prove wins and to find the must-play region.
    fill_in: fill in dead and captured cells, and do not search them.
    proofs: run the prover below the root too, and back up proven results (MCTS-Solver).
    reuse: keep the search graph between moves.
    swapping: use the pie rule.
    """

    simulations: int | None = None
    seconds: float | None = None
    clock: float = 300
    threads: int | None = None  # one for each core, up to THREADS; in a match, one
    seed: int | None = None
    network: Network | None = None  # by default, the one that ships
    c: float = 1.5
    caution: float = 0.2
    temperature: float = 1.2
    study_after: int = 20
    study_beyond: float = 0.6
    connections: bool = True
    fill_in: bool = True
    proofs: bool = False  # off, because it wins no more games on 11 by 11
    reuse: bool = True
    swapping: bool = True
    # To be played, a move needs at least this share of the most visited move's visits.
    least_share: ClassVar[float] = 0.15

    def __post_init__(self) -> None:
        super().__post_init__()
        network = stored_network() if self.network is None else checked_network(self.network)
        self._network = Quantised.of(network)
        prove_after = whole("study_after", self.study_after, 1)
        self._tuning = Tuning(
            finite("c", self.c, 0, 1000),
            finite("caution", self.caution, -2, 2),
            finite("temperature", self.temperature, 0.01, 1000),
            prove_after if self.proofs else UNLIMITED,
            finite("study_beyond", self.study_beyond, 0, 1),
            bool(self.proofs),
        )
        self._searchers: list[Searcher] = []

    def wants_swap(self, position: Hex) -> bool:
        """Tell whether the first stone leaves Red ahead."""
        if position.size > MAX_EXACT_SIZE:
            return super().wants_swap(position)
        return any(swap_map(position.size)[cell] > 0 for cell in each(position.red))

    def _think(self, position: Hex, started: float) -> Choice:
        return win_or_block(position) or self._search(position, started)

    def _search(self, position: Hex, started: float) -> Choice:
        # A search that is interrupted leaves its graph half updated, so that one is not kept.
        searchers, self._searchers = self._searchers_for(position.size), []
        seeds = [self._next_seed() for _ in searchers]
        graph, budget = searchers[0].graph, self._budget(position)
        root, simulations = search(searchers, position, budget.left(started), seeds)
        if graph.proof[root] == LOSS:
            # The opponent may still go wrong, so search on as if nothing had been proven.
            graph.proof[root], graph.value[root] = UNKNOWN, graph.network_value[root]
            graph.allowed[root, list(position.moves())] = True
            simulations += search(searchers, position, budget.left(started, simulations), seeds)[1]
            graph.proof[root] = graph.value[root] = LOSS
        self._searchers = searchers
        moves = np.flatnonzero(graph.allowed[root]).tolist() or list(position.moves())
        move = _surest_move(graph, root, moves, self.least_share)
        return _choice(position, graph, root, moves, move, simulations)

    def _searchers_for(self, size: int) -> list[Searcher]:
        """Return the last move's searchers if they can be reused and are under half full."""
        graph = self._searchers[0].graph if self._searchers and self.reuse else None
        if graph and graph.prior.shape[1] == size**2 and 2 * graph.used[0] < len(graph.value):
            return self._searchers
        graph, self._searchers = None, []  # frees the old graph first
        nodes = min(self._node_limit(NODES), CELLS * (self.simulations or NODES) + 2)
        shared = (
            Graph.empty(size, nodes),
            self._network,
            Prover.using(self.connections, self.fill_in),
        )
        return [Searcher.of(*shared, self._tuning) for _ in range(self._thread_count(THREADS))]


def _surest_move(graph: Graph, root: int, moves: list[int], least_share: float) -> int:
    """Of the moves with enough visits, return the one with the highest lower confidence bound.

    Visits lag behind values, so the move that now looks best may not be the most visited.
    """
    visits, q = graph.edge_visits[root, moves], -graph.value[graph.child[root, moves]]
    if not visits.any():  # a proof has ended the search before it began
        return moves[graph.prior[root, moves].argmax()]
    enough = np.flatnonzero(visits >= least_share * visits.max())
    return moves[enough[np.argmax(q[enough] - MARGIN / np.sqrt(visits[enough]))]]


def _choice(
    position: Hex, graph: Graph, root: int, moves: list[int], move: int, simulations: int
) -> Choice:
    """Describe the search that chose `move` from among `moves`."""
    visits = graph.edge_visits[root]
    wins = visits * (1 - graph.value[graph.child[root]]) / 2
    parent_visits = int(visits.sum())
    arms = {cell: Arm(float(wins[cell]), int(visits[cell]), parent_visits) for cell in moves}
    scores, proof = mean_results(arms, position), int(graph.proof[root])
    value = (
        position.player * float(graph.value[root]) if proof or move not in scores else scores[move]
    )
    line, node = [move], graph.child[root, move]
    while node and (counts := graph.edge_visits[node] * graph.allowed[node]).any():
        line.append(int(counts.argmax()))
        node = graph.child[node, line[-1]]
    nodes = int(graph.used[0])
    reason = {WIN: "proof", LOSS: "resist"}.get(proof, "forced" if len(moves) == 1 else "search")
    return Choice(
        move,
        value,
        reason,
        simulations,
        Estimate(value, move, tuple(line), simulations, nodes, arms, scores),
    )
