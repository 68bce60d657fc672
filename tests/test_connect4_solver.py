import random

import pytest
from oracles import children, random_position, reference

from course import CourseError
from course.games import Connect4, TicTacToe, after
from course.search import Solver, alphabeta, mcts


@pytest.fixture(scope="module")
def solver():
    return Solver()


@pytest.mark.parametrize(
    ("name", "sample"),
    [("L3_R1", 1000), ("L2_R1", 300), ("L2_R2", 100), ("L1_R1", 100), ("L1_R2", 10)],
)
def test_reference_scores(solver, name, sample):
    lines = reference(f"connect4/Test_{name}").read_text().splitlines()
    for moves, score in map(str.split, random.sample(lines, sample)):
        position = after(Connect4(), moves)
        found = solver.solve(position)
        assert position.player * found.score == int(score), moves
        next_ = solver.solve(position.play(found.move))
        assert (next_.score, next_.plies) == (found.score, found.plies - 1), moves


def test_late_positions_against_plain_alphabeta(solver):
    for _ in range(40):
        position = Connect4()
        while not position.is_over():
            if position.discs.bit_count() >= 26:
                found, expected = solver.solve(position), alphabeta(position, scores=True)
                assert (found.value, found.plies) == (expected.value, len(expected.line))
                assert {
                    m: s.value for m, s in solver.solve_moves(position).items()
                } == expected.scores
            position = position.play(mcts(position, 300).move)
        assert solver.solve(position).value == position.result()


def test_wins_in_one(solver):
    rng, tried = random.Random(0), 0
    while tried < 200:
        position = random_position(Connect4(), rng.randrange(6, 42), rng)
        if any(child.result() for child in children(position)):
            found = solver.solve(position)
            assert (found.value, found.plies) == (position.player, 1)
            assert position.play(found.move).result() == position.player
            tried += 1


def test_a_stopped_search_leaves_the_table_sound():
    stopped = Solver()
    assert stopped.solve(Connect4(), seconds=0.01) is None
    position = after(Connect4(), "433351475")
    while (found := stopped.solve(position, seconds=0.001)) is None:
        pass
    assert (found.score, found.move) == (0, 4)


def test_columns_that_run_out_of_time_are_unknown(solver):
    assert solver.solve_moves(Connect4(), seconds=0.02) == dict.fromkeys(range(1, 8))


def test_another_game_is_refused(solver):
    with pytest.raises(CourseError, match="only Connect4"):
        solver.solve(TicTacToe())
