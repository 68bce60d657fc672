"""Backpropagation: the gradient of the loss on some examples with respect to a network's weights.

The loss is the cross-entropy of the policy, plus VALUE_WEIGHT times that of the chance of winning,
(1 + value) / 2. `backward_pass` retraces `network.forward_pass`, by the functions in `layers.py`.

    d_x       the gradient of the loss with respect to x
    trunk     the residual stream, to which each block adds
    middle    the output of a block's first convolution
    sample    twice an example's row, plus 1 if its board is to be rotated

Rumelhart, Hinton and Williams, "Learning Representations by Back-Propagating Errors" (1986).
"""

import math
from typing import NamedTuple, Self

import numpy as np

from course.compiling import COUNT, STOP, Array, Kernel, borrowed, compiled
from course.compiling.vectors import aligned
from course.games import Hex
from course.games.cellsets import each
from course.zero.examples import Examples, read_position
from course.zero.features import GRID_LENGTH
from course.zero.layers import (
    add_convolution,
    convolution_backward,
    global_pool_backward,
    max_pool_backward,
    policy_head_backward,
    relu_backward,
    value_head_backward,
)
from course.zero.network import Activations, Network, forward_pass

VALUE_WEIGHT = 2.0


class GradientBuffers(NamedTuple):
    """What one thread needs for its share of a batch."""

    activations: Activations
    d_weights: Network  # summed over the examples
    d_grids: Array  # [3, index, channel]: for the trunk, the middle, and the latest ReLU's output
    d_summary: Array  # [2 * width + 1]
    d_logits: Array  # [cell]

    @classmethod
    def of(cls, network: Network) -> Self:
        activations = Activations.of(network)
        return cls(
            activations,
            Network(*(aligned(np.zeros_like(part)) for part in network)),
            aligned(np.zeros((3, GRID_LENGTH, network.width))),
            np.zeros_like(activations.summary),
            np.zeros_like(activations.logits),
        )


@compiled
def _policy_loss(position: Hex, logits: Array, target: Array, d_logits: Array) -> float:
    """Return the cross-entropy of a softmax over the legal moves, and set `d_logits`."""
    highest, total, loss = -math.inf, 0.0, 0.0
    for cell in each(position.empty()):
        highest = max(highest, logits[cell])
    for cell in each(position.empty()):
        total += math.exp(logits[cell] - highest)
    log_total = highest + math.log(total)
    mass = target.sum()  # 0 for an example that has no policy
    d_logits.fill(0)
    for cell in each(position.empty()):
        d_logits[cell] = mass * math.exp(logits[cell] - log_total) - target[cell]
        loss -= target[cell] * (logits[cell] - log_total)
    return loss


@compiled
def backward_pass(
    network: Network, transposed: Array, size: int, d_before_tanh: float, buffers: GradientBuffers
) -> None:
    """Add to `buffers.d_weights`, given `buffers.d_logits` and the gradient before the tanh.

    `transposed` holds the network's convolutions, transposed. `d_trunk` is added to and never
    cleared, which is the skip connection. `saved.maxima` is only scratch here.
    """
    saved, d_weights, d_summary = buffers.activations, buffers.d_weights, buffers.d_summary
    features, relus, grid_index = saved.features, saved.relus, saved.features.grid_index
    d_trunk, d_middle, d_relu = buffers.d_grids[0], buffers.d_grids[1], buffers.d_grids[2]
    buffers.d_grids.fill(0)
    d_summary.fill(0)

    top = relus[-1]
    policy_head_backward(
        size, grid_index, top, network.policy, buffers.d_logits, d_weights.policy, d_relu
    )
    head, d_head = (network.hidden, network.value), (d_weights.hidden, d_weights.value)
    value_head_backward(saved.summary, head, saved.hidden, d_before_tanh, d_head, d_summary)
    global_pool_backward(size, grid_index, top, saved.summary, d_summary, d_relu)
    relu_backward(top, d_relu, d_weights.biases[-1], d_trunk)

    for layer in range(len(transposed) - 2, -1, -2):
        pooled = saved.pooled[layer // 2]
        convolution_backward(size, pooled, d_trunk, d_weights.convolutions[layer + 1])
        buffers.d_grids[1:].fill(0)
        add_convolution(size, d_trunk, transposed[layer + 1], d_relu)
        max_pool_backward(size, features, relus[layer + 1], pooled, saved.maxima, d_relu)
        relu_backward(relus[layer + 1], d_relu, d_weights.biases[layer + 1], d_middle)
        convolution_backward(size, relus[layer], d_middle, d_weights.convolutions[layer])
        d_relu.fill(0)
        add_convolution(size, d_middle, transposed[layer], d_relu)
        relu_backward(relus[layer], d_relu, d_weights.biases[layer], d_trunk)
    convolution_backward(size, features.planes, d_trunk, d_weights.stem)


def _add_gradients(
    control: Array,
    network: Network,
    transposed: Array,
    examples: Examples,
    samples: Array,
    buffers: GradientBuffers,
) -> tuple[float, float]:
    """Add the samples' gradients to `buffers`. Return their total policy loss and value loss."""
    network, transposed, examples, buffers = borrowed((network, transposed, examples, buffers))
    policy_loss = value_loss = 0.0
    while control[COUNT] < len(samples) and not control[STOP]:
        row, rotated = divmod(samples[control[COUNT]], 2)
        position, target = read_position(examples, row), examples.values[row]
        value = forward_pass(network, position, rotated, buffers.activations)
        logits = buffers.activations.logits
        policy_loss += _policy_loss(position, logits, examples.policies[row], buffers.d_logits)
        for side in (1, -1):
            value_loss -= (1 + side * target) / 2 * math.log(max((1 + side * value) / 2, 1e-12))
        backward_pass(network, transposed, position.size, VALUE_WEIGHT * (value - target), buffers)
        control[COUNT] += 1
    return policy_loss, value_loss


ADD_GRADIENTS = Kernel(_add_gradients, "learning", "examples")
