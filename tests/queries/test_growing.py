import math

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach.queries.growing import RULES, GrowingBandit, Printed, Repaired, late_arrival


@pytest.mark.parametrize("seed", range(5))
def test_with_all_arms_from_the_start_the_repaired_rule_is_exp3(seed):
    run = bt.trace(bt.EXP3(), bt.Bernoulli([0.7, 0.5, 0.2]), T=200, seed=seed)
    rule = Repaired(Repaired.rate(200, 3))
    rule.admit(3)
    for arm, reward, weights in zip(run.arms, run.observed, run.weights, strict=True):
        assert rule.probabilities()[:, 0] == pytest.approx(weights)
        rule.update(arm, reward, weights[arm])


def test_a_whole_game_has_exp3s_regret():
    means, T, runs = [0.7, 0.5, 0.2], 300, 1000
    game = late_arrival(means[:2], means[2], 150, T).without_arrivals()
    ours = game.regret(game.play(Repaired(Repaired.rate(T, 3), runs), seed=0))[:, -1]
    theirs = bt.simulate(bt.EXP3(), bt.Bernoulli(means), T, runs).pseudo_regret
    assert ours.mean() == pytest.approx(theirs.mean(), abs=4 * theirs.std() * math.sqrt(2 / runs))


@pytest.mark.parametrize("seed", range(5))
def test_the_printed_rule_follows_the_formulas_in_plain_weights(seed):
    eta, rng = 0.2, np.random.default_rng(seed)
    game = GrowingBandit(rng.random((30, 6)), np.array([0, 0, 3, 3, 3, 20]))
    weights, rho = [], 1
    for t, (p, (arm,), (reward,)) in enumerate(game.rounds(Printed(eta), seed)):
        if new := int((game.arrivals == t).sum()):
            weights += [eta * rho / ((1 - eta) * max(1, len(weights)) * new)] * new
        wanted = [(1 - eta) * w / sum(weights) + eta / len(weights) for w in weights]
        assert p[:, 0] == pytest.approx(wanted)
        weights[arm] *= math.exp(eta * reward / wanted[arm])
        rho += reward
    assert Printed.rate(50, 2) == pytest.approx(0.1)


def test_a_repaired_newcomer_gets_an_equal_share_even_after_a_long_game():
    rule = Repaired(0.1, runs=2)
    rule.log_weights = np.array([[-5000.0, 0.0], [-5003.0, -900.0]])
    rule.admit(3)
    assert rule.probabilities()[2:] == pytest.approx(np.full((3, 2), 1 / 5))


def test_a_late_best_arm_defeats_the_printed_rule_alone():
    T = 4000
    game = late_arrival([0.7], 0.9, T // 2, T)
    regret = {
        name: game.regret(game.play(rule(rule.rate(T, 2), 20), 0))[:, -1].mean()
        for name, rule in RULES.items()
    }
    assert 0 < regret["repaired"] < bt.bounds.exp3(T, 2)
    assert regret["printed"] > 0.8 * 0.2 * T / 2  # most of what could be lost


@pytest.mark.parametrize("seed", range(5))
def test_the_repaired_bound_holds_on_random_games(seed):
    rng, T, K = np.random.default_rng(seed), 600, 5
    means = np.repeat(rng.random((3, K)).round(), T // 3, axis=0)
    game = GrowingBandit(means, np.sort(np.append(0, rng.integers(0, T, K - 1))))
    arms = game.play(Repaired(Repaired.rate(T, K), 50), seed)
    assert (game.arrivals[arms] <= np.arange(T)[:, None]).all()
    assert game.regret(arms)[:, -1].mean() <= bt.bounds.exp3(T, K)


def test_regret_and_the_blind_baseline_count_an_arm_from_its_arrival():
    game = GrowingBandit(
        np.array([[0.2, 1.0], [0.2, 1.0], [0.4, 1.0], [0.2, 0.5]]), np.array([0, 2])
    )
    assert game.regret(np.array([[0], [0], [0], [1]]))[0] == pytest.approx([0, 0, 0.6, 0.6])
    assert game.uniform_rewards() == pytest.approx([0.2, 0.2, 0.7, 0.35])
    fading = GrowingBandit(np.array([[0.5, 1.0], [0.5, 1.0], [0.5, 0.1]]), np.array([0, 2]))
    assert fading.regret(np.array([[0], [0], [1]]))[0, -1] == pytest.approx(0.4)


@pytest.mark.parametrize(("rule", "eta"), [(Printed, 0), (Printed, 1), (Repaired, -1)])
def test_a_bad_rate(rule, eta):
    with pytest.raises(ValueError, match="eta"):
        rule(eta)


def test_the_first_arms_start_where_the_lesson_says():
    printed, repaired = Printed(0.2), Repaired(0.2)
    for rule, weight in [(printed, 0.2 / (0.8 * 2)), (repaired, 1)]:
        rule.admit(2)
        assert np.exp(rule.log_weights) == pytest.approx(np.full((2, 1), weight))
