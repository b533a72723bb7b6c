"""How hard it is to tell a worse arm from one that is best: the KLₖ of Lai and Robbins's bound."""

import math
from typing import Any

import numpy as np

from ._support.arrays import Array
from ._support.checks import InputError, show
from .distributions import Distributions, family, support, variance
from .environments import Gaussian, Stochastic

_GRID = np.linspace(0, 1, 2**15 + 1)
# From the gap and the arm's variance, so that they also hold for a shifted arm.
_FAMILIES = {
    "norm": lambda gap, var: gap**2 / (2 * var),
    "expon": lambda gap, var: math.log1p(gap / var**0.5) - gap / (gap + var**0.5),
    "poisson": lambda gap, var: gap - var * math.log1p(gap / var) if var else gap,
}


def least_divergences(arms: Stochastic, worse: Array) -> Array:
    """For each of these arms, the least KL divergence to an arm of its kind with the best mean."""
    gaps, best = arms.gaps[worse], arms.means.max()
    if isinstance(arms, Distributions):
        return np.array([_least(arms.arms[k], arms.gaps[k], best, arms.names[k]) for k in worse])
    with np.errstate(divide="ignore"):  # with no noise, or a best mean of 1, it is infinite
        if isinstance(arms, Gaussian):
            return _FAMILIES["norm"](gaps, np.broadcast_to(arms.sigma, arms.K)[worse] ** 2)
        # KL from the gap, and not from the two means, keeps its digits when the gap is tiny.
        heads = (best - gaps) * np.log1p(-np.minimum(gaps / best, 1 - 1e-16))
        return heads + (1 - best + gaps) * np.log1p(gaps / (1 - best))


def _least(arm: Any, gap: float, best: float, name: str) -> float:
    if family(arm) in _FAMILIES:
        return _FAMILIES[family(arm)](gap, variance(arm))
    low, high = support(arm)
    if low < 0 or high > 1:
        raise InputError(
            "The Lai–Robbins bound is known here for rewards in [0, 1], and for normal, "
            f"exponential and Poisson arms. {show(name)} is none of these."
        )
    if best >= 1:  # no arm in [0, 1] could be better
        return math.inf
    if isinstance(arm, np.ndarray):
        return _on_unit_interval(arm, np.full(len(arm), 1 / len(arm)), gap, best)
    weights = np.diff(arm.cdf((_GRID[1:] + _GRID[:-1]) / 2), prepend=0, append=1)
    return _on_unit_interval(_GRID, weights, gap, best)


def _on_unit_interval(rewards: Array, weights: Array, gap: float, best: float) -> float:
    """The maximum of E ln(1 + λ(μ* − X)) over 0 ≤ λ ≤ 1/(1 − μ*) (Honda and Takemura)."""
    behind = weights @ rewards + gap - rewards  # μ* − X, with the exact gap in spite of the grid
    low, high = 0.0, 1 / max(1 - best, -behind.min())
    for _ in range(50):  # it is concave in λ, so bisect on its slope
        middle = (low + high) / 2
        low, high = (
            (middle, high) if weights @ (behind / (1 + middle * behind)) > 0 else (low, middle)
        )
    return float(weights @ np.log1p(low * behind))
