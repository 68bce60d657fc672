"""Games of a network against itself, which make the examples that it learns from.

Each move is chosen by the root search in `gumbel.py`, which also gives the policy target. The value
target is the lambda-return of the values that this search and the later ones found.

A game may have a late start, which is a long balanced opening. Its moves are sampled from the
policy without a search, and give no examples. The network's values are worst on a crowded board,
which few games reach while they are still close.
"""

import math
import random

import numpy as np

from course.compiling import COUNT, STOP, Array, Kernel, borrowed, compiled, integer, seed_kernel
from course.games import Hex
from course.games.cellsets import each
from course.hex.knowledge.prover import LOSS, Prover
from course.support.errors import finite, whole
from course.support.progress import status
from course.support.seeds import chosen_seed
from course.zero.examples import Examples, write_position
from course.zero.graph import Graph
from course.zero.gumbel import CANDIDATES, GumbelRoot, search_targets, sequential_halving
from course.zero.network import Network, checked_network
from course.zero.puct import Searcher, Tuning, ask_prover, root_node
from course.zero.quantised import Quantised

LAMBDA = 0.8
MOVES_AFTER_PROOF = 3  # play goes on so long, because searches will meet proven positions too
EPSILON = 0.02  # the chance of a random move, so that the network sees blunders too
TUNING = Tuning(
    c=1.5, fpu_reduction=0.2, temperature=1.0, prove_after=24, prove_beyond=0.6, proofs=True
)
SMALL_SIZE = 7  # up to this size the prover is quick, and is run in even positions too
LATEST_START = 0.45  # the largest share of the board that a late start fills
EVEN, DRAWS = 0.4, 4  # a late start draws up to DRAWS moves to find a value within EVEN of 0
MAX_SIMULATIONS, MAX_GAMES = 2000, 10_000


@compiled
def _sample_move(position: Hex, priors: Array, power: float) -> int:
    """Draw a legal move in proportion to its prior to the `power`, by the Gumbel-max trick."""
    best, highest = -1, -math.inf
    for cell in each(position.empty()):
        score = power * math.log(priors[cell]) + np.random.gumbel(0, 1)
        if score > highest:
            best, highest = cell, score
    return best


@compiled
def _late_start(searcher: Searcher, position: Hex, stones: int) -> tuple[Hex, int]:
    """Draw `stones` moves from the policy, preferring those that leave the game even.

    Return the last position that the network thought even, and the move that led to it.
    """
    graph, start, last = searcher.graph, position, integer(-1)
    for ply in range(stones):
        priors, move, nearest = graph.prior[root_node(searcher, position)], integer(-1), math.inf
        for draw in range(DRAWS):
            # The temperature rises with each draw, so that the leader finds a weaker move.
            drawn = _sample_move(position, priors, 0.7**draw if ply else 0.0)
            if position.play(drawn).is_over():
                return start, last
            lead = abs(graph.value[root_node(searcher, position.play(drawn))])
            if lead < nearest:
                move, nearest = drawn, lead
            if lead < EVEN:
                break
        position = position.play(move)
        if nearest < EVEN:
            start, last = position, move
    return start, last


def _play_game(
    control: Array,
    searcher: Searcher,
    position: Hex,
    late_stones: int,
    simulations: int,
    seed: int,
    examples: Examples,
    root: GumbelRoot,
    cuts_trace: Array,  # [row]: true where the lambda-return ignores what follows
) -> int:
    """Play one game into `examples`, and return the number of rows that it filled."""
    searcher, examples, root, cuts_trace = borrowed((searcher, examples, root, cuts_trace))
    seed_kernel(seed)
    graph, rows, proven_plies = searcher.graph, 0, 0
    position, last = _late_start(searcher, position, late_stones)
    while not (position.is_over() or proven_plies > MOVES_AFTER_PROOF or control[STOP]):
        node = root_node(searcher, position)
        ask_prover(searcher, position, node)
        move = sequential_halving(searcher, position, node, simulations, root)
        write_position(examples, rows, position, last)
        proven_plies, explores = proven_plies + 1 if graph.proof[node] else 0, False
        if graph.proof[node] == LOSS:  # no move is better than another, so there is no policy
            examples.values[rows], last = LOSS, _sample_move(position, graph.prior[node], 1.0)
        else:
            policy = examples.policies[rows]
            examples.values[rows] = search_targets(graph, node, root.logits, policy)
            explores = proven_plies == 0 and (last < 0 or random.random() < EPSILON)
            last = _sample_move(position, graph.prior[node], 0.0) if explores else move
        # What follows a proof or a random move says nothing more about this position.
        cuts_trace[rows] = explores or proven_plies > 0
        position, rows = position.play(last), rows + 1
        control[COUNT] += 1
    for row in range(rows - 2, -1, -1):
        if not cuts_trace[row]:
            examples.values[row] += LAMBDA * (-examples.values[row + 1] - examples.values[row])
    return rows


_PLAY_GAME = Kernel(_play_game, "self-play", "moves")


def self_play(
    network: Network,
    size: int,
    games: int,
    simulations: int = 24,
    *,
    knowledge: bool = True,
    late_starts: float = 0,
    seed: int | None = None,
) -> Examples:
    """Play `games` games, each from a random first stone, and return their examples.

    With `knowledge`, the prover rules out moves and ends games early. `late_starts` is the chance
    that a game begins instead from an even position with many stones.
    """
    network = checked_network(network)
    start, games = Hex(size), whole("games", games, 1, MAX_GAMES)
    simulations = whole("simulations", simulations, 1, MAX_SIMULATIONS)
    late_starts = finite("late_starts", late_starts, 0, 1)
    cells, rng = start.size**2, random.Random(chosen_seed(seed))
    graph = Graph.empty(start.size, cells * (simulations + 2 * CANDIDATES))
    tuning = TUNING._replace(prove_beyond=0.0) if start.size <= SMALL_SIZE else TUNING
    searcher = Searcher.of(graph, Quantised.of(network), Prover.using(knowledge, knowledge), tuning)
    buffers = GumbelRoot.blank(cells), np.zeros(cells, bool)
    played = []
    with status() as report:
        for game in range(games):
            report(f"Playing itself: game {game + 1:,} of {games:,}")
            graph.used[:], graph.table[:] = 0, 0
            examples = Examples.blank(cells)
            is_late = late_starts and rng.random() < late_starts
            stones = round(rng.uniform(0, LATEST_START) * cells) if is_late else 0
            rows, _ = _PLAY_GAME(
                searcher, start, stones, simulations, rng.getrandbits(32), examples, *buffers
            )
            played.append(examples.rows(np.arange(rows)))
    return Examples.joined(played)
