"""A digest of an agent, which changes if it is edited but not because it has played.

The digest covers all that the agent can reach. A *definition* is a function, class, module or
`partial` of the user's. A *slot* is a place where a definition keeps a value, such as a global
that it reads. Libraries, this package included, go by name alone, so a digest outlasts an upgrade.

An agent's memory is left out only where that cannot hide an edit: a list or counter that the code
writes and never reads, and a change to a slot that a match was seen to make.
"""

import collections
import contextlib
import copyreg
import dataclasses
import dis
import functools
import hashlib
import importlib
import importlib.util
import math
import random
import re
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from types import CodeType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from course.compiling import is_record
from course.compiling.fingerprint import home, nested
from course.support.errors import is_learners
from course.support.text import attributes

GLANCE = 20_000  # objects, or kilobytes of arrays, to look at for a match that has no record
GROWTH = 300_000  # and how many more, in what matches have filled: about a second's work
MOST_REMEMBERED = 256  # slots that matches have changed

ATOMS = (str, bytes, float, complex, bool, type(None))
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)  # luck is no edit
WRITERS = {"append", "appendleft", "extend", "add", "clear"}
LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_ATTR", "LOAD_METHOD"}


class _Value(NamedTuple):
    digest: str
    definitions: tuple[Any, ...]  # those that it holds; the digest has only their places


# For each slot that a match has changed: its owner, its value afterwards, and its value before.
_changed: dict[tuple[int, str], tuple[Any, _Value, _Value]] = {}


@functools.cache
def _is_library_file(file: str) -> bool:
    return not is_learners(file) or "site-packages" in file or "dist-packages" in file


def _is_library(thing: Any) -> bool:
    """Tell an installed module, or a function or class that can be imported from one."""
    if isinstance(thing, ModuleType):
        name, file = thing.__name__, vars(thing).get("__file__")
        known = name.partition(".")[0] in sys.stdlib_module_names
        return name != "__main__" and (_is_library_file(file) if file else known)
    module = sys.modules.get(thing.__module__)
    if module is None or not _is_library(module):
        return False
    found: Any = module
    for name in thing.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is thing


def _imported(name: str) -> ModuleType | None:
    """Give the user's own module that a function imports as it runs, if this names one."""
    with contextlib.suppress(Exception):  # the agent will meet the same error, and forfeit
        spec: Any = importlib.util.find_spec(name.partition(".")[0])
        place = spec.origin if spec.has_location else next(iter(spec.submodule_search_locations))
        if not _is_library_file(place):
            return importlib.import_module(name)
    return None


