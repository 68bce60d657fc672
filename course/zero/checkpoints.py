"""Networks and examples on disk, as NumPy's `.npz`. `docs/zero.md` gives the formats."""

import functools
import io
import os
from pathlib import Path

import numpy as np

from course.compiling import Array
from course.support.errors import CourseError
from course.support.files import DATA, check_format, write_whole
from course.zero.examples import Examples, checked_examples
from course.zero.network import Network, checked_network

FORMAT = 1

Location = str | os.PathLike[str]


def save_arrays(path: Location, arrays: dict[str, Array]) -> None:
    packed = io.BytesIO()
    np.savez_compressed(packed, format=np.array(FORMAT), **arrays)  # type: ignore[arg-type]
    write_whole(Path(path), packed.getvalue())


def load_arrays(path: Location, names: tuple[str, ...], what: str) -> list[Array]:
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            version = int(arrays["format"])
            found = [arrays[name] for name in names] if version == FORMAT else []
    except OSError as error:
        raise CourseError(f"cannot read {path}: {error.strerror}") from None
    except Exception:  # the zip, zlib and NumPy readers each have several ways to fail
        raise CourseError(f"{path} does not hold {what}, or is damaged") from None
    check_format(path, version, FORMAT)
    return found


def save_network(network: Network, path: Location) -> None:
    """Write a network to a file, which is replaced whole or not at all."""
    save_arrays(path, checked_network(network)._asdict())


def load_network(path: Location) -> Network:
    """Read what `save_network` wrote. Nothing in the file is run."""
    return checked_network(Network(*load_arrays(path, Network._fields, "a network")))


@functools.cache
def _cached_network() -> Network:
    return load_network(DATA / "zero" / "network.npz")


def stored_network() -> Network:
    """Return a copy of the network that ships, which `course hex train` made."""
    return checked_network(_cached_network())


def stored_games() -> Examples:
    """Return examples from self-play games of the shipped network's training."""
    return load_examples(DATA / "zero" / "games.npz")


def save_examples(examples: Examples, path: Location) -> None:
    # Tiny probabilities would take up most of the file, and make no difference to learning.
    policies = np.where(examples.policies < 1e-4, 0, examples.policies).astype(np.float16)
    save_arrays(path, {"boards": examples.boards, "policies": policies, "values": examples.values})


def load_examples(path: Location) -> Examples:
    boards, policies, values = load_arrays(path, Examples._fields[:3], "examples")
    return checked_examples(Examples(boards, policies, values))
