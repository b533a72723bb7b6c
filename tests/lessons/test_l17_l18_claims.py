"""Lessons 17 and 18: what their text claims, and their exercises by other routes."""

import itertools
import math
import re

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach import exercises, panels
from bandit_teach.lessons.l17_changing_worlds import worlds
from bandit_teach.lessons.l18_context import linear


def numbers(panel, pattern):
    return [float(x.replace(",", "")) for x in re.search(pattern, panel.sentence).groups()]


def prior(sequence, K, share):
    steps = itertools.pairwise(sequence)
    return math.prod(share / K + (1 - share) * (a == b) for a, b in steps) / K


def test_fixed_share_is_exponential_weights_over_all_sequences():
    K, T, eta, share = 3, 5, 0.7, 0.2
    table = bt.LossTable(np.random.default_rng(0).random((T, K)))
    run = bt.trace(bt.FixedShare(eta, share), table)
    last = np.zeros(K)
    for s in itertools.product(range(K), repeat=T):
        last[s[-1]] += prior(s, K, share) * math.exp(
            -eta * run.estimates[range(T - 1), s[:-1]].sum()
        )
        for S, beta in itertools.product(range(np.count_nonzero(np.diff(s)), T), (share, 0.95)):
            assert -math.log(prior(s, K, beta)) <= worlds.log_inverse_prior(T, K, S, beta) + 1e-12
    assert run.weights[-1] == pytest.approx(last / last.sum())
    assert exercises.check("sequence_prior", prior([0, 0, 1, 1], 2, 0.2))


@pytest.mark.parametrize(("T", "S"), [(100, 1), (500, 3), (10_000, 9)])
def test_the_tuned_bound_is_at_most_the_theorems(T, S):
    bound = worlds.fixed_share_bound(T, 3, S, worlds.best_rate(T, 3, S), S / (T - 1))
    simpler = math.sqrt(2 * T * 3 * ((S + 1) * math.log(3) + S * math.log(math.e * T / S)))
    assert 0.98 * simpler < bound <= simpler
    assert np.diff(worlds.taking_turns(T, S).means, axis=0).any(axis=1).sum() == S


def test_a_longer_past_makes_a_change_harder_to_notice_and_a_wide_bonus_finds_a_better_arm():
    def shares(**setting):
        return np.array(numbers(panels.missed_change(**setting), r"(\d+)% .* (\d+)%"))

    assert (shares(before=5000) < shares()).all() and shares().max() < 50
    better = "a poor arm gets better"
    assert shares(change=better, alpha=2.5)[0] > 90 > shares(change=better)[0]


def test_the_best_window_is_shorter_when_changes_are_more_frequent():
    best = [numbers(panels.window_length(S=S), r"windows, ([\d,]+)")[0] for S in (0, 3, 9)]
    assert 2000 == best[0] > best[1] > best[2] > 5
    for window, helps in [(5, False), (100, True)]:
        mine, ucb = numbers(panels.window_length(window=window), r"is (\d+) ±.* is (\d+) ±")
        assert (mine < ucb) == helps


def test_the_share_helps_at_a_large_rate_and_less_at_a_small_one():
    def ratio(**setting):
        exp3, shared = numbers(panels.shared_weights(**setting), r"is (\d+) ±.* and (\d+) ±")
        return shared / exp3

    assert ratio(share=0) == 1 < ratio(share=0.3)
    assert ratio() < 0.8 and ratio(eta=0.01) > 0.88


def test_more_rules_cost_little_and_poor_rules_cost_much():
    pattern = r"them is (\d+) .* bound is (\d+)\..* regret is (\d+),"
    few, many, poor = (
        numbers(panels.many_rules(**s), pattern) for s in ({}, {"N": 256}, {"has_best": False})
    )
    assert few[0] < many[0] < 1.6 * few[0] and all(x[0] < x[1] for x in (few, many, poor))
    assert few[2] == 0 and poor[2] > few[0]


def test_the_lessons_quantities_are_those_of_the_learner():
    run, known = linear.fresh_arms(200, 3, 2.0, 1)
    x = run.learner.features[range(200), run.arms]
    index = np.vecdot(x, known.estimates) + 2 * known.widths
    assert index == pytest.approx(run.index.max(axis=1))
    assert np.cumprod(1 + known.widths**2)[:-1] == pytest.approx(np.linalg.det(known.V[1:]))
    assert linear.theory_radius(1000, 3) == pytest.approx(5.84, abs=0.005)


