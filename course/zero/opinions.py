"""Asking a network about one position, with no search."""

from typing import NamedTuple

from scipy.special import softmax

from course.compiling import Array, Kernel, borrowed
from course.games import Hex
from course.hex.player import check_playable
from course.zero.network import Activity, Network, checked, forward


class Opinion(NamedTuple):
    policy: dict[int, float]  # a chance for each legal move
    value: float  # for Red


def _ask(control: Array, network: Network, position: Hex, turned: int, activity: Activity) -> float:
    return forward(borrowed(network), position, turned, borrowed(activity))


ASK = Kernel(_ask, "the network", "")


def opinion(network: Network, position: Hex) -> Opinion:
    """The network's policy and value."""
    check_playable(position)
    network, moves = checked(network), list(position.moves())
    activity = Activity.of(network)
    value, _ = ASK(network, position, 0, activity)
    chances = softmax(activity.logits[moves].astype(float)).tolist()
    return Opinion(dict(zip(moves, chances, strict=True)), position.player * value + 0.0)
