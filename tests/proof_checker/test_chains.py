"""The checker of chains, as a sceptic would try it."""

import ast
import itertools
import random
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_teach import exercises
from bandit_teach._proof_checker.expressions import factors, product, substitute
from bandit_teach._proof_checker.games import Games, typical
from bandit_teach._proof_checker.lines import steps
from bandit_teach._proof_checker.reading import Print, read
from bandit_teach._proof_checker.typesetting import tex, typed
from bandit_teach.exercises import Chain, Fact, Symbol
from bandit_teach.lessons.l14_prove_it_yourself import exercises as lesson14
from bandit_teach.lessons.l15_lower_bounds import exercises as lesson15

EXERCISES = lesson14.EXERCISES | lesson15.EXERCISES
CHAINS = [name for name, exercise in EXERCISES.items() if isinstance(exercise, Chain)]
START = "log(sum_k(w * exp(-eta * lhat)))"
MIDDLE = "log(sum_k(w * (1 - eta * lhat + (eta * lhat)**2 / 2)))"
GOAL = "-eta * sum_k(w * lhat) + eta**2 / 2 * sum_k(w * lhat**2)"
OVERHEAD = "E(sum_k(w * lhat**2))"

# None of these is the exercise's own solution. A semicolon stands for a new line.
SOUND = {
    "prove_mix_loss": [
        f"{START}; <= {MIDDLE} # parabola; <= {GOAL} # logarithm",
        f"{START}; <= sum_k(w * exp(-eta * lhat)) - 1 # logarithm; <= {GOAL} # parabola",
        f"{GOAL}; >= {MIDDLE} # logarithm; >= {START} # parabola",
        f"<= {MIDDLE} # parabola; <= {GOAL} # logarithm",
        f"{START} <= {MIDDLE} # parabola; {MIDDLE} <= {GOAL} # logarithm",
        f"{START} <= # parabola; {MIDDLE}; <= -eta * w@lhat; + eta^2/2 * w@lhat^2 # logarithm",
        f"log(sum_k(w / exp(lhat * eta))); <= {MIDDLE} # parabola; <= {GOAL} # logarithm",
        f"log(sum_k(w * exp(-eta)**lhat)); <= {MIDDLE} # parabola; <= {GOAL} # logarithm",
        f"{START}; <= {MIDDLE} # parabola; <= log(exp({GOAL})) # logarithm",
        f"{START}; <= log(sum_k(w * ((eta*lhat - 1)^2 + 1)) / 2) # parabola; <= {GOAL} # logarithm",
        f"{START} - ({GOAL}); <= {MIDDLE} - ({GOAL}) # parabola; <= 0 # logarithm",
        f"{START}; = {START}/3 + 2*{START}/3 # algebra; <= {MIDDLE} # parabola; <= {GOAL} # "
        f"logarithm",
        f"let z = {GOAL}; {START}; <= log(1 + z) # parabola and algebra; <= z # logarithm",
        "ln(Σ_k(w_k e^(−η ℓ̂_k))); ≤ ln(1 − η w@ℓ̂ + ½ η² Σₖ(wₖ ℓ̂ₖ²)) # by the parabola;"
        "≤ η²/2 · sum(w·l_hat^2) - η sum(w[k] lhat[k]) # Logarithm",
        r"\ln \sum_{k=1}^K w^k e^{-\eta\hat{\ell}^k} &\leq \ln\Big(1 - \eta\, w \cdot \hat\ell"
        r" + \tfrac{\eta^2}2 v\Big) && \text{link 1} \\ &\le \frac12 \eta^2 v"
        r" - \eta \sum_k w^k \hat\ell^k \quad \text{logarithm}",
        f"-eta m; <= {MIDDLE} # exp(-x) <= 1 - x + x^2/2;"
        "<= \frac{\\eta^2}{2} v - eta w@lhat # because log(y) <= y - 1",  # \f is a form feed
        f"let m = {GOAL}; {START}; <= log(1 + m) # Taylor's theorem; <= m # tangent line",
        "m; >= (1 - sum_k(w exp(-eta lhat))) / eta # log x <= x - 1; >= w@lhat - eta/2 v # link 1",
        f"np.log(np.sum(w * np.exp(-eta * lhat))); <= {MIDDLE} # parabola; <= {GOAL} # logarithm",
    ],
    "prove_overhead": [
        r"\mathbb{E}_t[v_t] = \sum_i (\ell_t^i)^2 # unbiased; \le K # bounded",
        "E(v); = sum_k(l^2) # definition of lhat; <= K # since l^2 <= 1",
        f"{OVERHEAD}; = sum_k(l**2) # estimate; <= K # bounded",
        f"{OVERHEAD}; = sum_k(l^2) # estimate; <= sum_k(l) # bounded; <= sum_k(1) # bounded",
        f"{OVERHEAD}; = E[sum_k(l * lhat)] # estimate; <= E[sum_k(lhat)] # bounded;"
        "= sum_k(l) # estimate; <= K # bounded",
        f"{OVERHEAD}; = E(sum_k(drawn * l^2 / w)) # estimate; <= E(sum_k(drawn / w)) # bounded;"
        "= K # estimate",
        f"{OVERHEAD}; = E(sum_k(drawn * l^2 / w)) # estimate; = sum_k(E(drawn) * l^2 / w) "
        "# algebra; = sum_k(l^2) # estimate; <= K # bounded",
        f"K; >= sum_k(l * l) # bounded; == {OVERHEAD} # estimate",
    ],
    "prove_telescope": [
        "sum_t(m); = (ln W_0 - ln W_T) / eta # weights; <= ln K / eta + min_k(Lhat_T) # largest",
        "sum_t(m); = -log(sum_k(exp(-eta * Lhat)) / K) / eta # weights;"
        "<= -log(exp(-eta * min_k(Lhat)) / K) / eta # largest",
        "sum_t(m); = -sum_t(log(W / Wbefore)) / eta # weights; = -log(prod_t(W / Wbefore)) / eta"
        "# algebra; = ln K/η - ln(sum_k(e^(-η Lhat)))/η # algebra; <= ln K/η + min_k(Lhat) "
        "# largest",
    ],
    "prove_estimates": [
        "min_k(sum_t(l)); = min_k(sum_t(E(lhat))) # estimate; >= E(min_k(sum_t(lhat))) # jensen",
        r"\mathbb{E} \min_k \hat L_T^k \le \min_k \mathbb{E}\, \hat L_T^k # link 4;"
        "= L_T^k - L + min_k(L) # unbiasedness",
    ],
    "prove_commit_rate": ["let m = T^(2/3); m + T/sqrt(2 e m) = T^(2/3) + T^(2/3)/sqrt(2e)"],
    "prove_counting": [
        r"N_i(T) \le u + \sum_t \mathbf 1\{I_t = i, N_i \ge u\} # early;"
        "<= u + sum_t((a + b)(1 - few)) # lemma, threshold; <= u + sum_t(a_t + b_t) # drop",
    ],
    "prove_two_regrets": ["T Delta exp(-KL)/4 <= T Delta (PA + QB)/2 # huber; <= RQ + RP # cost"],
    "prove_minimax": [
        "max(RP, RQ) >= (RP + RQ)/2 # average; >= T Delta exp(-N d)/8 # two worlds, decomposition;"
        ">= T Delta exp(-16 Delta^2 T/(K - 1))/8 # steps 1 and 2",
    ],
    "prove_hardest_gap": [
        "let Delta^2 = (K - 1)/(32 T); T Delta exp(-16 Delta^2 T/(K - 1))/8 = T Delta exp(-1/2)/8",
    ],
    "prove_union": [
        r"\mathbb{P}[a_t] \le P(max_s(low) = 1) # stack; <= sum_s(P(low >= 1)) # union bound;"
        "<= tq # each term is at most q",
    ],
    "prove_decomposition": [
        r"\mathrm{KL}(P, Q) = \sum_t \mathbb{E}_P[\ln (p_{I_t}(r_t) / q_{I_t}(r_t))] # cancel;"
        r"= \sum_t \sum_k P(I_t = k)\, \mathrm{KL}(\mu_k, \nu_k) # tower rule;"
        r"= \sum_k \mathbb{E}_P[N_k] d",
    ],
    "prove_exp3": [
        "E(sum_t(paid)); <= E(min_k(Lhat) + log(K)/eta + eta/2 * sum_t(v)) # link 2, link 3;"
        "<= min_k(L) + log(K)/eta + TK eta/2 # links: link4, link5 and link6",
        r"\mathbb{E}\left[\sum_t \ell_t^{I_t}\right];"
        r"\le E(\sum_t m_t + \frac\eta2 \sum_t v_t) # link 2;"
        "<= E(min_k(Lhat)) + ln K/η + ηTK/2 # telescoping, overhead;"
        "<= min_k(sum_t(l)) + ln K/η + ηTK/2 # links 4 and 5",
        "E(sum_t(paid)); <= sum_t(E(m) + eta * E(v) / 2) # link2; <= E(sum_t(m)) + "
        "eta*K*T/2 # link6;"
        "<= E(min_k(Lhat) + log(K)/eta + eta*K*T/2) # link3;"
        "<= min_k(E(Lhat) + log(K)/eta) + eta*K*T/2 # link4; = min_k(L) + log(K)/eta + "
        "eta*K*T/2 # link5",
    ],
    "prove_best_rate": [
        "let a = ln K/eta; let b = eta TK/2; a + b >= 2 sqrt(a b) # (sqrt(a) - sqrt(b))^2 >= 0",
        "log(K)/eta + eta*T*K/2 - sqrt(2*T*K*log(K));"
        "= (eta*T*K - sqrt(2*T*K*log(K)))^2 / (2*eta*T*K) # algebra; >= 0 # square",
        "let a = log(K)/eta; let b = eta*T*K/2; a + b; = sqrt((a - b)^2 + 4 a b) # algebra;"
        ">= sqrt(4 a b) # square",
        "let a = log(K)/eta; let b = eta*T*K/2; (a + b)^2; = (a - b)^2 + 4 a b # algebra;"
        ">= 2 TK ln K # square",
        "let r = sqrt(2 ln K / TK); ln K/η + ηTK/2; = TK/(2η) * (η - r)^2 + TK r # algebra;"
        ">= TK r # square",
    ],
    "prove_tuning": [
        "let eta^2 = 2 ln K / TK; ln K / eta + eta TK / 2 - sqrt(2 TK ln K) = 0",
        "let eta = sqrt(2 ln K / TK); ln K / eta + eta TK / 2 = sqrt(2 TK ln K) # algebra",
        "let η = (2 ln K)^0.5 / √(TK); ln K/η + ηTK/2; = 2 ln K/η # algebra; = √(2TK ln K) "
        "# algebra",
    ],
    "prove_chernoff": [
        "P(mean <= mu - eps); <= exp(-lam*s*eps) * E(exp(lam*s*(mu - mean))) # markov;"
        "= exp(-lam*s*eps) * E(exp(lam*(mu - X)))^s # independent;"
        "<= exp(-lam*s*eps) * exp(lam^2/2)^s # subgaussian; let λ = ε",
        "P(mu - mean >= eps); <= E(exp(eps * s * (mu - mean - eps))) # markov;"
        "= prod_t(E(exp(-eps * (X - mu)))) * exp(-s * eps^2) # independent;"
        "<= exp(-s * eps^2 / 2) # sub-Gaussian",
    ],
    "prove_three_cases": [
        "best; > mustar # (a); >= mu + 2h # Delta >= 2h; >= muhat + h # ¬b",
        "muhat + h; <= mu + 2h # not (b); <= mu + Delta # not c; < best # not_a",
        r"\mathrm{UCB}_* > \mu^* # (a) fails; = \mu_i + \Delta_i;"
        r"\ge \mu_i + 2\sqrt{2\alpha\ln t / N_i}"
        r"# N >= 8 alpha ln t / Delta^2; \ge \hat\mu_i + h # not (b)",
        "best + h; > mu + Delta + h # not_a; >= mu + 3h # not_c; >= muhat + 2h # not_b",
        "best - muhat - h; > Delta - 2h # not_a, not_b; >= 0 # not_c",
    ],
    "prove_pulls": [
        "N; <= u + sum_t(a) + sum_t(b) # counting; <= u + sum_t(2 * t * t^(-alpha)) # "
        "union, chernoff;"
        "<= u + 2/(alpha - 2) # integral; <= 1 + 2/(alpha - 2) + 8 alpha ln T / Delta^2 # rounding"
    ],
    "prove_hedge": [
        "sum_t(w@l); <= sum_t(m) + eta*T/8 # hoeffding; <= min_k(L) + log(K)/eta + eta*T/8"
        "# weights, largest",
        "-eta*min_k(L) - ln K; <= log(sum_k(exp(-eta*L))/K) # largest;"
        "= sum_t(log(w@exp(-eta*l))) # weights; <= -eta*sum_t(w@l) + T eta^2/8 # hoeffding",
        "exp(-eta*min_k(L))/K; <= sum_k(exp(-eta*L))/K # largest;"
        "= prod_t(w@exp(-eta*l)) # weights; <= exp(-eta*sum_t(w@l) + T eta^2/8) # hoeffding",
    ],
    "prove_hoeffding": [
        "let lam = 4 eps; P(mean >= mu + eps); <= prod_t(E(exp(lam * (X - mu)))) * exp(-s lam eps)"
        "# Markov's inequality and independence; <= exp(-2 s eps^2) # Hoeffding's lemma",
        "let lam = 4*s*eps; P(mean >= mu + eps); <= E(exp(lam*(mean - mu))) / exp(lam*eps) "
        "# markov;"
        "= prod_t(E(exp(lam * (X - mu) / s))) / exp(lam*eps) # independent;"
        "<= prod_t(exp(lam^2 / (8 * s^2))) / exp(lam*eps) # hoeffding",
        "let lam = 4 eps; P(mean - mu >= eps); <= E(exp(lam * sum_t(X))) / exp(lam*s*(mu + "
        "eps)) # markov;"
        "= prod_t(E(exp(lam * X))) / exp(lam*s*(mu + eps)) # independent;"
        "<= exp(s * (lam*mu + lam^2/8)) / exp(lam*s*(mu + eps)) # hoeffding",
    ],
    "prove_bounded_pulls": [
        "N; <= u + sum_t(2 / t^(4*alpha - 1)) # counting, union, hoeffding;"
        "<= u + 1/(2 alpha - 1) # integral; <= 8 alpha ln T/Δ² + 2α/(2α - 1) # rounding"
    ],
    "prove_commit": [
        "R; <= m Delta + T Delta exp(-m Delta^2) # cost, Hoeffding;"
        "<= m + T/sqrt(2em) # peak, bounded"
    ],
    "prove_coins": [
        "-log(1 - 16 Delta^2) / 2; <= 8 Delta^2 / (1 - 16 Delta^2) # logarithm;"
        "<= 16 Delta^2 # reciprocal"
    ],
    "prove_no_gaps": [
        "let delta = sqrt(CK/T); sum_k(N Delta); <= delta T + CK/delta + c sum_k(Delta)"
        "# split, sum_k(N) = T; = 2 sqrt(CKT) + c sum_k(Delta)",
        "sum_k(N * Delta); <= delta * sum_k(N) + K*C/delta + c * sum_k(Delta) # split;"
        "= T delta + K*C/delta + c * sum_k(Delta) # rounds; let delta = sqrt(8 alpha K log(T) / T)",
    ],
    "prove_divergence_positive": [
        "-KL; = sum_h(p * log(q/p)) # algebra; <= sum_h(q - p) # logarithm; = 0 # algebra"
    ],
    "prove_bretagnolle_huber": [
        "sum_h(A p + (1 - A) q); >= 1 - sum_h(|p - q|) / 2 # smaller; = sum_h(min(p, q));"
        ">= sum_h(sqrt(p q))^2 / 2 # Cauchy-Schwarz, larger; >= exp(-KL) / 2 # convexity",
        "exp(-KL)/2; <= sum_h(sqrt(p q))^2/2 # jensen; <= sum_h(min(p, q)) * sum_h(max(p, q))/2 "
        "# cauchy; <= sum_h(min(p, q)) # larger; <= sum_h(A p) + sum_h((1 - A) q) # smaller",
        "2 sum_h(A p + (1 - A) q); >= 2 sum_h(min(p, q)) # smaller;"
        ">= sum_h(min(p, q)) * sum_h(max(p, q)) # larger; >= sum_h(sqrt(p q))^2 # cauchy;"
        "= sum_h(p sqrt(q/p))^2 # algebra; >= exp(-KL) # jensen",
    ],
}


