"""A learner in play: a copy of it to which `reset` has given a state. It is the methods' `self`."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

from .._support.arrays import Array
from .._support.checks import show
from .._support.rules import explain
from ..primitives import BAD_INDEX, BAD_WEIGHTS, Arm, Choice

OFFERED = {
    "reset": ("K", "T", "runs", "rng"),
    "choose": ("t", "u", "rng"),
    "learn": ("t", "arm", "reward", "loss", "probability"),
}


def new_state(learner: Any, K: int, T: int | None, runs: int, rng: Any = None) -> Any:
    kind, offered = type(learner), {"K": K, "T": T, "runs": runs, "rng": rng}
    state = _blank(kind)
    # A reader's learner may keep arrays from `__init__`, which one game must not pass to the next.
    vars(state).update(vars(learner) if is_built_in(kind) else copy.deepcopy(vars(learner)))
    for field in fields(kind) if is_dataclass(kind) and is_built_in(kind) else ():
        if field.type is not int and type(getattr(state, field.name)) is int:  # compile only once
            setattr(state, field.name, float(getattr(state, field.name)))
    state.reset(**{name: offered[name] for name in arguments(kind, "reset")})
    state.shape_of_scores, state.is_checked = (K, runs), not is_built_in(kind)
    state.places_asked = {m: [*map(OFFERED[m].index, arguments(kind, m))] for m in OFFERED}
    return state


def choose(state: Any, t: int, u: Array, rng: Any) -> Choice:
    """Call the learner's `choose` with those of these arguments that it asks for."""
    choice = _call(state, "choose", t, (t, u, rng))
    if state.is_checked:
        _check(choice, f"In round {t}, {state.name}.choose", state.shape_of_scores)
    return choice


def learn(state: Any, t: int, arm: Arm, feedback: Array, probability: Array) -> None:
    """The same for `learn`. The feedback is already a loss or a reward, whichever it asks for."""
    _call(state, "learn", t, (t, arm, feedback, feedback, probability))


def _call(state: Any, method: str, t: int, offered: tuple[Any, ...]) -> Any:
    try:
        return getattr(state, method)(*map(offered.__getitem__, state.places_asked[method]))
    except Exception as error:
        if state.is_checked:
            explain(error, f"{state.name}.{method}", t)
        raise


def _check(choice: Any, who: str, shape: tuple[int, int]) -> None:
    if not isinstance(choice, Choice):
        raise ValueError(
            f"{who} returned {show(choice)}. It must return argmax(index, u) or "
            "sample(weights, u), which you import from bandit_teach.primitives."
        )
    if choice.scores.shape != shape:
        raise ValueError(
            f"{who} used an array of shape {choice.scores.shape}. An index or weights must have "
            f"the shape (K, runs), which is {shape} here."
        )
    if not choice.is_sampled and choice.probability.max() > 1:  # no arm was the largest
        raise ValueError(f"{who} failed: {BAD_INDEX}")
    if choice.is_sampled and not (choice.scores.min() >= 0 and choice.probability.min() > 0):
        raise ValueError(f"{who} failed: {BAD_WEIGHTS}")


def is_built_in(kind: type) -> bool:
    methods = (getattr(kind, name, kind) for name in OFFERED)
    return all(each.__module__.startswith("bandit_teach.") for each in (kind, *methods))


def arguments(kind: type, method: str) -> tuple[str, ...]:
    """The names that a learner's method asks for."""
    if not hasattr(kind, method):
        raise ValueError(f"{kind.__name__} needs a method {method}. See help(bt.Learner).")
    return argument_names(getattr(kind, method), method)


@lru_cache(maxsize=256)
def argument_names(function: Callable[..., Any], method: str) -> tuple[str, ...]:
    _, *parameters = inspect.signature(function).parameters.values()
    names = tuple(p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD)
    if unknown := [name for name in names if name not in OFFERED[method]]:
        raise ValueError(
            f"{function.__qualname__} asks for {unknown[0]}. After self it may take any of: "
            f"{', '.join(OFFERED[method])}."
        )
    if {"reward", "loss"} <= {*names}:
        raise ValueError(f"{function.__qualname__} must take reward or loss, and not both.")
    return names


def _blank(kind: type) -> Any:
    return object.__new__(_unfrozen(kind))


@lru_cache(maxsize=256)
def _unfrozen(kind: type) -> type:
    methods = {
        "__setattr__": object.__setattr__,
        "__reduce__": lambda s: (_blank, (kind,), vars(s)),
    }
    return type(kind.__name__, (kind,), methods | {"name": inspect.getattr_static(kind, "name")})
