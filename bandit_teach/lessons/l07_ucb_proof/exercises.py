"""Lesson 7: UCB's proof."""

import math
from typing import Any

import numpy as np

from ... import bounds
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import beside, read_means, wrong_bases
from ..common.ucb_proof import enough_pulls


def lemma_cases(
    best_ucb: float, lcb: float, count: int, means: Array, t: int, alpha: float
) -> list[bool]:
    best_mean, mean = means
    few = count == 0 or count < 8 * alpha * np.log(t) / (best_mean - mean) ** 2
    return [best_ucb <= best_mean, lcb > mean, few]


def _with_case_c(factor: float, power: int = 2, untried: bool = True) -> Any:
    def answer(high: float, low: float, n: int, means: Array, t: int, alpha: float) -> list[bool]:
        few = n < factor * alpha * np.log(t) / (means[0] - means[1]) ** power
        return [*lemma_cases(high, low, n, means, t, alpha)[:2], few or (untried and n == 0)]

    return answer


def _with_boundary(case: int) -> Any:
    """Right, but where the two sides of one case's inequality are equal."""

    def answer(high: float, low: float, n: int, means: Array, t: int, alpha: float) -> Array:
        limit = enough_pulls(np.array(t), means[0] - means[1], alpha)
        ties = np.array([high, low, n]) == [*means, limit]
        flipped = ties & (np.arange(3) == case) & (n > 0)
        return np.logical_xor(lemma_cases(high, low, n, means, t, alpha), flipped)

    return answer


def _is_vacuous(answer: Any) -> tuple[bool, str]:
    arms = read_means(answer, 2, 2, gap=0.015)
    bound, worst = bounds.ucb(10**6, arms.means, 2.5), 10**6 * arms.gaps.max()
    verdict = "more" if bound > worst else "no more"
    return bound > worst, (
        f"The bound is {beside(bound, round(worst), 0)}. That is {verdict} than the cost of always "
        f"pulling the worse arm, {worst:,.0f}."
    )


def close_means() -> list[float]:
    return [0.516, 0.5]


_MEANS = np.array([0.8, 0.3])

EXERCISES: dict[str, Exercise] = {
    "lemma_cases": Function(
        solution=lemma_cases,
        cases=[
            (0.7, 0.2, 200, _MEANS, 100, 1.0),
            (0.9, 0.4, 10, _MEANS, 100, 1.0),
            (0.9, 0.2, 140, _MEANS, 100, 1.0),
            (0.9, 0.2, 50, _MEANS, 100, 1.0),
            (0.9, 0.2, 70, _MEANS, 100, 1.0),
            (0.9, 0.2, 110, _MEANS, 100, 1.0),
            (0.9, 0.2, 148, _MEANS, 10, 2.0),
            (0.9, 0.2, 147, _MEANS, 10, 2.0),
            (0.8, 0.2, 200, _MEANS, 100, 1.0),
            (0.9, 0.3, 200, _MEANS, 100, 1.0),
            (0.6, 0.5, 3, _MEANS, 100, 0.1),
            (np.inf, -np.inf, 0, _MEANS, 1, 2.5),
            (0.9, 0.2, 32, np.array([0.75, 0.25]), math.e, 1.0),  # in (c), exactly 32 < 32
        ],
        mistakes={
            "An untried arm counts under (c). At t = 1 the formula alone reads 0 < 0.": (
                _with_case_c(8, untried=False)
            ),
            "In (c) the factor is 8, not 2: the whole interval, 2h, must fit in the gap.": (
                _with_case_c(2)
            ),
            "In (c) the gap is squared.": _with_case_c(8, power=1),
            **wrong_bases(lambda log: _with_case_c(8 * log(math.e))),
            "(a) has ≤, not <: it holds when the upper bound equals the mean.": _with_boundary(0),
            "(b) has >, not ≥: it fails when the lower bound equals the mean.": _with_boundary(1),
            "(c) has <, not ≤: it fails when the count equals the limit.": _with_boundary(2),
            "The cases can overlap. Report every one that holds, not just the first.": (
                lambda *x: np.cumsum(lemma_cases(*x)) * lemma_cases(*x) == 1
            ),
            "Your (a) and (b) are reversed. Each is true when an interval misses its mean.": (
                lambda *x: np.logical_xor(lemma_cases(*x), [True, True, False])
            ),
        },
        hints=[
            "(a) compares best_ucb with means[0], and (b) compares lcb with means[1].",
            "(c) is count < 8α ln t / Δ², or an untried arm.",
        ],
        why="Case (c) stops once the count is large enough. Cases (a) and (b) are accidents, which "
        "the proof shows to be rare.",
    ),
    "accident_budget": Number(
        solution=2 / (2.5 - 2),
        mistakes={
            "That covers one of the two accidents. There are (a) and (b).": 2,
            "That is α/(α − 2), which also includes the 1 from rounding u up.": 5,
            "You summed t^(−α). The union bound over the count adds a factor t.": 2 / 1.5,
        },
        hints=["Each accident has probability at most t^(1−α).", "Integrate that from 1 to ∞."],
        why="Each sum is at most 1/(α − 2) = 2, and there are two. This holds for every T.",
    ),
    "useless_bound": Construction(
        test=_is_vacuous,
        solution=close_means,
        hints=["Compare 8α ln T / Δ with ΔT.", f"8α ln T is {20 * math.log(1e6):.0f} here."],
        why="The bound is the larger when Δ < √(8α ln T / T) = 0.0166. For gaps that small, a "
        "million rounds are too few for the theorem to say anything.",
    ),
}
