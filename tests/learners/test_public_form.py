"""A reader's own `Learner`: it plays like a built-in one, and its mistakes are explained."""

import functools
import math
import pickle

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach.primitives import argmax, sample, untried_first

COINS = bt.Bernoulli([0.7, 0.5, 0.1])
SCALE = 2


def bonus(count, t, alpha):
    return np.sqrt(SCALE * alpha * np.log(t) / count)


class Mine(bt.Learner):
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def reset(self, K, runs):
        self.total, self.count = np.zeros((K, runs)), np.zeros((K, runs))

    def mean(self):
        return self.total / self.count

    def choose(self, t, u):
        return argmax(untried_first(self.mean() + bonus(self.count, t, self.alpha), self.count), u)

    def learn(self, arm, reward):
        self.total[arm] += reward
        self.count[arm] += 1


class Fast(Mine):
    compiled = True


def pulls(learner):
    return bt.simulate(learner, COINS, 300, 20, delay=2).pulls.tolist()


def variant(**methods):
    return type("Variant", (Mine,), methods)()


def test_it_is_ucb_in_simulate_and_as_a_player():
    assert pulls(Mine(0.5)) == pulls(bt.UCB(0.5))
    mine, theirs = (each.start(3) for each in (Mine(), bt.UCB(1)))
    for t in range(30):
        arm = mine.choose()
        assert arm == theirs.choose()
        for player in (mine, theirs):
            player.learn(arm, t % 3 / 2)
        mine = pickle.loads(pickle.dumps(mine))


def test_the_name_of_the_argument_decides_between_loss_and_reward():
    def learn(self, loss, arm):
        Mine.learn(self, arm, 1 - loss)

    assert pulls(variant(learn=learn)) == pulls(Mine())


def test_a_game_leaves_the_learner_as_it_was():
    class Remembers(Mine):
        def learn(self, arm, reward):
            super().learn(arm, reward)
            self.alpha[:] *= 0.9

    learner = Remembers(np.ones(1))
    assert pulls(learner) == pulls(learner) and learner.alpha == 1


@pytest.mark.slow
def test_it_is_compiled_on_request_and_again_only_if_its_code_changes(monkeypatch, caplog):
    pytest.importorskip("numba")
    from bandit_teach._compiled import _loaded

    monkeypatch.setenv("BANDIT_TEACH_PATH", "")
    before = {*_loaded}
    assert pulls(Fast(0.5)) == pulls(Mine(0.5)) and pulls(Fast(2.0)) == pulls(Mine(2.0))
    assert len({*_loaded} - before) == 1
    monkeypatch.setitem(globals(), "SCALE", 0.1)
    assert pulls(Fast(0.5)) == pulls(Mine(0.5))
    assert len({*_loaded} - before) == 2 and not caplog.text


def halves_alpha(self, arm, reward):
    self.total[arm] += reward
    self.count[arm] += 1
    self.alpha = self.alpha / 2


def keeps_a_set(self, arm, reward):
    self.count[arm] += len({self.mean})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learn", "cause"), [(halves_alpha, "alpha becomes a float"), (keeps_a_set, "")]
)
def test_what_numba_cannot_run_as_written_runs_in_numpy(monkeypatch, caplog, learn, cause):
    pytest.importorskip("numba")
    monkeypatch.setenv("BANDIT_TEACH_PATH", "")
    plain, asked = (type("Odd", (kind,), {"learn": learn})(alpha=1) for kind in (Mine, Fast))
    assert pulls(asked) == pulls(asked) == pulls(plain)
    assert caplog.text.count("cannot compile Odd") == 1 and cause in caplog.text
    assert bt._compiled.available()


def flat_reset(self, K):
    self.total, self.count = np.zeros(K), np.zeros(K)


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"choose": lambda self, u: self.total.argmax(axis=0)}, r"must return argmax\(index, u\)"),
        ({"choose": lambda self, round: None}, "asks for round.* t, u, rng"),
        ({"choose": lambda self, u: argmax(self.mean(), u)}, "NaN.*untried_first"),
        ({"choose": lambda self, t, u: argmax(self.total + np.sqrt(99.0 - t), u)}, "NaN"),
        ({"choose": lambda self, u: sample(self.total, u)}, "positive, finite sum"),
        ({"choose": lambda self, u: sample(2 - self.count**3, u)}, "at least 0"),
        ({"choose": lambda self, u: argmax(self.total[:2], u)}, r"\(K, runs\), which is \(3, "),
        ({"choose": lambda self, u: argmax(self.total / (1 + self.count.sum()), u)}, "mixes"),
        ({"choose": lambda self, u: argmax(self.total + np.random.rand(), u)}, "rng"),  # noqa: NPY002
        ({"choose": lambda self, u: argmax(math.sqrt(self.total), u)}, "np.sqrt"),
        ({"learn": lambda self, reward: 1 if reward else 0}, "round 1, .*learn.*np.where"),
        ({"learn": lambda self, arm: arm == 0}, "arm.number"),
        ({"learn": lambda self, loss, reward: None}, "not both"),
        ({"reset": flat_reset}, r"shape \(K, runs\)"),
    ],
)
def test_a_mistake_is_named(methods, message):
    with pytest.raises(ValueError, match=message):
        pulls(variant(**methods))


def test_a_missing_method_is_named():
    with pytest.raises(ValueError, match="Empty needs a method"):
        pulls(type("Empty", (bt.Learner,), {})())


class Always:
    def __init__(self, K, rng, arm):
        self.arm = arm

    def choose(self, t):
        return self.arm

    def learn(self, arm, reward):
        pass


def test_any_callable_of_k_and_rng_may_make_the_players():
    run = bt.trace(functools.partial(Always, arm=2), COINS, 5)
    assert run.pulls.tolist() == [0, 0, 5] and run.learner.name == "Always(arm=2)"
    assert pulls(lambda K, rng: Always(K, rng, K - 2))[0] == [0, 300, 0]
    assert bt.trace(lambda K, rng: bt.UCB().start(K), COINS, 3).pulls.tolist() == [1, 1, 1]
    shared = Always(3, None, 0)
    for candidate, message in [
        (Always, "'arm'"),
        (lambda K, rng: shared, "twice"),
        (lambda K, rng: 3, "gave 3"),
    ]:
        with pytest.raises(ValueError, match=message):
            pulls(candidate)


def test_a_rule_that_uses_math_is_told_of_numpy():
    with pytest.raises(ValueError, match=r"np\.sqrt"):
        pulls(bt.IndexRule(lambda mean, count, t: mean + math.sqrt(2 / count)))
