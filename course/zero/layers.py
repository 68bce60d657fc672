"""The network's layers, each with its backward pass beside it.

    grid        an array [index, channel] over the padded grid that `features.py` describes
    tap         one of the 7 cells that a convolution reads: a cell and its six neighbours
    d_x         the gradient of the loss with respect to x, which has the shape of x

Unless it says otherwise, a backward pass adds to the gradients that it is given. Most layers work
on a vector of LANES channels at a time, of which `column` is the first.

The pooling follows the global pooling of Wu, "Accelerating Self-Play Learning in Go" (2019).
"""

import math

import numpy as np

from course.compiling import Array, compiled, subroutine, unsigned
from course.compiling.tiles import ROWS, add_tile
from course.compiling.vectors import LANES, aligned, broadcast, load, maximum, store, total
from course.zero.features import GRID_LENGTH, MARGIN, ON_BOARD, Features, board_end

TAPS = 7  # in the order in which they lie on the grid
CHAINED, GLOBAL = 8, 4  # the first 8 channels are pooled over each chain, the next 4 over the board
# Its three rows mark the first LANES channels: pooled over a chain, over the board, or not at all.
POOLING = np.repeat(np.eye(3, dtype=np.float32), [CHAINED, GLOBAL, LANES - CHAINED - GLOBAL], 1)


@compiled
def tap_runs(size: int) -> tuple[tuple[int, int, int], ...]:
    """The taps lie in three contiguous runs. Return each one's offset, first tap and length."""
    return (-size - 1, 0, 2), (-1, 2, 3), (size, 5, 2)


@subroutine
def add_convolution(size: int, inputs: Array, weights: Array, out: Array) -> None:
    """Add to `out` the convolution of `inputs` with `weights`, a [tap * input, output] matrix."""
    depth, width = inputs.shape[1], out.shape[1]
    for offset, tap, taps in tap_runs(size):
        for column in range(0, width, LANES):
            for index in range(MARGIN, board_end(size), ROWS):
                starts = (
                    index * width + column,
                    (index + offset) * depth,
                    tap * depth * width + column,
                )
                add_tile(out, inputs, weights, starts, (depth, 1, width), taps * depth)


@subroutine
def convolution_backward(size: int, inputs: Array, d_out: Array, d_weights: Array) -> None:
    """Find the gradient for the weights. For that of the inputs, see `transposed_convolutions`."""
    depth, width, length = inputs.shape[1], d_out.shape[1], board_end(size) - MARGIN
    for offset, tap, taps in tap_runs(size):
        for column in range(0, width, LANES):
            for row in range(0, taps * depth, ROWS):
                starts = (
                    (tap * depth + row) * width + column,
                    (MARGIN + offset) * depth + row,
                    MARGIN * width + column,
                )
                add_tile(d_weights, inputs, d_out, starts, (1, depth, width), length)


def transposed_convolutions(convolutions: Array) -> Array:
    """Reverse each layer's taps and transpose them. Convolving d_out with these gives d_inputs."""
    layers, _, width = convolutions.shape
    taps = convolutions.reshape(layers, TAPS, width, width)
    return aligned(taps[:, ::-1].swapaxes(2, 3)).reshape(layers, -1, width)


@subroutine
def relu(planes: Array, inputs: Array, bias: Array, out: Array) -> None:
    """Set `out` to max(inputs + bias, 0) on the board, and to 0 on the padding."""
    for column in range(0, out.shape[1], LANES):
        biases = load(bias, 0, column)
        for index in range(GRID_LENGTH):
            levels = maximum(load(inputs, index, column) + biases, broadcast(0))
            store(out, index, column, levels * broadcast(planes[index, ON_BOARD]))


@subroutine
def relu_backward(out: Array, d_out: Array, d_bias: Array, d_inputs: Array) -> None:
    for column in range(0, out.shape[1], LANES):
        d_biases = load(d_bias, 0, column)
        for index in range(GRID_LENGTH):
            gradients = load(d_out, index, column) * (load(out, index, column) > broadcast(0))
            store(d_inputs, index, column, load(d_inputs, index, column) + gradients)
            d_biases += gradients
        store(d_bias, 0, column, d_biases)


@subroutine
def max_pool(size: int, features: Features, maxima: Array, grid: Array) -> None:
    """Give the pooled channels of `grid` their maximum over the chain or the board, in place.

    This carries information further in one step than many convolutions could.
    """
    chained, pooled, plain = load(POOLING, 0, 0), load(POOLING, 1, 0), load(POOLING, 2, 0)
    maxima.fill(0)
    highest = broadcast(0)
    for cell in range(size * size):
        index = unsigned(features.grid_index[cell])
        chain, levels = features.chain[index], load(grid, index, 0)
        store(maxima, chain, 0, maximum(load(maxima, chain, 0), levels))
        highest = maximum(highest, levels)
    for cell in range(size * size):
        index = unsigned(features.grid_index[cell])
        of_chain, levels = load(maxima, features.chain[index], 0), load(grid, index, 0)
        store(grid, index, 0, chained * of_chain + pooled * highest + plain * levels)


