"""Hedge, importance weighting, EXP3 and UCB, against the lecture's formulas and exact values."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from strategies import rates, seeds, tables

import bandit_teach as bt
from bandit_teach.learners import exponential_weights, new_state, upper_confidence_bound

W, L = np.array([0.1, 0.2, 0.3, 0.4]), np.array([0.6, 0.7, 0.8, 0.9])
FIVE_ROUNDS = bt.LossTable([L] * 5)


def within_error(sample, exact):
    return abs(np.mean(sample) - exact) < 4 * np.std(sample) / math.sqrt(len(sample))


def test_the_lectures_estimate():
    assert bt.importance_weighted(W, L, 2) == pytest.approx([0, 0, 8 / 3, 0])


def test_the_estimates_moments():
    outcomes = np.array([bt.importance_weighted(W, L, arm) for arm in range(4)])
    assert W @ outcomes == pytest.approx(L)
    assert W @ (outcomes - L) ** 2 == pytest.approx([3.24, 1.96, 1.493333, 1.215])
    assert outcomes @ W == pytest.approx(L)  # the dot loss is the loss incurred
    assert W @ (outcomes**2 @ W) == pytest.approx(2.3)


@pytest.mark.parametrize(
    ("weights", "losses", "arm", "message"),
    [
        ([0.5, 0.6], [0, 1], 0, "sum to 1, not 1.1"),
        ([0.5, 0.499], [0, 1], 0, "sum to 1, not 0.999"),
        ([1.5, -0.5], [0, 1], 0, r"\[0, 1\].*1.5"),
        ([0.5, 0.5], [0, 2], 0, r"\[0, 1\].*'arm 2' is 2"),
        ([0.5, 0.5], [0, 1, 1], 0, "2 weights but 3 losses"),
        ([0.5, 0.5], [0, 1], 2, "from 0 to 1, not 2"),
        ([0.5, 0.5], [0, 1], -1, "from 0 to 1, not -1"),
        ([1, 0], [0, 1], 1, "arm 2 has weight 0"),
    ],
)
def test_an_impossible_draw_is_refused(weights, losses, arm, message):
    with pytest.raises(ValueError, match=message):
        bt.importance_weighted(weights, losses, arm)


def test_hedge_on_the_lectures_losses():
    assert bt.simulate(bt.Hedge(1), FIVE_ROUNDS, runs=3).regret == pytest.approx([0.628375] * 3)


def test_large_totals_do_not_underflow():
    assert exponential_weights(np.array([746.0, 746.0]), 1.0) == pytest.approx([0.5, 0.5])


@given(tables(), rates)
def test_hedge_agrees_with_the_incremental_form(losses, eta):
    run = bt.trace(bt.Hedge(eta), bt.LossTable(losses))
    weights = np.ones(losses.shape[1]) / losses.shape[1]
    for t, loss in enumerate(losses):
        assert run.weights[t] == pytest.approx(weights)
        assert run.observed[t] == pytest.approx(weights @ loss)
        weights = weights * np.exp(-eta * loss) / (weights @ np.exp(-eta * loss))
    assert run.arms is None and run.ucb is None
    assert run.pulls == pytest.approx(run.weights.sum(axis=0))


@given(tables(), rates)
def test_hedge_keeps_its_bound_in_every_round(losses, eta):
    curve = bt.trace(bt.Hedge(eta), bt.LossTable(losses)).curve
    t = np.arange(1, len(losses) + 1)
    assert (curve <= math.log(losses.shape[1]) / eta + eta * t / 8 + 1e-9).all()


def test_hedge_keeps_its_bound_against_every_binary_adversary():
    every = itertools.product([(0, 1), (1, 0)], repeat=8)
    worst = max(bt.trace(bt.Hedge(), bt.LossTable(table)).regret for table in every)
    assert 0.5 * math.sqrt(4 * math.log(2)) < worst <= math.sqrt(4 * math.log(2))


@pytest.mark.parametrize(("kind", "eta"), [(bt.Hedge, 0.10531), (bt.EXP3, 0.0263277)])
def test_no_rate_means_the_theorems(kind, eta):
    assert new_state(kind(), K=4, T=1000, runs=1).eta == pytest.approx(eta, rel=1e-4)


def test_follow_the_leader_shares_ties():
    table = bt.LossTable([[0.1, 0.3, 1], [0.2, 0, 0], [0.001, 0, 0], [0, 0, 0]])
    expected = [[1 / 3] * 3, [1, 0, 0], [0.5, 0.5, 0], [0, 1, 0]]
    assert bt.trace(bt.FollowTheLeader(), table).weights == pytest.approx(np.array(expected))


def test_exp3_has_the_exact_expected_regret():
    assert within_error(bt.simulate(bt.EXP3(1), FIVE_ROUNDS, runs=200_000).regret, 0.718590)


@given(tables(), rates, seeds)
def test_exp3_plays_the_batch_form(losses, eta, seed):
    run = bt.trace(bt.EXP3(eta), bt.LossTable(losses), seed=seed)
    totals = np.zeros(losses.shape[1])
    for t, arm in enumerate(run.arms):
        scores = np.exp(-eta * (totals - totals.min()))
        assert run.weights[t] == pytest.approx(scores / scores.sum())
        assert run.observed[t] == losses[t, arm]
        totals[arm] += losses[t, arm] / run.weights[t, arm]
    assert run.estimates.sum(axis=0) == pytest.approx(totals)


def test_exp3_plays_the_batch_form_across_renewals():
    run = bt.trace(bt.EXP3(0.5), bt.LossTable([[1.0, 1.0, 0.9]] * 4000))
    totals = run.estimates.cumsum(axis=0)[:-1]
    assert 0.5 * totals[-1].min() > 745  # without renewal every score would be 0
    scores = np.exp(-0.5 * (totals - totals.min(axis=1, keepdims=True)))
    assert run.weights[1:] == pytest.approx(scores / scores.sum(axis=1, keepdims=True), abs=1e-9)


def test_ucb_has_the_exact_expected_pulls():
    pulls = bt.simulate(bt.UCB(2.5), bt.Bernoulli([0.8, 0.4]), 20, runs=100_000).pulls
    assert within_error(pulls[:, 1], 7.196329)


def test_ucbs_bonus():
    assert upper_confidence_bound(0.25, 1, 100, 1) == pytest.approx(0.25 + 3.0349, abs=1e-4)


@given(rates, seeds)
def test_ucb_pulls_the_highest_interval(alpha, seed):
    run = bt.trace(bt.UCB(alpha), bt.Gaussian([0.5, 0, -1]), 30, seed)
    for t in range(1, 31):
        for k in range(3):
            rewards = run.observed[: t - 1][run.arms[: t - 1] == k]
            mean, width = 0, math.inf
            if len(rewards):
                mean, width = rewards.mean(), math.sqrt(2 * alpha * math.log(t) / len(rewards))
            assert run.lcb[t - 1, k] == pytest.approx(mean - width)
            assert run.ucb[t - 1, k] == pytest.approx(mean + width)
        assert run.ucb[t - 1, run.arms[t - 1]] == run.ucb[t - 1].max()
    assert run.weights is None


def test_the_default_alpha():
    assert bt.UCB() == bt.UCB(2.5)


@pytest.mark.parametrize("kind", [bt.Hedge, bt.EXP3, bt.UCB, bt.EpsilonGreedy])
@pytest.mark.parametrize("value", [-0.1, math.nan, math.inf, "0.1", True, [0.1]])
def test_a_bad_parameter_is_named(kind, value):
    with pytest.raises(ValueError, match="must be a finite number") as error:
        kind(value)
    assert str(value) in str(error.value)
