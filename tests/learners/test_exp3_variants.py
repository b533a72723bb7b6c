import math

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach.adversaries import change_of_heart, steady_losses
from bandit_teach.learners import AnytimeEXP3, RewardEXP3
from bandit_teach.lessons.l04_exp3.panels import doubling_regret


def test_rewards_need_mixing_and_losses_do_not():
    table, eta = change_of_heart(4000), math.sqrt(math.log(2) / 4000)
    bare, mixed, losses = (
        bt.simulate(learner, table, runs=300).regret.mean()
        for learner in (RewardEXP3(eta), RewardEXP3(eta, 2 * eta), bt.EXP3())
    )
    assert bare == pytest.approx(2027, rel=0.05)
    assert mixed < 2 * bt.bounds.exp3(4000, 2) and losses < bt.bounds.exp3(4000, 2)


def test_the_reward_forms_weights():
    run = bt.trace(RewardEXP3(0.5, 0.2), bt.LossTable([[0.25, 0.25]] * 2))
    favourite = 0.8 * math.exp(0.75) / (1 + math.exp(0.75)) + 0.1
    assert run.weights[1, run.arms[0]] == pytest.approx(favourite)


def test_the_falling_rate():
    run = bt.trace(AnytimeEXP3(), steady_losses(30, 3))
    scores = np.exp(-math.sqrt(math.log(3) / (30 * 3)) * run.estimates[:29].sum(axis=0))
    assert run.weights[29] == pytest.approx(scores / scores.sum())


def test_doubling_adds_up_fresh_games():
    table, rounds = bt.LossTable([[0.25, 1]] * 70), np.array([1, 2, 31, 63, 70])
    regret = doubling_regret(table, rounds, 20_000, 0).mean(axis=0)

    def stretch(length, played):
        learner = bt.EXP3(math.sqrt(math.log(2) / length))
        return bt.simulate(learner, table, played, 20_000, seed=99).regret.mean()

    whole = np.cumsum([stretch(2**j, 2**j) for j in range(6)])
    expected = [0.375, 0.75, whole[4], whole[5], whole[5] + stretch(64, 7)]
    assert regret == pytest.approx(expected, rel=0.02)
