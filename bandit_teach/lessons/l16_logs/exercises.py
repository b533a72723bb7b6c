"""Lesson 16: what would have happened?"""

from typing import Any

import numpy as np

from ... import Log
from ..._support.arrays import Array
from ..._support.checks import InputError
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import with_arrays


def clipped_estimate(weights: Array, rewards: Array, cap: float) -> float:
    return np.mean(np.minimum(weights, cap) * rewards)


def _reverses(answer: Any) -> tuple[bool, str]:
    if not isinstance(answer, Log):
        try:
            arms, rewards, probabilities = zip(*answer, strict=True)
        except (TypeError, ValueError):
            raise InputError('Give a list of rows such as ("A", 1, 0.9).') from None
        answer = Log(arms, rewards, probabilities)
    if answer.names != ("A", "B") or not np.isin(answer.rewards, (0, 1)).all():
        raise InputError('The log must show both "A" and "B", no other arm, and rewards of 0 or 1.')
    if answer.probabilities.max() == 1:
        return False, "Keep the probabilities below 1: the other arm needs a chance in every row."
    weights = 1 / answer.probabilities
    a, b = np.bincount(answer.arms, weights * answer.rewards) / np.bincount(answer.arms, weights)
    plain_a, plain_b = answer.means
    return plain_a > plain_b and b > a + 1e-9, (
        f"The plain averages are {plain_a:.3f} for A and {plain_b:.3f} for B. The self-normalised "
        f"estimates are {a:.3f} and {b:.3f}. A needs the larger plain average, and B the larger "
        "self-normalised estimate."
    )


def reversed_verdict() -> list[tuple[str, int, float]]:
    good_day = [("A", 1, 0.9), ("A", 1, 0.9), ("B", 1, 0.1)]
    bad_day = [("B", 0, 0.9), ("B", 0, 0.9), ("A", 0, 0.1)]
    return good_day + bad_day


EXERCISES: dict[str, Exercise] = {
    "replay_length": Number(
        solution=12_000 / np.mean([1 / 0.8, 1 / 0.1, 1 / 0.1]),
        mistakes={
            "That is n / K, for an even split. Here the learner waits longer for B and C.": 4000,
            "That is for a learner that always wants B. This one wants A in 1 round of 3.": 1200,
            "That is the mean number of rows that one round uses. How many such rounds fit?": (
                21.25 / 3
            ),
            "You add up the three waits. A round has only one of them: take their mean.": (
                12_000 / 21.25
            ),
        },
        hints=[
            "If an arm has a share p of the rows, the mean wait for it is 1/p rows.",
            "Average that wait over the learner's three choices, and divide 12,000 by it.",
        ],
        why="A round uses (1.25 + 10 + 10) / 3 rows on average, and 12,000 is divided by that. "
        "An even split would have given 4,000 rounds.",
    ),
    "clipped_estimate": Function(
        solution=clipped_estimate,
        cases=with_arrays(
            ([0.5, 20.0], [1.0, 1.0], 10),
            ([0.0, 2.0, 50.0, 8.0], [1.0, 0.0, 0.5, 0.25], 5),
            ([1.25, 0.0, 4.0], [0.2, 1.0, 0.6], 100),
        ),
        mistakes={
            "The cap is not used. No weight may be larger than it.": lambda w, r, c: np.mean(w * r),
            "You cap weight × reward. Cap the weight alone, and then multiply.": (
                lambda w, r, c: np.mean(np.minimum(w * r, c))
            ),
            "You drop the rows with large weights. Keep them, with the cap as their weight.": (
                lambda w, r, c: np.mean(w * r * (w <= c))
            ),
            "You raise the small weights to the cap. np.minimum lowers the large ones.": (
                lambda w, r, c: np.mean(np.maximum(w, c) * r)
            ),
            "That is self-normalised as well. Divide by the number of rows.": (
                lambda w, r, c: np.average(r, weights=np.minimum(w, c))
            ),
            "That is the sum. The estimate is the mean over all the rows.": (
                lambda w, r, c: np.minimum(w, c) @ r
            ),
        },
        hints=[
            "Start from the mean of weights × rewards.",
            "np.minimum(weights, cap) lowers every weight that is above the cap.",
        ],
        why="With rewards of at least 0, clipping can only lower the estimate. "
        "Clipping accepts this bias in exchange for a smaller variance.",
    ),
    "reversed_verdict": Construction(
        test=_reverses,
        solution=reversed_verdict,
        hints=[
            "Let there be a good day, when every email is opened, and a bad day, when none is.",
            "Send mostly A on the good day, and mostly B on the bad one. The one B of the good day "
            "had a small probability, and so has a large weight.",
        ],
        why="The two arms earn the same on each day, but the two estimates rank them differently. "
        "With only six rows neither is reliable, so always look at the standard error too.",
    ),
}