def check(name, chain):
    return exercises.check(name, chain.replace(";", "\n"))


@pytest.mark.parametrize(("name", "chain"), [(n, chain) for n in SOUND for chain in SOUND[n]])
def test_a_sound_route_passes(name, chain):
    reply = check(name, chain)
    assert reply.passed, reply.text


@pytest.mark.parametrize("name", [name for name in CHAINS if EXERCISES[name].facts])
def test_no_reason_excuses_a_leap_to_the_goal(name):
    exercise = EXERCISES[name]
    for reason in ["algebra", *exercise.facts, ", ".join(exercise.facts)]:
        reply = check(name, f"{exercise.claim} # {reason}")
        assert reply.passed is False and "True" in reply.text, reason


# Either of its facts gives the inequality in KL >= 0.
@pytest.mark.parametrize("name", [name for name in CHAINS if name != "prove_divergence_positive"])
def test_each_step_of_a_solution_has_one_right_reason(name):
    exercise = EXERCISES[name]
    rows = exercise.solution.splitlines()
    lets = [row for row in rows if row.strip().startswith("let")]
    lines = [row for row in rows if row.strip() and row not in lets]
    for above, row in itertools.pairwise(lines):
        line, _, right = row.partition("# ")
        others = sorted({"algebra", *exercise.facts} - {right}) * (right in exercise.facts)
        for reason in random.Random(row).sample(others, min(2, len(others))):
            first = above.partition("#")[0].lstrip("<>= ")
            reply = check(name, ";".join([*lets, first, f"{line} # {reason}"]))
            assert reply.text.startswith("Look again") and "True" in reply.text, (row, reason)


