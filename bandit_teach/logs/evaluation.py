"""Off-policy evaluation: estimate a fixed policy's mean reward by importance weighting."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._support.arrays import Array
from .._support.checks import number, show
from .._support.columns import arm_name
from ..learners import estimate
from .log import Log, check_log


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` returns.

    Attributes
    ----------
    estimate : float
        The inverse propensity estimate of the policy's mean reward: the mean of w · reward.
    standard_error : float
        That of `estimate`, from the sample deviation of w · reward. It is infinite for one row.
    self_normalised : float
        Σ w · reward / Σ w. It is slightly biased, and usually steadier.
    effective_rows : float
        (Σ w)² / Σ w²: roughly how many rows of the policy's own would tell as much.
    weights : array of n
        Each row's w: the policy's probability of that arm, over the logged one.
    """

    estimate: float
    standard_error: float
    self_normalised: float
    effective_rows: float
    weights: Array = field(repr=False)


def evaluate(policy: Any, log: Log) -> Evaluation:
    """Estimate what a fixed policy would have earned in each round, by importance weighting.

    Parameters
    ----------
    policy : dict or Series
        The probability of each arm, by name. They sum to 1, and an arm left out has 0.
    log : Log
        The estimate is unbiased if, in every row, each arm of the policy could have been drawn.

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
    check_log(log)
    w, n = estimate(_chances(policy, log)[log.arms], log.probabilities), len(log)
    terms = w * log.rewards
    return Evaluation(
        estimate=float(terms.mean()),
        standard_error=float(terms.std(ddof=1)) / math.sqrt(n) if n > 1 else math.inf,
        self_normalised=float(terms.sum() / w.sum()),
        effective_rows=float(w.sum() ** 2 / (w**2).sum()),
        weights=w,
    )


def _chances(policy: Any, log: Log) -> Array:
    """The policy's probability of each arm, in the order of the log's names."""
    if not hasattr(policy, "items"):
        raise ValueError(
            f"A policy gives each arm's probability, as in {{{log.names[0]!r}: 1}}, not "
            f"{show(policy)}. For a learner, use replay(learner, log)."
        )
    place, chances = {name: k for k, name in enumerate(log.names)}, np.zeros(log.K)
    for arm, chance in policy.items():
        name = arm_name(arm)
        if chance := number(f"The policy's probability of {show(name)}", chance, 0, 1):
            if name not in place:
                raise ValueError(
                    f"The policy uses {show(name)}, which the log never shows, so nothing is known "
                    f"of it. The log's arms are {show(list(log.names))}."
                )
            chances[place[name]] += chance
    if abs(chances.sum() - 1) > 1e-6:
        raise ValueError(f"The policy's probabilities must sum to 1, not {chances.sum():.7g}.")
    return chances
