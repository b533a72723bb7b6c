"""A student's values, as JSON. A pickle from the sandbox would be the student's code again."""

import inspect
import sys
from base64 import b64decode, b64encode
from collections import Counter, deque, namedtuple
from collections.abc import Callable, Mapping, MappingView, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

import bandit_teach as bt

_COLLECTIONS: dict[str, Any] = {
    kind.__name__: kind for kind in (list, tuple, set, frozenset, deque)
}
# These are made again from the attributes that are named here.
_MADE: dict[type, Any] = {
    complex: ["real", "imag"],
    Fraction: ["numerator", "denominator"],
    range: ["start", "stop", "step"],
    type(...): [],
} | {
    kind: list(inspect.signature(kind).parameters)
    for kind in (getattr(bt, name) for name in bt.__all__)
    if isinstance(kind, type) and kind is not bt.Player
}
_MAKERS: dict[str, Callable[..., Any]] = {kind.__name__: kind for kind in (*_MADE, Decimal)}


def encode(value: Any, lend: Callable[[Any], Any]) -> Any:
    """Anything but a plain number or text is [kind, *parts]. `lend` gets what is not data."""

    def tagged(kind: str, *parts: Any) -> list[Any]:
        return [kind, *(encode(part, lend) for part in parts)]

    pandas = sys.modules.get("pandas")
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "OT":
            return tagged("objects", value.shape, *value.flat)
        data = b64encode(np.asarray(value).tobytes()).decode()
        return tagged("array", data, value.dtype.str, value.shape, isinstance(value, np.generic))
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return tagged("namedtuple", value._fields, *value)
    for name, kind in _COLLECTIONS.items():
        if isinstance(value, kind):
            return tagged(name, *value)
    if isinstance(value, Mapping):
        return tagged("Counter" if isinstance(value, Counter) else "dict", *value.items())
    if isinstance(value, MappingView):
        return tagged("set" if isinstance(value, Set) else "list", *value)
    if isinstance(value, Decimal):
        return tagged("Decimal", str(value))
    if type(value) in _MADE and all(hasattr(value, name) for name in _MADE[type(value)]):
        return tagged(type(value).__name__, *(getattr(value, x) for x in _MADE[type(value)]))
    if pandas and isinstance(value, pandas.Series):
        return tagged("Series", value.to_numpy(), value.index.tolist(), value.name)
    if pandas and isinstance(value, pandas.DataFrame):
        return tagged("DataFrame", value.index.tolist(), *value.items())
    return lend(value)


def decode(data: Any, borrow: Callable[..., Any]) -> Any:
    """The reverse of `encode`. The data may be anything at all, and so may raise any error."""
    if not isinstance(data, list):
        return data
    kind, *parts = (decode(part, borrow) for part in data)
    match kind, *parts:
        case "array", content, dtype, shape, is_scalar:  # NumPy refuses a dtype with objects
            array = np.frombuffer(b64decode(content), str(dtype)).reshape(shape).copy()
            return array[()] if is_scalar else array
        case "objects", shape, *items:
            return np.fromiter(items, object).reshape(shape)
        case "namedtuple", fields, *items:
            return namedtuple("Answer", fields, rename=True)(*items)
        case (("dict" | "Counter"), *pairs):
            return dict(pairs) if kind == "dict" else Counter(dict(pairs))
        case "Series", values, index, name:
            import pandas

            return pandas.Series(values, index, name=name)
        case "DataFrame", index, *columns:
            import pandas

            return pandas.DataFrame({name: column.to_numpy() for name, column in columns}, index)
        case "lent", *about:
            return borrow(*about)
    return _COLLECTIONS[kind](parts) if kind in _COLLECTIONS else _MAKERS[kind](*parts)


def state(argument: Any) -> Any:
    """What a function may have changed in an argument, for `restore`."""
    if isinstance(argument, np.random.Generator):
        return argument.bit_generator.state
    if isinstance(argument, tuple):
        return [state(item) for item in argument]
    return argument


def restore(argument: Any, new: Any) -> None:
    """Change the test's own argument in the way that the student's function changed its copy."""
    if isinstance(argument, np.random.Generator):
        argument.bit_generator.state = new
    elif isinstance(argument, tuple):
        for item, new_item in zip(argument, new, strict=True):
            restore(item, new_item)
    elif isinstance(argument, np.ndarray) and argument.flags.writeable:
        argument[...] = new
    elif isinstance(argument, dict):
        argument.clear()
        argument.update(new)
    elif isinstance(argument, list | set | deque) or hasattr(type(argument), "iloc"):  # pandas
        type(argument).__init__(argument, new)
