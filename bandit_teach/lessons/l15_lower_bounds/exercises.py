"""Lesson 15: why nobody can do better."""

import math
from typing import Any

import numpy as np

from ..._support.arrays import Array
from ..._support.checks import InputError, show
from ...exercises import Construction, Exercise, Function, Number
from ...exercises.values import beside, with_arrays
from ...learners import bernoulli_kl
from . import proofs
from .lower_bounds import best_learners, wrong_pulls

_T, _MU, _NU, _GAP, _GOAL = 50, 0.4, 0.8, 0.2, 2.5
_KL, _KL_REVERSED = float(bernoulli_kl(0.1, 0.2)), float(bernoulli_kl(0.2, 0.1))


def log_ratio(arms: Array, rewards: Array, mu: Array, nu: Array) -> float:
    in_p = np.where(rewards == 1, mu[arms], 1 - mu[arms])
    in_q = np.where(rewards == 1, nu[arms], 1 - nu[arms])
    return float(np.log(in_p / in_q).sum())


def _near_the_frontier(rule: Any) -> tuple[bool, str]:
    if not callable(rule):
        return False, f"Pass your function itself, with no brackets, not {show(rule)}."

    def gives_up(n: int, *_: Array) -> Array:
        answers = [rule(n, successes) for successes in range(n + 1)]
        for answer in answers:
            if not isinstance(answer, bool | np.bool_):
                raise InputError(f"Your function must return True or False, not {show(answer)}.")
        return np.array(answers)

    in_p, in_q = (_GAP * float(pulls) for pulls in wrong_pulls(gives_up, _MU, _NU, _T, _T))
    least = _GAP * np.sum(best_learners(_MU, _NU, _T, np.ones(1)))
    text = (
        f"Your pseudo-regret is {in_p:.2f} in P and {in_q:.2f} in Q, or "
        f"{beside(in_p + in_q, _GOAL, 2)} together. The goal is {_GOAL}."
    )
    if in_p + in_q <= _GOAL:
        return True, f"{text} No rule at all gets below {least:.2f}."
    if in_p > 2.5 * in_q:
        return False, f"{text} You pull a bad arm for too long."
    if in_q > in_p:
        return False, f"{text} You give up on a good arm too often."
    return False, f"{text} Ask after every pull whether the evidence is enough."


def enough_evidence() -> Any:
    return lambda n, successes: successes * np.log(0.4 / 0.8) + (n - successes) * np.log(3) >= 2


EXERCISES: dict[str, Exercise] = {
    "log_ratio": Function(
        solution=log_ratio,
        cases=with_arrays(
            ([1], [1], [0.6, 0.5], [0.6, 0.7]),
            ([0, 1, 1], [1, 0, 0], [0.6, 0.5], [0.6, 0.7]),
            ([2, 0, 1, 2, 0], [1, 0, 1, 0, 1], [0.2, 0.5, 0.9], [0.3, 0.5, 0.4]),
        ),
        mistakes={
            "That is ln(Q/P). Put P on top.": lambda a, r, mu, nu: log_ratio(a, r, nu, mu),
            "That is the ratio itself. Take its logarithm.": lambda a, r, mu, nu: np.exp(
                log_ratio(a, r, mu, nu)
            ),
            "A failure is evidence too: its probability is 1 minus the mean.": (
                lambda a, r, mu, nu: r @ np.log(mu / nu)[a]
            ),
            "You treat every pull as a success. Look at the rewards.": (
                lambda a, r, mu, nu: log_ratio(a, np.ones_like(r), mu, nu)
            ),
            "That is pulls times divergence, which is right only on average. Use the rewards.": (
                lambda a, r, mu, nu: bernoulli_kl(mu, nu)[a].sum()
            ),
            "Add the rounds up; do not average them.": lambda a, r, mu, nu: (
                log_ratio(a, r, mu, nu) / len(a)
            ),
        },
        hints=[
            "You are not told the learner, and need not be: its factors cancel.",
            "A round contributes ln(μ/ν) for a success and ln((1 − μ)/(1 − ν)) for a failure, "
            "with the means of the arm that was pulled.",
        ],
        why="The learner's probabilities are the same in both worlds, so they cancel.",
    ),
    "prove_divergence_positive": proofs.DIVERGENCE_POSITIVE,
    "prove_decomposition": proofs.DECOMPOSITION,
    "prove_bretagnolle_huber": proofs.BRETAGNOLLE_HUBER,
    "pulls_to_tell": Number(
        solution=math.log(25) / _KL,
        mistakes={
            "The divergence is the wrong way round. The pulls are counted in P, so P's mean comes "
            "first.": math.log(25) / _KL_REVERSED,
            "The two errors add up to 0.02, not 0.01.": math.log(50) / _KL,
            "Both errors count, and the bound has a factor ½.": math.log(100) / _KL,
            "That is the least divergence KL(P, Q). How many pulls supply it?": math.log(25),
        },
        hints=[
            r"Bretagnolle and Huber give $0.02 \ge \frac12 e^{-\mathrm{KL}(P, Q)}$.",
            "Only one arm differs, so "
            r"$\mathrm{KL}(P, Q) = \mathbb{E}_P[N]\,\mathrm{KL}(0.1, 0.2)$.",
        ],
        why="The divergence must reach ln 25, and each pull brings KL(0.1, 0.2) = 0.03669. Neither "
        "the other arms nor the learner's cleverness come into it.",
    ),
    "prove_two_regrets": proofs.TWO_REGRETS,
    "prove_coins": proofs.COINS,
    "prove_minimax": proofs.MINIMAX,
    "prove_hardest_gap": proofs.HARDEST_GAP,
    "order_minimax": proofs.MINIMAX_OUTLINE,
    "order_lai_robbins": proofs.LAI_ROBBINS,
    "reach_the_frontier": Construction(
        test=_near_the_frontier,
        solution=enough_evidence,
        hints=[
            "A test after a fixed number of pulls wastes time when the first few all fail.",
            "Give up when the evidence ln(P/Q) passes a threshold, and try a few thresholds.",
        ],
        why="This is a sequential test. The very best rule also lowers its threshold as the game "
        "runs out, since less is then at stake in Q.",
    ),
}
