"""Searches, each written once for any game, and compiled."""

from course.search.bandits import play_bandit
from course.search.minimax import Search, alphabeta, minimax
from course.search.monte_carlo import Estimate, flat_monte_carlo, random_shooting
from course.search.rules import UCB1, Arm, RaveTS, RaveUCB, Thompson
from course.search.tree_search import mcts

__all__ = [
    "UCB1",
    "Arm",
    "Estimate",
    "RaveTS",
    "RaveUCB",
    "Search",
    "Thompson",
    "alphabeta",
    "flat_monte_carlo",
    "mcts",
    "minimax",
    "play_bandit",
    "random_shooting",
]
