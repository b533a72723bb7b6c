"""What a learner's `choose` and `learn` use: methods, attributes, functions and constants."""

import dis
import hashlib
import sys
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from ..learners import is_built_in

_PACKAGE = Path(__file__).parent.parent


class Source(NamedTuple):
    key: str  # it changes if anything that is compiled changes
    is_built_in: bool
    methods: dict[str, Any]
    attributes: tuple[str, ...]


def source_of(state: Any) -> Source:
    kind, methods, attributes = type(state), {}, []
    names = ["choose", "learn"]
    for name in names:  # the list grows as we read
        if isinstance(method := getattr(kind, name, None), FunctionType):
            methods[name] = method
            used = _names(method.__code__, ("LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"))
            names += [each for each in used if each not in names]
        elif hasattr(state, name):
            attributes.append(name)
    built_in = is_built_in(kind.__bases__[0])
    stamp = [
        package_stamp(),
        kind.__name__,
        [(name, _form(getattr(state, name))) for name in attributes],
    ]
    if not built_in:
        stamp.append([_stamp(method, ()) for method in methods.values()])
    digest = hashlib.sha256(repr(stamp).encode()).hexdigest()[:16]
    return Source(f"{kind.__name__ * built_in}_{digest}", built_in, methods, tuple(attributes))


def outer_values(function: FunctionType) -> dict[str, Any]:
    """The global and enclosed values that a function reads."""
    code, scope = function.__code__, function.__globals__
    enclosed = zip(code.co_freevars, function.__closure__ or (), strict=True)
    values = {name: scope[name] for name in _names(code, ("LOAD_GLOBAL",)) if name in scope}
    return values | {name: cell.cell_contents for name, cell in enclosed}


def is_helper(value: Any) -> bool:
    """Whether this is a plain function, of which numba has no version of its own."""
    known = "numpy", "numba", "bandit_teach.primitives"
    return isinstance(value, FunctionType) and not (value.__module__ or "").startswith(known)


@cache
def package_stamp() -> str:
    folders = ("learners", "simulation", "_compiled")
    files = [_PACKAGE / "primitives.py", *(f for x in folders for f in (_PACKAGE / x).glob("*.py"))]
    # numba starts its index afresh when the date of translate.py changes.
    stamps = version("numba"), sys.version, Path(__file__).with_name("translate.py").stat().st_mtime
    return hashlib.sha256(
        repr((stamps, [*map(Path.read_bytes, sorted(files))])).encode()
    ).hexdigest()


@lru_cache(maxsize=512)
def _names(code: CodeType, operations: tuple[str, ...]) -> list[str]:
    """The names on which the code, or code inside it, does these operations."""
    names = [step.argval for step in dis.get_instructions(code) if step.opname in operations]
    inner = [_names(each, operations) for each in code.co_consts if isinstance(each, CodeType)]
    return [*dict.fromkeys(sum(inner, names))]


def _form(value: Any) -> Any:
    """What decides a value's type in numba."""
    if isinstance(value, np.ndarray):
        layout = "C" if value.flags.c_contiguous else value.flags.f_contiguous
        return value.dtype.str, value.ndim, layout, value.flags.writeable
    return [*map(_form, value)] if isinstance(value, tuple) else type(value).__name__


def _stamp(value: Any, callers: tuple[Any, ...]) -> Any:
    """numba takes what a function reads from outside as constant, so that is part of its code."""
    if is_helper(value) and value not in callers:
        read = outer_values(value).values()
        return (
            hash(value.__code__),
            value.__defaults__,
            [_stamp(x, (*callers, value)) for x in read],
        )
    if isinstance(value, np.ndarray):
        return value.shape, hash(value.tobytes())
    return [_stamp(x, callers) for x in value] if isinstance(value, tuple) else repr(value)
