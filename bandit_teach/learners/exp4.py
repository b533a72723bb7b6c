"""EXP4: exponential weights over experts, who advise on the arms."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import fits_in_memory
from ..primitives import Arm, Choice, exp, sample, total
from .context import check_arms, read_advice
from .hedge import avoid_underflow, check_rate
from .protocol import Learner


def exp4_rate(T: int, K: int, N: int) -> float:
    return math.sqrt(2 * math.log(N) / (T * K))


@dataclass(eq=False)
class EXP4(Learner):
    """Mix the experts' advice by their weights, draw an arm, and charge each expert its share.

    Against the best of N experts, the expected regret is at most ln N / η + ηTK / 2 (Auer and
    others). `simulate` still reports regret against the best arm, or each round's best mean.

    Parameters
    ----------
    advice : rounds × experts × arms
        Each expert's probabilities for the arms, in each round: at most 50,000,000 numbers.
    eta : float, optional
        The learning rate η ≥ 0. By default it is the theorem's √(2 ln N / (TK)).

    Examples
    --------
    >>> means = np.array([[1, 0], [0, 1]] * 500)  # the best arm alternates
    >>> advice = np.stack([means, 1 - means], axis=1)  # expert 1 knows that, and expert 2 is wrong
    >>> print(bt.trace(bt.EXP4(advice), bt.Bernoulli(means)).pseudo_regret < 53)
    True
    """

    advice: Any
    eta: Any = None
    name = "EXP4"

    def reset(self, K: int, T: int | None, runs: int) -> None:
        rounds, N, arms = self.advice.shape
        check_arms("advice", arms, K)
        fits_in_memory(f"Weighing {N:,} experts in {runs:,} runs", N * K * runs)
        if self.eta is None:
            self.eta = exp4_rate(T or rounds, K, N)
        self.weights = np.ones((N, runs))
        self.estimated_loss = np.zeros((N, runs))

    def choose(self, t: int, u: Array) -> Choice:
        avoid_underflow(self.weights, self.estimated_loss, self.eta)
        weighted_advice = self.advice[t - 1][:, :, None] * self.weights[:, None, :]
        return sample(total(weighted_advice), u)  # summed over the experts

    def learn(self, t: int, arm: Arm, loss: Array, probability: Array) -> None:
        estimate = self.advice[t - 1][:, arm.number] * (loss / probability)  # for each expert
        self.estimated_loss += estimate
        self.weights *= exp(-self.eta * estimate)

    @property
    def last_round(self) -> int:
        return len(self.advice)

    def __post_init__(self) -> None:
        self.advice = read_advice(self.advice)
        check_rate(self)

    def __repr__(self) -> str:
        return f"EXP4(advice of shape {self.advice.shape}, eta={self.eta})"
