"""A reader's own `Learner`: it plays like a built-in one, and its mistakes are explained."""

import dataclasses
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


def test_a_readers_code_is_never_compiled_so_every_edit_counts(monkeypatch):
    monkeypatch.setenv("BANDIT_TEACH_PATH", "compiled")
    before = {*bt._compiled._loaded}
    asks = variant(compiled=True)
    first = pulls(asks)
    monkeypatch.setitem(globals(), "SCALE", 0.5)
    second = pulls(asks)
    assert {*bt._compiled._loaded} == before
    assert (first, second) == (pulls(bt.UCB(1)), pulls(bt.UCB(0.25)))


class Window(Mine):
    """It keeps what it is given, and writes over it afterwards."""

    def reset(self, K, runs):
        super().reset(K, runs)
        self.past = []

    def choose(self, t, u):
        return super().choose(min(t, 20), u)

    def learn(self, arm, reward):
        super().learn(arm, reward)
        self.past.append((arm, reward))
        if len(self.past) > 20:
            arm, reward = self.past.pop(0)
            self.total[arm] -= reward
            self.count[arm] -= 1
            reward[:], arm.number[:] = 7, 0


@pytest.mark.parametrize("runs", [1, 5])
@pytest.mark.parametrize(
    ("world", "late"),
    [
        (COINS, {"delay": 1}),
        (COINS, {"batch": 4}),
        (bt.Adversary(lambda t, arms: np.arange(3) == arms.sum() % 3, 3), {}),
    ],
)
def test_what_it_is_given_is_its_own(world, late, runs):
    mine, ours = (
        bt.simulate(x, world, 150, runs, **late) for x in (Window(), bt.SlidingWindowUCB(20))
    )
    assert (mine.curves == ours.curves).all()


def test_a_subclass_of_ucb_has_intervals_only_if_it_plays_as_ucb():
    def run(**methods):
        return bt.trace(type("Changed", (bt.UCB,), methods)(), COINS, 20)

    assert np.array_equal(run(name="other").lcb, bt.trace(bt.UCB(), COINS, 20).lcb)
    for changed in run(choose=lambda self, u: argmax(self.mean, u)), run(learn=lambda self: None):
        assert changed.lcb is None and changed.ucb is None and changed.index.shape == (20, 3)


def test_a_subclass_of_hedge_plays_its_own_methods():
    class Forgets(bt.Hedge):
        def learn(self, loss):
            self.total_loss = loss

    losses = np.random.default_rng(0).random((6, 3))
    scores = np.exp(-2 * np.vstack([np.zeros(3), losses[:-1]]))
    run = bt.trace(Forgets(2), bt.LossTable(losses))
    assert run.weights == pytest.approx(scores / scores.sum(axis=1, keepdims=True))


def test_a_learner_can_be_stepped_through_by_hand_and_its_parameters_changed():
    learner = bt.EXP3(0.1)
    learner.reset(2, 10, 1)
    choice = learner.choose(np.array([0.7]))
    learner.learn(bt.primitives.Arm(choice.arm), np.ones(1), choice.probability)
    assert learner.weights[:, 0] == pytest.approx([1, math.exp(-0.2)])
    learner.eta = 0.3
    assert pulls(learner) == pulls(bt.EXP3(0.3)) and learner == bt.EXP3(0.3)
    learner.eta = -1
    with pytest.raises(ValueError, match=r"eta must be .* not -1"):
        pulls(learner)


def test_a_trace_keeps_the_intervals_that_were_played():
    learner = bt.UCB(1)
    run, learner.alpha = bt.trace(learner, COINS, 20), 9
    assert np.array_equal(run.lcb, bt.trace(bt.UCB(1), COINS, 20).lcb)


def test_a_frozen_dataclass_is_told_what_to_change():
    with pytest.raises(ValueError, match="take frozen=True away"):
        pulls(dataclasses.dataclass(frozen=True)(type("Cold", (Mine,), {}))())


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
