"""Repeatable luck. Whatever is not given a seed draws one from `random`."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

from course.errors import whole


def chosen_seed(seed: int | None) -> int:
    return random.getrandbits(32) if seed is None else whole("seed", seed, 0, 2**32 - 1)


@contextmanager
def seeded(seed: str) -> Iterator[None]:
    """Seed `random` for a while, and then put it back as it was."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)
