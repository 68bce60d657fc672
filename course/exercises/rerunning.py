"""Runs a notebook's cells, in a process of its own, and logs each verdict as it is given.

python -m course.exercises.rerunning CELLS LOG
"""

import json
import sys
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course.exercises import checker


class _Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """Do nothing: `%matplotlib` asks for a screen, and there is none."""


def run_cells(cells: list[tuple[int, str]], log: Path) -> None:
    """Run the cells in order. Log each cell's start, each verdict and error, and the end."""

    def log_event(**event: object) -> None:
        with log.open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")

    checker.listeners.append(
        lambda name, verdict: log_event(exercise=name, state=getattr(verdict, "state", "not run"))
    )
    shell = _Shell.instance(config=Config(HistoryManager={"enabled": False}))
    for number, source in cells:
        log_event(cell=number)
        outcome = shell.run_cell(source)
        if error := outcome.error_before_exec or outcome.error_in_exec:
            log_event(error=f"cell {number} raised {type(error).__name__}: {error!s:.100}")
    log_event(cell=None)


if __name__ == "__main__":
    sys.path.insert(0, "")  # as in Jupyter, a notebook can import the files beside it
    run_cells(json.loads(Path(sys.argv[1]).read_bytes()), Path(sys.argv[2]))
