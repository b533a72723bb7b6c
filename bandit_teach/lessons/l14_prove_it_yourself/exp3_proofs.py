"""Lesson 14's proofs about EXP3 and Hedge."""

from ...exercises import Chain, Fact, Line, Order, Symbol
from ..common.proofs import ETA, LOGARITHM, potential

WEIGHTS = Symbol("one round's weights, which are positive and sum to 1", weights=True, tex="w^k")
ALL_WEIGHTS = Symbol("the weights, which sum to 1 in each round", weights=True, per="round")
ADAPTED_WEIGHTS = Symbol(
    "the weights, which depend on the earlier draws", weights=True, per="round past"
)
LOSSES = Symbol("the losses, from 0 to 1, fixed in advance", 0, 1, per="round arm")
SIZES = {
    "K": Symbol("the number of arms, at least 2", 2, 100, whole=True),
    "T": Symbol("the number of rounds", 1, 10_000, whole=True),
    "eta": Symbol("the rate, above 0", 0.001, 10),
}

ESTIMATE = Fact(
    "lhat = drawn * l / w",
    "p = w",
    note="Here drawn is 1 for the arm that is drawn, else 0. Give this reason also when you use "
    "that an arm is drawn with probability w, as in E(drawn / w) = 1.",
    also=[
        "unbiased",
        "link 5",
        "tower",
        "past",
        "estimator",
        "importance",
        "probability",
        "I_t = k",
    ],
)
JENSEN = Fact(
    "E(min_k(X)) <= min_k(E(X))",
    "max_k(E(X)) <= E(max_k(X))",
    also=["Jensen", "link 4", "concave", "convex", "minimum", "minima", "min", "smallest"],
)
LARGEST = Fact(
    "sum_k(X) >= max_k(X)",
    "log(sum_k(exp(Y))) >= max_k(Y)",
    "-log(sum_k(exp(-eta * Y))) / eta <= min_k(Y)",
    when="X >= 0",
    also=["one term", "single term", "drop", "keep", "biggest", "maximum", "max", "best"],
)
TELESCOPING = ["telescope", "potential", "update"]
AT_MOST_1 = ["at most 1", "at most one", "0, 1", "0 and 1", "0 to 1", "zero and one", "exceed"]


PARABOLA = Order(
    lines={
        "A": Line(
            "So $f'$ never falls on $[0, \\infty)$, and there $f'(x) \\ge f'(0) = 0$.", needs="F"
        ),
        "B": Line(
            "Since $e^{-x} > 0$, we have $f''(x) \\ge 0$ for every real $x$.",
            flaw="At $x = -1$ the second derivative is $1 - e < 0$. Link 1 itself fails there.",
        ),
        "C": Line("That is, $e^{-x} \\le 1 - x + x^2/2$ for $x \\ge 0$.", needs="G"),
        "D": Line(
            "Differentiating, $f'(x) = -1 + x + e^{-x}$ and $f''(x) = 1 - e^{-x}$.", needs="E"
        ),
        "E": Line("Let $f(x) = 1 - x + x^2/2 - e^{-x}$."),
        "F": Line("For $x \\ge 0$ we have $e^{-x} \\le 1$, and so $f''(x) \\ge 0$.", needs="D"),
        "G": Line(
            "So $f$ never falls on $[0, \\infty)$, and there $f(x) \\ge f(0) = 0$.", needs="A"
        ),
    },
    solution="E D F A G C",
    hints=[
        "Begin with the line that says what $f$ is.",
        "Work back down from $f''$ to $f'$ to $f$. One line claims too much about $f''$.",
    ],
    why="A function that starts at 0 and never falls is never negative. We use that twice.",
)

