"""Lesson 14's proofs about UCB."""

from typing import Any

from ...exercises import Chain, Fact, Line, Number, Order, Symbol

GAP = Symbol("arm i's gap, above 0", 0.05, 1, tex=r"\Delta_i")


def _rewards(low: float, high: float, tail: str, exponent: str) -> dict[str, Any]:
    """The setting of Chernoff's bound. A reward is one of K `values`, with their `chances`."""
    return {
        "symbols": {
            "X": Symbol("the rewards of one arm, for t = 1, …, s", low, high, per="round run"),
            "mu": Symbol("their true mean", low, high),
            "eps": Symbol("a distance, above 0", 0.01, high - low),
            "lam": Symbol("any number above 0", 0.01, 2),
            "values": Symbol("", low, high, per="arm"),
            "chances": Symbol("", weights=True),
            "p": Symbol("", weights=True, per="round past"),
        },
        "draws": "p",
        "notation": {"s": "T", "mean": "sum_t(X) / s"},
        "tex": {"mean": r"\tilde\mu_s"},
        "given": ["mu = sum_k(chances * values)"],
        "choose": ["lam"],
        "facts": {
            "markov": Fact(
                "P(Y >= Z) <= E(Y) / Z",
                "P(Y * Z >= 1) <= E(Y) * Z",
                "P(Y >= 1) <= E(Y)",
                when=["Y >= 0", "Z > 0", "Z = E(Z)"],
            ),
            "independent": Fact(
                "X = sum_k(drawn * values)",
                "p = chances",
                shown=False,
                note="The rewards are independent draws, so E(prod_t(…)) = prod_t(E(…)).",
                also=["iid", "indep"],
            ),
            tail: Fact(
                f"E(exp(Y * (X - mu))) <= exp({exponent})",
                f"E(exp(Y * X)) <= exp(Y * mu + {exponent})",
                f"log(E(exp(Y * (X - mu)))) <= {exponent}",
                when="Y = E(Y)",
                note="Y may have either sign.",
                also=["moment generating", "mgf", "condition"],
            ),
        },
    }


CHERNOFF_OUTLINE = Order(
    lines={
        "A": Line(
            "By Markov's inequality, $Z \\ge e^{\\lambda s \\varepsilon}$ has probability at most "
            "$\\mathbb{E}[Z]\\, e^{-\\lambda s \\varepsilon}$.",
            needs="D",
        ),
        "B": Line(
            "The exponent is least at $\\lambda = \\varepsilon$, which gives "
            "$e^{-s\\varepsilon^2/2}$.",
            needs="G",
        ),
        "C": Line(
            "Since $\\mathbb{E}[\\tilde\\mu_s] = \\mu$, we have $\\mathbb{E}[Z] = e^0 = 1$.",
            flaw="The mean of an exponential is not the exponential of the mean. For one reward of "
            "$\\pm 1$ with even chances, and $\\lambda = 1$, it is $(e + 1/e)/2 > 1$.",
        ),
        "D": Line("Fix any $\\lambda > 0$, and let $Z = e^{\\lambda s (\\mu - \\tilde\\mu_s)}$."),
        "E": Line(
            "Each factor is at most $e^{\\lambda^2/2}$, since the rewards are 1-sub-Gaussian.",
            needs="H",
        ),
        "F": Line(
            "The event $\\tilde\\mu_s \\le \\mu - \\varepsilon$ is the same as "
            "$Z \\ge e^{\\lambda s \\varepsilon}$.",
            needs="D",
        ),
        "G": Line(
            "So $\\mathbb{P}[\\tilde\\mu_s \\le \\mu - \\varepsilon] \\le "
            "e^{s\\lambda^2/2 - \\lambda s \\varepsilon}$.",
            needs="AEF",
        ),
        "H": Line(
            "By independence, $\\mathbb{E}[Z]$ is the product of the $s$ factors "
            "$\\mathbb{E}\\, e^{\\lambda(\\mu - X_t)}$.",
            needs="D",
        ),
        "I": Line(
            "By Markov's inequality, $\\mu - \\tilde\\mu_s \\ge \\varepsilon$ has probability at "
            "most $\\mathbb{E}[\\mu - \\tilde\\mu_s] / \\varepsilon$.",
            flaw="Markov's inequality needs a quantity that is never negative. This bound is 0, "
            "yet one fair coin falls $\\frac12$ below its mean half of the time.",
        ),
    },
    solution="D F A H E G B",
    hints=[
        "Nothing can be said about $Z$ before it is defined.",
        "Two lines use Markov's inequality. Which of them meets its condition?",
    ],
    why="The exponential makes the quantity positive, and turns a sum into a product.",
)

