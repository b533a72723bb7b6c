"""The reader's learners play like the built-in ones, and their slips are explained."""

import numpy as np
import pytest

import bandit_teach as bt

COINS = bt.Bernoulli([0.7, 0.5, 0.1])


def same_pulls(one, other, world=COINS):
    return (
        bt.simulate(one, world, 300, 20).pulls == bt.simulate(other, world, 300, 20).pulls
    ).all()


@pytest.mark.parametrize("world", [COINS, bt.Gaussian([0, 1])])
def test_an_index_in_place_is_still_ucb(world):
    def index(mean, count, t):
        mean += np.sqrt(2 * np.log(t) / count)
        return mean

    assert same_pulls(bt.IndexRule(index), bt.UCB(1), world)


def test_unnormalised_weights_are_still_exp3():
    assert same_pulls(bt.WeightRule(lambda losses, t: 5 * np.exp(-0.02 * losses)), bt.EXP3(0.02))


def test_a_random_rule_gets_a_seeded_generator():
    rule = bt.IndexRule(lambda mean, count, t, rng: mean + rng.normal(size=mean.shape) / count)
    assert same_pulls(rule, rule)
    assert bt.simulate(rule, COINS, 300, 20).pulls[:, 0].mean() > 150


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (bt.IndexRule(lambda m, n, t: m * np.sqrt(9.0 - t)), "round 10, your rule returned NaN"),
        (bt.IndexRule(lambda m, n, t: m.max(axis=0)), r"round 4.*shape \(20,\).*\(3, 20\)"),
        (bt.IndexRule(lambda m, n, t: None), "round 4.*returned None"),
        (bt.IndexRule(lambda m, n, t: m + 1 / n.sum()), "mixed different runs.*axis=0"),
        (bt.WeightRule(lambda x, t: -x - 1), "round 1.*weight -1"),
        (bt.WeightRule(lambda x, t: 0 * x), "round 1.*sum to 0"),
        (bt.WeightRule(lambda x, t: np.exp(x + 1000)), "round 1.*infinity"),
        (bt.WeightRule(lambda x, t: np.exp(x.min(axis=1)[:, None] - x)), "mixed different runs"),
    ],
)
def test_a_bad_answer_names_the_round(learner, message):
    with pytest.raises(ValueError, match=message):
        bt.simulate(learner, COINS, 200, 20)


def test_the_readers_exception_gains_the_round():
    with pytest.raises(ZeroDivisionError, match="in round 7"):
        bt.simulate(bt.IndexRule(lambda m, n, t: m + 1 / (t - 7)), COINS, 20)


class Turns:
    def __init__(self, K, rng):
        self.K = K

    def choose(self, t):
        return (t - 1) % self.K

    def learn(self, arm, reward):
        assert reward == [0.75, 0.0][arm]


def test_a_plain_class_is_told_rewards():
    runs = bt.simulate(Turns, bt.LossTable([[0.25, 1]] * 5), runs=2)
    assert runs.pulls.tolist() == [[3, 2]] * 2 and runs.regret.tolist() == [1.5] * 2


def test_each_run_has_its_own_instance_and_luck():
    class Stubborn:
        def __init__(self, K, rng):
            self.arm = rng.integers(K)

        def choose(self, t):
            return self.arm

        def learn(self, arm, reward):
            assert arm == self.arm

    pulls = bt.simulate(Stubborn, COINS, 4, 30).pulls
    assert (pulls.max(axis=1) == 4).all() and set(pulls.argmax(axis=1)) == {0, 1, 2}


def test_a_plain_class_that_goes_wrong():
    class OffByOne(Turns):
        def choose(self, t):
            return t - 1

    with pytest.raises(ValueError, match=r"round 3.*OffByOne.*from 0 to 1, not 2"):
        bt.simulate(OffByOne, bt.LossTable([[0.25, 1]] * 5))
    with pytest.raises(ValueError, match="Pass the class Turns itself"):
        bt.simulate(Turns(2, None), COINS, 5)
    with pytest.raises(ValueError, match="wrapped in IndexRule"):
        bt.simulate(lambda m, n, t: m, COINS, 5)
    with pytest.raises(ValueError, match="must be a function, not 3"):
        bt.IndexRule(3)


def test_a_plain_class_names_the_arm_that_paid_most():
    class InTurn:
        def __init__(self, K, rng):
            self.K = K

        def choose(self, t):
            return t % self.K

        def learn(self, arm, reward):
            pass

    assert bt.identify(InTurn, bt.Bernoulli([0, 1, 0]), T=9, runs=2).tolist() == [1, 1]


def chancy(draw):
    """Rules that are sound, though they give another answer now and then."""
    return [
        lambda m, n, t: m * (draw(m.shape[1]) > 0.1),
        lambda m, n, t: m * (draw() > 0.5),
        lambda m, n, t: m + (draw(m.shape) < 0.02),
    ]


@pytest.mark.parametrize(
    "rule",
    [
        *chancy(np.random.random),
        *chancy(np.random.default_rng(0).random),
        lambda m, n, t: m + np.random.default_rng(t).random(m.shape),
    ],
)
def test_a_sound_rule_that_uses_chance_is_never_accused(rule):
    for seed in range(25):
        assert bt.simulate(bt.IndexRule(rule), COINS, 20, 10, seed).pulls.sum() == 200


def test_a_rule_that_draws_from_np_random_is_told_of_rng_once(caplog):
    bt.simulate(bt.IndexRule(lambda m, n, t, rng: m + rng.random(m.shape)), COINS, 150)
    assert not caplog.text
    bt.simulate(bt.IndexRule(chancy(np.random.random)[0]), COINS, 150)
    assert caplog.text.count("parameter named rng") == 1


def test_with_late_rewards_an_index_never_meets_a_count_of_zero():
    rule = bt.IndexRule(lambda mean, count, t: mean + np.sqrt(2 * np.log(t) / count) + 0 / count)
    mine, theirs = (bt.simulate(each, COINS, 60, 30, delay=4) for each in (rule, bt.UCB(1)))
    assert (mine.pulls == theirs.pulls).all()
