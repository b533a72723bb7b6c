"""Lesson 6: confidence intervals and UCB."""

import math
from typing import Any

import numpy as np

from ... import UCB, simulate
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import read_means, with_arrays, wrong_bases


def ucb_index(sums: Array, counts: Array, t: int, alpha: float) -> Array:
    index = np.full(len(counts), np.inf)
    tried = counts > 0
    index[tried] = sums[tried] / counts[tried] + np.sqrt(2 * alpha * np.log(t) / counts[tried])
    return index


def pseudo_regret(means: Array, arms: Array, rewards: Array) -> float:
    return (means.max() - means[arms]).sum()


def _from_sample_means(means: Array, arms: Array, rewards: Array) -> float:
    counts = np.maximum(np.bincount(arms, minlength=len(means)), 1)
    return pseudo_regret(np.bincount(arms, rewards, len(means)) / counts, arms, rewards)


def _gets_stuck(answer: Any) -> tuple[bool, str]:
    arms = read_means(answer, 2, 2, gap=0.1)
    pulls = simulate(UCB(0.02), arms, 1000, runs=2000).pulls[:, arms.means.argmax()]
    stuck = np.sum(pulls < 100)
    return bool(stuck >= 300), f"{stuck:,} of 2,000 runs are stuck. The goal is 300, which is 15%."


def sticky_means() -> list[float]:
    return [0.7, 0.6]


EXERCISES: dict[str, Exercise] = {
    "ucb_index": Function(
        solution=ucb_index,
        cases=with_arrays(
            ([1.0], [1], 2, 1.0),
            ([3.0, 1.0], [4, 5], 10, 2.5),
            ([1.0, 0.0, 0.0], [1, 0, 1], 3, 0.5),
            ([0.0, 0.0], [0, 0], 1, 2.5),
        ),
        mistakes={
            "Right for the arms that have been tried. An untried arm must get infinity, not NaN: "
            "treat counts == 0 separately.": (
                lambda s, n, t, a: np.where(n > 0, ucb_index(s, n, t, a), np.nan)
            ),
            "An untried arm must get infinity, so that it is pulled before any other.": (
                lambda s, n, t, a: ucb_index(s, np.maximum(n, 1), t, a)
            ),
            "With index 0 an untried arm might never be pulled. It must get infinity.": (
                lambda s, n, t, a: np.where(n > 0, ucb_index(s, n, t, a), 0)
            ),
            "The 2 under the square root is missing.": lambda s, n, t, a: ucb_index(s, n, t, a / 2),
            **wrong_bases(lambda log: lambda s, n, t, a: ucb_index(s, n, t, a * log(math.e))),
            "α is missing: that is UCB1.": lambda s, n, t, a: ucb_index(s, n, t, 1),
            "You add the bonus to the sum. Divide the sum by the count first.": (
                lambda s, n, t, a: ucb_index(s * n, n, t, a)
            ),
            "The square root is missing.": (
                lambda s, n, t, a: np.where(n > 0, (s + 2 * a * np.log(t)) / n, np.inf)
            ),
        },
        hints=[
            "The index is the sample mean plus √(2α ln t / N).",
            "Start from np.full(len(counts), np.inf), and fill in the arms with counts > 0.",
        ],
        why="At t = 1 the formula for an untried arm reads 0/0, so that case needs its own rule.",
    ),
    "pseudo_regret": Function(
        solution=pseudo_regret,
        cases=with_arrays(
            ([0.8, 0.5], [1], [1.0]),
            ([0.3, 0.6], [0, 1, 0], [0.0, 1.0, 0.0]),
            ([0.2, 0.9, 0.5], [0, 2, 2, 1, 1], [1.0, 1, 0, 0, 1]),
        ),
        mistakes={
            "You use the observed rewards. A run's cost uses only the true means, so that a "
            "lucky pull of a bad arm still counts.": lambda m, a, x: len(a) * m.max() - x.sum(),
            "You estimate the means from the observed rewards. Use the true means.": (
                _from_sample_means
            ),
            "The sign is reversed: these are rewards, so the best mean comes first.": (
                lambda m, a, x: -pseudo_regret(m, a, x)
            ),
            "That is the average per round. Add the gaps up.": (
                lambda m, a, x: pseudo_regret(m, a, x) / len(a)
            ),
            "With rewards, the best arm has the largest mean.": (
                lambda m, a, x: pseudo_regret(-m, a, x)
            ),
        },
        hints=["Each pull costs the gap of its arm.", "One of the three arguments is not needed."],
        why="The rewards are not needed: Σ NₖΔₖ needs only the pulls and the true means.",
    ),
    "waiting_round": Number(
        solution=math.exp(0.7**2 * 20 / 2),
        tolerance=0.0053,  # so that 135, the first whole round, passes
        mistakes={
            "That is ln t. Take the exponential to get t.": 4.9,
            "The 2 under the square root is missing.": math.exp(9.8),
            "The logarithm is natural, not base 10.": 10**4.9,
            "The logarithm is natural, not base 2.": 2**4.9,
            "Square the 0.7 when you remove the square root.": math.exp(7),
        },
        hints=["The bonus must reach 0.7.", "Solve √(2 ln t / 20) = 0.7 for t."],
        why="ln t = 0.7² × 20 / 2 = 4.9. An index rises even while its arm is not pulled.",
    ),
    "stick_ucb": Construction(
        test=_gets_stuck,
        solution=sticky_means,
        hints=[
            "After one failed pull, the better arm's index is only √(0.04 ln t), about 0.5.",
            "So the worse arm's mean should be above that, and the better arm should fail often.",
        ],
        why="The better arm fails its first pull three times in ten. Its index then stays below "
        "0.6 until t is several thousand, so the worse arm keeps the lead.",
    ),
}
