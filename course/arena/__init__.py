"""Whole games between agents. An agent is any function from a position to a move."""

from course.arena.matches import Score, match, wilson
from course.arena.table import SWAP, Agent, Table, random_agent

__all__ = ["SWAP", "Agent", "Score", "Table", "match", "random_agent", "wilson"]
