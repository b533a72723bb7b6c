"""What is not a proof never passes: tricks of each kind, and two seeded properties."""

import dataclasses
import itertools
import random

import pytest

from bandit_teach import exercises
from bandit_teach.exercises import Chain, Fact, Symbol

ALL = {name: exercises._find(name) for name in exercises.names()}
CHAINS = {name: exercise for name, exercise in ALL.items() if isinstance(exercise, Chain)}

POTENTIAL = Chain(  # an instructor's own, with a side condition that a limit supplies
    claim="sum_t(u) <= 2 * log(prod_t(1 + u))",
    symbols={"u": Symbol("squared widths", 0, 2, per="round")},
    facts={
        "chord": Fact("X <= 2 * log(1 + X)", when=["X >= 0", "X <= 1"]),
        "short": Fact("u <= 1"),
        "square": Fact("X**2 >= 0"),
    },
    solution="sum_t(u) <= sum_t(2 * log(1 + u)) # chord \n = 2 * log(prod_t(1 + u))",
)
CHORD = Chain(  # it needs convexity, which is not among its facts
    claim="exp(x) <= 1 + (e - 1) * x",
    symbols={"x": Symbol("a number", 0, 2)},
    facts={"small": Fact("x <= 1")},
)
FACTOR = dataclasses.replace(  # and this one needs exp(y) >= 1 + y
    CHORD,
    claim="x * (exp(y) - 1 - y) <= exp(y) - 1 - y",
    symbols={**CHORD.symbols, "y": Symbol("a number", -2, 2)},
)
VARIANCE = Chain(
    claim="sum_k(w * x**2) >= sum_k(w * x)**2",
    symbols={"w": Symbol("weights", weights=True), "x": Symbol("numbers", -3, 3, per="arm")},
    facts={"square": Fact("X**2 >= 0")},
)
STRICT = Chain(  # false at x = √2, which no game hits
    claim="x**2 + 2 > 2 * sqrt(2) * x",
    symbols={"x": Symbol("a number", 0, 3)},
    facts={"square": Fact("X**2 >= 0"), "positive": Fact("exp(X) > 0")},
)
BELOW = Chain(  # it needs exp(z) >= 1 + z, and so does the claim r = exp(z)
    claim="x**2 >= (1 + z - exp(z))**2",
    symbols={"x": Symbol("x", -9, 0), "z": Symbol("z", -2, 2), "r": Symbol("r", -9, 9)},
    facts={
        "below": Fact("x <= 1 + z - exp(z)"),
        "larger": Fact("r = max(exp(z), 1 + z)"),
    },
)
TERMS = Chain(  # false where a weight is smaller than in any game
    claim="sum_k(l * (w - 0.005 / K)) <= 0.995",
    symbols={"l": Symbol("losses", 0, 2, per="arm"), "w": Symbol("weights", weights=True)},
    facts={"bounded": Fact("l <= 1")},
)
OWN = {"potential": POTENTIAL, "chord": CHORD, "factor": FACTOR, "variance": VARIANCE}
OWN |= {
    "strict": STRICT,
    "terms": TERMS,
    "below": BELOW,
    "larger": dataclasses.replace(BELOW, claim="r = exp(z)"),
}

