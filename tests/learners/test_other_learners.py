"""The learners beyond the lecture, against peers' figures, closed forms and a root finder."""

import math

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

import bandit_teach as bt
from bandit_teach.adversaries import TABLES, against_ucb
from bandit_teach.learners import bernoulli_kl, kl_index, new_state
from bandit_teach.learners.tsallis_inf import tsallis_weights
from bandit_teach.primitives import Arm


def kl(p, q):
    return special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)


# Measured with SMPyBandits, and with river for α = 3.
@pytest.mark.parametrize(
    ("learner", "peer", "error"),
    [
        (bt.UCB(1), 186.1, 0.7),
        (bt.UCB(3), 335.3, 0.8),
        (bt.KLUCB(), 42.1, 0.6),
        (bt.Thompson(), 32.9, 0.6),
    ],
    ids=repr,
)
def test_agrees_with_other_implementations(learner, peer, error):
    regret = bt.simulate(learner, bt.Bernoulli(np.arange(1, 10) / 10), 2000, 400).pseudo_regret
    assert abs(regret.mean() - peer) < 3 * math.hypot(error, stats.sem(regret))


def test_epsilon_greedy_explores_at_its_rate():
    pulls = bt.simulate(bt.EpsilonGreedy(0.3), bt.Bernoulli([1, 0, 0]), 1003, 400).pulls
    assert pulls.mean(axis=0) == pytest.approx([801, 101, 101], abs=2)


def test_epsilon_is_a_probability():
    with pytest.raises(ValueError, match=r"from 0 to 1, not 1\.5"):
        bt.EpsilonGreedy(1.5)


def test_explore_then_commit_errs_as_two_binomials_say():
    pulls = bt.simulate(bt.ExploreThenCommit(5), bt.Bernoulli([0.6, 0.4]), 30, 40_000).pulls
    joint = np.outer(stats.binom.pmf(range(6), 5, 0.6), stats.binom.pmf(range(6), 5, 0.4))
    wrong = np.triu(joint, 1).sum() + np.trace(joint) / 2
    assert set(pulls[:, 1]) == {5, 25}
    assert np.mean(pulls[:, 1] == 25) == pytest.approx(wrong, abs=0.008)


def test_explore_then_commit_needs_a_pull_of_each():
    with pytest.raises(ValueError, match="at least 1, not 0"):
        bt.ExploreThenCommit(0)


def posterior_draws(learner, rewards, runs=20_000):
    state = new_state(learner, 1, None, runs)
    for reward in rewards:
        state.learn(Arm(np.zeros(runs, int)), reward)
    return state.choose(np.zeros(runs), np.random.default_rng(0)).scores[0]


def test_thompson_draws_from_the_posterior():
    draws = posterior_draws(bt.Thompson((2, 5)), [1, 1, 0, 1])
    assert stats.kstest(draws, stats.beta(5, 6).cdf).pvalue > 0.01


def test_thompson_need_not_try_every_arm_first():
    # After one win, Beta(2, 1) beats a uniform draw two times in three.
    pulls = bt.simulate(bt.Thompson(), bt.Bernoulli([1, 1]), 2, 20_000).pulls
    assert np.mean(pulls.max(axis=1) == 2) == pytest.approx(2 / 3, abs=0.015)


@pytest.mark.parametrize("p", [0, 0.01, 0.5, 1])
def test_kl(p):
    assert bernoulli_kl(p, 0.3) == pytest.approx(kl(p, 0.3))


