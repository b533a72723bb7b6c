"""Exponential weights on a set of arms that grows: as the lecture prints it, and repaired.

Arms lie on the first axis, in order of arrival, and independent runs on the last.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, number
from ..learners import exp3_rate, exponential_weights
from ..primitives import draw, exp


class GrowingRule:
    """Weights are kept as logarithms, since they soon leave the range of a float."""

    def __init__(self, eta: float, runs: int = 1) -> None:
        self.eta = number("eta", eta, high=1e6)
        self.log_weights = np.empty((0, runs))
        self._runs = np.arange(runs)

    @staticmethod
    def rate(T: int, K: int) -> float:
        """The η that goes with the rule, for T rounds and K arms in the end."""
        raise NotImplementedError

    def admit(self, count: int) -> None:
        if count:
            arrivals = np.broadcast_to(self._log_newcomer(count), (count, len(self._runs)))
            self.log_weights = np.vstack([self.log_weights, arrivals])

    def probabilities(self, allowed: Array | None = None) -> Array:
        """Arms × runs. Given a mask of the arms that are `allowed`, the others get 0."""
        if allowed is None:
            return self._from_weights(self.log_weights)
        probabilities = np.zeros(self.log_weights.shape)
        probabilities[allowed] = self._from_weights(self.log_weights[allowed])
        return probabilities

    def _from_weights(self, log_weights: Array) -> Array:
        return exponential_weights(-log_weights, 1.0)

    def update(self, arm: Array, reward: Array, probability: Array, rounds: int = 1) -> None:
        """Learn from one round, or from `rounds` like it in which `reward` is the mean reward."""
        raise NotImplementedError

    def _log_newcomer(self, count: int) -> Array:
        raise NotImplementedError


class Repaired(GrowingRule):
    """EXP3, with each newcomer at the mean of the old weights."""

    rate = staticmethod(exp3_rate)

    def update(self, arm: Array, reward: Array, probability: Array, rounds: int = 1) -> None:
        self.log_weights[arm, self._runs] -= rounds * self.eta * ((1 - reward) / probability)

    def _log_newcomer(self, count: int) -> Array:
        if not len(self.log_weights):
            return np.zeros(1)
        top = self.log_weights.max(axis=0)
        return top + np.log(exp(self.log_weights - top).mean(axis=0))


class Printed(GrowingRule):
    """Weights that grow with rewards, and a share η of uniform draws."""

    def __init__(self, eta: float, runs: int = 1) -> None:
        super().__init__(eta, runs)
        if not 0 < eta < 1:
            raise InputError(f"The printed rule needs eta above 0 and below 1, not {eta:g}.")
        self._rho = np.ones(runs)  # 1 + the reward so far

    @staticmethod
    def rate(T: int, K: int) -> float:
        return 1 / math.sqrt(T * K)

    def _from_weights(self, log_weights: Array) -> Array:
        return (1 - self.eta) * super()._from_weights(log_weights) + self.eta / len(log_weights)

    def update(self, arm: Array, reward: Array, probability: Array, rounds: int = 1) -> None:
        self._rho += rounds * reward
        self.log_weights[arm, self._runs] += rounds * self.eta * (reward / probability)

    def _log_newcomer(self, count: int) -> Array:
        old = max(1, len(self.log_weights))  # the lecture divides by 0 in the first round
        return np.log(self.eta * self._rho / ((1 - self.eta) * old * count))


RULES: dict[str, type[GrowingRule]] = {"repaired": Repaired, "printed": Printed}


class Round(NamedTuple):
    probabilities: Array  # arms so far × runs
    arm: Array
    reward: Array


class GrowingBandit(NamedTuple):
    """Bernoulli arms that arrive during the game."""

    means: Array  # T × K: each arm's probability of reward 1
    arrivals: Array  # each arm's first round, from 0; sorted, and starting with 0

    def rounds(self, rule: GrowingRule, seed: int) -> Iterator[Round]:
        """Play, and yield each round once the rule has learnt from it."""
        rng, runs = np.random.default_rng(seed), rule._runs
        for means, K in zip(self.means, self._present().sum(axis=1), strict=True):
            rule.admit(K - len(rule.log_weights))
            p, uniforms = rule.probabilities(), rng.random((2, len(runs)))
            arm, _ = draw(p, uniforms[0])
            reward = 1.0 * (uniforms[1] < means[arm])
            rule.update(arm, reward, p[arm, runs])
            yield Round(p, arm, reward)

    def play(self, rule: GrowingRule, seed: int) -> Array:
        """T × runs: the arms drawn."""
        return np.array([played.arm for played in self.rounds(rule, seed)])

    def earned(self, arms: Array) -> Array:
        """T × runs: the mean reward of each arm drawn."""
        return np.take_along_axis(self.means, arms, axis=1)

    def uniform_rewards(self) -> Array:
        """Each round's mean reward from a uniform draw among the arms that have arrived."""
        return self.means.mean(axis=1, where=self._present())

    def without_arrivals(self) -> "GrowingBandit":
        """The same arms, all there from the start. On this game the repaired rule is EXP3."""
        return GrowingBandit(self.means, 0 * self.arrivals)

    def first(self, rounds: int) -> "GrowingBandit":
        return GrowingBandit(self.means[:rounds], self.arrivals)

    def regret(self, arms: Array) -> Array:
        """Runs × T: the regret against one arm, from its arrival on: the arm with the largest."""
        present, earned = self._present(), self.earned(arms)
        # The arm is chosen on the mean over runs, as the bound on expected regret chooses it.
        k = (present * (self.means - earned.mean(axis=1, keepdims=True))).sum(0).round(8).argmax()
        return (present[:, [k]] * (self.means[:, [k]] - earned)).cumsum(axis=0).T

    def _present(self) -> Array:
        return np.arange(len(self.means))[:, None] >= self.arrivals


def late_arrival(old: Sequence[float], new: float, arrival: int, T: int) -> GrowingBandit:
    """Bernoulli arms, joined by one more after `arrival` rounds."""
    means = np.broadcast_to([*old, new], (T, len(old) + 1))
    return GrowingBandit(means, np.array([0] * len(old) + [arrival]))
