"""What honest students write: LaTeX, side calculations, evident steps, and lucky mistakes."""

import itertools

import numpy as np
import pytest

from bandit_teach import exercises
from bandit_teach._proof_checker.games import Games
from bandit_teach._proof_checker.lines import steps
from bandit_teach._proof_checker.reading import read
from bandit_teach.exercises import Chain, Fact, Symbol


def check(name, chain):
    return exercises.check(name, chain.replace(";", "\n"))


@pytest.mark.parametrize(
    ("ending", "reason"),
    [
        (r"&& \text{because } x \le 1 \text{ here}", r"because x \le 1 here"),
        (r"&& x^{2} \le x", r"x^{2} \le x"),
        (r"\qquad (x = y)", "(x = y)"),
        (r"(\textit{small})", "( small )"),
        (r"& \text{as $\frac{x^{2}}{2} < 1$}", r"as \frac{x^{2}}{2} < 1"),
        (r"\tag{small} \label{eq:large}", "small"),
        (r"\tag{4} \nonumber \\[3pt]", ""),
        (r"\\ % x <= 1", "x <= 1"),
        (r"\\ &\quad \text{by } x > 0", "by x > 0"),
        ("\tag{small}", "small"),  # in a string that is not raw
    ],
)
def test_a_latex_reason_is_no_part_of_the_chain(ending, reason):
    found = steps(f"% a = 0\na &\\le b {ending}\n&= c")
    assert [(step.relation, step.text.strip(" &"), step.reason) for step in found] == [
        ("", "a", ""),
        ("<=", "b", reason),
        ("=", "c", ""),
    ]


@pytest.mark.parametrize(
    "line", [r"2 \text{KL}", r"\text{UCB}_i", r"Q(\text{not } A)", r"\quad b \quad + \quad c"]
)
def test_words_and_gaps_inside_a_formula_are_no_reason(line):
    assert [(x.text, x.reason) for x in steps(f"= {line}", ["KL"])] == [(line, "")]