CHERNOFF = Chain(
    claim="P(mean <= mu - eps) <= exp(-s * eps**2 / 2)",
    **_rewards(-1, 1, "subgaussian", "Y**2 / 2"),
    solution="""
    let lam = eps
       P(mean <= mu - eps)
    =  P(exp(lam * sum_t(mu - X)) >= exp(lam * s * eps))         # algebra
    <= E(exp(lam * sum_t(mu - X))) / exp(lam * s * eps)          # markov
    =  prod_t(E(exp(lam * (mu - X)))) / exp(lam * s * eps)       # independent
    <= exp(s * lam**2 / 2 - lam * s * eps)                       # subgaussian
    =  exp(-s * eps**2 / 2)                                      # algebra
    """,
    hints=[
        "Markov's Y and Z are the two sides of the event in the line above.",
        "The exponent $s\\lambda^2/2 - \\lambda s\\varepsilon$ is a parabola. Where is it least?",
    ],
    why="Every $\\lambda > 0$ gives a true bound, so we may take the best.",
)

HOEFFDING = Chain(
    claim="P(mean >= mu + eps) <= exp(-2 * s * eps**2)",
    **_rewards(0, 1, "hoeffding", "Y**2 / 8"),
    solution="""
    let lam = 4 * eps
       P(mean >= mu + eps)
    =  P(exp(lam * sum_t(X - mu)) >= exp(lam * s * eps))         # algebra
    <= E(exp(lam * sum_t(X - mu))) / exp(lam * s * eps)          # markov
    =  prod_t(E(exp(lam * (X - mu)))) / exp(lam * s * eps)       # independent
    <= exp(s * lam**2 / 8 - lam * s * eps)                       # hoeffding
    =  exp(-2 * s * eps**2)                                      # algebra
    """,
    hints=[
        "Follow Chernoff's proof, with X - mu in place of mu - X. Leave lam open until the end.",
        "The exponent comes to $s\\lambda^2/8 - \\lambda s\\varepsilon$. Its best $\\lambda$ is no "
        "longer $\\varepsilon$.",
    ],
    why="This is Hoeffding's inequality. Its exponent is four times that of Chernoff's bound.",
)


def _not_case(x: str, statement: str, note: str) -> Fact:
    also = [f"case {x}", f"{x} fails", f"{x} is false", f"{x} does not"]
    return Fact(statement, note=note, also=also)


THREE_CASES = Chain(
    claim="best > muhat + h",
    symbols={
        "best": Symbol("the best arm's upper bound", -1, 3, tex=r"\mathrm{UCB}_*"),
        "mu": Symbol("arm i's true mean", -1, 1, tex=r"\mu_i"),
        "Delta": GAP,
        "muhat": Symbol("arm i's sample mean", -1, 3, tex=r"\hat\mu_i"),
        "N": Symbol("arm i's count", 1, 1e5, tex="N_i"),
        "t": Symbol("the round, at least 2", 2, 1000, whole=True),
        "alpha": Symbol("UCB's parameter, above 0", 0.1, 3),
    },
    notation={
        "mustar": "mu + Delta",
        "h": "sqrt(2 * alpha * log(t) / N)",
        "LCBi": "muhat - h",
        "UCBi": "muhat + h",
    },
    tex={"mustar": r"\mu^*", "LCBi": r"\mathrm{LCB}_i", "UCBi": r"\mathrm{UCB}_i"},
    facts={
        "not_a": _not_case("a", "best > mustar", "The best arm does not look too bad."),
        "not_b": _not_case("b", "muhat <= mu + h", "Arm i's lower bound is not above its mean."),
        "not_c": _not_case(
            "c", "N >= 8 * alpha * log(t) / Delta**2", "Arm i has had enough pulls."
        ),
    },
    solution="""
       best
    >  mustar         # not_a
    =  mu + Delta     # algebra
    >= mu + 2 * h     # not_c
    >= muhat + h      # not_b
    """,
    hints=[
        "Go down from the best arm's upper bound: to its mean, then arm i's mean and estimate.",
        "Put the smallest N that not_c allows into h. How many half-widths fit in the gap?",
    ],
    why="One half-width covers the error of the estimate, and the other is the bonus. That 2, "
    "squared and times the 2 in $h$, is the theorem's 8.",
)

