"""From similarities to preference scores, and from those to a few candidates."""

import math
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np

from .._support.arrays import Array, floats
from .._support.checks import InputError, number, show, whole

Objective = Callable[[list[int]], float]


def preferences(similarities: Any, epsilon: float | None = None) -> Array:
    """Each query's probability in two draws by similarity, given that both fall on one side of ε.

    These n preference scores sum to 1.

    Parameters
    ----------
    similarities : array, shape (n,)
        A negative one counts as 0. If all are 0, the scores are equal.
    epsilon : float, optional
        The split. With none, the scores are the similarities' shares.

    Examples
    --------
    >>> preferences([0.4, 0.55, 0.6], epsilon=0.5).round(4).tolist()
    [0.1079, 0.4266, 0.4654]
    """
    shares, high = split(similarities, epsilon)
    pi = shares[high].sum()
    return shares * np.where(high, pi, shares[~high].sum()) / (pi**2 + (1 - pi) ** 2)


def split(similarities: Any, epsilon: float | None) -> tuple[Array, Array]:
    """Each query's share of the total similarity, and whether it is at least ε."""
    s = np.maximum(_checked(similarities), 0)
    high = s >= (0 if epsilon is None else number("epsilon", epsilon))
    s = s / s.max() if s.any() else np.ones(len(s))  # scaled first, so the sum cannot overflow
    return s / s.sum(), high


def max_utility(similarities: Any, k: int, epsilon: float | None = None) -> Array:
    """The candidates: at most k queries that maximise ln Σ p, where p is `preferences`.

    It gives their places in `similarities`, best first. Ties go to the earlier.

    Parameters
    ----------
    similarities : array, shape (n,)
        A query with no similarity is never a candidate, so there may be fewer than k, or none.
    k : int
    epsilon : float, optional
        The split of `preferences`.

    Examples
    --------
    >>> max_utility([0.2, 0.0, 0.7, 0.0], k=3).tolist()
    [2, 0]
    """
    s = _checked(similarities)
    scores, k = preferences(s, epsilon), min(whole("k", k), int(np.count_nonzero(s > 0)))
    if not k:
        return np.empty(0, int)
    # Greedy would add the largest remaining score k times, so one linear pass finds them all.
    cut = np.partition(scores, -k)[-k]
    above = np.flatnonzero(scores > cut)
    chosen = np.concatenate([above, np.flatnonzero(scores == cut)[: k - len(above)]])
    return chosen[np.argsort(-scores[chosen], kind="stable")]


def log_utility(scores: Array, chosen: list[int]) -> float:
    return math.log(scores[chosen].sum())


def coverage(scores: Array, overlap: Array, chosen: list[int]) -> float:
    """Σⱼ pⱼ max_c overlap[c, j]: each query counts by how well its nearest candidate covers it."""
    return float(overlap[chosen].max(axis=0) @ scores)


def greedy(objective: Objective, n: int, k: int) -> list[int]:
    """Add, k times, whichever of n items raises the objective most."""
    chosen: list[int] = []
    for _ in range(min(k, n)):
        rest = [item for item in range(n) if item not in chosen]
        chosen.append(max(rest, key=lambda item: round(objective([*chosen, item]), 10)))
    return chosen


def exhaustive(objective: Objective, n: int, k: int) -> list[int]:
    """Try every set of k among n items."""
    sets = map(list, combinations(range(n), min(k, n)))
    return max(sets, key=lambda chosen: round(objective(chosen), 10))


def _checked(similarities: Any) -> Array:
    s = floats(similarities)
    if s.ndim != 1 or not len(s) or not np.isfinite(s).all():
        raise InputError(
            f"similarities must be a list of one or more finite numbers, not {show(similarities)}."
        )
    return s
