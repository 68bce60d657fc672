"""Backpropagation: how the loss on some examples changes with each of a network's weights.

The loss is the cross-entropy of the policy, plus VALUE_WEIGHT times that of the chance of winning.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from course.compiling import COUNT, STOP, Array, Kernel, borrowed, compiled, subroutine
from course.games import Hex
from course.games.cellsets import each
from course.zero.examples import Examples, position_at
from course.zero.layers import TAPS, ZERO, add_convolution, add_weight_slopes, unpool
from course.zero.network import Activity, Network, forward
from course.zero.planes import SHEET

VALUE_WEIGHT = 2.0


class Workings(NamedTuple):
    """One thread's share of a step."""

    activity: Activity
    slopes: Network  # for the weights
    sheets: Array  # slopes for the trunk, the middle of a block, and a layer's input
    summary: Array

    @classmethod
    def of(cls, network: Network) -> Self:
        activity = Activity.of(network)
        sheets = np.zeros((3, SHEET, network.width), np.float32)
        return cls(
            activity, Network(*map(np.zeros_like, network)), sheets, np.zeros_like(activity.summary)
        )


def mirrored(network: Network) -> Array:
    """Slopes go back through a convolution by another: opposite taps, and transposed."""
    layers, _, width = network.convolutions.shape
    taps = network.convolutions.reshape(layers, TAPS, width, width)
    return np.ascontiguousarray(taps[:, ::-1].swapaxes(2, 3)).reshape(layers, -1, width)


@subroutine
def _through_cut_off(active: Array, given: Array, bias_slopes: Array, out: Array) -> None:
    """Add to `out` the slopes of the channels that were not cut off."""
    for place in range(SHEET):
        for channel in range(active.shape[1]):
            slope = given[place, channel] * np.float32(active[place, channel] > ZERO)
            out[place, channel] += slope
            bias_slopes[0, channel] += slope


@compiled
def _through_policy(network: Network, position: Hex, wanted: Array, work: Workings) -> float:
    logits, top, highest, total, loss = (
        work.activity.logits,
        work.activity.active[-1],
        -math.inf,
        0.0,
        0.0,
    )
    for cell in each(position.empty()):
        highest = max(highest, logits[cell])
    for cell in each(position.empty()):
        total += math.exp(logits[cell] - highest)
    weight, scale = wanted.sum(), highest + math.log(total)
    for cell in each(position.empty()):
        place = np.uint64(work.activity.sight.place[cell])
        error = np.float32(weight * math.exp(logits[cell] - scale) - wanted[cell])
        loss -= wanted[cell] * (logits[cell] - scale)
        for channel in range(top.shape[1]):
            work.slopes.policy[0, channel] += error * top[place, channel]
            work.sheets[2, place, channel] += error * network.policy[0, channel]
    return loss


@compiled
def _through_value(network: Network, size: int, error: float, work: Workings) -> None:
    activity, width = work.activity, len(work.activity.hidden)
    work.summary.fill(0)
    for unit in range(width):
        work.slopes.value[0, unit] += error * activity.hidden[unit]
        slope = error * network.value[0, unit] * (activity.hidden[unit] > 0)
        for i in range(len(activity.summary)):
            work.slopes.hidden[i, unit] += slope * activity.summary[i]
            work.summary[i] += slope * network.hidden[i, unit]
    top, part = activity.active[-1], np.float32(1 / size**2)
    means, peaks, highest = work.summary[:width], work.summary[width:], activity.summary[width:]
    for cell in range(size * size):
        place = np.uint64(activity.sight.place[cell])
        for channel in range(width):
            share = peaks[channel] * np.float32(top[place, channel] == highest[channel])
            work.sheets[2, place, channel] += part * means[channel] + share
            peaks[channel] -= share


@compiled
def _through_blocks(size: int, back: Array, work: Workings) -> None:
    sight, active, slopes = work.activity.sight, work.activity.active, work.slopes
    trunk, middle, given = work.sheets[0], work.sheets[1], work.sheets[2]
    _through_cut_off(active[-1], given, slopes.biases[-1], trunk)
    for layer in range(len(back) - 2, -1, -2):
        pooled = work.activity.pooled[layer // 2]
        add_weight_slopes(size, pooled, trunk, slopes.convolutions[layer + 1])
        work.sheets[1:].fill(0)
        add_convolution(size, trunk, back[layer + 1], given)
        unpool(size, sight, active[layer + 1], pooled, work.activity.peaks, given)
        _through_cut_off(active[layer + 1], given, slopes.biases[layer + 1], middle)
        add_weight_slopes(size, active[layer], middle, slopes.convolutions[layer])
        given.fill(0)
        add_convolution(size, middle, back[layer], given)
        _through_cut_off(active[layer], given, slopes.biases[layer], trunk)
    add_weight_slopes(size, sight.planes, trunk, slopes.stem)


def _add_slopes(
    control: Array, network: Network, back: Array, examples: Examples, picks: Array, work: Workings
) -> tuple[float, float]:
    """A pick is twice an example's row, plus 1 to turn its board. Returns the two summed losses."""
    network, back, examples, work = borrowed((network, back, examples, work))
    policy_loss = value_loss = 0.0
    while control[COUNT] < len(picks) and not control[STOP]:
        row, turned = divmod(picks[control[COUNT]], 2)
        position, wanted = position_at(examples, row), examples.values[row]
        value = forward(network, position, turned, work.activity)
        work.sheets.fill(0)
        policy_loss += _through_policy(network, position, examples.policies[row], work)
        for side in (1, -1):
            value_loss -= (1 + side * wanted) / 2 * math.log(max((1 + side * value) / 2, 1e-12))
        _through_value(network, position.size, VALUE_WEIGHT * (value - wanted), work)
        _through_blocks(position.size, back, work)
        control[COUNT] += 1
    return policy_loss, value_loss


ADD_SLOPES = Kernel(_add_slopes, "learning", "examples")