MIX_LOSS = Chain(
    claim="log(sum_k(w * exp(-eta * lhat)))"
    " <= -eta * sum_k(w * lhat) + eta**2 / 2 * sum_k(w * lhat**2)",
    symbols={
        "w": WEIGHTS,
        "lhat": Symbol(
            "the estimates: any numbers of at least 0", 0, 30, per="arm", tex=r"\hat\ell^k"
        ),
        "eta": ETA,
    },
    notation={"m": "-log(sum_k(w * exp(-eta * lhat))) / eta", "v": "sum_k(w * lhat**2)"},
    facts={
        "parabola": Fact(
            "exp(X) <= 1 + X + X**2 / 2",
            when="X <= 0",
            note="This is link 1.",
            also=["link 1", "Taylor", "quadratic", "exponential"],
        ),
        "logarithm": Fact(
            *LOGARITHM,
            note="This holds wherever the logarithm exists.",
            also=["log", "ln", "tangent", "concave"],
        ),
    },
    solution="""
       log(sum_k(w * exp(-eta * lhat)))
    <= log(sum_k(w * (1 - eta * lhat + (eta * lhat)**2 / 2)))                 # parabola
    =  log(1 - eta * sum_k(w * lhat) + eta**2 / 2 * sum_k(w * lhat**2))       # algebra
    <= -eta * sum_k(w * lhat) + eta**2 / 2 * sum_k(w * lhat**2)               # logarithm
    """,
    hints=[
        "In the parabola, X is all that stands in the exponent: -eta * lhat.",
        "Copy the first line, and put (1 + X + X**2 / 2), with that X, where exp(X) stands.",
    ],
    why="The weights sum to 1, which supplies the 1 that $\\ln(1 + z) \\le z$ needs.",
)

TELESCOPE = Chain(
    claim="sum_t(m) <= min_k(Lhat) + log(K) / eta",
    symbols={
        "w": ALL_WEIGHTS,
        "lhat": Symbol("the estimates on one run, at least 0", 0, 20, per="round arm"),
        "eta": ETA,
    },
    **potential("lhat", "Lhat", r"\hat L"),
    facts={
        "weights": Fact("w = exp(-eta * Lbefore) / Wbefore", also=TELESCOPING),
        "largest": LARGEST,
    },
    solution="""
       sum_t(m)
    =  sum_t(log(Wbefore) - log(W)) / eta                # weights
    =  (log(K) - log(sum_k(exp(-eta * Lhat)))) / eta     # algebra
    <= (log(K) - log(max_k(exp(-eta * Lhat)))) / eta     # largest
    =  min_k(Lhat) + log(K) / eta                        # algebra
    """,
    hints=[
        "Write out the sum for three rounds. Only $\\ln W_0$ and $\\ln W_T$ are left.",
        "They are called W0 and WT here. Mind their signs, and keep the division by eta.",
    ],
    why="The sum stands under a minus sign, so making it smaller makes the line larger.",
)

OVERHEAD = Chain(
    claim="E(sum_k(w * lhat**2)) <= K",
    symbols={
        "w": WEIGHTS,
        "l": Symbol("the losses, at least 0", 0, 2, per="arm", tex=r"\ell^k"),
        "lhat": Symbol(
            "the estimates, which depend on the draw", 0, 200, per="arm run", tex=r"\hat\ell^k"
        ),
        "p": Symbol("", weights=True),
    },
    draws="p",
    notation={"v": "sum_k(w * lhat**2)"},
    tex={"E": r"\mathbb{E}_t"},
    facts={
        "estimate": ESTIMATE,
        "bounded": Fact("l <= 1", also=AT_MOST_1),
    },
    solution="""
       E(sum_k(w * lhat**2))
    =  sum_k(w * E(lhat**2))         # algebra
    =  sum_k(w * w * (l / w)**2)     # estimate
    =  sum_k(l**2)                   # algebra
    <= K                             # bounded
    """,
    hints=[
        "Within one round the weights are fixed, so E may move inside the sum and past w.",
        "Arm k's estimate is l / w with probability w, and otherwise 0. What is E(lhat**2)?",
    ],
    why="The square brings two factors of $1/w$. The weight and the draw's chance cancel them.",
)

ESTIMATES = Chain(
    claim="E(min_k(sum_t(lhat))) <= min_k(sum_t(l))",
    symbols={
        "w": ADAPTED_WEIGHTS,
        "l": LOSSES,
        "lhat": Symbol("the estimates, which depend on the draws", 0, 100, per="round arm run"),
        "p": Symbol("", weights=True, per="round past"),
    },
    draws="p",
    notation={"Lhat": "sum_t(lhat)", "L": "sum_t(l)"},
    tex={"Lhat": r"\hat L_T^k", "L": "L_T^k"},
    facts={"jensen": JENSEN, "estimate": ESTIMATE},
    solution="""
       E(min_k(sum_t(lhat)))
    <= min_k(E(sum_t(lhat)))     # jensen
    =  min_k(sum_t(E(lhat)))     # algebra
    =  min_k(sum_t(l))           # estimate
    """,
    hints=[
        "The estimates are right only on average, so E must get next to lhat.",
        "Moving E past the minimum gives an inequality. Moving it past the sum gives an equality.",
    ],
    why="Given the earlier draws, the estimate has mean $w \\cdot \\ell / w = \\ell$. By the tower "
    "rule that is its mean overall.",
)

