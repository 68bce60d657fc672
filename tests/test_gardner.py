import random
from itertools import pairwise

import pytest
from oracles import children, random_position

from course import CourseError
from course.games import MAX, MIN, Gardner, after
from course.games.gardner_features import NAMES, SIZE, customary, features, piece_values
from course.search import Linear, minimax

PERFT = [7, 53, 506, 4_775, 52_512, 572_874, 6_947_252]  # from Fairy-Stockfish


def sequences(position, length):
    return 1 if length == 0 else sum(sequences(child, length - 1) for child in children(position))


def names(position, moves=None):
    return {position.name(move) for move in (position.moves() if moves is None else moves)}


def test_move_counts_in_python_and_compiled():
    assert [sequences(Gardner(), length) for length in (1, 2, 3, 4)] == PERFT[:4]
    nodes = [minimax(Gardner(), depth).nodes for depth in range(8)]
    assert [deeper - shallower for shallower, deeper in pairwise(nodes)] == PERFT


def test_mate_stalemate_and_the_draw_rules():
    mated = after(Gardner.from_rows("4k/5/4K/5/R4"), "A1A5")
    assert mated.is_over() and mated.result() == MAX
    stalemate = Gardner.from_rows("4k/2Q2/5/5/K4", MIN)
    assert stalemate.is_over() and stalemate.result() == 0
    assert after(Gardner.from_rows("4k/5/5/r4/K4"), "a1a2").is_over()
    shuffling = after(
        Gardner.from_rows("4k/5/P4/5/K4"), "a1b1 e5e4 b1a1 e4e5 " * 9 + "a1b1 e5e4 b1a1"
    )
    assert not shuffling.is_over() and after(shuffling, "e4e5").is_over()
    assert after(shuffling, "e4e5").result() == 0
    assert after(Gardner.from_rows("4k/5/P4/5/K4"), "a1b1 e5e4 a3a4").quiet_plies == 0


def test_promotions_and_pins():
    position = Gardner.from_rows("1n2k/P4/5/5/K4")
    assert {name for name in names(position) if name[:2] == "a4"} == {
        f"a4{square}{piece}" for square in ("a5", "b5") for piece in "qrbn"
    }
    assert str(after(position, "a4b5n")) == ".N..k/...../...../...../K...."
    assert not any(name[:2] == "a3" for name in names(Gardner.from_rows("r3k/5/N4/5/K4")))


def test_captures_are_the_moves_that_take_a_piece():
    rng = random.Random(0)
    for _ in range(60):
        position = random_position(Gardner(), rng.randrange(40), rng)
        count = (position.white | position.black).bit_count()
        taking = [
            move
            for move in position.moves()
            if sum(mark.isalpha() for mark in str(position.play(move))) < count
        ]
        assert list(position.captures()) == taking
        assert Gardner.from_rows(str(position), position.player)[:7] == position[:7]
        assert 0 <= min(features(position)) <= max(features(position)) < SIZE


def test_material():
    assert piece_values(customary(1)) == dict(zip(NAMES, (1, 3, 3, 5, 9), strict=True))
    material = Linear(features, customary(0.001))
    assert material(Gardner.from_rows("q3k/1p3/5/5/1RN1K")) == pytest.approx(-0.002, abs=1e-8)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("rnbqk/ppppp/5/PPPPP", "five ranks"),
        ("rnbqk/ppppp/6/PPPPP/RNBQK", "five ranks"),
        ("5/5/5/5/K4", "one king"),
        ("P3k/5/5/5/K4", "last rank"),
        ("R3k/5/5/5/K4", "in check"),
    ],
)
def test_boards_that_cannot_be(rows, cause):
    with pytest.raises(CourseError, match=cause):
        Gardner.from_rows(rows)
