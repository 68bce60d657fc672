"""The aids to alpha-beta may change its nodes, and never its value."""

import itertools
import math
import random
from typing import NamedTuple

import pytest
from learner_games import GAMES
from oracles import brute_force, levels, random_position

from course import CourseError
from course.games import Coins, Connect4, TicTacToe, after, connect4, random_tree
from course.search import Linear, alphabeta, think
from course.search.hashing import table_key

AIDS = ("deepening", "table", "ordering", "null_windows")
COMBINATIONS = [
    dict(zip(AIDS, on, strict=True)) for on in itertools.product([False, True], repeat=4)
]
HAND_SET = Linear(connect4.features, connect4.hand_set())


def assert_all_combinations_agree(position, depth=None, evaluate=None):
    expected = alphabeta(position, depth, evaluate)
    for aids in COMBINATIONS:
        found = think(position, depth, evaluate, **aids)
        assert found.value == expected.value, (position, aids)
        end = after(position, found.line)
        assert found.value == brute_force(end, 0, evaluate or (lambda _: 0))
        assert found.value == 0 or len(found.line) == len(expected.line)


@pytest.mark.slow
def test_every_tictactoe_position():
    for position in set().union(*levels(TicTacToe())):
        assert_all_combinations_agree(position, str(position).count("."))


def test_the_position_that_a_textbooks_cache_calls_a_win():
    position = TicTacToe.from_rows(".../.X./O..")
    assert {think(position, **aids).value for aids in COMBINATIONS} == {0}


@pytest.mark.parametrize("depth", range(8))
def test_generated_connect4_positions(depth):
    rng = random.Random(depth)
    for _ in range(15):
        position = random_position(Connect4(), rng.randrange(30), rng)
        noise = Linear(connect4.features, [rng.gauss(0, 0.05) for _ in range(414)])
        assert_all_combinations_agree(position, depth, rng.choice([HAND_SET, noise]))


def coins_left(position):
    return math.sin(position.coins * position.player) / 2


def test_positions_that_recur_at_other_depths():
    for coins, depth in itertools.product(range(1, 25), range(1, 9)):
        assert_all_combinations_agree(Coins(coins), depth, coins_left)


@pytest.mark.parametrize(
    "position",
    [GAMES[0], GAMES[2], GAMES[3], random_tree(3, 6, seed=0)],
    ids=["tuple", "twice", "array", "tree"],
)
def test_any_game(position):
    assert_all_combinations_agree(position)


def test_with_no_aids_it_is_alphabeta_and_each_aid_saves_nodes():
    rng = random.Random(0)
    positions = [random_position(Connect4(), 6, rng) for _ in range(20)]

    def nodes(**on):
        return sum(think(p, 8, HAND_SET, **COMBINATIONS[0] | on).nodes for p in positions)

    plain = sum(alphabeta(position, 8, HAND_SET).nodes for position in positions)
    assert nodes() == plain
    assert all(nodes(**{aid: True}) < plain for aid in AIDS)


def test_under_a_clock_the_answer_is_that_of_a_finished_depth():
    for seconds in (0.001, 0.004, 0.02):
        found = think(Connect4(), evaluate=HAND_SET, seconds=seconds)
        assert found.depth >= 1 and len(found.line) == found.depth
        assert found.value == think(Connect4(), found.depth, HAND_SET).value


def test_a_clock_is_not_used_up_on_a_decided_game():
    assert think(after(Connect4(), "4455"), seconds=10**6).depth == 3


def test_features_agree_with_a_scan_of_the_board():
    assert len({frozenset(line) for line in connect4.LINES}) == 69
    rng = random.Random(0)
    for _ in range(100):
        position, expected = random_position(Connect4(), rng.randrange(40), rng), []
        for number, line in enumerate(connect4.LINES):
            owners = [owner for cell in line if (owner := position.owner(*cell))]
            if len(set(owners)) == 1:
                expected.append(6 * number + len(owners) - 1 + 3 * (owners[0] < 0))
        assert list(connect4.features(position)) == expected
        assert alphabeta(position, 0, HAND_SET).value == pytest.approx(HAND_SET(position))


def test_keys_tell_positions_apart():
    positions = set().union(*itertools.islice(levels(Connect4()), 7))
    assert len(set(map(table_key, positions))) == len(positions)
    assert len({table_key((x,)) for x in (0.5, -0.5, 1, -1, 0, "a", "b", (0, 0))}) == 8


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: think(Connect4(), seconds=1, deepening=False), "needs deepening"),
        (lambda: think(Connect4(), seconds=0), "seconds"),
        (lambda: think(Connect4(), 2, Linear(connect4.features, [1, 2])), "no weight"),
        (lambda: Linear(connect4.features, [math.nan]), "finite"),
    ],
)
def test_bad_input(action, cause):
    with pytest.raises(CourseError, match=cause):
        action()


class Points(NamedTuple):
    """Scored by the difference, with no `stakes`. It may end early, for less than is to come."""

    state: int
    lead: int = 0
    left: int = 6
    player: int = 1

    def moves(self):
        return range(3)

    def play(self, move):
        state = (self.state * 75 + 74 + move) % 65537
        left = 0 if state % 4 == 0 else self.left - 1
        return Points(state, self.lead + self.player * (state % 3), left, -self.player)

    def is_over(self):
        return self.left == 0

    def result(self):
        return self.lead


def test_a_large_result_proves_nothing_without_stakes():
    starts = list(map(Points, range(100)))
    assert [think(start).value for start in starts] == list(map(brute_force, starts))
