"""Lesson 14's first chains: the bound for explore-then-commit."""

from ...exercises import Chain, Fact, Symbol
from .exp3_proofs import AT_MOST_1

SIZES = {
    "m": Symbol("the pulls of each arm before the learner commits", 1, 100),
    "T": Symbol("the number of rounds", 200, 10_000, whole=True),
}

BOUND = Chain(
    claim="R <= m + T / sqrt(2 * e * m)",
    symbols={
        "R": Symbol("the pseudo-regret", 0, 1e5, tex=r"\bar R_T"),
        "Delta": Symbol("the gap, above 0", 0.01, 2),
        "q": Symbol("the probability of committing to the worse arm"),
        **SIZES,
    },
    facts={
        "cost": Fact(
            "R <= m * Delta + T * Delta * q",
            note="Exploring, and then a wrong commitment.",
            also=["regret decomposition", "exploring"],
        ),
        "hoeffding": Fact("q <= exp(-m * Delta**2)", note="This is Hoeffding's inequality."),
        "peak": Fact(
            "X * exp(-m * X**2) <= 1 / sqrt(2 * e * m)",
            note="The right side is the largest value of the left side.",
            also=["maximum", "maximise", "maximize", "derivative", "calculus"],
        ),
        "bounded": Fact("Delta <= 1", note="The rewards lie between 0 and 1.", also=AT_MOST_1),
    },
    solution="""
       R
    <= m * Delta + T * Delta * q                      # cost
    <= m * Delta + T * Delta * exp(-m * Delta**2)     # hoeffding
    <= m * Delta + T / sqrt(2 * e * m)                # peak
    <= m + T / sqrt(2 * e * m)                        # bounded
    """,
    hints=[
        "Copy the line above, and replace only the part that the fact is about.",
        "For hoeffding, replace q. For peak, X is Delta: replace Delta * exp(-m * Delta**2).",
    ],
    why="The gap has gone from the last line, so the bound holds for every pair of arms.",
)

RATE = Chain(
    claim="m + T / sqrt(2 * e * m) = (1 + 1 / sqrt(2 * e)) * T**(2/3)",
    symbols=SIZES,
    choose=["m"],
    solution="""
    let m = T**(2/3)
       m + T / sqrt(2 * e * m)
    =  (1 + 1 / sqrt(2 * e)) * T**(2/3)
    """,
    hints=[
        "The first term grows with $m$ and the second falls. Give both the same power of $T$.",
        "Solve $m = T / \\sqrt m$ for $m$.",
    ],
    why="The constant $1 + 1/\\sqrt{2e}$ is below 1.5.",
)
