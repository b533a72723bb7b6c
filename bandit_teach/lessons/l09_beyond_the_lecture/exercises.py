"""Lesson 9: beyond the lecture."""

from typing import Any

import numpy as np

from ... import EpsilonGreedy, Thompson, simulate
from ..._support.arrays import Array
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import read_means, with_arrays, wrong_bases


def moss_index(mean: Array, count: Array, T: int, K: int) -> Array:
    return mean + np.sqrt(np.maximum(0, np.log(T / (K * count))) / count)


def _epsilon_greedy_is_far_worse(answer: Any) -> tuple[bool, str]:
    arms = read_means(answer, 2, 5)
    epsilon_greedy, thompson = (
        simulate(learner, arms, 2000, runs=100).pseudo_regret.mean()
        for learner in (EpsilonGreedy(0.1), Thompson())
    )
    return epsilon_greedy > 15 * thompson, (
        f"ε-greedy's mean pseudo-regret is {epsilon_greedy:.1f} and Thompson's {thompson:.1f}. "
        "The goal is more than 15 times as much."
    )


def easy_means() -> list[float]:
    return [0.95, 0.05]


EXERCISES: dict[str, Exercise] = {
    "moss_index": Function(
        solution=moss_index,
        cases=with_arrays(
            ([0.5, 0.2], [1.0, 4.0], 100, 2),
            ([0.6, 0.4, 0.1], [900.0, 80.0, 20.0], 1000, 3),
        ),
        mistakes={
            "Once N > T/K the logarithm is negative, and its root is NaN. Use np.maximum(0, …).": (
                lambda m, n, T, K: m + np.sqrt(np.log(T / (K * n)) / n)
            ),
            **wrong_bases(
                lambda log: lambda m, n, T, K: m + np.sqrt(log(np.maximum(1, T / (K * n))) / n)
            ),
            "T / K * N is not T / (K * N): add the brackets.": (
                lambda m, n, T, K: m + np.sqrt(np.log(T / K * n) / n)
            ),
            "K is missing from the logarithm.": lambda m, n, T, K: moss_index(m, n, T, 1),
            "That is the bonus. Add the mean.": lambda m, n, T, K: moss_index(0 * m, n, T, K),
        },
        hints=["np.maximum works on each entry; max does not.", "Divide by N inside the root."],
        why="An arm that has had T/K pulls or more gets no bonus. To play it, use "
        "bt.IndexRule(lambda mean, count, t: moss_index(mean, count, 1000, 5)).",
    ),
    "epsilon_slope": Number(
        solution=0.1 * (0 + 0.3 + 0.6) / 3,
        mistakes={
            "Exploring picks any of the three arms, the best included.": 0.1 * 0.9 / 2,
            "Each arm gets a third of the exploring. Average the gaps.": 0.09,
            "Only a share ε of the rounds explore.": 0.3,
        },
        hints=[
            "In the long run only the exploring rounds cost anything.",
            "Average the three gaps.",
        ],
        why="ε × the mean gap = 0.1 × 0.3 in every round, for ever: the regret is linear.",
    ),
    "wasteful_epsilon": Construction(
        test=_epsilon_greedy_is_far_worse,
        solution=easy_means,
        hints=[
            "ε-greedy's pseudo-regret is proportional to the gaps.",
            "Thompson sampling's pseudo-regret is smallest when the gaps are large.",
        ],
        why="Thompson sampling pulls a clearly bad arm only once or twice. ε-greedy pulls it in "
        "one round out of twenty, for ever.",
    ),
}