def _cell_value(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return ...


def _items(thing: Any) -> list[Any]:
    if isinstance(thing, Mapping):
        return list(thing.items())
    return list(thing) if isinstance(thing, Collection) else []


def _members(cls: type) -> dict[str, Any]:
    """Give a class's members, without the notes that Python itself keeps on it."""
    return {
        name: member
        for name, member in vars(cls).items()
        if not name.startswith("__")
        or isinstance(member, functools.partialmethod)
        or (callable(member) and "annotate" not in name)
    }


class _AgentReader:
    """One walk over an agent. `logs` names the lists and counters to leave out."""

    def __init__(self, agent: Any, logs: Set[str], effort: float) -> None:
        self.logs, self.effort = logs, effort
        self.read: set[str] = set()
        self.written: set[str] = set()
        self.slots: list[tuple[Any, str, Callable[[], Any], _Value]] = []
        self.queue: list[Any] = []
        self.places: dict[int, int] = {}  # of each definition in the queue, by its id
        owner = agent.__self__ if isinstance(agent, MethodType) else agent
        found = [self._slot(owner, getattr(agent, "__name__", ""), lambda: agent)]
        for definition in self.queue:  # it grows as we go
            found += [type(definition).__name__, *self._definition(definition)]
        self.digest = hashlib.sha256(repr(found).encode()).hexdigest()[:16]

    def note_changes(self) -> None:
        """Remember what has changed since the walk, as the work of a match."""
        self.effort += GROWTH
        for owner, name, fetch, before in self.slots:
            _changed.pop((id(owner), name), None)
            if (after := self._value(fetch())) != before:
                _changed[id(owner), name] = owner, after, before
        for key in list(_changed)[:-MOST_REMEMBERED]:
            del _changed[key]

    def _is_log(self, name: Any, value: Any) -> bool:
        return name in self.logs and type(value) in (list, set, collections.deque, int, float)

    def _slot(self, owner: Any, name: str, fetch: Callable[[], Any]) -> Any:
        if self._is_log(name, fetch()):
            return None
        if (id(owner), name) in _changed:
            self.effort = max(self.effort, GROWTH)
        value = self._value(fetch())
        _, after, before = _changed.get((id(owner), name), (owner, value, value))
        value = before if value == after else value
        self.slots.append((owner, name, fetch, value))
        for definition in value.definitions:
            if self.places.setdefault(id(definition), len(self.queue)) == len(self.queue):
                self.queue.append(definition)
        return value.digest, [self.places[id(definition)] for definition in value.definitions]

    def _definition(self, thing: Any) -> Iterator[Any]:
        if isinstance(thing, functools.partial):
            for name, part in [
                *enumerate([thing.func, *thing.args]),
                *sorted(thing.keywords.items()),
            ]:
                yield name, self._slot(part, "", functools.partial(lambda same: same, part))
        elif isinstance(thing, type):
            yield self._slot(thing, "", lambda: (thing.__name__, thing.__bases__, _members(thing)))
        elif isinstance(thing, ModuleType):
            yield from self._globals(vars(thing), {n for n in vars(thing) if n[:2] != "__"})
        else:
            yield from self._function(thing)

    def _globals(self, namespace: dict[str, Any], names: Set[str]) -> Iterator[Any]:
        for name in sorted(names):
            yield name, self._slot(namespace, name, functools.partial(namespace.get, name, ...))

    def _function(self, function: FunctionType) -> Iterator[Any]:
        code = function.__code__
        yield self._slot(
            function, "", lambda: (function.__defaults__, function.__kwdefaults__, vars(function))
        )
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            yield self._slot(cell, name, functools.partial(_cell_value, cell))
        if _is_library_file(code.co_filename):  # a decorator's wrapper, say
            yield code.co_name
            return
        names, modules = set(), []
        for part in nested(code):
            steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
            for index, step in enumerate(steps):
                if step.opname in LOADS:
                    self._note_use(step.argval, steps[index + 1 : index + 3])
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    names.add(step.argval)
                if step.opname == "IMPORT_NAME":
                    modules.append(_imported(step.argval))
        yield self._slot(function, "<code>", lambda: (code, modules))
        yield from self._globals(function.__globals__, names - {"__name__", "__file__"})

    def _note_use(self, name: str, following: Sequence[dis.Instruction]) -> None:
        """Tell `name.append(...)` and `name += 1` from a use that could affect a move."""
        first, last = following[0], following[-1]
        appends = first.opname in ("LOAD_ATTR", "LOAD_METHOD") and first.argval in WRITERS
        counts = first.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and last.argrepr == "+="
        (self.written if appends or counts else self.read).add(name)

    def _value(self, value: Any) -> _Value:
        """Digest some data. It may be deep, or hold itself, so this does not recurse."""
        digest, stack, definitions = hashlib.sha256(), [value], []
        seen: dict[int, tuple[int, Any]] = {}  # it holds each thing, so that no id is used again
        while stack:
            thing = stack.pop()
            self.effort -= 1 + (thing.nbytes / 1000 if isinstance(thing, np.ndarray) else 0)
            if self.effort < (len(thing) if type(thing) in (set, frozenset, dict, list) else 0):
                raise OverflowError
            if id(thing) in seen:
                digest.update(b"again %d" % seen[id(thing)][0])
                continue
            label, parts = self._parts(thing)
            if parts is None:
                definitions.append(thing)
            # Whether two equal constants are one object differs from process to process.
            if parts is None or not (
                type(thing) in (int, *ATOMS) or isinstance(thing, tuple | frozenset)
            ):
                seen[id(thing)] = len(seen), thing
            digest.update(repr((label, len(parts or ()))).encode())
            stack += parts or ()
        return _Value(digest.hexdigest(), tuple(definitions))

    def _outline(self, thing: Any, depth: int = 4) -> str:
        """Give text to sort a set by, since its own order differs from process to process."""
        label, parts = self._parts(thing) if depth else ("", ())
        return repr([label, *(self._outline(part, depth - 1) for part in parts or ())])

    def _parts(self, thing: Any) -> tuple[Any, Sequence[Any] | None]:
        """Give a label for a thing, and what it holds. For a definition, that is None."""
        kind = type(thing)
        if kind is int or kind in ATOMS:
            return hex(thing) if kind is int else repr(thing), ()
        if kind in (list, tuple):
            return kind.__name__, list(thing)
        if kind in (set, frozenset):
            return "set", sorted(thing, key=self._outline)
        if is_record(thing) and not hasattr(thing, "__dict__"):
            return "record", (kind, *thing)
        if kind is dict:
            return "dict", list(thing.items())
        if kind is functools.partial:
            return "partial", None
        if isinstance(thing, FunctionType | ModuleType | type):
            return ((home(thing), thing.__name__), ()) if _is_library(thing) else ("defined", None)
        if isinstance(thing, CodeType):
            names = thing.co_names, thing.co_varnames, thing.co_freevars, thing.co_argcount
            return (thing.co_code, thing.co_exceptiontable, names), thing.co_consts
        if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
            return (str(thing.dtype), thing.shape, hashlib.sha256(thing.tobytes()).digest()), ()
        if isinstance(thing, GENERATORS):
            return "generator", ()
        if isinstance(thing, MethodType):
            return "method", (thing.__func__, thing.__self__)
        if isinstance(thing, property):
            return "property", (thing.fget, thing.fset)
        if isinstance(thing, GeneratorType):
            return "yields", (thing.gi_code, thing.gi_frame and dict(thing.gi_frame.f_locals))
        if home(kind) == "numba" and isinstance(thing, Collection):  # it keeps its items in C
            return kind.__name__, _items(thing)
        if _is_library(kind) and hasattr(thing, "__wrapped__"):  # @cache, @njit or @staticmethod
            added = attributes(thing) if hasattr(thing, "cache_info") else {}
            added.pop("cache_parameters", None)
            return kind.__name__, (thing.__wrapped__, added)
        if home(kind) == "course" and dataclasses.is_dataclass(kind):
            fields = [field.name for field in dataclasses.fields(kind) if field.repr]
            return kind.__name__, [getattr(thing, name) for name in fields]
        if home(kind) == "course" and not isinstance(thing, tuple):
            return kind.__name__, (attributes(thing),)
        return "object", (kind, *self._contents(thing))

    def _contents(self, thing: Any) -> list[Any]:
        """Give what `pickle` would save of an object, or else what can be seen of it."""
        try:
            reduce = copyreg.dispatch_table.get(type(thing))
            recipe = reduce(thing) if reduce else thing.__reduce_ex__(4)
            if isinstance(recipe, str):
                return [recipe, getattr(thing, "__module__", None)]
            _, arguments, state, items, pairs = (*recipe, None, None, None)[:5]
            contents = [arguments, list(items or ()), list(pairs or ())]
        except Exception:  # an object may refuse in any way
            state = getattr(thing, "__dict__", None)
            is_opaque = state is None and not isinstance(thing, Collection)
            contents = [re.sub(r"0x\w+", "", repr(thing))] if is_opaque else _items(thing)
        if type(state) is dict:
            state = {name: item for name, item in state.items() if not self._is_log(name, item)}
        return [*contents, state]


def _read(agent: Any, effort: float) -> _AgentReader:
    reading = _AgentReader(agent, set(), effort)
    logs = reading.written - reading.read
    return _AgentReader(agent, logs, effort) if logs else reading


@contextlib.contextmanager
def watching(agents: Sequence[Any], wanted: bool) -> Iterator[list[str]]:
    """Yield the agents' digests, and take whatever changes in them meanwhile to be their memory.

    If no digests are `wanted` they are empty, and only small agents are watched, for the sake of
    any later match that has a record.
    """
    readings = []
    for agent in agents:
        with contextlib.nullcontext() if wanted else contextlib.suppress(Exception):
            readings.append(_read(agent, math.inf if wanted else GLANCE))
    try:
        yield [reading.digest for reading in readings] if wanted else [""] * len(agents)
    finally:
        for reading in readings:
            with contextlib.suppress(Exception):  # then a change counts as an edit, which is safe
                reading.note_changes()
