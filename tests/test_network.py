"""The network against plain NumPy, its gradients against finite differences, Muon, and files."""

import random

import networkx as nx
import numpy as np
import pytest
from hex_oracle import edge, stones_of, touching
from oracles import random_position
from scipy.special import softmax

from course import CourseError
from course.games import MAX, MIN, Hex, after
from course.hex.protocols.stones import position_of
from course.zero import (
    Examples,
    Network,
    learn,
    load_network,
    opinion,
    save_network,
    self_play,
    stored_network,
)
from course.zero.backprop import ADD_GRADIENTS, VALUE_WEIGHT, GradientBuffers
from course.zero.checkpoints import save_arrays
from course.zero.features import FIRST_SIDE, UNREACHED
from course.zero.inference import INFER
from course.zero.layers import CHAINED, GLOBAL, transposed_convolutions
from course.zero.muon import MOMENTUM, WEIGHT_DECAY, muon_step, orthogonalize
from course.zero.network import Activations


def noisy(width=16, blocks=2):
    rng = np.random.default_rng(0)
    parts = Network.untrained(width, blocks, seed=0)
    return Network(*(part + rng.normal(0, 0.08, part.shape).astype("f4") for part in parts))


def planes_of(position, rotated=0):
    activations = Activations.of(network := noisy())
    INFER(network, position, rotated, activations)
    return activations.features.planes[activations.features.grid_index[: position.size**2]]


def chains_of(position):
    """Stones that touch, or that touch the same edge of their own."""
    size, graph = position.size, nx.Graph()
    graph.add_nodes_from(range(size**2))
    for player, edges in [(MAX, ("top", "bottom")), (MIN, ("left", "right"))]:
        stones = stones_of(position, player)
        graph.add_edges_from((a, b) for a in stones for b in touching(size, a) & stones)
        graph.add_edges_from((name, a) for name in edges for a in edge(size, name) & stones)
    return [[c for c in part if isinstance(c, int)] for part in nx.connected_components(graph)]


def plain_forward(network, position):
    size = position.size

    def convolve(given, weights):
        padded = np.pad(given.reshape(size, size, -1), [(1, 1), (1, 1), (0, 0)])
        taps = [(0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1)]
        stacked = np.concatenate([padded[r : r + size, c : c + size] for r, c in taps], axis=2)
        return stacked.reshape(size**2, -1) @ weights

    trunk = convolve(planes_of(position).astype(float), network.stem)
    for i in range(0, 2 * network.blocks, 2):
        middle = convolve((trunk + network.biases[i]).clip(0), network.convolutions[i])
        middle = (middle + network.biases[i + 1]).clip(0)
        for chain in chains_of(position):
            middle[chain, :CHAINED] = middle[chain, :CHAINED].max(axis=0)
        middle[:, CHAINED : CHAINED + GLOBAL] = middle[:, CHAINED : CHAINED + GLOBAL].max(axis=0)
        trunk = trunk + convolve(middle, network.convolutions[i + 1])
    top = (trunk + network.biases[-1]).clip(0)
    hidden = (np.r_[top.mean(axis=0), top.max(axis=0), 1] @ network.hidden).clip(0)
    return softmax((top @ network.policy[0])[list(position.moves())]), np.tanh(
        hidden @ network.value[0]
    )


@pytest.mark.parametrize("size", range(1, 12))
def test_the_kernel_agrees_with_numpy(size):
    rng, network = random.Random(size), noisy(16 * (1 + size % 3))
    position = random_position(Hex(size), rng.randrange(size**2), rng)._replace(player=MAX)
    policy, value = plain_forward(network, position)
    found = opinion(network, position)
    assert list(found.policy.values()) == pytest.approx(policy, abs=1e-4)
    assert found.value == pytest.approx(value, abs=1e-4)


