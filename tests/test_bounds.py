import decimal
import math

import numpy as np
import pytest
from scipy import optimize, stats

import bandit_teach as bt
from bandit_teach import bounds


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (bounds.hedge(1000, 4), 26.3277),
        (bounds.exp3(1000, 4), 105.3108),
        (bounds.hedge(80, 2, 0.5), 2 * math.log(2) + 5),
        (bounds.exp3(80, 2, 0.5), 2 * math.log(2) + 40),
        (bounds.ucb(10**4, [0.5, 0.4, 0.3, 0.2, 0.1], 2.5), 3842.64),
        (bounds.ucb(1, [3, 1], 4, sigma=0.5), 4),
        (bounds.tsallis_inf(100, 4), 81),
        (bounds.adversarial_lower(100, 4), 1),
        (bounds.adversarial_lower(100, 2), math.sqrt(200) / 20),
        (bounds.adversarial_lower(2, 50), 0.1),
        (
            bounds.lai_robbins(100, [0.2, 0.5, 0.5]),
            math.log(100) * 0.3 / stats.entropy([0.2, 0.8], [0.5, 0.5]),
        ),
    ],
)
def test_values(value, expected):
    assert value == pytest.approx(expected, rel=2e-6)


def test_nothing_to_learn_costs_nothing():
    assert bounds.hedge(10, 1) == bounds.exp3(10, 1) == bounds.adversarial_lower(10, 1) == 0
    assert bounds.ucb(10, [0.5, 0.5], 3) == bounds.lai_robbins(10, [0.5, 0.5]) == 0
    assert bounds.lai_robbins(10, [1, 0.5]) == 0


@pytest.mark.parametrize("arm", [stats.expon(scale=0.1), stats.t(3, scale=0.01)])
def test_ucbs_bound_refuses_heavy_tails(arm):
    with pytest.raises(ValueError, match="normal or bounded"):
        bounds.ucb(100, bt.Distributions([arm, [0.5]]), 3)


def test_outside_a_theorem_the_bound_is_infinite():
    assert bounds.hedge(10, 2, 0) == bounds.exp3(10, 2, 0) == math.inf
    assert bounds.ucb(10, [1, 0], 2) == bounds.ucb(10, [1, 0], 3, sigma=1.01) == math.inf


def test_the_theorems_hold_in_simulation():
    arms = bt.Gaussian([1, 0, -1])
    regret = bt.simulate(bt.UCB(2.1), arms, 3000, 100).pseudo_regret.mean()
    assert 0.1 < regret / bounds.ucb(3000, arms.means, 2.1) < 1
    regret = bt.simulate(bt.EXP3(), bt.LossTable([[0.6, 0.9]] * 1000), runs=100).regret.mean()
    assert 0.5 < regret / bounds.exp3(1000, 2) < 1


@pytest.mark.parametrize("arguments", [(0, 2), (10, 0), (10, 2.5), (10, 2, -1)])
@pytest.mark.parametrize("bound", [bounds.hedge, bounds.exp3])
def test_bad_arguments(bound, arguments):
    with pytest.raises(ValueError, match="must be"):
        bound(*arguments)


@pytest.mark.parametrize("best", [1e-9, 0.01, 0.5, 1 - 1e-6])
@pytest.mark.parametrize("share", [1, 0.3, 1e-4, 1e-9])
def test_lai_and_robbins_keeps_its_digits_at_tiny_gaps(best, share):
    worse = best * (1 - share)
    with decimal.localcontext(prec=80):
        p, q = decimal.Decimal(worse), decimal.Decimal(best)
        kl = (p and p * (p / q).ln()) + (1 - p) * ((1 - p) / (1 - q)).ln()
        exact = math.log(1000) * float((q - p) / kl)
    assert bt.bounds.lai_robbins(1000, [worse, best]) == pytest.approx(exact, rel=1e-5)


def test_means_that_differ_by_rounding_are_equal():
    assert bt.bounds.lai_robbins(1000, [0.1 + 0.2, 0.3]) == 0


