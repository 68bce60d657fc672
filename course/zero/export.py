"""Exporting what players need from a training run: a network, pattern weights, a swap map."""

import json
from concurrent.futures import Executor
from pathlib import Path

import numpy as np

from course.games import Hex
from course.games.hex import MAX_SIZE
from course.hex import learn_patterns
from course.support.files import write_whole
from course.zero.checkpoints import load_examples, load_network, save_examples, save_network
from course.zero.examples import Examples
from course.zero.expert import Expert
from course.zero.network import Network
from course.zero.training import network_file, recent_games

PATTERN_GENERATIONS = 6  # a few hundred weights need no more games than these
RESULT_GENERATIONS = 27  # 4,000 games or more, so that their mean result is within 0.03
SAMPLE_POSITIONS = 3000  # for lesson 18
SWAP_SIMULATIONS = 3000
# Small boards get this many times the simulations, which comes close to solving them.
SMALL_SIZE, SMALL_SIZE_FACTOR = 7, 15


def first_stone_value(network: Network, size: int, cell: int, simulations: int) -> float:
    """Return Red's value after a first stone on `cell`, by a search for Blue's reply."""
    position = Hex(size).play(cell)
    if position.is_over():
        return position.result()
    simulations *= SMALL_SIZE_FACTOR if size <= SMALL_SIZE else 1
    expert = Expert(simulations, threads=1, seed=0, network=network, proofs=True)
    while (choice := expert(position)).reason == "block":  # a block comes with no value
        position = position.play(choice.move)
    return round(choice.value, 3)


def measure_swap_map(
    network: Network, executor: Executor, simulations: int
) -> dict[int, list[float]]:
    """Find Red's value after each first stone, for each size. Symmetry saves half the work."""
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


def calibrated(searched: dict[int, list[float]], games: Examples) -> dict[int, list[float]]:
    """Shift the larger boards' values so that on average they match the games' results.

    A search overrates the side to move, which after one stone is always Blue.
    """
    sizes, players, last_moves = (games.boards[:, column] for column in (0, 5, 6))
    starts = np.flatnonzero(last_moves == -1)  # games with a late start are left out
    stones = games.boards[:, 1:5]
    is_last = np.append((stones[:-1] & ~stones[1:]).any(axis=1), True)  # the next row lacks a stone
    ends = [start + is_last[start:].argmax() for start in starts]
    errors = [
        np.sign(games.values[end] * players[end]) - searched[sizes[start]][last_moves[start + 1]]
        for start, end in zip(starts, ends, strict=True)
        if sizes[start] > SMALL_SIZE
    ]
    shift = float(np.mean(errors or [0]))
    return {
        size: [round(min(max(value + shift * (size > SMALL_SIZE), -1), 1), 3) for value in values]
        for size, values in searched.items()
    }


def export_generation(
    folder: Path, generation: int, executor: Executor, simulations: int = SWAP_SIMULATIONS
) -> Path:
    """Fill a folder like `data/zero` from one generation, and return it."""
    destination = folder / f"generation_{generation:04}"
    if not (destination / "network.npz").exists():  # it is written last
        network = load_network(network_file(folder, generation))
        games = list(map(load_examples, recent_games(folder, generation, RESULT_GENERATIONS)))
        weights = learn_patterns(Examples.joined(games[-PATTERN_GENERATIONS:]).decisions())
        write_whole(
            destination / "patterns.json",
            json.dumps(
                {marks: float(f"{weight:.4g}") for marks, weight in weights.items()}, indent=0
            ),
        )
        save_examples(games[-1].rows(slice(SAMPLE_POSITIONS)), destination / "games.npz")
        values = calibrated(
            measure_swap_map(network, executor, simulations), Examples.joined(games)
        )
        write_whole(destination / "swap_map.json", json.dumps(values))
        save_network(network, destination / "network.npz")
    return destination
