"""What a player needs from a training run: its network, pattern weights and a swap map."""

import json
from concurrent.futures import Executor
from pathlib import Path

from course.files import write_whole
from course.games import Hex
from course.games.hex import MAX_SIZE
from course.hex import learn_patterns
from course.zero.examples import Examples
from course.zero.expert import Expert
from course.zero.network import Network
from course.zero.storage import load_examples, load_network, save_examples, save_network
from course.zero.training import games_file, network_file

PATTERN_GENERATIONS = 6  # a few hundred weights need no more games than these
SAMPLE = 3000  # positions, for lesson 18
SWAP_SIMULATIONS = 3000


def first_stone_value(network: Network, size: int, cell: int, simulations: int) -> float:
    """Red's value, as a search for Blue's answer finds it."""
    position = Hex(size).play(cell)
    if position.is_over():
        return position.result()
    return round(Expert(simulations, threads=1, seed=0, network=network)(position).value, 3)


def measure_swap_map(
    network: Network, executor: Executor, simulations: int
) -> dict[int, list[float]]:
    """For each size, Red's value after each first stone. A half turn of the board saves half."""
    sizes = range(1, MAX_SIZE + 1)
    jobs = {
        (size, cell): executor.submit(first_stone_value, network, size, cell, simulations)
        for size in sizes
        for cell in range((size**2 + 1) // 2)
    }
    return {
        size: [jobs[size, min(cell, size**2 - 1 - cell)].result() for cell in range(size**2)]
        for size in sizes
    }


def harvest(
    folder: Path, generation: int, executor: Executor, simulations: int = SWAP_SIMULATIONS
) -> Path:
    """Fill a folder like `data/zero` from one generation, and return it."""
    crop = folder / f"generation_{generation:04}"
    if not (crop / "network.npz").exists():  # it is written last
        network = load_network(network_file(folder, generation))
        recent = range(max(generation - PATTERN_GENERATIONS, 0) + 1, generation + 1)
        games = [load_examples(games_file(folder, number)) for number in recent]
        weights = learn_patterns(Examples.joined(games).decisions())
        write_whole(
            crop / "patterns.json",
            json.dumps(
                {marks: float(f"{weight:.4g}") for marks, weight in weights.items()}, indent=0
            ),
        )
        save_examples(games[-1].rows(slice(SAMPLE)), crop / "games.npz")
        write_whole(
            crop / "swap_map.json", json.dumps(measure_swap_map(network, executor, simulations))
        )
        save_network(network, crop / "network.npz")
    return crop
