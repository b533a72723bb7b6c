"""The reader's own learners: an index, a weight rule or a plain class."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from .._support.arrays import Array
from .._support.checks import InputError, show, whole
from .._support.rules import CheckedRule
from ..primitives import Arm, Choice, argmax, sample, untried_first
from .player import Player
from .protocol import Learner
from .state import has_our_methods


@dataclass(unsafe_hash=True)
class Own(Learner):
    function: Callable[..., Any]

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"A rule must be a function, not {show(self.function)}.")

    @property
    def name(self) -> str:  # type: ignore[override]
        return _name(self.function)


def is_built_in(kind: type) -> bool:
    """Whether a learner runs none of a reader's code, so that its parameters say all about it."""
    return has_our_methods(kind) and not issubclass(kind, Own)


def _name(function: Any) -> str:
    if isinstance(function, partial):
        given = [
            *map(show, function.args),
            *(f"{k}={show(v)}" for k, v in function.keywords.items()),
        ]
        return f"{_name(function.func)}({', '.join(given)})"
    return getattr(function, "__name__", "your rule").replace("<lambda>", "your rule")


class IndexRule(Own):
    """Try every arm once, then pull the arm with the largest `function(mean, count, t)`.

    Parameters
    ----------
    function : callable
        `mean` and `count` are arms × runs, and so is its result: reduce with `axis=0`. If it has
        a parameter `rng`, that is a NumPy generator which follows the seed.

    Examples
    --------
    >>> rule = bt.IndexRule(lambda mean, count, t: mean + np.sqrt(2 * np.log(t) / count))
    >>> bt.trace(rule, bt.Bernoulli([1, 0]), T=100).pulls
    array([94,  6])
    """

    @property
    def uses_rng(self) -> bool:
        return "rng" in inspect.signature(self.function).parameters

    def reset(self, K: int, runs: int, rng: Generator) -> None:
        self.total_reward, self.count = np.zeros((K, runs)), np.zeros((K, runs))
        self.rule = CheckedRule(self.function, self.name, rng)

    def choose(self, t: int, u: Array) -> Choice:
        # With late rewards, some runs may still have an untried arm when others need the rule.
        count, index = np.maximum(self.count, 1), np.full_like(self.count, -np.inf)
        if self.count.all(axis=0).any():
            index = self.rule([self.total_reward / count, count], t)
        return argmax(untried_first(index, self.count), u)

    def learn(self, arm: Arm, reward: Array) -> None:
        self.total_reward[arm] += reward
        self.count[arm] += 1


class WeightRule(Own):
    """Draw an arm in proportion to `function(losses, t)`.

    Parameters
    ----------
    function : callable
        `losses` holds the summed importance-weighted estimates, arms × runs: reduce with `axis=0`.
        It returns numbers ≥ 0 of that shape. It too may have a parameter `rng`.

    Examples
    --------
    >>> rule = bt.WeightRule(lambda losses, t: 1 / (1 + losses))
    >>> player = rule.start(K=2)
    >>> player.learn(0, loss=1)  # the estimate is 1 / 0.5
    >>> player.weights
    array([0.25, 0.75])
    """

    def reset(self, K: int, runs: int, rng: Generator) -> None:
        self.estimated_loss = np.zeros((K, runs))
        self.rule = CheckedRule(self.function, self.name, rng, gives_weights=True)

    def choose(self, t: int, u: Array) -> Choice:
        return sample(self.rule([self.estimated_loss], t), u)

    def learn(self, arm: Arm, loss: Array, probability: Array) -> None:
        self.estimated_loss[arm] += loss / probability


class PlainClass(Own):
    """`function(K, rng)` makes each run's player, with `choose(t)` and `learn(arm, reward)`."""

    uses_rng = True

    def reset(self, K: int, runs: int, rng: Generator) -> None:
        self.players = [self.function(K, stream) for stream in rng.spawn(runs)]
        self.no_index, first = np.zeros((K, runs)), self.players[0]
        if isinstance(first, Learner) or not _can_play(first):
            raise InputError(f"{_WANTED}, but {self.name}(K, rng) gave {show(first)}.")
        if len({*map(id, self.players)}) < runs:
            raise InputError(f"{self.name}(K, rng) gave one player twice. Make new ones.")

    def choose(self, t: int, u: Array) -> Choice:
        what, last = f"In round {t}, the arm that {self.name} chose", len(self.no_index) - 1
        chosen = [p.choose() if isinstance(p, Player) else p.choose(t) for p in self.players]
        arms = np.array([whole(what, arm, 0, last) for arm in chosen])
        return Choice(arms, np.ones_like(u), self.no_index, False)

    def learn(self, arm: Arm, reward: Array) -> None:
        for player, number, value in zip(self.players, arm.number, reward, strict=True):
            player.learn(int(number), float(value))


_WANTED = (
    "The learner must be one such as UCB(), a function wrapped in IndexRule or WeightRule, "
    "or a class with __init__(self, K, rng), choose(self, t) and learn(self, arm, reward)"
)


def as_learner(candidate: Any) -> Learner:
    """What `simulate` was given, as a learner."""
    if isinstance(candidate, Learner):
        return candidate
    if isinstance(candidate, Player):
        raise InputError(f"Pass the learner itself, {candidate.learner!r}, not its player.")
    made_by = candidate.func if isinstance(candidate, partial) else candidate
    kind = made_by if isinstance(made_by, type) else type(made_by)
    if issubclass(kind, Learner):
        parameters = inspect.signature(kind).parameters.values()
        needed = ", ".join(f"{p.name}=…" for p in parameters if p.default is p.empty)
        raise InputError(f"Call the learner to make one: {kind.__name__}({needed}), with brackets.")
    if ours := [base for base in kind.__mro__ if "bandit_teach.queries" in base.__module__]:
        raise InputError(
            f"{kind.__name__} plays the game of lessons 12 and 13, which has no K fixed arms. "
            f"help(queries.{ours[0].__name__}) shows how. Here, use a learner such as UCB()."
        )
    if made_by is not kind and _can_play(made_by):
        name = kind.__name__
        raise InputError(
            f"Pass the class {name} itself: every run builds its own {name}(K, rng). "
            f"To give it more arguments, pass functools.partial({name}, name=value)."
        )
    try:
        inspect.signature(candidate).bind("K", "rng")
    except TypeError as error:
        cause = f" It cannot be called with (K, rng): {error}." * callable(candidate)
        raise InputError(f"{_WANTED}, not {show(candidate)}.{cause}") from None
    return PlainClass(candidate)


def _can_play(player: Any) -> bool:
    return hasattr(player, "choose") and hasattr(player, "learn")
