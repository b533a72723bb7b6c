"""Lesson 17: when the world changes."""

from typing import Any

import numpy as np

from ... import UCB, Bernoulli, SlidingWindowUCB, simulate
from ..._support.arrays import Array
from ...exercises import Chain, Construction, Exercise, Fact, Function, Number, Symbol
from ...exercises.values import with_arrays
from ..common.proofs import ETA, potential

LINK_3 = Chain(
    claim="sum_t(m) <= min_s(Lhat + log(1 / pi) / eta)",
    index="s",
    symbols={
        "pi": Symbol("the prior of each sequence s; these sum to 1", weights=True, tex=r"\pi^s"),
        "w": Symbol("the sequences' weights in each round", weights=True, per="round"),
        "lhat": Symbol("the estimate for the arm that s plays in round t", 0, 20, per="round arm"),
        "eta": ETA,
    },
    **potential("lhat", "Lhat", r"\hat L", "s", prior="pi"),
    facts={
        "update": Fact(
            "w = pi * exp(-eta * Lbefore) / Wbefore",
            also=["telescope", "potential", "weights"],
        ),
        "largest": Fact(
            "sum_s(X) >= max_s(X)",
            when="X >= 0",
            also=["one term", "single term", "drop", "keep", "best", "biggest", "maximum"],
        ),
    },
    solution="""
       sum_t(m)
    =  sum_t(log(Wbefore) - log(W)) / eta                # update
    =  -log(sum_s(pi * exp(-eta * Lhat))) / eta          # algebra
    <= -log(max_s(pi * exp(-eta * Lhat))) / eta          # largest
    =  min_s(Lhat + log(1 / pi) / eta)                   # algebra
    """,
    hints=[
        "Begin as for EXP3: m is (log(Wbefore) - log(W)) / eta, and the sum telescopes.",
        "The prior sums to 1, so W0 is 1 and its logarithm is 0. Then keep one term of WT.",
    ],
    why="With the prior $1/K$ on each fixed arm, this is EXP3's link 3.",
)


def share_update(weights: Array, arm: int, loss: float, eta: float, share: float) -> Array:
    v = weights.copy()
    v[arm] *= np.exp(-eta * loss / weights[arm])
    return (1 - share) * v / v.sum() + share / len(v)


def _mixed_first(w: Array, arm: int, loss: float, eta: float, share: float) -> Array:
    v = (1 - share) * w * np.exp(-eta * loss / w * (np.arange(len(w)) == arm)) + share / len(w)
    return v / v.sum()


def _forgetting_hurts(answer: Any) -> tuple[bool, str]:
    arms = Bernoulli(answer)
    if arms.means.shape != (1000, 2):
        return False, f"Give means of shape (1000, 2), as rounds × arms, not {arms.means.shape}."
    if not ((arms.gaps[:, 0] >= 0.099).any() and (arms.gaps[:, 1] >= 0.099).any()):
        return False, "Each arm must be the better one, by 0.1 or more, in some round."
    ucb, window = (
        simulate(each, arms, runs=100).pseudo_regret.mean()
        for each in (UCB(0.25), SlidingWindowUCB(100, 0.25))
    )
    return bool(window > 2 * ucb), (
        f"The dynamic regret is {window:.1f} with the window and {ucb:.1f} without it. The goal is "
        "more than twice as much with the window."
    )


def late_change() -> Array:
    means = np.tile([0.8, 0.4], (1000, 1))
    means[-5:] = [0.4, 0.8]
    return means


EXERCISES: dict[str, Exercise] = {
    "prove_fixed_share": LINK_3,
    "share_update": Function(
        solution=share_update,
        cases=with_arrays(
            ([0.5, 0.5], 0, 1.0, 0.5, 0.1),
            ([0.2, 0.3, 0.5], 1, 0.6, 0.3, 0.25),
            ([0.9, 0.1], 1, 0.0, 1.0, 0.0),
        ),
        mistakes={
            "That is EXP3's update alone. Now mix in the share.": (
                lambda w, a, x, eta, share: share_update(w, a, x, eta, 0)
            ),
            "Divide the weights by their sum before you mix in the share, and not after.": (
                _mixed_first
            ),
            "The loss must be importance-weighted: divide it by the weight of the arm.": (
                lambda w, a, x, eta, share: share_update(w, a, x * w[a], eta, share)
            ),
            "Each arm gets share / K, and not the whole share.": (
                lambda w, a, x, eta, share: (
                    share_update(w, a, x, eta, share) + share - share / len(w)
                )
            ),
        },
        hints=[
            "First do EXP3's update, as in lesson 4, and divide by the sum. That gives v.",
            "Then return (1 - share) * v + share / K, where K is len(weights).",
        ],
        why="The result still sums to 1, and no weight is below share / K.",
    ),
    "sequence_prior": Number(
        solution=0.5 * 0.9 * 0.1 * 0.9,
        mistakes={
            "That is the lower bound from the text. A redraw can also give the same arm again, so "
            "staying has probability 1 − β + β/K.": 0.5 * 0.8 * 0.1 * 0.8,
            "The first arm must be drawn too, with probability 1/K.": 0.9 * 0.1 * 0.9,
            "A redraw gives the other arm only half of the time.": 0.5 * 0.8 * 0.2 * 0.8,
        },
        hints=[
            "Multiply four probabilities: the first arm, then stay, switch and stay.",
            "Switching has probability β/K. Staying has all the rest.",
        ],
        why="0.5 × 0.9 × 0.1 × 0.9. A switch has probability 0.2 / 2, and staying 1 − 0.1.",
    ),
    "forgetting_hurts": Construction(
        test=_forgetting_hurts,
        solution=late_change,
        hints=[
            "The window costs something in every round, whether the arms change or not.",
            "So make the change cheap to miss. When should it come?",
        ],
        why="The window makes the learner try the worse arm again and again. A change in the last "
        "few rounds costs UCB almost nothing.",
    ),
}