SOUND = [
    ("prove_commit", r"R &\overset{\text{cost}}{\le} m\Delta + T\Delta q \\"
     r"&\le m\Delta \\ &\quad + T\Delta e^{-m\Delta^2} \quad (q \le e^{-m\Delta^2}) \\"
     r"&\le m + T/\sqrt{2em} && \text{peak, and rewards are from 0 to 1}"),
    ("prove_overhead", r"E(v) = E((\ell_t^{I_t})^2 / w_t^{I_t}) # by definition;"
     r"= \sum_k E(\mathbb{1}_{\{I_t = k\}}) l^2/w = sum_k(Pr[I == k] l^2/w);"
     r"= sum_k(l^2) # P(I_t = k) = w^k; <= K # \ell^k \le 1"),
    ("prove_estimates", r"E(min_k(Lhat)) <= min_k(E(Lhat)) # E min is at most min E;"
     r"= \min_k \sum_t \mathbb{E}[\mathbb{E}_t[\hat\ell_t^k]]; = min_k(L) # unbiased"),
    ("prove_hedge", r"\sum_t \langle w_t, \ell_t \rangle <= sum_t(m + eta/8) # hoeffding;"
     r"= \sum_t \ln(W_{t-1} / \sum_k e^{-\eta L_t^k})/eta + eta T/8 # weights;"
     r"<= ln W_0/eta + min_k(L) + eta T/8 # W_T >= exp(-eta min_k(L))"),
    ("prove_exp3", r"E(\sum_t \langle w_t, \hat\ell_t \rangle);"
     "<= E(min_k(Lhat)) + ln K/eta + eta TK/2 # links 2, 3 and 6;"
     "<= min_k(L) + ln K/eta + eta TK/2 # links 4 and 5"),
    ("prove_minimax", "max(RP, RQ) = (RP + RQ + |RP - RQ|)/2; >= (RP + RQ)/2 # a size is positive;"
     ">= T Delta exp(-N d)/8 # two worlds, decomposition;"
     ">= T Delta exp(-16 Delta^2 T/(K - 1))/8 # coins, neglected"),
    ("prove_counting", "N <= u + sum_t((a + b)(1 - few)) # early, lemma, threshold;"
     "= u + sum_t(a + b - a few - b few); <= u + sum_t(a + b) # both products are at least 0"),
    ("prove_coins", "d <= 8 Delta^2/(1 - 16 Delta^2) # logarithm; <= 16 Delta^2 # Δ² ≤ 1/32"),
    ("prove_telescope", "WT >= exp(-eta min_k(Lhat)) # largest;"
     "Hence sum_t(m) = (ln K - ln WT)/eta # weights; <= ln K/eta + min_k(Lhat) # see above"),
    ("prove_three_cases", "best > mustar # not_a; Delta^2 >= 4 h^2 # not_c;"
     "muhat + h <= mu + 2h # not_b; <= mustar # by the root of that; < best # line 1"),
    ("prove_divergence_positive", "sum_h(q - p) = 0; -KL <= sum_h(q) - 1 # logarithm; = 0"),
    ("prove_commit", "R <= m Delta + T Delta q # two ways to gather regret;"
     "<= m + T Delta q # no gap is wider; <= m + T/sqrt(2em) # hoeffding, peak"),
    ("prove_pulls", "N <= u + 2 sum_t(t^(1 - alpha)) # counting, union, chernoff;"
     "<= u + 2/(alpha - 2) # integral; <= 8 alpha ln T/Δ² + alpha/(alpha - 2)"
     "# as u <= 1 + 8 alpha ln T/Δ²"),
    ("prove_counting", r"N <= u + \sum_t 1[I_t = i](1 - 1[N_i<u]) # early;"
     r"= u + \sum_t \mathbb{1}(I_t = i, N_i \geq u);"
     "<= u + sum_t((a + b)(1 - few)) # lemma, threshold; <= u + sum_t(a + b) # drop"),
    ("prove_bounded_pulls", "For one round: t q <= t^(1 - 4 alpha) # hoeffding;"
     "N <= u + 2 sum_t(t q) # counting, union; <= u + 2 sum_t(t^(1 - 4 alpha)) # line 2;"
     "<= u + 1/(2 alpha - 1) # integral; <= 8 alpha ln T/Δ² + 2α/(2α - 1) # rounding"),
    ("prove_counting", r"N <= u + sum_t(late) # early;"
     r"<= u + \sum_t (a_t + b_t) \mathbf{1}\{N_i \ge u\} # lemma, threshold;"
     "<= u + sum_t(a + b) # drop"),
    ("prove_counting", "late <= (a + b)(1 - few) # lemma, threshold; <= a + b # drop;"
     "N <= u + sum_t(a + b) # early, see above"),
    ("prove_divergence_positive", "exp(-KL) <= sum_h(q) # jensen; = 1; KL >= 0 # take logs"),
    ("prove_commit_rate", r"let m = \sqrt[3]{T^2}; m + T/sqrt(2em) = (1 + 1/sqrt(2e)) T^(2/3)"),
    ("prove_coins", r"\mathrm{KL}(\tfrac12, \dfrac{1}{2} + 2\Delta) = log(1/(1 - 16 Delta^2))/2;"
     "<= log(1 + 32 Delta^2)/2 # reciprocal; <= 16 Delta^2 # logarithm"),
    ("prove_exp3", "E(sum_t(paid)) - min_k(L) <= E(sum_t(m)) + eta TK/2 - min_k(L) # links 2, 6;"
     "<= ln K/eta + eta TK/2 # links 3 to 5"),
    ("prove_exp4_overhead", r"\sum_{n=1}^N q^n (y^n)^2 <= sum_n(q (xi/p)^2) # boundedness;"
     "<= 1/p # probability"),
    ("prove_commit", "R <= m + T Delta q # cost, bounded; <= m + T Delta e^(-m Δ²) # bound on q;"
     "<= m + T/sqrt(2em) # peak"),
    ("prove_union", "E(a) <= E(max_s(low)) # stack; <= E(sum_s(low)) # a max is at most a sum;"
     "<= t q # definition of q"),
]  # fmt: skip


@pytest.mark.parametrize(("name", "chain"), SOUND)
def test_a_sound_attempt_passes(name, chain):
    reply = check(name, chain)
    assert reply.passed, reply.text


