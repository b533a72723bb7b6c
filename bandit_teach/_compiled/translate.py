"""Let numba run the loop on a learner's own methods. `self` becomes a struct of its attributes."""

from functools import wraps
from types import CellType, FunctionType
from typing import Any

from numba import njit, types
from numba.experimental import structref
from numba.extending import overload_method

from ..learners.state import argument_names
from ..simulation import loop
from .primitives import OPTIONS
from .source import Source, is_helper, outer_values

ENTRY = """
def {key}(values, arguments):
    state = new(struct)
    {attributes} = values
    block, rules, tally, record, row, rng = arguments
    play(state, block, rules, tally, record, row, rng)
    return {attributes}
"""


def entry_point(source: Source, value_types: Any) -> Any:
    """`loop.play`, on the values of a state's attributes. It returns their new values."""
    options = OPTIONS["jit_options"] | {"boundscheck": not source.is_built_in}
    kind = structref.register(type(source.key, (types.StructRef,), {}))
    for name, method in source.methods.items():
        copy = _translated(method, options)
        add = overload_method(kind, name, **OPTIONS | {"jit_options": options})
        add(wraps(copy)(lambda *_, copy=copy: copy))

    # Each function that is not inlined is optimised again in its caller, which takes seconds.
    inlined, calls = njit(inline="always"), {}
    for name, parameters in ("choose", "t, u, rng"), ("learn", "t, arm, feedback, probability"):
        asked = argument_names(source.methods[name], name)
        passed = ", ".join("feedback" if each in ("reward", "loss") else each for each in asked)
        scope: dict[str, Any] = {name: inlined(_translated(source.methods[name], options))}
        calls[name] = inlined(eval(f"lambda self, {parameters}: {name}(self, {passed})", scope))
    scope = {"play": inlined(_translated(loop.play, options, calls)), "__name__": __name__}
    scope |= {
        "new": structref.new,
        "struct": kind([*zip(source.attributes, value_types, strict=True)]),
    }
    # numba names its files on disk after the function, so each learner's has a name of its own.
    attributes = f"({''.join(f'state.{name}, ' for name in source.attributes)})"
    exec(compile(ENTRY.format(key=source.key, attributes=attributes), __file__, "exec"), scope)
    return scope[source.key]


def refuse_rounding(dispatcher: Any) -> None:
    """numba would store a fraction in an attribute that began as an int, and say nothing."""
    for function in (result.fndesc for result in dispatcher.overloads.values()):
        for node, signature in (function.calltypes or {}).items():
            if type(node).__name__ == "SetAttr":
                field, value = signature.args[1], function.typemap[node.value.name]
                if isinstance(value, types.Float) and not isinstance(field, types.Float):
                    raise TypeError(f"self.{node.attr} becomes a float, so start it as one: 1.0")


def _translated(function: Any, options: dict[str, Any], given: Any = ()) -> Any:
    """A copy of a function, which calls compiled copies of the plain functions that it calls."""
    values = {
        name: njit(_translated(value, options), **options) if is_helper(value) else value
        for name, value in outer_values(function).items()
        if name not in given
    }
    code, scope = function.__code__, function.__globals__ | values | dict(given)
    cells = tuple(CellType(values[name]) for name in code.co_freevars)
    return FunctionType(code, scope, function.__name__, function.__defaults__, cells)
