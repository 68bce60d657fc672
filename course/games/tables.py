"""Arrays that a game's code looks things up in."""

from typing import Any

import numpy as np


def constant(entries: Any, kind: str = "i8") -> Any:
    """A read-only array. A search must digest any other afresh, in case it has been changed."""
    table = np.array(entries, kind)
    table.flags.writeable = False
    return table
