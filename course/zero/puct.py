"""PUCT: Monte Carlo tree search in which a network gives the priors and the leaves' values.

This is AlphaZero's search, run on a graph so that transpositions share their statistics, and with
the Hex prover to rule out moves. Start reading at `simulate`.

    P       a move's prior, normalised over the moves that are still allowed
    n, N    the visits to one edge, and 1 plus their total over a node's allowed edges
    Q       a move's value for the player who makes it, which is minus the value of its child
    FPU     first-play urgency: the Q that is assumed for a move with no visits

Threads can share the graph: see `parallel.py`. Until a simulation is backed up, it counts as a
loss for each move that it made. That virtual loss sends the other threads to other leaves.

Silver and others, "A General Reinforcement Learning Algorithm that Masters Chess, Shogi, and Go
through Self-Play" (2018).
"""

import math
import random
from typing import NamedTuple, Self

import numpy as np

from course.compiling import Array, compiled, has_method, integer, subroutine
from course.games import Hex
from course.games.cellsets import Cells, each, meet, only
from course.hex.knowledge.prover import LOSS, UNKNOWN, WIN, Prover, prove
from course.zero.examples import CELLS
from course.zero.graph import NO_NODE, Graph, find_or_add
from course.zero.quantised import Quantised, Scratch, quantised_pass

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
    """The state of one thread's search. Threads may share all but the last two fields."""

    graph: Graph
    network: Quantised
    prover: Prover | _NoProver
    tuning: Tuning
    scratch: Scratch
    path: Array  # [ply]: the nodes that the current simulation has left, from the root down

    @classmethod
    def of(cls, graph: Graph, network: Quantised, prover: Prover, tuning: Tuning) -> Self:
        used = prover if prover.connections or prover.fill_in else _NoProver()
        return cls(graph, network, used, tuning, Scratch.of(network.floats), np.zeros(CELLS, "i8"))


@compiled
def simulate(searcher: Searcher, position: Hex, node: int, move: int) -> None:
    """Run one simulation from `node`, whose first move is `move`, unless that is ANY_MOVE."""
    position, leaf, depth = descend(searcher, position, node, move)
    finish(searcher, position, leaf, depth, evaluate(searcher, position, leaf))


@subroutine
def descend(searcher: Searcher, position: Hex, node: int, move: int) -> tuple[Hex, int, int]:
    """Select down to a leaf and expand it. Return its position, its node, and the path's length.

    The node is NO_NODE if there is nothing to evaluate. That is so at a proven node, at one that is
    pending, and at a transposition that already has as many visits as the edge that led to it.
    """
    graph, tuning, depth = searcher.graph, searcher.tuning, 0
    while not graph.proof[node]:
        searcher.path[depth], depth = node, depth + 1
        graph.under_way[node] += 1
        move = _select(graph, node, tuning) if move == ANY_MOVE else move
        position = position.play(move)
        child, is_new = _expand(graph, node, move, position)
        graph.edge_visits[node, move] += 1
        if is_new and position.is_over():  # in Hex, the player who moved last has won
            graph.proof[child] = graph.value[child] = LOSS
        elif is_new:
            graph.is_pending[child], graph.value[child] = True, -graph.value[node]
            graph.visits[child] = graph.under_way[child] = 1
            return position, child, depth
        if graph.is_pending[child] or graph.visits[child] >= graph.edge_visits[node, move]:
            break
        graph.visits[child] += 1
        if graph.visits[child] >= tuning.prove_after:
            ask_prover(searcher, position, child)
        node, move = child, ANY_MOVE
    return position, integer(NO_NODE), depth


@compiled
def evaluate(searcher: Searcher, position: Hex, leaf: int) -> float:
    """Run the network on a leaf, with the board rotated at random. It does not touch the graph."""
    if leaf == NO_NODE:
        return 0.0
    rotated = integer(random.getrandbits(1))
    return quantised_pass(searcher.network, position, rotated, searcher.scratch)


@subroutine
def finish(searcher: Searcher, position: Hex, leaf: int, depth: int, value: float) -> None:
    """Give a leaf the value and the priors that `evaluate` found, and back up along the path."""
    graph, logits, tuning = searcher.graph, searcher.scratch.activations.logits, searcher.tuning
    if leaf != NO_NODE:
        graph.network_value[leaf] = graph.value[leaf] = value
        graph.is_pending[leaf], graph.under_way[leaf] = False, 0
        highest = -math.inf
        for cell in each(position.empty()):
            highest = max(highest, logits[cell])
        for cell in each(position.empty()):
            # The floor keeps the priors of the moves that survive pruning from adding up to zero.
            logit = max((logits[cell] - highest) / tuning.temperature, -30)
            graph.prior[leaf, cell], graph.allowed[leaf, cell] = math.exp(logit), True
        if graph.visits[leaf] >= tuning.prove_after:
            ask_prover(searcher, position, leaf)
    for ply in range(depth - 1, -1, -1):
        graph.under_way[searcher.path[ply]] -= 1
        _back_up(graph, searcher.path[ply], tuning)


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
            n, q = graph.edge_visits[node, cell], fpu
            if n:
                child = graph.child[node, cell]
                q = -graph.value[child]
                q -= (1 + q) * min(graph.under_way[child], n) / n  # the virtual loss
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
def _back_up(graph: Graph, node: int, tuning: Tuning) -> None:
    """Recompute a node's value from its children's, which other paths may have changed too.

    With `proofs`, a node is won if any move is proven to win, and lost if all are proven to lose.
    """
    if graph.proof[node]:  # another thread has proven it meanwhile
        return
    total, weight, has_moves, proofs = graph.network_value[node], 1.0, False, tuning.proofs
    for cell in range(graph.prior.shape[1]):
        child = graph.child[node, cell]
        if proofs and graph.allowed[node, cell] and graph.proof[child] == LOSS:
            graph.allowed[node].fill(False)
            graph.allowed[node, cell], graph.proof[node], graph.value[node] = True, WIN, WIN
            return
        if proofs and graph.proof[child] == WIN:
            graph.allowed[node, cell] = False
        if graph.allowed[node, cell]:
            n = graph.edge_visits[node, cell]
            total -= n * graph.value[child]
            weight, has_moves = weight + n, True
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
        _back_up(graph, node, searcher.tuning)


@compiled
def root_node(searcher: Searcher, position: Hex) -> int:
    """Return the node to search from, evaluating it unless an earlier search has."""
    node, is_new = find_or_add(searcher.graph, position)
    if is_new:
        finish(searcher, position, node, integer(0), evaluate(searcher, position, node))
    searcher.graph.visits[node] = max(searcher.graph.visits[node], 1)
    return node
