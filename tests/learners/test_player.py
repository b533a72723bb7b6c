"""Players for single decisions: against exact enumeration, `trace`, and late feedback."""

import copy
import math
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach import queries

BANDITS = [
    bt.UCB(1),
    bt.EXP3(),
    bt.EXP3(30),
    bt.EpsilonGreedy(0.2),
    bt.EpsilonGreedy(0.1, initial=2),
    bt.ExploreThenCommit(3),
    bt.Thompson((2, 3)),
    bt.GaussianThompson(),
    bt.KLUCB(),
    bt.TsallisINF(),
    bt.SlidingWindowUCB(10),
    bt.FixedShare(0.3, 0.01),
    bt.EXP4(np.random.default_rng(0).dirichlet([1, 1, 1], (150, 4))),
    bt.LinUCB(np.random.default_rng(0).random((150, 3, 2))),
    bt.IndexRule(lambda mean, count, t: mean + 1 / count),
    bt.WeightRule(lambda losses, t, rng: rng.random(losses.shape) / (1 + losses)),
]
each_learner = pytest.mark.parametrize("learner", BANDITS, ids=lambda learner: learner.name)
TABLE = bt.LossTable(np.random.default_rng(0).random((150, 3)))


def play(player, rounds):
    arms = []
    for t in rounds:
        arms.append(player.choose())
        player.learn(arms[-1], loss=TABLE.losses[t, arms[-1]])
    return arms


def after(player, arm, **feedback):
    branch = copy.copy(player)
    branch.learn(arm, **feedback)
    return branch


@each_learner
def test_a_player_pulls_what_trace_pulls(learner):
    arms = play(learner.start(3, 150, seed=4), range(150))
    assert arms == bt.trace(learner, TABLE, seed=4).arms.tolist()
    assert {type(arm) for arm in arms} == {int}


def test_exp3_stepped_through_every_history_has_the_exact_regret():
    losses = [0.6, 0.7, 0.8, 0.9]

    def expected_loss(player, left):
        if left == 1:
            return player.weights @ losses
        return sum(
            weight * (losses[k] + expected_loss(after(player, k, loss=losses[k]), left - 1))
            for k, weight in enumerate(player.weights)
            if weight
        )

    assert expected_loss(bt.EXP3(1).start(4), 5) - 3 == pytest.approx(0.718590, abs=1e-6)


def test_ucb_stepped_through_every_history_has_the_exact_pulls():
    def worse_pulls(player, left):
        return sum(
            weight
            * chance
            * (arm + (left > 1 and worse_pulls(after(player, arm, reward=r), left - 1)))
            for arm, weight in enumerate(player.weights)
            for r, chance in [(1, [0.6, 0.5][arm]), (0, [0.4, 0.5][arm])]
            if weight
        )

    assert worse_pulls(bt.UCB(1).start(2), 6) == pytest.approx(2.8202, abs=5e-5)


@each_learner
@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_plays_on_alone(learner, copier):
    player = learner.start(3, 150)
    play(player, range(20))
    assert play(copier(player), range(20, 60)) == play(player, range(20, 60))


@each_learner
def test_looking_at_the_weights_changes_nothing(learner):
    watched, arms = learner.start(3, 150), []
    for t in range(40):
        weights = watched.weights
        arms += play(watched, [t])
        assert weights is None or (weights[arms[-1]] > 0 and weights.sum() == pytest.approx(1))
    assert arms == play(learner.start(3, 150), range(40))


@each_learner
def test_feedback_may_never_come(learner):
    player = learner.start(3, 150)
    assert {player.choose() for _ in range(100)} == {0, 1, 2}


@pytest.mark.parametrize("learner", [bt.EXP3(0.3), bt.TsallisINF(), bt.UCB()], ids=repr)
def test_the_order_of_feedback_does_not_matter(learner):
    player, waiting = learner.start(3), []
    play(player, range(10))
    for t in range(12):
        weights, arm = player.weights, player.choose()
        waiting.append({"arm": arm, "loss": TABLE.losses[t, arm], "probability": weights[arm]})
    other = copy.copy(player)
    for early, late in zip(waiting, waiting[::-1], strict=True):
        player.learn(**early)
        other.learn(**late)
    assert player.weights == pytest.approx(other.weights)


