"""Gives each NamedTuple class a Numba type of its own, on which its methods can be called."""

import inspect
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.datamodel import models
from numba.core.imputils import lower_builtin, lower_getattr
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr
from numba.extending import register_model

from course.compiling.fields import assembler, field_type
from course.compiling.fingerprint import (
    LIBRARIES,
    Fingerprint,
    fingerprint,
    globals_read,
    home,
    looked_up,
    members,
    mentions,
    unwrapped,
)
from course.compiling.idioms import BUILTINS
from course.compiling.pipeline import compiled, poured

_RECORDS: dict[str, "Record"] = {}


class Record(types.NamedTuple):
    """Named after a digest of its class's code, so that an edited class is a new type."""

    def __init__(self, cls: type, name: str, fields: list[Any], code: Fingerprint) -> None:
        super().__init__(fields, cls)
        self.name = name
        self.shipped: bool = code.shipped and all(
            kind.shipped for kind in fields if isinstance(kind, Record)
        )
        self.mentions = code.names
        self.methods: dict[str, Any] = {}
        self.getters: dict[str, Any] = {}
        self.pourers: dict[str, Any] = {}  # for generator methods; see `poured`

    @property
    def key(self) -> str:
        return self.name

    def __bool__(self) -> bool:
        return True  # Numba would take a class with no fields for a missing `self`

    def __reduce__(self) -> tuple[Any, ...]:
        return _named, (self.name,)


register_model(Record)(models.TupleModel)


def _named(name: str) -> Record:
    return _RECORDS[name]


def is_record(value: Any) -> bool:
    return isinstance(value, tuple) and hasattr(value, "_fields")


def record_type(value: Any) -> Record:
    """The type of a NamedTuple instance, as its class and all that the class reads stand now."""
    cls = type(value)
    declared = inspect.get_annotations(cls.__mro__[-3])  # the class that lists the fields
    fields = [
        record_type(item)
        if is_record(item)
        else field_type(item, str(declared.get(name)), f"{cls.__name__}.{name}")
        for name, item in zip(cls._fields, value, strict=True)
    ]
    code = fingerprint(cls)
    name = f"{cls.__name__}_{code.digest}({', '.join(map(str, fields))})"
    if name not in _RECORDS:
        record = Record(cls, name, fields, code)
        _Translator(record, code.digest).attach_members()
        _RECORDS[name] = record
    return _RECORDS[name]


class _Translator:
    """Copies a class's functions into a world where all that they read is compilable and frozen."""

    def __init__(self, record: Record, digest: str) -> None:
        self.record = record
        self.digest = digest
        self.assemble = assembler(record)
        self.done: dict[Any, Any] = {}
        defaults = tuple(record.instance_class._field_defaults.values())
        self.constructor = self._generate("{}", "None", self.translate(defaults))

    def _generate(self, parameters: str, old: str, defaults: tuple[Any, ...]) -> Any:
        # Keyword arguments need a real signature, which only source text can give.
        fields = "".join(f"{name}, " for name in self.record.fields)
        source = f"lambda {parameters.format(fields)}: _assemble({old}, ({fields}))"
        function = eval(source, {"_assemble": self.assemble, "__name__": __name__})
        function.__defaults__ = defaults
        function.__qualname__ = f"assemble_{self.digest}"
        return compiled(function, generated=True)

    def attach_members(self) -> None:
        keep_all = (None,) * len(self.record)
        _add_method(self.record, "_replace", self._generate("_old, {}", "_old", keep_all))
        for name, member in members(self.record.instance_class).items():
            if isinstance(member, FunctionType):
                _add_method(self.record, name, self.translate(member))
                self._attach_pourer(name, member)
            elif isinstance(member, staticmethod):
                _add_method(self.record, name, self.translate(member.__func__), static=True)
                self._attach_pourer(name, unwrapped(member.__func__))
            else:
                getter = member.fget if isinstance(member, property) else _constant(member)
                _add_getter(self.record, name, self.translate(getter))

    def _attach_pourer(self, name: str, function: Any) -> None:
        if inspect.isgeneratorfunction(function) and function.__code__.co_argcount == 1:
            self.record.pourers[name] = poured(self.translate(function))

    def translate(self, thing: Any, names: tuple[str, ...] = ()) -> Any:
        thing = unwrapped(thing)
        if thing is self.record.instance_class:
            return self.constructor
        if type(thing) in (tuple, list, set, frozenset, range):
            return tuple(map(self.translate, thing))
        if isinstance(thing, np.ndarray):
            return thing.copy()
        if not isinstance(thing, FunctionType | ModuleType) or home(thing) in LIBRARIES:
            return thing
        if getattr(thing, "overloaded", False):  # it has a compiled form of its own
            return thing
        if isinstance(thing, FunctionType):
            return self.done.get(thing) or self._translate_function(thing)
        if (thing, names) not in self.done:
            module = self.done[thing, names] = ModuleType(thing.__name__)
            vars(module).update(self._translate_all(looked_up(vars(thing), names), names))
        return self.done[thing, names]

    def _translate_all(self, things: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
        return {name: self.translate(thing, names) for name, thing in things.items()}

    def _translate_function(self, function: FunctionType) -> Any:
        code, names = function.__code__, mentions(function.__code__)
        namespace = {"__name__": __name__}
        cells = tuple(CellType() for _ in code.co_freevars)
        defaults = self.translate(function.__defaults__)
        copy = FunctionType(code, namespace, function.__name__, defaults, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        copy.__qualname__ = f"{function.__name__}_{self.digest}"  # names the machine code
        # Recorded before its namespace is filled, so that functions may call each other.
        self.done[function] = compiled(copy, checked=not self.record.shipped)
        reads = looked_up(BUILTINS | function.__globals__, globals_read(code))
        namespace.update(self._translate_all(reads, names))
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.translate(original.cell_contents, names)
        return self.done[function]


def _constant(value: Any) -> Any:
    return lambda self: value


def _call(context: Any, builder: Any, dispatcher: Any, kinds: Any, args: Any) -> Any:
    function = types.Dispatcher(dispatcher)
    signature = function.get_call_type(context.typing_context, kinds, {})
    machine_code = context.get_function(function, signature)
    return machine_code(builder, args)


def _add_method(record: Record, name: str, dispatcher: Any, static: bool = False) -> None:
    class Method(AbstractTemplate):
        key = (record, name)

        def generic(self, args: Any, keywords: Any) -> Any:
            function = types.Dispatcher(dispatcher)
            if static:
                return function.get_call_type(self.context, args, keywords).replace(recvr=record)
            return function.get_call_type(self.context, (record, *args), keywords).as_method()

    @lower_builtin(Method.key, record, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, dispatcher, signature.args[static:], args[static:])

    record.methods[name] = types.BoundFunction(Method, record)


def _add_getter(record: Record, name: str, dispatcher: Any) -> None:
    record.getters[name] = dispatcher

    @lower_getattr(record, name)
    def lower(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        return _call(context, builder, dispatcher, (record,), [value])


@infer_getattr
class _Members(AttributeTemplate):
    key = Record

    def generic_resolve(self, record: Record, name: str) -> Any:
        if name in record.getters:
            getter = types.Dispatcher(record.getters[name])
            return getter.get_call_type(self.context, (record,), {}).return_type
        return record.methods.get(name)
