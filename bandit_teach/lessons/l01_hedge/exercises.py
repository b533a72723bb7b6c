"""Lesson 1: the dot loss game."""

import math
from typing import Any

import numpy as np

from ... import FollowTheLeader, trace
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import at_least, beside, normalised, read_losses, with_arrays, wrong_bases


def weights_from_table(losses: Array, eta: float) -> Array:
    totals = losses.sum(axis=0)
    behind = totals - totals.min()  # 0 for the leader, so the sum below is at least 1
    return np.exp(-eta * behind) / np.exp(-eta * behind).sum()


def _defeats_the_leader(answer: Any) -> tuple[bool, str]:
    table = read_losses(answer, 120, 3)
    run = trace(FollowTheLeader(), table)
    return at_least(run.regret, 70), (
        f"Following the leader pays {run.observed.sum():.1f} and the best expert "
        f"{table.losses.sum(axis=0).min():.1f}: regret {beside(run.regret, 70)}. The goal is 70."
    )


def leader_table() -> Array:
    losses = np.zeros((120, 3))
    losses[0] = 0, 0.1, 0.2
    for t in range(1, 120):
        losses[t, losses[:t].sum(axis=0).argmin()] = 1
    return losses


EXERCISES: dict[str, Exercise] = {
    "weights_from_table": Function(
        solution=weights_from_table,
        cases=with_arrays(
            ([[1.0, 0.0]], 1.0),
            ([[1.0, 0.0], [0.5, 0.2]], 0.5),
            ([[0.1, 0.9, 0.4], [0.7, 0.3, 0.4], [0.0, 1.0, 0.2]], 2.0),
            (np.vstack([np.ones((799, 2)), [1.0, 0.0]]), 1.0),
            (np.tile([1.0, 0.0], (2000, 1)), 1.0),
        ),
        mistakes={
            "Your weights favour the experts that lose most. Check the sign of η.": (
                lambda x, eta: weights_from_table(1 - x, eta)
            ),
            "Your weights favour the experts that lose most, and overflow. Check the sign of η.": (
                lambda x, eta: normalised(np.exp(eta * x.sum(0)))
            ),
            "Your weights do not sum to 1. Divide them by their sum.": (
                lambda x, eta: np.exp(-eta * x.sum(0))
            ),
            "The leader gets 1, so your weights do not sum to 1. Divide them by their sum.": (
                lambda x, eta: np.exp(-eta * (x.sum(0) - x.sum(0).min()))
            ),
            "This works for small totals. With large ones every exponential underflows to 0, and "
            "you divide 0 by 0. Subtract the smallest total first.": (
                lambda x, eta: normalised(np.exp(-eta * x.sum(0)))
            ),
            "This works for small totals. When one expert is far ahead, its exponential overflows. "
            "Subtract the smallest total, not the largest.": (
                lambda x, eta: normalised(np.exp(-eta * (x.sum(0) - x.sum(0).max())))
            ),
            "You use only the last round. Hedge uses each expert's total.": (
                lambda x, eta: weights_from_table(x[-1:], eta)
            ),
            "You average over the rounds. Hedge adds them up.": (
                lambda x, eta: weights_from_table(x / len(x), eta)
            ),
            "You add along each row. An expert is a column: sum with axis=0.": (
                lambda x, eta: weights_from_table(x.T, eta)
            ),
            "η has no effect on your weights.": lambda x, eta: weights_from_table(x, 1),
        },
        hints=[
            "First turn the table into one total per expert.",
            "exp(-800) is 0 on a computer. What can you subtract from all the totals without "
            "changing the weights?",
        ],
        why="Subtracting the smallest total multiplies every exponential by the same constant, "
        "which the division removes. The leader's exponential is then 1, so the sum is never 0.",
    ),
    "rounds_needed": Number(
        solution=math.log(1000) / (2 * 0.01**2),
        mistakes={
            **wrong_bases(lambda log: log(1000) / (2 * 0.01**2)),
            "You lost the 2: the bound is √((T/2) ln K).": math.log(1000) / 0.01**2,
            "Remember to square 0.01 when you square both sides.": math.log(1000) / 0.02,
        },
        hints=["Divide the bound by T.", "Solve √(ln K / (2T)) = 0.01 for T."],
        why="The regret per round is at most √(ln K / (2T)), so T = ln 1000 / (2 · 0.01²). "
        "A million experts would need only twice as many rounds.",
    ),
    "defeat_the_leader": Construction(
        test=_defeats_the_leader,
        solution=leader_table,
        hints=[
            "You can work out the leader before each round, just as the learner does.",
            "Tied leaders share the weight, so the learner loses less. Break the ties in round 1.",
            "After that, give loss 1 to the leader and 0 to the other two.",
        ],
        why="The learner pays 1 in every round but the first, while each expert loses only a "
        "third of the rounds. So the regret is about two thirds of T.",
    ),
}
