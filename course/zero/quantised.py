"""The forward pass that searches use, in which the blocks' convolutions multiply 8-bit integers.

Processors do that several times as fast as they multiply floats. Each output channel's weights are
scaled and rounded once, and each layer's inputs in every pass. Learning works in floats.

The products are summed in 16 bits. By the Cauchy-Schwarz inequality, a sum is at most the norm of
its inputs times the norm of its weights. Those are scaled to at most INPUT_NORM and WEIGHT_NORM,
so no sum can overflow, whatever the network and the position.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from course.compiling import Array, compiled, subroutine, unsigned
from course.compiling.tiles import BYTE_ROWS, GROUP, add_byte_tile
from course.compiling.vectors import LANES, aligned, broadcast, load, store, total
from course.games import Hex
from course.zero.features import GRID_LENGTH, MARGIN, board_end, encode
from course.zero.layers import TAPS, add_convolution, max_pool, relu, tap_runs
from course.zero.network import Activations, Network, heads

INPUT_NORM, WEIGHT_NORM = 255, 127  # so each number fits in a byte, and their product in 16 bits
TINY = 1e-15  # keeps a scale above 0 where the numbers are 0, or their squares underflow


def _norms(weights: Array) -> Array:
    """For each layer and output channel, give the larger of the norms of its two sums' weights."""
    norms: Array = np.sqrt(np.square(weights).sum((1, 3), keepdims=True)).max(2, keepdims=True)
    return norms


class Quantised(NamedTuple):
    """A network with its blocks' convolutions in bytes."""

    floats: Network
    weights: Array  # [layer, group of inputs, channel, input]: int8
    scales: Array  # [layer, 1, channel]: what a weight of 1 stands for

    @classmethod
    def of(cls, network: Network) -> Self:
        layers, _, width = network.convolutions.shape
        # Axis 2 tells which of a tile's two 16-bit sums a weight goes into.
        weights = network.convolutions.reshape(layers, -1, 2, GROUP // 2, width)
        scales = _norms(weights) / WEIGHT_NORM + TINY
        while (too_long := _norms(np.rint(weights / scales)) > WEIGHT_NORM).any():
            scales[too_long] *= 1.01  # rounding has lengthened them
        rounded = np.rint(weights / scales).reshape(layers, -1, GROUP, width).swapaxes(2, 3)
        return cls(network, aligned(rounded, np.int8), aligned(scales.reshape(layers, 1, width)))


class Scratch(NamedTuple):
    """The space that one thread needs for `quantised_pass`."""

    activations: Activations
    inputs: Array  # [index, channel]: the current layer's inputs, as uint8
    squares: Array  # [index]: the sum of their squares, before they are scaled

    @classmethod
    def of(cls, network: Network) -> Self:
        inputs = aligned(np.zeros((GRID_LENGTH, network.width)), np.uint8)
        return cls(Activations.of(network), inputs, np.zeros(GRID_LENGTH, np.float32))


@subroutine
def _quantise_inputs(size: int, grid: Array, squares: Array, inputs: Array) -> float:
    """Round a grid with no negative numbers into `inputs`. Return what an input of 1 stands for."""
    width = grid.shape[1]
    for index in range(GRID_LENGTH):
        terms = broadcast(0)
        for column in range(0, width, LANES):
            terms += load(grid, index, column) * load(grid, index, column)
        squares[index] = total(terms)
    largest = np.float32(0)
    for index in range(MARGIN, board_end(size)):
        window = np.float32(0)
        for offset in (-size - 1, -size, -1, 0, 1, size, size + 1):
            window += squares[unsigned(index + offset)]
        largest = max(largest, window)
    # Rounding moves each of a window's inputs by at most a half.
    scale = math.sqrt(largest) / (INPUT_NORM - math.sqrt(TAPS * width) / 2) + TINY
    factor, half = broadcast(1 / scale), broadcast(0.5)
    for column in range(0, width, LANES):
        for index in range(GRID_LENGTH):
            store(inputs, index, column, load(grid, index, column) * factor + half)
    return scale


@subroutine
def _add_convolution(
    size: int, inputs: Array, unit: float, network: Quantised, layer: int, out: Array
) -> None:
    """Add to `out` a layer's convolution of `inputs`, in which 1 stands for `unit`."""
    weights, width = network.weights[layer], out.shape[1]
    above, beside, below = tap_runs(size)
    for column in range(0, width, LANES):
        scales = broadcast(unit) * load(network.scales[layer], 0, column)
        for index in range(MARGIN, board_end(size), BYTE_ROWS):
            at = index, column, width
            runs = _run(above, *at), _run(beside, *at), _run(below, *at)
            add_byte_tile(out, inputs, weights, index * width + column, runs, width, scales)


@compiled
def _run(taps: tuple[int, int, int], index: int, column: int, width: int) -> tuple[int, int, int]:
    """Describe one of `tap_runs` to `add_byte_tile`."""
    offset, first, count = taps
    return (index + offset) * width, first * width**2 + column * GROUP, count * width // GROUP


@subroutine
def quantised_pass(network: Quantised, position: Hex, rotated: int, scratch: Scratch) -> float:
    """Do as `forward_pass` does, but faster, and without keeping what a backward pass needs."""
    size, activations, biases = position.size, scratch.activations, network.floats.biases
    features, squares, inputs = activations.features, scratch.squares, scratch.inputs
    trunk, middle = activations.sums[0], activations.sums[1]  # two grids fit in a fast cache
    encode(position, rotated, features)
    trunk.fill(0)
    add_convolution(size, features.planes, network.floats.stem, trunk)
    for layer in range(0, len(network.weights), 2):
        relu(features.planes, trunk, biases[layer], middle)
        unit = _quantise_inputs(size, middle, squares, inputs)
        middle.fill(0)
        _add_convolution(size, inputs, unit, network, layer, middle)
        relu(features.planes, middle, biases[layer + 1], middle)
        max_pool(size, features, activations.maxima, middle)
        unit = _quantise_inputs(size, middle, squares, inputs)
        _add_convolution(size, inputs, unit, network, layer + 1, trunk)
    return heads(network.floats, size, activations)
