"""H-search (Anshelevich, 2002): virtual connections, built from small ones by two rules.

A *full* connection joins two nodes even if the opponent moves first, and a *semi* connection if
we do, at its key. Its *carrier* is the empty cells that it needs.

AND: two full connections that share an end and nothing else make a full one if we own that end,
and a semi one if it is empty. OR: semi connections make a full one if no cell is in all of them.

The limits below only lose connections. Whatever is found is true.
"""

from typing import NamedTuple, Self

import numpy as np

from course.compiling import Array, compiled, integer, share_with_kernels, subroutine
from course.games import Hex
from course.games.cellsets import NONE, Cells, both, count, each, either, meet, only, without
from course.hex.chains import FAR, NEAR, NODES, Chains, find_chains, read, write

FULL, SEMI = 0, 1
KEPT = (6, 12)  # the most carriers of each kind for one pair of nodes; the smallest stay
SLOTS = max(KEPT)
MAX_FOUND, MAX_LINKS = 20_000, 400  # full connections in all, and at one node

# How many full connections there are; and of the semi connections between the edges, the smallest
# one's key and size, and the cells that are in all.
News = tuple[int, int, int, Cells]


class Web(NamedTuple):
    """The connections of one player. A shelf holds those of one kind between one pair of nodes."""

    chains: Chains
    stocked: Array  # how many carriers each shelf has
    carriers: Array
    found: Array  # the full connections in the order found: their two ends and carrier
    degree: Array  # for each node, how many of those have been combined and are in `links`
    links: Array  # each one's carrier with its other end added, and that end

    @classmethod
    def blank(cls) -> Self:
        shelves = 2 * NODES**2
        shapes = (shelves * SLOTS, 2), (MAX_FOUND, 4), NODES, (NODES * MAX_LINKS, 3)
        return cls(
            Chains.blank(), np.zeros(shelves, np.int8), *(np.zeros(s, np.int64) for s in shapes)
        )


def shelf_of(kind: int, a: int, b: int) -> int:
    return (kind * NODES + max(a, b)) * NODES + min(a, b)


share_with_kernels(shelf_of)


@compiled
def _is_covered(web: Web, shelf: int, carrier: Cells) -> bool:
    """Does the shelf have a connection that needs only some of these cells?"""
    for slot in range(shelf * SLOTS, shelf * SLOTS + web.stocked[np.uint64(shelf)]):
        if without(read(web.carriers, slot), carrier) == NONE:
            return True
    return False


@compiled
def _is_stocked(web: Web, shelf: int, carrier: Cells) -> bool:
    for slot in range(shelf * SLOTS, shelf * SLOTS + web.stocked[np.uint64(shelf)]):
        if read(web.carriers, slot) == carrier:
            return True
    return False


@compiled
def _clear_out(web: Web, shelf: int, carrier: Cells) -> int:
    """Drop the connections that need all of these cells. Returns the first free slot."""
    free = start = shelf * SLOTS
    for slot in range(start, start + web.stocked[np.uint64(shelf)]):
        other = read(web.carriers, slot)
        write(web.carriers, free, other)
        free += without(carrier, other) != NONE
    web.stocked[np.uint64(shelf)] = free - start
    return free


@compiled
def _store(web: Web, shelf: int, carrier: Cells, room: int) -> bool:
    slot, start = _clear_out(web, shelf, carrier), shelf * SLOTS
    if slot < start + room:
        web.stocked[np.uint64(shelf)] += 1
    else:
        most = count(carrier)
        for other in range(start, start + room):
            if count(read(web.carriers, other)) > most:
                slot, most = other, count(read(web.carriers, other))
        if slot == start + room:
            return False
    write(web.carriers, slot, carrier)
    return True


@subroutine
def _add_full(web: Web, a: int, b: int, carrier: Cells, found: int) -> int:
    """Returns the new length of `web.found`."""
    shelf = shelf_of(FULL, a, b)
    if (
        found == MAX_FOUND
        or _is_covered(web, shelf, carrier)
        or not _store(web, shelf, carrier, KEPT[FULL])
    ):
        return found
    _clear_out(web, shelf_of(SEMI, a, b), carrier)
    web.found[found, 0], web.found[found, 1], web.found[found, 2], web.found[found, 3] = (
        carrier[0],
        carrier[1],
        a,
        b,
    )
    return found + 1


