"""Adversaries that watch, a new problem in each run, and feedback that comes late."""

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach.adversaries import waves

COINS, TABLE = bt.Bernoulli([0.7, 0.5, 0.1]), waves(120, 3)


def ten_arms(rng):
    return bt.Gaussian(rng.normal(size=10))


@pytest.mark.parametrize("learner", [bt.EXP3(), bt.UCB(), bt.Thompson()], ids=repr)
def test_an_adversary_that_does_not_look_is_a_table(learner):
    blind = bt.Adversary(lambda t, arms: TABLE.losses[t - 1], 3)
    watched, fixed = (bt.simulate(learner, world, 120, 5) for world in (blind, TABLE))
    assert (watched.pulls == fixed.pulls).all() and watched.curves == pytest.approx(fixed.curves)
    assert (watched.best_arm_share == fixed.best_arm_share).all()


def test_the_regret_is_against_the_losses_that_each_run_met():
    def punish_the_favourite(t, arms):
        assert len(arms) == t - 1
        return np.arange(3) == np.bincount(arms, minlength=3).argmax()

    adversary = bt.Adversary(punish_the_favourite, 3)
    run = bt.trace(bt.EXP3(0.1), adversary, 60)
    losses = 1.0 * np.array([punish_the_favourite(t + 1, run.arms[:t]) for t in range(60)])
    paid = losses[np.arange(60), run.arms]
    assert run.curve == pytest.approx(paid.cumsum() - losses.cumsum(axis=0).min(axis=1))

    spiteful = bt.Adversary(lambda t, arms: [0, 0] if t == 1 else np.arange(2) == arms[0], 2)
    runs = bt.simulate(bt.ExploreThenCommit(1), spiteful, 2, 20)
    assert (runs.regret == 0).all()  # each run is punished for its own first arm, which it leaves


@pytest.mark.parametrize("losses", [[0, 2], [0, np.nan], [0.5], 0.5, None, ["a", "b"], [[0, 1]]])
def test_bad_losses_name_the_round(losses):
    adversary = bt.Adversary(lambda t, arms: losses if t == 3 else [0, 0], 2)
    with pytest.raises(ValueError, match=r"In round 3, .* 2 losses in \[0, 1\]"):
        bt.simulate(bt.UCB(), adversary, 5)


def test_an_adversary_cannot_rewrite_the_past_and_its_errors_gain_the_round():
    with pytest.raises(IndexError, match="round 1, after 0 pulls"):
        bt.trace(bt.UCB(), bt.Adversary(lambda t, arms: np.arange(2) == arms[-1], 2), 5)
    with pytest.raises(ValueError, match="read-only"):
        bt.trace(bt.UCB(), bt.Adversary(lambda t, arms: arms.fill(0), 2), 5)
    with pytest.raises(TypeError, match=r"Adversary\(function, K\)"):
        bt.trace(bt.UCB(), lambda t, arms: [0, 1], 5)
    with pytest.raises(ValueError, match="pulls no arms"):
        bt.trace(bt.Hedge(), bt.Adversary(lambda t, arms: [0, 1], 2), 5)


# From an independent implementation: 20,000 runs, averaged over rounds 901 to 1,000.
@pytest.mark.parametrize(
    ("learner", "reward", "share"),
    [
        (bt.EpsilonGreedy(0, initial=0), 1.04, 0.36),
        (bt.EpsilonGreedy(0.01, initial=0), 1.32, 0.60),
        (bt.EpsilonGreedy(0.1, initial=0), 1.37, 0.80),
        (bt.EpsilonGreedy(0), 1.41, 0.70),
    ],
    ids=repr,
)
def test_sutton_and_bartos_ten_arms(learner, reward, share):
    runs = bt.simulate(learner, ten_arms, 1000, 4000)
    assert runs.mean_reward[runs.rounds > 900].mean() == pytest.approx(reward, abs=0.035)
    assert runs.best_arm_share[runs.rounds > 900].mean() == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize("learner", [bt.EXP3(), bt.Hedge()], ids=repr)
@pytest.mark.parametrize("kind", [bt.Bernoulli, lambda row: bt.LossTable([1 - row] * 40)])
def test_each_run_is_judged_on_its_own_problem(learner, kind):
    rows = []

    def problem(rng):
        rows.append(rng.random(3))
        return kind(rows[-1])

    runs = bt.simulate(learner, problem, 40, 6)
    gaps = np.max(rows[-6:], axis=1, keepdims=True) - rows[-6:]
    assert runs.curves[:, -1] == pytest.approx((gaps * runs.pulls).sum(axis=1))
    assert len({*runs.curves[:, -1]}) == 6
    assert bt.trace(learner, problem, 40).environment.K == 3 and (rows[-1] == rows[-7]).all()


