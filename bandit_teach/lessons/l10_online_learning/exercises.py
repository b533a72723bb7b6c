"""Lesson 10: online learning."""

from typing import Any

import numpy as np

from ... import online
from ..._support.arrays import Array
from ..._support.checks import show
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import at_least, beside, floats, with_arrays


def shrunken_means(labels: Array, penalty: float) -> Array:
    sums_before = np.cumsum(labels) - labels
    return sums_before / (np.arange(len(labels)) + penalty)


def _beats_hindsight(answer: Any) -> tuple[bool, str]:
    y = floats(answer)
    if y is None or y.squeeze().shape != (100,):
        given = show(answer) if y is None else f"something of shape {y.shape}"
        return False, f"Give a list of 100 labels, not {given}."
    if not abs(y).max() <= 1:
        return False, f"Labels must lie in [-1, 1], and {y.flat[abs(y).argmax()]:g} does not."
    run = online.gradient_descent(np.ones(100), y.squeeze(), "squared", radius=1, rate=0.25)
    paid, advice = run.losses.sum(), ""
    if not at_least(paid - run.regret, 80):
        advice = " No learner pays less than 0, so the best constant must be made to pay more."
    elif not at_least(-run.regret, 80):
        advice = " The constant's loss is large enough, but the labels change too often."
    return at_least(-run.regret, 80), (
        f"Gradient descent pays {paid:.1f} and the best constant {paid - run.regret:z.1f}: "
        f"regret {beside(run.regret, -80)}. The goal is -80.{advice}"
    )


def drifting_labels() -> Array:
    return np.repeat([1.0, -1.0], 50)


EXERCISES: dict[str, Exercise] = {
    "shrunken_means": Function(
        solution=shrunken_means,
        cases=with_arrays(
            ([1.0, 0.0], 1.0),
            ([2.0, 4.0, 0.0], 2.0),
            ([0.5, -1.0, 1.0, 3.0, -2.0], 0.25),
        ),
        mistakes={
            "You use each round's label to predict it. Round t may see only the labels before t.": (
                lambda y, penalty: y.cumsum() / (np.arange(len(y)) + 1 + penalty)
            ),
            "In round t the sum has t − 1 terms, not t.": (
                lambda y, penalty: (y.cumsum() - y) / (np.arange(len(y)) + 1 + penalty)
            ),
            "Those are the plain leader's means: the penalty has no effect.": (
                lambda y, penalty: (y.cumsum() - y) / np.maximum(1, np.arange(len(y)))
            ),
            "Both terms are squares, so the 2s from the derivative cancel: λ, not 2λ.": (
                lambda y, penalty: shrunken_means(y, 2 * penalty)
            ),
            "Both terms are squares, so the 2s from the derivative cancel: λ, not λ/2.": (
                lambda y, penalty: shrunken_means(y, penalty / 2)
            ),
            "That is the rule for the linear loss. The squared losses have curvature too.": (
                lambda y, penalty: (y.cumsum() - y) / (2 * penalty)
            ),
            "That is the prediction after the last round. Return one for each round.": (
                lambda y, penalty: y.sum() / (len(y) + penalty)
            ),
        },
        hints=[
            "Set the derivative in w to 0. In round t the sum has t − 1 terms.",
            "λw² is λ(w − 0)²: it acts like λ earlier labels, all of them 0.",
        ],
        why="The derivative is 2Σ(w − yₛ) + 2λw, which is 0 at w = Σyₛ / (t − 1 + λ). The penalty "
        "matters in the first rounds, and less as more labels arrive.",
    ),
    "regret_by_hand": Number(
        solution=13,
        mistakes={
            "That is the sum of signed errors. Square them, and subtract the best loss.": -7,
            "That is the learner's loss. Subtract the loss of the best constant.": 33,
            "That is the best constant's loss. Regret is the learner's loss minus that.": 20,
            "The sign is wrong: regret is the learner's loss minus the best constant's.": -13,
            "That is per round. Regret is a total.": 13 / 4,
            "That uses absolute errors. Square them.": 3,
            "The best constant need not be one of the labels. Try their mean.": 9,
        },
        hints=[
            "Work out two totals of squared errors: the learner's and the best constant's.",
            "Under squared loss the best constant is the mean of the labels.",
        ],
        why="The learner pays 4 + 4 + 9 + 16 = 33. The best constant is the mean, 3, and pays "
        "1 + 9 + 1 + 9 = 20.",
    ),
    "beat_hindsight": Construction(
        test=_beats_hindsight,
        solution=drifting_labels,
        hints=[
            "The comparator must keep one prediction for the whole game. The learner need not.",
            "A constant does worst when half the labels are 1 and half are -1. In which order are "
            "they easiest to follow?",
        ],
        why="The best constant is 0, which pays 1 in every round. Gradient descent halves its "
        "error in each round, so it pays only at the start and just after the change. Under "
        "concept drift, the best fixed predictor is easy to beat.",
    ),
}
