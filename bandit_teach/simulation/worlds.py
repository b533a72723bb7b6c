"""An environment in play, in many runs at once. It gives each round's means, and knows the regret.

Arrays are rounds × arms × problems. There is one problem for all the runs, or one for each.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import cycle, product
from typing import Any

import numpy as np

from .._support.arrays import Array, generators
from .._support.checks import fits_in_memory
from ..distributions import Distributions
from ..environments import Adversary, Bernoulli, LossTable


class World:
    is_coin = False
    longest_block = 2**16  # of rounds that it can give in advance
    means: Array
    totals: Array  # arms × problems: the summed losses of the whole game
    gaps: Array | float = 0.0  # arms × problems, if the means are fixed

    def __init__(self, problems: Sequence[Any], T: int, runs: int, seed: int) -> None:
        self.problems, self.T, self.runs, self.rng = problems, T, runs, generators(seed)[0]
        self.cells_per_round = max(runs, problems[0].K * len(problems))
        self.problem_of_run = np.arange(runs) % len(problems)

    def block(self, start: int, n: int) -> tuple[Array, Array]:
        """The means of the n rounds after `start`, and the costs that `gaps` does not cover."""
        return self.means[start : start + n], self.means[start : start + n]

    def noise(self, *shape: int) -> Array:
        return np.zeros(shape)

    def watch(self, t: int, arms: Array) -> None:
        """See the arms pulled in a block that began with round t, in the loop's ring."""

    def least_cost(self, rounds: Array) -> Array:
        """Rounds × problems: the cost that regret is measured from."""
        return np.zeros((len(rounds), 1))

    def judge(self, rounds: Array, arms: Array) -> tuple[Array, Array | None]:
        """For these rounds' pulls, rounds × runs: whether each was of a best arm, and its mean.

        On losses, best means over the whole game. Sums that differ only by rounding are a tie.
        """
        return (self.totals <= self.totals.min(axis=0) + 1e-9)[arms, self.problem_of_run], None


class Arms(World):
    """Stochastic arms. Their means are fixed, or given round by round."""

    def __init__(self, problems: Sequence[Any], T: int, runs: int, seed: int) -> None:
        super().__init__(problems, T, runs, seed)
        self.is_coin, self.change = isinstance(problems[0], Bernoulli), bool(problems[0].T)
        if self.change:
            self.means = _stacked([arms.means[:T] for arms in problems])
            self.best_mean = self.means.max(axis=1)
        else:
            means = _stacked([arms.means for arms in problems])
            self.means = np.broadcast_to(means, (T, *means.shape))
            self.best_mean = np.broadcast_to(means.max(axis=0), (T, len(problems)))
            self.gaps = self.best_mean[0] - means

    def block(self, start: int, n: int) -> tuple[Array, Array]:
        means = self.means[start : start + n]
        return means, self.best_mean[start : start + n, None] - means if self.change else means[:0]

    def noise(self, *shape: int) -> Array:
        if self.is_coin:
            return self.rng.random(shape)
        return self.rng.standard_normal(shape) * self.sigmas

    @cached_property
    def sigmas(self) -> Array:
        return np.array([arms.sigma for arms in self.problems])

    def judge(self, rounds: Array, arms: Array) -> tuple[Array, Array]:
        means = self.means[rounds[:, None] - 1, arms, self.problem_of_run]
        return means == self.best_mean[rounds - 1], means


class Drawn(Arms):
    """Arms whose noise differs. It draws every arm's reward, and gives those as exact means."""

    def __init__(self, problems: Sequence[Any], T: int, runs: int, seed: int) -> None:
        super().__init__(problems, T, runs, seed)
        self.cells_per_round = max(self.cells_per_round, problems[0].K * runs // 16)

    def noise(self, *shape: int) -> Array:
        return np.zeros(shape)


class UnequalGaussians(Drawn):
    def block(self, start: int, n: int) -> tuple[Array, Array]:
        means, costs = super().block(start, n)
        return means + self.rng.standard_normal((n, 1, self.runs)) * self.sigmas, costs

    @cached_property
    def sigmas(self) -> Array:
        return _stacked([np.broadcast_to(arms.sigma, arms.K) for arms in self.problems])


class AnyRewards(Drawn):
    def __init__(self, problems: Sequence[Any], T: int, runs: int, seed: int) -> None:
        super().__init__(problems, T, runs, seed)
        self.streams = self.rng.spawn(problems[0].K)
        self.ready = np.empty((0, problems[0].K, runs))

    def block(self, start: int, n: int) -> tuple[Array, Array]:
        while len(self.ready) < n:
            self.ready = np.concatenate([self.ready, self._more(start + len(self.ready))])
        rewards, self.ready = self.ready[:n], self.ready[n:]
        return rewards, self.means[:0]

    def _more(self, drawn: int) -> Array:
        """The amount depends on neither T nor the blocks, so that these change no reward."""
        K, each = len(self.streams), self.runs // len(self.problems)
        rounds = max(1, min(max(drawn, 128), 2**21 // (K * self.runs)))
        rewards = np.empty((rounds, K, len(self.problems), each))
        for (k, rng), (i, arms) in product(enumerate(self.streams), enumerate(self.problems)):
            rewards[:, k, i] = arms.draw(k, (rounds, each), rng)
        return rewards.reshape(rounds, K, self.runs)


class Table(World):
    def __init__(self, problems: Sequence[Any], T: int, runs: int, seed: int) -> None:
        super().__init__(problems, T, runs, seed)
        self.means = _stacked([table.losses[:T] for table in problems])
        self.totals = _stacked([table.totals[T - 1] for table in problems])

    def least_cost(self, rounds: Array) -> Array:
        return _stacked([table.totals[rounds - 1].min(axis=1) for table in self.problems])


class Adaptive(World):
    longest_block = 1

    def __init__(self, problems: Sequence[Any], T: int, runs: int, seed: int) -> None:
        super().__init__(problems, T, runs, seed)
        fits_in_memory("Showing the adversary every run's pulls", 2 * T * runs)
        self.history, self.least = np.zeros((runs, T), int), np.zeros((T, runs))
        self.totals, self.problem_of_run = np.zeros((problems[0].K, runs)), np.arange(runs)

    def block(self, start: int, n: int) -> tuple[Array, Array]:
        earlier = self.history[:, :start]
        earlier.setflags(write=False)
        pairs = zip(cycle(self.problems), earlier)
        losses = _stacked([adversary.answer(start + 1, arms) for adversary, arms in pairs])
        self.totals += losses
        self.least[start] = self.totals.min(axis=0)
        return losses[None], losses[None]

    def watch(self, t: int, arms: Array) -> None:
        self.history[:, t - 1] = arms[t % len(arms)]

    def least_cost(self, rounds: Array) -> Array:
        return self.least[rounds - 1]


def world_of(problems: Sequence[Any], T: int, runs: int, seed: int) -> World:
    first = problems[0]
    worlds = {Adversary: Adaptive, LossTable: Table, Distributions: AnyRewards}
    for environment, world in worlds.items():
        if isinstance(first, environment):
            return world(problems, T, runs, seed)
    are_unequal = any(isinstance(getattr(arms, "sigma", 0), np.ndarray) for arms in problems)
    return (UnequalGaussians if are_unequal else Arms)(problems, T, runs, seed)


def _stacked(arrays: list[Array]) -> Array:
    return arrays[0][..., None] if len(arrays) == 1 else np.stack(arrays, axis=-1)
