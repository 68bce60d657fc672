"""Which squares of a 5 by 5 board each piece attacks. Square 0 is a1, 4 is e1 and 24 is e5.

A set of squares is an integer with a bit for each.
"""

from collections.abc import Iterator

from course.games.tables import constant

SIDE = 5
SQUARES = range(SIDE**2)
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))  # as (up, right): two straight, two diagonal

# The squares of a line lie 1, 4, 5 or 6 apart, so no two are equal modulo 7. The remainder of a set
# of them by 2**7 - 1 therefore tells it from every other, and can index a table.
FOLD = 127


def each(squares: int) -> Iterator[int]:
    while squares:
        yield ((squares & -squares) - 1).bit_count()
        squares &= squares - 1


def square_name(square: int) -> str:
    return f"{'abcde'[square % SIDE]}{square // SIDE + 1}"


def _ray(square: int, up: int, right: int, blockers: int) -> int:
    """As far as the edge, or the first blocker."""
    rank, file = square // SIDE + up, square % SIDE + right
    if not (0 <= rank < SIDE and 0 <= file < SIDE):
        return 0
    reached = SIDE * rank + file
    return 1 << reached | (0 if blockers >> reached & 1 else _ray(reached, up, right, blockers))


def _steps(steps: list[tuple[int, int]]) -> list[int]:
    return [sum(_ray(square, *step, blockers=-1) for step in steps) for square in SQUARES]


def _slide(square: int, up: int, right: int, blockers: int = 0) -> int:
    return _ray(square, up, right, blockers) | _ray(square, -up, -right, blockers)


def _slides(square: int, up: int, right: int) -> list[int]:
    blockers, row = [0], [0] * FOLD
    for other in each(_slide(square, up, right)):
        blockers += [some | 1 << other for some in blockers]
    for some in blockers:
        row[some % FOLD] = _slide(square, up, right, some)
    return row


_NEAR = [(up, right) for up in range(-2, 3) for right in range(-2, 3)]
KNIGHT_STEPS = constant(_steps([step for step in _NEAR if abs(step[0] * step[1]) == 2]))
KING_STEPS = constant(_steps([step for step in _NEAR if max(map(abs, step)) == 1]))
PAWN_CAPTURES = constant([_steps([(up, -1), (up, 1)]) for up in (-1, 1)])  # Black's, then White's
LINES = constant([[_slide(square, *way) for way in DIRECTIONS] for square in SQUARES])
SLIDES = constant([[_slides(square, *way) for way in DIRECTIONS] for square in SQUARES], "i4")


def _along(square: int, way: int, occupied: int) -> int:
    return int(SLIDES[square, way, (occupied & int(LINES[square, way])) % FOLD])


def rook_attacks(square: int, occupied: int) -> int:
    return _along(square, 0, occupied) | _along(square, 1, occupied)


def bishop_attacks(square: int, occupied: int) -> int:
    return _along(square, 2, occupied) | _along(square, 3, occupied)


def pawn_attacks(square: int, player: int) -> int:
    return int(PAWN_CAPTURES[max(player, 0), square])
