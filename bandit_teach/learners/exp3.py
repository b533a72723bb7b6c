"""EXP3: Hedge on importance-weighted losses, with one arm drawn from the weights."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.arrays import Array
from ..primitives import Arm, Choice, exp, sample
from .hedge import avoid_underflow, check_rate, horizon
from .protocol import Learner


def exp3_rate(T: int, K: int) -> float:
    return math.sqrt(2 * math.log(K) / (T * K))


@dataclass(unsafe_hash=True)
class EXP3(Learner):
    """Draw an arm from the weights, and multiply its weight by exp(−η · loss / probability).

    So the weights are in proportion to exp(−η · summed estimate). Nothing uniform is mixed in.

    Parameters
    ----------
    eta : float, optional
        The learning rate η ≥ 0. By default it is the theorem's √(2 ln K / (TK)).

    Examples
    --------
    >>> table = bt.LossTable([[0.2, 0.8]] * 1000)
    >>> runs = bt.simulate(bt.EXP3(), table, runs=100)
    >>> print(runs.regret.mean() < bt.bounds.exp3(T=1000, K=2))
    True
    """

    eta: Any = None
    name = "EXP3"

    def reset(self, K: int, T: int | None, runs: int) -> None:
        if self.eta is None:
            self.eta = exp3_rate(horizon(T), K)
        self.weights = np.ones((K, runs))  # `sample` divides them by their sum
        self.estimated_loss = np.zeros((K, runs))

    def choose(self, u: Array) -> Choice:
        avoid_underflow(self.weights, self.estimated_loss, self.eta)
        return sample(self.weights, u)

    def learn(self, arm: Arm, loss: Array, probability: Array) -> None:
        estimate = loss / probability
        self.estimated_loss[arm] += estimate
        self.weights[arm] *= exp(-self.eta * estimate)

    def __post_init__(self) -> None:
        check_rate(self)
