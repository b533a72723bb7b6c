"""Let numba run a loop on a learner's own methods. `self` becomes a struct of its attributes."""

import inspect
from types import FunctionType
from typing import Any

from numba import njit, types
from numba.experimental import structref

from ..learners.state import arguments
from .primitives import OPTIONS
from .source import Source

_TRANSLATED = "bandit_teach.learners", "bandit_teach.simulation"  # the primitives have own versions
ENTRY = """
def {key}(values, arguments):
    state = new(struct)
    {attributes} = values
    {arguments} = arguments
    loop(state, {arguments})
    return {attributes}
"""


def entry_point(source: Source, value_types: Any) -> Any:
    """The loop, on the values of a state's attributes. It returns their new values."""
    # Each function that is not inlined is optimised again in its caller, which takes seconds.
    inlined, calls = njit(inline="always"), {}
    for name, parameters in ("choose", "t, u, rng"), ("learn", "t, arm, feedback, probability"):
        asked = arguments(source.kind, name)
        passed = ", ".join("feedback" if each in ("reward", "loss") else each for each in asked)
        scope: dict[str, Any] = {name: inlined(_translated(getattr(source.kind, name)))}
        calls[name] = inlined(eval(f"lambda self, {parameters}: {name}(self, {passed})", scope))
    kind = structref.register(type(source.key, (types.StructRef,), {}))
    scope = {
        "__name__": __name__,
        "loop": inlined(_translated(source.loop, calls)),
        "new": structref.new,
        "struct": kind([*zip(source.attributes, value_types, strict=True)]),
    }
    # numba names its files on disk after the function, so each loop has a name of its own.
    text = ENTRY.format(
        key=source.key,
        attributes=f"({''.join(f'state.{name}, ' for name in source.attributes)})",
        arguments=", ".join([*inspect.signature(source.loop).parameters][1:]),
    )
    exec(compile(text, __file__, "exec"), scope)
    return scope[source.key]


def _translated(function: Any, given: Any = ()) -> Any:
    """A copy of a function, which calls compiled copies of the plain functions that it calls."""
    scope = function.__globals__ | dict(given)
    for name in function.__code__.co_names:
        called = scope.get(name)
        if isinstance(called, FunctionType) and called.__module__.startswith(_TRANSLATED):
            scope[name] = njit(_translated(called), **OPTIONS["jit_options"])
    return FunctionType(function.__code__, scope, function.__name__, function.__defaults__)
