"""Means that change, and the learners for them, against exact sums over every history."""

import copy

import numpy as np
import pandas as pd
import pytest

import bandit_teach as bt

LOSSES = np.array([(0.2, 0.9), (0.3, 0.8), (0.1, 0.7), (1, 0), (0.8, 0.2), (0.9, 0.1)])
ADVICE = [[(1, 0), (0.5, 0.5), (1, 0) if t < 3 else (0, 1)] for t in range(6)]
MEANS = np.array([(0.8, 0.3)] * 4 + [(0.2, 0.9)] * 4)
SWAP = bt.Bernoulli(np.repeat(MEANS, 10, axis=0))


def expected(player, costs, outcomes, t=0):
    """`outcomes(t, arm)` lists each reward with its probability."""
    total = 0
    for arm, weight in enumerate(player.weights):
        total += weight * costs[t][arm]
        for reward, chance in outcomes(t, arm) if weight and t + 1 < len(costs) else ():
            branch = copy.copy(player)
            branch.learn(arm, reward)
            total += weight * chance * expected(branch, costs, outcomes, t + 1)
    return total


@pytest.mark.parametrize(
    ("learner", "loss"),
    [
        (bt.FixedShare(0.7, 0.1), 3.0278285),
        (bt.FixedShare(0.7, 0), 3.1282735),
        (bt.EXP4(ADVICE, 0.7), 2.1765862),
    ],
    ids=repr,
)
def test_the_exact_expected_loss(learner, loss):
    found = expected(learner.start(2), LOSSES, lambda t, arm: [(1 - LOSSES[t, arm], 1)])
    assert found == pytest.approx(loss, abs=1e-7)


@pytest.mark.parametrize(("window", "regret"), [(4, 1.8423889), (8, 2.0276582)])
def test_the_sliding_windows_exact_dynamic_regret(window, regret):
    learner, arms = bt.SlidingWindowUCB(window, 0.5), bt.Bernoulli(MEANS)
    found = expected(
        learner.start(2), arms.gaps, lambda t, k: [(1, MEANS[t, k]), (0, 1 - MEANS[t, k])]
    )
    assert found == pytest.approx(regret, abs=1e-7)
    assert bt.simulate(learner, arms, runs=20_000).pseudo_regret.mean() == pytest.approx(
        regret, 0.01
    )


@pytest.mark.parametrize(
    ("special", "plain"),
    [
        (bt.SlidingWindowUCB(80, 0.5), bt.UCB(0.5)),
        (bt.SlidingWindowUCB(10**9, 0.5), bt.UCB(0.5)),
        (bt.FixedShare(0.3, 0), bt.EXP3(0.3)),
        (bt.FixedShare(1000, 0), bt.EXP3(1000)),
        (bt.EXP4(np.tile(np.eye(2), (80, 1, 1))), bt.EXP3()),
    ],
    ids=repr,
)
def test_a_special_case_is_the_plain_learner(special, plain):
    assert (
        bt.simulate(special, SWAP, runs=9).curves == bt.simulate(plain, SWAP, runs=9).curves
    ).all()


def test_lin_ucb_is_ridge_regression_with_late_feedback_too():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 5, 3))
    run = bt.trace(bt.LinUCB(x, 0.7, 2), bt.Gaussian(x @ [0.1, 0.5, -0.2]), delay=3)
    pulled = x[range(36), run.arms[:36]]
    inverse = np.linalg.inv(2 * np.eye(3) + pulled.T @ pulled)
    widths = np.sqrt(np.diag(x[39] @ inverse @ x[39].T))
    assert run.index[39] == pytest.approx(
        x[39] @ inverse @ pulled.T @ run.observed[:36] + 0.7 * widths
    )


@pytest.mark.parametrize("learner", [bt.UCB(), bt.EXP3(), bt.Thompson(), bt.Hedge()], ids=repr)
def test_dynamic_regret_is_against_each_rounds_best_arm(learner):
    run = bt.trace(learner, SWAP, 70)
    played = np.eye(2)[run.arms] if run.arms is not None else run.weights
    earned = (played * SWAP.means[:70]).sum(axis=1)
    assert run.curve == pytest.approx((SWAP.means[:70].max(axis=1) - earned).cumsum())
    assert (np.diff(run.curve) >= 0).all()
    if run.arms is not None:
        runs = bt.simulate(learner, SWAP, 70)
        assert runs.mean_reward == pytest.approx(earned)
        assert (runs.best_arm_share == (earned > 0.5)).all()


