"""KL-UCB: UCB with the interval that fits a coin."""

from dataclasses import dataclass

import numpy as np

from .._support.arrays import Array, Reals
from .._support.checks import number
from ..primitives import Arm, Choice, argmax, untried_first
from .protocol import Learner, keep


def bernoulli_kl(p: Reals, q: Reals) -> Array:
    """KL(p, q) between two coins. The tiny term makes 0 · ln 0 equal 0."""
    tiny = 1e-300
    heads = p * np.log((p + tiny) / (q + tiny))
    return heads + (1 - p) * np.log((1 - p + tiny) / (1 - q + tiny))


def kl_index(mean: Reals, count: Reals, t: int, c: float = 0.0) -> Array:
    """The largest q with N · KL(mean, q) ≤ ln t + c ln ln t.

    KL is nearly a straight line in ln(1 − q), so Newton's method there needs only a few steps.
    """
    threshold = np.log(t) + c * np.log(max(np.log(t), 1.0))
    p, budget = np.minimum(mean, 1 - 1e-9), threshold / count
    q, step = p, -(np.sqrt(2 * budget * p * (1 - p)) + budget) / (1 - p)  # a first guess
    for _ in range(2):
        q = np.minimum(1 - (1 - q) * np.exp(step), 1 - 1e-12)
        step = (bernoulli_kl(p, q) - budget) * q / (q - p)
    return 1 - (1 - q) * np.exp(step)


@dataclass(unsafe_hash=True)
class KLUCB(Learner):
    """Pull the arm with the largest q such that count · KL(mean, q) ≤ ln t + c ln ln t.

    That interval is narrow near 0 and 1, where a coin's variance is small.

    Parameters
    ----------
    c : float
        From 0 to 100. Garivier and Cappé's proof takes 3, and they advise 0 in practice. In the
        first two rounds, where ln ln t would be negative, it counts as 0.

    Examples
    --------
    >>> bt.trace(bt.KLUCB(), bt.Bernoulli([1, 0]), T=100).pulls
    array([99,  1])
    """

    c: float = 0
    name = "KL-UCB"
    needs_bounded = True

    def reset(self, K: int, runs: int) -> None:
        self.total_reward = np.zeros((K, runs))
        self.count = np.zeros((K, runs))

    def choose(self, t: int, u: Array) -> Choice:
        upper_bound = kl_index(self.total_reward / self.count, self.count, t, self.c)
        return argmax(untried_first(upper_bound, self.count), u)

    def learn(self, arm: Arm, reward: Array) -> None:
        self.total_reward[arm] += reward
        self.count[arm] += 1

    def __post_init__(self) -> None:
        keep(self, "c", number("c", self.c, high=100))

    def __repr__(self) -> str:
        return f"KLUCB(c={self.c})" if self.c else "KLUCB()"