COUNTING = Order(
    lines={
        "A": Line(
            "So in round $t$ each of (a) and (b) has probability at most "
            "$\\sum_{s=1}^t t^{-\\alpha} = t^{1-\\alpha}$.",
            needs="DJ",
        ),
        "B": Line(
            "On every run, $N_i(T) \\le u + \\sum_{t>u} \\mathbf{1}\\{I_t = i \\text{ and } "
            "N_i \\ge u\\}$: at most $u$ pulls are made at a count below $u$.",
            needs="G",
        ),
        "C": Line(
            "Chernoff's bound at $s = N_*$ shows that (a) has probability at most $t^{-\\alpha}$.",
            flaw="Chernoff's bound is for a count that is fixed in advance, and $N_*$ depends on "
            "the rewards. Take Gaussian rewards, $t = 1000$, $\\alpha = 2.5$, and a rule "
            "that stops pulling the arm as soon as it looks too bad. Then (a) can occur at any "
            "count, and its probability is about four times $t^{-\\alpha}$.",
        ),
        "D": Line(
            "If (a) or (b) holds in round $t$, then for some $s \\le t$ the mean of that arm's "
            "first $s$ rewards is off, in that direction, by $\\sqrt{2\\alpha \\ln t / s}$ or more."
        ),
        "E": Line(
            "Hence $\\mathbb{E}[N_i(T)] \\le u + \\sum_{t>u} 2\\, t^{1-\\alpha}$.", needs="AH"
        ),
        "F": Line(
            "When $N_i \\ge u$, case (c) is false. So by the lemma a pull at such a count needs "
            "(a) or (b).",
            needs="G",
        ),
        "G": Line("Let $u$ be $8\\alpha \\ln T / \\Delta_i^2$, rounded up, and at least 1."),
        "H": Line(
            "Taking expectations, $\\mathbb{E}[N_i(T)] \\le u + \\sum_{t>u} "
            "(\\mathbb{P}[\\text{(a)}] + \\mathbb{P}[\\text{(b)}])$.",
            needs="BF",
        ),
        "I": Line(
            "Case (c) is false in every round $t > u$, since by then arm $i$ has had $u$ pulls.",
            flaw="Rounds are not pulls. With two arms and $u \\ge 2$, the first two rounds try "
            "both, so after $u$ rounds arm $i$ has had at most $u - 1$ pulls.",
        ),
        "J": Line(
            "For a fixed $s$, by Chernoff's bound, the mean of $s$ rewards is "
            "$\\sqrt{2\\alpha \\ln t / s}$ too low with probability at most $t^{-\\alpha}$; "
            "and likewise too high."
        ),
    },
    solution="G B F H D J A E",
    hints=[
        "The argument has two parts. One bounds the pulls by cases (a) and (b), and one bounds "
        "their probabilities.",
        "Each part has one false line. Is the count random? Is a round the same as a pull?",
    ],
    why="Count on each run first, and take expectations afterwards.",
)


def _indicator(meaning: str, tex: str = "", per: str = "round") -> Symbol:
    return Symbol(f"1 if {meaning}, else 0", per=per, whole=True, tex=tex)


