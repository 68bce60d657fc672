"""Plot a training run's strength against its time.

uv run course hex train FOLDER >> LOG
uv run python benchmarks/hex_training.py FOLDER LOG BASELINE GENERATION ...

Each GENERATION plays the BASELINE generation on 11 by 11, with equal simulations. The records and
the plot go in FOLDER, and a stopped run goes on from them.
"""

import json
import statistics
import sys
from pathlib import Path

from course.arena import match
from course.arena.workers import processes
from course.games import Hex
from course.views import plot_lines
from course.zero import Expert, load_network
from course.zero.training import SCHEDULE, network_file, stage_of

SIMULATIONS, GAMES = 64, 300


def minutes_of_each(log: Path) -> dict[int, float]:
    """Give each generation the median time of its stage, so that a pause does not count."""
    rows = [json.loads(line) for line in log.read_text("utf-8").splitlines() if line[:1] == "{"]
    stages = {row["generation"]: stage_of(row["generation"], SCHEDULE) for row in rows}
    return {
        generation: statistics.median_low(
            (row["seconds_playing"] + row["seconds_learning"]) / 60
            for row in rows
            if stages[row["generation"]] == stage
        )
        for generation, stage in stages.items()
    }


def main(folder: Path, log: Path, baseline: int, generations: list[int]) -> None:
    def player(generation: int) -> Expert:
        return Expert(SIMULATIONS, network=load_network(network_file(folder, generation)))

    minutes = minutes_of_each(log)
    stones = Path(__file__).with_name("hex_openings.txt").read_text("utf-8").split()
    lines = [f"{stone} {reply}" for reply in ("f6", "e7", "g5", "d8", "h4") for stone in stones]
    points = [(0.0, 0.0, (0.0, 0.0))]
    with processes() as pool:
        for generation in generations:
            record = folder / f"match_{generation:04}_{baseline:04}.jsonl"
            players = player(generation), player(baseline)
            score = match(
                *players, Hex(), GAMES, openings=lines, seed=0, record=record, workers=pool
            )
            spent = sum(minutes[n] for n in range(baseline + 1, generation + 1))
            points.append((spent, score.elo, score.elo_interval))
            print(f"Generation {generation}, {spent:.0f} min: {score}; {score.elo:+.0f} Elo")
    times, elos, intervals = zip(*points, strict=True)
    labels = f"minutes of training since generation {baseline}", "Elo gained, with 95% interval"
    plot = plot_lines(times, {"Elo": elos}, *labels, bands={"Elo": intervals})
    plot.save(folder / "strength.svg")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), list(map(int, sys.argv[4:])))
