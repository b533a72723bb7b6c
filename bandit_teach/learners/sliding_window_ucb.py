"""Sliding-window UCB: UCB that forgets, for arms whose means change."""

from dataclasses import dataclass

import numpy as np

from .._support.arrays import Array
from .._support.checks import MAX_ROUNDS, fits_in_memory, number, whole
from ..primitives import Arm, Choice, argmax, store, untried_first
from .protocol import Learner, keep
from .ucb import half_width


def doubled(rows: Array) -> Array:
    return rows[np.arange(2 * len(rows)) % len(rows)]


@dataclass(unsafe_hash=True)
class SlidingWindowUCB(Learner):
    """UCB on the last τ rewards alone (Garivier and Moulines).

    The index is mean + √(2α ln min(t, τ) / count). An arm with no reward in the window has an
    infinite index. When rewards are late, the window holds the last τ that have arrived.

    Parameters
    ----------
    window : int
        τ, at least 1. If it is as long as the game, this is UCB.
    alpha : float
        α ≥ 0, as for UCB.

    Examples
    --------
    >>> arms = bt.Bernoulli([[1, 0]] * 500 + [[0, 1]] * 500)
    >>> run = bt.trace(bt.SlidingWindowUCB(window=100), arms)
    >>> print(run.pseudo_regret < 100)
    True
    """

    window: int
    alpha: float = 1.0
    name = "sliding-window UCB"

    def reset(self, K: int, T: int | None, runs: int) -> None:
        length = min(self.window, T or 1)
        fits_in_memory(f"A window of {length:,} in {runs:,} runs", 2 * length * runs)
        self.total_reward = np.zeros((K, runs))
        self.count = np.zeros((K, runs))
        self.past_arms = np.zeros((length, runs), np.int64)
        self.past_rewards = np.zeros((length, runs))
        self.seen = 0

    def choose(self, t: int, u: Array) -> Choice:
        mean = self.total_reward / self.count
        upper_bound = mean + half_width(self.count, min(t, self.window), self.alpha)
        return argmax(untried_first(upper_bound, self.count), u)

    def learn(self, arm: Arm, reward: Array) -> None:
        self.total_reward[arm] += reward
        self.count[arm] += 1
        oldest = self.seen % self.window
        if self.seen >= self.window:
            forgotten = Arm(self.past_arms[oldest])
            self.total_reward[forgotten] -= self.past_rewards[oldest]
            self.count[forgotten] -= 1
        elif self.seen == len(self.past_arms):  # a player may go on past T
            self.past_arms, self.past_rewards = doubled(self.past_arms), doubled(self.past_rewards)
        store(self.past_arms[oldest], arm.number)
        store(self.past_rewards[oldest], reward)
        self.seen += 1

    def __post_init__(self) -> None:
        self.window = whole("window", self.window, 1, MAX_ROUNDS)
        keep(self, "alpha", number("alpha", self.alpha))
