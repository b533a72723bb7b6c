"""UCB: optimism in the face of uncertainty."""

from dataclasses import dataclass

import numpy as np

from .._support.arrays import Array, Reals
from .._support.checks import number
from ..primitives import Arm, Choice, argmax, untried_first
from .protocol import Learner, keep


def half_width(count: Reals, t: Reals, alpha: float) -> Array:
    return np.sqrt(2 * alpha * np.log(t) / count)


def upper_confidence_bound(mean: Reals, count: Reals, t: Reals, alpha: float) -> Array:
    return mean + half_width(count, t, alpha)


@dataclass(unsafe_hash=True)
class UCB(Learner):
    """Pull the arm with the largest mean + √(2α ln t / count).

    An untried arm's bound is infinite, and ties are broken at random.

    Parameters
    ----------
    alpha : float
        α ≥ 0 sets the intervals' width. The theorem needs α > 2; α = 1 is UCB1, and 0 is greedy.

    Notes
    -----
    Other texts put the constant elsewhere. With N for the count:

    ======================================  =========
    If a text's bonus is                    use alpha
    ======================================  =========
    √(2 ln t / N), as in UCB1 (Parambath)   1
    √(a ln t / N)                           a / 2
    √(a ln t / (2N))                        a / 4
    c √(ln t / N), as in Sutton and Barto   c² / 2
    ======================================  =========

    Examples
    --------
    >>> run = bt.trace(bt.UCB(alpha=1), bt.Bernoulli([1, 0]), T=100)
    >>> run.pulls
    array([94,  6])
    """

    alpha: float = 2.5
    name = "UCB"

    def reset(self, K: int, runs: int) -> None:
        self.total_reward = np.zeros((K, runs))
        self.count = np.zeros((K, runs))
        self.mean = np.zeros((K, runs))

    def choose(self, t: int, u: Array) -> Choice:
        upper_bound = self.mean + half_width(self.count, t, self.alpha)
        return argmax(untried_first(upper_bound, self.count), u)

    def learn(self, arm: Arm, reward: Array) -> None:
        self.total_reward[arm] += reward
        self.count[arm] += 1
        self.mean[arm] = self.total_reward[arm] / self.count[arm]

    def __post_init__(self) -> None:
        keep(self, "alpha", number("alpha", self.alpha))
