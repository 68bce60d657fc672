"""Learners' files as agents, each in a process of its own.

    referee (`sittings.py`, `entry.py`)  ->  `keeper.py`  ->  `host.py`, with the learner's code

The keeper holds the limits, and outlives the tournament just long enough to clear up. Each arrow is
a pipe that carries JSON. The keeper and the host are run as scripts, and import nothing from the
arena, since that would load Numba.
"""