OUTLINE = Order(
    lines={
        "A": Line(
            "The overhead of a round is at most $K$ on every run, so $\\sum_t v_t \\le TK$.",
            flaw="With weights $(0.1, 0.9)$ and losses $(1, 1)$, drawing arm 1 gives "
            "$v = 0.1 \\times 10^2 = 10$, and $K = 2$. Only the mean is at most $K$.",
        ),
        "B": Line(
            "So the expected loss is at most "
            "$\\mathbb{E} \\min_k \\hat L_T^k + \\frac{\\ln K}{\\eta} + \\frac\\eta2 \\sum_t "
            "\\mathbb{E}\\, v_t$.",
            needs="H",
        ),
        "C": Line(
            "In each round the loss paid is $w_t \\cdot \\hat\\ell_t$, which is at most "
            "$m_t + \\frac\\eta2 v_t$."
        ),
        "D": Line(
            "The estimates are unbiased, so $\\mathbb{E} \\min_k \\hat L_T^k = \\min_k L_T^k$.",
            flaw="Take one round, weights $(\\frac12, \\frac12)$ and losses $(1, 1)$. The arm that "
            "is not drawn has estimate 0, so the left side is 0, and the right side is 1.",
        ),
        "E": Line(
            "Hence the expected regret is at most $\\frac{\\ln K}{\\eta} + \\frac{TK\\eta}{2}$.",
            needs="BGI",
        ),
        "F": Line(
            "The mix losses telescope: "
            "$\\sum_t m_t \\le \\min_k \\hat L_T^k + \\frac{\\ln K}{\\eta}$."
        ),
        "G": Line("In each round $\\mathbb{E}\\, v_t = \\sum_k (\\ell_t^k)^2 \\le K$."),
        "H": Line(
            "So on every run the total loss is at most "
            "$\\min_k \\hat L_T^k + \\frac{\\ln K}{\\eta} + \\frac\\eta2 \\sum_t v_t$.",
            needs="CF",
        ),
        "I": Line(
            "We have $\\mathbb{E} \\min_k \\hat L_T^k \\le \\min_k \\mathbb{E}\\, \\hat L_T^k = "
            "\\min_k L_T^k$."
        ),
    },
    solution="C F H B I G E",
    hints=[
        "First get a bound that holds on every run. Only then take expectations.",
        "Two pairs of lines say nearly the same thing. Try each on one round with two arms.",
    ],
    why="Links 2 and 3 hold on every run, and links 4 to 6 only in expectation.",
)

THEOREM = Chain(
    claim="E(sum_t(paid)) - min_k(L) <= log(K) / eta + eta * T * K / 2",
    symbols={
        "paid": Symbol(
            "the loss paid, which by the bridge is the dot loss of the estimate",
            0,
            1e4,
            per="round run",
            tex=r"\ell_t^{I_t}",
        ),
        "m": Symbol("the mix loss", 0, 1e4, per="round run"),
        "v": Symbol("the overhead", 0, 1e3, per="round run"),
        "eta": Symbol("the rate, above 0", 0.01, 2),
        "w": Symbol("", weights=True, per="round past"),
        "l": LOSSES,
        "lhat": Symbol("the estimates", 0, 1e3, per="round arm run"),
    },
    notation={"Lhat": "sum_t(lhat)", "L": "sum_t(l)", "dot": "paid"},
    tex={"Lhat": r"\hat L_T^k", "L": "L_T^k", "dot": r"w_t \cdot \hat\ell_t"},
    draws="w",
    given=[
        "w = exp(-eta * earlier(lhat)) / sum_k(exp(-eta * earlier(lhat)))",
        "lhat = drawn * l / w",
        "paid = sum_k(drawn * l)",
        "m = -log(sum_k(w * exp(-eta * lhat))) / eta",
        "v = sum_k(w * lhat**2)",
    ],
    facts={
        "link2": Fact("paid <= m + eta / 2 * v", also="bridge"),
        "link3": Fact("sum_t(m) <= min_k(Lhat) + log(K) / eta", also="telescope"),
        "link4": JENSEN,
        "link5": Fact("E(Lhat) = L", "E(lhat) = l", also=["unbiased", "estimate", "tower"]),
        "link6": Fact("E(v) <= K", also=["overhead", "second moment", "variance"]),
    },
    solution="""
       E(sum_t(paid)) - min_k(L)
    <= E(sum_t(m) + eta / 2 * sum_t(v)) - min_k(L)                          # link2
    <= E(min_k(Lhat)) + log(K) / eta + eta / 2 * sum_t(E(v)) - min_k(L)     # link3
    <= min_k(E(Lhat)) + log(K) / eta + eta / 2 * sum_t(E(v)) - min_k(L)     # link4
    =  log(K) / eta + eta / 2 * sum_t(E(v))                                 # link5
    <= log(K) / eta + eta * T * K / 2                                       # link6
    """,
    hints=[
        "Use the links in their order, one to a line, and carry the rest of the line along.",
        "What holds on every run holds inside E too. Begin by replacing paid.",
    ],
    why="Each link changes one part of the line, and expectations add.",
)

