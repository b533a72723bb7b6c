"""What the theorems promise. A bound of infinity means that the theorem says nothing."""

import math
from typing import Any

import numpy as np

from ._support.checks import number, whole
from .environments import Bernoulli, Gaussian, fixed
from .learners import exp3_rate, hedge_rate

__all__ = ["adversarial_lower", "exp3", "hedge", "lai_robbins", "tsallis_inf", "ucb"]


def hedge(T: int, K: int, eta: float | None = None) -> float:
    """Hedge's regret on any losses is at most ln K / η + ηT / 8.

    Parameters
    ----------
    T, K : int
        The rounds and the experts.
    eta : float, optional
        By default the best, which gives √(T/2 · ln K).

    Examples
    --------
    >>> round(bt.bounds.hedge(T=1000, K=4), 2)
    26.33
    """
    T, K = whole("T", T), whole("K", K)
    eta = hedge_rate(T, K) if eta is None else number("eta", eta, high=1e100)
    return _learning_term(K, eta) + eta * T / 8


def exp3(T: int, K: int, eta: float | None = None) -> float:
    """EXP3's expected regret on a table fixed in advance is at most ln K / η + TKη / 2.

    Parameters
    ----------
    T, K : int
        The rounds and the arms.
    eta : float, optional
        By default the best, which gives √(2TK ln K).

    Examples
    --------
    >>> round(bt.bounds.exp3(T=1000, K=4), 2)
    105.31
    """
    return sum(exp3_terms(T, K, eta))


def ucb(T: int, means: Any, alpha: float, sigma: float = 1.0) -> float:
    """UCB's pseudo-regret is at most 8α ln T Σ 1/Δₖ + α/(α − 2) Σ Δₖ, over the worse arms.

    Parameters
    ----------
    T : int
    means : K numbers
    alpha, sigma : float
        UCB's α, and the noise's deviation. Unless α > 2 and σ ≤ 1, the result is infinity.

    Examples
    --------
    >>> round(bt.bounds.ucb(10_000, [0.5, 0.4, 0.3, 0.2, 0.1], alpha=2.5), 2)
    3842.64
    """
    T, alpha = whole("T", T), number("alpha", alpha)
    arms = fixed(Gaussian(means, sigma), "UCB's bound")
    if alpha <= 2 or arms.sigma > 1:
        return math.inf
    gaps = arms.gaps[arms.gaps > 0]
    return float(8 * alpha * math.log(T) * (1 / gaps).sum() + alpha / (alpha - 2) * gaps.sum())


def tsallis_inf(T: int, K: int) -> float:
    """Tsallis-INF's expected regret is at most 4√(KT) + 1 (Zimmert and Seldin).

    Parameters
    ----------
    T, K : int

    Examples
    --------
    >>> bt.bounds.tsallis_inf(T=100, K=4)
    81.0
    """
    return 4 * math.sqrt(whole("K", K) * whole("T", T)) + 1


def adversarial_lower(T: int, K: int) -> float:
    """Some table forces expected regret min(√(KT), T) / 20 on any learner (Auer et al., 2002).

    Parameters
    ----------
    T, K : int

    Examples
    --------
    >>> bt.bounds.adversarial_lower(T=100, K=4)
    1.0
    """
    T, K = whole("T", T), whole("K", K)
    return min(math.sqrt(K * T), T) / 20 if K > 1 else 0.0


def lai_robbins(T: int, means: Any) -> float:
    """ln T · Σ Δₖ / KL(μₖ, μ*) for Bernoulli arms: a lower bound only in the limit of large T.

    Parameters
    ----------
    T : int
    means : K numbers in [0, 1]
        Means that differ only by rounding, like 0.1 + 0.2 and 0.3, count as equal.

    Examples
    --------
    >>> round(bt.bounds.lai_robbins(1000, [0.5, 0.4]), 1)
    34.3
    """
    arms, log_T = fixed(Bernoulli(means), "The Lai–Robbins bound"), math.log(whole("T", T))
    best = arms.means.max()
    if best == 1:  # KL is infinite: a single failure exposes a worse arm
        return 0.0
    gaps = arms.gaps[arms.gaps > 1e-13 * best]
    # KL from the gap, and not from the two means, keeps its digits when the gap is tiny.
    heads = (best - gaps) * np.log1p(-np.minimum(gaps / best, 1 - 1e-16))
    return float(log_T * (gaps / (heads + (1 - best + gaps) * np.log1p(gaps / (1 - best)))).sum())


def exp3_terms(T: int, K: int, eta: float | None) -> tuple[float, float]:
    """The price of learning slowly, and the price of noisy estimates."""
    T, K = whole("T", T), whole("K", K)
    eta = exp3_rate(T, K) if eta is None else number("eta", eta, high=1e100)
    return _learning_term(K, eta), T * K * eta / 2


def _learning_term(K: int, eta: float) -> float:
    if K == 1:
        return 0.0
    return math.log(K) / eta if eta > 0 else math.inf
