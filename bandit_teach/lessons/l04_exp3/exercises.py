"""Lesson 4: EXP3."""

import math
from typing import Any

import numpy as np

from ... import EXP3, simulate
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import at_least, beside, normalised, read_losses, with_arrays, wrong_bases


def exp3_update(weights: Array, arm: int, loss: float, eta: float) -> Array:
    shrunk = weights.copy()
    shrunk[arm] *= np.exp(-eta * loss / weights[arm])
    return shrunk / shrunk.sum()


def _beats_every_arm(answer: Any) -> tuple[bool, str]:
    table = read_losses(answer, 1000, 2)
    regret = simulate(EXP3(0.2), table, runs=200).regret.mean()
    return not at_least(regret, -100), (
        f"The mean regret of 200 runs is {beside(regret, -100, 0)}. The goal is below -100."
    )


def switching_table() -> Array:
    losses = np.zeros((1000, 2))
    losses[:500, 1] = 1
    losses[500:, 0] = 1
    return losses


EXERCISES: dict[str, Exercise] = {
    "exp3_update": Function(
        solution=exp3_update,
        cases=with_arrays(
            ([0.5, 0.5], 0, 1.0, 0.1),
            ([0.2, 0.8], 1, 0.5, 1.0),
            ([0.1, 0.2, 0.3, 0.4], 2, 0.8, 0.3),
            ([0.001, 0.999], 0, 0.0, 2.0),
        ),
        mistakes={
            "In your update a loss raises the arm's weight. Check the sign of η.": (
                lambda w, arm, x, eta: exp3_update(w, arm, x, -eta)
            ),
            "You use the loss itself. Divide it by the weight of the arm that was drawn.": (
                lambda w, arm, x, eta: exp3_update(w, arm, x * w[arm], eta)
            ),
            "Your weights do not sum to 1. Divide them by their sum at the end.": (
                lambda w, arm, x, eta: w * np.exp(-eta * x / w * (np.arange(len(w)) == arm))
            ),
            "You shrink every arm. Only the arm that was drawn has an estimate above 0.": (
                lambda w, arm, x, eta: normalised(w * np.exp(-eta * x / w))
            ),
            "You ignore the old weights. Multiply them by the exponential.": (
                lambda w, arm, x, eta: normalised(np.exp(-eta * x / w * (np.arange(len(w)) == arm)))
            ),
            "η has no effect on your update.": lambda w, arm, x, eta: exp3_update(w, arm, x, 1),
        },
        hints=[
            "It is Hedge's incremental form, with the estimate in place of the loss.",
            "Copy the weights, multiply one entry by exp(−η · loss / its weight), and normalise.",
        ],
        why="Every other arm's estimate is 0, and e⁰ = 1: one exponential a round is enough.",
    ),
    "exp3_tuning": Number(
        solution=math.sqrt(2 * math.log(8) / 40_000),
        mistakes={
            "The 2 is missing: the second term is TKη/2.": math.sqrt(math.log(8) / 40_000),
            **wrong_bases(lambda log: math.sqrt(2 * log(8) / 40_000)),
            "That is Hedge's rate. EXP3's estimates are noisier, so its rate must be smaller.": (
                math.sqrt(8 * math.log(8) / 5000)
            ),
            "That is the bound itself. The question asks for η.": math.sqrt(80_000 * math.log(8)),
        },
        hints=["Make the two terms of the bound equal.", "ln K / η = TKη / 2."],
        why="η = √(2 ln 8 / (5,000 × 8)).",
    ),
    "negative_regret": Construction(
        test=_beats_every_arm,
        solution=switching_table,
        hints=[
            "Both columns need a large total, and yet a learner must be able to lose little.",
            "Let each arm have loss 0 in one half of the game and loss 1 in the other.",
        ],
        why="Each arm loses 500. In the first half EXP3 pulls arm 1, and arm 2's estimated total "
        "grows only slowly. So when arm 1 starts to lose, its total soon passes arm 2's, and EXP3 "
        "switches. The theorem is only an upper bound.",
    ),
}
