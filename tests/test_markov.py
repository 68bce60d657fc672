import itertools
import random

import numpy as np
import pytest

from course import CourseError
from course.equilibria import COLUMN, ROW, MatrixGame, markov, maximin
from course.games import soccer
from course.games.soccer import Pitch

SOCCER = markov.MarkovGame(soccer.STARTS, soccer.ACTIONS, soccer.step)


def test_the_rules():
    assert len(SOCCER.states) == 8 * 7 * 2
    assert soccer.step(Pitch((1, 1), (0, 2), "red"), "right", "down") == [
        (0.5, 0, Pitch((1, 2), (0, 2), "red")),
        (0.5, 0, Pitch((1, 1), (1, 2), "blue")),
    ]
    assert soccer.step(Pitch((0, 3), (1, 0), "red"), "right", "left") == [(0.5, 1, None)] * 2
    assert soccer.step(Pitch((0, 3), (1, 0), "blue"), "right", "left") == [(0.5, -1, None)] * 2


def random_game(seed):
    rng = random.Random(seed)
    rules = {
        key: [(p, rng.randint(-3, 3), rng.choice([0, 1, 2, None])) for p in (0.25, 0.75)]
        for key in itertools.product(range(3), "ab", "ab")
    }
    return markov.MarkovGame(range(3), "ab", lambda *key: rules[key])


def by_linear_algebra(game, row, column, discount):
    moves, rewards = np.zeros((3, 3)), np.zeros(3)
    for state, (i, a), (j, b) in itertools.product(range(3), enumerate("ab"), enumerate("ab")):
        for p, reward, following in game.step(state, a, b):
            rewards[state] += row[state][i] * column[state][j] * p * reward
            if following is not None:
                moves[state, following] += row[state][i] * column[state][j] * p
    return np.linalg.solve(np.eye(3) - discount * moves, rewards).mean()


@pytest.mark.parametrize("seed", range(6))
def test_against_every_pure_policy(seed):
    game, fixed = random_game(seed), {0: [0.2, 0.8], 1: [1, 0], 2: [0.5, 0.5]}
    pure = list(itertools.product([[1, 0], [0, 1]], repeat=3))

    def extremes(row, column):
        most = max(by_linear_algebra(game, policy, column, 0.8) for policy in pure)
        return most, min(by_linear_algebra(game, row, policy, 0.8) for policy in pure)

    found = [markov.best_response(game, player, fixed, 0.8).value for player in (ROW, COLUMN)]
    assert found == pytest.approx(extremes(fixed, fixed), abs=1e-5)
    assert markov.evaluate(game, fixed, fixed, 0.8).value == pytest.approx(
        by_linear_algebra(game, fixed, fixed, 0.8), abs=1e-5
    )
    solved = markov.shapley(game, 0.8)
    assert extremes(*solved.policies) == pytest.approx([solved.value] * 2, abs=1e-5)


def test_the_soccer_equilibrium_mixes_and_cannot_be_exploited():
    solved = markov.shapley(SOCCER, 0.9)
    assert markov.exploitability(SOCCER, *solved.policies, 0.9) < 1e-6
    pure = [{s: int(np.argmax(x)) for s, x in policy.items()} for policy in solved.policies]
    assert markov.exploitability(SOCCER, *pure, 0.9) > 0.05
    duel = Pitch((0, 1), (0, 2), "red")

    def worth(a, b):
        return sum(p * (r + 0.9 * solved.values.get(s, 0)) for p, r, s in soccer.step(duel, a, b))

    matrix = MatrixGame([[worth(a, b) for b in soccer.ACTIONS] for a in soccer.ACTIONS])
    assert float(maximin(matrix).value) == pytest.approx(solved.values[duel], abs=1e-6)


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda: markov.shapley(SOCCER, 1), "discount"),
        (lambda: markov.best_response(SOCCER, ROW, lambda state: [0.5] * 5, 0.9), "sum to 1"),
        (lambda: markov.best_response(SOCCER, ROW, {}, 0.9), "says nothing"),
        (lambda: markov.best_response(SOCCER, ROW, lambda state: "jump", 0.9), "does not name"),
        (lambda: markov.MarkovGame([0], "a", lambda *_: [(0.5, 0, 0)]), "sum to 1"),
        (lambda: markov.MarkovGame([0], "a", lambda *_: [(1, np.nan, 0)]), "reward"),
        (lambda: markov.MarkovGame(range(10**5), "abc", lambda *_: []), "over 27,777 states"),
    ],
)
def test_bad_input(job, cause):
    with pytest.raises(CourseError, match=cause):
        job()
