"""Variations on EXP3 that lesson 4 sets beside the real one."""

from dataclasses import dataclass

import numpy as np

from .._support.arrays import Array
from ..primitives import Arm, Choice, sample
from .exp3 import exp3_rate
from .hedge import exponential_weights
from .protocol import Learner


@dataclass(unsafe_hash=True)
class RewardEXP3(Learner):
    """EXP3 on estimated rewards, mixed with a share γ of the uniform distribution."""

    eta: float
    gamma: float = 0.0
    name = "EXP3 on rewards"
    needs_bounded = True

    def reset(self, K: int, runs: int) -> None:
        self.estimated_reward = np.zeros((K, runs))

    def choose(self, u: Array) -> Choice:
        weights = exponential_weights(-self.estimated_reward, self.eta)
        return sample((1 - self.gamma) * weights + self.gamma / len(weights), u)

    def learn(self, arm: Arm, reward: Array, probability: Array) -> None:
        self.estimated_reward[arm] += reward / probability


@dataclass(unsafe_hash=True)
class AnytimeEXP3(Learner):
    """EXP3 with ηₜ = √(ln K / (tK)). Its expected regret is at most 2√(tK ln K) at every t."""

    name = "EXP3 with falling η"

    def reset(self, K: int, runs: int) -> None:
        self.estimated_loss = np.zeros((K, runs))

    def choose(self, t: int, u: Array) -> Choice:
        eta = exp3_rate(2 * t, len(self.estimated_loss))
        return sample(exponential_weights(self.estimated_loss, eta), u)

    def learn(self, arm: Arm, loss: Array, probability: Array) -> None:
        self.estimated_loss[arm] += loss / probability
