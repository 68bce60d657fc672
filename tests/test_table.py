import pytest

from course import CourseError
from course.arena import SWAP, Table
from course.games import MAX, MIN, Hex


def test_a_swap_leaves_the_stone_and_exchanges_the_colours():
    opened = Table.start(Hex(3), pie=True).play("b2")
    swapped = opened.play(SWAP)
    assert swapped.position == opened.position
    assert (swapped.seat, swapped.colour(0), swapped.colour(1)) == (0, MIN, MAX)
    for table in (swapped, opened.play("a1"), Table.start(Hex(3)).play("b2")):
        with pytest.raises(CourseError, match="swap"):
            table.play(SWAP)