def game(text):
    """The numbers of a counterexample, by name; and the values of the two sides."""
    found = re.findall(r"(\w+) = (\([^)]*\)|[\d.e-]*\d)", text.partition("False")[2])
    sides = re.search(r"left side is (\S+) and the right side is (\S+\d)", text).groups()
    values = {name: np.array(numbers.strip("()").split(","), float) for name, numbers in found}
    return values, [float(side) for side in sides]


@pytest.mark.parametrize("constant", [0.25, 0.45, 0.495])
def test_a_constant_that_is_too_small_gets_a_game_that_can_be_recomputed(constant):
    line = f"log(sum_k(w * (1 - eta * lhat + {constant} * (eta * lhat)**2)))"
    values, sides = game(check("prove_mix_loss", f"{START} <= {line} # parabola").text)
    w, x = values["w"], values["eta"] * values["lhat"]
    left, right = np.log(w @ np.exp(-x)), np.log(w @ (1 - x + constant * x**2))
    assert values["K"] == 2 and left > right
    assert sides == pytest.approx([left, right], rel=1e-3) and sides[0] > sides[1]


@pytest.mark.parametrize(
    ("name", "chain", "words"),
    [
        ("prove_mix_loss", f"{START} <= {MIDDLE.replace('/ 2', '* 0.49999')} # parabola", "line 2"),
        (
            "prove_mix_loss",
            f"{START} <= {MIDDLE.replace('/ 2', '* 0.6')} # parabola",
            "alone does not",
        ),
        ("prove_mix_loss", f"{START} = {MIDDLE} # parabola", "With <= in place of ="),
        ("prove_mix_loss", f"{START} < {MIDDLE} # parabola", "With <= in place of <"),
        ("prove_mix_loss", f"{START} <= {MIDDLE}", "Give the reason after a #"),
        ("prove_mix_loss", f"{START} <= {MIDDLE} # parabla", "Do you mean parabola?"),
        ("prove_mix_loss", f"{START} <= {MIDDLE} # parabola", "has not reached"),
        ("prove_mix_loss", "log(1 + eta) <= eta # logarithm", "the ends of the chain"),
        ("prove_mix_loss", f"{MIDDLE} <= {GOAL} # logarithm", "This step needs sum_k(w * (1 -"),
        ("prove_mix_loss", f"{START}; {GOAL} # algebra", "Begin this line with"),
        ("prove_mix_loss", f"{START} <= log(-eta) # algebra", "no finite value"),
        ("prove_mix_loss", "exp(eta) <= 1 + eta + eta^2/2 # parabola", "needs X <= 0"),
        ("prove_mix_loss", "exp(eta) >= 1 + eta + eta^2/2 # parabola", "needs X <= 0"),
        (
            "prove_mix_loss",
            f"{START}; <= {MIDDLE} # parabola; >= {START} # parabola;"
            f"<= {MIDDLE} # parabola; <= {GOAL} # logarithm",
            "must point the claim's way",
        ),
        (  # true, but the second exponential is bounded from the wrong side
            "prove_mix_loss",
            "2 * exp(-eta) - exp(-eta/2) <= 2 * (1 - eta + eta^2/2) - (1 - eta/2 + "
            "eta^2/8) # parabola",
            "alone does not give it",
        ),
        ("prove_overhead", "sum_k(w * lhat**2) <= K # bounded", "holds in expectation, but not"),
        ("prove_overhead", "sum_k(l**2) <= K * max_k(l**2) # bounded", "alone does not give it"),
        ("prove_overhead", "lhat = l # estimate", "holds in expectation, but not"),
        ("prove_overhead", "E(lhat**2) = l**2 # estimate", "False"),
        ("prove_overhead", "sum_k(l**2) <= K - 0.001 # bounded", "l = (1, 1)"),
        ("prove_overhead", "sum_k(l**2) <= 3 # bounded", "K = 4"),
        ("prove_overhead", f"{OVERHEAD} <= E(K) # estimate, bounded; = K # algebra", "whole claim"),
        ("prove_estimates", "E(min_k(lhat)) >= min_k(E(lhat)) # jensen", "False"),
        ("prove_estimates", "E(w * lhat) = w * l # estimate", "T = 2"),
        ("prove_exp3", "sum_t(v) <= T * K # link6", "holds in expectation, but not"),
        ("prove_exp3", "E(min_k(Lhat)) = min_k(L) # link5", "False"),
        ("prove_chernoff", "P(mu - mean >= eps) <= E(mu - mean) / eps # markov", "needs Y >= 0"),
        ("prove_chernoff", "E(exp(lam * (X - mu))) <= exp(lam^2 / 2.2) # subgaussian", "False"),
        ("prove_chernoff", "let lam = -eps", "lam must be above 0"),
        ("prove_chernoff", "let lam = 2 + mean", "lam must be one number"),
        ("prove_hoeffding", "E(exp(lam * (X - mu))) <= exp(lam^2 / 8.5) # hoeffding", "False"),
        ("prove_three_cases", "Delta >= 2.01 * h # not_c", "False"),
        ("prove_three_cases", "best >= mustar # not_a; >= muhat + h # not_b, not_c", "strict"),
        ("prove_pulls", "sum_t(t^(2 - alpha)) <= 1 / (alpha - 3) # integral", "False"),
        (
            "prove_tuning",
            f"let eta = sqrt(log(K) / T / K); {EXERCISES['prove_tuning'].claim} # algebra",
            "False",
        ),
        ("prove_best_rate", "let eta = 1", "already has a meaning"),
        ("prove_overhead", "E(drawn) = w # algebra", "It follows from estimate."),
        ("prove_overhead", "K <= K^2 # algebra", "An inequality needs a fact"),
        ("prove_overhead", "sum_k(w * l^2) <= K # bounded", "bounded gives: sum_k(w * 1)"),
        ("prove_chernoff", "mean <= mu # algebra", "False with s = 1"),
        ("prove_pulls", "sum_t(t * q) <= sum_t(t^(2 - alpha)) # chernoff", "gives: sum_t(t * exp("),
        ("prove_pulls", "sum_t(a) <= sum_t(t^(1 - alpha)) # union", "It also needs chernoff."),
        (  # the claim times a negative number, with its sign kept
            "prove_divergence_positive",
            "-2 KL; <= 2 sum_h(q - p) # logarithm; >= -2 KL # logarithm",
            "the ends of the chain",
        ),
    ],
)
def test_an_unsound_chain_is_told_why(name, chain, words):
    reply = check(name, chain)
    assert reply.passed is False and words in reply.text, reply.text


