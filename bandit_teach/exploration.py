"""Pure exploration: spend pulls, then name the best arm."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from ._support.arrays import Array, generators
from ._support.checks import MAX_ROUNDS, InputError, fits_in_memory, number, show, whole
from .distributions import Distributions
from .environments import Gaussian, Stochastic, check_bounded, fixed
from .learners import Learner
from .simulation import Game, checked_game


@dataclass(frozen=True, eq=False)
class Exploration:
    """What `explore` returns. The first axis of every array is the run.

    Attributes
    ----------
    named : array of int, shape (runs,)
        The arm named, from 0.
    pulls : array of int, shape (runs, K)
    simple_regret, pseudo_regret : arrays, shape (runs,)
        The gap of the arm named, and this run's Σ NₖΔₖ.
    undecided : array of bool, shape (runs,)
        Successive elimination reached T with several arms live. δ promises nothing then.

    Examples
    --------
    >>> result = explore(RoundRobin(), bt.Bernoulli([0, 1]), T=10)
    >>> result.simple_regret.tolist(), result.pseudo_regret.tolist()
    ([0.0], [5.0])
    """

    environment: Stochastic
    named: Array = field(repr=False)
    pulls: Array = field(repr=False)
    undecided: Array = field(repr=False)

    @property
    def simple_regret(self) -> Array:
        """The gap of the arm named. It is above 0 exactly when the answer is wrong."""
        return self.environment.gaps[self.named]

    @property
    def pseudo_regret(self) -> Array:
        """Σ NₖΔₖ: what the pulls cost on the way."""
        return self.pulls @ self.environment.gaps


@dataclass(frozen=True)
class Method:
    name: ClassVar[str]

    def least_budget(self, K: int) -> int:
        return K

    def explore(self, arms: Stochastic, T: int, runs: int, seed: int) -> Exploration:
        raise NotImplementedError


# ---- A fixed budget


class Phased(Method):
    """In each phase, pull the live arms equally often and keep those with the best means."""

    def schedule(self, T: int, K: int) -> list[tuple[int, int]]:
        """For each phase: the new pulls of each live arm, and how many arms it keeps."""
        raise NotImplementedError

    def phases(
        self, arms: Stochastic, T: int, runs: int, seed: int
    ) -> Iterator[tuple[Array, Array, Array]]:
        """Yield the summed rewards, the pulls and the arms kept. The arrays are reused."""
        reward_rng, tie_rng, *_ = generators(seed)
        sums, pulls = np.zeros((runs, arms.K)), np.zeros((runs, arms.K), int)
        run, live = np.arange(runs)[:, None], np.tile(np.arange(arms.K), (runs, 1))
        for each, keep in self.schedule(T, arms.K):
            sums[run, live] += _summed_rewards(arms, live, each, reward_rng)
            pulls[run, live] += each
            # Live arms have equal pulls, so their sums rank them as their means do.
            live = live[run, _best_first(sums[run, live], tie_rng)[:, :keep]]
            yield sums, pulls, live

    def explore(self, arms: Stochastic, T: int, runs: int, seed: int) -> Exploration:
        pulls, live = np.zeros((2, runs, arms.K), int)  # a lone arm needs no phase
        for phase in self.phases(arms, T, runs, seed):
            _, pulls, live = phase
        return Exploration(arms, live[:, 0], pulls, np.zeros(runs, bool))


class RoundRobin(Phased):
    """Pull every arm ⌊T/K⌋ times, and name the best mean. It needs T ≥ K.

    Examples
    --------
    >>> RoundRobin().schedule(T=100, K=4)  # each phase's pulls of a live arm, and arms kept
    [(25, 1)]
    """

    name = "round robin"

    def schedule(self, T: int, K: int) -> list[tuple[int, int]]:
        return [(T // K, 1)]


class SuccessiveRejects(Phased):
    """Audibert, Bubeck and Munos: K − 1 phases, each of which drops the worst live arm.

    It needs T ≥ K + 1.

    Examples
    --------
    >>> SuccessiveRejects().schedule(T=100, K=4)  # each phase's pulls of a live arm, and arms kept
    [(16, 3), (5, 2), (10, 1)]
    """

    name = "successive rejects"

    def least_budget(self, K: int) -> int:
        return K + 1

    def schedule(self, T: int, K: int) -> list[tuple[int, int]]:
        # Fractions, because rounding up a float that should be whole would add a pull.
        c = Fraction(1, 2) + sum(Fraction(1, i) for i in range(2, K + 1))
        totals = [0] + [math.ceil((T - K) / (c * (K + 1 - j))) for j in range(1, K)]
        return [(totals[j] - totals[j - 1], K - j) for j in range(1, K)]


class SequentialHalving(Phased):
    """Karnin, Koren and Somekh: ⌈log₂ K⌉ phases with equal budgets, each keeping the better half.

    An arm is judged by all its pulls so far, where the paper uses each phase's alone.
    It needs T ≥ K⌈log₂ K⌉.

    Examples
    --------
    >>> SequentialHalving().schedule(T=100, K=4)  # each phase's pulls of a live arm, and arms kept
    [(12, 2), (25, 1)]
    """

    name = "sequential halving"

    def least_budget(self, K: int) -> int:
        return K * math.ceil(math.log2(K))

    def schedule(self, T: int, K: int) -> list[tuple[int, int]]:
        phases = math.ceil(math.log2(K))
        live = [math.ceil(K / 2**j) for j in range(phases + 1)]
        return [(T // (phases * live[j]), live[j + 1]) for j in range(phases)]


# ---- A fixed confidence


@dataclass(frozen=True)
class SuccessiveElimination(Method):
    """Pull every live arm, and drop those that trail too far. Stop at one arm, or at the budget.

    After n pulls each, too far is 2√(ln(4Kn²/δ)/(2n)). Rewards must lie in [0, 1].

    Parameters
    ----------
    delta : float
        δ. With probability at least 1 − δ, a best arm is never dropped.

    Examples
    --------
    >>> explore(SuccessiveElimination(delta=0.05), bt.Bernoulli([0, 1]), T=1000).pulls.tolist()
    [[23, 23]]
    """

    delta: float = 0.05
    name = "successive elimination"

    def __post_init__(self) -> None:
        object.__setattr__(self, "delta", number("delta", self.delta, low=1e-100, high=1))

    def margin(self, n: Array, K: int) -> Array:
        """How far a mean may trail the best after n pulls each."""
        return 2 * np.sqrt(np.log(4.0 * K * n * n / self.delta) / (2 * n))

    def explore(self, arms: Stochastic, T: int, runs: int, seed: int) -> Exploration:
        check_bounded(arms, self.name, "a method such as SuccessiveRejects")
        reward_rng, tie_rng, *_ = generators(seed)
        sums, pulls = np.zeros((runs, arms.K)), np.zeros((runs, arms.K), int)
        live, leap = np.ones((runs, arms.K), bool), np.ones(runs, int)
        while True:
            rivals = live.sum(axis=1)
            more = np.minimum(leap, (T - pulls.sum(axis=1)) // rivals) * (rivals > 1)
            if not more.any():
                break
            new = more[:, None] * live
            sums += _summed_rewards(arms, np.arange(arms.K), new, reward_rng)
            pulls += new
            n = pulls.max(axis=1, keepdims=True)
            behind = (sums * live).max(axis=1, keepdims=True) - sums
            room = n * self.margin(n, arms.K) - behind
            live &= room >= 0
            # A pull adds at most 1 to `behind`, and n × margin only grows. So no arm can drop
            # until the smallest room is used up, and we may draw that many pulls at once.
            leap = np.where(live, room, np.inf).min(axis=1).astype(int) + 1
        named = _best_first(np.where(live, sums, -1), tie_rng)[:, 0]
        return Exploration(arms, named, pulls, rivals > 1)


# ---- Running them


def explore(
    method: Any, environment: Stochastic, T: int, runs: int = 1, seed: int = 0
) -> Exploration:
    """Spend at most T pulls in each run, then name the arm that looks best.

    The result is an `Exploration`.

    Parameters
    ----------
    method : method or learner
        `RoundRobin()`, `SuccessiveRejects()`, `SequentialHalving()` or `SuccessiveElimination()`;
        or any learner that `simulate` takes. A learner names its best sample mean or, if it plays
        weights, its best summed estimate. Ties are broken at random.
    environment : Bernoulli, Gaussian or Distributions
    T : int
        The budget. Rounding may leave some of it unspent.
    runs, seed : int

    Examples
    --------
    >>> result = explore(SequentialHalving(), bt.Bernoulli([0, 0, 1, 0]), T=100)
    >>> result.named.tolist(), int(result.pulls.sum())
    ([2], 98)
    """
    if isinstance(method, type) and issubclass(method, Method):
        raise InputError(f"Call the method to make one: {method.__name__}(), with brackets.")
    if not isinstance(environment, Stochastic):
        raise InputError(
            f"The arms must be Bernoulli, Gaussian or Distributions, not {show(environment)}."
        )
    T, runs, seed = whole("T", T, 1, MAX_ROUNDS), whole("runs", runs), whole("seed", seed, 0)
    K = fixed(environment, "Naming the best arm").K
    fits_in_memory(f"Exploring {K:,} arms in {runs:,} runs", 8 * runs * K)
    if not isinstance(method, Method):
        method, _, _ = checked_game(method, environment, T, seed)
    least = method.least_budget(K) if isinstance(method, Method) else K
    if least > T:
        raise InputError(
            f"A budget of {T:,} is too small: on {K:,} arms, {method.name} needs T ≥ {least:,}."
        )
    if isinstance(method, Method):
        return method.explore(environment, T, runs, seed)
    return learner_answers(method, environment, [T], runs, seed)[0]


def identify(method: Any, environment: Stochastic, T: int, runs: int = 1, seed: int = 0) -> Array:
    """Best-arm identification: the arm that a method or a learner names after at most T pulls.

    It gives an arm for each run, from 0. The parameters are those of `explore`, which also gives
    the pulls and the scores.

    Examples
    --------
    >>> identify(SuccessiveRejects(), bt.Bernoulli([0.1, 0.9, 0.2]), T=300, runs=4).tolist()
    [1, 1, 1, 1]
    """
    return explore(method, environment, T, runs, seed).named


def learner_answers(
    learner: Learner, arms: Stochastic, budgets: Sequence[int], runs: int, seed: int
) -> list[Exploration]:
    """What a learner would name if it were stopped at each of these rising budgets."""
    game, answers = Game(learner, [arms], budgets[-1], runs, seed, keep_sums=True), []
    for budget in budgets:
        plays_weights = game.play(np.array([budget])).are_weights[0]
        pulls, sums = game.pulls(), game.sums() * (-1 if learner.learns_from == "losses" else 1)
        means = np.where(pulls > 0, sums / np.maximum(pulls, 1), -np.inf)
        named = _best_first(sums if plays_weights else means, np.random.default_rng(seed))[:, 0]
        answers.append(Exploration(arms, named, pulls, np.zeros(runs, bool)))
    return answers


def wilson_interval(errors: Any, runs: int) -> tuple[Any, Any]:
    """A 95% interval for an error rate. Unlike ± two standard errors, it holds up at no errors."""
    z = 1.96
    centre = errors + z**2 / 2
    half = z * np.sqrt(errors * (runs - errors) / runs + z**2 / 4)
    return np.maximum(0, centre - half) / (runs + z**2), (centre + half) / (runs + z**2)


def _summed_rewards(
    arms: Stochastic, which: Array, n: Array | int, rng: np.random.Generator
) -> Array:
    """The sum of n rewards of each arm. Where its law is known, that takes only one draw."""
    if isinstance(arms, Gaussian):
        sigmas = np.broadcast_to(arms.sigma, arms.K)[which]
        return rng.normal(n * arms.means[which], np.sqrt(n) * sigmas)
    if not isinstance(arms, Distributions):
        return rng.binomial(n, arms.means[which])
    which, counts = np.broadcast_arrays(which, n)
    sums = np.zeros(which.shape)
    for k in range(arms.K):
        left = np.where(which == k, counts, 0)
        while (wanted := left > 0).any():
            size = int(wanted.sum())
            length = min(left.max(), 2**20 // size + 1)
            is_needed = np.arange(length)[:, None] < left[wanted]
            sums[wanted] += (arms.draw(k, (length, size), rng) * is_needed).sum(axis=0)
            left = left - length
    return sums


def _best_first(scores: Array, rng: np.random.Generator) -> Array:
    """Each row's positions from the highest score down, with ties in random order."""
    return np.lexsort((rng.random(scores.shape), -scores))