@pytest.mark.parametrize("count", [2, 3, 10, 1000, 10**4])
def test_kl_index_is_the_root(count):
    for wins in {0, 1, count // 2, count - 1}:
        for t in (count + 1, 10**9):
            p, budget = wins / count, math.log(t) / count
            root = optimize.brentq(lambda q, p=p, b=budget: kl(p, q) - b, p, 1 - 1e-15, xtol=1e-15)
            assert kl_index(p, count, t) - p == pytest.approx(root - p, rel=2e-5)
    assert kl_index(1.0, count, 100) == pytest.approx(1)


@pytest.mark.parametrize("t", [1, 7, 10**6])
def test_tsallis_weights_minimise_the_regularised_loss(t):
    # Zimmert and Seldin's definition: minimise w·L − (4/η) Σ √w over the simplex.
    losses = math.sqrt(t) * np.array([3.0, 3.5, 5.0, 9.0])
    found = optimize.minimize(
        lambda w: w @ losses / math.sqrt(t) - 2 * np.sqrt(w).sum(),
        np.full(4, 0.25),
        bounds=[(1e-9, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-12,
    )
    weights = tsallis_weights(losses[:, None], t)[:, 0]
    assert weights == pytest.approx(found.x, abs=1e-5)
    assert weights.sum() == pytest.approx(1, abs=1e-9)


def test_tsallis_keeps_its_bound_on_tables():
    for table in [against_ucb(2000, 3), *(make(2000, 3) for make in TABLES.values())]:
        assert bt.simulate(bt.TsallisINF(), table, runs=30).regret.mean() < 4 * 6000**0.5 + 1


def test_tsallis_is_logarithmic_on_coins():
    arms = bt.Bernoulli([0.9, 0.1])
    short, long = (bt.simulate(bt.TsallisINF(), arms, T, 50).pseudo_regret for T in (300, 30_000))
    assert long.mean() < 4 * short.mean()  # √T would give a factor of 10


def test_thompson_starts_from_its_prior():
    # After one win, the arm's Beta(4, 7) meets the other's Beta(3, 7).
    chance = integrate.quad(lambda x: stats.beta.pdf(x, 4, 7) * stats.beta.cdf(x, 3, 7), 0, 1)[0]
    pulls = bt.simulate(bt.Thompson((3, 7)), bt.Bernoulli([1, 1]), 2, 40_000).pulls
    assert np.mean(pulls.max(axis=1) == 2) == pytest.approx(chance, abs=0.008)


def test_gaussian_thompson_draws_from_the_posterior_that_bayes_rule_gives():
    grid = np.linspace(-10, 10, 4001)
    density = stats.norm.pdf(grid, -1, 0.5) * stats.norm.pdf([[1], [2], [6]], grid, 2).prod(axis=0)
    cdf = density.cumsum() / density.sum()
    draws = posterior_draws(bt.GaussianThompson(2, (-1, 0.5)), [1, 2, 6])
    assert stats.kstest(draws, lambda x: np.interp(x, grid + 0.0025, cdf)).pvalue > 0.01


def test_an_initial_estimate_lasts_until_the_first_reward():
    run = bt.trace(bt.EpsilonGreedy(0, initial=0.5), bt.Gaussian([0.2, 0.3, 0.1], 0), 5)
    assert (run.index[0] == 0.5).all() and sorted(run.arms[:3]) == [0, 1, 2]
    assert run.index[4] == pytest.approx([0.2, 0.3, 0.1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bt.Thompson((0, 1)), "wins must be .* not 0"),
        (lambda: bt.Thompson(2), "two numbers.* not 2"),
        (lambda: bt.Thompson((1, 1, 1)), "two numbers"),
        (lambda: bt.GaussianThompson(0), "sigma must be .* not 0"),
        (lambda: bt.GaussianThompson(prior=(0, -1)), "deviation must be .* not -1"),
        (lambda: bt.EpsilonGreedy(0, initial="5"), "initial must be a finite number, not '5'"),
    ],
)
def test_a_bad_prior_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("kind", [bt.ExploreThenCommit, bt.UCB, bt.EXP3, bt.GaussianThompson])
def test_a_small_numpy_integer_is_a_plain_number(kind):
    arms, small = bt.Bernoulli([0.5, 0.4, 0.3]), np.int8(100)
    assert (bt.trace(kind(small), arms, 400).arms == bt.trace(kind(100), arms, 400).arms).all()
    assert (bt.trace(bt.UCB(small), arms, small).lcb == bt.trace(bt.UCB(100), arms, 100).lcb).all()
    assert bt.bounds.ucb(small, arms.means, small) == bt.bounds.ucb(100, arms.means, 100)


def test_a_new_parameter_shows_in_a_learners_name_only_when_it_is_used():
    # `compare` keys its results by these names.
    assert [repr(bt.Thompson([1, 1])), repr(bt.EpsilonGreedy(0.1))] == [
        "Thompson()",
        "EpsilonGreedy(epsilon=0.1)",
    ]
    assert "2.0" in repr(bt.Thompson((1, 2))) and "initial=0" in repr(bt.EpsilonGreedy(0.1, 0))
