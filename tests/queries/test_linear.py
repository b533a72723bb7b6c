import math

import numpy as np
import pytest

from bandit_teach.queries import LinearThompson, LinUCB


def taught(learner, X, rewards):
    for x, reward in zip(X, rewards, strict=True):
        learner.learn(x, reward)
    return learner


@pytest.mark.parametrize("seed", range(10))
def test_linucb_is_optimistic_ridge_regression(seed):
    rng = np.random.default_rng(seed)
    X, rewards, arms = rng.normal(size=(30, 4)), rng.random(30), rng.normal(size=(20, 4))
    learner = taught(LinUCB(0.7), X, rewards)
    # Ridge regression is least squares with one more row for each coefficient.
    rows = np.vstack([X, np.eye(4)])
    theta = np.linalg.lstsq(rows, np.append(rewards, np.zeros(4)))[0]
    widths = 0.7 * np.linalg.norm(arms @ np.linalg.pinv(rows), axis=1)
    assert learner.theta == pytest.approx(theta)
    assert learner.intervals(arms)[1] == pytest.approx(widths)
    assert learner.choose(arms) == np.argmax(arms @ theta + widths)


def test_with_a_feature_for_each_arm_it_is_ucb():
    learner = taught(LinUCB(2), np.eye(3)[[0, 0, 0, 1]], [1, 1, 0, 1])
    estimates, widths = learner.intervals(np.eye(3))
    assert estimates == pytest.approx([2 / 4, 1 / 2, 0])
    assert widths == pytest.approx(2 / np.sqrt([4, 2, 1]))
    assert learner.choose(np.eye(3)) == 2


def test_runs_side_by_side_do_not_mix():
    rng = np.random.default_rng(0)
    X, rewards = rng.random((20, 3, 2)), rng.random((20, 3))
    alone = [taught(LinUCB(), X[:, run], rewards[:, run]).theta for run in range(3)]
    assert taught(LinUCB(), X, rewards).theta == pytest.approx(np.array(alone))


def test_thompson_plays_an_arm_as_often_as_it_is_best_under_the_normal_law():
    X, rewards, runs = np.array([[3.0, 3.0], [1.0, 0.0]]), np.array([0.0, 1.0]), 20_000
    learner = LinearThompson(alpha=0.5, seed=1)
    taught(learner, np.repeat(X[:, None], runs, 1), np.repeat(rewards[:, None], runs, 1))
    A, gap = np.eye(2) + X.T @ X, np.array([1, -1])
    z = gap @ np.linalg.solve(A, X.T @ rewards) / (0.5 * math.sqrt(gap @ np.linalg.solve(A, gap)))
    second = learner.choose(np.broadcast_to(np.eye(2), (runs, 2, 2))).mean()
    assert second == pytest.approx(math.erfc(z / math.sqrt(2)) / 2, abs=0.008)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LinUCB(-1), "alpha"),
        (lambda: LinearThompson(seed=-1), "seed"),
        (lambda: LinUCB().choose([1, 2]), "for each arm"),
        (lambda: LinUCB().choose([[1, math.nan]]), "finite"),
        (lambda: LinUCB().choose([["a"]]), "finite"),
        (lambda: LinUCB().choose(np.ones((1, 1001))), "1,000"),
        (lambda: LinearThompson().learn([1, 1e12], 1), r"1e\+07, not 1e\+12. Divide"),
        (lambda: LinUCB().learn([1, 2], math.inf), "reward"),
        (lambda: LinUCB().learn([1, 2], [1, 0]), "reward"),
        (lambda: taught(LinUCB(), [[1, 2]], [1]).choose([[1, 2, 3]]), "2 features, not 3"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_one_feature_is_enough():
    for learner in (LinUCB(), LinearThompson()):
        assert taught(learner, [[2.0]], [1]).theta == pytest.approx([2 / (1 + 4)])