@pytest.mark.parametrize(
    ("line", "words", "pointed_at"),
    [
        ("log(sum_k(w * lhat)", "never closed", "(sum_k"),
        ("sum_k(w))", "closes nothing", ")"),
        ("η * ℓ̂ * etta", "Do you mean eta?", "etta"),
        ("w * Lhat", "Do you mean lhat?", "Lhat"),
        ("w + * eta", "Something is missing", "* eta"),
        ("abs w", "Put brackets round", "abs"),
        (r"\zeta * w", "Do you mean eta?", r"\zeta"),
        ("w * k", "Leave the indices out", "k"),
        ("w_{t+1}", "has this index", "_"),
        (r"\sum_{k=2}^K w", "takes in every term", r"\sum"),
        ("|w - 1", "never closed", "|"),
        ("sum_t(w)", "Write sum_k", "sum_t"),
        ("exp(w, eta)", "takes one expression", "exp"),
        ("w % 2", "has no meaning", "%"),
    ],
)
def test_a_slip_is_pointed_at(line, words, pointed_at):
    message, text, caret = check(
        "prove_mix_loss", f"{START}; = {line} # algebra"
    ).text.splitlines()[-3:]
    assert words in message
    assert text.replace("\u0302", "")[caret.index("^") :].startswith(pointed_at)