@pytest.mark.parametrize(
    ("arms", "alpha", "c"),
    [
        (bt.Bernoulli([0.75, 0.25]), 1, 2),
        (bt.Bernoulli([0.75, 0.25]), 2, 4 / 3),
        (bt.Bernoulli([0.75, 0.25]), 2.5, 5),
        (bt.Bernoulli([0.75, 0.25]), 0.5, math.inf),
        (bt.Distributions([stats.beta(3, 1), [0, 0.5]]), 1, 2),
        (bt.Distributions([[-1, 1], [-1, 0]]), 1, math.inf),
        (bt.Distributions([[-1, 1], [-1, 0]]), 3, 3),
        (bt.Gaussian([0.5, 0], [0.1, 0.5]), 1, 2),
        (bt.Gaussian([0.5, 0], [0.1, 0.6]), 1, math.inf),
        (bt.Gaussian([0.5, 0], [1.1, 0.1]), 3, math.inf),
    ],
)
def test_ucbs_bound_follows_the_arms_tails(arms, alpha, c):
    assert bounds.ucb(100, arms, alpha) == pytest.approx(16 * alpha * math.log(100) + c / 2)


def test_arms_take_no_second_sigma():
    with pytest.raises(ValueError, match="own σ"):
        bounds.ucb(100, bt.Gaussian([0, 1], 3), 3, sigma=1)


def kl(one, other):
    return one.expect(lambda x: one.logpdf(x) - other.logpdf(x))


@pytest.mark.parametrize(
    ("worse", "best", "divergence"),
    [
        (stats.norm(-1, 2), stats.norm(0.5, 9), kl(stats.norm(-1, 2), stats.norm(0.5, 2))),
        (stats.Normal(mu=-1, sigma=2), [0.5], kl(stats.norm(-1, 2), stats.norm(0.5, 2))),
        (stats.expon(1, 2), stats.t(3, 4), kl(stats.expon(1, 2), stats.expon(1, 3))),
        (stats.poisson(2), [3], stats.entropy(*(stats.poisson(m).pmf(range(50)) for m in (2, 3)))),
        (stats.bernoulli(0.2), stats.beta(5, 5), stats.entropy([0.2, 0.8], [0.5, 0.5])),
        ([0, 0, 0, 0, 1], stats.norm(0.5), stats.entropy([0.2, 0.8], [0.5, 0.5])),
        ([0.2], [0.6], math.log(2)),  # move half of the mass to 1
        (stats.uniform(), stats.norm(1.5), math.inf),
    ],
)
def test_lai_and_robbins_uses_each_arms_own_divergence(worse, best, divergence):
    arms = bt.Distributions([worse, best])
    expected = math.log(50) * arms.gaps[0] / divergence
    assert bounds.lai_robbins(50, arms) == pytest.approx(expected, rel=1e-6)


def test_on_the_unit_interval_the_divergence_is_the_least_that_a_search_finds():
    rewards = np.r_[np.arange(0.0125, 1, 0.025), 1]
    p = np.diff(stats.beta(3, 7).cdf(np.linspace(0, 1, 41)))
    for_mean = optimize.LinearConstraint([np.ones(41), rewards], [1, 0.4], [1, 0.4])
    found = optimize.minimize(
        lambda q: p @ np.log(p / q[:-1]),
        np.full(41, 1 / 41),
        bounds=[(1e-12, 1)] * 41,
        constraints=for_mean,
    )
    arms = bt.Distributions([stats.beta(3, 7), stats.beta(4, 6)])
    assert bounds.lai_robbins(50, arms) == pytest.approx(math.log(50) * 0.1 / found.fun, rel=0.01)


def test_lai_and_robbins_on_gaussian_arms_and_on_arms_of_no_known_kind():
    arms = bt.Gaussian([-1, -1.5, -3, -2], [7, 2, 1, 0])
    assert bounds.lai_robbins(50, arms) == pytest.approx(math.log(50) * (8 / 0.5 + 2 / 2))
    for arm in (stats.t(3), [-1, 0.5], stats.uniform(0, 2)):
        with pytest.raises(ValueError, match="'arm 1' is none of these"):
            bounds.lai_robbins(50, bt.Distributions([arm, [5]]))
