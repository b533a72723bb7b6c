"""Visitors of several kinds, and rules that give each kind an arm."""

from functools import lru_cache
from itertools import product

import numpy as np

from ... import EXP4, Bernoulli
from ..._support.arrays import Array

VISITORS, OFFERS = ["student", "parent", "tourist"], ["A", "B"]
MEANS = np.array([[0.8, 0.2], [0.3, 0.8], [0.7, 0.3]])  # visitors × offers
RULES = np.array([*product(range(2), repeat=3)])  # rules × visitors: the arm for each
KINDS, BEST, OTHER = 12, 0.8, 0.2  # of the larger shop


def advice_of(rules: Array, contexts: Array) -> Array:
    """Rounds × experts × arms: each rule puts all its probability on one arm."""
    return np.eye(2)[rules[:, contexts].T]


@lru_cache(maxsize=4)
def small_shop(T: int, eta: float, seed: int) -> tuple[Array, EXP4, Bernoulli]:
    contexts = np.random.default_rng(seed).integers(len(VISITORS), size=T)
    return contexts, EXP4(advice_of(RULES, contexts), eta), Bernoulli(MEANS[contexts])


@lru_cache(maxsize=8)
def large_shop(T: int, N: int, has_best: bool) -> tuple[EXP4, Bernoulli, Array]:
    """EXP4 on N different rules, the arms, and the dynamic regret of the best of those rules."""
    rng, best = np.random.default_rng(0), np.arange(KINDS) % 2
    # Each number's bits say on which kinds of visitor a rule is wrong. The best rule is 0.
    numbers = np.append(np.zeros(int(has_best), int), 1 + rng.permutation(2**KINDS - 1))[:N]
    rules = best ^ (numbers[:, None] >> np.arange(KINDS) & 1)
    contexts = rng.integers(KINDS, size=T)
    arms = Bernoulli(np.where(np.eye(2)[best[contexts]], BEST, OTHER))
    regrets = (BEST - OTHER) * (rules != best)[:, contexts].cumsum(axis=1)
    return EXP4(advice_of(rules, contexts)), arms, regrets[regrets[:, -1].argmin()]
