"""Selection rules: each gives an arm a score, and the highest score is tried next.

A rule is any object with a method `score(arm)`, which may use `random`. To be compiled, it must be
a NamedTuple of its constants.
"""

import dis
import functools
import itertools
import math
import numbers
import random
from types import CodeType
from typing import NamedTuple, Protocol

import numpy as np

from course.compiling import compiled, compiled_as, has_method, is_record, static
from course.support.errors import CourseError, describe, fault, finite
from course.support.seeds import seeded


class Arm(NamedTuple):
    """What is known about one choice: an arm of a bandit, or a move at a node.

    Wins are those of the player who chooses, and a draw is half a win. The all-moves-as-first
    (AMAF) counts take in every simulation in which that player made this move, then or later.
    """

    wins: float = 0
    visits: float = 0
    parent_visits: float = 0
    amaf_wins: float = 0
    amaf_visits: float = 0
    noise: float = 0  # a fresh draw from the standard normal distribution, for a rule that reads it


class Rule(Protocol):
    """A selection rule, which is also called a tree policy."""

    def score(self, arm: Arm) -> float: ...


class UCB1(NamedTuple):
    """Scores an arm by its mean plus a bonus of c sqrt(ln N / n), after trying each one once."""

    c: float = math.sqrt(2)

    def score(self, arm: Arm) -> float:
        """The arm with the highest score is tried next."""
        if arm.visits == 0:
            return math.inf
        return arm.wins / arm.visits + self.c * math.sqrt(math.log(arm.parent_visits) / arm.visits)


class Thompson(NamedTuple):
    """Thompson sampling: scores an arm by a draw from Beta(1 + wins, 1 + losses)."""

    def score(self, arm: Arm) -> float:
        """The arm with the highest score is tried next."""
        return random.betavariate(1 + arm.wins, 1 + arm.visits - arm.wins)


class RaveUCB(NamedTuple):
    """UCB1 on a blend of the direct and AMAF means, with Gelly and Silver's schedule.

    `bias` is how far apart the two means are thought to lie: the larger, the sooner AMAF fades.
    """

    c: float = 0.1
    bias: float = 0.02

    def score(self, arm: Arm) -> float:
        """The arm with the highest score is tried next."""
        n, m = arm.visits, arm.amaf_visits
        if m == 0:
            return math.inf
        beta = m / (n + m + 4 * n * m * self.bias**2)
        # An arm known only through AMAF gets the bonus of one visit, not an infinite one.
        tries = max(n, 1.0)
        mean = (1 - beta) * arm.wins / tries + beta * arm.amaf_wins / m
        return mean + self.c * math.sqrt(math.log(max(arm.parent_visits, 1.0)) / tries)


class RaveTS(NamedTuple):
    """Thompson sampling that also counts AMAF results, as at most `k` games' worth."""

    k: float = 1000

    def score(self, arm: Arm) -> float:
        """The arm with the highest score is tried next."""
        weight = self.k / max(self.k + arm.visits + arm.amaf_visits, 1.0)
        wins = arm.wins + weight * arm.amaf_wins
        visits = arm.visits + weight * arm.amaf_visits
        return random.betavariate(1 + wins, 1 + visits - wins)


class QuickRaveTS(NamedTuple):
    """RaveTS with a normal curve in place of the Beta, which is many times quicker to draw from.

    `spread` scales its standard deviation.
    """

    k: float = 1000
    spread: float = 1

    def score(self, arm: Arm) -> float:
        """The arm with the highest score is tried next."""
        # RaveTS's counts, divided by the weight of an AMAF game, which saves a division.
        scale = 1 + (arm.visits + arm.amaf_visits) * (1 / max(self.k, 1e-9))
        wins = (1 + arm.wins) * scale + arm.amaf_wins
        games = (2 + arm.visits) * scale + arm.amaf_visits
        # Neither of these slow steps has to wait for the other.
        per_game, root = 1 / games, math.sqrt(wins * (games - wins) * (scale * games))
        return wins * per_game + self.spread * arm.noise * per_game * per_game * root


def check_rule(rule: Rule) -> None:
    """Raise a CourseError unless `rule` is a selection rule that gives numbers."""
    if isinstance(rule, type):
        raise CourseError(f"give a rule, such as {rule.__name__}(), not its class")
    if not has_method(rule, "score"):
        raise CourseError(f"a rule is an object with a method score(self, arm), not {rule!r:.80}")
    is_ours = isinstance(rule, UCB1 | RaveUCB | RaveTS | QuickRaveTS)
    for name, value in rule._asdict().items() if is_record(rule) else ():
        if is_ours or isinstance(value, numbers.Real):
            finite(f"{type(rule).__name__}'s constant {name}", value, 0 if is_ours else -math.inf)
    if not is_ours:
        _try_in_python(rule)


def _try_in_python(rule: Rule) -> None:
    """Score a few typical arms, so that a common mistake is reported before any search."""
    for arm in Arm(0, 0, 1), Arm(0, 1, 2, 0, 1), Arm(3, 5, 9, 4, 7):
        asked = f"{type(rule).__name__}.score, given an arm with {arm.visits} visits,"
        try:
            with seeded(""):
                score = rule.score(arm)
        except Exception as error:
            fields = f"\n  an Arm has {', '.join(Arm._fields)}" * isinstance(error, AttributeError)
            raise CourseError(f"{asked} raised {describe(error)}{fields}") from None
        if not isinstance(score, numbers.Real) or math.isnan(score):
            wrong = f"{asked} returned {score!r}; a score is a number, and not NaN"
            raise fault(wrong, type(rule), "score")


@compiled_as(compiled(lambda rule, arm: rule.score(arm)))
def checked_score(rule: Rule, arm: Arm) -> float:
    """Score an arm. In Python, raise unless that is a number; compiled, just call `score`."""
    score = rule.score(arm)
    if not isinstance(score, float | numbers.Real | np.bool_):
        raise fault(f"a score must be a number, not {score!r:.60}", type(rule), "score")
    return float(score)


@functools.lru_cache(maxsize=256)
def _fields_read(code: CodeType | None) -> frozenset[str]:
    """Find which of an Arm's fields `score` may read: all, unless it only ever says `arm.name`."""
    if code is None or code.co_argcount != 2:
        return frozenset(Arm._fields)
    arm, read = code.co_varnames[1], set()
    for step, following in itertools.pairwise(dis.get_instructions(code)):
        names = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        if step.opcode in dis.haslocal + dis.hasfree and arm in names:
            if arm in names[:-1] or following.opname != "LOAD_ATTR":
                return frozenset(Arm._fields)
            read.add(following.argval)
    return frozenset(read if read <= {*Arm._fields} else Arm._fields)


def reads_amaf(rule: Rule) -> bool:
    """Tell whether a rule may read the AMAF counts, which take time to keep."""
    return bool(_fields_read(getattr(rule.score, "__code__", None)) & {"amaf_wins", "amaf_visits"})


@static
def reads_noise(rule: Rule) -> bool:
    """Tell whether a rule may read `arm.noise`, which takes time to draw."""
    return "noise" in _fields_read(getattr(rule.score, "__code__", None))


BAD_SCORE = "the rule's score was NaN; what does it return for an arm with no visits?"