def test_only_the_steps_that_use_probability_can_fail():
    def verdicts(**setting):
        text = panels.lin_ucb_proof(T=200, **setting)._repr_mimebundle_()["text/plain"]
        return "".join(re.findall("[✓✗]", text))

    assert {verdicts(seed=seed, d=d) for seed in range(3) for d in (2, 10)} == {"✓✓✓✓"}
    assert re.fullmatch("✗.✓✓", verdicts(part=0.05))


@pytest.mark.parametrize(("part", "seed"), [(0.05, 0), (0.05, 1), (0.2, 2), (1.0, 0)])
def test_each_verdict_is_about_the_numbers_beside_it(part, seed):
    text = panels.lin_ucb_proof(T=200, part=part, seed=seed)._repr_mimebundle_()["text/plain"]
    rows = re.findall(r"([\d.,]+) [<=>] ([\d.,]+)\W+([✓✗])", text.replace(",", ""))
    assert [float(left) <= float(right) for left, right, _ in rows] == [r[2] == "✓" for r in rows]
    r = part * linear.theory_radius(200, 3)
    run, known = linear.fresh_arms(200, 3, r, seed)
    every_round = known.errors <= r, np.diff(run.curve, prepend=0) <= 2 * r * known.widths
    assert [row[2] == "✓" for row in rows] == [*map(all, every_round), True, True]


def test_more_arms_cost_lin_ucb_little_unless_the_means_are_not_linear():
    pattern = r"is ([\d,]+) ±.* and ([\d,]+) ±"
    few, many = (numbers(panels.many_features(K=K), pattern) for K in (8, 128))
    assert many[0] < 1.7 * few[0] and many[1] > 3.5 * few[1]
    lin_ucb, ucb = numbers(panels.not_linear(bump=3), pattern)
    assert lin_ucb > 1000 > 4 * ucb


def test_the_exercises_by_other_routes():
    def share_update(weights, arm, loss, eta, share):
        logs = np.log(weights) - eta * bt.importance_weighted(weights, [loss] * len(weights), arm)
        return [(1 - share) / np.exp(logs - x).sum() + share / len(logs) for x in logs]

    def index(x, pulled, rewards, radius):
        padded = np.vstack([pulled, np.eye(2)])  # ridge regression is least squares on these
        theta = np.linalg.lstsq(padded, [*rewards, 0, 0])[0]
        return x @ theta + radius * np.linalg.norm(x @ np.linalg.pinv(padded))

    def charges(q, advice, arm, loss):
        return advice @ bt.importance_weighted(q @ advice, [loss] * 2, arm)

    assert exercises.check("share_update", share_update)
    assert exercises.check("lin_ucb_index", index)
    assert exercises.check("expert_estimates", charges)
    pulled = np.tile([1, 0], (99, 1))
    assert exercises.check("shared_width", index(np.array([0.6, 0.8]), pulled, [0] * 99, 1))
    assert exercises.check("rules_needed", math.sqrt(30) * bt.bounds.exp3(100_000, 4))
    assert exercises.check("forgetting_hurts", [[0.1, 0.9]] + [[0.9, 0.1]] * 999)
    assert not exercises.check("forgetting_hurts", [[0.5, 0.1]] * 500 + [[0.5, 0.9]] * 500)


@pytest.mark.parametrize(
    ("name", "proof", "leap"),
    [
        (
            "prove_fixed_share",
            "sum_t(m) = -ln(WT)/eta # update \n <= min_s(Lhat - ln(prior)/eta) # largest",
            "sum_t(m) <= min_s(Lhat + log(1 / prior) / eta) # largest",
        ),
        (
            "prove_exp4_overhead",
            "sum_n(q y^2) <= sum_n(q xi^2)/p^2 # l <= 1 \n <= sum_n(q xi)/p^2 # square \n = 1/p",
            "sum_n(q y^2) <= 1/p # bounded",
        ),
        (
            "prove_potential",
            "2 ln D = 2 sum_t(ln(1 + u)) # determinant \n >= sum_t(u) # chord",
            "sum_t(u) <= 2 ln D # chord",
        ),
    ],
)
def test_another_route_proves_it_and_a_leap_does_not(name, proof, leap):
    assert exercises.check(name, proof) and not exercises.check(name, leap)
