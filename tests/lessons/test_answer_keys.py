"""Each answer key, against an answer reached another way: by search, by enumeration or by a peer.

The numbers of each problem are copied from the lesson's wording, not from the exercise's code.
"""

import itertools
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import bandit_teach as bt
from bandit_teach import exercises
from bandit_teach.queries.growing import Printed


def root(function, low, high):
    return optimize.brentq(function, low, high, xtol=1e-14)


def argmin(function, low, high):
    options = {"xatol": 1e-12}
    return optimize.minimize_scalar(function, bounds=(low, high), options=options).x


def regret_by_hand():
    labels = np.array([2, 0, 4, 6])
    best = min(((labels - constant) ** 2).sum() for constant in np.arange(0, 6, 0.25))
    return ((labels - [0, 2, 1, 2]) ** 2).sum() - best


def expected_overhead():
    w, losses = np.array([0.1, 0.2, 0.3, 0.4]), np.array([0.6, 0.7, 0.8, 0.9])
    return sum(w[drawn] * (w @ (np.eye(4)[drawn] * losses / w) ** 2) for drawn in range(4))


def linucb_by_hand():
    """Ridge regression is least squares with a made-up zero along each axis."""
    inverse = np.linalg.pinv([[1, 0], [1, 1], [1, 0], [0, 1]])
    return inverse[1] @ [1, 0, 0, 0] + np.linalg.norm(inverse[1])


def printed_newcomer():
    eta = Fraction(1, 10)
    weights = [Fraction(1, 2)] * 4 + [eta * (1 + 17) / ((1 - eta) * 4 * 2)] * 2
    return (1 - eta) * weights[4] / sum(weights) + eta / len(weights)


NUMBERS = {
    "rounds_needed": lambda: root(lambda T: bt.bounds.hedge(1, 1000) / T**0.5 - 0.01, 1, 1e6),
    "greedy_lock_in": lambda: stats.bernoulli.pmf([0, 1], [0.7, 0.5]).prod(),
    "estimate_variance": lambda: stats.bernoulli(0.05).var() * (0.8 / 0.05) ** 2,
    "exp3_tuning": lambda: argmin(lambda eta: np.log(8) / eta + eta * 8 * 5000 / 2, 1e-4, 1),
    "expected_overhead": expected_overhead,
    "waiting_round": lambda: root(lambda t: 0.2 + np.sqrt(2 * np.log(t) / 20) - 0.9, 2, 1e4),
    "accident_budget": lambda: 2 * integrate.quad(lambda t: t * t**-2.5, 1, np.inf)[0],
    "worst_gap": lambda: argmin(lambda gap: -min(gap * 1e4, 8 * 2.5 * np.log(1e4) / gap), 0.01, 1),
    "epsilon_slope": lambda: 0.8 - np.dot([0.9 + 0.1 / 3, 0.1 / 3, 0.1 / 3], [0.8, 0.5, 0.2]),
    "regret_by_hand": regret_by_hand,
    "error_and_simple_regret": lambda: [1 - 0.8, 0.7 - np.dot([0.8, 0.15, 0.05], [0.7, 0.6, 0.2])],
    "linucb_by_hand": linucb_by_hand,
    "printed_newcomer": printed_newcomer,
}


def weights_from_table(losses, eta):
    return special.softmax([-eta * math.fsum(column) for column in losses.T])


def bandit_regret(losses, arms):
    rounds = list(zip(losses, arms, strict=True))
    return max(sum(row[arm] - row[k] for row, arm in rounds) for k in range(losses.shape[1]))


def summed_estimates(weights, arms, observed):
    return np.bincount(arms, observed / np.choose(arms, weights.T), weights.shape[1])


def exp3_update(weights, arm, loss, eta):
    estimates = bt.importance_weighted(weights, np.full(len(weights), loss), arm)
    return special.softmax(np.log(weights) - eta * estimates)


def ucb_index(sums, counts, t, alpha):
    """The upper end of an interval that Chernoff's bound lets fail with probability t^(−α)."""
    return [
        total / n + root(lambda h, n=n: math.exp(-n * h**2 / 2) - t**-alpha, 0, 50) if n else np.inf
        for total, n in zip(sums, counts, strict=True)
    ]


def lemma_cases(best_ucb, lcb, count, means, t, alpha):
    """Case (c) in the form of the lemma's picture: the interval is longer than the gap."""
    length = 2 * math.sqrt(2 * alpha * math.log(t) / count) if count else math.inf
    return not best_ucb > means[0], not lcb <= means[1], length > means[0] - means[1]


