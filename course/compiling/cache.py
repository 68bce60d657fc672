"""The disk cache of compiled kernels.

Numba's own goes stale when code that a kernel inlines changes, grows with every class from a
notebook, and numbers its files through an index that two notebooks can write at once. It also reads
only from a folder that it can write to, and fails if there is none.
"""

import contextlib
import hashlib
import os
import stat
import sys
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import IndexDataCacheFile, NullCache
from numba.core.compiler import CompileResult
from numba.core.typing import Signature
from numba.misc.appdirs import user_cache_dir

from course.compiling.named_tuples import Record
from course.support.errors import PACKAGE

NEVER_COMPILED = {"arena", "cli", "exercises", "lessons.py", "notebooks", "support", "views"}
PYTHON = sys.implementation.cache_tag


def _digest(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


SOURCES = _digest(
    numba.__version__,
    np.__version__,
    *(
        path.read_bytes()
        for path in sorted(PACKAGE.rglob("*.py"))
        if path.relative_to(PACKAGE).parts[0] not in NEVER_COMPILED
    ),
)

# The folder that holds each shipped kernel that this process has used, or None if none would.
kept_in: dict[str, Path | None] = {}


def _folders(source: Path) -> list[Path]:
    """List where the kernels of one file are looked for. They are saved in the first that can."""
    name = f"course-{_digest(str(PACKAGE))}"  # so that two installs do not clear each other's
    own = Path(user_cache_dir("numba", False), name)
    # For a user who has no home, the path still starts with "~".
    usual = [source.with_name("__pycache__"), *([own] if own.is_absolute() else [])]
    if not numba.config.CACHE_DIR:
        return usual
    chosen = Path(numba.config.CACHE_DIR, name).absolute()
    return [chosen] if os.access(source.parent, os.W_OK) else [chosen, *usual]


def _copy_permissions(model: Path, path: Path) -> None:
    with contextlib.suppress(OSError):  # it may be another user's
        path.chmod(stat.S_IMODE(model.stat().st_mode) | stat.S_IWUSR)


class KernelCache(NullCache):
    """Files of its own for each kernel, signature and processor, good for one version of `SOURCES`.

    A cache is only a saving, so a file that cannot be read or written is never an error.
    """

    def __init__(self, function: Any) -> None:
        self.function, self.source = function, Path(function.__code__.co_filename)
        self.folders = _folders(self.source)

    def _stem(self, signature: Signature) -> str:
        machine = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
        kinds = [str(kind) for kind in signature]
        build = _digest(self.function.__module__, kinds, machine, numba.config.BOUNDSCHECK)
        return f"{self.function.__name__}.{PYTHON}.{SOURCES}.{build}"

    def holds(self, signature: Signature) -> bool:
        index = f"{self._stem(signature)}.nbi"
        return any(os.access(folder / index, os.R_OK) for folder in self.folders)

    def load_overload(self, signature: Signature, context: Any) -> Any:
        context.refresh()
        stem = self._stem(signature)
        for folder in self.folders:
            try:
                payload = IndexDataCacheFile(folder, stem, SOURCES).load(stem)
            except Exception:  # a damaged pickle can fail in any way
                continue
            if payload is not None:
                kept_in[stem] = folder
                return CompileResult._rebuild(context, *payload)
        return None

    def save_overload(self, signature: Signature, result: Any) -> None:
        is_shipped = all(kind.shipped for kind in signature if isinstance(kind, Record))
        if not is_shipped or result.library.has_dynamic_globals:  # those are addresses in memory
            return
        stem, payload = self._stem(signature), result._reduce()
        kept_in[stem] = None
        for folder in self.folders:
            with contextlib.suppress(OSError):
                self._save(folder, stem, payload)
                kept_in[stem] = folder
                return

    def _save(self, folder: Path, stem: str, payload: Any) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.glob(f"*.{PYTHON}.*.nb[ic]*"):
            if SOURCES not in path.name:
                with contextlib.suppress(OSError):  # Windows will not delete a file in use
                    path.unlink()
        files = IndexDataCacheFile(folder, stem, SOURCES)  # it writes a draft, and renames that
        files.flush()  # in case the index is damaged
        files.save(stem, payload)
        if folder.parent == self.source.parent:
            # Whoever may read or change the install may do so to its kernels, whatever the umask.
            _copy_permissions(folder.parent, folder)
            for path in folder.glob(f"{stem}.*nb[ic]"):
                _copy_permissions(self.source, path)
