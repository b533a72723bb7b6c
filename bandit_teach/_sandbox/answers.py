"""A student's values, as JSON. A pickle from the sandbox would be the student's code again."""

import inspect
import sys
from base64 import b64decode, b64encode
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from typing import Any

import numpy as np

import bandit_teach as bt

lent: list[Any] = []  # the functions that the other process may call, by number
_COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict)}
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


def lend(function: Any) -> tuple[int, str]:
    if not callable(function):
        raise TypeError(f"A {type(function).__name__} is not an answer that can be marked.")
    lent.append(function)
    return len(lent) - 1, getattr(function, "__name__", "function")


def borrow(call: Callable[..., Any], number: int, name: str) -> Callable[..., Any]:
    def function(*arguments: Any, **options: Any) -> Any:
        return call(number, arguments, options)

    function.__name__ = name
    return function


def encode(value: Any, lend: Callable[[Any], Any] = lend) -> Any:
    """Anything but a plain number or text is [kind, *parts]. `lend` gets what is not data."""

    def tagged(kind: str, *parts: Any) -> list[Any]:
        return [kind, *(encode(part, lend) for part in parts)]

    if type(value) in (int, float, str):  # the usual case, in a long list
        return value
    pandas = sys.modules.get("pandas")
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "OT":
            return tagged("objects", value.shape, *value.flat)
        data = b64encode(np.asarray(value).tobytes()).decode()
        return tagged("array", data, value.dtype.str, value.shape, isinstance(value, np.generic))
    if value is None or isinstance(value, int | float | str):
        return value
    for name, kind in _COLLECTIONS.items():
        if isinstance(value, kind):
            return tagged(name, *(value.items() if kind is dict else value))
    if isinstance(value, Decimal):
        return tagged("Decimal", str(value))
    if type(value) in _MADE:
        return tagged(type(value).__name__, *(getattr(value, x) for x in _MADE[type(value)]))
    if pandas and isinstance(value, pandas.Series):
        return tagged("Series", value.to_numpy(), value.index.tolist(), None, value.name)
    if pandas and isinstance(value, pandas.DataFrame):
        columns = {name: column.to_numpy() for name, column in value.items()}
        return tagged("DataFrame", columns, value.index.tolist())
    return tagged("function", lend(value))


def decode(data: Any, call: Callable[..., Any]) -> Any:
    """The reverse of `encode`. The data may be anything at all, and so may raise any error."""
    if not isinstance(data, list):
        return data
    kind, *parts = (decode(part, call) for part in data)
    match kind, *parts:
        case "array", content, dtype, shape, is_scalar:  # NumPy refuses a dtype with objects
            array = np.frombuffer(b64decode(content), str(dtype)).reshape(shape).copy()
            return array[()] if is_scalar else array
        case "objects", shape, *items:
            return np.fromiter(items, object).reshape(shape)
        case "function", (number, name):
            return borrow(call, number, name)
        case (("Series" | "DataFrame"), *_):
            return getattr(import_module("pandas"), kind)(*parts)
    return _COLLECTIONS[kind](parts) if kind in _COLLECTIONS else _MAKERS[kind](*parts)


def state(argument: Any) -> Any:
    """What a function may have changed in an argument, for `restore`."""
    if isinstance(argument, np.random.Generator):
        return argument.bit_generator.state
    if isinstance(argument, tuple):
        return tuple(map(state, argument))
    if type(argument).__module__ == "__main__":  # of a class that the notebook defines
        return {name: state(value) for name, value in vars(argument).items()}
    return argument


def restore(argument: Any, new: Any) -> Any:
    """Change the test's own argument in the way that the student's function changed its copy."""
    if isinstance(argument, np.random.Generator):
        argument.bit_generator.state = new
    elif isinstance(argument, tuple):
        return tuple(map(restore, argument, new))
    elif type(argument).__module__ == "__main__":
        vars(argument).update({name: restore(x, new[name]) for name, x in vars(argument).items()})
    elif isinstance(argument, np.ndarray) and argument.shape == new.shape:
        argument[...] = new
    elif isinstance(argument, dict):
        argument.clear()
        argument.update(new)
    elif isinstance(argument, list | set) or hasattr(type(argument), "iloc"):  # or from pandas
        type(argument).__init__(argument, new)
    elif not callable(argument):
        return new
    return argument
