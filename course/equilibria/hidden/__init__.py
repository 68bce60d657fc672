"""Zero-sum games in which a player sees only `position.information()`, such as poker.

A policy is a dictionary from each such information set to {move: probability}, for both players.
"""

from course.equilibria.hidden.cfr import CFR
from course.equilibria.hidden.policies import (
    best_response,
    exploitability,
    following,
    uniform,
    value,
)
from course.equilibria.hidden.smooth_uct import SmoothUCT

__all__ = ["CFR", "SmoothUCT", "best_response", "exploitability", "following", "uniform", "value"]