def test_each_run_has_its_own_noise():
    def problem(rng):
        return bt.Gaussian([1, 0], sigma=rng.choice([0, 100]))

    pulls = bt.simulate(bt.ExploreThenCommit(1), problem, 3, 4000).pulls
    assert np.mean(pulls[:, 1] == 2) == pytest.approx(0.25, abs=0.025)


def test_problems_must_be_alike():
    with pytest.raises(ValueError, match="as many arms"):
        bt.simulate(bt.UCB(), lambda rng: bt.Gaussian(np.zeros(rng.integers(2, 9))), 5, 9)
    with pytest.raises(ValueError, match="or Distributions, not array"):
        bt.simulate(bt.UCB(), lambda rng: rng.random(3), 5, 9)
    with pytest.raises(ValueError, match="the limit is"):
        bt.simulate(bt.UCB(), ten_arms, 5, 10**9)


@pytest.mark.parametrize("path", ["numpy", "compiled"])
@pytest.mark.parametrize(("delay", "batch"), [(1, 1), (7, 1), (0, 10), (3, 4), (500, 1), (0, 500)])
@pytest.mark.parametrize(
    "learner", [bt.EXP3(0.2), bt.UCB(0.5), bt.Thompson(), bt.ExploreThenCommit(4)], ids=repr
)
def test_late_feedback_is_a_player_told_late(monkeypatch, path, learner, delay, batch):
    monkeypatch.setenv("BANDIT_TEACH_PATH", path)
    run = bt.trace(learner, TABLE, seed=2, delay=delay, batch=batch)
    player, waiting, counts = learner.start(3, seed=2), {}, np.zeros(3)
    for t in range(1, 121):
        assert (run.counts[t - 1] == counts).all()
        weights, arm = player.weights, player.choose()
        assert arm == run.arms[t - 1]
        waiting[t] = arm, None if weights is None else weights[arm]
        for s in [s for s in waiting if s + delay <= t and t % batch == 0]:
            arm, p = waiting.pop(s)
            player.learn(arm, loss=TABLE.losses[s - 1, arm], probability=p)
            counts[arm] += 1


def test_explore_then_commit_splits_evenly_and_commits_for_good_when_rewards_are_late():
    pulls = bt.simulate(bt.ExploreThenCommit(10), COINS, 100, 50, delay=8, batch=3).pulls
    assert (np.sort(pulls) == [10, 10, 80]).all()


@pytest.mark.parametrize(
    ("learner", "late", "message"),
    [
        (bt.UCB(), {"delay": -1}, "delay must be .* not -1"),
        (bt.UCB(), {"batch": 0}, "batch must be .* not 0"),
        (bt.Hedge(), {"delay": 1}, "for bandit learners"),
        (bt.UCB(), {"delay": 10**7}, "the limit is"),
    ],
)
def test_bad_lateness(learner, late, message):
    with pytest.raises(ValueError, match=message):
        bt.simulate(learner, COINS, 10**8, **late)


def test_the_share_on_the_best_arm_counts_every_best_arm():
    runs = bt.simulate(bt.EXP3(0), bt.Bernoulli([0.5, 0.5, 0.2, 0.0]), 3, 20_000)
    assert runs.best_arm_share == pytest.approx([0.5] * 3, abs=0.015)
    assert runs.mean_reward == pytest.approx([0.3] * 3, abs=0.006)
    on_table = bt.simulate(
        bt.ExploreThenCommit(1), bt.LossTable([[0, 1]] * 3 + [[1, 0]] * 4), runs=5
    )
    assert (on_table.best_arm_share[2:] == 0).all() and on_table.mean_reward is None
    assert bt.simulate(bt.Hedge(), COINS, 3).best_arm_share is None


def test_an_adversary_may_return_the_same_array_each_time():
    losses = np.zeros(2)

    def reusing(t, arms):
        losses[:] = np.arange(2) == (arms[-1] if t > 1 else 0)
        return losses

    one, other = (
        bt.simulate(bt.EXP3(), bt.Adversary(function, 2), 100, 8).regret
        for function in (reusing, lambda t, arms: reusing(t, arms).tolist())
    )
    assert (one == other).all()
