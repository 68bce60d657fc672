import math
import random
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import pytest
from dice_games import InPython, Race, random_chance_tree
from oracles import brute_force
from uncompiled_games import Toss

from course import CourseError
from course.arena import match, random_agent
from course.games import CHANCE, MAX, MIN, Blackjack, Dice, Game2048, Pig, after, chance, game_tree
from course.search import (
    UCB1,
    QuickRaveTS,
    RaveTS,
    RaveUCB,
    Thompson,
    expectimax,
    flat_monte_carlo,
    mcts,
    random_shooting,
    value_iteration,
)
from course.support.seeds import seeded
from course.views import analyse, play, step_through_mcts


class Greedy(NamedTuple):
    epsilon: float = 0.2

    def score(self, arm):
        if arm.visits == 0 or random.random() < self.epsilon:
            return 2.0 + random.random()
        return arm.wins / arm.visits


RULES = [UCB1(), Thompson(), RaveUCB(), RaveTS(), QuickRaveTS(), Greedy()]


def at_random(position):
    """Max's expected result if the players move at random."""
    if position.is_over():
        return position.result()
    if position.player == CHANCE:
        return sum(p * at_random(position.play(move)) for move, p in position.outcomes())
    moves = list(position.moves())
    return sum(at_random(position.play(move)) for move in moves) / len(moves)


@pytest.mark.parametrize("expand_after", [1, 20])
def test_random_trees_against_brute_force(expand_after):
    for seed in range(40):
        tree = random_chance_tree(seed)
        found = mcts(tree, 100_000, seed=seed, expand_after=expand_after)
        assert found.value == pytest.approx(brute_force(tree), abs=0.08)
        if tree.player == CHANCE:
            assert (found.move, found.line) == (None, ())
        else:
            assert found.value == found.scores[found.move]
            assert brute_force(tree.play(found.move)) == pytest.approx(brute_force(tree), abs=0.08)


def test_outcomes_are_visited_by_their_odds_and_count_for_max():
    found = mcts(game_tree(chance(4, -4, 2, 0, odds=[0.7, 0.1, 0, 0.2]), MIN), 50_000, seed=0)
    assert found.scores == {0: 4, 1: -4, 3: 0}
    assert [arm.visits / 50_000 for arm in found.arms.values()] == pytest.approx(
        [0.7, 0.1, 0.2], abs=0.01
    )
    assert [arm.wins / arm.visits for arm in found.arms.values()] == [1, 0, 0.5]
    assert not any(arm.amaf_wins for arm in found.arms.values())


def test_the_line_stops_at_chance():
    tree = game_tree([[0, -1], [chance([1, 2], [2, 3]), 9]])
    assert mcts(tree, 5000, seed=0).line == (1, 0)


def test_a_thousand_outcomes():
    tree = game_tree([0, chance(*([-1, n % 3] for n in range(1000)))], MIN)
    assert mcts(tree, 50_000, seed=0).move == 0
    assert mcts(tree.play(1), 400_000, seed=0).value == pytest.approx(1, abs=0.02)


def test_any_size_of_pool_keeps_the_odds():
    """With no choices, the value is known whichever nodes find room."""
    wide, narrow = chance(1, 0, 0, 0, 0, odds=[0.6, 0.1, 0.1, 0.1, 0.1]), [[chance(0, -1)]]
    tree = game_tree(chance(wide, narrow, chance(1, -1, odds=[0.1, 0.9])))
    for most in range(4, 17):
        found = mcts(tree, 40_000, seed=most, max_nodes=most)
        assert found.nodes <= most
        assert found.value == pytest.approx(brute_force(tree), abs=0.02)


def test_flat_monte_carlo_finds_the_values_of_random_play():
    for seed in range(20):
        tree = random_chance_tree(seed)
        found = flat_monte_carlo(tree, 60_000, seed=seed)
        for move, arm in found.arms.items():
            error = 4 * 5 / math.sqrt(arm.visits)
            assert found.scores[move] == pytest.approx(at_random(tree.play(move)), abs=error)
        if tree.player == CHANCE:
            assert (found.move, found.value) == (None, pytest.approx(at_random(tree), abs=0.08))


def test_shooting_counts_on_luck_but_not_on_miracles():
    gamble = chance(-5, 3, 5, odds=[0.9, 0.1, 0])
    found = random_shooting(InPython(game_tree([2, gamble])), 300, seed=0)
    assert (found.value, found.move, found.line) == (3, 1, (1, 1))
    found = random_shooting(InPython(game_tree(gamble)), 300, seed=0)
    assert (found.value, found.move, found.line) == (3, None, (1,))


def test_python_draws_the_same_dice():
    for seed in range(4):
        tree = random_chance_tree(seed)
        fast, slow = (mcts(game, 1000, seed=seed) for game in (tree, InPython(tree)))
        assert (fast.compiled, slow.compiled) == (True, False)
        assert (fast.arms, fast.scores, fast.line) == (slow.arms, slow.scores, slow.line)


def test_an_outcome_that_is_listed_twice_is_one_child():
    found = mcts(InPython(Race().play(1)), 2000, seed=0, max_nodes=5)
    shares = {face: arm.visits / 2000 for face, arm in found.arms.items()}
    assert shares == pytest.approx({3: 0.25, 1: 0.5, -1: 0.25}, abs=0.04)