def test_every_line_is_judged_though_others_are_wrong_or_blank():
    chain = (
        f"{START}; <= {MIDDLE} # logarithm; <= {GOAL} # logarithm; = ... # algebra; = 0 # algebra"
    )
    marks = re.findall(r"^ \d (.)", check("prove_mix_loss", chain).text, re.MULTILINE)
    assert marks == [" ", "✗", "✓", " ", " "]


@pytest.mark.parametrize("name", CHAINS)
def test_what_the_checker_prints_can_be_pasted_back(name):
    exercise = EXERCISES[name]
    setting, lines = exercise._setting, steps(exercise.solution)
    symbols = [*setting.names, *(line.name for line in lines)]
    values = {name: np.ones((1, 1, 1, 1)) for name in symbols}
    for line in lines:
        expression = read(line.text, symbols, Print(setting.indices))
        printed = tex(expression, setting.looks, setting.indices)
        games = typical(setting.loose())
        games = Games(values | games.values, games.T, games.K, games.draws)
        for text in printed, typed(expression, {}, setting.indices):
            again = read(text, symbols, setting.print)
            with np.errstate(all="ignore"):
                sides = (games(substitute(x, setting.notation)) for x in (again, expression))
                assert np.allclose(*sides, equal_nan=True), text


def test_the_order_of_the_facts_gives_nothing_away():
    listed = re.findall(r"^  (\w+):", check("prove_pulls", "").text.split("Reasons:")[1], re.M)
    assert listed == ["chernoff", "counting", "integral", "rounding", "union", "algebra"]


