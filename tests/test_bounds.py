"""Run the kernels that `test_compiling.py` does not, with Numba's bounds checks turned on.

The largest board is where an index would overrun, and the smallest where one would go negative.
The tiles are written in LLVM, beyond those checks, so their reach is checked in Python.
"""

import numpy as np
import pytest
from oracles import run_python

from course.compiling.tiles import BYTE_ROWS, GROUP, ROWS
from course.compiling.vectors import LANES
from course.zero import Network, layers, quantised
from course.zero.features import GRID_LENGTH, PLANES

PROGRAM = """
    import numba
    import numpy as np
    from course.equilibria.hidden import CFR, SmoothUCT, exploitability
    from course.games import Hex, Kuhn, TicTacToe, tictactoe
    from course.hex import Scholar
    from course.learning import Learner, TreeStrap
    from course.search import Tabular
    from course.zero import Expert, Network, learn, self_play

    assert numba.config.BOUNDSCHECK

    network = Network.untrained(16, 1, seed=0)
    for size in (1, 2, 11):
        # A Scholar's position has both kinds of playout, so one compilation serves for the two.
        players = [
            Scholar(simulations=100, threads=1, seed=0, tactics=False),
            Scholar(simulations=100, threads=1, seed=0, tactics=False, playouts=True),
            Expert(30, threads=2, seed=0, network=network, proofs=True, study_beyond=0),
        ]
        position, ply = Hex(size), 0
        while not position.is_over():
            position, ply = position.play(players[ply % 3](position).move), ply + 1
        examples = self_play(network, size, 1, seed=0)
        network = learn(network, examples, 2, seed=0).network
    print("hex")

    table = Tabular(tictactoe.features, np.zeros(tictactoe.TABLE_SIZE))
    Learner(TicTacToe(), table, TreeStrap(), 0.1, depth=2, seed=0).train(50)
    print("learning")

    for solver in (CFR(Kuhn()), CFR(Kuhn(), plus=True), SmoothUCT(Kuhn(), seed=0)):
        exploitability(Kuhn(), solver.run(200).policy())
    print("poker")
"""


@pytest.mark.slow
def test_no_kernel_indexes_out_of_bounds():
    # The cache keeps checked builds apart from the others, so a second run need not compile.
    printed = run_python(PROGRAM, NUMBA_BOUNDSCHECK=1)
    assert printed.split() == ["hex", "learning", "poker"]


@pytest.mark.parametrize("depth", [PLANES, 32])
def test_no_tile_of_a_convolution_leaves_its_arrays(monkeypatch, depth):
    tiles = []

    def add_tile(out, left, right, starts, strides, steps):
        row, step, width = strides
        spans = (
            (ROWS - 1) * width + LANES,
            (ROWS - 1) * row + (steps - 1) * step + 1,
            (steps - 1) * width + LANES,
        )
        for array, start, span in zip((out, left, right), starts, spans, strict=True):
            tiles.append(0 <= start <= array.size - span)

    monkeypatch.setattr(layers, "add_tile", add_tile)
    inputs, out = np.zeros((GRID_LENGTH, depth)), np.zeros((GRID_LENGTH, 32))
    weights = np.zeros((layers.TAPS * depth, 32))
    for size in range(1, 12):
        layers.add_convolution(size, inputs, weights, out)
        layers.convolution_backward(size, inputs, out, weights)
    assert tiles and all(tiles)


@pytest.mark.parametrize("width", [16, 48])
def test_no_tile_of_bytes_leaves_its_arrays(monkeypatch, width):
    tiles = []

    def add_byte_tile(out, left, right, start, runs, width, scales):
        tiles.append(0 <= start <= out.size - (BYTE_ROWS - 1) * width - LANES)
        for i, j, steps in runs:
            tiles.append(0 <= i <= left.size - (BYTE_ROWS - 1) * width - steps * GROUP)
            tiles.append(0 <= j <= right.size - ((steps - 1) * width + LANES) * GROUP)

    monkeypatch.setattr(quantised, "add_byte_tile", add_byte_tile)
    monkeypatch.setattr(quantised, "broadcast", float)
    monkeypatch.setattr(quantised, "load", lambda matrix, row, column: matrix[row, column])
    network, grid = quantised.Quantised.of(Network.untrained(width)), np.zeros((GRID_LENGTH, width))
    for size in range(1, 12):
        quantised._add_convolution(size, grid, 1, network, 0, grid)
    assert tiles and all(tiles)
