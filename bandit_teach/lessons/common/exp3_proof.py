"""The quantities in EXP3's proof: on one run, and exactly in expectation on a small game."""

from typing import NamedTuple

import numpy as np

from ... import LossTable, bounds
from ..._support.arrays import Array
from ..._support.checks import InputError
from ...learners import exponential_weights

MAX_SEQUENCES = 100_000


def parabola(x: Array | float) -> Array:
    """Link 1: this lies above e⁻ˣ for x ≥ 0."""
    return 1 - x + np.square(x) / 2


class Terms(NamedTuple):
    """Link 2, one entry per round: dot ≤ mix + (η/2) · overhead."""

    dot: Array
    mix: Array
    overhead: Array


def terms(weights: Array, estimates: Array, eta: float) -> Terms:
    """Arms lie on the last axis."""
    return Terms(
        dot=(weights * estimates).sum(axis=-1),
        mix=-np.log((weights * np.exp(-eta * estimates)).sum(axis=-1)) / eta,
        overhead=(weights * estimates**2).sum(axis=-1),
    )


def soft_minimum(totals: Array, eta: float) -> Array:
    """Link 3: −(1/η) ln((1/K) Σ exp(−η L̂ₖ)), to which the mix losses telescope."""
    least = totals.min(axis=-1, keepdims=True)
    return least[..., 0] - np.log(np.exp(-eta * (totals - least)).mean(axis=-1)) / eta


class Expectations(NamedTuple):
    dot: float  # E Σₜ w·ℓ̂, which is the expected loss
    mix: float  # E Σₜ mix loss
    overhead: float  # E Σₜ Σₖ wₖ ℓ̂ₖ²
    least_total: float  # E minₖ L̂ₖ
    totals: Array  # E L̂ₖ for each arm


def expectations(table: LossTable, eta: float) -> Expectations:
    """Sum over all K^T sequences of draws, each with its probability."""
    T, K = table.T, table.K
    if T * np.log(K) > np.log(MAX_SEQUENCES):
        raise InputError(
            f"{K} arms and {T} rounds give {K}^{T} sequences of draws; "
            f"the limit is {MAX_SEQUENCES:,}."
        )
    probabilities, totals = np.ones(1), np.zeros((1, K))  # a row for each sequence so far
    summed, mean_totals = np.zeros(3), np.zeros(K)
    for losses in table.losses:
        # A weight that underflowed to 0 would lose its w · ℓ/w from the mean. The floor keeps it.
        weights = np.maximum(exponential_weights(totals.T, eta).T, 1e-100)
        estimates = np.eye(K) * (losses / weights)[:, None]  # sequence × draw × arm
        branches = probabilities[:, None] * weights
        summed += [np.sum(branches * term) for term in terms(weights[:, None], estimates, eta)]
        mean_totals += np.einsum("sd,sdk->k", branches, estimates)
        probabilities, totals = branches.ravel(), (totals[:, None] + estimates).reshape(-1, K)
    dot, mix, overhead = summed
    return Expectations(dot, mix, overhead, probabilities @ totals.min(axis=1), mean_totals)


def slack(table: LossTable, eta: float, exact: Expectations) -> tuple[float, dict[int, float]]:
    """The expected regret, and what each of links 2 to 6 adds on the way to the bound."""
    best = table.losses.sum(axis=0).min()
    learning, noise = bounds.exp3_terms(table.T, table.K, eta)
    return exact.dot - best, {
        2: exact.mix + eta / 2 * exact.overhead - exact.dot,
        3: exact.least_total + learning - exact.mix,
        4: exact.totals.min() - exact.least_total,
        5: best - exact.totals.min(),
        6: noise - eta / 2 * exact.overhead,
    }