@pytest.mark.parametrize("name", ["prove_overhead", "order_exp3"])
def test_every_formula_has_mathml_for_front_ends_without_mathjax(name):
    for reply in exercises.check(name, ...), exercises.solution(name):
        assert reply.html.count("<math ") == reply.html.count("$") / 2 > 0


def test_the_readers_text_is_never_run_and_stays_text(tmp_path):
    file = tmp_path / "made"
    reply = check("prove_mix_loss", f"open('{file}', 'w') <= w # <i>$x$</i>; <= w # <u>$y$</u>")
    assert reply.passed is False and not file.exists()
    outside_code = re.sub(r"<(code|pre)[^>]*>.*?</\1>", "", reply.html, flags=re.DOTALL)
    assert "<i>" not in reply.html and "<u>" not in reply.html and "$x" not in outside_code


@pytest.mark.parametrize(
    "chain",
    [
        "w" + " + w" * 10_000,
        "w;" + "= w # algebra;" * 10_000,
        "let a0 = w / w;" + "".join(f"let a{i + 1} = a{i} * a{i};" for i in range(35)) + "a35",
        "-" * 500 + "w",
    ],
    ids=["long line", "many lines", "doubling names", "deep"],
)
def test_too_much_is_refused(chain):
    reply = check("prove_mix_loss", chain)
    assert reply.passed is False and re.search("limit is|more than", reply.text)


