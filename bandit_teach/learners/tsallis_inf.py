"""Tsallis-INF: one learner for both worlds."""

from dataclasses import dataclass

import numpy as np

from .._support.arrays import Array
from ..primitives import Arm, Choice, sample, smallest, total
from .protocol import Learner


def tsallis_weights(estimated_loss: Array, t: int) -> Array:
    """wₖ = 4 / (ηₜ(L̂ₖ − x))², with x set by Newton's method so that they sum to 1."""
    eta = 2 / np.sqrt(t)
    behind = estimated_loss - smallest(estimated_loss)
    x = smallest(behind) - 2 / eta  # the leader alone weighs 1 here, so x can only fall
    while True:
        weights = 4 / (eta * (behind - x)) ** 2
        excess = total(weights) - 1
        if excess.max() < 1e-10:
            return weights
        x = x - excess / (eta * total(weights * np.sqrt(weights)))


@dataclass(unsafe_hash=True)
class TsallisINF(Learner):
    """Draw from the weights 4 / (ηₜ(L̂ₖ − x))², where ηₜ = 2/√t and x makes them sum to 1.

    Zimmert and Seldin's learner has √T regret on any table, and ln T on stochastic arms.

    Examples
    --------
    >>> bt.TsallisINF().start(K=4).weights.round(6)
    array([0.25, 0.25, 0.25, 0.25])
    """

    name = "Tsallis-INF"
    splits_runs = False  # Newton's method goes on until every run has converged

    def reset(self, K: int, runs: int) -> None:
        self.estimated_loss = np.zeros((K, runs))

    def choose(self, t: int, u: Array) -> Choice:
        return sample(tsallis_weights(self.estimated_loss, t), u)

    def learn(self, arm: Arm, loss: Array, probability: Array) -> None:
        self.estimated_loss[arm] += loss / probability
