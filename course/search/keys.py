"""A position's 63-bit key for tables, the same in Python and in compiled code.

Two different positions share a key about once in 10^19 pairs.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import overload, register_jitable

from course.compiling import product


@register_jitable
def _stir(key: int, word: Any) -> int:
    key = product(key ^ word, 0x5851F42D4C957F2D) ^ 0x1405_7B7E_F767_814F
    key = product(key ^ key >> 31, 0x2545F4914F6CDD1D)
    return key ^ key >> 29


def _fold(key: Any, value: Any) -> int:
    if isinstance(value, str):
        value = [*map(ord, value), -1]
    if isinstance(value, tuple | list | np.ndarray):
        for item in value:
            key = _fold(key, item)
        return key
    if _is_whole(value):  # Python may hold 3 where a compiled field holds 3.0
        return _stir(key, int(value))
    bits = int(np.float64(value).view(np.int64))
    return _stir(_stir(key, bits), bits >> 63)


@register_jitable
def _is_whole(value: float) -> bool:
    return abs(value) < 2.0**63 and value == int(value)


@overload(_fold, strict=False)
def _fold_compiled(key: Any, value: Any) -> Any:
    def each(key: int, value: Any) -> int:
        for item in value:
            key = _fold(key, item)
        return key

    def letters(key: int, value: str) -> int:
        for letter in value:
            key = _stir(key, ord(letter))
        return _stir(key, -1)

    def number(key: int, value: Any) -> Any:
        if _is_whole(value):
            return _stir(key, np.int64(value))
        bits = np.float64(value).view(np.int64)
        return _stir(_stir(key, bits), bits >> 63)

    if isinstance(value, types.UnicodeType):
        return letters
    if isinstance(value, types.UniTuple | types.Array):
        return each
    if isinstance(value, types.BaseTuple):
        if len(value) == 0:
            return lambda key, value: key
        return lambda key, value: _fold(_fold(key, value[0]), value[1:])
    if isinstance(value, types.Float):
        return number
    return lambda key, value: _stir(key, np.int64(value))


def table_key(position: Any) -> int:
    """Made from the game's own `key()` if it has one, and otherwise from all of its fields."""
    return _fold(0, position.key() if callable(getattr(position, "key", None)) else position)


vars(table_key)["overloaded"] = True


@overload(table_key, strict=False)
def _table_key_compiled(position: Any) -> Any:
    if "key" in position.methods:
        return lambda position: _fold(np.int64(0), position.key())
    return lambda position: _fold(np.int64(0), position)
