"""Training a network on examples, with the Muon optimiser.

Muon takes each weight matrix's gradient with Nesterov momentum, and orthogonalises it. A step then
goes as far in a rare direction as in a common one, and the network needs no normalisation layers.

    orthogonalise   replace U S V^T, a singular value decomposition, with U V^T
    momentum        the sum of the past gradients, each discounted by MOMENTUM for every step since

Jordan and others, "Muon: An Optimizer for Hidden Layers in Neural Networks" (2024). Our matrices
are small, so an eigendecomposition takes the place of its Newton-Schulz iteration.
"""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from course.compiling import Array
from course.support.errors import finite, whole
from course.support.progress import status
from course.support.seeds import chosen_seed
from course.zero.backprop import ADD_GRADIENTS, GradientBuffers
from course.zero.examples import Examples, checked_examples
from course.zero.layers import transposed_convolutions
from course.zero.network import Network, checked_network

MOMENTUM = 0.9
WEIGHT_DECAY = 0.03  # for each unit of step size


class Learned(NamedTuple):
    network: Network
    policy_loss: float  # this and the next are means over all the steps
    value_loss: float


def orthogonalize(gradients: Array) -> Array:
    """Set each matrix's singular values to 1, except that negligible ones stay near 0."""
    if gradients.shape[-2] == 1:
        return gradients / (np.linalg.norm(gradients, axis=-1, keepdims=True) + 1e-12)
    eigenvalues, eigenvectors = np.linalg.eigh(gradients.mT @ gradients)
    scales = (np.abs(eigenvalues) + 1e-5 * eigenvalues[..., -1:] + 1e-20) ** -0.5
    return gradients @ (eigenvectors * scales[..., None, :] @ eigenvectors.mT)


def muon_step(weights: Array, momentum: Array, gradients: Array, step_size: float) -> None:
    """Update `weights` and `momentum` in place."""
    momentum[:] = MOMENTUM * momentum + gradients
    weights -= step_size * (orthogonalize(MOMENTUM * momentum + gradients) + WEIGHT_DECAY * weights)


def learn(
    network: Network,
    examples: Examples,
    steps: int,
    *,
    batch: int = 64,
    step_size: float = 0.02,
    threads: int = 1,
    seed: int | None = None,
) -> Learned:
    """Take `steps` steps on random batches. The new network is the mean over the later half."""
    steps, batch = whole("steps", steps, 1), whole("batch", batch, 1, 2**20)
    step_size = finite("step_size", step_size, 0, 1)
    examples = checked_examples(examples)
    rows = len(examples.values)
    rng, losses = np.random.default_rng(chosen_seed(seed)), np.zeros(2)
    network = checked_network(network)  # a copy
    momenta, average = (Network(*map(np.zeros_like, network)) for _ in range(2))
    buffers = [GradientBuffers.of(network) for _ in range(whole("threads", threads, 1, 64))]
    # BLAS's idle threads spin, and would take the cores from those that find the gradients.
    with threadpool_limits(1), status() as report:
        for step in range(steps):
            report(f"Learning: step {step + 1:,} of {steps:,}")
            shares = np.array_split(rng.integers(2 * rows, size=batch), threads)
            transposed = transposed_convolutions(network.convolutions)
            jobs = [
                (network, transposed, examples, *job) for job in zip(shares, buffers, strict=True)
            ]
            losses += np.sum([loss for loss, _ in ADD_GRADIENTS.side_by_side(jobs, None)], axis=0)
            for weights, momentum, mean, *gradients in zip(
                network, momenta, average, *(buffer.d_weights for buffer in buffers), strict=True
            ):
                muon_step(weights, momentum, sum(gradients[1:], gradients[0]), step_size)
                mean += (step >= steps // 2) / (steps - steps // 2) * weights
                for gradient in gradients:
                    gradient.fill(0)
    return Learned(average, *(losses / (steps * batch)).tolist())
