"""Published assignments, against closed forms and an independent implementation's values."""

import numpy as np
import pytest
from scipy import stats

import bandit_teach as bt
from bandit_teach import panels


@pytest.mark.parametrize(("m", "gap"), [(np.array([2, 10, 40]), 0.4), (10, np.array([0.1, 1]))])
def test_explore_then_commit_follows_its_exact_curve(m, gap):
    def game(pair):
        return [bt.ExploreThenCommit(int(pair[0]))], bt.Gaussian([0, -pair[1]]), 100

    table = panels.sweep(game, np.broadcast(m, gap), runs=3000).table
    exact = gap * (m + (100 - 2 * m) * stats.norm.cdf(-gap * np.sqrt(m / 2)))
    assert (abs(table["mean"] - exact) < 4 * table["standard error"]).all()
    assert (table["standard error"] < 0.03 * exact).all()


def test_ucb_earns_its_known_average_on_the_testbed():
    def testbed(rng):
        return bt.Gaussian(rng.normal(size=10))

    runs = bt.simulate(bt.UCB(2), testbed, 1000, 400, rounds=range(1, 1001))
    # The best of ten normal means averages 1.539. The regret varies far less than that mean does.
    assert 1.539 - runs.pseudo_regret.mean() / 1000 == pytest.approx(1.39, abs=0.015)


@pytest.mark.parametrize(("step", "share"), [(0.1, 0.76), (None, 0.46)])
def test_a_constant_step_follows_means_that_walk(step, share):
    def walk(rng):
        return bt.Gaussian(rng.normal(0, 0.01, (10_000, 10)).cumsum(axis=0))

    learner = bt.EpsilonGreedy(0.1, initial=0, step=step)
    runs = bt.simulate(learner, walk, runs=100, rounds=range(9501, 10_001))
    assert runs.best_arm_share.mean() == pytest.approx(share, abs=0.12)
