"""Lesson 17's arms, and the bound for fixed share."""

import math
from functools import lru_cache

import numpy as np

from ...environments import Bernoulli

K, TURNS = 3, np.array([(0.5, 0.2, 0.1), (0.5, 0.2, 0.9)])
CHANGES = {
    "the best arm gets worse": [(0.6, 0.4, 0.2), (0.2, 0.4, 0.2)],
    "a poor arm gets better": [(0.6, 0.4, 0.2), (0.6, 0.4, 0.8)],
}
AFTER = 1000  # rounds that follow the single change


@lru_cache(maxsize=4)
def one_change(change: str, before: int) -> Bernoulli:
    return Bernoulli(np.repeat(CHANGES[change], [before, AFTER], axis=0))


@lru_cache(maxsize=16)
def taking_turns(T: int, S: int) -> Bernoulli:
    """The best arm changes S times. The times are uneven, so that no window fits them exactly."""
    change = np.arange(1, S + 1)
    times = T * (change + 0.25 * np.sin(2.4 * change)) / (S + 1)
    return Bernoulli(TURNS[np.searchsorted(times, np.arange(T), side="right") % 2])


def log_inverse_prior(T: int, K: int, S: int, share: float) -> float:
    """At least ln(1/π) of a sequence with at most S switches. It replaces EXP3's ln K."""
    if (S > 0 and share == 0) or (S < T - 1 and share == 1):
        return math.inf
    switches = S * math.log(1 / share) if S else 0
    return (S + 1) * math.log(K) + switches - (T - 1 - S) * math.log1p(-share)


def best_rate(T: int, K: int, S: int) -> float:
    """The η that makes the bound smallest, for the share S / (T − 1)."""
    return math.sqrt(2 * log_inverse_prior(T, K, S, S / (T - 1)) / (T * K))


def fixed_share_bound(T: int, K: int, S: int, eta: float, share: float) -> float:
    return log_inverse_prior(T, K, S, share) / eta + eta * T * K / 2