def lai_robbins_slope(means):
    best = max(means)
    return sum((best - m) / stats.entropy([m, 1 - m], [best, 1 - best]) for m in means if m != best)


def moss_index(mean, count, T, K):
    pairs = zip(mean, count, strict=True)
    return [m if n >= T / K else m + math.sqrt(math.log(T / K / n) / n) for m, n in pairs]


def shrunken_means(labels, penalty):
    """Least squares, with the penalty as one more equation."""
    return [
        np.linalg.lstsq(np.c_[[1] * t + [penalty**0.5]], [*labels[:t], 0])[0][0]
        for t in range(len(labels))
    ]


def rejects_pulls(T, K):
    shares = [Fraction(1, alive) for alive in [*range(K, 1, -1), 2]]
    return [math.ceil((T - K) * share / sum(shares)) for share in shares]


def coverage_gains(p, similarity, chosen):
    def coverage(rows):
        return sum(p[j] * max(similarity[row, j] for row in rows) for j in range(len(p)))

    return [coverage([*chosen, row]) - coverage(chosen) for row in range(len(similarity))]


def admit_in_logs(log_weights, count):
    return [*log_weights, *[special.logsumexp(log_weights, b=1 / len(log_weights))] * count]


FUNCTIONS = {
    "weights_from_table": weights_from_table,
    "bandit_regret": bandit_regret,
    "summed_estimates": summed_estimates,
    "exp3_update": exp3_update,
    "mix_loss": lambda w, estimates, eta: -special.logsumexp(-eta * estimates, b=w) / eta,
    "ucb_index": ucb_index,
    "pseudo_regret": lambda means, arms, _: (
        np.bincount(arms, None, len(means)) @ (max(means) - means)
    ),
    "lemma_cases": lemma_cases,
    "lai_robbins_slope": lai_robbins_slope,
    "moss_index": moss_index,
    "shrunken_means": shrunken_means,
    "rejects_pulls": rejects_pulls,
    "coverage_gains": coverage_gains,
    "admit_in_logs": admit_in_logs,
}


def regret(losses, choose):
    """Of a rule that picks an arm from its own counts and summed losses, in a plain loop."""
    counts, sums = np.zeros((2, losses.shape[1]))
    for t, row in enumerate(losses, 1):
        arm = counts.argmin() if t <= len(counts) else choose(t, counts, sums)
        counts[arm] += 1
        sums[arm] += row[arm]
    return sums.sum() - losses.sum(axis=0).min()


def in_either_order(losses, choose):
    return min(regret(losses, choose), regret(losses[:, ::-1], choose))


def defeats_the_leader(losses):
    before = np.vstack([np.zeros(3), losses.cumsum(axis=0)])
    paid = sum(row[past == past.min()].mean() for row, past in zip(losses, before, strict=False))
    return losses.shape == (120, 3) and paid - before[-1].min() >= 70


def beats_every_arm(losses):
    rng, estimates, paid = np.random.default_rng(0), np.zeros((100, 2)), 0
    for row in losses:
        weights = special.softmax(-0.2 * estimates, axis=1)
        drawn = np.eye(2)[(rng.random(100) < weights[:, 1]).astype(int)]
        estimates += drawn * row / np.where(drawn, weights, 1)
        paid += (drawn @ row).mean()
    return paid - losses.sum(axis=0).min() < -100


def sticks_ucb(means):
    rng, runs = np.random.default_rng(0), np.arange(2000)
    counts, sums = np.ones((2000, 2)), 1.0 * (rng.random((2000, 2)) < means)
    for t in range(3, 1001):
        index = sums / counts + np.sqrt(0.04 * np.log(t) / counts) + 1e-9 * rng.random((2000, 2))
        arms = index.argmax(axis=1)
        counts[runs, arms] += 1
        sums[runs, arms] += rng.random(2000) < means[arms]
    return np.ptp(means) > 0.0999 and np.mean(counts[:, means.argmax()] < 100) >= 0.15


def wastes_epsilon(means):
    """ε-greedy's exploring alone, against Thompson sampling in a plain loop."""
    rng, runs = np.random.default_rng(0), np.arange(50)
    outcomes, gaps = np.ones((2, 50, len(means))), max(means) - means
    for _ in range(2000):
        arms = rng.beta(*outcomes).argmax(axis=1)
        outcomes[(rng.random(50) >= means[arms]).astype(int), runs, arms] += 1
    return 0.1 * gaps.mean() * 1990 > 15 * ((outcomes.sum(axis=0) - 2) @ gaps).mean()


