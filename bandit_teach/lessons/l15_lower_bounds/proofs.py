"""Lesson 15's proofs."""

from dataclasses import replace
from typing import Any

from ...exercises import Chain, Fact, Line, Order, Symbol
from ..common.proofs import LOGARITHM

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
_ERRORS = {"PA": "P(A)", "QB": r"Q(\text{not } A)"}
_DIVERGENCE: dict[str, Any] = {
    "notation": {"KL": "sum_h(p * log(p / q))", "Ph": "p", "Qh": "q"},
    "tex": {"KL": r"\mathrm{KL}(P, Q)", "Ph": "P(h)", "Qh": "Q(h)"},
    "index": "h",
}

DIVERGENCE_POSITIVE = Chain(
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
    why="This is Gibbs' inequality. In world P, the expected evidence for P is never negative.",
)

DECOMPOSITION = Chain(
    claim="E(log(Ph / Qh)) = sum_k(E(N) * d)",
    symbols={
        "Ph": Symbol("the history's probability in P", 1e-12, 10, per="run", tex="P(h)"),
        "Qh": Symbol("the history's probability in Q", 1e-12, 10, per="run", tex="Q(h)"),
        "pi": Symbol("the learner's probability for the arm it pulled", 0.1, 1, per="round run"),
        "p": Symbol(
            "round t's reward's probability in P", 0.05, 1, per="round run", tex="p_{I_t}(r_t)"
        ),
        "q": Symbol(
            "that reward's probability in Q", 0.05, 0.5, per="round run", tex="q_{I_t}(r_t)"
        ),
        "d": Symbol(
            "one pull's divergence", 0.01, 0.3, per="arm", tex=r"\mathrm{KL}(\mu_k, \nu_k)"
        ),
        "ratio": Symbol("", 0.001, 2, per="round run"),
        "policy": Symbol("", weights=True, per="round past"),
    },
    draws="policy",
    notation={"N": "sum_t(drawn)", "KL": "E(log(Ph / Qh))"},
    tex={"N": "N_k", "KL": r"\mathrm{KL}(P, Q)", "E": r"\mathbb{E}_P"},
    facts={
        "laws": Fact(
            "Ph = prod_t(pi * p)",
            "Qh = prod_t(pi * q)",
            note="Likewise Qh = prod_t(pi * q), with the same pi.",
            also=["cancel", "product"],
        ),
        "tower": Fact(
            "E(ratio) = sum_k(E(drawn) * d)",
            "p = q * exp(ratio)",
            shown=False,
            note="E(log(p / q)) = sum_k(E(drawn) * d). Here drawn is 1 if round t pulls arm k, "
            "else 0.",
            also=["condition", "fresh"],
        ),
    },
    solution="""
       E(log(Ph / Qh))
    =  E(log(prod_t(pi * p) / prod_t(pi * q)))     # laws
    =  sum_t(E(log(p / q)))                        # algebra
    =  sum_t(sum_k(E(drawn) * d))                  # tower
    =  sum_k(E(N) * d)                             # algebra
    """,
    hints=[
        "Write out both probabilities as products. What cancels?",
        "The logarithm turns the product over the rounds into a sum, and E moves inside the sum.",
    ],
    why="The learner's probabilities are the same in both worlds, so they cancel.",
)

BRETAGNOLLE_HUBER = Chain(
    claim="sum_h(A * p + (1 - A) * q) >= exp(-KL) / 2",
    symbols=_LAWS | {"A": Symbol("1 for a history in A, else 0", per="arm", whole=True)},
    index="h",
    notation=_DIVERGENCE["notation"] | {"PA": "sum_h(A * p)", "QB": "sum_h((1 - A) * q)"},
    tex=_DIVERGENCE["tex"] | _ERRORS,
    facts={
        "smaller": Fact(
            "A * X + (1 - A) * Y >= min(X, Y)",
            "sum_h(A * X + (1 - A) * Y) >= sum_h(min(X, Y))",
            also=["best test", "step 1", "minimum"],
        ),
        "larger": Fact("max(X, Y) <= X + Y", when=["X >= 0", "Y >= 0"], also=["maximum", "step 2"]),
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
        "Get rid of A first. Then aim for sum_h(min(p, q)) and sum_h(sqrt(p * q)).",
        "Cauchy–Schwarz needs a second sum. Multiply by sum_h(p + q) / 2, which is 1.",
        "For Jensen, write sqrt(p * q) as p times an exponential.",
    ],
    why="The first step is the only one that looks at the test. The rest is about P and Q.",
)

_WORLDS = {
    "RP": Symbol("the pseudo-regret in P", 0, 1000, tex=r"\bar R_P"),
    "RQ": Symbol("the pseudo-regret in Q", 0, 1000, tex=r"\bar R_Q"),
    "KL": Symbol("the divergence between the two worlds", 0, 50, tex=r"\mathrm{KL}(P, Q)"),
    "T": Symbol("the number of rounds", 10, 1000, whole=True),
    "Delta": Symbol("the gap, above 0 and with Δ² at most 1/32", 0.01, 0.176),
}
_ARMS = Symbol("the number of arms, at least 2", 2, 10, whole=True)

