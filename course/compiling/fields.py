"""The compiled types of a NamedTuple's fields, and putting new values into them."""

import numbers
from typing import Any

import numpy as np
from numba import typeof, types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.cpython.listobj import ListInstance
from numba.extending import intrinsic

from course.compiling.pipeline import Refusal
from course.errors import CourseError

MAX_TUPLE = 400  # compile time grows faster than a tuple's length


def field_type(value: Any, annotation: str, name: str) -> Any:
    """Bools are stored as ints, as in Python, so a field may drift from 0 to False."""
    if isinstance(value, numbers.Integral | np.bool_):
        if not -(2**63) <= int(value) < 2**63:
            raise CourseError(f"{name} outgrew the 63 bits of a compiled integer; split it in two")
        return types.float64 if "float" in annotation else types.int64
    if isinstance(value, numbers.Real):
        return types.float64
    if isinstance(value, str | np.ndarray):
        return typeof(value)
    if type(value) is tuple:
        items = [field_type(item, annotation, name) for item in value]
        if set(items) == {types.int64, types.float64}:
            items = [types.float64] * len(items)
        kind = types.BaseTuple.from_types(items)
        if _size(kind) > MAX_TUPLE:
            raise CourseError(f"{name} holds over {MAX_TUPLE} values; use a NumPy array")
        return kind
    held = "None" if value is None else f"a {type(value).__name__}"
    raise CourseError(
        f"{name} holds {held}; a compiled field holds numbers, strings, arrays or tuples of them"
    )


def _size(kind: Any) -> int:
    return sum(map(_size, kind)) if isinstance(kind, types.BaseTuple) else 1


def _check_fit(given: Any, wanted: Any, name: str) -> None:
    given = types.unliteral(given)
    if isinstance(wanted, types.BaseTuple) and isinstance(given, types.List | types.BaseTuple):
        parts = [given.dtype] * len(wanted) if isinstance(given, types.List) else given
        if len(parts) != len(wanted):
            raise Refusal(_fixed_length(name, wanted))
        for part, slot in zip(parts, wanted, strict=True):
            _check_fit(part, slot, name)
    elif isinstance(given, types.Float) and wanted == types.int64:
        raise Refusal(f"{name} starts as an int and is given a float; declare it `float`")
    elif given != wanted and not (
        isinstance(given, types.Integer | types.Boolean | types.Float)
        and isinstance(wanted, types.Number)
    ):
        raise Refusal(f"{name} starts as {wanted} and is given {given}")


def _fixed_length(name: str, wanted: Any) -> str:
    return f"{name} starts with {len(wanted)} items, and compiled tuples cannot change length"


def _fit(context: Any, builder: Any, value: Any, given: Any, wanted: Any, name: str) -> Any:
    if not isinstance(wanted, types.BaseTuple):
        return context.cast(builder, value, given, wanted)
    if isinstance(given, types.List):
        items = ListInstance(context, builder, given, value)
        index = items.size.type
        with cgutils.if_unlikely(
            builder, builder.icmp_signed("!=", items.size, index(len(wanted)))
        ):
            context.call_conv.return_user_exc(builder, CourseError, (_fixed_length(name, wanted),))
        parts = [(items.getitem(index(i)), given.dtype) for i in range(len(wanted))]
    else:
        parts = list(zip(cgutils.unpack_tuple(builder, value), given, strict=True))
    fitted = [
        _fit(context, builder, part, kind, slot, name)
        for (part, kind), slot in zip(parts, wanted, strict=True)
    ]
    return context.make_tuple(builder, wanted, fitted)


def assembler(record: Any) -> Any:
    """A compiled function (old, values) -> record, where a value of None keeps the old field."""
    names = [f"the field {name}" for name in record.fields]

    @intrinsic
    def assemble(typing_context: Any, old: Any, values: Any) -> Any:
        for given, wanted, name in zip(values, record, names, strict=True):
            if given != types.none or old == types.none:
                _check_fit(given, wanted, name)

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            fields = [
                builder.extract_value(args[0], i)
                if given == types.none
                else _fit(context, builder, builder.extract_value(args[1], i), given, wanted, name)
                for i, (given, wanted, name) in enumerate(zip(values, record, names, strict=True))
            ]
            built = context.make_tuple(builder, record, fields)
            return impl_ret_borrowed(context, builder, record, built)

        return record(old, values), generate

    return assemble
