"""An exact solver for connection games, which shares nothing with H-search."""

import functools

from oracles import random_position

from course.games import MAX, Hex


def touching(size, cell):
    row, column = divmod(cell, size)
    steps = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]
    places = [(row + down, column + right) for down, right in steps]
    return {r * size + c for r, c in places if 0 <= r < size and 0 <= c < size}


def edge(size, name):
    cells = range(size**2)
    rows = {"top": cells[:size], "bottom": cells[-size:]}
    return set((rows | {"left": cells[::size], "right": cells[size - 1 :: size]})[name])


def bits(cells):
    return sum(1 << cell for cell in set(cells))


def can_join(size, starts, goals, stones, empty, moves_first):
    """Can a player with `stones` get a chain from a cell of `starts` to one of `goals`?"""
    starts, goals, order = bits(starts), bits(goals), sorted(empty)
    not_left, not_right = ~bits(edge(size, "left")), ~bits(edge(size, "right"))

    def joins(stones):
        reached, before = starts & stones, 0
        while reached != before:
            east, west = reached | (reached & not_right) << 1, reached | (reached & not_left) >> 1
            before, reached = reached, (east | west | east >> size | west << size) & stones
        return bool(reached & goals)

    successes = dict.fromkeys(order, 0)

    @functools.cache
    def solve(stones, empty, joining):
        """Does the mover win, and which cells does the winner need? Others cannot refute that."""
        if joins(stones) or not joins(stones | empty):
            return joins(stones) == joining, 0
        worth_trying, needed = empty, 0
        for cell in sorted(order, key=successes.get, reverse=True):
            if worth_trying >> cell & 1:
                lost, cells = solve(stones | joining << cell, empty ^ 1 << cell, not joining)
                if not lost:
                    successes[cell] += empty.bit_count() ** 4
                    return True, cells | 1 << cell
                worth_trying, needed = worth_trying & cells, needed | cells | 1 << cell
        return False, needed

    return solve(bits(stones), bits(empty), moves_first)[0] == moves_first


def stones_of(position, player):
    return {cell for cell in range(position.size**2) if position.owner(cell) == player}


def winner(position):
    size, red, empty = position.size, stones_of(position, MAX), stones_of(position, 0)
    top, bottom = edge(size, "top"), edge(size, "bottom")
    return 1 if can_join(size, top, bottom, red, empty, position.player == MAX) else -1


def winning_moves(position):
    return {move for move in position.moves() if winner(position.play(move)) == position.player}


def small_positions(count, rng, most_empty=13):
    """Unfinished positions on boards from 1 by 1 to 6 by 6."""
    while count:
        size = rng.choice([1, 2, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6])
        position = random_position(
            Hex(size), size**2 - rng.randint(most_empty - 6, most_empty), rng
        )
        if len(list(position.moves())) <= most_empty:
            count -= 1
            yield position