BEST_RATE = Chain(
    claim="log(K) / eta + eta * T * K / 2 >= sqrt(2 * T * K * log(K))",
    symbols=SIZES,
    facts={"square": Fact("X**2 >= 0", also=["nonnegative", "never negative", "drop"])},
    solution="""
    let a = log(K) / eta
    let b = eta * T * K / 2
       a + b
    =  (sqrt(a) - sqrt(b))**2 + 2 * sqrt(a * b)     # algebra
    >= 2 * sqrt(a * b)                              # square
    =  sqrt(2 * T * K * log(K))                     # algebra
    """,
    hints=[
        "Call the two terms $a$ and $b$. Their product has no $\\eta$ in it.",
        "Multiply out $(\\sqrt a - \\sqrt b)^2$.",
    ],
    why="This is the inequality of the arithmetic and geometric means, $a + b \\ge 2\\sqrt{ab}$.",
)

TUNING = Chain(
    claim="log(K) / eta + eta * T * K / 2 = sqrt(2 * T * K * log(K))",
    symbols=SIZES,
    choose=["eta"],
    solution="""
    let eta = sqrt(2 * log(K) / (T * K))
       log(K) / eta + eta * T * K / 2
    =  sqrt(2 * T * K * log(K))     # algebra
    """,
    hints=[
        "Your last proof dropped a square. When is that square 0?",
        "Solve $\\ln K / \\eta = \\eta TK / 2$ for $\\eta$.",
    ],
    why="The square is 0 exactly when the two terms are equal.",
)

HEDGE = Chain(
    claim="sum_t(sum_k(w * l)) - min_k(L) <= log(K) / eta + eta * T / 8",
    symbols={"w": ALL_WEIGHTS, "l": Symbol("the losses, from 0 to 1", per="round arm"), "eta": ETA},
    **potential("l", "L", "L"),
    facts={
        "hoeffding": Fact(
            "log(sum_k(w * exp(X * l))) <= X * sum_k(w * l) + X**2 / 8",
            "sum_k(w * exp(X * l)) <= exp(X * sum_k(w * l) + X**2 / 8)",
            "log(sum_k(w * exp(X * (l - sum_k(w * l))))) <= X**2 / 8",
            "sum_k(w * l) <= -log(sum_k(w * exp(-X * l))) / X + X / 8",
            when="X = max_k(X)",
            note="This is Hoeffding's lemma.",
        ),
        "weights": Fact("w = exp(-eta * Lbefore) / Wbefore", also=["link 3", *TELESCOPING]),
        "largest": Fact(*LARGEST.statements, when=LARGEST.when, also=["link 3", *LARGEST.also]),
    },
    solution="""
       sum_t(sum_k(w * l)) - min_k(L)
    <= sum_t(m + eta / 8) - min_k(L)                                           # hoeffding
    =  (log(K) - log(sum_k(exp(-eta * L)))) / eta + eta * T / 8 - min_k(L)     # weights
    <= (log(K) - log(max_k(exp(-eta * L)))) / eta + eta * T / 8 - min_k(L)     # largest
    =  log(K) / eta + eta * T / 8                                              # algebra
    """,
    hints=[
        "Put $X = -\\eta$ in Hoeffding's lemma, and solve for the dot loss. That replaces link 2.",
        "It gives sum_k(w * l) <= m + eta / 8. The rest is your proof of link 3, without the hats.",
    ],
    why="Nothing is estimated, so links 4 to 6 are not needed, and the bound holds on every table.",
)