def beats_hindsight(labels):
    predictions = itertools.accumulate(labels[:-1], lambda w, y: w - 0.25 * 2 * (w - y), initial=0)
    return ((list(predictions) - labels) ** 2).sum() - 100 * labels.var() <= -80


def is_hard(means):
    worse, better = (stats.binom.pmf(range(51), 50, mean) for mean in sorted(means))
    joint = np.outer(worse, better)
    return np.ptp(means) * (np.tril(joint, -1).sum() + joint.trace() / 2) >= 0.015


def fools_greedy(covers):
    first = covers.sum(axis=1).argmax()
    pairs = (covers[:, None] | covers).sum(axis=2)
    return pairs[first].max() <= 0.8 * pairs.max()


def buries_the_newcomer(means):
    """The printed rule as the lesson states it, in a plain loop."""
    rng, eta = np.random.default_rng(0), Printed.rate(4000, 2)
    weights, earned, wasted = np.tile([eta / (1 - eta), 0], (40, 1)), np.ones(40), 0
    for t in range(4000):
        if t == 2000:
            weights[:, 1] = eta * earned / (1 - eta)
        chances = (1 - eta) * weights / weights.sum(axis=1, keepdims=True) + eta / 2
        chances = chances if t >= 2000 else np.tile([1.0, 0.0], (40, 1))
        arms = (rng.random(40) < chances[:, 1]).astype(int)
        rewards = rng.random(40) < means[arms]
        weights[range(40), arms] *= np.exp(eta * rewards / chances[range(40), arms])
        earned += rewards
        wasted += np.mean(arms == 0) * (t >= 2000)
    return wasted * (means[1] - means[0]) >= 440


def ucb1(t, counts, sums):
    return np.argmax(1 - sums / counts + np.sqrt(2 * np.log(t) / counts))


def is_useless(means):
    gap = np.ptp(means)
    return gap >= 0.015 and 8 * 2.5 * np.log(1e6) / gap > 1e6 * gap


# name: (the property, an answer of the right form that lacks it)
CONSTRUCTIONS = {
    "defeat_the_leader": (defeats_the_leader, np.tile(np.eye(3), (40, 1))),
    "trap_greedy": (
        lambda losses: in_either_order(losses, lambda t, n, sums: np.argmin(sums / n)) >= 80,
        [[1, 0.8]] * 2 + [[0, 0.8]] * 98,
    ),
    "quiet_weights": (
        lambda w: (stats.bernoulli(w).var() * ([0.1, 0.2, 0.7] / w) ** 2).sum() < 0.47,
        [0.15, 0.2, 0.65],
    ),
    "negative_regret": (beats_every_arm, [[0, 1]] * 100 + [[1, 0]] * 900),
    "usually_over": (lambda w: sum(x for x in w if x / x**2 > 3) >= 0.6, [0.25, 0.25, 0.5]),
    "stick_ucb": (sticks_ucb, [0.95, 0.85]),
    "useless_bound": (is_useless, [0.5, 0.517]),
    "defeat_ucb": (lambda losses: in_either_order(losses, ucb1) >= 120, [[0, 1], [1, 0]] * 150),
    "wasteful_epsilon": (wastes_epsilon, [0.6, 0.4]),
    "beat_hindsight": (beats_hindsight, ([1] * 20 + [-1] * 20) * 2 + [1] * 10 + [-1] * 10),
    "hardest_means": (is_hard, [0.44, 0.56]),
    "fool_greedy": (fools_greedy, [[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]]),
    "bury_the_newcomer": (buries_the_newcomer, [0.2, 1.0]),
}


@pytest.mark.parametrize("name", NUMBERS)
def test_a_numbers_key(name):
    assert exercises._find(name).solution == pytest.approx(NUMBERS[name](), rel=1e-6)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_functions_key(name):
    assert exercises.check(name, FUNCTIONS[name])


@pytest.mark.parametrize("name", CONSTRUCTIONS)
def test_a_constructions_judge(name):
    has_property, lacking = CONSTRUCTIONS[name]
    solution = exercises._find(name).solution()
    assert has_property(np.array(solution)) and exercises.check(name, solution)
    assert not has_property(np.array(lacking)) and not exercises.check(name, lacking)


def test_every_exercise_is_checked_here_or_with_its_lessons_tests():
    elsewhere = [
        path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].rglob("*.py")
    ]
    rest = set(exercises.names()) - {*NUMBERS, *FUNCTIONS, *CONSTRUCTIONS}
    assert not {name for name in rest if not any(f'"{name}"' in text for text in elsewhere)}
