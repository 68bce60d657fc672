import itertools
import math
import random
from collections import namedtuple

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import levels

from course import CourseError
from course.games import MAX, MIN, Coins, Connect4, Hex, TicTacToe, after, game_tree, random_tree


def test_tictactoe_positions():
    positions = set().union(*levels(TicTacToe()))
    assert len(positions) == 5478

    def canonical(position):
        grid = np.array([position.owner(cell) for cell in range(1, 10)]).reshape(3, 3)
        return min(np.rot90(side, turns).tobytes() for side in (grid, grid.T) for turns in range(4))

    assert len(set(map(canonical, positions))) == 765


def test_connect4_positions():
    counts = [len(level) for level in itertools.islice(levels(Connect4()), 9)]
    assert counts == [1, 7, 49, 238, 1120, 4263, 16422, 54859, 184275]


@given(st.randoms(use_true_random=False))
def test_connect4_wins_agree_with_a_scan_of_the_grid(rng):
    position, grid = Connect4(), {}
    while not position.is_over():
        column = rng.choice(list(position.moves()))
        grid[column, 1 + sum(c == column for c, _ in grid)] = position.player
        position = position.play(column)
        winners = {
            owner
            for (c, r), owner in grid.items()
            for dc, dr in [(1, 0), (0, 1), (1, 1), (1, -1)]
            if all(grid.get((c + i * dc, r + i * dr)) == owner for i in range(4))
        }
        assert position.is_over() == bool(winners or len(grid) == 42)
    assert position.result() == sum(winners)
    assert all(position.owner(*cell) == owner for cell, owner in grid.items())


@pytest.mark.parametrize("size", range(1, 12))
def test_hex_wins_agree_with_a_path_search(size):
    rng = random.Random(size)
    for _ in range(12):
        position, graphs = Hex(size), {MAX: nx.empty_graph("ab"), MIN: nx.empty_graph("ab")}
        while not position.is_over():
            player, cell = position.player, rng.choice(list(position.moves()))
            r, c = divmod(cell, size)
            along = r if player == MAX else c
            near = [(r - 1, c), (r - 1, c + 1), (r, c - 1), (r, c + 1), (r + 1, c - 1), (r + 1, c)]
            near += ["a"] * (along == 0) + ["b"] * (along == size - 1)
            graphs[player].add_node((r, c))
            graphs[player].add_edges_from(((r, c), n) for n in near if n in graphs[player])
            position = position.play(cell)
            assert position.result() == player * nx.has_path(graphs[player], "a", "b")


def test_moves_read_as_people_type_them():
    clean = after(Connect4(), [4, 4, 5, 5])
    assert all(after(Connect4(), text) == clean for text in ["4455", "4, 4, 5, 5", " 44 55\r\n"])
    assert after(Hex(), "C2,  k11") == Hex().play(13).play(120)
    assert TicTacToe.from_rows("xo.\n.x.\n...\n") == after(TicTacToe(), "125")


def test_a_numpy_integer_is_a_move_like_any_other():
    assert Hex().play(np.int8(100)) == Hex().play(100)
    assert Hex().play(100).owner(np.int8(100)) == 1 and Hex().owner(np.int64(63)) == 0
    assert type(Connect4().play(np.int8(7)).discs) is int


def test_trees_from_lists_text_and_graphs_are_the_same():
    graph = nx.DiGraph([("r", "a"), ("r", "b"), ("a", 1), ("a", 2)])
    nx.set_node_attributes(graph, {1: 3, 2: 5.5, "b": -2}, "value")
    assert game_tree(graph) == game_tree("[[3, 5.5], -2]", ragged=True)
    assert game_tree("[[3, 5.5], [2]]") == game_tree([(3, 5.5), [2]])
    assert game_tree(graph).nested() == [[3, 5.5], -2]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: Coins(2).play(3), "not a legal move"),
        (lambda: Coins(-1), "at least 0"),
        (lambda: TicTacToe().play(0), "legal moves are 1, 2"),
        (lambda: after(TicTacToe(), "11"), "move 2"),
        (lambda: after(TicTacToe(), "142536"), "game is over"),
        (lambda: TicTacToe.from_rows("OO./.../..."), "cannot arise"),
        (lambda: after(Connect4(), "1111111"), "move 7"),
        (lambda: Connect4("4455"), "after"),
        (lambda: Hex(12), "at most 11"),
        (lambda: Hex(3).play(9), "not a legal move"),
        (lambda: game_tree([]), "empty"),
        (lambda: game_tree([[3, 5], 2, 9]), "ragged: the leaf 2"),
        (lambda: game_tree([[1, 2], []]), "empty"),
        (lambda: game_tree("[[1, 2], [3"), "brackets"),
        (lambda: game_tree([1, math.nan]), "finite"),
        (lambda: game_tree([1, "two"]), "two"),
        (lambda: game_tree(nx.cycle_graph(3, nx.DiGraph)), "no tree"),
        (lambda: game_tree(nx.DiGraph([(0, 1)])), "'value'"),
        (lambda: random_tree(10, 10), "more than"),
    ],
)
def test_bad_input(action, cause):
    with pytest.raises(CourseError, match=cause):
        action()


def test_a_tree_can_be_compared_with_any_other_game():
    tree = game_tree([[3, 5], [2, 9]])
    twin = namedtuple("Twin", "a b c")(len(tree.values), tree.node, tree.player)  # the same hash
    for other in twin, Coins(3), namedtuple("Board", "cells")(np.zeros(8)):
        assert other != tree and tree != other and tree not in [other]
    assert len({twin, tree}) == len({tree, twin, game_tree([[3, 5], [2, 9]])}) == 2
