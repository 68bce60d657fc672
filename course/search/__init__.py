"""Searches, each written once for any game, and compiled."""

from course.search.bandits import play_bandit
from course.search.connect4_solver import Solution, Solver
from course.search.evaluation import Linear, Tabular
from course.search.expectimax import expectimax
from course.search.lookahead import Search
from course.search.minimax import alphabeta, minimax
from course.search.monte_carlo import Estimate, flat_monte_carlo, random_shooting
from course.search.rules import UCB1, Arm, QuickRaveTS, RaveTS, RaveUCB, Thompson
from course.search.thinking import think
from course.search.tree_search import mcts
from course.search.value_iteration import Values, value_iteration

__all__ = [
    "UCB1",
    "Arm",
    "Estimate",
    "Linear",
    "QuickRaveTS",
    "RaveTS",
    "RaveUCB",
    "Search",
    "Solution",
    "Solver",
    "Tabular",
    "Thompson",
    "Values",
    "alphabeta",
    "expectimax",
    "flat_monte_carlo",
    "mcts",
    "minimax",
    "play_bandit",
    "random_shooting",
    "think",
    "value_iteration",
]