WORDS = "w l lhat K E P sum_k min log e ( ( ) ) ** * / + - , @ 0 1e999 <= = > ; # let ... estimate"


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=12) | st.lists(st.text(max_size=4)))
def test_nonsense_neither_passes_nor_raises(words):
    assert not check("prove_overhead", " ".join(words))


def test_checking_keeps_no_values_of_the_readers_lines():
    check("prove_mix_loss", f"{START} <= {MIDDLE} # parabola")
    tracemalloc.start()
    for number in range(10):
        check("prove_mix_loss", f"{START} + {number} <= {MIDDLE} + {number} # parabola")
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 300_000


def test_an_expectation_is_the_sum_over_all_sequences_of_draws():
    symbols = {"w": Symbol("", weights=True, per="round past"), "l": Symbol("", per="round arm")}
    games = Games.random(symbols, 3, 2, "w")
    w, losses, total = games("w")[-1], games("l")[-1, 0], 0.0
    for run, arms in enumerate(itertools.product(range(2), repeat=3)):
        total += w[run, range(3), arms].prod() * losses[range(3), arms].sum() ** 2
    value = games(read("E(sum_t(sum_k(drawn * l))^2)", ["drawn", "l"]))
    assert value[-1].item() == pytest.approx(total)
    assert games.chance.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("-2 a b", r"-2\, a\, b"),
        ("a - (b - c)", r"a - \left(b - c\right)"),
        ("(a + b) * -c", r"\left(a + b\right)\, \left(-c\right)"),
        ("(-a)^2 - a^b^c", r"\left(-a\right)^{2} - a^{b^{c}}"),
        ("exp((a + b) / 2 * c)", r"e^{\left(\left(a + b\right) / 2\right)\, c}"),
        ("sum_k(a) * b", r"\left(\sum_k a\right)\, b"),
        ("a * sum_k(b) * c", r"\left(a\, \sum_k b\right)\, c"),
        ("sum_k(a * b) + c", r"\sum_k a\, b + c"),
        ("2 * 30", r"2 \cdot 30"),
        ("ln a / eta", r"\frac{\ln a}{\eta}"),
    ],
)
def test_typesetting_keeps_the_meaning(text, wanted):
    assert tex(read(text, ["a", "b", "c", "eta"]), {}, "kt") == wanted


def test_a_counterexample_names_a_run_only_if_the_step_depends_on_it():
    on_a_run = check("prove_overhead", "sum_k(lhat); <= K # bounded").text
    estimates, arm = re.search(
        r"lhat = (\(.*?\)), on the run that draws arm (\d)", on_a_run
    ).groups()
    assert np.flatnonzero(ast.literal_eval(estimates)).tolist() == [int(arm) - 1]
    assert re.search(r"arm (\d), at k = \1:", check("prove_overhead", "lhat; <= 1 # bounded").text)
    on_average = check("prove_overhead", "E(sum_k(lhat**2)); <= K # bounded").text
    assert "w = (" in on_average and not re.search("lhat = |on the run", on_average)


