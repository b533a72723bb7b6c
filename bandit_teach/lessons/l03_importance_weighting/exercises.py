"""Lesson 3: importance weighting."""

from typing import Any

import numpy as np

from ... import importance_weighted
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import at_least, beside, read_weights, with_arrays


def summed_estimates(weights: Array, arms: Array, observed: Array) -> Array:
    totals = np.zeros(weights.shape[1])
    for w, arm, loss in zip(weights, arms, observed, strict=True):
        totals[arm] += loss / w[arm]
    return totals


def _last_only(weights: Array, arms: Array, observed: Array) -> Array:
    totals = np.zeros(weights.shape[1])
    totals[arms] += observed / weights[np.arange(len(arms)), arms]
    return totals


def _has_low_variance(answer: Any) -> tuple[bool, str]:
    weights = read_weights(answer, 3)
    losses = np.array([0.1, 0.2, 0.7])
    estimates = np.array([importance_weighted(weights, losses, arm) for arm in range(3)])
    variance = weights @ ((estimates - losses) ** 2).sum(axis=1)
    return not at_least(variance, 0.47), (
        f"The variances add up to {beside(variance, 0.47, 3)}. The goal is less than 0.47."
    )


def quiet_weights() -> Array:
    losses = np.array([0.1, 0.2, 0.7])
    return losses / losses.sum()


EXERCISES: dict[str, Exercise] = {
    "summed_estimates": Function(
        solution=summed_estimates,
        cases=with_arrays(
            ([[0.25, 0.75]], [0], [0.5]),
            ([[0.5, 0.5], [0.2, 0.8]], [1, 0], [0.4, 0.9]),
            (
                [[0.2, 0.3, 0.5], [0.1, 0.4, 0.5], [0.6, 0.1, 0.3], [0.3, 0.3, 0.4]],
                [1, 0, 1, 1],
                [0.6, 0.3, 0.8, 0.1],
            ),
        ),
        mistakes={
            "You add up the raw losses, so an arm that is rarely drawn looks better than it is. "
            "Divide each by its weight.": lambda w, a, x: summed_estimates(w**0, a, x),
            "You multiply by the weight. Divide by it, so that a rarely drawn arm's loss grows.": (
                lambda w, a, x: summed_estimates(1 / w, a, x)
            ),
            "An arm that is drawn twice counts only once. Use += in a loop; totals[arms] += … does "
            "not add up repeats.": _last_only,
            "You divide by the first round's weights throughout. Each round has its own.": (
                lambda w, a, x: summed_estimates(0 * w + w[0], a, x)
            ),
            "You give every arm an estimate in every round. An arm that was not drawn gets 0.": (
                lambda w, a, x: (x[:, None] / w).sum(axis=0)
            ),
            "Those are the estimates of each round. Add them up, to get one total per arm.": (
                lambda w, a, x: np.eye(w.shape[1])[a] * x[:, None] / w
            ),
            "That is the average. The exercise asks for the sum.": (
                lambda w, a, x: summed_estimates(w, a, x) / len(a)
            ),
        },
        hints=[
            "Start from K zeros, and go through the rounds.",
            "Round t adds observed[t] / weights[t, arms[t]] to one entry.",
        ],
        why="These sums are all that EXP3 remembers. Each one's mean is that arm's true total.",
    ),
    "estimate_variance": Number(
        solution=0.8**2 * (1 / 0.05 - 1),
        mistakes={
            "That is the mean square. Subtract the square of the mean.": 0.8**2 / 0.05,
            "That is the estimate's value when the arm is drawn.": 0.8 / 0.05,
            "The loss must be squared.": 0.8 * (1 / 0.05 - 1),
            "That is the standard deviation. Square it.": 0.8 * 19**0.5,
        },
        hints=["The estimate is 16 with probability 0.05, and 0 otherwise.", "Use E X² − (E X)²."],
        why="0.05 × 16² − 0.8² = 12.8 − 0.64.",
    ),
    "quiet_weights": Construction(
        test=_has_low_variance,
        solution=quiet_weights,
        hints=[
            "The sum is Σ ℓₖ²(1/wₖ − 1). Which arm's term grows most when its weight is small?",
            "At the minimum, ℓₖ²/wₖ² is the same for every arm.",
        ],
        why="Weights in proportion to the losses give the least variance, 0.46. A learner wants "
        "the opposite, little weight on large losses, and so its estimates are noisy.",
    ),
}
