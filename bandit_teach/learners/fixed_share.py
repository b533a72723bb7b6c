"""Fixed share: EXP3 with one more line, for a best arm that changes."""

from dataclasses import dataclass

import numpy as np

from .._support.arrays import Array
from .._support.checks import number
from ..primitives import Arm, Choice, exp, sample, total
from .hedge import avoid_underflow
from .protocol import Learner, keep


@dataclass(unsafe_hash=True)
class FixedShare(Learner):
    """After EXP3's update has given the weights v, play (1 − β) v + β / K.

    No weight falls below β / K, so an arm that becomes the best is soon trusted again. The rule is
    Herbster and Warmuth's; with bandit feedback it is Auer and others' EXP3.S, here on losses.

    Parameters
    ----------
    eta : float
        The learning rate η ≥ 0.
    share : float
        β, in [0, 1]. With 0 this is EXP3. For S changes in T rounds, the theory takes S / (T − 1).

    Examples
    --------
    >>> player = bt.FixedShare(eta=1000, share=0.1).start(K=2)
    >>> player.learn(0, loss=1)
    >>> player.weights
    array([0.05, 0.95])
    """

    eta: float
    share: float
    name = "fixed share"

    def reset(self, K: int, runs: int) -> None:
        self.weights = np.ones((K, runs))
        self.estimated_loss = np.zeros((K, runs))

    def choose(self, u: Array) -> Choice:
        return sample(self.weights, u)

    def learn(self, arm: Arm, loss: Array, probability: Array) -> None:
        estimate = loss / probability
        self.estimated_loss[arm] += estimate
        self.weights[arm] *= exp(-self.eta * estimate)
        avoid_underflow(self.weights, self.estimated_loss, self.eta)
        if self.share > 0:
            v = self.weights / total(self.weights)
            self.weights = (1 - self.share) * v + self.share / len(v)

    def __post_init__(self) -> None:
        keep(self, "eta", number("eta", self.eta, high=1e100))
        keep(self, "share", number("share", self.share, high=1))
