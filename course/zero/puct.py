"""PUCT: Monte Carlo tree search in which a network gives the priors and the leaves' values.

This is AlphaZero's search, run on a graph so that transpositions share their statistics, and with
the Hex prover to rule out moves. Start reading at `simulate`.

    P       a move's prior, normalised over the moves that are still allowed
    n, N    the visits to one edge, and 1 plus their total over a node's allowed edges
    Q       a move's value for the player who makes it, which is minus the value of its child
    FPU     first-play urgency: the Q that is assumed for a move with no visits

Silver and others, "A General Reinforcement Learning Algorithm that Masters Chess, Shogi, and Go
through Self-Play" (2018).
"""

import math
import random
from typing import NamedTuple, Self

import numpy as np

from course.compiling import (
    COUNT,
    STOP,
    Array,
    Kernel,
    borrowed,
    compiled,
    has_method,
    integer,
    seed_kernel,
    subroutine,
)
from course.games import Hex
from course.games.cellsets import Cells, each, meet, only
from course.hex.knowledge.prover import LOSS, UNKNOWN, WIN, Prover, prove
from course.zero.examples import CELLS
from course.zero.graph import NO_NODE, Graph, find_or_add, is_full
from course.zero.network import Network
from course.zero.quantised import Quantised, quantised_pass

ANY_MOVE = -1


class Tuning(NamedTuple):
    c: float  # the exploration constant
    fpu_reduction: float  # the most by which the FPU falls short of the parent's value
    temperature: float  # the policy's logits are divided by it
    prove_after: int  # the visits that a node below the root needs before the prover is run on it
    prove_beyond: float  # the prover is slow, so it is run only where |value| is at least this
    proofs: bool  # whether proven wins and losses are backed up, as in MCTS-Solver


class _NoProver(NamedTuple):
    """This stands for a prover with both of its parts off, so that neither is compiled."""


class Searcher(NamedTuple):
    """The state of one thread's search."""

    graph: Graph
    network: Quantised
    prover: Prover | _NoProver
    tuning: Tuning
    path: Array  # [ply]: the nodes that the current simulation has left, from the root down

    @classmethod
    def of(cls, graph: Graph, network: Network, prover: Prover, tuning: Tuning) -> Self:
        path = np.zeros(CELLS, np.int64)
        used = prover if prover.connections or prover.fill_in else _NoProver()
        return cls(graph, Quantised.of(network), used, tuning, path)


@subroutine
def simulate(searcher: Searcher, position: Hex, node: int, move: int) -> None:
    """Run one simulation from `node`: select down to a leaf, expand and evaluate it, and back up.

    The first move is `move`, unless that is ANY_MOVE. Selection also stops at a proven node, and
    at a transposition that already has as many visits as the edge that led to it.
    """
    graph, tuning, depth = searcher.graph, searcher.tuning, 0
    while not graph.proof[node]:
        searcher.path[depth], depth = node, depth + 1
        move = _select(graph, node, tuning) if move == ANY_MOVE else move
        position = position.play(move)
        child, is_new = _expand(graph, node, move, position)
        if is_new:
            _evaluate(searcher, position, child)
        graph.edge_visits[node, move] += 1
        if graph.visits[child] >= graph.edge_visits[node, move]:
            break
        graph.visits[child] += 1
        if graph.visits[child] >= tuning.prove_after:
            ask_prover(searcher, position, child)
        if graph.visits[child] == 1:
            break
        node, move = child, ANY_MOVE
    for ply in range(depth - 1, -1, -1):
        _back_up(graph, searcher.path[ply], tuning.proofs)


@compiled
def _select(graph: Graph, node: int, tuning: Tuning) -> int:
    """Return the allowed move with the highest Q + c P sqrt(N) / (1 + n)."""
    mass, visited_mass, total_visits = 0.0, 0.0, 1
    for cell in range(graph.prior.shape[1]):
        if graph.allowed[node, cell]:
            mass += graph.prior[node, cell]
            visited_mass += graph.prior[node, cell] * (graph.edge_visits[node, cell] > 0)
            total_visits += graph.edge_visits[node, cell]
    fpu = graph.value[node] - tuning.fpu_reduction * math.sqrt(visited_mass / mass)
    exploration, best, highest = tuning.c * math.sqrt(total_visits) / mass, ANY_MOVE, -math.inf
    for cell in range(graph.prior.shape[1]):
        if graph.allowed[node, cell]:
            n = graph.edge_visits[node, cell]
            q = -graph.value[graph.child[node, cell]] if n else fpu
            score = q + exploration * graph.prior[node, cell] / (1 + n)
            if score > highest:
                best, highest = cell, score
    return best


