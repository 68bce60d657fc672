"""`course check`: run saved lessons and mark their exercises."""

import argparse
import contextlib
import csv
import glob
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING

from course.cli.options import Commands
from course.support.errors import CourseError, finite, whole
from course.support.files import write_whole
from course.support.text import printable

if TYPE_CHECKING:
    from course.exercises.marking.marks import Marking

BOM = "\ufeff"  # without it, Excel reads a CSV file in the system's code page, and not as UTF-8


def add_command(commands: Commands) -> None:
    about = "run saved lessons, and report which exercises pass"
    warning = (
        "This runs each notebook's code, which can do anything that you can. Check other people's "
        "work in a container or a spare account. The notebooks themselves are only read."
    )
    check = commands.add_parser("check", help=about, description=f"{about.capitalize()}. {warning}")
    check.add_argument(
        "notebooks", metavar="NOTEBOOK", nargs="+", help="a file, a folder, or a pattern with *"
    )
    check.add_argument("--csv", action="store_true", help="print CSV, for a spreadsheet")
    check.add_argument("--output", metavar="FILE", type=Path, help="save the CSV to this file")
    check.add_argument(
        "--limit", metavar="S", type=float, default=600, help="seconds a notebook (default: 600)"
    )
    check.add_argument(
        "--cell-limit",
        metavar="S",
        type=float,
        help="seconds a cell (default: 60 or 150, by lesson)",
    )
    check.add_argument("--workers", metavar="N", type=int, help="default: one for each core")
    check.set_defaults(run=run)


def _expand(given: str) -> list[Path]:
    """Expand a folder, a ~ and the wildcards * and ?, which Windows' shells leave to a program."""
    name = given if os.path.exists(given) else os.path.expanduser(given)
    if os.path.isfile(name):
        return [Path(name)]
    pattern = name.replace("[", "[[]")
    if os.path.isdir(name):
        pattern = os.path.join(pattern, "*.[iI][pP][yY][nN][bB]")
    found = sorted(glob.glob(pattern, recursive=True))
    within = (_expand(each) if os.path.isdir(each) else [Path(each)] for each in found)
    return list(dict.fromkeys(path for paths in within for path in paths)) or [Path(name)]


def _check_output(path: Path) -> None:
    """Refuse now, and not after an hour of marking."""
    if path.suffix.lower() == ".ipynb":
        raise CourseError(f"--output takes the name of a CSV file, and {path} is a notebook")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise CourseError(f"cannot write to {path}")


@contextlib.contextmanager
def _stopped_as_by_ctrl_c() -> Iterator[None]:
    """Let `kill`, or closing the terminal, unwind the program, so that the kernels end with it."""
    names = ("SIGTERM", "SIGHUP", "SIGBREAK")
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in names if is_main and hasattr(signal, name)]
    with contextlib.ExitStack() as handlers:
        for number in numbers:
            if signal.getsignal(number) == signal.SIG_DFL:  # as it is not under nohup
                signal.signal(number, signal.default_int_handler)
                handlers.callback(signal.signal, number, signal.SIG_DFL)
        yield


def _allow_many_sockets() -> None:
    """Each worker holds some 25 files open, and macOS starts a program with room for only 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 4096), hard))


def _mark_all(paths: list[Path], options: argparse.Namespace) -> list["Marking"]:
    import loky

    from course.exercises.marking.marks import Settings, mark
    from course.exercises.marking.supervising import kernel_environment
    from course.support.progress import status

    seconds, for_cell = finite("the time limit", options.limit, 0.001), options.cell_limit
    for_cell = None if for_cell is None else finite("the limit for a cell", for_cell, 0.001)
    workers = loky.cpu_count() if options.workers is None else whole("workers", options.workers, 1)
    _allow_many_sockets()
    with _stopped_as_by_ctrl_c(), kernel_environment() as environment, status() as progress:
        settings, pool = Settings(seconds, for_cell, environment), ThreadPoolExecutor(workers)
        try:
            jobs = [pool.submit(mark, path, settings) for path in paths]
            while waiting := wait(jobs, 0.2).not_done:  # on Windows, Ctrl-C cannot end a wait
                progress(f"Checked {len(jobs) - len(waiting)} of {len(jobs)}")
        finally:
            settings.stop.set()
            pool.shutdown(cancel_futures=True)
    return [job.result() for job in jobs]


def _rows(reports: list["Marking"]) -> list[list[str]]:
    most = max(len(report.states) for report in reports)
    exercises = [f"exercise {number}" for number in range(1, most + 1)]
    rows = [["notebook", "lesson", "passed", "out of", *exercises, "trouble"]]
    for report in reports:
        states = list(report.states.values())
        counts = [report.lesson, states.count("right"), len(states)] if states else [""] * 3
        padded = states + [""] * (most - len(states))
        rows.append([str(report.path), *map(str, counts), *padded, "; ".join(report.troubles)])
    return [list(map(printable, row)) for row in rows]


def _escape_formula(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would otherwise run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _as_csv(rows: list[list[str]], line_end: str) -> str:
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons finds no new cell inside one.
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator=line_end)
    writer.writerows([list(map(_escape_formula, row)) for row in rows])
    return text.getvalue()


def run(options: argparse.Namespace) -> int:
    """Give the marks. Return 1 if a notebook was unreadable, crashed or had to be stopped."""
    if options.output:
        _check_output(options.output)
    reports = _mark_all([path for given in options.notebooks for path in _expand(given)], options)
    rows = _rows(reports)
    try:
        if options.output:
            write_whole(options.output, BOM + _as_csv(rows, "\r\n"))
    finally:  # the marks are not lost if, say, Excel has the file open
        if options.csv:
            text = _as_csv(rows, "\n")
            print(text if text.isascii() or sys.stdout.isatty() else BOM + text, end="")
        else:
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), sep="\n")
    return int(not all(report.finished for report in reports))
