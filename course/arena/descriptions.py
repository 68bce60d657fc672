"""How a record describes a game and its agents in words."""

import dataclasses
import functools
import hashlib
import re
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from course.compiling import is_record
from course.compiling.fingerprint import home, lasting_digest
from course.games.interface import Position, options
from course.support.text import attributes, stable_repr

MOST_LISTED = 30  # a longer array is told by a digest


def label(agent: Any) -> str:
    """Name an agent, with nothing that it holds but the numbers that set the course's own code."""
    if isinstance(agent, MethodType):
        return f"{label(agent.__self__)}.{agent.__name__}"
    if isinstance(agent, functools.partial):
        owner, name, fields = agent.func, label(agent.func), agent.keywords
    elif isinstance(agent, FunctionType | type):
        return agent.__name__
    else:
        owner, name, fields = type(agent), type(agent).__name__, {}
    if not (getattr(owner, "__module__", None) or "").startswith("course."):
        return name
    listed = (
        f"{key}={value if isinstance(value, int | float | None) else label(value)}"
        for key, value in sorted((_fields(agent) or fields).items())
    )
    return f"{name}({', '.join(listed)})"


def _fields(thing: Any) -> dict[str, Any] | None:
    if dataclasses.is_dataclass(thing):
        shown = (field.name for field in dataclasses.fields(thing) if field.repr)
        return {name: getattr(thing, name) for name in shown}
    return thing._asdict() if is_record(thing) else None


def short_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def identity(thing: Any, show: Callable[[Any], str] = stable_repr) -> str:
    """Describe a position, or an agent as release 0.1.0 did, with all of its public data."""
    inner = functools.partial(identity, show=show)
    if isinstance(thing, functools.partial):
        keywords = (f"{name}={inner(value)}" for name, value in sorted(thing.keywords.items()))
        return f"{inner(thing.func)}({', '.join([*map(inner, thing.args), *keywords])})"
    if isinstance(thing, MethodType):
        return f"{inner(thing.__self__)}.{thing.__name__}"
    if isinstance(thing, FunctionType):
        return thing.__name__ + ("" if home(thing) == "course" else lasting_digest(thing))
    code = (
        "" if home(type(thing)) in ("course", "builtins", "numpy") else lasting_digest(type(thing))
    )
    if dataclasses.is_dataclass(thing):
        fields = {
            field.name: getattr(thing, field.name)
            for field in dataclasses.fields(thing)
            if field.repr
        }
    elif is_record(thing):
        fields = thing._asdict()
    elif isinstance(thing, np.ndarray) and thing.size > MOST_LISTED:
        return f"array#{short_digest(thing.tobytes())}"
    elif type(thing).__repr__ is object.__repr__:
        fields = attributes(thing)
    else:
        return show(thing)
    listed = ", ".join(f"{name}={inner(value)}" for name, value in fields.items())
    return f"{type(thing).__name__}{code}({listed})"


def was_described_as(recorded: str, agent: Any) -> bool:
    """Tell whether this is what release 0.1.0 wrote of the agent, as far as can be checked."""
    return agrees(
        recorded, identity(agent, lambda x: repr(x.tolist() if hasattr(x, "tolist") else x))
    )


def game_identity(position: Position) -> str:
    """Describe a learner's start. A plain class shows little, so its code and moves are added."""
    if is_record(position):
        return identity(position)
    moves = sorted(map(stable_repr, options(position)))
    start = short_digest(repr([position.player, moves]).encode())
    return f"{identity(position)} {lasting_digest(type(position))} {start}"


def agrees(recorded: Any, present: Any) -> bool:
    """Compare two values of a setting. A "#" digest from a release before "@" cannot be checked."""
    if not (isinstance(recorded, str) and isinstance(present, str)) or "@" in recorded:
        return recorded == present
    return bool(
        re.fullmatch(re.sub("@[0-9a-f]{16}", "#[0-9a-f]{16}", re.escape(present)), recorded)
    )
