"""The quantities in UCB's proof: the lemma's cases, and the probabilities that it bounds."""

import math

import numpy as np

from ..._support.arrays import Array
from ...environments import Stochastic
from ...learners import UCB, half_width
from ...simulation import Run


def enough_pulls(t: Array | float, gap: Array | float, alpha: float) -> Array:
    """The count at which an interval in round t is no wider than the gap."""
    return 8 * alpha * np.log(t) / gap**2


def threshold(T: int, gap: float, alpha: float) -> int:
    """u: after this many pulls, case (c) can never hold again."""
    return max(1, math.ceil(enough_pulls(T, gap, alpha)))


def cases(run: Run) -> tuple[Array, Array]:
    """The rounds in which a worse arm was pulled, and for each whether (a), (b), (c) held."""
    arms, learner = run.environment, run.learner
    assert isinstance(arms, Stochastic) and isinstance(learner, UCB)
    rows = np.flatnonzero(arms.gaps[run.arms] > 0)
    pulled, best = run.arms[rows], arms.means.argmax()
    counts = run.counts[rows, pulled]
    a = run.ucb[rows, best] <= arms.means[best]
    b = run.lcb[rows, pulled] > arms.means[pulled]
    c = (counts == 0) | (counts < enough_pulls(rows + 1, arms.gaps[pulled], learner.alpha))
    return rows + 1, np.array([a, b, c])


def chernoff(count: Array | float, shortfall: Array | float) -> Array:
    """Bounds the probability that `count` 1-sub-Gaussian rewards average `shortfall` too low."""
    return np.exp(-count * shortfall**2 / 2)


def gaussian_shortfall(count: int, shortfall: float) -> float:
    """The exact probability for normal rewards with σ = 1."""
    return math.erfc(shortfall * math.sqrt(count / 2)) / 2


def coin_shortfall(count: int, shortfall: float) -> float:
    """The exact probability for a fair coin."""
    most_heads = math.floor(count * (0.5 - shortfall) + 1e-9)
    return sum(math.comb(count, heads) for heads in range(most_heads + 1)) / 2**count


def ever_too_low(t: int, alpha: float) -> float:
    """P(round t's upper bound is below the mean at some count 1…t), for normal noise with σ = 1.

    We follow the density of the summed noise on a grid, and add up what crosses the limit.
    """
    spacing, reach = 0.1, 90
    step = np.exp(-((spacing * np.arange(-reach, reach + 1)) ** 2) / 2)
    step /= step.sum()
    counts = np.arange(1, t + 1)
    limits = -counts * half_width(counts, t, alpha)
    grid = spacing * np.arange(int(limits[-1] / spacing) - 2 * reach, 5 * math.sqrt(t) / spacing)
    density, crossed = 1.0 * (grid == 0), 0.0
    for limit in limits:
        density = np.convolve(density, step, "same")
        below = density * np.clip((limit - grid) / spacing + 0.5, 0, 1)  # the edge cell is shared
        density, crossed = density - below, crossed + below.sum()
    return float(crossed)
