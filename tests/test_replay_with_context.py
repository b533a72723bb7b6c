"""Replay for a learner that has features or advice for each row."""

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach.primitives import argmax

N = 6000
RNG = np.random.default_rng(0)
KIND = RNG.integers(2, size=N)
FEATURES = np.eye(4)[2 * np.arange(2) + KIND[:, None]]
ADVICE = np.stack([np.eye(2)[KIND], np.eye(2)[1 - KIND]], axis=1)


def visits(chance_of_1, logged=True):
    """The right arm for a visitor pays 0.9 if they are of kind 0, and 0.5 if of kind 1."""
    rng = np.random.default_rng(1)
    shown = (rng.random(N) < chance_of_1).astype(int)
    rewards = rng.random(N) < np.where(shown == KIND, 0.9 - 0.4 * KIND, 0.1)
    return bt.Log(shown, rewards, np.where(shown, chance_of_1, 1 - chance_of_1) if logged else None)


class Knows(bt.Learner):
    def __init__(self, kinds):
        self.kinds = kinds

    def reset(self):
        pass

    def choose(self, t, u):
        return argmax(np.eye(2)[self.kinds[t - 1], :, None], u)

    def learn(self):
        pass


@pytest.mark.parametrize("learner", [bt.LinUCB(FEATURES), bt.EXP4(ADVICE)], ids=repr)
@pytest.mark.parametrize(
    ("log", "rounds"),
    [(visits(0.5), N / 2), (visits(0.2, False), N / 5), (visits(0.2 + 0.3 * KIND), N / 5)],
    ids=["even", "uneven", "by visitor"],
)
def test_it_earns_what_the_best_policy_does(learner, log, rounds):
    game = bt.replay(learner, log)
    assert game.rewards[200:].mean() == pytest.approx(0.7, abs=0.045)
    assert len(game.rows) == pytest.approx(rounds, rel=0.08)


def test_the_rows_used_are_those_where_the_choice_was_logged():
    log = visits(0.5)
    matches = np.flatnonzero(log.arms == KIND)
    assert bt.replay(Knows(KIND), log, context=True).rows.tolist() == matches.tolist()
    later = bt.replay(Knows(KIND), log, T=5, start=100, context=True)
    assert later.rows.tolist() == matches[matches >= 100][:5].tolist()


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        (Knows(KIND), {}, "pass context=True"),
        (bt.LinUCB(FEATURES[:100]), {}, "100 rows.*6,000 rows"),
        (bt.EXP4(ADVICE), {"context": False}, "context=True"),
        (bt.UCB(), {"context": FEATURES}, "True or False"),
    ],
)
def test_it_does_not_guess(learner, options, message):
    with pytest.raises(ValueError, match=message):
        bt.replay(learner, visits(0.5), **options)


@pytest.mark.parametrize(
    ("shown", "probabilities", "message"),
    [
        (np.sort(KIND), None, "sorted by arm"),
        (KIND, np.ones(N), "Every probability is 1"),
        (np.where(np.arange(N) == 77, "Nwe", "New"), None, "Nwe"),
    ],
)
def test_a_log_that_cannot_be_evened_is_refused(shown, probabilities, message):
    with pytest.raises(ValueError, match=message):
        bt.replay(bt.LinUCB(FEATURES), bt.Log(shown, KIND, probabilities))