def test_a_batch_needs_no_probabilities_and_an_ambiguous_one_is_refused():
    player = bt.EXP3(0.1).start(2)
    arms = [player.choose() for _ in range(7)]
    for arm in arms:
        player.learn(arm, loss=1)
    odds = math.exp(-0.1 * 2 * (arms.count(0) - arms.count(1)))
    assert player.weights[0] == pytest.approx(odds / (1 + odds))

    unanswered = [player.choose() for _ in range(20)]
    player.learn(player.choose(), loss=1)
    unanswered += [player.choose() for _ in range(20)]
    before, other = player.weights, 1 - unanswered[-1]
    with pytest.raises(ValueError, match=r"pass probability=weights\[arm\]"):
        player.learn(other, loss=1)
    assert (player.weights == before).all()
    player.learn(other, loss=1, probability=before[other])
    assert player.weights[other] < before[other]


def test_rewards_losses_and_booleans_say_the_same():
    player = bt.EXP3(1).start(2)
    for feedback in ({"reward": 0}, {"reward": np.False_}, {"loss": True}, {"loss": np.int8(1)}):
        assert after(player, 0, **feedback).weights[0] == pytest.approx(1 / (1 + math.e**2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bt.EXP3().start(2), r"start\(K, T=1000\)"),
        (lambda: bt.Hedge().start(2, 10), "use a bandit learner"),
        (lambda: bt.UCB().start(0), "K must be .* not 0"),
        (lambda: bt.UCB().start(2, 0), "T must be .* not 0"),
        (lambda: bt.UCB().start(2).learn(2, 1), "from 0 to 1, not 2"),
        (lambda: bt.UCB().start(2).learn(0), "one of reward and loss"),
        (lambda: bt.UCB().start(2).learn(0, 1, loss=0), "one of reward and loss"),
        (lambda: bt.UCB().start(2).learn(0, math.nan), "reward must be a finite number, not nan"),
        (lambda: bt.Thompson().start(2).learn(0, 2), "from 0 to 1, not 2"),
        (lambda: bt.EXP3(1).start(2).learn(0, loss=-1), "loss must .* not -1"),
        (lambda: bt.EXP3(1).start(2).learn(0, 1, probability=0), "probability must .* not 0"),
        (lambda: bt.EXP3(1).start(2).learn(0, 1, probability=50), "probability must .* not 50"),
        (lambda: after(bt.EXP3(1e4).start(2), 0, loss=1).learn(0, 1), "weight 0"),
        (
            lambda: bt.simulate(bt.UCB().start(3), TABLE),
            r"itself, UCB\(alpha=2.5\), not its player",
        ),
        (lambda: bt.simulate(bt.EpsilonGreedy, TABLE), r"EpsilonGreedy\(epsilon=…\)"),
        (lambda: bt.simulate(queries.LinUCB(), TABLE), r"help\(queries.LinUCB\)"),
        (lambda: bt.simulate(queries.LinearThompson, TABLE), "no K fixed arms"),
    ],
)
def test_a_slip_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_late_feedback_is_never_given_a_later_draws_probability():
    refused = 0
    for seed in range(20):
        player = bt.EXP3(1).start(2, seed=seed)
        a, b = player.choose(), player.choose()
        player.learn(a, loss=1)
        odds = player.weights[b] / player.weights[1 - b]
        if player.choose() == b:
            with pytest.raises(ValueError, match="different probabilities"):
                player.learn(b, loss=1)
            player.learn(b, loss=1, probability=0.5)
            refused += 1
            copy.copy(player).learn(b, loss=1)  # one draw is left, so this is not ambiguous
        else:
            player.learn(b, loss=1)
        assert player.weights[b] / player.weights[1 - b] == pytest.approx(odds * math.exp(-2))
    assert 0 < refused < 20


def test_threads_lose_no_feedback():
    player, interval = bt.UCB().start(2), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(
                pool.map(lambda _: [player.learn(player.choose(), 1) for _ in range(300)], range(4))
            )
    finally:
        sys.setswitchinterval(interval)
    assert player._in_play.state.count.sum() == player._in_play.state.total_reward.sum() == 1200