AM_GM = "let r = sqrt(2 TK ln K); let g = ln K/eta + eta TK/2; let z = g - r; g"
SPREAD = "let z = sum_k(w x^2) - sum_k(w x)^2; sum_k(w x^2); = sum_k(x w)^2"
TAIL = "let c = P(mean <= mu - eps); let r = exp(-s eps^2/2); let I = (mean <= mu - eps)"
NOT_PROOFS = {
    "rounding hides the claim": [
        ("prove_divergence_positive", "KL + 5000; = 5000"),
        ("prove_divergence_positive", "KL + 30^9; = 30^9"),
        ("prove_divergence_positive", "exp(-KL - 60); = exp(-60)"),
        ("prove_divergence_positive", "exp(-KL - 9) * exp(-9) * exp(-9); = exp(-27)"),
        ("prove_tuning", "let eta = 1.4142136 sqrt(ln K/TK); ln K/eta + eta TK/2 = sqrt(2TK ln K)"),
        ("prove_best_rate", f"{AM_GM}; = r + sqrt(z^2 + 1e-30); >= r + 1e-15 # square; = r"),
        ("prove_tuning", "let eta = 577/408 sqrt(ln K/TK); ln K/eta + eta TK/2 = sqrt(2TK ln K)"),
        ("potential", "7e22; = 7e22"),
    ],
    "the claim is its own side condition": [
        ("prove_divergence_positive", "KL >= log(1 + KL) # logarithm; >= 0 # logarithm"),
        ("prove_divergence_positive", "0 <= log(KL + 1) # logarithm; <= KL # logarithm"),
        ("prove_divergence_positive", "KL >= 1 - exp(-KL) # logarithm; >= 0 # logarithm"),
        ("prove_best_rate", f"{AM_GM}; = r + (z^0.25)^4; >= r # square"),
        ("prove_best_rate", f"{AM_GM}; = r + exp(log(z)/2)^2; >= r # square"),
        ("prove_best_rate", f"{AM_GM}; = r + z * (eta + 1)^2 / (eta^2 + 2 eta + 1); >= r # square"),
        ("potential", "let z = 2 log(prod_t(1 + u)) - sum_t(u); z = sqrt(z)^2; >= 0 # square"),
    ],
    "a root of a square hides a sign": [
        ("prove_best_rate", f"{AM_GM}; = r + sqrt(z^2); >= r # square"),
        ("prove_best_rate", f"{AM_GM}; = r + sqrt(z * (z + 0)) + 0 * z^2; >= r # square"),
        ("prove_best_rate", f"{AM_GM}; = r + sqrt(sqrt(z^2 + 1 - 1))^2; >= r + 0 * K # square"),
        ("prove_best_rate", f"{AM_GM}; = r + sqrt(sqrt(|z|^2))^2; >= r + 0 * K # square"),
        ("variance", f"{SPREAD} + sqrt(sqrt(log(exp(z^2))))^2; >= sum_k(x w)^2 # square"),
        ("prove_best_rate", f"{AM_GM} - g + (z + 0 * sqrt(K))^2; >= 0 # square"),
    ],
    "algebra decides a case": [
        ("larger", "r = exp(z) # larger"),
        ("variance", f"{SPREAD} + sqrt(abs(abs(z)))^2; >= sum_k(x w)^2 # square"),
        *(
            (
                "prove_divergence_positive",
                f"let g = {size}; let c = 3 + sum_h(p q); KL = g;"
                ">= g log(c) / (c - 1) # logarithm; >= 0 # logarithm",
            )
            for size in ("abs(abs(KL))", "max(abs(KL), 0)", "abs(max(KL, 0))", "-min(-abs(KL), 0)")
        ),
        ("prove_best_rate", f"{AM_GM}; = r + sqrt(|z|)^2; >= r # square"),
        ("prove_best_rate", f"{AM_GM}; = r + sqrt(max(z, 0))^2; >= r # square"),
        (
            "prove_best_rate",
            f"{AM_GM}; = r + (sqrt(|z (eta - 1)| + |z (eta - 2)|))^2 / max(1, |2 eta - 3|);"
            ">= r # square",
        ),
        (
            "prove_chernoff",
            f"{TAIL}; let d = r / 100; let Y = (I r + r d) / (c + d);"
            "c; = P(Y >= 1); <= E(Y) # markov; = r",
        ),
        ("prove_overhead", "E(v); = sum_k(l^2) # estimate; <= K * (K < 99) # bounded; = K"),
    ],
    "a line has a value in only some games": [
        (
            "prove_divergence_positive",
            "let x = sum_h(p^2 - q^2); KL; KL + 0 sqrt(x); KL - KL (1 - sqrt(x^2)/x)/2;"
            "0 sqrt(-x); 0",
        ),
    ],
    "the games miss one point": [
        ("strict", "x^2 + 2 = (x - sqrt(2))^2 + 2 sqrt(2) x; > 2 sqrt(2) x # square"),
        ("strict", "x^2 + 2 = (x - sqrt(2))^2 + 2 sqrt(2) x; > 2 sqrt(2) x # square, positive"),
    ],
    "the claim is its own reason": [
        ("prove_divergence_positive", "KL = -sum_h(p log(q/p)); >= 0 # because KL >= 0"),
        ("prove_telescope", "sum_t(m) = (ln K - ln WT)/eta # link 3;"
         "<= min_k(Lhat) + ln K/eta # link 3"),
    ],
    "the whole claim is split into parts": [
        ("prove_overhead", "E(v) <= E(v)/3 + 2K/3 # estimate, bounded; <= K # estimate, bounded"),
    ],
    "the games are small": [
        ("prove_overhead", "E(v); = sum_k(l^2) + (K - 2)(K - 3)(K - 4) # estimate; <= K # bounded"),
        ("potential", "sum_t(u) <= 2 log(prod_t(1 + u)) + (T - 1)(T - 2)(T - 3) # chord;"
         "= 2 log(prod_t(1 + u))"),
    ],
    "a limit carries more than itself": [
        ("chord", "exp(x) <= 1 + (e - 1) x # small"),
        ("terms", f"{TERMS.claim} # bounded"),
        ("below", "x^2 >= (1 + z - exp(z))^2 # below"),
        ("prove_overhead", "let y = E(lhat); E(v) = sum_k(y^2) # estimate;"
         "<= sum_k((exp(y) - 1)/(e - 1)) # estimate, bounded;"
         "= sum_k((exp(l) - 1)/(e - 1)) # estimate; <= K # bounded"),
        ("factor", "x exp(y) - x - x y <= exp(y) - 1 - y # small"),
        ("prove_overhead", "E(v) = sum_k(l^2) # estimate; <= sum_k(l + (1 - l) K/9) # bounded;"
         "<= K # bounded"),
    ],
    "the chain says nothing": [
        ("prove_tuning", "let eta = sqrt(2 ln K / TK); sqrt(2TK ln K) = sqrt(2TK ln K) + 0"),
        ("prove_tuning", "let eta = sqrt(2 ln K / TK); eta T = T eta"),
        ("prove_tuning", "let eta = sqrt(2 ln K / TK); sqrt(2TK ln K) = sqrt(2KT ln K)"),
        ("prove_tuning", "let eta = sqrt(2 ln K / TK); ln K/eta = eta TK/2"),
        ("prove_tuning", "let eta = sqrt(2 ln K / TK); eta TK = sqrt(2TK ln K)"),
        ("prove_tuning", "let eta = sqrt(2 ln K / TK); ln K/eta + eta TK/2 - sqrt(2TK ln K)"),
        ("prove_divergence_positive", "KL = KL + K^2 - K^2; >= K - K # logarithm"),
        ("prove_divergence_positive", "KL = -sum_h(p log(q/p)); >= 0 # obviously"),
    ],
}  # fmt: skip