def test_blue_is_shown_the_board_as_red():
    rng = random.Random(0)
    for size in (2, 5, 11):
        red = random_position(Hex(size), size**2 // 3, rng)._replace(player=MAX)
        across = [cell % size * size + cell // size for cell in range(size**2)]
        blue = position_of(size, {across[c]: -red.owner(c) for c in range(size**2)}, MIN)
        his, hers = opinion(noisy(), red), opinion(noisy(), blue)
        assert hers.value == pytest.approx(-his.value, abs=1e-5)
        assert {across[cell]: p for cell, p in his.policy.items()} == pytest.approx(
            hers.policy, abs=1e-5
        )
        rotated = position_of(size, {size**2 - 1 - c: red.owner(c) for c in range(size**2)}, MAX)
        assert (planes_of(red, rotated=1) == planes_of(rotated)[::-1]).all()


def test_distances_are_shortest_paths():
    rng = random.Random(1)
    for _ in range(10):
        position = random_position(Hex(7), rng.randrange(30), rng)._replace(player=MAX)
        graph = nx.DiGraph()
        for cell in set(range(49)) - stones_of(position, MIN):
            sources = [*touching(7, cell) - stones_of(position, MIN), *["top"] * (cell < 7)]
            graph.add_edges_from(((s, cell) for s in sources), weight=1 - position.owner(cell))
        for cell in edge(7, "bottom") - stones_of(position, MIN):
            graph.add_edge(cell, "bottom", weight=0)
            graph.add_edge("bottom", cell, weight=1 - position.owner(cell))
        lengths, planes = nx.single_source_dijkstra_path_length(graph, "top"), planes_of(position)
        for cell in position.moves():
            expected = 2 / (1 + lengths.get(cell, UNREACHED))
            assert planes[cell, FIRST_SIDE + 3] == pytest.approx(expected)


@pytest.fixture(scope="module")
def examples():
    return Examples.joined(self_play(noisy(), size, 3, knowledge=False, seed=0) for size in (4, 7))


@pytest.mark.parametrize("part", Network._fields)
def test_gradients_agree_with_finite_differences(examples, part):
    samples = np.arange(0, 2 * len(examples.values), 9)

    def loss_and_gradients(network):
        buffers = GradientBuffers.of(network)
        (policy, value), _ = ADD_GRADIENTS(
            network, transposed_convolutions(network.convolutions), examples, samples, buffers
        )
        return policy + VALUE_WEIGHT * value, getattr(buffers.d_weights, part)

    network, rng = noisy(), np.random.default_rng(1)
    gradients = loss_and_gradients(network)[1]
    for _ in range(3):
        nudge = np.sign(gradients) * (rng.random(gradients.shape) < 0.5)
        nudge *= 0.002 / np.linalg.norm(nudge)
        up, down = (
            loss_and_gradients(network._replace(**{part: getattr(network, part) + s * nudge}))[0]
            for s in (1, -1)
        )
        assert (up - down) / 2 == pytest.approx((gradients * nudge).sum(), rel=0.03)


def polar_factor(matrices):
    u, _, vt = np.linalg.svd(matrices, full_matrices=False)
    return u @ vt


@pytest.mark.parametrize("shape", [(140, 16), (4, 112, 16), (33, 16), (1, 16), (5, 1, 16)])
@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
def test_orthogonalizing_agrees_with_the_svd(shape, scale):
    gradients = scale * np.random.default_rng(0).normal(size=shape).astype("f4")
    assert orthogonalize(gradients) == pytest.approx(polar_factor(gradients), abs=1e-3)


def test_orthogonalizing_does_not_amplify_directions_that_have_no_gradient():
    rng = np.random.default_rng(0)
    rank_three = (rng.normal(size=(40, 3)) @ rng.normal(size=(3, 16))).astype("f4")
    singular_values = np.linalg.svd(orthogonalize(rank_three), compute_uv=False)
    assert singular_values == pytest.approx([1] * 3 + [0] * 13, abs=0.01)
    assert not orthogonalize(np.zeros((40, 16), "f4")).any()
    assert not orthogonalize(np.zeros((1, 16), "f4")).any()


def test_muon_steps_along_the_orthogonalized_nesterov_momentum():
    weights, *history = np.random.default_rng(0).normal(size=(5, 40, 16))
    momentum, expected = np.zeros_like(weights), weights.copy()
    for now, gradients in enumerate(history):
        muon_step(weights, momentum, gradients, 0.1)
        discounted = sum(MOMENTUM ** (now - then + 1) * history[then] for then in range(now + 1))
        expected = (1 - 0.1 * WEIGHT_DECAY) * expected - 0.1 * polar_factor(gradients + discounted)
        assert weights == pytest.approx(expected, abs=1e-4)


def test_learning_fits_its_examples_and_leaves_the_old_network_alone(examples):
    old = Network.untrained(seed=0)
    first = learn(old, examples, 1, seed=0)
    learned = learn(old, examples, 200, batch=32, seed=0).network
    assert not old.policy.any()
    assert learn(learned, examples, 1, seed=0).policy_loss < first.policy_loss - 0.3
    predictions = [
        opinion(learned, examples.position(row)).value * examples.position(row).player
        for row in range(len(examples.values))
    ]
    assert np.abs(predictions - examples.values).mean() < 0.25 * np.abs(examples.values).mean()


def test_threads_share_out_the_same_step(examples):
    one, three = (learn(noisy(), examples, 1, threads=n, seed=0) for n in (1, 3))
    assert one.policy_loss == pytest.approx(three.policy_loss)
    assert one.network.policy == pytest.approx(three.network.policy, abs=1e-5)


def test_a_deeper_network_starts_with_the_same_opinions():
    position = after(Hex(6), "c3 d2 a4")
    assert opinion(noisy().deepened(4), position) == opinion(noisy(), position)


def test_files(tmp_path):
    path = tmp_path / "my network"
    save_network(stored_network(), path)
    assert all(map(np.array_equal, load_network(path), stored_network()))
    whole = path.read_bytes()
    holed = whole[:999] + bytes(99) + whole[1098:]
    entry = whole.rindex(b"PK\1\2")
    unknown_compression = whole[: entry + 10] + b"\x63" + whole[entry + 11 :]
    for damaged in (b"", b"text", whole[: len(whole) // 2], holed, unknown_compression):
        path.write_bytes(damaged)
        with pytest.raises(CourseError, match="does not hold a network"):
            load_network(path)
    for change, cause in [
        ({"stem": np.zeros((3, 16))}, "stem has shape"),
        ({"policy": np.full((1, 16), np.nan)}, "not numbers"),
        ({"value": np.array([[print]])}, "does not hold"),
        ({"biases": np.zeros(3)}, "matrix"),
    ]:
        save_arrays(path, noisy()._asdict() | change)
        with pytest.raises(CourseError, match=cause):
            load_network(path)
    np.savez(tmp_path / "later.npz", format=2)
    with pytest.raises(CourseError, match="has format 2"):
        load_network(tmp_path / "later.npz")
    with pytest.raises(CourseError, match="cannot read"):
        load_network(tmp_path / "absent")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda e: Network.untrained(20), "multiple of 16"),
        (lambda e: Network.untrained(16, 1000), "blocks"),
        (lambda e: noisy().deepened(1), "blocks"),
        (lambda e: opinion("best", Hex(3)), "expected a Network"),
        (lambda e: self_play(noisy(), 12, 1), "size"),
        (lambda e: self_play(noisy(), 5, 10**9), "games"),
        (lambda e: self_play(noisy(), 5, 1, late_starts=2), "late_starts"),
        (lambda e: learn(noisy(), [e], 1), "expected Examples"),
        (lambda e: learn(noisy(), e.rows(slice(0)), 1), "number of examples"),
        (lambda e: learn(noisy(), e._replace(policies=e.policies[:3]), 1), "policies"),
        (lambda e: learn(noisy(), e._replace(boards=e.boards + 40), 1), "not positions"),
        (lambda e: learn(noisy(), e._replace(values=e.values * np.nan), 1), "values"),
    ],
)
def test_refusals(examples, call, cause):
    with pytest.raises(CourseError, match=cause):
        call(examples)
