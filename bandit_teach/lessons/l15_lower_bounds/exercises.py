"""Lesson 15: why nobody can do better."""

import math
from typing import Any

import numpy as np

from ..._support.arrays import Array
from ..._support.checks import show
from ...exercises.kinds import Construction, Exercise, Function, Number
from ...exercises.proof_kinds import Chain, Fact, Line, Order, Symbol
from ...exercises.values import beside
from ...learners import bernoulli_kl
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
                raise ValueError(f"Your function must return True or False, not {show(answer)}.")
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
        return False, f"{text} You are too patient with a bad arm."
    if in_q > in_p:
        return False, f"{text} You give up on a good arm too often."
    return False, f"{text} Ask after every pull whether the evidence is enough."


def enough_evidence() -> Any:
    return lambda n, successes: successes * np.log(0.4 / 0.8) + (n - successes) * np.log(3) >= 2


_LAWS = {
    "p": Symbol("each history's probability in world P, above 0", weights=True),
    "q": Symbol("each history's probability in world Q, above 0", weights=True),
}
_JENSEN = Fact(
    "sum_h(p * exp(X)) >= exp(sum_h(p * X))",
    "sum_h(q * exp(X)) >= exp(sum_h(q * X))",
    "log(sum_h(p * X)) >= sum_h(p * log(X))",
    "sum_h(X) >= exp(sum_h(p * log(X / p)))",
    note="Jensen's inequality. You may also use it as log(sum_h(p * X)) >= sum_h(p * log(X)).",
    also=["convex", "concave", "step 3"],
)
_DIVERGENCE: dict[str, Any] = {
    "notation": {"KL": "sum_h(p * log(p / q))"},
    "tex": {"KL": r"\mathrm{KL}(P, Q)"},
    "index": "h",
}