@subroutine
def max_pool_backward(
    size: int, features: Features, inputs: Array, out: Array, totals: Array, gradients: Array
) -> None:
    """Turn `gradients` from d_out into d_inputs, in place: each group's goes to its maximum."""
    chained, pooled, plain = load(POOLING, 0, 0), load(POOLING, 1, 0), load(POOLING, 2, 0)
    totals.fill(0)
    of_board = broadcast(0)
    for index in features.grid_index[: size * size]:
        chain, d_out = features.chain[index], load(gradients, index, 0)
        store(totals, chain, 0, load(totals, chain, 0) + chained * d_out)
        of_board += pooled * d_out
    for index in features.grid_index[: size * size]:
        chain, is_highest = features.chain[index], load(inputs, index, 0) == load(out, index, 0)
        of_chain = load(totals, chain, 0)
        shares = is_highest * (of_chain + of_board)
        store(gradients, index, 0, shares + plain * load(gradients, index, 0))
        # In a tie, only the first gets it.
        store(totals, chain, 0, of_chain - chained * shares)
        of_board = of_board - pooled * shares


@compiled
def policy_head(size: int, grid_index: Array, inputs: Array, weights: Array, logits: Array) -> None:
    """Set each cell's logit to a weighted sum of its channels."""
    for cell in range(size * size):
        terms = broadcast(0)
        for column in range(0, inputs.shape[1], LANES):
            terms += load(inputs, grid_index[cell], column) * load(weights, 0, column)
        logits[cell] = total(terms)


@compiled
def policy_head_backward(
    size: int,
    grid_index: Array,
    inputs: Array,
    weights: Array,
    d_logits: Array,
    d_weights: Array,
    d_inputs: Array,
) -> None:
    for cell in range(size * size):
        index, d_logit = np.uint64(grid_index[cell]), d_logits[cell]
        for channel in range(inputs.shape[1]):
            d_weights[0, channel] += d_logit * inputs[index, channel]
            d_inputs[index, channel] += d_logit * weights[0, channel]


@compiled
def global_pool(size: int, grid_index: Array, inputs: Array, summary: Array) -> None:
    """Set `summary` to each channel's mean, then each one's maximum, and then a 1 for the bias."""
    width, row = inputs.shape[1], summary[np.newaxis]
    for column in range(0, width, LANES):
        sums = maxima = broadcast(0)
        for index in grid_index[: size * size]:
            levels = load(inputs, index, column)
            sums, maxima = sums + levels, maximum(maxima, levels)
        store(row, 0, column, sums * broadcast(1 / size**2))
        store(row, 0, width + column, maxima)
    summary[-1] = 1


@compiled
def global_pool_backward(
    size: int, grid_index: Array, inputs: Array, summary: Array, d_summary: Array, d_inputs: Array
) -> None:
    width, per_cell = inputs.shape[1], np.float32(1 / size**2)
    maxima, d_means, d_maxima = summary[width:], d_summary[:width], d_summary[width:]
    for cell in range(size * size):
        index = np.uint64(grid_index[cell])
        for channel in range(width):
            share = d_maxima[channel] * np.float32(inputs[index, channel] == maxima[channel])
            d_inputs[index, channel] += per_cell * d_means[channel] + share
            d_maxima[channel] -= share  # so that in a tie only the first gets it


@compiled
def value_head(summary: Array, weights: tuple[Array, Array], hidden: Array) -> float:
    """Return the value: one `hidden` layer of ReLUs on `summary`, a weighted sum, and tanh."""
    to_hidden, to_value = weights
    terms = broadcast(0)
    for column in range(0, len(hidden), LANES):
        levels = broadcast(0)
        for i in range(len(summary)):
            levels += broadcast(summary[i]) * load(to_hidden, i, column)
        levels = maximum(levels, broadcast(0))
        store(hidden[np.newaxis], 0, column, levels)
        terms += levels * load(to_value, 0, column)
    return math.tanh(np.float64(total(terms)))


@compiled
def value_head_backward(
    summary: Array,
    weights: tuple[Array, Array],
    hidden: Array,
    d_total: float,
    d_weights: tuple[Array, Array],
    d_summary: Array,
) -> None:
    """`d_total` is the gradient for the sum before the tanh."""
    (to_hidden, to_value), (d_to_hidden, d_to_value) = weights, d_weights
    for unit in range(len(hidden)):
        d_to_value[0, unit] += d_total * hidden[unit]
        d_level = d_total * to_value[0, unit] * (hidden[unit] > 0)
        for i in range(len(summary)):
            d_to_hidden[i, unit] += d_level * summary[i]
            d_summary[i] += d_level * to_hidden[i, unit]
