"""What an evaluation may know in Gardner's chess: the pieces, and their squares."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course.games.chessboard import SIDE, each
from course.games.gardner import KING, PAWN, Gardner

NAMES = ("pawn", "knight", "bishop", "rook", "queen")
CUSTOMARY = (1, 3, 3, 5, 9)

KINDS, BLOCK = 6, 26  # a kind of piece has 25 features for the squares, and then one for itself
SIZE = 2 * KINDS * BLOCK


def features(position: Gardner) -> Iterator[int]:
    """Two for each piece: that there is one of its colour and kind, and that it is on its square.

    White's come first. A side with three pawns has its pawn feature three times over.
    """
    for square in each(position.white | position.black):
        first = BLOCK * (position.kind(square) + KINDS * (position.black >> square & 1))
        yield first + BLOCK - 1
        yield first + square


def customary(pawn: float = 0.1) -> Any:
    """Weights for `features` that count material as 1, 3, 3, 5 and 9."""
    weights = np.zeros((2, KINDS, BLOCK))
    weights[:, :KING, -1] = np.outer([pawn, -pawn], CUSTOMARY)
    return weights.ravel()


def piece_values(weights: Any) -> dict[str, float]:
    """What each piece adds for its owner, averaged over both colours and the squares it can use."""
    white, black = np.reshape(weights, (2, KINDS, BLOCK))
    own = (white - black) / 2
    on_squares = own[:, :-1].mean(axis=1)
    on_squares[PAWN] = own[PAWN, SIDE : 4 * SIDE].mean()
    return dict(zip(NAMES, (own[:, -1] + on_squares).tolist(), strict=False))
