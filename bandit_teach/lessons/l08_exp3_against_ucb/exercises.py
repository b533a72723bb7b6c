"""Lesson 8: EXP3 against UCB."""

import math
from typing import Any

import numpy as np

from ... import UCB, simulate
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import at_least, beside, read_losses, with_arrays, wrong_bases
from ...learners import bernoulli_kl


def lai_robbins_slope(means: Array) -> float:
    best = means.max()
    worse = means[means < best]
    kl = worse * np.log(worse / best) + (1 - worse) * np.log((1 - worse) / (1 - best))
    return ((best - worse) / kl).sum()


def _worse(means: Array) -> Array:
    return means[means < means.max()]


def _defeats_ucb(answer: Any) -> tuple[bool, str]:
    table = read_losses(answer, 300, 2)
    regret = simulate(UCB(1), table, runs=100).regret.mean()
    advice = ""
    if not at_least(regret, 120):
        advice = (
            " Your table must follow UCB1's own choices, with α = 1."
            if np.ptp(table.losses[:2], axis=0).max() == 0 and np.ptp(table.losses[0]) > 0
            else " UCB1 tries the arms in random order, so make rows 1 and 2 equal, with a"
            " different loss for each arm."
        )
    verdict = f"UCB1's mean regret in 100 runs is {beside(regret, 120)}. The goal is 120.{advice}"
    return at_least(regret, 120), verdict


def ucb_table() -> Array:
    losses = np.zeros((300, 2))
    losses[:2] = 1 / 3, 2 / 3
    sums, counts = 1 - losses[0], np.ones(2)
    for t in range(3, 301):
        arm = np.argmax(sums / counts + np.sqrt(2 * np.log(t) / counts))
        losses[t - 1, arm] = 1
        counts[arm] += 1  # its reward is 0, so its sum stays
    return losses


EXERCISES: dict[str, Exercise] = {
    "lai_robbins_slope": Function(
        solution=lai_robbins_slope,
        cases=with_arrays(([0.8, 0.5],), ([0.1, 0.4, 0.3],), ([0.6, 0.2, 0.6],)),
        mistakes={
            "You include a best arm, whose term is 0/0. Sum over the worse arms only.": (
                lambda m: ((m.max() - m) / bernoulli_kl(m, m.max())).sum()
            ),
            "You leave out one best arm, but there may be several. Keep those with a gap.": (
                lambda m: lai_robbins_slope(m) if np.sum(m == m.max()) == 1 else np.nan
            ),
            "KL's arguments are swapped. The worse arm's mean comes first.": (
                lambda m: ((m.max() - _worse(m)) / bernoulli_kl(m.max(), _worse(m))).sum()
            ),
            "That counts pulls. Multiply each arm's term by its gap.": (
                lambda m: (1 / bernoulli_kl(_worse(m), m.max())).sum()
            ),
            **wrong_bases(lambda log: lambda m: lai_robbins_slope(m) / log(math.e)),
        },
        hints=["Select the worse arms with means < means.max().", "Each adds Δ / KL(μ, μ*)."],
        why="A worse arm needs about ln T / KL pulls to be recognised, and each pull costs Δ.",
    ),
    "worst_gap": Number(
        solution=math.sqrt(20 * math.log(10**4) / 10**4),
        mistakes={
            "That is Δ². Take the square root.": 20 * math.log(10**4) / 10**4,
            "That is the regret at the worst gap. The question asks for the gap.": (
                math.sqrt(20 * math.log(10**4) * 10**4)
            ),
            **wrong_bases(lambda log: math.sqrt(20 * log(10**4) / 10**4)),
        },
        hints=["One bound rises with Δ and the other falls.", "Solve ΔT = 8α ln T / Δ."],
        why="Δ = √(8α ln T / T). There both are √(8αT ln T), a bound that holds for every gap.",
    ),
    "defeat_ucb": Construction(
        test=_defeats_ucb,
        solution=ucb_table,
        hints=[
            "Ties are UCB's only randomness. In rounds 1 and 2, give the arms different losses.",
            "From round 3 on, keep UCB's sums and counts yourself. Its rewards are 1 − loss.",
            "Give loss 1 to the arm with the larger index, and 0 to the other.",
        ],
        why="UCB loses every round from the third, but each arm loses only half of them.",
    ),
}
