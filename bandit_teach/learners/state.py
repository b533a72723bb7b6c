"""A learner in play: a copy of it, to which `reset` has given a state, and the calls to it."""

import copy
import inspect
from collections.abc import Callable
from dataclasses import FrozenInstanceError, fields, is_dataclass, replace
from functools import lru_cache
from typing import Any

from .._support.arrays import Array
from .._support.checks import InputError, show
from .._support.rules import explain
from ..primitives import BAD_INDEX, BAD_WEIGHTS, Arm, Choice

OFFERED = {
    "reset": ("K", "T", "runs", "rng"),
    "choose": ("t", "u", "rng"),
    "learn": ("t", "arm", "reward", "loss", "probability"),
}


def new_state(learner: Any, K: int, T: int | None, runs: int, rng: Any = None) -> Any:
    """A copy of the learner, after `reset`."""
    kind, offered = type(learner), {"K": K, "T": T, "runs": runs, "rng": rng}
    # Building one of ours again checks a parameter that was assigned later. A reader's learner may
    # keep arrays from `__init__`, which one game must not pass to the next.
    state = replace(learner) if has_our_methods(kind) else copy.deepcopy(learner)
    for field in fields(state) if has_our_methods(kind) else ():
        if field.type is not int and type(getattr(state, field.name)) is int:  # compile only once
            setattr(state, field.name, float(getattr(state, field.name)))
    try:
        state.reset(**{name: offered[name] for name in arguments(kind, "reset")})
    except FrozenInstanceError as error:
        raise InputError(f"{kind.__name__} cannot learn: take frozen=True away.") from error
    return state


class InPlay:
    """Calls a learner's `choose` and `learn` with those arguments that they ask for."""

    def __init__(self, learner: Any, K: int, T: int | None, runs: int, rng: Any) -> None:
        self.state, self.shape = new_state(learner, K, T, runs, rng), (K, runs)
        self.asked = {m: [*map(OFFERED[m].index, arguments(type(learner), m))] for m in OFFERED}

    def choose(self, t: int, u: Array, rng: Any) -> Choice:
        return self.state.choose(*map((t, u, rng).__getitem__, self.asked["choose"]))

    def learn(self, t: int, arm: Arm, feedback: Array, probability: Array) -> None:
        """The feedback is already a loss or a reward, whichever the learner asks for."""
        offered = t, arm, feedback, feedback, probability
        self.state.learn(*map(offered.__getitem__, self.asked["learn"]))


class CheckedInPlay(InPlay):
    """For a reader's code. It gets copies, which it may keep or change. Its mistakes are named."""

    def choose(self, t: int, u: Array, rng: Any) -> Choice:
        try:
            choice = super().choose(t, u.copy(), rng)
        except Exception as error:
            explain(error, f"{self.state.name}.choose", t)
            raise
        _check(choice, f"In round {t}, {self.state.name}.choose", self.shape)
        return choice

    def learn(self, t: int, arm: Arm, feedback: Array, probability: Array) -> None:
        try:
            super().learn(t, Arm(arm.number.copy()), feedback.copy(), probability.copy())
        except Exception as error:
            explain(error, f"{self.state.name}.learn", t)
            raise


def in_play(learner: Any, K: int, T: int | None, runs: int, rng: Any) -> InPlay:
    return (InPlay if has_our_methods(type(learner)) else CheckedInPlay)(learner, K, T, runs, rng)


def choose(learner: Any, t: int, u: Array, rng: Any) -> Choice:
    """How a loop calls a learner. numba's loops are given other versions of these two."""
    return learner.choose(t, u, rng)


def learn(learner: Any, t: int, arm: Arm, feedback: Array, probability: Array) -> None:
    learner.learn(t, arm, feedback, probability)


def _check(choice: Any, who: str, shape: tuple[int, int]) -> None:
    if not isinstance(choice, Choice):
        raise InputError(
            f"{who} returned {show(choice)}. It must return argmax(index, u) or "
            "sample(weights, u), which you import from bandit_teach.primitives."
        )
    if choice.scores.shape != shape:
        raise InputError(
            f"{who} used an array of shape {choice.scores.shape}. An index or weights must have "
            f"the shape (K, runs), which is {shape} here."
        )
    if not choice.is_sampled and choice.probability.max() > 1:  # no arm was the largest
        raise InputError(f"{who} failed: {BAD_INDEX}")
    if choice.is_sampled and not (choice.scores.min() >= 0 and choice.probability.min() > 0):
        raise InputError(f"{who} failed: {BAD_WEIGHTS}")


def has_our_methods(kind: type) -> bool:
    methods = (getattr(kind, name, kind) for name in OFFERED)
    modules = [each.__module__ for each in (kind, *methods)]
    return is_dataclass(kind) and all(name.startswith("bandit_teach.") for name in modules)


def arguments(kind: type, method: str) -> tuple[str, ...]:
    """The names that a learner's method asks for."""
    if not hasattr(kind, method):
        raise InputError(f"{kind.__name__} needs a method {method}. See help(bt.Learner).")
    return _argument_names(getattr(kind, method), method)


@lru_cache(maxsize=256)
def _argument_names(function: Callable[..., Any], method: str) -> tuple[str, ...]:
    _, *parameters = inspect.signature(function).parameters.values()
    names = tuple(p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD)
    if unknown := [name for name in names if name not in OFFERED[method]]:
        raise InputError(
            f"{function.__qualname__} asks for {unknown[0]}. After self it may take any of: "
            f"{', '.join(OFFERED[method])}."
        )
    if {"reward", "loss"} <= {*names}:
        raise InputError(f"{function.__qualname__} must take reward or loss, and not both.")
    return names
