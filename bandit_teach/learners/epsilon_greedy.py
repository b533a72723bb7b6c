"""ε-greedy: exploit, except when a coin says explore."""

from dataclasses import dataclass

import numpy as np

from .._support.arrays import Array
from .._support.checks import number
from ..primitives import Arm, Choice, argmax, untried_first
from .protocol import Learner, keep


@dataclass(unsafe_hash=True)
class EpsilonGreedy(Learner):
    """Pull a uniformly random arm with probability ε, and otherwise the arm with the best mean.

    Parameters
    ----------
    epsilon : float
        ε, in [0, 1]. With 0 this is the greedy learner.
    initial : float, optional
        What an arm's mean is taken to be until its first reward. By default every arm is tried
        once instead, and its mean starts at its first reward.
    step : float, optional
        A constant step size, in (0, 1]: each reward moves the mean by step · (reward − mean), so
        old rewards fade. By default the mean is the sample mean.

    Examples
    --------
    >>> arms = bt.Gaussian([0.2, 0.8], sigma=0)
    >>> bt.trace(bt.EpsilonGreedy(0), arms, T=10).pulls
    array([1, 9])
    >>> print(bt.trace(bt.EpsilonGreedy(0, initial=0), arms, T=10).pulls.max())  # it never leaves
    10
    """

    epsilon: float
    initial: float | None = None
    step: float | None = None
    name = "ε-greedy"

    def reset(self, K: int, runs: int) -> None:
        self.total_reward = np.zeros((K, runs))
        self.count = np.zeros((K, runs))
        self.mean = np.full((K, runs), float(self.initial or 0))
        self.tries_every_arm = self.initial is None
        self.constant_step = float(self.step or 0)

    def choose(self, u: Array, rng: np.random.Generator) -> Choice:
        exploits = rng.random(len(u)) >= self.epsilon
        index = self.mean * exploits  # to explore, give every arm 0: ties are broken at random
        return argmax(untried_first(index, self.count) if self.tries_every_arm else index, u)

    def learn(self, arm: Arm, reward: Array) -> None:
        self.total_reward[arm] += reward
        self.count[arm] += 1
        if self.constant_step:
            step = np.maximum(self.constant_step, self.tries_every_arm & (self.count[arm] == 1))
            self.mean[arm] += step * (reward - self.mean[arm])
        else:
            self.mean[arm] = self.total_reward[arm] / self.count[arm]

    def __post_init__(self) -> None:
        keep(self, "epsilon", number("epsilon", self.epsilon, high=1))
        if self.initial is not None:
            keep(self, "initial", number("initial", self.initial, -np.inf))
        if self.step is not None:
            keep(self, "step", number("step", self.step, 1e-100, 1))

    def __repr__(self) -> str:
        initial = "" if self.initial is None else f", initial={self.initial}"
        step = "" if self.step is None else f", step={self.step}"
        return f"EpsilonGreedy(epsilon={self.epsilon}{initial}{step})"