EXERCISES: dict[str, Exercise] = {
    "log_ratio": Function(
        solution=log_ratio,
        cases=[
            (np.array([1]), np.array([1]), np.array([0.6, 0.5]), np.array([0.6, 0.7])),
            (np.array([0, 1, 1]), np.array([1, 0, 0]), np.array([0.6, 0.5]), np.array([0.6, 0.7])),
            (
                np.array([2, 0, 1, 2, 0]),
                np.array([1, 0, 1, 0, 1]),
                np.array([0.2, 0.5, 0.9]),
                np.array([0.3, 0.5, 0.4]),
            ),
        ],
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
        why="The learner's chances are the same in both worlds, so only the rewards' are left.",
    ),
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
    "prove_divergence_positive": Chain(
        claim="KL >= 0",
        symbols=_LAWS,
        **_DIVERGENCE,
        facts={
            "logarithm": Fact(
                "log(X) <= X - 1",
                "log(X) >= 1 - 1 / X",
                when="X > 0",
                also=["log", "ln", "tangent"],
            ),
            "jensen": _JENSEN,
        },
        solution="""
           KL
        =  -sum_h(p * log(q / p))     # algebra
        >= -sum_h(p * (q / p - 1))    # logarithm
        =  0                          # algebra
        """,
        hints=[
            "Both facts bound a logarithm from above, and you need a bound from below. Turn the "
            "fraction upside down.",
            "After that, p cancels, and p and q each sum to 1.",
        ],
        why="This is Gibbs' inequality. On average, the evidence never points away from the truth.",
    ),
    "prove_bretagnolle_huber": Chain(
        claim="sum_h(A * p + (1 - A) * q) >= exp(-KL) / 2",
        symbols=_LAWS | {"A": Symbol("1 for a history in A, else 0", per="arm", whole=True)},
        **_DIVERGENCE,
        facts={
            "smaller": Fact(
                "A * X + (1 - A) * Y >= min(X, Y)",
                "sum_h(A * X + (1 - A) * Y) >= sum_h(min(X, Y))",
                also=["best test", "step 1", "minimum"],
            ),
            "larger": Fact(
                "max(X, Y) <= X + Y", when=["X >= 0", "Y >= 0"], also=["maximum", "step 2"]
            ),
            "cauchy": Fact(
                "sum_h(X) * sum_h(Y) >= sum_h(sqrt(X * Y))**2",
                when=["X >= 0", "Y >= 0"],
                note="The Cauchy–Schwarz inequality.",
                also=["Schwarz", "CS", "step 2"],
            ),
            "jensen": _JENSEN,
        },
        solution="""
           sum_h(A * p + (1 - A) * q)
        >= sum_h(min(p, q))                              # smaller
        =  sum_h(min(p, q)) * sum_h(p + q) / 2           # algebra
        >= sum_h(min(p, q)) * sum_h(max(p, q)) / 2       # larger
        >= sum_h(sqrt(p * q))**2 / 2                     # cauchy
        =  sum_h(p * exp(-log(p / q) / 2))**2 / 2        # algebra
        >= exp(-KL / 2)**2 / 2                           # jensen
        =  exp(-KL) / 2                                  # algebra
        """,
        hints=[
            "Get rid of A first. The stations are then sum_h(min(p, q)) and sum_h(sqrt(p * q)).",
            "Cauchy–Schwarz needs a second sum. Multiply by sum_h(p + q) / 2, which is 1.",
            "For Jensen, write sqrt(p * q) as p times an exponential.",
        ],
        why="The first step is the only one that looks at the test. The rest is about P and Q.",
    ),
    "order_minimax": Order(
        lines={
            "A": Line(
                r"Hence $\mathrm{KL}(P, Q) \le 16\Delta^2 T/(K - 1)$.",
                needs="DH",
            ),
            "B": Line(
                r"Choosing $\Delta^2 = (K - 1)/(32T)$, one of the two worlds has pseudo-regret at "
                r"least $\sqrt{(K - 1)T}/75$.",
                needs="AG",
            ),
            "C": Line(
                r"Every arm other than arm 1 has $\mathbb{E}_P[N_k] \le T/(K - 1)$.",
                flaw="Only the least pulled of them must. A learner may pull arm 2 in every round.",
            ),
            "D": Line(
                r"Some arm $i \ne 1$ has $\mathbb{E}_P[N_i] \le T/(K - 1)$. Make world Q by "
                r"raising its mean to $\frac12 + 2\Delta$.",
                needs="F",
            ),
            "E": Line(
                r"With $A = \{N_1 \le T/2\}$, we have $\bar R_P + \bar R_Q \ge "
                r"\frac{T\Delta}{2}\,(P(A) + Q(\text{not } A))$.",
                needs="D",
            ),
            "F": Line(
                r"Fix the learner, and a gap with $\Delta^2 \le \frac1{32}$. In world P, arm 1 "
                r"has mean $\frac12 + \Delta$ and the others $\frac12$."
            ),
            "G": Line(
                r"So $\bar R_P + \bar R_Q \ge \frac{T\Delta}{4}\, e^{-\mathrm{KL}(P, Q)}$, by "
                "Bretagnolle and Huber.",
                needs="E",
            ),
            "H": Line(
                r"Only arm $i$ differs, so $\mathrm{KL}(P, Q) = \mathbb{E}_P[N_i]\, "
                r"\mathrm{KL}(\frac12, \frac12 + 2\Delta)$.",
                needs="D",
            ),
            "I": Line(
                r"So in world P every learner has pseudo-regret at least $\sqrt{(K - 1)T}/75$.",
                flaw="Always pulling arm 1 has no regret in P. Which world is hard depends on the "
                "learner.",
            ),
            "J": Line(
                r"The learner does not know its world, so $\mathbb{E}_Q[N_i] = \mathbb{E}_P[N_i]$.",
                flaw="Its rule is the same in both, but its rewards are not. A good learner pulls "
                "arm $i$ more in Q.",
            ),
        },
        solution="F D H A E G B",
        hints=[
            "World Q is built from what the learner does in world P.",
            "Three lines are false. Try each on a learner that always pulls one arm, and on UCB.",
        ],
        why="One branch keeps the divergence small, and the other turns that into regret.",
    ),
    "order_lai_robbins": Order(
        lines={
            "A": Line(
                r"By consistency in P and in Q, $\ln(\bar R_P + \bar R_Q)$ is in the long run "
                r"below any positive multiple of $\ln T$.",
                needs="E",
            ),
            "B": Line(
                r"So $\liminf \mathbb{E}_P[N_i] / \ln T \ge 1/d$.",
                needs="AG",
            ),
            "C": Line(
                r"So $\mathbb{E}_P[N_i] \ge \ln T / d$ for every $T$.",
                flaw=r"The bound is only a limit. With a small gap, $\ln T / d$ is at first larger "
                "than $T$ itself.",
            ),
            "D": Line(
                r"Let $\varepsilon \to 0$, multiply by $\Delta_i$, and add up over the worse arms.",
                needs="B",
            ),
            "E": Line(
                r"Make world Q by raising a worse arm $i$ to $\mu^* + \varepsilon$. Write $d$ for "
                r"$\mathrm{KL}(\mu_i, \mu^* + \varepsilon)$."
            ),
            "F": Line(
                r"With $A = \{N_i > T/2\}$, we have $\bar R_P + \bar R_Q \ge \frac T4 "
                r"\min(\Delta_i, \varepsilon)\, e^{-d\, \mathbb{E}_P[N_i]}$.",
                needs="E",
            ),
            "G": Line(
                r"Taking logarithms, $d\, \mathbb{E}_P[N_i] \ge \ln T - \ln(\bar R_P + \bar R_Q)$ "
                "plus a constant.",
                needs="F",
            ),
            "H": Line(
                r"The learner is consistent in P, so $\bar R_Q$ is small as well.",
                flaw="Always pulling P's best arm has no regret in P, and linear regret in Q. "
                "Consistency must be assumed of every world.",
            ),
        },
        solution="E F G A B D",
        hints=[
            "Begin by building the second world, and end by letting it approach the first.",
            "Two lines are false. One forgets a limit, and one forgets a world.",
        ],
        why="The learner pays in P for its promise to do well in a world Q that never comes.",
    ),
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
