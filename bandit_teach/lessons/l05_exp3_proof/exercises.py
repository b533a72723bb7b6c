"""Lesson 5: EXP3's proof."""

from typing import Any

import numpy as np

from ... import importance_weighted
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import at_least, beside, read_weights, with_arrays, wrong_bases
from ..common.exp3_proof import terms


def mix_loss(weights: Array, estimates: Array, eta: float) -> float:
    return -np.log(weights @ np.exp(-eta * estimates)) / eta


def _breaks_link_six(answer: Any) -> tuple[bool, str]:
    weights = read_weights(answer, 3)
    estimates = np.array([importance_weighted(weights, [1, 1, 1], arm) for arm in range(3)])
    overhead = terms(weights, estimates, eta=1).overhead
    probability = weights[overhead > 3 + 1e-9].sum()
    return at_least(probability, 0.6), (
        f"The overhead exceeds 3 with probability {beside(probability, 0.6, 2)}; the goal is 0.6 "
        f"or more. Its mean is {weights @ overhead:.2f}."
    )


def unequal_weights() -> list[float]:
    return [0.32, 0.32, 0.36]


EXERCISES: dict[str, Exercise] = {
    "mix_loss": Function(
        solution=mix_loss,
        cases=with_arrays(
            ([0.5, 0.5], [2.0, 0.0], 0.5),
            ([0.1, 0.9], [0.0, 1.0], 2.0),
            ([0.1, 0.2, 0.3, 0.4], [0, 0, 8 / 3, 0], 0.1),
        ),
        mistakes={
            "The minus sign in front is missing.": lambda w, x, eta: -mix_loss(w, x, eta),
            "Check the sign of η: it is negative inside the exponential and in front.": (
                lambda w, x, eta: mix_loss(w, x, -eta)
            ),
            "Divide by η, to come back to the scale of the losses.": (
                lambda w, x, eta: eta * mix_loss(w, x, eta)
            ),
            "The weights are missing from the sum.": lambda w, x, eta: mix_loss(w**0, x, eta),
            "That is the dot loss: your logarithm undoes each exponential. Sum first.": (
                lambda w, x, eta: w @ x
            ),
            **wrong_bases(lambda log: lambda w, x, eta: -log(w @ np.exp(-eta * x)) / eta),
        },
        hints=[
            "Compute the sum first, and then its logarithm.",
            "The sum is weights @ np.exp(-eta * estimates).",
        ],
        why="It is an average taken on the exponential scale, and never exceeds the dot loss.",
    ),
    "expected_overhead": Number(
        solution=0.6**2 + 0.7**2 + 0.8**2 + 0.9**2,
        mistakes={
            "That is the bound K. The exact value is smaller, since the losses are below 1.": 4,
            "That adds the four possible overheads. Weigh each by its probability.": (
                0.36 / 0.1 + 0.49 / 0.2 + 0.64 / 0.3 + 0.81 / 0.4
            ),
            "That is Σ wₖℓₖ², with the true losses. The overhead squares the estimates.": 0.65,
            "The losses must be squared.": 3.0,
        },
        hints=["If arm i is drawn, the overhead is wᵢ(ℓᵢ/wᵢ)².", "That has probability wᵢ."],
        why="Σ wᵢ · wᵢ(ℓᵢ/wᵢ)² = Σ ℓᵢ². The weights cancel, whatever they are.",
    ),
    "usually_over": Construction(
        test=_breaks_link_six,
        solution=unequal_weights,
        hints=[
            "With loss 1, drawing arm i gives overhead 1/wᵢ.",
            "So you want as much probability as possible on arms with a weight below 1/3.",
        ],
        why="With two weights just below 1/3, the overhead exceeds 3 nearly two times in three. "
        "Its mean is still exactly 3. A statement about a mean says little about the typical run.",
    ),
}
