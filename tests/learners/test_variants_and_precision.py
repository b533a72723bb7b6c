"""The textbooks' variants of ε-greedy and KL-UCB, and LinUCB on awkward features."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import optimize, special

import bandit_teach as bt
from bandit_teach import queries


@pytest.mark.parametrize(
    ("initial", "means"), [(4, [4, 3, 2.25, 2.1875]), (None, [np.inf, 0, 0, 0.5])]
)
def test_a_constant_step_by_hand(initial, means):
    arms = bt.Gaussian([[0], [0], [2], [0]], sigma=0)
    run = bt.trace(bt.EpsilonGreedy(0, initial, step=0.25), arms)
    assert run.index[:, 0].tolist() == means


def test_optimistic_starting_values_match_an_independent_implementation():
    def testbed(rng):
        return bt.Gaussian(rng.normal(size=10))

    runs = bt.simulate(bt.EpsilonGreedy(0, 5, 0.1), testbed, runs=1000, rounds=range(901, 1001))
    assert runs.best_arm_share.mean() == pytest.approx(0.86, abs=0.03)


@pytest.mark.parametrize("c", [0, 3, 100])
def test_kl_ucbs_index_is_the_root_at_its_threshold(c):
    run = bt.trace(bt.KLUCB(c), bt.Bernoulli([0.9, 0.5, 0.05]), 3000)
    for t in 4, 5, 10, 40, 300, 3000:
        threshold = np.log(t) + c * np.log(np.log(t))
        for p, n, q in zip(run.means[t - 1], run.counts[t - 1], run.index[t - 1], strict=True):

            def excess(q, p=p, n=n, threshold=threshold):
                return n * (special.rel_entr(p, q) + special.rel_entr(1 - p, 1 - q)) - threshold

            top = 1 - 1e-12
            root = 1 if p == 1 or excess(top) < 0 else optimize.brentq(excess, p, top)
            assert q == pytest.approx(root, abs=2e-5)


@pytest.mark.parametrize("make", [lambda: bt.KLUCB(-1), lambda: bt.EpsilonGreedy(0, step=1.5)])
def test_bad_parameters(make):
    with pytest.raises(ValueError, match=r"(c|step) must be"):
        make()


def exact_indices(rows, rewards, x):
    """x · θ̂ + width, from V⁻¹ in rational arithmetic."""
    rows, rewards, x = (np.vectorize(Fraction)(each) for each in (rows, rewards, x))
    d = rows.shape[1]
    table = np.hstack([rows.T @ rows + np.eye(d, dtype=int), x.T])
    for i in range(d):
        table[i] /= table[i, i]
        for j in {*range(d)} - {i}:
            table[j] -= table[j, i] * table[i]
    solved = table[:, d:]
    return (rewards @ rows @ solved).astype(float) + (x.T * solved).sum(axis=0).astype(float) ** 0.5


@pytest.mark.parametrize("scale", [1, 1e3, 9e5])
@pytest.mark.parametrize("difference", [0, 1e-7])
def test_linucb_is_precise_on_large_repeated_features(scale, difference):
    a, b = np.random.default_rng(0).random((2, 1500, 3))
    features = np.stack([scale * a, scale * (a + difference * b), np.ones_like(a), b], axis=2)
    run = bt.trace(bt.LinUCB(features), bt.Gaussian(0.5 * a + 0.4 * b, 0.1))
    pulled = features[np.arange(1499), run.arms[:-1]]
    exact = exact_indices(pulled, run.observed[:-1], features[-1])
    assert run.index[-1] == pytest.approx(exact, abs=1e-6)

    learner = queries.LinUCB(1)
    for x, reward in zip(pulled, run.observed, strict=False):
        learner.learn(x, reward)
    assert sum(learner.intervals(features[-1])) == pytest.approx(exact, abs=1e-6)