def test_means_that_never_change_are_fixed_arms():
    fixed, table = bt.Gaussian([0, 0.5]), bt.Gaussian([[0, 0.5]] * 300)
    one, other = (bt.simulate(bt.UCB(), arms, 300, 7, delay=2) for arms in (fixed, table))
    assert (one.pulls == other.pulls).all() and one.curves == pytest.approx(other.curves)


def test_a_frame_of_one_row_is_fixed_arms_and_a_longer_one_is_not():
    assert bt.Bernoulli(pd.DataFrame({"a": [0.1], "b": [0.2]})).T is None
    for table in ({"a": [0.1, 0.3], "b": [0.2, 0]}, pd.DataFrame({"a": [0.1, 0.3], "b": [0.2, 0]})):
        arms = bt.Bernoulli(table)
        assert (arms.T, arms.names, arms.means[1].tolist()) == (2, ("a", "b"), [0.3, 0])


def test_a_player_with_context_must_know_which_round_is_answered():
    x = np.array([[[1.0, 0]], [[0, 1]], [[1, 0]]])  # one arm, whose features change
    player = bt.LinUCB(x).start(1)
    assert [player.choose(), player.choose()] == [0, 0]
    with pytest.raises(ValueError, match=r"learn\(0, reward, t=1\)"):
        player.learn(0, 1)
    player.learn(0, 1, t=2)
    player.learn(0, 0.25)
    assert player._in_play.state.b.tolist() == [[0.25, 1]]
    player.choose()
    with pytest.raises(ValueError, match="given 3 rounds"):
        player.choose()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bt.bounds.ucb(10, MEANS, 2.5), "needs fixed means"),
        (lambda: bt.bounds.lai_robbins(10, MEANS), "needs fixed means"),
        (lambda: bt.identify(bt.RoundRobin(), SWAP, 10), "needs fixed means"),
        (lambda: bt.explore(bt.UCB(), SWAP, 10), "needs fixed means"),
        (lambda: bt.simulate(bt.UCB(), SWAP, 81), "from 1 to 80, not 81"),
        (lambda: bt.Bernoulli([[0.5, 0.5], [0.5, 1.5]]), "row 2 of column 'arm 2' is 1.5"),
        (
            lambda: bt.Gaussian(pd.DataFrame({"mean": [1, 2], "sd": [1, 1]}, ["a", "b"])),
            "rows are arms",
        ),
        (lambda: bt.EXP4(np.eye(2)), r"rounds × experts × arms, not .* \(2, 2\)"),
        (lambda: bt.EXP4([[[0.5, 0.6]]]), r"round 1, expert 1 gives \[0.5, 0.6\]"),
        (lambda: bt.EXP4([[[1.5, -0.5]]]), "expert 1"),
        (lambda: bt.EXP4(np.broadcast_to(0.5, (10**6, 100, 2))), "limit is 50,000,000"),
        (lambda: bt.simulate(bt.EXP4(ADVICE), SWAP), "80 rounds, but EXP4 was given only 6"),
        (lambda: bt.simulate(bt.EXP4(ADVICE), bt.Bernoulli([0, 0, 1])), "3 arms, but `advice`"),
        (lambda: bt.simulate(bt.LinUCB(np.eye(3)), SWAP), "2 arms, but `features`"),
        (lambda: bt.LinUCB([1, 2]), "arms × d"),
        (lambda: bt.LinUCB([[1, 2], [3]]), "must be numbers"),
        (lambda: bt.LinUCB([[1, np.nan]]), r"features\[0, 1\] is nan"),
        (lambda: bt.LinUCB([[1e9]]), "usual size"),
        (lambda: bt.LinUCB(np.ones((1, 1001))), "1,000, not 1001"),
        (lambda: bt.LinUCB([[1]], ridge=0), "ridge"),
        (lambda: bt.SlidingWindowUCB(0), "window"),
        (lambda: bt.FixedShare(0.1, 2), "share"),
    ],
)
def test_what_makes_no_sense_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_sliding_window_keeps_its_length_past_the_horizon():
    told, untold = (bt.SlidingWindowUCB(11).start(2, T) for T in (100, 3))
    for t in range(40):
        for player in (told, untold):
            player.learn(player.choose(), t % 5 / 4)
        assert (told._in_play.state.total_reward == untold._in_play.state.total_reward).all()
    assert untold._in_play.state.count.sum() == 11
