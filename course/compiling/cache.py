"""The disk cache of compiled kernels.

Numba's own goes stale when code that a kernel inlines changes, grows with every class from a
notebook, and numbers its files through an index that two notebooks can write at once.
"""

import hashlib
import sys
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.typing import Signature

from course.compiling.named_tuples import Record
from course.support.errors import PACKAGE

NEVER_COMPILED = {"arena", "cli", "exercises", "lessons.py", "notebooks", "support", "views"}


def _digest(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


SOURCES = _digest(
    numba.__version__,
    *(
        path.read_bytes()
        for path in sorted(PACKAGE.rglob("*.py"))
        if path.relative_to(PACKAGE).parts[0] not in NEVER_COMPILED
    ),
)


class KernelCache(FunctionCache):
    """One file for each kernel and signature, good for one version of the package's sources."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self.prefix = f"{function.__name__}.{sys.implementation.cache_tag}"

    def _stem(self, signature: Signature) -> str:
        machine = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()
        build = _digest([str(kind) for kind in signature], machine, numba.config.BOUNDSCHECK)
        return f"{self.prefix}.{SOURCES}.{build}"

    def holds(self, signature: Signature) -> bool:
        return Path(self.cache_path, f"{self._stem(signature)}.nbi").exists()

    def _index_key(self, signature: Signature, codegen: Any) -> str:
        stem = self._stem(signature)
        self._cache_file = IndexDataCacheFile(self.cache_path, stem, SOURCES)
        return stem

    def save_overload(self, signature: Signature, result: Any) -> None:
        if all(kind.shipped for kind in signature if isinstance(kind, Record)):
            for path in Path(self.cache_path).glob(f"{self.prefix}.*.nb[ic]"):
                if SOURCES not in path.name:
                    path.unlink(missing_ok=True)
            super().save_overload(signature, result)
