"""Lesson 18: bandits with context."""

import math

import numpy as np

from ..._support.arrays import Array
from ...exercises import Chain, Exercise, Fact, Function, Number, Symbol
from ...exercises.values import with_arrays

OVERHEAD = Chain(
    claim="sum_n(q * y**2) <= 1 / p",
    index="n",
    symbols={
        "q": Symbol("the experts' weights, which sum to 1", weights=True, tex="q^n"),
        "xi": Symbol(
            "each expert's probability for the arm drawn", 0.01, 1, per="arm", tex=r"\xi^n"
        ),
        "l": Symbol("the loss of the arm drawn, at least 0", 0, 2, tex=r"\ell"),
    },
    notation={"p": "sum_n(q * xi)", "y": "xi * l / p"},
    tex={"y": "y^n"},
    facts={
        "probability": Fact(
            "X**2 <= X",
            "(X / p)**2 <= X / p**2",
            "(X * l / p)**2 <= X * (l / p)**2",
            when=["X >= 0", "X <= 1"],
            note="A probability is at least its own square.",
            also=["square", "advice", "xi"],
        ),
        "bounded": Fact("l <= 1", also=["loss"]),
    },
    solution="""
       sum_n(q * y**2)
    =  l**2 / p**2 * sum_n(q * xi**2)     # algebra
    <= l**2 / p**2 * sum_n(q * xi)        # probability
    =  l**2 / p                           # algebra
    <= 1 / p                              # bounded
    """,
    hints=[
        "Write out y. The factors l and p are the same for every expert, so they leave the sum.",
        "A probability is at least its own square. After that step, the sum is p.",
    ],
    why="The number of experts has gone, because their weights sum to 1.",
)


POTENTIAL = Chain(
    claim="sum_t(u) <= 2 * log(D)",
    symbols={
        "u": Symbol(
            "the squared width of the arm pulled, from 0 to 1", 0, 1, per="round", tex="u_t"
        ),
        "D": Symbol("det V after the last round, over det V at the start", 1, 1000),
    },
    facts={
        "chord": Fact(
            "X <= 2 * log(1 + X)",
            "X / 2 <= log(1 + X)",
            "exp(X / 2) <= 1 + X",
            when=["X >= 0", "X <= 1"],
            also=["logarithm", "concave"],
        ),
        "determinant": Fact("D = prod_t(1 + u)", also=["det", "volume", "telescope", "product"]),
    },
    solution="""
       sum_t(u)
    <= sum_t(2 * log(1 + u))      # chord
    =  2 * log(prod_t(1 + u))     # algebra
    =  2 * log(D)                 # determinant
    """,
    hints=[
        "Bound each round's u by a logarithm.",
        "A sum of logarithms is the logarithm of a product.",
    ],
    why="A large width makes the determinant grow, and the determinant cannot grow much.",
)


def expert_estimates(q: Array, advice: Array, arm: int, loss: float) -> Array:
    p = q @ advice
    return advice[:, arm] * loss / p[arm]


def lin_ucb_index(x: Array, pulled: Array, rewards: Array, radius: float) -> float:
    V = np.eye(len(x)) + pulled.T @ pulled
    theta = np.linalg.solve(V, pulled.T @ rewards)
    return x @ theta + radius * np.sqrt(x @ np.linalg.solve(V, x))


def _bonus(x: Array, pulled: Array) -> float:
    return lin_ucb_index(x, pulled, 0 * pulled[:, 0], 1)


EXERCISES: dict[str, Exercise] = {
    "prove_exp4_overhead": OVERHEAD,
    "rules_needed": Number(
        solution=math.sqrt(2 * 100_000 * 4 * 30 * math.log(4)),
        mistakes={
            "That is EXP3's bound, against the best fixed arm. Use ln N in place of ln K.": (
                math.sqrt(2 * 100_000 * 4 * math.log(4))
            ),
            "There are 4³⁰ rules, and not 4 × 30: each kind of visitor has its own choice.": (
                math.sqrt(2 * 100_000 * 4 * math.log(120))
            ),
            "There are 4³⁰ rules, and not 30⁴.": math.sqrt(2 * 100_000 * 4 * 4 * math.log(30)),
        },
        hints=["A rule chooses one of 4 arms, 30 times over.", "So ln N = 30 ln 4."],
        why="N = 4³⁰ is about 10¹⁸, yet the bound is only √30 times EXP3's. But no computer can "
        "keep 10¹⁸ weights. One EXP3 for each kind of visitor has the same bound.",
    ),
    "prove_potential": POTENTIAL,
    "expert_estimates": Function(
        solution=expert_estimates,
        cases=with_arrays(
            ([0.5, 0.5], [[1.0, 0.0], [0.5, 0.5]], 0, 0.6),
            ([0.2, 0.3, 0.5], [[0.1, 0.9], [1, 0], [0.4, 0.6]], 1, 1.0),
        ),
        mistakes={
            "Divide by the probability p of the arm that was drawn.": (
                lambda q, advice, arm, loss: advice[:, arm] * loss
            ),
            "Divide by the arm's probability p, and not by the expert's weight q.": (
                lambda q, advice, arm, loss: advice[:, arm] * loss / q
            ),
            "Do not multiply by the expert's weight. It has no part in the expert's loss.": (
                lambda q, advice, arm, loss: q * expert_estimates(q, advice, arm, loss)
            ),
        },
        hints=["The arms' probabilities are q @ advice.", "Only one entry of ℓ̂ is not 0."],
        why="An expert is charged in proportion to its advice for the arm that was drawn.",
    ),
    "lin_ucb_index": Function(
        solution=lin_ucb_index,
        cases=with_arrays(
            ([1.0, 0.0], [[1.0, 0.0]], [0.6], 2.0),
            ([0.6, 0.8], [[1, 0], [0.6, 0.6], [0, 0.9]], [1, 0.2, 0], 0.5),
        ),
        mistakes={
            "That is the estimate alone. Add the radius times the width.": (
                lambda x, X, y, r: lin_ucb_index(x, X, y, 0)
            ),
            "The width needs a square root.": (
                lambda x, X, y, r: lin_ucb_index(x, X, y, 0) + r * _bonus(x, X) ** 2
            ),
            "Multiply the width by the radius.": lambda x, X, y, r: lin_ucb_index(x, X, y, 1),
        },
        hints=[
            "With the pulled features as the rows of X, Σ xxᵀ is X.T @ X, and Σ x · reward is "
            "X.T @ rewards.",
            "np.linalg.solve(V, b) gives V⁻¹b.",
        ],
        why="This form solves afresh each time. The package updates V⁻¹, which is faster.",
    ),
    "shared_width": Number(
        solution=math.sqrt(0.36 / 100 + 0.64),
        mistakes={
            "That is the squared width. Take the square root.": 0.36 / 100 + 0.64,
            "That is the width of the arm that was pulled. The new arm also has a part along the "
            "second axis, of which nothing is known.": 0.1,
        },
        figures=3,
        hints=["V is diagonal, with the entries 100 and 1.", "xᵀV⁻¹x = 0.6² / 100 + 0.8² / 1."],
        why="The pulls have removed the doubt about the first feature, and left all of the second.",
    ),
}
