import random

import pytest
from scipy.stats import binomtest

from course import CourseError
from course.arena import SWAP, Score, Table, match, random_agent, wilson
from course.games import MAX, MIN, Coins, Hex, TicTacToe
from course.search import alphabeta


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (3, 4), (55, 100), (40, 40)])
def test_the_interval_agrees_with_scipy(wins, games):
    assert wilson(wins, games) == pytest.approx(
        binomtest(wins, games).proportion_ci(method="wilson")
    )


def test_the_agents_take_turns_to_start():
    assert match(alphabeta, alphabeta, Coins(8), 5) == Score(wins=2, draws=0, losses=3)
    assert match(alphabeta, alphabeta, TicTacToe(), 2) == Score(0, 2, 0)


def test_a_match_repeats_and_leaves_random_as_it_was():
    state = random.getstate()
    scores = [match(random_agent, random_agent, TicTacToe(), 200, seed=s) for s in (1, 1, 2)]
    assert scores[0] == scores[1] != scores[2]
    assert random.getstate() == state


def test_a_swap_leaves_the_stone_and_exchanges_the_colours():
    opened = Table.start(Hex(3), pie=True).play("b2")
    swapped = opened.play(SWAP)
    assert swapped.position == opened.position
    assert (swapped.seat, swapped.colour(0), swapped.colour(1)) == (0, MIN, MAX)
    for table in (swapped, opened.play("a1"), Table.start(Hex(3)).play("b2")):
        with pytest.raises(CourseError, match="swap"):
            table.play(SWAP)


def test_the_pie_rule_hands_the_game_to_a_perfect_second_player():
    assert match(alphabeta, alphabeta, Hex(3), 1).wins == 1
    assert match(alphabeta, alphabeta, Hex(3), 1, pie=True).losses == 1