TWO_REGRETS = Chain(
    claim="RP + RQ >= T * Delta / 4 * exp(-KL)",
    symbols=_WORLDS
    | {
        "Delta": Symbol("the gap, above 0", 0.01, 1),
        "KL": replace(_WORLDS["KL"], high=3),
        "PA": Symbol("the probability of A in world P", tex=_ERRORS["PA"]),
        "QB": Symbol("the probability of not A in world Q", tex=_ERRORS["QB"]),
    },
    facts={
        "cost": Fact(
            "RP >= T * Delta / 2 * PA",
            "RQ >= T * Delta / 2 * QB",
            note="Likewise RQ >= T * Delta / 2 * QB.",
            also=["regret decomposition", "markov"],
        ),
        "huber": Fact(
            "PA + QB >= exp(-KL) / 2",
            note="This is the inequality of Bretagnolle and Huber.",
            also=["Bretagnolle", "BH"],
        ),
    },
    solution="""
       RP + RQ
    >= T * Delta / 2 * (PA + QB)     # cost
    >= T * Delta / 4 * exp(-KL)      # huber
    """,
    hints=[
        "Bound each regret by a probability.",
        "The two probabilities are the two errors of a test.",
    ],
    why="A learner with low regret in both worlds would be a test with two small errors.",
)

_COINS = "log(0.5 / (0.5 + 2 * Delta)) / 2 + log(0.5 / (0.5 - 2 * Delta)) / 2"
_ONE_PULL = r"\mathrm{KL}(\frac12, \frac12 + 2\Delta)"

COINS = Chain(
    claim=f"{_COINS} <= 16 * Delta**2",
    symbols={"Delta": _WORLDS["Delta"]},
    notation={"d": _COINS},
    tex={"d": _ONE_PULL},
    facts={
        "reciprocal": Fact(
            "1 / (1 - X) <= 1 + 2 * X",
            "X / (1 - X) <= 2 * X",
            "1 - X >= 1 / (1 + 2 * X)",
            when=["X >= 0", "X <= 1 / 2"],
            also=["fraction", "1/32"],
        ),
        "logarithm": Fact(*LOGARITHM, "log(Y) >= 1 - 1 / Y", also=["log", "ln", "tangent"]),
        "small": Fact(
            "X * Delta**2 <= X / 32",
            when="X >= 0",
            note="That is, Δ² is at most 1/32.",
            also=["1/32", "assumption", "denominator"],
        ),
    },
    solution="""
       log(0.5 / (0.5 + 2 * Delta)) / 2 + log(0.5 / (0.5 - 2 * Delta)) / 2
    =  log(1 / (1 - 16 * Delta**2)) / 2     # algebra
    <= log(1 + 32 * Delta**2) / 2           # reciprocal
    <= 16 * Delta**2                        # logarithm
    """,
    hints=[
        "Join the two logarithms into one before you use any inequality.",
        r"$(1 + 4\Delta)(1 - 4\Delta) = 1 - 16\Delta^2$. That $16\Delta^2$ is the first X.",
    ],
    why=r"The terms of order $\Delta$ cancel, so a gap $\Delta$ takes about $1/\Delta^2$ pulls to "
    "detect.",
)

MINIMAX = Chain(
    claim="max(RP, RQ) >= T * Delta / 8 * exp(-16 * Delta**2 * T / (K - 1))",
    symbols=_WORLDS
    | {
        "K": _ARMS,
        "N": Symbol("arm i's expected pulls in P", 0, 1000, tex=r"\mathbb{E}_P[N_i]"),
        "d": Symbol("the divergence of one pull of arm i", 0, 0.5, tex=_ONE_PULL),
    },
    facts={
        "two_worlds": Fact("RP + RQ >= T * Delta / 4 * exp(-KL)", also=["two regrets", "huber"]),
        "decomposition": Fact("KL = N * d", note="Only arm i differs between the worlds."),
        "coins": Fact("d <= 16 * Delta**2", also=["one pull", "step 2"]),
        "neglected": Fact(
            "N <= T / (K - 1)", also=["least pulled", "pigeonhole", "choice of i", "step 1"]
        ),
        "average": Fact("max(X, Y) >= (X + Y) / 2", also=["half", "larger", "maximum", "mean"]),
    },
    solution="""
       max(RP, RQ)
    >= (RP + RQ) / 2                                        # average
    >= T * Delta / 8 * exp(-KL)                             # two_worlds
    =  T * Delta / 8 * exp(-N * d)                          # decomposition
    >= T * Delta / 8 * exp(-N * 16 * Delta**2)              # coins
    >= T * Delta / 8 * exp(-16 * Delta**2 * T / (K - 1))    # neglected
    """,
    hints=[
        "The lemma of two worlds is about the sum of the regrets. Get to that sum first.",
        "KL stands under a minus sign, so an upper bound on KL gives a lower bound on the line.",
    ],
    why="Few pulls of arm $i$ give a small divergence, and a small divergence gives large regret.",
)

HARDEST_GAP = Chain(
    claim="T * Delta / 8 * exp(-16 * Delta**2 * T / (K - 1)) = sqrt((K - 1) * T / (32 * e)) / 8",
    symbols={"K": _ARMS, "T": _WORLDS["T"], "Delta": _WORLDS["Delta"]},
    choose=["Delta"],
    solution="""
    let Delta = sqrt((K - 1) / (32 * T))
       T * Delta / 8 * exp(-16 * Delta**2 * T / (K - 1))
    =  sqrt((K - 1) * T / (32 * e)) / 8
    """,
    hints=[
        r"Write the left side as a constant times $\Delta e^{-c\Delta^2}$, and differentiate.",
        r"The derivative is 0 where $2c\Delta^2 = 1$. Here $c = 16T/(K - 1)$.",
    ],
    why=r"The constant $1/(8\sqrt{32e})$ is just above $1/75$.",
)

MINIMAX_OUTLINE = Order(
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
)

LAI_ROBBINS = Order(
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
        "Two lines are false. One leaves out a limit, and one assumes consistency in P only.",
    ],
    why="To do well in Q, the learner must pull arm $i$ often enough in P as well.",
)
