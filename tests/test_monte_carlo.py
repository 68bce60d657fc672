import math
import random
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
from oracles import children

from course import CourseError
from course.arena import match
from course.games import Coins, Connect4, Hex, TicTacToe, after, game_tree
from course.search import (
    UCB1,
    Arm,
    RaveTS,
    RaveUCB,
    Thompson,
    flat_monte_carlo,
    mcts,
    play_bandit,
    random_shooting,
)

RULES = [UCB1(), Thompson(), RaveUCB(), RaveTS()]
every_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: type(rule).__name__)


@every_rule
def test_takes_three_from_fifteen(rule):
    assert {mcts(Coins(15), 100_000, rule, seed=seed).move for seed in range(5)} == {3}


@every_rule
@pytest.mark.parametrize(("moves", "block"), [("17273", 4), ("717263", 4)])
def test_blocks_with_either_colour(rule, moves, block):
    assert {mcts(after(Connect4(), moves), 5000, rule, seed=s).move for s in range(5)} == {block}


@pytest.mark.parametrize("player", [1, -1])
def test_prefers_a_draw_to_a_loss(player):
    tree = game_tree([[-player, player, player], [0, 0]], player)
    assert {mcts(tree, 2000, seed=seed).move for seed in range(5)} == {1}


class Scripted(TicTacToe):
    """Its playouts involve no chance, so that a whole search can be repeated in Python."""

    def playout(self, log):
        position = self
        while not position.is_over():
            move = max([cell for cell in position.moves()])  # noqa: C416
            if log.wanted:
                log.add(position.player, move)
            position = position.play(move)
        return position.result()


def textbook_mcts(root, simulations, rule):
    """Counts by sequence of moves: wins, visits, AMAF wins, AMAF visits."""
    counts = {(): [0, 0, 0, 0]}
    for _ in range(simulations):
        position, path, played = root, (), []
        while not position.is_over() and (path == () or counts[path][1]):
            scores = {}
            for move in position.moves():
                w, n, amaf_w, amaf_n = counts.setdefault((*path, move), [0, 0, 0, 0])
                scores[move] = round(rule.score(Arm(w, n, counts[path][1], amaf_w, amaf_n)), 11)
            path = (*path, max(scores, key=scores.get))
            played.append((position.player, path[-1]))
            position = position.play(path[-1])
        while not position.is_over():
            played.append((position.player, max(position.moves())))
            position = position.play(played[-1][1])
        counts[()][1] += 1
        for ply in range(len(path)):
            player = played[ply][0]
            reward = (1 + player * position.result()) / 2
            counts[path[: ply + 1]][0] += reward
            counts[path[: ply + 1]][1] += 1
            for who, move in played[ply:]:
                if who == player:
                    counts[(*path[:ply], move)][2] += reward
                    counts[(*path[:ply], move)][3] += 1
    return {path[0]: row for path, row in counts.items() if len(path) == 1}


@pytest.mark.parametrize(("rule", "columns"), [(UCB1(), 2), (RaveUCB(0.5), 4)])
@pytest.mark.parametrize("moves", ["", "5"])
def test_count_for_count_against_a_textbook_search(rule, columns, moves):
    root = after(Scripted(), moves)
    found = mcts(root, 1500, rule).arms
    for move, expected in textbook_mcts(root, 1500, rule).items():
        arm = found[move]
        assert [arm.wins, arm.visits, arm.amaf_wins, arm.amaf_visits][:columns] == expected[
            :columns
        ]


def test_rave_counts_grow_for_siblings():
    arms = mcts(Hex(7), 1, RaveTS(), seed=0).arms.values()
    assert sum(arm.visits for arm in arms) == 1
    assert sum(arm.amaf_visits for arm in arms) == 25  # Red's share of a full board


@pytest.mark.parametrize("rule", RULES[2:], ids=["RaveUCB", "RaveTS"])
def test_rave_beats_ucb_at_equal_simulations(rule):
    rave, ucb = (partial(mcts, simulations=500, rule=r) for r in (rule, UCB1(0.5)))
    assert match(rave, ucb, Hex(7), 60, workers=1).interval[0] > 0.6


@pytest.mark.parametrize("start", [after(TicTacToe(), "12"), after(Hex(3), "a1 b2 c1")])
def test_playouts_are_uniform(start):
    def expected(position):
        below = children(position)
        return sum(map(expected, below)) / len(below) if below else position.result()

    for move, arm in flat_monte_carlo(start, 200_000, seed=0).arms.items():
        mean = start.player * (2 * arm.wins / arm.visits - 1)
        assert mean == pytest.approx(expected(start.play(move)), abs=4 / math.sqrt(arm.visits))


def test_shooting_follows_the_luckiest_line():
    assert random_shooting(game_tree([[3, 5], [2, 9]]), 200, seed=0).line == (1, 1)
    assert random_shooting(game_tree([[3, 5], [2, 9]], -1), 200, seed=0).value == 2


def test_seeds():
    def search(seed):
        return mcts(Hex(5), 500, RaveTS(), seed=seed)

    assert search(1) == search(1) != search(2)
    repeats = []
    for _ in range(2):
        random.seed(3)
        repeats.append(search(None))
    assert repeats[0] == repeats[1] != search(None)


def test_a_full_pool_stops_growing_and_the_search_goes_on():
    found = mcts(after(Connect4(), "17273"), 20_000, seed=0, max_nodes=100)
    assert found.nodes <= 100
    assert (found.move, sum(arm.visits for arm in found.arms.values())) == (4, 20_000)


def test_a_time_limit_ends_the_search():
    assert 0 < mcts(Connect4(), 10**15, seconds=0.05).simulations < 10**15


def test_thompson_pulls_an_arm_as_often_as_it_is_probably_best():
    # After one pull the beliefs are Beta(2, 1) and Beta(1, 1), or those of the mirror case.
    second_pulls = play_bandit([1, 0], Thompson(), 2, 40_000, seed=0)[:, 1]
    assert np.mean(second_pulls == 0) == pytest.approx(2 / 3, abs=0.01)


class Unguarded(NamedTuple):
    def score(self, arm):
        return arm.wins / arm.visits


class Undecided(NamedTuple):
    def score(self, arm):
        return math.nan


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: mcts(Coins(5), 0), "simulations must be at least 1"),
        (lambda: flat_monte_carlo(Coins(5), 0), "simulations must be at least 1"),
        (lambda: random_shooting(Coins(0)), "game is over"),
        (lambda: mcts(Coins(5), 10, UCB1(math.nan)), "constant c must be a finite"),
        (lambda: mcts(Coins(5), 10, RaveTS(-1)), "constant k"),
        (lambda: mcts(Coins(5), 10, UCB1), "not its class"),
        (lambda: mcts(Coins(5), 10, Undecided()), "NaN"),
        (lambda: play_bandit([0.5], Unguarded()), r"0 visits, raised ZeroDivisionError"),
        (lambda: mcts(Coins(5), seconds=math.inf), "seconds"),
        (lambda: mcts(Coins(5), max_nodes=10**12), "max_nodes"),
        (lambda: play_bandit([], UCB1()), "arms"),
        (lambda: play_bandit([1.5], UCB1()), "chance"),
        (lambda: play_bandit([0.5], UCB1(), 10**6, 10**6), "pulls times runs"),
    ],
)
def test_bad_input(action, cause):
    with pytest.raises(CourseError, match=cause):
        action()
