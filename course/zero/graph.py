"""PUCT's search graph: the positions seen so far, in which transpositions share one node."""

from typing import NamedTuple, Self

import numpy as np

from course.compiling import Array, compiled, integer, product, subroutine
from course.games import Hex

NO_NODE = 0  # node 0 is never used, so a zeroed table is an empty graph


class Graph(NamedTuple):
    """The statistics of nodes and edges. Values and proofs are for the player to move at a node."""

    used: Array  # [1]: the number of nodes
    table: Array  # [slot]: the transposition table, which finds a node by linear probing
    keys: Array  # [node, 5]: two words of red stones, two of blue, and the player to move
    network_value: Array  # [node]: the network's value, from -1 to 1
    value: Array  # [node]: the mean of that and the children's values, weighted by edge visits
    visits: Array  # [node]: the simulations that have entered it, from any parent
    proof: Array  # [node]: WIN, LOSS or UNKNOWN
    prover_asked: Array  # [node]: true once the prover has been run on it
    is_pending: Array  # [node]: true while it waits for the network, when its value is a guess
    under_way: Array  # [node]: the simulations that have entered it, and are not yet backed up
    prior: Array  # [node, cell]: the network's policy, not normalised
    allowed: Array  # [node, cell]: true if the move is legal and no proof has ruled it out
    edge_visits: Array  # [node, cell]: the simulations that have made this move here
    child: Array  # [node, cell]: the node that the move leads to, or NO_NODE until it is expanded

    @classmethod
    def empty(cls, size: int, nodes: int) -> Self:
        return cls(
            np.zeros(1, np.int64),
            np.zeros(2 * nodes + 1, np.int32),
            np.zeros((nodes + 1, 5), np.int64),
            *(np.zeros(nodes + 1, kind) for kind in ("f8", "f8", "i8", "i1", "?", "?", "i1")),
            # `find_or_add` clears each row. Zeroing them all here can take longer than a move has.
            *(np.empty((nodes + 1, size**2), kind) for kind in ("f4", "?", "i4", "i4")),
        )


@compiled
def is_full(graph: Graph) -> bool:
    return graph.used[0] + 1 == len(graph.value)


@subroutine
def find_or_add(graph: Graph, position: Hex) -> tuple[int, bool]:
    """Return the position's node, and whether it is new. The graph must not be full."""
    key, hashed = (*position.red, *position.blue, position.player), 0
    for word in key:
        hashed = product(hashed ^ hashed >> 29 ^ word ^ word >> 31, 6364136223846793005)
    slot = (hashed >> 20) % len(graph.table)
    while graph.table[slot] != NO_NODE:
        node = integer(graph.table[slot])
        stored = graph.keys[node]
        if (stored[0], stored[1], stored[2], stored[3], stored[4]) == key:
            return node, False
        slot = (slot + 1) % len(graph.table)
    node = graph.table[slot] = graph.used[0] = graph.used[0] + 1
    for i, word in enumerate(key):
        graph.keys[node, i] = word
    graph.visits[node] = graph.proof[node] = graph.prover_asked[node] = 0
    graph.is_pending[node] = graph.under_way[node] = 0
    for cell in range(graph.prior.shape[1]):
        graph.prior[node, cell] = graph.allowed[node, cell] = 0
        graph.edge_visits[node, cell] = graph.child[node, cell] = 0
    return node, True
