"""Matches and tournaments. An agent is any function from a position to a move."""

from course.arena.agent import Agent, random_agent
from course.arena.gtp_client import GtpEngine
from course.arena.leaderboard import Standings
from course.arena.matches import match
from course.arena.scores import Score, load
from course.arena.statistics import (
    Sequential,
    elo,
    expected_share,
    mean_interval,
    pair_interval,
    wilson,
)
from course.arena.table import Table
from course.arena.tournaments import load_tournament, tournament
from course.games.interface import SWAP

__all__ = [
    "SWAP",
    "Agent",
    "GtpEngine",
    "Score",
    "Sequential",
    "Standings",
    "Table",
    "elo",
    "expected_share",
    "load",
    "load_tournament",
    "match",
    "mean_interval",
    "pair_interval",
    "random_agent",
    "tournament",
    "wilson",
]