COUNT = Chain(
    claim="sum_t(pulled) <= u + sum_t(a + b)",
    symbols={
        "pulled": Symbol(
            "1 if round t pulls arm i, else 0",
            high=3,
            per="round",
            whole=True,
            tex=r"\mathbf{1}\{I_t = i\}",
        ),
        "few": _indicator("arm i's count before round t is below u", r"\mathbf{1}\{N_i \lt u\}"),
        "a": _indicator("case (a) holds in round t"),
        "b": _indicator("case (b) holds in round t"),
        "c": _indicator("case (c) holds in round t"),
        "u": Symbol("the threshold, a whole number", 0, 10, whole=True),
    },
    notation={"N": "sum_t(pulled)", "late": "pulled * (1 - few)", "many": "1 - few"},
    tex={
        "N": "N_i(T)",
        "late": r"\mathbf{1}\{I_t = i, N_i \ge u\}",
        "many": r"\mathbf{1}\{N_i \ge u\}",
    },
    given=["pulled <= 1"],
    facts={
        "lemma": Fact(
            "pulled <= a + b + c", note="A pull needs one of the three cases.", also="three cases"
        ),
        "threshold": Fact(
            "c <= few", note="Case (c) needs a count below u.", also=["choice of u", "not c"]
        ),
        "early": Fact(
            "u >= sum_t(pulled * few)",
            note="At most u pulls are made at a count below u.",
            also="at most u",
        ),
        "drop": Fact(
            "X * (1 - few) <= X",
            "X * (1 - c) <= X",
            when="X >= 0",
            note="An indicator is at most 1.",
            also=["indicator", "at most 1"],
        ),
    },
    solution="""
       sum_t(pulled)
    =  sum_t(pulled * few) + sum_t(pulled * (1 - few))     # algebra
    <= u + sum_t(pulled * (1 - few))                       # early
    <= u + sum_t((a + b + c) * (1 - few))                  # lemma
    <= u + sum_t((a + b) * (1 - few))                      # threshold
    <= u + sum_t(a + b)                                    # drop
    """,
    hints=[
        "Split the pulls into two sums before you use the lemma: 1 = few + (1 - few).",
        "Use the lemma only in the sum with 1 - few. There c goes, because few * (1 - few) = 0.",
    ],
    why="Case (c) can hold in every round, so the sum of c is too large to use. Only the pulls at "
    "a small count are few.",
)

UNION = Chain(
    claim="E(a) <= t * q",
    symbols={
        "a": _indicator("case (a) holds in this round", per="run"),
        "low": _indicator("the mean of the best arm's first s rewards is too low", per="arm run"),
        "chances": Symbol("", weights=True),
    },
    index="s",
    draws="chances",
    notation={"t": "K", "q": "max_s(E(low))"},
    facts={
        "stack": Fact("a <= max_s(low)", note="Case (a) needs some count s that is too low."),
        "union": Fact(
            "max_s(X) <= sum_s(X)",
            when="X >= 0",
            note="This gives the union bound.",
            also=["maximum", "Boole"],
        ),
        "largest": Fact(
            "sum_s(X) <= t * max_s(X)",
            "X <= max_s(X)",
            also=["t terms", "t counts", "maximum", "at most q", "definition"],
        ),
    },
    solution="""
       E(a)
    <= E(max_s(low))      # stack
    <= E(sum_s(low))      # union
    =  sum_s(E(low))      # algebra
    <= t * q              # largest
    """,
    hints=[
        "Chernoff's bound is about E(low) at one fixed s, so E must get next to low.",
        "E cannot move past a maximum, but it can move past a sum.",
    ],
    why="We do not know the count, so we allow for all of them. That costs a factor $t$.",
)


