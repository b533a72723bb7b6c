"""Lesson 2: bandit feedback."""

from typing import Any

import numpy as np

from ... import EpsilonGreedy, simulate
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import at_least, beside, read_losses, with_arrays


def bandit_regret(losses: Array, arms: Array) -> float:
    paid = losses[np.arange(len(arms)), arms].sum()
    return paid - losses.sum(axis=0).min()


def _paid(losses: Array, arms: Array) -> float:
    return losses[np.arange(len(arms)), arms].sum()


def _traps_greedy(answer: Any) -> tuple[bool, str]:
    table = read_losses(answer, 100, 2)
    regret = simulate(EpsilonGreedy(0), table, runs=200).regret
    return at_least(regret.min(), 80), (
        f"Greedy's least regret in 200 runs is {beside(regret.min(), 80)}. "
        "The goal is 80 or more in every run."
    )


def greedy_table() -> Array:
    losses = np.tile([0.0, 0.9], (100, 1))
    losses[:2, 0] = 1
    return losses


EXERCISES: dict[str, Exercise] = {
    "bandit_regret": Function(
        solution=bandit_regret,
        cases=with_arrays(
            ([[0.2, 0.9]], [1]),
            ([[0.0, 1.0], [0.8, 0.0]], [0, 1]),
            ([[0.1, 0.5, 0.9], [0.7, 0.2, 0.4], [0.6, 0.3, 0], [1, 1, 0.5]], [2, 0, 1, 1]),
        ),
        mistakes={
            "You compare with the best arm of each round. Regret compares with one arm for the "
            "whole game: add up first, then take the minimum.": (
                lambda x, arms: _paid(x, arms) - x.min(axis=1).sum()
            ),
            "That is what the learner paid. Subtract the best arm's total.": _paid,
            "The sign is reversed: these are losses, so what the learner paid comes first.": (
                lambda x, arms: -bandit_regret(x, arms)
            ),
            "The best arm has the smallest total loss, not the largest.": (
                lambda x, arms: _paid(x, arms) - x.sum(axis=0).max()
            ),
            "losses[:, arms] takes whole columns. You want one entry from each row.": (
                lambda x, arms: x[:, arms].sum() - x.sum(axis=0).min()
            ),
            "Regret can be negative: a learner that switches can beat every single arm.": (
                lambda x, arms: max(0, bandit_regret(x, arms))
            ),
        },
        hints=[
            "In the round with index t the learner pays losses[t, arms[t]].",
            "The arms' totals are losses.sum(axis=0).",
        ],
        why="It takes the whole table to compute this, which the learner never has.",
    ),
    "greedy_lock_in": Number(
        solution=0.3 * 0.5,
        mistakes={
            "That is the chance that the better one fails. The worse one must also cure.": 0.3,
            "That is the chance that the better one cures and the worse one fails.": 0.35,
            "Both things must happen, so multiply the chances.": 0.8,
            "That is the percentage. Give a probability, from 0 to 1.": 15,
        },
        hints=["Two independent things must happen.", "The better one fails with chance 1 − 0.7."],
        why="(1 − 0.7) × 0.5. From then on the better treatment's average is 0 and the other's "
        "stays above 0, so greedy never tries the better one again.",
    ),
    "trap_greedy": Construction(
        test=_traps_greedy,
        solution=greedy_table,
        hints=[
            "Greedy tries the arms in rounds 1 and 2, in either order.",
            "Give one arm loss 1 in both of those rounds, and loss 0 in all later rounds.",
            "The other arm's loss must be large, but below 1, so that greedy never leaves it.",
        ],
        why="Arm 1 shows loss 1 once, and arm 2's average of 0.9 looks better for ever. "
        "Greedy never sees that arm 1's loss has become 0.",
    ),
}
