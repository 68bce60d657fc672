"""Games, as plain Python. `course.games.interface` says what a game must have."""

from course.games.coins import Coins, MisereCoins
from course.games.connect4 import Connect4
from course.games.hex import Hex
from course.games.interface import MAX, MIN, Position, after
from course.games.tictactoe import TicTacToe
from course.games.tree import Tree, game_tree, random_tree

__all__ = [
    "MAX",
    "MIN",
    "Coins",
    "Connect4",
    "Hex",
    "MisereCoins",
    "Position",
    "TicTacToe",
    "Tree",
    "after",
    "game_tree",
    "random_tree",
]
