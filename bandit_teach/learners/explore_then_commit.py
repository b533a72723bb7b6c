"""Explore then commit: an A/B test, and then its winner for good."""

from dataclasses import dataclass

import numpy as np

from .._support.arrays import Array
from .._support.checks import whole
from ..primitives import Arm, Choice, argmax
from .protocol import Learner, keep


@dataclass(unsafe_hash=True)
class ExploreThenCommit(Learner):
    """Pull every arm m times, then keep to the one with the best mean.

    When rewards are late, it commits on those that have arrived, and an arm with none has mean 0.

    Parameters
    ----------
    m : int
        The pulls of each arm, at least 1.

    Examples
    --------
    >>> bt.trace(bt.ExploreThenCommit(m=3), bt.Bernoulli([0, 1]), T=20).pulls
    array([ 3, 17])
    """

    m: int
    name = "explore-then-commit"

    def reset(self, K: int, runs: int) -> None:
        self.total_reward = np.zeros((K, runs))
        self.count = np.zeros((K, runs))
        self.pulls = np.zeros((K, runs))  # these run ahead of the counts when rewards are late
        self.exploring_rounds = float(self.m * K)

    def choose(self, t: int, u: Array) -> Choice:
        self.pulls = np.maximum(self.pulls, self.count)
        if t <= self.exploring_rounds:
            index = -self.pulls
        elif t == self.exploring_rounds + 1:
            index = self.total_reward / np.maximum(self.count, 1)
        else:
            index = self.pulls.copy()  # the arm that it committed to has the most pulls
        choice = argmax(index, u)
        self.pulls[Arm(choice.arm)] += 1
        return choice

    def learn(self, arm: Arm, reward: Array) -> None:
        self.total_reward[arm] += reward
        self.count[arm] += 1

    def __post_init__(self) -> None:
        keep(self, "m", whole("m", self.m))
