"""What the theorems promise. A bound of infinity means that the theorem says nothing."""

import math
from typing import Any

from ._support.checks import InputError, number, show, whole
from .divergences import least_divergences
from .environments import Bernoulli, Gaussian, Stochastic, fixed
from .learners import exp3_rate, hedge_rate

__all__ = ["adversarial_lower", "exp3", "hedge", "lai_robbins", "tsallis_inf", "ucb"]


def hedge(T: int, K: int, eta: float | None = None) -> float:
    """Hedge's regret on any losses is at most ln K / η + ηT / 8.

    That is for T rounds and K experts. By default η is the best, which gives √(T/2 · ln K).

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

    That is for T rounds and K arms. By default η is the best, which gives √(2TK ln K).

    Examples
    --------
    >>> round(bt.bounds.exp3(T=1000, K=4), 2)
    105.31
    """
    return sum(exp3_terms(T, K, eta))


def ucb(T: int, means: Any, alpha: float, sigma: float | None = None) -> float:
    """UCB's pseudo-regret is at most 8α ln T Σ 1/Δₖ + c Σ Δₖ, over the worse arms.

    If α > 2 and the rewards are σ-sub-Gaussian with σ ≤ 1, then c = α/(α − 2), as in lesson 7.
    If ½ < α ≤ 2 and σ ≤ ½, as for rewards in [0, 1], then c = 2α/(2α − 1), as in lesson 14.
    Otherwise the result is infinity. Arms that are neither normal nor bounded are refused.

    Parameters
    ----------
    T : int
    means : arms, or K numbers
        Arms, such as `Bernoulli([0.5, 0.4])`, know their own σ.
    alpha : float
    sigma : float, optional
        For plain means. By default it is 1.

    Examples
    --------
    >>> round(bt.bounds.ucb(10_000, [0.5, 0.4, 0.3, 0.2, 0.1], alpha=2.5), 2)
    3842.64
    >>> round(bt.bounds.ucb(1000, bt.Bernoulli([0.9, 0.4]), alpha=1), 2)
    111.52
    """
    T, alpha = whole("T", T), number("alpha", alpha)
    if not isinstance(means, Stochastic):
        means = Gaussian(means, 1.0 if sigma is None else sigma)
    elif sigma is not None:
        raise InputError("These arms know their own σ. Leave out sigma, or pass their means.")
    if means.sub_gaussian == math.inf:
        raise InputError(f"UCB's bound needs normal or bounded rewards, unlike {show(means)}.")
    gaps, c = fixed(means, "UCB's bound").gaps, ucb_extra_pulls(alpha, means.sub_gaussian)
    gaps = gaps[gaps > 0]
    return float(8 * alpha * math.log(T) * (1 / gaps).sum() + c * gaps.sum()) if c < math.inf else c


def tsallis_inf(T: int, K: int) -> float:
    """Tsallis-INF's expected regret is at most 4√(KT) + 1 (Zimmert and Seldin).

    Examples
    --------
    >>> bt.bounds.tsallis_inf(T=100, K=4)
    81.0
    """
    return 4 * math.sqrt(whole("K", K) * whole("T", T)) + 1


def adversarial_lower(T: int, K: int) -> float:
    """Some table forces expected regret min(√(KT), T) / 20 on any learner (Auer et al., 2002).

    Examples
    --------
    >>> bt.bounds.adversarial_lower(T=100, K=4)
    1.0
    """
    T, K = whole("T", T), whole("K", K)
    return min(math.sqrt(K * T), T) / 20 if K > 1 else 0.0


def lai_robbins(T: int, means: Any) -> float:
    """ln T · Σ Δₖ / KLₖ: a lower bound on the pseudo-regret, but only in the limit of large T.

    KLₖ is the least divergence from arm k to an arm of its kind with the best mean μ*. For a
    Bernoulli arm that is KL(μₖ, μ*), and for a normal one Δₖ² / (2σ²). The other kinds are
    exponential, Poisson, and any distribution on [0, 1]. Other arms are refused.

    Parameters
    ----------
    T : int
    means : arms, or K numbers in [0, 1]
        Plain numbers are the means of Bernoulli arms. Means that differ only by rounding, like
        0.1 + 0.2 and 0.3, count as equal.

    Examples
    --------
    >>> round(bt.bounds.lai_robbins(1000, [0.5, 0.4]), 1)
    34.3
    """
    arms = means if isinstance(means, Stochastic) else Bernoulli(means)
    gaps = fixed(arms, "The Lai–Robbins bound").gaps
    (worse,) = (gaps > 1e-13 * abs(arms.means.max())).nonzero()
    return math.log(whole("T", T)) * float((gaps[worse] / least_divergences(arms, worse)).sum())


def ucb_extra_pulls(alpha: float, sigma: float) -> float:
    """The c of `ucb`: a worse arm's expected pulls beyond 8α ln T / Δ² are at most this."""
    if alpha > 2 and sigma <= 1:
        return alpha / (alpha - 2)
    return 2 * alpha / (2 * alpha - 1) if alpha > 0.5 and sigma <= 0.5 else math.inf


def exp3_terms(T: int, K: int, eta: float | None) -> tuple[float, float]:
    """The price of learning slowly, and the price of noisy estimates."""
    T, K = whole("T", T), whole("K", K)
    eta = exp3_rate(T, K) if eta is None else number("eta", eta, high=1e100)
    return _learning_term(K, eta), T * K * eta / 2


def _learning_term(K: int, eta: float) -> float:
    if K == 1:
        return 0.0
    return math.log(K) / eta if eta > 0 else math.inf
