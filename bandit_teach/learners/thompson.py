"""Thompson sampling: pull each arm with the posterior probability that it is the best."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from .._support.arrays import Array
from .._support.checks import InputError, number, show
from ..primitives import Arm, Choice, argmax, beta
from .protocol import Learner, keep


@dataclass(unsafe_hash=True)
class Thompson(Learner):
    """Draw each arm's mean from Beta(a + wins, b + losses), and pull the largest draw.

    Parameters
    ----------
    prior : (a, b)
        Two positive numbers: the wins and losses imagined for each arm before any is seen. The
        default is the uniform prior.

    Examples
    --------
    >>> runs = bt.simulate(bt.Thompson(), bt.Bernoulli([0.3, 0.7]), T=500, runs=50)
    >>> print(runs.best_arm_share[-1] > 0.9)
    True
    """

    prior: tuple[float, float] = (1, 1)
    name = "Thompson"
    needs_bounded = True

    def reset(self, K: int, runs: int) -> None:
        self.wins = np.full((K, runs), float(self.prior[0]))
        self.losses = np.full((K, runs), float(self.prior[1]))

    def choose(self, u: Array, rng: Generator) -> Choice:
        return argmax(beta(rng, self.wins, self.losses), u)

    def learn(self, arm: Arm, reward: Array) -> None:
        self.wins[arm] += reward
        self.losses[arm] += 1 - reward

    def __post_init__(self) -> None:
        a, b = _pair(self.prior, "the imagined wins and losses, as in (1, 1)")
        keep(self, "prior", (_positive("The prior's wins", a), _positive("The prior's losses", b)))

    def __repr__(self) -> str:
        return "Thompson()" if self.prior == (1, 1) else f"Thompson(prior={self.prior})"


@dataclass(unsafe_hash=True)
class GaussianThompson(Learner):
    """Draw each arm's mean from its normal posterior, and pull the largest draw.

    Parameters
    ----------
    sigma : float
        The standard deviation that it assumes a reward to have.
    prior : (mean, deviation)
        The normal prior on each arm's mean.

    Examples
    --------
    >>> runs = bt.simulate(bt.GaussianThompson(), bt.Gaussian([-1, 1]), T=200, runs=50)
    >>> print(runs.best_arm_share[-1] > 0.9)
    True
    """

    sigma: float = 1.0
    prior: tuple[float, float] = (0.0, 1.0)
    name = "Gaussian Thompson"

    def reset(self, K: int, runs: int) -> None:
        centre, deviation = self.prior
        imagined = (self.sigma / deviation) ** 2  # the prior weighs as much as this many rewards
        self.total_reward = np.full((K, runs), imagined * centre)
        self.count = np.full((K, runs), imagined)

    def choose(self, u: Array, rng: Generator) -> Choice:
        mean, deviation = self.total_reward / self.count, self.sigma / np.sqrt(self.count)
        return argmax(mean + deviation * rng.standard_normal(mean.shape), u)

    def learn(self, arm: Arm, reward: Array) -> None:
        self.total_reward[arm] += reward
        self.count[arm] += 1

    def __post_init__(self) -> None:
        keep(self, "sigma", _positive("sigma", self.sigma))
        centre, deviation = _pair(self.prior, "a mean and a deviation, as in (0, 1)")
        centre = number("The prior's mean", centre, -1e50, 1e50)
        keep(self, "prior", (centre, _positive("The prior's deviation", deviation)))


def _pair(prior: Any, meaning: str) -> tuple[float, float]:
    if not isinstance(prior, tuple | list | np.ndarray) or np.shape(prior) != (2,):
        raise InputError(f"prior must be two numbers, {meaning}, not {show(prior)}.")
    return prior[0], prior[1]


def _positive(name: str, value: float) -> float:
    return number(name, value, 1e-50, 1e50)
