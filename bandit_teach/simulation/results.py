"""What `simulate` and `trace` return. They hold plain arrays, and nothing of the game's state."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import MissingName
from ..learners import Learner, PlainClass, half_width
from .loop import converted, rounds_answered


@dataclass(frozen=True, eq=False)
class _Result:
    learner: Learner
    environment: Any
    T: int
    pulls: Array = field(repr=False)
    _at_end: Any = field(repr=False)  # the regret or pseudo-regret after round T
    _stochastic: bool = field(repr=False)

    @property
    def regret(self) -> Any:
        """What the learner paid, minus what the best single arm would have."""
        if self._stochastic:
            raise MissingName("Regret is for a LossTable; stochastic arms have pseudo_regret.")
        return self._at_end

    @property
    def pseudo_regret(self) -> Any:
        """On stochastic arms: Σ NₖΔₖ, from the true means."""
        if not self._stochastic:
            raise MissingName("Pseudo-regret is for stochastic arms; a LossTable has regret.")
        return self._at_end


@dataclass(frozen=True, eq=False)
class Runs(_Result):
    """What `simulate` returns.

    Attributes
    ----------
    learner, environment, T
        As they were given.
    regret : runs
        On a table, or against an adversary: the summed loss, less the best single arm's.
    pseudo_regret : runs
        On stochastic arms: each run's cost Σ NₖΔₖ, whose mean estimates the pseudo-regret.
        If the means change, each pull's gap is to the best arm of its round.
        Asking for the other kind of regret raises AttributeError.
    pulls : runs × K
        With full information, the summed weights.
    rounds : n
        Those that were asked for. By default they are up to 260 rounds that end at T, and all of
        them if T ≤ 200. These are unevenly spaced, with many early ones, so `mean_reward.mean()`
        is not the average reward. For that, ask for `rounds=range(1, T + 1)`.
    curves : runs × n
        The regret or pseudo-regret after each of `rounds`.
    best_arm_share : n
        The share of runs that pull a best arm in each of `rounds`. On a table, best means over
        the whole game. None with full information.
    mean_reward : n
        The mean, over the runs, of the true mean of the arm pulled in each of `rounds`. None
        unless a bandit learner played stochastic arms.

    Examples
    --------
    >>> runs = bt.simulate(bt.ExploreThenCommit(m=2), bt.Bernoulli([1, 0]), T=6, runs=3)
    >>> runs.pseudo_regret
    array([2., 2., 2.])
    >>> runs.best_arm_share[4:]
    array([1., 1.])
    """

    rounds: Array = field(repr=False)
    curves: Array = field(repr=False)
    best_arm_share: Any = field(repr=False)
    mean_reward: Any = field(repr=False)

    def to_frame(self) -> Any:
        """`curves` as a pandas DataFrame, with the columns round, run (from 0) and regret.

        On stochastic arms, that column holds the pseudo-regret.
        """
        import pandas as pd

        run, column = np.indices(self.curves.shape).reshape(2, -1)
        return pd.DataFrame(
            {"round": self.rounds[column], "run": run, "regret": self.curves.ravel()}
        )


@dataclass(frozen=True, eq=False)
class Run(_Result):
    """What `trace` returns. Row t − 1 of each array belongs to round t.

    Attributes
    ----------
    learner, environment, T
        If a function made the problem, `environment` is the problem that it made.
    regret, pseudo_regret : float
        As for `Runs`.
    pulls : K
    curve : T
        The regret or pseudo-regret after each round.
    arms : T
        The arms pulled, from 0. None with full information.
    observed : T
        What the arm gave: a reward on stochastic arms, and otherwise a loss. With full
        information, the dot loss.
    weights : T × K
        The probabilities played. None for an index learner.
    estimates : T × K
        A weight learner's importance-weighted estimates.
    index : T × K
        The indices by which an index learner chose. None for other learners.
    counts, means : T × K
        How many of each arm's rewards had arrived before the round, and their mean (0 if none).
    lcb, ucb : T × K
        The ends of UCB's intervals, as rewards. None for other learners, and for a subclass of UCB
        that has a method of its own.

    Examples
    --------
    >>> run = bt.trace(bt.UCB(alpha=0.5), bt.Bernoulli([1, 0]), T=3)
    >>> run.counts[2], run.means[2]
    (array([1., 1.]), array([1., 0.]))
    >>> (run.ucb[2] - run.means[2]) ** 2 / np.log(3)
    array([1., 1.])
    """

    curve: Array = field(repr=False)
    arms: Any = field(repr=False)
    observed: Array = field(repr=False)
    _scores: Array = field(repr=False)  # T × K: the indices or weights that it chose by
    _are_weights: bool = field(repr=False)
    _late: tuple[int, int] = field(repr=False)  # the delay and the batch
    _alpha: float | None = field(repr=False)  # None unless UCB's own methods played

    @cached_property
    def weights(self) -> Any:
        if not self._are_weights:
            return None
        return self._scores / self._scores.sum(axis=1, keepdims=True)

    @property
    def index(self) -> Any:
        return None if self._are_weights or isinstance(self.learner, PlainClass) else self._scores

    @cached_property
    def counts(self) -> Array:
        return self._arrived(self._pulled)

    @cached_property
    def means(self) -> Array:
        return self._arrived(self._seen) / np.maximum(self.counts, 1)

    @cached_property
    def estimates(self) -> Any:
        if not self._are_weights or self.arms is None:
            return None
        return self._seen / np.where(self._pulled, self.weights, 1)

    @cached_property
    def half_widths(self) -> Any:
        if self._alpha is None:
            return None
        t = np.arange(1, self.T + 1)[:, None]
        widths = half_width(np.maximum(self.counts, 1), t, self._alpha)
        return np.where(self.counts == 0, np.inf, widths)

    @cached_property
    def lcb(self) -> Any:
        return None if self._alpha is None else self.means - self.half_widths

    @property
    def ucb(self) -> Any:
        return None if self._alpha is None else self.index

    @cached_property
    def _pulled(self) -> Array:
        """T × K: the share of each round that went to each arm."""
        if self.arms is None:
            return self.weights
        return 1.0 * (self.arms[:, None] == np.arange(self.environment.K))

    @cached_property
    def _seen(self) -> Array:
        """T × K: the observation as the learner counts it, in the column of the arm pulled."""
        flip = self.learner.learns_from != self.environment.gives
        return self._pulled * converted(self.observed, flip)[:, None]

    def _arrived(self, rows: Array) -> Array:
        sums = np.concatenate([np.zeros_like(rows[:1]), rows.cumsum(axis=0)])
        return sums[rounds_answered(np.arange(self.T), *self._late)]
