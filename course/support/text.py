"""Text that is safe to show, and text that describes a value in the same way every time."""

from typing import Any


def printable(text: str) -> str:
    """Line ends and a terminal's control codes are written out as Python's escapes."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def stable_repr(thing: Any) -> str:
    """Give a `repr` that is the same in every process: sets are sorted, and no address shows."""
    if isinstance(thing, set | frozenset) and thing:
        listed = "{" + ", ".join(sorted(map(stable_repr, thing))) + "}"
        return listed if isinstance(thing, set) else f"frozenset({listed})"
    if type(thing) is dict:
        pairs = (f"{stable_repr(key)}: {stable_repr(value)}" for key, value in thing.items())
        return "{" + ", ".join(pairs) + "}"
    if type(thing) in (list, tuple):
        listed = ", ".join(map(stable_repr, thing))
        return f"[{listed}]" if type(thing) is list else f"({listed}{',' * (len(thing) == 1)})"
    if type(thing).__repr__ is object.__repr__:
        return f"{type(thing).__name__}({stable_repr(attributes(thing))})"
    return repr(thing.tolist() if hasattr(thing, "tolist") else thing)


def attributes(thing: Any) -> dict[str, Any]:
    """Give an object's public attributes, whether they are in slots or in a dictionary."""
    names = (*getattr(thing, "__slots__", ()), *getattr(thing, "__dict__", ()))
    return {name: getattr(thing, name, None) for name in names if name[0] != "_"}


def as_tuples(field: Any) -> Any:
    """Turn the lists that JSON made of a value's tuples back into tuples."""
    return tuple(map(as_tuples, field)) if isinstance(field, list) else field