GIBBS = "prove_divergence_positive"
UNSOUND = [
    (GIBBS, "KL >= sum_h(q) - sum_h(p) # logarithm", "logarithm gives: sum_h(p * (1 - "),
    (GIBBS, "KL >= log(sum_h(q)) # jensen", "alone does not give"),
    (GIBBS, "KL >= sum_h(p - q) # logarithm; = sum_h(q) - 1", "only because weights add up"),
    (GIBBS, "-KL = sum_h(p log(q) - p log(p)); <= 0 # jensen", "True"),
    (GIBBS, "-KL = sum_h(p log(q/p)); <= 1 - 1 # logarithm", "whole claim"),
    (GIBBS, "log(q/p) <= q/p - 1 # logarithm; 0 <= -sum_h(p log(q/p)) # above", "whole claim"),
    (GIBBS, "KL >= 0 # each term is positive", "needs a fact"),
    ("prove_estimates", "E(lhat) = E(l drawn)/E(w) # estimate", "ratio of the means"),
    ("prove_estimates", "P(I_t = k)/E(w) = E(drawn/w)", "ratio of the means"),
    (GIBBS, "KL >= -log(sum_h(p)) # jensen", "alone does not give"),
    ("prove_estimates", "E(lhat) = l E(drawn) E(w)^(-1) # estimate", "ratio of the means"),
    ("prove_estimates", "E(min_k(Lhat)) <= min_k(E(Lhat)) # expectation is linear", "needs a fact"),
    ("prove_overhead", "sum_k(l^2) <= K # this is clear from the above", "needs a fact"),
    ("prove_overhead", "sum_k(l^2) <= K # because l >= 0", "needs a fact"),
    ("prove_coins", "-log(1 - 16 Delta^2) < log(1 + 32 Delta^2) # reciprocal", "gives only <="),
    ("prove_three_cases", "2h <= Delta; best > mu + 2h # not_a, above", "Give the reason"),
    ("prove_three_cases", "best >= mustar # not_a; 2h <= Delta # not_c", "Every step is sound"),
    ("prove_overhead", "K - sum_k(1 - l^2) <= K # drop the sum", "needs a fact"),
    ("prove_mix_loss", "v + (3 - eta) >= v # drop a term", "needs a fact"),  # 3 ends eta's range
    ("prove_best_rate", "K + (eta - 1)^2 >= K", "Give the reason"),
    (GIBBS, "sum_h(p) = 1; KL >= 0 # see above", "needs a fact"),
    (GIBBS, "-KL <= 0 # logarithm; KL >= 0 # see above", "whole claim"),
    ("prove_tuning", "let eta = x; ln K/eta + eta TK/2 = sqrt(2TK ln K)", "waits for your choice"),
]


@pytest.mark.parametrize(("name", "chain", "words"), UNSOUND)
def test_an_unsound_attempt_is_told_why(name, chain, words):
    reply = check(name, chain)
    assert reply.passed is False and words in reply.text, reply.text


def test_a_weight_that_is_not_random_may_divide_a_mean():
    assert "✗" not in check("prove_overhead", "E(lhat) = l E(drawn)/E(w) # estimate").text


def test_an_instance_far_from_the_readers_line_is_not_shown():
    start = "log(sum_k(w exp(-eta lhat)))"
    for line in "sum_k(w (1 - eta lhat + eta lhat^2/2)) - 1", "eta^2 v", "log(1 + eta^2 v/2)":
        instance = check("prove_mix_loss", f"{start} <= {line} # parabola").text.split("gives:")[1:]
        assert all(text.count("log") == 1 for text in instance)


def test_only_a_fact_that_the_reader_named_is_called_spare():
    line = "sum_t(log(Wbefore) - log(W)) = log(K) - log(WT)"
    assert "does not need" not in check("prove_telescope", f"{line} # it telescopes").text
    assert "does not need largest" in check("prove_telescope", f"{line} # largest").text


@pytest.mark.parametrize("same", [{}, {"same": Fact("P(abs(x) >= c) = P(x**2 >= c**2)")}])
def test_markov_gives_chebyshev(same):
    exercise = Chain(
        claim="P(abs(x) >= c) <= E(x**2) / c**2",
        symbols={
            "x": Symbol("random", -2, 2, per="run"),
            "c": Symbol("above 0", 0.1, 2),
            "w": Symbol("", weights=True),
        },
        draws="w",
        facts={"markov": Fact("P(X >= Y) <= E(X) / Y", when=["X >= 0", "Y > 0", "Y = E(Y)"])}
        | same,
        solution="P(|x| >= c) = P(x^2 >= c^2) \n <= E(x^2) / c^2  # markov",
    )
    assert exercise.check(exercise.solution)
    assert exercise.check("P(|x|/c >= 1) = P(x^2/c^2 >= 1)\n<= E(x^2/c^2) # markov")
    assert not exercise.check(f"{exercise.claim} # markov")


def test_an_event_does_not_learn_a_sign_from_an_absolute_value():
    assert "✗" in check(GIBBS, "P(|KL| >= 0.1) = P(KL >= 0.1)").text


def test_a_conditional_mean_averages_the_runs_with_the_same_past():
    symbols = {"w": Symbol("", weights=True, per="round past"), "x": Symbol("", per="run")}
    games = Games.random(symbols, 3, 2, "w")
    w, x = games("w")[-1], games("x")[-1].ravel()
    runs = list(itertools.product(range(2), repeat=3))
    chances = np.array([w[i, range(3), run].prod() for i, run in enumerate(runs)])
    found = games(read("E_t(x)", ["x"]))[-1]
    for (i, run), t in itertools.product(enumerate(runs), range(3)):
        alike = [other[:t] == run[:t] for other in runs]
        assert found[i, t].item() == pytest.approx(np.average(x, weights=chances * alike))
