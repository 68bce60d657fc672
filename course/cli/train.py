"""`course hex train`: the self-play run, on this machine's cores or on a cluster."""

import argparse
import json
from pathlib import Path

from course.cli.options import Commands, cluster
from course.support.errors import whole

IDLE = 600  # seconds for which a worker waits, so that it outlasts the learning between games


def add_command(commands: Commands) -> None:
    about = "train a network by self-play, going on from what is in DIR"
    train = commands.add_parser("train", help=about, description=about)
    train.add_argument("folder", metavar="DIR", type=Path)
    train.add_argument("--generations", metavar="N", type=int, help="default: as many as made ours")
    train.add_argument("--workers", metavar="N", type=int, help="default: one for each core")
    train.add_argument("--scheduler", metavar="ADDRESS", help="play the games on this Dask cluster")
    train.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    import loky

    from course.arena.matches import MAX_WORKERS
    from course.arena.workers import processes
    from course.hex.player import MAX_THREADS
    from course.zero.export import export_generation
    from course.zero.training import SCHEDULE, train

    last = SCHEDULE[-1].until if options.generations is None else options.generations
    generations = whole("generations", last, 1, 9999)
    workers = (
        loky.cpu_count()
        if options.workers is None
        else whole("workers", options.workers, 1, MAX_WORKERS)
    )
    options.folder.mkdir(parents=True, exist_ok=True)
    pool = cluster(options.scheduler) if options.scheduler else processes(workers, IDLE)
    with pool as executor:
        for figures in train(options.folder, executor, generations, min(workers, MAX_THREADS)):
            print(json.dumps(figures), flush=True)
        print(f"The results are in {export_generation(options.folder, generations, executor)}")
    return 0