def test_a_huge_exponential_in_every_game_excuses_nothing():
    assert check("prove_best_rate", "exp(400); = 1 # algebra").text.startswith("Look again")


def test_an_instructors_rule_with_two_placeholders():
    exercise = Chain(
        claim="sum_h(sqrt(p * q)) <= 1",
        symbols={name: Symbol("a distribution", weights=True) for name in "pq"},
        facts={"means": Fact("sqrt(X * Y) <= (X + Y) / 2", when=["X >= 0", "Y >= 0"])},
        index="h",
        solution="sum_h(sqrt(p) * sqrt(q)) <= sum_h(q + p) / 2  # means \n = 1  # algebra",
    )
    assert exercise.check(exercise.solution)
    assert not exercise.check("sum_h(sqrt(p * q)) <= 1  # algebra")


def test_a_rule_gives_the_bare_claim_if_the_solution_is_no_longer():
    exercise = Chain(
        claim="exp(2 * x) >= 1 + 2 * x",
        symbols={"x": Symbol("a number")},
        facts={"tangent": Fact("exp(X) >= 1 + X")},
        solution="exp(2 * x) >= 1 + 2 * x  # tangent",
    )
    assert exercise.check(exercise.solution)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"claim": "x"}, "Write two sides"),
        ({"claim": "y <= 1"}, "no symbol y"),
        ({"facts": {"big": Fact("x >= 5")}}, "Too few games"),
        ({"facts": {"big": "x >= 5"}}, "facts must map names to Facts"),
        ({"facts": {"three": Fact("X + Y >= Z")}}, "one or two of X, Y and Z"),
        ({"symbols": {"x": Symbol("random", per="run")}}, "draws must name"),
    ],
)
def test_a_mistake_in_the_exercise_is_raised_to_its_author(changes, words):
    exercise = {"claim": "x <= 1", "symbols": {"x": Symbol("a number")}, "solution": "x"}
    with pytest.raises(ValueError, match=words):
        Chain(**exercise | changes).check(...)


def rearranged(node, rng):
    """The same expression, with identities of school algebra applied at random places."""
    for name, child in ast.iter_fields(node):
        if isinstance(child, ast.expr):
            setattr(node, name, rearranged(child, rng))
        elif name in ("args", "comparators"):
            setattr(node, name, [rearranged(item, rng) for item in child])
    forms = []
    if isinstance(node, ast.BinOp):
        a, b = (f"({ast.unparse(side)})" for side in (node.left, node.right))
        forms = {
            ast.Add: [f"{b} + {a}", f"{a} - -{b}"],
            ast.Sub: [f"-{b} + {a}", f"-({b} - {a})"],
            ast.Mult: [f"{b} * {a}", f"-{a} * -{b}"],
            ast.Div: [f"{a} * (1 / {b})", f"{b}**-1 * {a}"],
            ast.Pow: [f"{a} * {a}"] if b == "(2)" else [f"1 / {a}**-{b}"],
        }[type(node.op)]
    elif isinstance(node, ast.Call):
        name, x = node.func.id, f"({ast.unparse(node.args[0])})"
        forms = {"exp": [f"e**{x}", f"1 / exp(-{x})"], "log": [f"-log(1 / {x})"]}.get(name, [])
        forms += [f"{name}(2 * {x}) / 2"] * (name in ("sum_k", "sum_t", "E", "min_k"))
        forms += [f"-max_k(-{x})"] * (name == "min_k")
    return ast.parse(rng.choice(forms), mode="eval").body if forms and rng.random() < 0.3 else node


@pytest.mark.parametrize("name", CHAINS)
def test_a_solution_passes_however_its_lines_are_arranged(name):
    rng, rows = random.Random(name), []
    for row in EXERCISES[name].solution.strip().splitlines():
        lead, line, reason = re.fullmatch(r"\s*(let \w+ =|[<>=]*)([^#]*)(.*)", row).groups()
        tree = rearranged(ast.parse(line.strip(), mode="eval").body, rng)
        rows.append(f"{lead} {ast.unparse(tree)} {reason}")
    reply = check(name, ";".join(rows))
    assert reply.passed, reply.text


@pytest.mark.parametrize("text", ["-K * T / 4", "K / (-T * 2)", "-(K / T) * -e"])
def test_an_expression_is_the_product_of_its_factors(text):
    games = Games.random({}, 3, 2, None)
    value = games(product(factors(read(text, ["K", "T"]))))
    assert value.item() == pytest.approx(eval(text, {"K": 2, "T": 3, "e": np.e}))