def test_a_tree_with_dice_may_outgrow_16_bits_in_python():
    wide = game_tree([chance(*[chance(*[1, -1] * 100)] * 200)])
    found = mcts(InPython(wide), 1500, seed=0)
    assert found.nodes > 2**15 and found.value == pytest.approx(0, abs=0.1)


def test_outcomes_that_are_words():
    found = mcts(Toss(["stay"]), 3000, seed=0)
    assert (found.move, found.value) == ("call", pytest.approx(0.4, abs=0.15))


def test_amaf_does_not_take_an_outcome_for_a_move():
    for player in MAX, MIN:  # the outcomes are numbered 0 and 1, as the moves are
        tree = InPython(game_tree([chance(chance(1, 0), 0), chance(0, chance(0, 1))], player))
        for arm in mcts(tree, 200, RaveTS(), seed=0).arms.values():
            assert (arm.amaf_wins, arm.amaf_visits) == (arm.wins, arm.visits)


def test_no_rule_is_asked_about_chance():
    class Counting:
        asked = 0

        def score(self, arm):
            self.asked += arm.parent_visits > 9
            return 0

    mcts(game_tree(chance(1, chance(0, 1))), 50, rule := Counting())
    assert rule.asked == 0


@dataclass(frozen=True)
class Bent:
    """Forty steps, and then a coin whose odds may be wrong."""

    offered: object
    steps: int = 0

    @property
    def player(self):
        return CHANCE if self.steps == 40 else MAX

    def moves(self):
        return [0]

    def outcomes(self):
        return self.offered

    def play(self, move):
        return Bent(self.offered, self.steps + 1)

    def is_over(self):
        return self.steps > 40

    def result(self):
        return 0


@pytest.mark.parametrize("search", [mcts, flat_monte_carlo, random_shooting])
@pytest.mark.parametrize(
    ("offered", "cause"),
    [
        ([(0, 0.5), (1, 0.6)], "sum to 1"),
        ([(0, 1.5), (1, -0.5)], "negative"),
        ([(0, math.nan)], "sum to 1"),
        ([], "sum to 1"),
        ({0: 0.5, 1: 0.5}, "pairs of"),
    ],
)
def test_bad_odds_deep_in_a_game(search, offered, cause):
    with pytest.raises(CourseError, match=cause):
        search(Bent(offered), 5)


def test_a_search_plays_and_analyses_a_game_with_dice():
    pig, agent = InPython(Pig(goal=6)), partial(mcts, simulations=20)
    game = play(InPython(Pig(goal=30)), agent)
    with seeded("dice"):
        while not game.table.position.is_over():
            assert game.table.position.player == MAX  # the agent and the dice have had their turns
            game.click(0 if game.table.position.game.pot else 1, game.turn)
            assert game.error == ""
    assert game.table.position.game.min_score > 0
    panel = analyse(pig, "1", lambda position: agent(position).scores)
    assert "Chance" in panel.draw().live
    panel.move(3)
    assert "Max to move" in panel.draw().live


def test_the_stepper_names_a_rollout_that_takes_chance_for_a_player():
    def roll_out(position):
        while not position.is_over():
            position = position.play(random.choice(position.moves()))

    with pytest.raises(CourseError, match=r"roll_out asks for moves\(\) at chance's turn"):
        step_through_mcts(lambda position, simulations: roll_out(position), Pig()).record()


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES, ids=lambda rule: type(rule).__name__)
def test_every_rule_approaches_a_short_pig(rule):
    pig = Pig(goal=10)
    exact = value_iteration(pig)[pig]
    assert mcts(pig, 300_000, rule, seed=0).value == pytest.approx(exact, abs=0.015)


@pytest.mark.slow
@pytest.mark.parametrize(("game", "error"), [(Dice(), 0.45), (Dice(limit=30), 0.2)])
def test_the_dice_game_is_approached(game, error):
    exact = value_iteration(game)[game]
    errors = [abs(mcts(game, 10**power, seed=0).value - exact) for power in (3, 4, 5, 6)]
    assert errors == sorted(errors, reverse=True) and errors[-1] < error
    assert [mcts(game._replace(score=n), 10**5, seed=0).move for n in (12, 25)] == [1, 0]


@pytest.mark.slow
def test_a_learners_own_game():
    for start in Race(2, 2), Race(1, 3, MIN), Race(2, 2).play(1):
        found = mcts(start, 300_000, seed=0)
        assert found.compiled and found.value == pytest.approx(brute_force(start), abs=0.01)
    assert mcts(Race(), 500, seed=0).arms == mcts(InPython(Race()), 500, seed=0).arms


@pytest.mark.slow
def test_games_for_one():
    for hand in Blackjack.hand(12, 10), Blackjack.hand(18, 6), Blackjack.hand(17, 9, soft=True):
        found, exact = mcts(hand, 200_000, seed=0), expectimax(hand)
        assert (found.move, found.value) == (exact.move, pytest.approx(exact.value, abs=0.015))
    tight = Game2048.from_rows([[2, 4, 2, 4], [4, 2, 4, 2], [2, 4, 2, 8], [8, 2, 4, 4]], goal=16)
    assert mcts(tight, 50_000, seed=0).value == pytest.approx(1, abs=0.01)
    assert after(Game2048(goal=16), random_shooting(Game2048(goal=16), 5).line).is_over()


@pytest.mark.slow
def test_it_beats_random_play_at_pig():
    score = match(partial(mcts, simulations=300), random_agent, Pig(goal=30), 200, workers=1)
    assert score.interval[0] > 0.6