def _pulls(least_alpha: float, tail: str, bound: str) -> dict[str, Any]:
    """The setting of the bound on one arm's pulls. The sums are over t = 2, …, T."""
    return {
        "symbols": {
            "N": Symbol("arm i's expected pulls", 0, 1e5, tex=r"\mathbb{E}[N_i(T)]"),
            "u": Symbol("the threshold", 1, 1e5),
            "t": Symbol("the round; sum_t runs over t = 2, …, T", 2, 5, per="round", tex="t"),
            "a": Symbol(
                "the probability of (a) in round t", 0, 5, per="round", tex=r"\mathbb{P}[a_t]"
            ),
            "b": Symbol(
                "the probability of (b) in round t", 0, 5, per="round", tex=r"\mathbb{P}[b_t]"
            ),
            "q": Symbol("the largest probability of either at one fixed count", 0, 1, per="round"),
            "s": Symbol("the count at which q is reached", 1, 3, per="round", whole=True, tex="s"),
            "alpha": Symbol(f"UCB's parameter, above {least_alpha}", least_alpha + 0.01, 4),
            "Delta": GAP,
            "T": Symbol("the number of rounds", 2, 1000, whole=True),
        },
        "notation": {"h": "sqrt(2 * alpha * log(t) / s)"},
        "given": ["t = 2 + earlier(1)", "T = 1 + sum_t(1)"],
        "facts": {
            "counting": Fact("N <= u + sum_t(a + b)", also=["three cases", "lemma"]),
            "union": Fact("a <= t * q", "b <= t * q", note="And likewise for b."),
            tail: Fact(f"q <= {bound}"),
            "integral": Fact(
                "sum_t(t**(1 - X)) <= 1 / (X - 2)",
                "sum_t(t**(-Y)) <= 1 / (Y - 1)",
                when=["X > 2", "Y > 1", "X = max_t(X)", "Y = max_t(Y)"],
                also=["series", "integrate", "int", "converges"],
            ),
            "rounding": Fact("u <= 8 * alpha * log(T) / Delta**2 + 1", also=["ceil", "lceil"]),
        },
    }


PULLS = Chain(
    claim="N <= 8 * alpha * log(T) / Delta**2 + alpha / (alpha - 2)",
    **_pulls(2, "chernoff", "exp(-s * h**2 / 2)"),
    solution="""
       N
    <= u + sum_t(a + b)                                        # counting
    <= u + 2 * sum_t(t * q)                                    # union
    <= u + 2 * sum_t(t**(1 - alpha))                           # chernoff
    <= u + 2 / (alpha - 2)                                     # integral
    <= 8 * alpha * log(T) / Delta**2 + alpha / (alpha - 2)     # rounding
    """,
    hints=[
        "Put the half-width h into Chernoff's bound. The count s cancels.",
        "That leaves q <= t**(-alpha), and the line above has a factor t as well.",
    ],
    why="The 1 from rounding and the sum's $2/(\\alpha - 2)$ make $\\alpha/(\\alpha - 2)$.",
)

BOUNDED_PULLS = Chain(
    claim="N <= 8 * alpha * log(T) / Delta**2 + 2 * alpha / (2 * alpha - 1)",
    **_pulls(0.5, "hoeffding", "exp(-2 * s * h**2)"),
    solution="""
       N
    <= u + sum_t(a + b)                                                # counting
    <= u + 2 * sum_t(t * q)                                            # union
    <= u + 2 * sum_t(t**(1 - 4 * alpha))                               # hoeffding
    <= u + 2 / (4 * alpha - 2)                                         # integral
    <= 8 * alpha * log(T) / Delta**2 + 2 * alpha / (2 * alpha - 1)     # rounding
    """,
    hints=[
        "The algorithm is the same, so the lemma and the counting are too. Only q changes.",
        "Now q <= t**(-4 * alpha). What is X in the integral?",
    ],
    why="The sum is finite when $4\\alpha > 2$. So UCB1, with $\\alpha = 1$, is covered after all.",
)