@compiled
def _or_rule(web: Web, shelf: int, first: Cells, second: Cells) -> Cells:
    """Add to two semi connections, cheapest first, until no cell is in all. NONE if stuck."""
    shared, union = both(first, second), either(first, second)
    while shared != NONE:
        best, least = NONE, NODES
        for slot in range(shelf * SLOTS, shelf * SLOTS + web.stocked[np.uint64(shelf)]):
            other = read(web.carriers, slot)
            if without(shared, other) != NONE and count(without(other, union)) < least:
                best, least = other, count(without(other, union))
        if best == NONE:
            return NONE
        shared, union = both(shared, best), either(union, best)
    return union


@compiled
def _add_semi(web: Web, a: int, b: int, carrier: Cells, found: int) -> int:
    shelf = shelf_of(SEMI, a, b)
    if _is_covered(web, shelf_of(FULL, a, b), carrier) or _is_covered(web, shelf, carrier):
        return found
    shared, slot = carrier, shelf * SLOTS
    for i in range(web.stocked[np.uint64(shelf)]):
        shared = both(shared, read(web.carriers, slot + i))
    while shared == NONE and slot < shelf * SLOTS + web.stocked[np.uint64(shelf)]:
        union = _or_rule(web, shelf, carrier, read(web.carriers, slot))
        if union != NONE:
            found = _add_full(web, a, b, union, found)
        slot += 1
    _store(web, shelf, carrier, KEPT[SEMI])
    return found


@compiled
def _combine(web: Web, owned: Cells, middle: int, end: int, carrier: Cells, news: News) -> News:
    """AND a new connection from `end` to `middle` with each earlier one at `middle`."""
    found, key, smallest, in_all = news
    taken, start = either(carrier, only(end)), middle * MAX_LINKS
    for link in range(start, start + web.degree[middle]):
        if not meet(taken, read(web.links, link)):
            other = web.links[np.uint64(link), 2]
            union = either(carrier, without(read(web.links, link), only(other)))
            if meet(owned, only(middle)):
                found = _add_full(web, end, other, union, found)
                continue
            union = either(union, only(middle))
            found = _add_semi(web, end, other, union, found)
            if min(end, other) == NEAR:
                in_all = both(in_all, union)
                if count(union) < smallest:
                    key, smallest = middle, count(union)
    if web.degree[middle] < MAX_LINKS:
        write(web.links, start + web.degree[middle], taken)
        web.links[start + web.degree[middle], 2] = end
        web.degree[middle] += 1
    return found, key, smallest, in_all


@subroutine
def h_search(position: Hex, player: int, web: Web, hurry: bool) -> tuple[int, Cells]:
    """Fill `web`; in a `hurry`, only until the player is shown to win.

    Of the semi connections between the edges, returns the smallest one's key, or -1, and the cells
    that are in all of them.
    """
    web.stocked[:], web.degree[:] = 0, 0
    owned = find_chains(position, player, web.chains)
    found = zero = integer(0)
    for node in each(either(owned, position.empty())):
        for cell in each(read(web.chains.beside, node)):
            found = _add_full(web, node, cell, (zero, zero), found)
    news, done = (found, -1, NODES, position.empty()), 0
    while done < news[0]:
        can_join = news[1] >= 0 and player == position.player
        if hurry and (can_join or web.stocked[shelf_of(FULL, NEAR, FAR)]):
            break
        carrier, a, b = read(web.found, done), web.found[done, 2], web.found[done, 3]
        if _is_stocked(web, shelf_of(FULL, a, b), carrier):
            for middle, end in ((a, b), (b, a)):
                if middle < NEAR:
                    news = _combine(web, owned, middle, end, carrier, news)
        done += 1
    return news[1], news[3]
