"""Lesson 11: pure exploration."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ... import Bernoulli
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import beside


def rejects_pulls(T: int, K: int) -> list[int]:
    c = 1 / 2 + sum(1 / i for i in range(2, K + 1))
    totals = [math.ceil((T - K) / (c * (K + 1 - j))) for j in range(1, K)]
    return [*totals, totals[-1]]


def _wrong_schedule(
    spend: int, K: int, first: float = 0.5, rounded: Callable[..., Array] = np.ceil
) -> Array:
    """The schedule with one ingredient changed."""
    c = first + (1 / np.arange(2, K + 1)).sum()
    return rounded(spend / (c * np.append(np.arange(K, 1, -1), 2)))


def _is_a_bad_gap(answer: Any) -> tuple[bool, str]:
    arms, n = Bernoulli(answer), 50
    if arms.K != 2:
        return False, f"Give two means, not {arms.K}."
    worse, better = (
        np.array([math.comb(n, s) * p**s * (1 - p) ** (n - s) for s in range(n + 1)])
        for p in sorted(arms.means)
    )
    gap = arms.gaps.max()
    error = worse @ (better.cumsum() - better / 2) if gap else 0  # a tie is wrong half the time
    advice = ""
    if gap * error < 0.015:
        advice = (
            " The gap is too easy to see." if error < 0.2 else " The gap is too small to cost much."
        )
        if 0.049 <= gap <= 0.105:  # these gaps pass near ½
            advice = " The gap is good, but means so far from ½ give too little variance."
        advice = advice if gap else " With equal arms no answer is wrong."
    return gap * error >= 0.015, (
        f"The gap is {gap:.3g} and the exact error rate {error:.1%}, so the simple regret is "
        f"{beside(gap * error, 0.015, 5)}. The goal is 0.015.{advice}"
    )


def awkward_means() -> list[float]:
    return [0.54, 0.46]


EXERCISES: dict[str, Exercise] = {
    "rejects_pulls": Function(
        solution=rejects_pulls,
        cases=[(11, 2), (40, 3), (100, 4), (1000, 7)],
        mistakes={
            "The winner is missing. It is pulled as often as the last arm dropped.": (
                lambda T, K: rejects_pulls(T, K)[:-1]
            ),
            "There are K − 1 phases, not K. There is no phase with the winner alone.": (
                lambda T, K: [*rejects_pulls(T, K)[:-1], _wrong_schedule(2 * (T - K), K)[-1]]
            ),
            "You divide T, which can exceed the budget. Use T − K, to allow for rounding up.": (
                lambda T, K: _wrong_schedule(T, K)
            ),
            "You round down. The formula rounds up.": (
                lambda T, K: _wrong_schedule(T - K, K, rounded=np.floor)
            ),
            "Pulls are whole numbers: round up.": lambda T, K: _wrong_schedule(
                T - K, K, rounded=np.array
            ),
            "Your c starts with 1. Its first term is ½.": lambda T, K: _wrong_schedule(
                T - K, K, first=1
            ),
            "Your c lacks its first term, ½.": lambda T, K: _wrong_schedule(T - K, K, first=0),
            "The order is reversed: the first arm dropped has the fewest pulls.": (
                lambda T, K: rejects_pulls(T, K)[::-1]
            ),
            "nⱼ is already an arm's total after phase j, so do not add the phases up.": (
                lambda T, K: np.cumsum([*rejects_pulls(T, K)[:-1], 0])
            ),
        },
        hints=[
            "The arm dropped in phase j has been pulled nⱼ times in all.",
            "That gives K − 1 numbers. How often has the winner been pulled?",
        ],
        why="Before rounding, the totals are (T − K)/c times 1/K, …, 1/3, 1/2 and 1/2 again, which "
        "sum to T − K. Rounding up adds less than 1 to each, so the budget holds.",
    ),
    "error_and_simple_regret": Number(
        solution=[0.2, 0.04],
        mistakes={
            "Give the error rate first.": [0.04, 0.2],
            "Give the error rate as a fraction, not a percentage.": [20, 0.04],
            "0.8 is how often it is right.": [0.8, 0.04],
            "That is the mean of the arm named. Simple regret is its gap.": [0.2, 0.66],
            "That averages over the wrong runs alone. The right ones count, with gap 0.": (
                [0.2, 0.2]
            ),
            "Weigh each gap by how often its own arm is named.": [0.2, 0.06],
        },
        hints=["The gaps are 0, 0.1 and 0.5.", "Average the gap of the arm named over all runs."],
        why="It is wrong in 0.15 + 0.05 of its runs, and its simple regret is 0.15 × 0.1 + "
        "0.05 × 0.5. The rarer mistake adds more, because its gap is larger.",
    ),
    "hardest_means": Construction(
        test=_is_a_bad_gap,
        solution=awkward_means,
        hints=[
            "With two arms, simple regret is the gap times the error rate.",
            "The variance is largest near ½. Try a gap near the standard error of the difference "
            "of the sample means, which is √(2 · ¼ / 50).",
        ],
        why="A tiny gap is often missed but costs little. A huge one is never missed. The "
        "standard error of the difference is 0.1, and the worst gap is about 3/4 of that. So the "
        "worst simple regret falls only as 1/√T, though on any fixed arms it falls exponentially.",
    ),
}