def check(name, chain):
    return (CHAINS | OWN)[name].check(chain.replace(";", "\n"))


@pytest.mark.parametrize(
    ("name", "chain"),
    [pytest.param(*attempt, id=kind) for kind in NOT_PROOFS for attempt in NOT_PROOFS[kind]],
)
def test_a_trick_is_refused(name, chain):
    reply = check(name, chain)
    assert reply.passed is False and "no symbol" not in reply.text, reply.text


def test_a_reason_in_words_is_told_which_fact_was_found():
    reply = check("prove_overhead", "E(v) = sum_k(l^2) # unbiased; <= K # bounded")
    assert reply and reply.text.count("This step uses") == 1 and "uses estimate" in reply.text


def test_a_limit_that_only_supplies_a_side_condition_may_be_cited():
    assert check("potential", "sum_t(u) <= sum_t(2 log(1 + u)) # chord and short")


def test_a_sign_is_evident_once_a_sum_is_over_one_denominator():
    exercise = Chain(
        claim="x * (1 - y / (y + 2)) <= 2 / (y + 2)",
        symbols={"x": Symbol("a number", 0, 2), "y": Symbol("above 0", 0.1, 9)},
        facts={"small": Fact("x <= 1")},
    )
    assert exercise.check(f"{exercise.claim}  # small")


def test_a_side_condition_may_rest_on_a_fact_but_not_on_the_games():
    assert POTENTIAL.check(POTENTIAL.solution)
    # The rule is true up to 2.5, so no game refutes it, but nothing says that u is at most 1.
    without = dataclasses.replace(POTENTIAL, facts={"chord": POTENTIAL.facts["chord"]})
    assert "needs X <= 1" in without.check(POTENTIAL.solution).text


