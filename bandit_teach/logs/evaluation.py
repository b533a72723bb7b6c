"""Off-policy evaluation: estimate a fixed policy's mean reward by importance weighting."""

import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import InputError, number, show
from .._support.labels import arm_name
from .log import Log, check_log

# The standard errors by which weights may miss a mean of 1. The first is for each of many arms.
MOST_ABOVE, MOST_BELOW = 5, 4


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` returns.

    Attributes
    ----------
    estimate : float
        The inverse propensity estimate of the policy's mean reward: the mean of w · reward.
    standard_error : float
        The standard error of `estimate`. It is never 0, and it is infinite for a log of one row.
    self_normalised : float
        Σ w · reward / Σ w. It is slightly biased, and usually has a smaller variance.
    effective_rows : float
        (Σ w)² / Σ w²: the effective sample size.
    weights : array of n
        Each row's w: the policy's probability of that arm, over the logged one.
    warning : str
        Says so if the weights look too small, but rest on too few rows to prove it. Else empty.
    """

    estimate: float
    standard_error: float
    self_normalised: float
    effective_rows: float
    weights: Array = field(repr=False)
    warning: str = field(default="", repr=False)


def evaluate(policy: Any, log: Log) -> Evaluation:
    """Estimate what a fixed policy would have earned in each round, by importance weighting.

    Parameters
    ----------
    policy : dict or Series
        The probability of each arm, by name. They sum to 1, and an arm left out has 0.
    log : Log
        The estimate is unbiased if, in every row, each arm of the policy could have been drawn.
        Right probabilities give weights with mean 1. A log that contradicts this is refused, and
        so is one whose rows contradict a fixed split.

    Examples
    --------
    >>> log = Log(["A", "B", "B", "A"], [1, 0, 1, 0], [0.8, 0.2, 0.5, 0.5])
    >>> result = evaluate({"B": 1}, log)
    >>> result.weights
    array([0., 5., 2., 0.])
    >>> result.estimate, round(result.self_normalised, 3), round(result.effective_rows, 2)
    (0.5, 0.286, 1.69)
    """
    check_log(log)
    pi = _probabilities(policy, log)
    check_weights(log, pi)
    result = estimate(log, pi)
    if result.warning:
        warnings.warn(result.warning, stacklevel=2)
    return result


def estimate(log: Log, pi: Array) -> Evaluation:
    """The estimate for the policy with the K probabilities `pi`, without `check_weights`."""
    w = pi[log.arms] / log.probabilities
    n, total, squares = len(log), w.sum(), (w**2).sum()
    terms, effective_rows = w * log.rewards, float(total**2 / squares)
    warning = (
        f"Do not trust this estimate: its weights have mean {total / n:.3g}, where right "
        "probabilities give 1. Too few rows show the policy's arms."
    )
    return Evaluation(
        estimate=float(terms.mean()),
        standard_error=_standard_error(log, pi, w, effective_rows),
        self_normalised=float(terms.sum() / total),
        effective_rows=effective_rows,
        weights=w,
        warning=warning * bool(excess(n, total, squares) < -MOST_BELOW),
    )


def _standard_error(log: Log, pi: Array, w: Array, effective_rows: float) -> float:
    """Equal rewards do not prove a variance of 0. They get the error that one other would give."""
    if len(log) == 1:
        return math.inf
    span = float(np.ptp(log.rewards)) or 1.0
    if log.assumes_fixed_split:  # the estimate is Σ π(k) · mean(k), and the means are independent
        squares = np.bincount(log.arms, (log.rewards - log.means[log.arms]) ** 2)
        errors = np.sqrt(squares / np.maximum(log.counts - 1, 1) / log.counts)
        errors = np.where(errors > 1e-12 * abs(log.means), errors, span / log.counts)
        return float(np.linalg.norm(pi * errors))
    error = float(np.std(w * log.rewards, ddof=1)) / math.sqrt(len(log))
    return error if np.ptp(log.rewards[w > 0]) else max(error, span / effective_rows)


def check_weights(log: Log, pi: Array) -> None:
    """Right probabilities give every policy weights with mean 1. Refuse a log that does not."""
    if log.assumes_fixed_split:  # the shares give a mean of exactly 1
        return
    advice = (
        "Each row needs the probability of the arm that it shows. For a fixed split, you can leave "
        "the probabilities out."
    )
    if log.K > 1 and log.probabilities.min() == 1:
        raise InputError(f"Every probability is 1, so no other arm ever had a chance. {advice}")
    n, (sums, squares, missing) = len(log), weight_sums(log)
    of_arms = np.where(pi > 0, excess(n, sums, squares, missing), np.nan)
    if np.nanmax(of_arms) > MOST_ABOVE:
        k, cause = np.nanargmax(of_arms), "Its probabilities are too small"
    elif excess(n, pi @ sums, pi**2 @ squares, pi**2 @ missing) < -MOST_BELOW:
        k = np.nanargmin(of_arms)
        cause = "Its name or its probabilities are wrong, or in many rows it had almost no chance"
    else:
        return
    raise InputError(
        f"The probabilities contradict the log. {show(log.names[k])} is in {log.counts[k]:,} of "
        f"the {n:,} rows, and its weights have mean {sums[k] / n:.3g}, where right probabilities "
        f"give 1. {cause}. {advice}"
    )


def weight_sums(log: Log) -> tuple[Array, Array, Array]:
    """For each of the K policies "always this arm": Σ w, Σ w², and Σ w² of the missing rows.

    Those are the rows that would bring Σ w up to n, if each had the arm's average weight.
    """
    w = 1 / log.probabilities
    sums = np.bincount(log.arms, w)
    return sums, np.bincount(log.arms, w**2), np.maximum(len(log) - sums, 0) * sums / log.counts


def excess(n: int, total: Array, squares: Array, missing: Array | float = 0) -> Array:
    """By how many standard errors Σ w exceeds n.

    A rare heavy row raises the error as much as the sum, and so it passes. The variance,
    Σ (w − 1)², counts as at least n, so that a short log's rounded probabilities pass too.
    """
    return (total - n) / np.sqrt(np.maximum(squares - 2 * total + n, n) + missing)


def _probabilities(policy: Any, log: Log) -> Array:
    """The policy's probability of each arm, in the order of the log's names."""
    if not hasattr(policy, "items"):
        raise InputError(
            f"A policy gives each arm's probability, as in {{{log.names[0]!r}: 1}}, not "
            f"{show(policy)}. For a learner, use replay(learner, log)."
        )
    place, pi = {name: k for k, name in enumerate(log.names)}, np.zeros(log.K)
    for arm, p in policy.items():
        name = arm_name(arm)
        if p := number(f"The policy's probability of {show(name)}", p, 0, 1):
            if name not in place:
                raise InputError(
                    f"The policy uses {show(name)}, which the log never shows, so it cannot be "
                    f"evaluated. The log's arms are {show(list(log.names))}."
                )
            pi[place[name]] += p
    if abs(pi.sum() - 1) > 1e-6:
        raise InputError(f"The policy's probabilities must sum to 1, not {pi.sum():.7g}.")
    return pi
