"""Off-policy evaluation: estimate a fixed policy's mean reward by importance weighting."""

import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import number, show
from .._support.columns import arm_name
from .log import Log, check_log

_WHICH_PROBABILITY = (
    "Each row needs the probability of the arm that it shows. For a fixed split, you can leave the "
    "probabilities out."
)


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
        Why the estimate should not be trusted. It is empty if no reason was found.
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
        Right probabilities give weights with mean 1. If the log contradicts that, you get an
        error or a warning.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> log = Log(["A", "B", "B", "A"], [1, 0, 1, 0], [0.8, 0.2, 0.5, 0.5])
    >>> result = evaluate({"B": 1}, log)
    >>> result.weights
    array([0., 5., 2., 0.])
    >>> result.estimate, round(result.self_normalised, 3), round(result.effective_rows, 2)
    (0.5, 0.286, 1.69)
    """
    result = evaluate_quietly(policy, log)
    if result.warning:
        warnings.warn(result.warning, stacklevel=2)
    return result


def evaluate_quietly(policy: Any, log: Log) -> Evaluation:
    """`evaluate` for a panel, which shows the warning in its own sentence."""
    check_log(log)
    pi = _probabilities(policy, log)
    w = pi[log.arms] / log.probabilities
    _check_probabilities(log, pi > 0)
    terms, effective_rows = w * log.rewards, float(w.sum() ** 2 / (w**2).sum())
    return Evaluation(
        estimate=float(terms.mean()),
        standard_error=_standard_error(log, pi, w, effective_rows),
        self_normalised=float(terms.sum() / w.sum()),
        effective_rows=effective_rows,
        weights=w,
        warning=_warning(w),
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


def _check_probabilities(log: Log, is_used: Array) -> None:
    """The weights of "always this arm" have mean 1, so a much larger mean proves a mistake.

    A rare heavy row raises the standard error as much as the mean, and so it passes.
    """
    w, n = 1 / log.probabilities, len(log)
    sums = np.bincount(log.arms, w)
    spread = np.sqrt(np.bincount(log.arms, (w - 1) ** 2) + n - log.counts)  # other rows have w = 0
    for k in np.flatnonzero(is_used & (sums - n > np.maximum(5 * spread, 0.1 * n))):
        raise ValueError(
            f"The probabilities contradict the log. {show(log.names[k])} is in "
            f"{log.counts[k] / n:.1%} of the rows, but its weights have mean {sums[k] / n:.3g}, "
            f"where right probabilities give 1. {_WHICH_PROBABILITY}"
        )


def _warning(w: Array) -> str:
    """A mean below 1 proves no mistake: the heavy rows may be too rare to be in the log."""
    if abs(w.sum() - len(w)) <= 4 * np.linalg.norm(w - 1) or math.isclose(w.mean(), 1):
        return ""
    too_rare = ", or in many rows the policy's arms had almost no chance" * bool(w.mean() < 1)
    return (
        f"Do not trust this estimate: its weights have mean {w.mean():.3g}, where right "
        f"probabilities give 1. The probabilities are wrong{too_rare}. {_WHICH_PROBABILITY}"
    )


def _probabilities(policy: Any, log: Log) -> Array:
    """The policy's probability of each arm, in the order of the log's names."""
    if not hasattr(policy, "items"):
        raise ValueError(
            f"A policy gives each arm's probability, as in {{{log.names[0]!r}: 1}}, not "
            f"{show(policy)}. For a learner, use replay(learner, log)."
        )
    place, pi = {name: k for k, name in enumerate(log.names)}, np.zeros(log.K)
    for arm, p in policy.items():
        name = arm_name(arm)
        if p := number(f"The policy's probability of {show(name)}", p, 0, 1):
            if name not in place:
                raise ValueError(
                    f"The policy uses {show(name)}, which the log never shows, so it cannot be "
                    f"evaluated. The log's arms are {show(list(log.names))}."
                )
            pi[place[name]] += p
    if abs(pi.sum() - 1) > 1e-6:
        raise ValueError(f"The policy's probabilities must sum to 1, not {pi.sum():.7g}.")
    return pi