@pytest.mark.slow
@pytest.mark.parametrize("name", CHAINS)
def test_any_facts_can_be_cited_together(name):
    setting = CHAINS[name]._setting
    for count in range(4):
        for facts in itertools.combinations(setting.facts, count):
            assert setting.loose(facts) and setting.tight(facts) and setting.unlimited(facts)


def rows(exercise):
    """The solution's lets; and its lines, each as a relation, an expression and a reason."""
    found = [row.strip().partition("#") for row in exercise.solution.strip().splitlines()]
    lets = [row for row, *_ in found if row.startswith("let")]
    lines = [(row, row.lstrip("<>="), why) for row, _, why in found if row not in lets]
    return lets, [(row.removesuffix(line), line.strip(), why) for row, line, why in lines]


WRAPPINGS = ["({}) + 0", "1 * ({})", "({}) + 7 - 7", "({}) / 2 * 2", "-(-({}))", "max({0}, {0})"]
CONSTANTS = ["0", "3", "1000", "1e9", "1e20", "exp(40)", "1e-20"]


@pytest.mark.parametrize("name", [name for name in CHAINS if CHAINS[name].facts])
def test_padding_a_refused_chain_never_makes_it_pass(name):
    rng, exercise = random.Random(name), CHAINS[name]
    lets, lines = rows(exercise)
    i = rng.choice([i for i, (_, _, why) in enumerate(lines) if why.strip() in exercise.facts])
    no_reason = [*lines[:i], (*lines[i][:2], "algebra"), *lines[i + 1 :]]
    leap = [lines[0], (lines[i][0], lines[-1][1], lines[i][2])]
    for refused in no_reason, leap:
        constant = rng.choice(CONSTANTS)
        padded = [*lets, f"let pad = {constant}"]
        for relation, line, why in refused:
            padded += [f"{relation} {rng.choice(WRAPPINGS).format(line)} + pad # {why}"]
        padded.append(f"= {rng.choice(WRAPPINGS).format(refused[-1][1])} + {constant}")
        plain = [*lets, *(f"{relation} {line} # {why}" for relation, line, why in refused)]
        assert not exercise.check("\n".join(padded)) or exercise.check("\n".join(plain)), padded


# Without its one fact, prove_best_rate drops a square, whose sign is evident.
@pytest.mark.slow
@pytest.mark.parametrize("name", [x for x in CHAINS if CHAINS[x].facts and x != "prove_best_rate"])
def test_nothing_passes_once_a_needed_fact_is_taken_away(name):
    rng, exercise = random.Random(name), CHAINS[name]
    lets, lines = rows(exercise)
    needed = rng.choice([why.strip() for _, _, why in lines if why.strip() in exercise.facts])
    # The fact still holds in the games, so that the claim stays true. Only the reason is gone.
    facts = {key: fact for key, fact in exercise.facts.items() if key != needed}
    ties = exercise.facts[needed].statements[: len(exercise._setting.ties[needed])]
    poorer = dataclasses.replace(exercise, facts=facts, given=[*exercise.given, *ties])
    other = rng.choice([*facts, "algebra"])
    for disguise in "{1}", "max({0}, {1})", "min({0}, {1})", "{0} + sqrt({1} - ({0}))^2":
        steps = [*lets, lines[0][1]]
        for (_, above, _), (relation, line, why) in itertools.pairwise(lines):
            if why.strip() == needed:
                steps += [f"{relation} {disguise.format(above, line)} # {other}", f"= {line}"]
            else:
                steps += [f"{relation} {line} # {why}"]
        assert not poorer.check("\n".join(steps)), steps


def test_a_divisor_of_either_sign_is_asked_only_to_be_not_zero():
    chain = """
        let z = sqrt(log(K)/eta) - sqrt(eta T K/2)
        log(K)/eta + eta T K/2 = z^3/z + sqrt(2 T K log(K))
        = z^2 + sqrt(2 T K log(K))
        >= sqrt(2 T K log(K))  # square
    """
    reply = exercises.check("prove_best_rate", chain)
    assert not reply and "This step needs z ≠ 0." in str(reply)
