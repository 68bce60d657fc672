"""A small residual network that gives a policy and a value for a Hex position."""

import math
from typing import NamedTuple, Self

import numpy as np

from course.compiling import Array, subroutine
from course.compiling.vectors import LANES, aligned
from course.games import Hex
from course.hex.board.chains import NODES
from course.support.errors import CourseError, whole
from course.support.seeds import chosen_seed
from course.zero.features import GRID_LENGTH, PLANES, Features, encode
from course.zero.layers import (
    TAPS,
    add_convolution,
    global_pool,
    max_pool,
    policy_head,
    relu,
    value_head,
)

MAX_WIDTH, MAX_BLOCKS, MAX_WEIGHT = 128, 20, 1000


def weight_shapes(width: int, blocks: int) -> list[tuple[int, ...]]:
    """Return the shapes of a network's arrays. Each is a matrix, or a stack of them."""
    if whole("width", width, LANES, MAX_WIDTH) % LANES:
        raise CourseError(f"width must be a multiple of {LANES}, not {width}")
    layers = 2 * whole("blocks", blocks, 1, MAX_BLOCKS)
    return [
        (TAPS * PLANES, width),
        (layers, TAPS * width, width),
        (layers + 1, 1, width),
        (1, width),
        (2 * width + 1, width),
        (1, width),
    ]


class Network(NamedTuple):
    """The weights of a residual network with `width` channels and two convolutions a block.

    The same weights serve for every size of board.
    """

    stem: Array  # [tap * plane, channel]: the convolution of the input
    convolutions: Array  # [layer, tap * channel, channel]
    biases: Array  # [layer + 1, 1, channel]: for the ReLU before each layer, and before the heads
    policy: Array  # [1, channel]
    hidden: Array  # [2 * channel + 1, unit]: from each channel's mean and maximum, and a 1
    value: Array  # [1, unit]

    @classmethod
    def untrained(cls, width: int = 16, blocks: int = 2, seed: int | None = None) -> Self:
        """Make a network whose policy is uniform and whose value is 0 in every position."""
        rng = np.random.default_rng(chosen_seed(seed))
        network = cls(
            *(
                rng.normal(0, math.sqrt(2 / shape[-2]), shape).astype(np.float32)
                for shape in weight_shapes(width, blocks)
            )
        )
        for zeroed in (network.convolutions[1::2], network.biases, network.policy, network.value):
            zeroed[:] = 0
        return network

    @property
    def width(self) -> int:
        """The number of channels."""
        return self.stem.shape[1]

    @property
    def blocks(self) -> int:
        """The number of residual blocks."""
        return len(self.convolutions) // 2

    def deepened(self, blocks: int, seed: int | None = None) -> Self:
        """Return a network with more blocks. The new ones output 0, so it plays the same."""
        blocks = whole("blocks", blocks, self.blocks)
        deeper, layers = self.untrained(self.width, blocks, seed), len(self.convolutions)
        deeper.convolutions[:layers], deeper.biases[:layers] = self.convolutions, self.biases[:-1]
        deeper.biases[-1] = self.biases[-1]
        return self._replace(convolutions=deeper.convolutions, biases=deeper.biases)

    def __repr__(self) -> str:
        weights = sum(part.size for part in self)
        return f"Network(width={self.width}, blocks={self.blocks}, weights={weights:_})"


def checked_network(network: object) -> Network:
    """Return a validated float32 copy, since kernels do not check their indexes."""
    if not isinstance(network, Network):
        raise CourseError(f"expected a Network, not {type(network).__name__}")
    if not all(
        isinstance(part, np.ndarray) and part.ndim > 1 and part.dtype.kind == "f"
        for part in network
    ):
        raise CourseError("each part of a network must be a matrix of floats, or a stack of them")
    for name, part, shape in zip(
        network._fields, network, weight_shapes(network.width, network.blocks), strict=True
    ):
        if part.shape != shape:
            raise CourseError(f"the network's {name} has shape {part.shape}, not {shape}")
        if not np.abs(part).max() < MAX_WEIGHT:
            raise CourseError(f"the network's {name} has weights that are huge, or not numbers")
    return Network(*map(aligned, network))


class Activations(NamedTuple):
    """The intermediate results of one forward pass, which the backward pass needs again."""

    features: Features
    sums: Array  # [2, index, channel]: the trunk, and the output of a block's first convolution
    relus: Array  # [layer + 1, index, channel]: the output of each ReLU
    pooled: Array  # [block, index, channel]: the output of each block's pooling
    maxima: Array  # [chain, channel]: scratch space for pooling
    summary: Array  # [2 * width + 1]: the value head's input
    hidden: Array  # [unit]: the value head's hidden layer
    logits: Array  # [cell]: the policy, before the softmax

    @classmethod
    def of(cls, network: Network) -> Self:
        width, blocks = network.width, network.blocks
        grids = [(count, GRID_LENGTH, width) for count in (2, 2 * blocks + 1, blocks)]
        rest = [(NODES + 2, LANES), (2 * width + 1,), (width,), (NODES,)]
        return cls(Features.blank(), *(aligned(np.zeros(shape)) for shape in [*grids, *rest]))


@subroutine
def forward_pass(network: Network, position: Hex, rotated: int, activations: Activations) -> float:
    """Return the value for the player to move, and leave the policy in `activations.logits`."""
    size, features, relus = position.size, activations.features, activations.relus
    trunk, middle = activations.sums[0], activations.sums[1]
    encode(position, rotated, features)
    trunk.fill(0)
    add_convolution(size, features.planes, network.stem, trunk)

    for layer in range(0, len(network.convolutions), 2):
        pooled = activations.pooled[layer // 2]
        relu(features.planes, trunk, network.biases[layer], relus[layer])
        middle.fill(0)
        add_convolution(size, relus[layer], network.convolutions[layer], middle)
        for out in (relus[layer + 1], pooled):
            relu(features.planes, middle, network.biases[layer + 1], out)
        max_pool(size, features, activations.maxima, pooled)
        add_convolution(size, pooled, network.convolutions[layer + 1], trunk)
    return heads(network, size, activations)


@subroutine
def heads(network: Network, size: int, activations: Activations) -> float:
    """End a forward pass: turn the trunk into the policy's logits, and return the value."""
    features, top = activations.features, activations.relus[-1]
    relu(features.planes, activations.sums[0], network.biases[-1], top)
    policy_head(size, features.grid_index, top, network.policy, activations.logits)
    global_pool(size, features.grid_index, top, activations.summary)
    return value_head(activations.summary, (network.hidden, network.value), activations.hidden)
