"""The lemma as a property, and the probabilities against SciPy."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies
from scipy import stats
from strategies import seeds

import bandit_teach as bt
from bandit_teach.lessons.common import ucb_proof as proof

means = strategies.lists(strategies.integers(0, 10).map(lambda x: x / 10), min_size=2, max_size=4)


@pytest.mark.parametrize("kind", [bt.Bernoulli, bt.Gaussian])
@given(means=means, alpha=strategies.floats(0, 3), seed=seeds)
def test_every_pull_of_a_worse_arm_has_a_case(kind, means, alpha, seed):
    run = bt.trace(bt.UCB(alpha), kind(means), 100, seed)
    rounds, held = proof.cases(run)
    assert rounds.tolist() == [t + 1 for t, k in enumerate(run.arms) if means[k] < max(means)]
    assert held.any(axis=0).all()


def test_the_cases_one_by_one():
    seen = np.zeros(3)
    for seed in range(12):
        run = bt.trace(bt.UCB(0.05), bt.Bernoulli([0.4, 0.6]), 200, seed)
        rounds, held = proof.cases(run)
        for t, marks in zip(rounds, held.T, strict=True):
            count = np.sum(run.arms[: t - 1] == 0)
            few = count == 0 or count < 10 * math.log(t)
            assert marks.tolist() == [run.ucb[t - 1, 1] <= 0.6, run.lcb[t - 1, 0] > 0.4, few]
        seen += held.any(axis=1)
    assert seen.all()


def scripted(alpha, arms):
    """A run with these pulls, of arms that always pay 1 and 0."""
    arms, rounds = np.array(arms), len(arms)
    run = bt.trace(bt.UCB(alpha), bt.Bernoulli([1, 0]), rounds)
    run = replace(run, arms=arms, observed=1.0 - arms)
    return replace(run, _scores=run.means + run.half_widths)


def test_an_upper_bound_on_the_mean_is_case_a_and_a_lower_one_is_not_case_b():
    assert proof.cases(scripted(0, [0, 1]))[1].T.tolist() == [[True, False, True]]
    assert proof.cases(scripted(0, [1, 1]))[1][:, 1].tolist() == [False, False, False]


def test_the_threshold():
    assert proof.threshold(10**4, 0.4, 2.5) == 1152  # 125 ln 10⁴ = 1151.3
    assert proof.threshold(1, 0.4, 2.5) == 1


@pytest.mark.parametrize("count", [1, 10, 57])
@pytest.mark.parametrize("shortfall", [0, 0.1, 0.3, 0.5, 0.9])
def test_tails(count, shortfall):
    normal = stats.norm.cdf(-shortfall, scale=count**-0.5)
    coin = stats.binom.cdf(round(count * (0.5 - shortfall), 9), count, 0.5)
    assert proof.gaussian_shortfall(count, shortfall) == pytest.approx(normal)
    assert proof.coin_shortfall(count, shortfall) == pytest.approx(coin)
    assert max(normal, coin) <= proof.chernoff(count, shortfall)


def test_the_half_width_makes_chernoffs_bound_a_power_of_t():
    assert proof.chernoff(7, math.sqrt(2 * 3 * math.log(10) / 7)) == pytest.approx(10**-3)


@pytest.mark.parametrize(("t", "alpha"), [(2, 0.5), (5, 1), (5, 2.5)])
def test_ever_too_low_against_a_multivariate_normal(t, alpha):
    s = np.arange(1, t + 1)
    walk = stats.multivariate_normal(cov=np.minimum.outer(s, s), seed=0)
    expected = 1 - walk.cdf(np.sqrt(2 * alpha * math.log(t) * s))
    assert proof.ever_too_low(t, alpha) == pytest.approx(expected, rel=0.015)


def test_ever_too_low_against_simulation():
    s = np.arange(1, 101)
    walks = np.random.default_rng(0).standard_normal((40_000, 100)).cumsum(axis=1)
    crossed = (walks <= -np.sqrt(math.log(100) * s)).any(axis=1).mean()
    assert proof.ever_too_low(100, 0.5) == pytest.approx(crossed, abs=0.005)


def test_case_c_ends_in_the_very_round_that_the_lemma_says():
    for alpha in np.linspace(0.05, 0.5, 30):
        rounds, held = proof.cases(scripted(alpha, [1] * 30))
        assert held[2].tolist() == [
            n == 0 or n < 8 * alpha * math.log(t) for n, t in enumerate(rounds)
        ]


def test_with_no_bonus_a_long_walk_falls_below_zero_as_sparre_andersen_says():
    assert proof.ever_too_low(400, 0) == pytest.approx(1 - math.comb(800, 400) / 4**400, abs=2e-4)