@compiled
def _expand(graph: Graph, node: int, move: int, after: Hex) -> tuple[int, bool]:
    """Link an edge to the node of the position `after` it. Return that, and whether it is new."""
    if graph.child[node, move] != NO_NODE:
        return integer(graph.child[node, move]), False
    child, is_new = find_or_add(graph, after)
    graph.child[node, move] = child
    return child, is_new


@subroutine
def _evaluate(searcher: Searcher, position: Hex, node: int) -> None:
    """Give a new node its value and priors, from the network on a randomly rotated board."""
    graph, logits = searcher.graph, searcher.network.activations.logits
    if position.is_over():  # in Hex, the player who moved last has won
        graph.proof[node] = graph.value[node] = LOSS
        return
    rotated = integer(random.getrandbits(1))
    value = quantised_pass(searcher.network, position, rotated)
    graph.network_value[node] = graph.value[node] = value
    highest = -math.inf
    for cell in each(position.empty()):
        highest = max(highest, logits[cell])
    for cell in each(position.empty()):
        # The floor keeps the priors of the moves that survive pruning from adding up to zero.
        logit = max((logits[cell] - highest) / searcher.tuning.temperature, -30)
        graph.prior[node, cell], graph.allowed[node, cell] = math.exp(logit), True


@compiled
def _back_up(graph: Graph, node: int, proofs: bool) -> None:
    """Recompute a node's value from its children's, which other paths may have changed too.

    With `proofs`, a node is won if any move is proven to win, and lost if all are proven to lose.
    """
    total, weight, has_moves = graph.network_value[node], 1, False
    for cell in range(graph.prior.shape[1]):
        child = graph.child[node, cell]
        if proofs and graph.allowed[node, cell] and graph.proof[child] == LOSS:
            graph.allowed[node].fill(False)
            graph.allowed[node, cell], graph.proof[node], graph.value[node] = True, WIN, WIN
            return
        if proofs and graph.proof[child] == WIN:
            graph.allowed[node, cell] = False
        if graph.allowed[node, cell]:
            total -= graph.edge_visits[node, cell] * graph.value[child]
            weight, has_moves = weight + graph.edge_visits[node, cell], True
    graph.value[node] = total / weight
    if not has_moves:
        graph.proof[node] = graph.value[node] = LOSS


@compiled
def _verdict(position: Hex, prover: Prover | _NoProver) -> tuple[int, Cells]:
    if has_method(prover, "using"):
        return prove(position, prover)
    return integer(UNKNOWN), position.empty()


@subroutine
def ask_prover(searcher: Searcher, position: Hex, node: int) -> None:
    """Run the prover on a node, at most once, and keep only the moves that it returns."""
    graph = searcher.graph
    looks_even = abs(graph.value[node]) < searcher.tuning.prove_beyond
    if graph.prover_asked[node] or graph.proof[node] or looks_even:
        return
    graph.prover_asked[node] = True
    verdict, moves = _verdict(position, searcher.prover)
    for cell in each(position.empty()):
        graph.allowed[node, cell] &= meet(moves, only(cell))
    if verdict:
        graph.proof[node] = graph.value[node] = verdict
    else:
        _back_up(graph, node, searcher.tuning.proofs)


@compiled
def root_node(searcher: Searcher, position: Hex) -> int:
    """Return the node to search from, evaluating it unless an earlier search has."""
    node, is_new = find_or_add(searcher.graph, position)
    if is_new:
        _evaluate(searcher, position, node)
    return node


def _run_puct(
    control: Array, searcher: Searcher, position: Hex, simulations: int, seed: int
) -> int:
    """Search until the budget or the graph is used up, or the move is clear. Return the root."""
    searcher = borrowed(searcher)
    seed_kernel(seed)
    graph, root = searcher.graph, root_node(searcher, position)
    graph.visits[root] = max(graph.visits[root], 1)
    ask_prover(searcher, position, root)
    while control[COUNT] < simulations and not (graph.proof[root] or is_full(graph)):
        simulate(searcher, position, root, integer(ANY_MOVE))
        graph.visits[root] += 1
        ask_prover(searcher, position, root)
        control[COUNT] += 1
        if control[STOP] or graph.allowed[root].sum() == 1:
            break
    return root


SEARCH = Kernel(_run_puct, "PUCT", "simulations")
