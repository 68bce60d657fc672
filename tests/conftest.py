import random

import pytest
from hypothesis import settings

# Seeded, and without a deadline: the first example may have to wait for the compiler.
settings.register_profile("course", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("course")


@pytest.fixture(autouse=True)
def same_luck_every_time():
    random.seed(0)
