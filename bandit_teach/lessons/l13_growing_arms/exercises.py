"""Lesson 13: a growing set of arms."""

from typing import Any

import numpy as np

from ... import Bernoulli
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import at_least, beside, with_arrays
from ...queries.growing import Printed, late_arrival

_T, _GOAL = 4000, 440


def admit_in_logs(log_weights: Array, count: int) -> Array:
    top = log_weights.max()
    newcomer = top + np.log(np.exp(log_weights - top).mean())
    return np.append(log_weights, [newcomer] * count)


def _joined(log_weights: Array, newcomer: float, count: int) -> Array:
    return np.append(log_weights, [newcomer] * count)


def _has_large_regret(answer: Any) -> tuple[bool, str]:
    means = Bernoulli(answer).means
    if len(means) != 2:
        return False, f"Give two means, the old arm's and the newcomer's, not {len(means)}."
    old, new = means
    if new <= old:
        return False, "The newcomer must be the better arm, or ignoring it costs nothing."
    game = late_arrival([old], new, _T // 2, _T)
    share = game.play(Printed(Printed.rate(_T, 2), runs=20), seed=0)[_T // 2 :].mean()
    at_stake = (new - old) * _T / 2
    regret = (1 - share) * at_stake
    text = (
        f"Over 20 runs the newcomer gets {share:.0%} of its rounds, for a regret of "
        f"{beside(regret, _GOAL, 0)}. The goal is {_GOAL}."
    )
    if not at_least(at_stake, _GOAL):
        text += " The gap is too small: even a newcomer that is never drawn would not cost that."
    elif not at_least(regret, _GOAL):
        text += " The newcomer catches up too soon. What makes the old arm's weight grow?"
    return at_least(regret, _GOAL), text


def strong_old_arm() -> list[float]:
    return [0.65, 1.0]


EXERCISES: dict[str, Exercise] = {
    "admit_in_logs": Function(
        solution=admit_in_logs,
        cases=with_arrays(
            ([0.0, -1.0], 1),
            ([-0.5, -2.0, -3.0], 2),
            ([-1000.0, -1003.0], 1),
            ([0.0, -2000.0], 1),
        ),
        mistakes={
            "That is the mean of the logarithms. You need the logarithm of the mean weight.": (
                lambda x, count: _joined(x, x.mean(), count)
            ),
            "This fails for tiny weights, because every exponential becomes 0. "
            "Subtract the largest logarithm first, and add it back afterwards.": (
                lambda x, count: _joined(x, np.log(np.exp(x).mean()), count)
            ),
            "This fails for very different weights, because an exponential overflows. "
            "Subtract the largest logarithm, not the smallest.": (
                lambda x, count: _joined(x, x.min() + np.log(np.exp(x - x.min()).mean()), count)
            ),
            "Your logarithm has base 10. Use the natural one, np.log.": (
                lambda x, count: _joined(x, x.max() + np.log10(np.exp(x - x.max()).mean()), count)
            ),
            "Your newcomers get the sum of the old weights. They should get the mean.": (
                lambda x, count: _joined(x, np.logaddexp.reduce(x), count)
            ),
            "You subtracted the largest logarithm, and did not add it back.": (
                lambda x, count: _joined(x, np.log(np.exp(x - x.max()).mean()), count)
            ),
            "Your newcomers get the mean weight itself. Return its logarithm.": (
                lambda x, count: _joined(x, np.exp(x).mean(), count)
            ),
            "You admit one newcomer, whatever the count.": lambda x, count: admit_in_logs(x, 1),
            "Return the old logarithms too, in front of the new ones.": (
                lambda x, count: admit_in_logs(x, count)[len(x) :]
            ),
        },
        hints=[
            "Go back to weights, take their mean, and take its logarithm.",
            "exp(-1000) is 0 on a computer. Use ln mean(eˣ) = m + ln mean(eˣ⁻ᵐ), for a good m.",
        ],
        why="After the shift the largest weight is 1, so the mean lies between 1/K and 1 and its "
        "logarithm is safe. It also shows that a newcomer is never more than ln K behind the best.",
    ),
    "printed_newcomer": Number(
        solution=0.9 * 0.25 / 2.5 + 0.1 / 6,
        mistakes={
            "That is its weight. Now turn the weights into probabilities.": 0.25,
            "That is its share of the weight. Mix in the uniform draws.": 0.25 / 2.5,
            "ρ is 1 plus the reward so far.": 0.9 * (17 / 72) / (2 + 34 / 72) + 0.1 / 6,
            "The uniform draws are spread over all six arms.": 0.9 * 0.25 / 2.5 + 0.1 / 4,
            "The total weight includes both newcomers.": 0.9 * 0.25 / 2.25 + 0.1 / 6,
            "The total weight includes the newcomers' own.": 0.9 * 0.25 / 2 + 0.1 / 6,
            "That is the repaired rule's answer. Use the printed one.": 1 / 6,
        },
        hints=[
            "Each newcomer's weight is ηρ / ((1 − η) · 4 · 2), with ρ = 18.",
            "There are now six arms. Find their total weight, then use the formula for the draw.",
        ],
        why="Each newcomer weighs 1.8 / 7.2 = 0.25, so the total is 2.5 and the probability is "
        "0.9 · 0.1 + 0.1 / 6. The weight 0.25 does not depend on the old arms' weights.",
    ),
    "bury_the_newcomer": Construction(
        test=_has_large_regret,
        solution=strong_old_arm,
        hints=[
            "The regret is the gap between the means times the rounds wasted on the old arm.",
            "A poor old arm gains weight slowly. But a very good one leaves only a small gap.",
        ],
        why="The old arm's log-weight grows faster if its mean is higher, and the newcomer catches "
        "up faster if the gap is larger. A newcomer with mean 1 and a fairly good old arm give "
        "both a long wait and a large gap.",
    ),
}
