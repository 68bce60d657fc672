"""The capstone: a Hex engine on the course's own MCTS, and the protocols that it speaks."""

from course.hex.engine import PARTS, RULES, Choice, Engine

__all__ = ["PARTS", "RULES", "Choice", "Engine"]
