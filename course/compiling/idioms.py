"""Everyday Python that Numba lacks. Each definition only makes a failing program compile."""

import operator
import random
from collections.abc import Iterable
from typing import Any

from numba import types
from numba.extending import intrinsic, overload, overload_method


def _any(items: Iterable[Any]) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def _all(items: Iterable[Any]) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _sum(items: Iterable[Any], start: Any = 0) -> Any:
    for item in items:
        start += item
    return start


def _reversed(items: Iterable[Any]) -> list[Any]:
    return list(items)[::-1]


BUILTINS = {"any": _any, "all": _all, "sum": _sum, "reversed": _reversed}


def tuple_or_list(items: Iterable[Any]) -> Any:
    """Compiled tuples have a fixed length, so a computed one is a list until it enters a field."""
    return tuple(items)


@overload(tuple_or_list, strict=False)
def _tuple_or_list(items: Any) -> Any:
    return (
        (lambda items: items) if isinstance(items, types.BaseTuple) else lambda items: list(items)
    )


@overload(operator.getitem, strict=False)
def _slice_of_tuple(items: Any, where: Any) -> Any:
    if isinstance(items, types.UniTuple) and isinstance(where, types.SliceType):
        return lambda items, where: list(items)[where]
    return None


@overload(operator.add, strict=False)
def _join_list_and_tuple(left: Any, right: Any) -> Any:
    if left == types.Tuple(()) and isinstance(right, types.List):
        return lambda left, right: list(right)
    kinds = {isinstance(side, types.List) for side in (left, right)}
    if len(kinds) == 2 and all(
        isinstance(side, types.List | types.UniTuple) for side in (left, right)
    ):
        return lambda left, right: list(left) + list(right)
    return None


@overload_method(types.UniTuple, "count", strict=False)
def _count_in_tuple(items: Any, item: Any) -> Any:
    return lambda items, item: list(items).count(item)


@overload(random.choice, strict=False)
def _choice(items: Any) -> Any:
    return lambda items: items[random.randrange(len(items))]


@intrinsic
def _population(typing_context: Any, number: Any) -> Any:
    return number(number), lambda context, builder, signature, args: builder.ctpop(args[0])


@overload_method(types.Integer, "bit_count", strict=False)
def _bit_count(number: Any) -> Any:
    return lambda number: _population(abs(number))
