"""The convolution in bytes, against exact arithmetic on 64-bit integers."""

import numpy as np
import pytest
from oracles import run_python

from course.compiling import Kernel
from course.zero import Network
from course.zero.features import GRID_LENGTH, MARGIN
from course.zero.quantised import Quantised, Scratch, _add_convolution, _quantise_inputs


def _convolve(control, size, grid, network, scratch, out):
    unit = _quantise_inputs(size, grid, scratch.squares, scratch.inputs)
    _add_convolution(size, scratch.inputs, unit, network, 0, out)
    return unit


CONVOLVE = Kernel(_convolve, "a convolution", "")


def compare(size, levels, weights):
    """Check the kernel's sums exactly. Return them, and those that floats would give."""
    width = weights.shape[1]
    floats = Network.untrained(width, 1)
    floats.convolutions[0] = weights
    network, scratch = Quantised.of(floats), Scratch.of(floats)
    cells = np.array([MARGIN + cell + cell // size for cell in range(size**2)])
    windows = cells[:, None] + [-size - 1, -size, -1, 0, 1, size, size + 1]
    grid, out = np.zeros((2, GRID_LENGTH, width), "f4")
    grid[cells] = levels
    unit, _ = CONVOLVE(size, grid, network, scratch, out)

    inputs = scratch.inputs.astype(np.int64)
    rounded = network.weights[0].swapaxes(1, 2).reshape(-1, width).astype(np.int64)
    assert np.abs(inputs - grid / unit).max() < 0.501
    assert np.abs(rounded - floats.convolutions[0] / network.scales[0]).max() < 0.501
    exact = inputs[windows].reshape(size**2, -1) @ rounded * unit * network.scales[0]
    assert out[cells] == pytest.approx(exact, rel=1e-5, abs=1e-20)
    return out[cells], grid[windows].reshape(size**2, -1) @ weights


@pytest.mark.parametrize("size", range(1, 12))
@pytest.mark.parametrize("width", [16, 32, 48, 128])
def test_it_is_exact_in_integers_and_close_in_floats(size, width):
    rng = np.random.default_rng(size)
    levels = rng.normal(size=(size**2, width)).clip(0) * 10.0 ** rng.integers(-4, 5)
    found, wanted = compare(size, levels, rng.normal(size=(7 * width, width)))
    assert np.linalg.norm(found - wanted) < 0.1 * np.linalg.norm(wanted)


@pytest.mark.parametrize("width", [16, 32, 128])
@pytest.mark.parametrize("sign", [1, -1])
def test_inputs_that_line_up_with_the_weights_do_not_overflow(width, sign):
    channels = np.arange(width)
    for chosen in (channels % 4 < 2, channels % 4 >= 2, channels >= 0, channels < 2, channels < 1):
        weights = sign * np.tile(chosen, 7)[:, None] * np.ones(width)
        compare(5, chosen, weights)
        weights[: 3 * width] = weights[4 * width :] = 0
        compare(1, chosen, weights)


def test_zeros_give_zeros():
    assert not compare(3, 0, np.ones((112, 16)))[0].any()
    assert not compare(3, 1, np.zeros((112, 16)))[0].any()


@pytest.mark.slow
def test_a_processor_without_avx2_gives_the_same_sums(request):
    program = f"""
        import sys
        sys.path.insert(0, {str(request.path.parent)!r})
        import test_quantised as tests

        tests.test_it_is_exact_in_integers_and_close_in_floats(11, 48)
        tests.test_inputs_that_line_up_with_the_weights_do_not_overflow(32, -1)
        print("pmadd" in "".join(tests.CONVOLVE.dispatcher.inspect_llvm().values()))
    """
    assert run_python(program, NUMBA_CPU_NAME="generic").split() == ["False"]