FLAW = Number(
    solution=6,
    mistakes={
        "Line 1 is sound: it is the greedy rule.": 1,
        "Line 2 is sound. If both errors were below Δ/2, arm 1's estimate would be higher.": 2,
        "Line 3 is sound: the count s is fixed, and (Δ/2)²/2 = Δ²/8.": 3,
        "Line 4 is sound. The sum is below the integral from 0, and expectations add.": 4,
        "Line 5 is sound. Each pull of arm 2 raises its count, so no count is used twice.": 5,
        "Line 7 is false, but it does follow from the lines above it. Look earlier.": 7,
    },
    hints=[
        "Think of the run on which greedy fails: the best arm's first reward is unlucky.",
        "On that run, what happens to each arm's count when arm 2 is pulled?",
    ],
    why="Pulling arm 2 does not change arm 1's count. So one bad count of arm 1 can cause every "
    "later pull. UCB avoids this, because $\\ln t$ raises the index of an arm that is not pulled.",
)

SPLIT = Order(
    lines={
        "A": Line(
            "In that case the theorem gives $N_k \\Delta_k \\le C/\\Delta_k + c\\,\\Delta_k$.",
            needs="E",
        ),
        "B": Line(
            "Every term on the right is at least 0, so in both cases "
            "$N_k \\Delta_k \\le \\delta N_k + C/\\delta + c\\,\\Delta_k$.",
            needs="DG",
        ),
        "C": Line(
            "If $\\Delta_k \\le \\delta$, then $C/\\Delta_k \\le C/\\delta$.",
            flaw="A smaller gap makes $C/\\Delta_k$ larger. Try $\\Delta_k = \\delta/2$.",
        ),
        "D": Line("If $\\Delta_k \\le \\delta$, then $N_k \\Delta_k \\le \\delta N_k$.", needs="F"),
        "E": Line("Consider the case $\\Delta_k > \\delta$.", needs="F"),
        "F": Line("Fix any $\\delta > 0$, and any arm $k$."),
        "G": Line("And this is at most $C/\\delta + c\\,\\Delta_k$.", needs="A"),
        "H": Line(
            "An arm with $\\Delta_k \\le \\delta$ is pulled at most $C/\\delta^2 + c$ times.",
            flaw="Small gaps get more pulls, not fewer. The best arm has gap 0, and is pulled in "
            "nearly all of the $T$ rounds.",
        ),
    },
    solution="F D E A G B",
    hints=[
        "There are two cases: a small gap and a large one.",
        "The theorem helps only with the large gap. A small gap is cheap even with many pulls.",
    ],
    why="An arm with a large gap is rarely pulled, and an arm with a small gap costs little.",
)

NO_GAPS = Chain(
    claim="sum_k(N * Delta) <= 2 * sqrt(C * K * T) + c * sum_k(Delta)",
    symbols={
        "N": Symbol("each arm's expected pulls", 0, 1000, per="arm"),
        "Delta": Symbol("the gaps", 0, 1, per="arm"),
        "T": Symbol("the number of rounds, at least 2", 2, 1000, whole=True),
        "alpha": Symbol("UCB's parameter, above 2", 2.1, 4),
        "delta": Symbol("the gap at which we split, above 0", 0.01, 2),
    },
    notation={"C": "8 * alpha * log(T)", "c": "alpha / (alpha - 2)"},
    given=["N * Delta**2 <= C + c * Delta**2"],
    choose=["delta"],
    facts={
        "split": Fact("N * Delta <= X * N + C / X + c * Delta", when="X > 0", also="two cases"),
        "rounds": Fact(
            "sum_k(N) = T",
            note="One arm is pulled in each round.",
            also=["sum to T", "add up to T", "total"],
        ),
    },
    solution="""
    let delta = sqrt(C * K / T)
       sum_k(N * Delta)
    <= sum_k(delta * N + C / delta + c * Delta)         # split
    =  delta * T + C * K / delta + c * sum_k(Delta)     # rounds
    =  2 * sqrt(C * K * T) + c * sum_k(Delta)           # algebra
    """,
    hints=[
        "Split with X = delta, and sum over the arms. Leave delta open until the end.",
        "You reach $\\delta T + CK/\\delta$. That sum is least when its two terms are equal.",
    ],
    why="The worst gap is about $\\sqrt{K \\ln T / T}$: too small to detect, and large enough "
    "to hurt.",
)
