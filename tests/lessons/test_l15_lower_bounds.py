"""Lesson 15: the exact sums, what its panels and prose claim, and its exercises."""

import copy
import math
import re
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import stats

import bandit_teach as bt
from bandit_teach import exercises, panels
from bandit_teach.lessons.l15_lower_bounds import panels as lesson15
from bandit_teach.lessons.l15_lower_bounds.lower_bounds import (
    best_learners,
    best_tests,
    divergence,
    histories,
    wrong_pulls,
)

MU, NU = [0.6, 0.5], [0.6, 0.7]


class Superstitious:
    """Starts on a random arm, and moves on after a failure."""

    def __init__(self, K, rng):
        self.K, self.arm = K, int(rng.integers(K))

    def choose(self, t):
        return self.arm

    def learn(self, arm, reward):
        assert arm == self.arm
        self.arm = (arm + (not reward)) % self.K


TELL_THEIR_CHANCES = [bt.UCB(1), bt.EXP3(), bt.TsallisINF(), *[*lesson15.LEARNERS.values()][2:]]
EVERY_KIND = [*TELL_THEIR_CHANCES, bt.Thompson(), bt.EpsilonGreedy(0.3), Superstitious]


def numbers(text):
    return [float(x.replace(",", "")) for x in re.findall(r"-?\d[\d,]*(?:\.\d+)?", text)]


def test_the_reference_values():
    every = histories(bt.UCB(1), 2, 6)
    p, q, says_q = every.law(MU), every.law(NU), every.pulls[:, 0] <= 3
    assert p @ every.pulls[:, 1] == pytest.approx(2.8202, abs=5e-5)
    assert divergence(p, q) == pytest.approx(0.245856, abs=5e-7)
    assert p @ says_q + q @ ~says_q == pytest.approx(0.84064, abs=5e-6)
    assert numbers(panels.every_test().sentence)[-2:] == [0.841, 0.391]
    assert panels.information_in_pulls().sentence.count("0.245856") == 2


@pytest.mark.parametrize("learner", EVERY_KIND)
def test_both_lemmas_hold_for_every_kind_of_learner(learner):
    every, rng = histories(learner, 3, 4), np.random.default_rng(0)
    for mu, nu in rng.uniform(0.02, 0.98, (10, 2, 3)):
        p, q = every.law(mu), every.law(nu)
        each = stats.entropy([mu, 1 - mu], [nu, 1 - nu])
        assert divergence(p, q) == pytest.approx(p @ every.pulls @ each)
        assert np.add(*best_tests(p, q)).min() >= math.exp(-divergence(p, q)) / 2


@pytest.mark.parametrize("learner", TELL_THEIR_CHANCES)
def test_the_law_is_that_of_a_player_stepped_by_hand(learner):
    def expected_pulls(player, rounds):
        total, weights = np.zeros(2), player.weights
        for arm, reward in product(np.flatnonzero(weights), (0, 1)) if rounds else ():
            (branch := copy.deepcopy(player)).learn(arm, reward)
            chance = weights[arm] * (NU[arm] if reward else 1 - NU[arm])
            total += chance * (np.eye(2)[arm] + expected_pulls(branch, rounds - 1))
        return total

    every = histories(learner, 2, 4)
    assert every.exact
    assert every.law(NU) @ every.pulls == pytest.approx(expected_pulls(learner.start(2, 4), 4))


def test_a_learner_that_hides_its_chances_keeps_its_random_numbers():
    every = histories(Superstitious, 2, 5)
    assert not every.exact and len(every.arms) == 2**5 and len(set(every.arms[:, 0])) == 1
    assert "held fixed" in panels.every_test(learner=Superstitious).sentence


def test_no_event_beats_the_best_tests():
    every = histories(bt.UCB(1), 2, 2)
    p, q = every.law([0.3, 0.5]), every.law(NU)
    events = np.array([*product((0, 1), repeat=len(p))])
    for price in (0.3, 1, 2):
        in_p, in_q = best_tests(p, q)
        assert (in_p + price * in_q).min() == pytest.approx(
            (events @ p + price * (1 - events) @ q).min()
        )


@pytest.mark.parametrize("price", [0.2, 1, 3])
def test_the_frontier_is_the_best_of_all_policies(price):
    @cache
    def least(rounds, p, q):  # free to go back and forth between the arms
        if not rounds:
            return 0
        after = least(rounds - 1, p * 0.3, q * 0.9) + least(rounds - 1, p * 0.7, q * 0.1)
        return min(p + after, price * q + least(rounds - 1, p, q))

    in_p, in_q = best_learners(0.3, 0.9, 9, np.array([price]))
    assert in_p + price * in_q == pytest.approx(least(9, 1, 1))


def test_giving_up_at_the_first_failure_has_geometric_pulls():
    in_p, in_q = wrong_pulls(lambda n, *_: np.arange(n + 1) < n, 0.5, 0.7, 10, 10)
    assert (in_p, in_q) == pytest.approx([(1 - 0.5**10) / 0.5, 10 - (1 - 0.7**10) / 0.3])
    # One that never gives up is never wrong in Q, however far past T the working starts.
    assert wrong_pulls(lambda *_: False, 0.5, 0.7, 3, 10) == pytest.approx([3, 0])


@pytest.mark.parametrize(("T", "gap"), [(2, 0.05), (8, 0.1), (8, 0.35), (200, 0.1), (500, 0.35)])
def test_the_proof_lies_under_the_frontier_and_the_learners_above(T, gap):
    in_p, in_q = lesson15._frontier(T, gap)
    each = stats.entropy([0.6 - gap, 0.4 + gap], [0.6 + gap, 0.4 - gap])
    assert (in_p + in_q >= T * gap / 4 * np.exp(-in_p / gap * each)).all()
    for learner in lesson15.LEARNERS.values():
        assert lesson15._regrets(learner, T, gap).sum() >= (in_p + in_q).min() - 1e-9


@pytest.mark.parametrize(("K", "T"), [(2, 50), (10, 50), (3, 1000)])
def test_the_minimax_constant(K, T):
    gap, bound, *_ = numbers(panels.hardest_gap(K=K, T=T).sentence)
    assert gap == pytest.approx(math.sqrt((K - 1) / (32 * T)), rel=0.05)
    assert 1 / 75 - 1e-3 <= bound / math.sqrt((K - 1) * T) <= 1 / 74 + 1e-3


@pytest.mark.parametrize("c", [0.3, 0.5, 1.0, 1.5])
def test_giving_up_sooner_costs_a_power_of_T(c):
    in_p, _ = lesson15._pulls_if_giving_up(c)
    # By Wald's identity, the pulls are the threshold plus less than one step, over the drift.
    over = in_p[-1] * stats.entropy([0.5, 0.5], [0.7, 0.3]) - c * math.log(10**6)
    assert 0 <= over <= math.log(0.5 / 0.3)
    assert numbers(panels.giving_up(c=c).sentence)[-1] == pytest.approx(1 - c, abs=0.051)


def test_the_game_scores_the_same_play_in_both_worlds():
    ends = [panels.which_world(seed=s, moves=["pull 1", "settle on 2"]).sentence for s in range(6)]
    assert all("just as likely" in end for end in ends)
    assert {(end[15], *numbers(end)) for end in ends} == {("P", 1, 19, 1), ("Q", 2, 1, 19)}
    assert "Move 2 must" in panels.which_world(moves=["settle on 1", "pull 1"]).sentence


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: histories(bt.Hedge(), 2, 3), "bandit learner"),
        (lambda: histories(bt.EXP3(), 10, 5), "Lower T to 4"),
        (lambda: histories(bt.UCB(), 2, 13), "to 12"),
        (lambda: histories(bt.UCB(), 2, 2).law([0.5]), "give 2 means"),
        (lambda: divergence([0.5], [0.7]), "sum to 1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_answer_keys():
    def log_ratio(arms, rewards, mu, nu):
        logs = [stats.bernoulli.logpmf(rewards, means[arms]).sum() for means in (mu, nu)]
        return logs[0] - logs[1]

    assert exercises.check("log_ratio", log_ratio)
    pulls = -math.log(2 * 0.02) / stats.entropy([0.1, 0.9], [0.2, 0.8])
    assert exercises.check("pulls_to_tell", pulls)
    assert exercises.check("order_minimax", "F D E G H A B")
    assert not exercises.check("order_minimax", "F H D A E G B")
    assert exercises.check("order_lai_robbins", "E A F G B D")
    assert exercises.check("reach_the_frontier", lambda n, s: 0.6 * n - s > 1.1)
    assert not any(
        exercises.check("reach_the_frontier", lambda n, s, m=m: n == m and s < 0.6 * m)
        for m in range(1, 12)
    )


@pytest.mark.parametrize(
    ("name", "chain", "sound"),
    [
        ("prove_divergence_positive", "KL >= -log(sum_h(p * q / p)) # jensen\n= 0 # algebra", True),
        ("prove_divergence_positive", "KL >= sum_h(p - q) # logarithm\n= 0 # algebra", True),
        ("prove_divergence_positive", "KL >= 0 # algebra", False),
        (
            "prove_bretagnolle_huber",
            """exp(-KL) / 2 = exp(sum_h(p * log(sqrt(q / p))))**2 / 2  # algebra
            <= sum_h(p * sqrt(q / p))**2 / 2  # jensen
            <= sum_h(max(p, q)) * sum_h(min(p, q)) / 2  # cauchy
            <= sum_h(min(p, q))  # larger
            <= sum_h(A * p) + sum_h((1 - A) * q)  # smaller""",
            True,
        ),
        (
            "prove_bretagnolle_huber",
            """sum_h(A * p + (1 - A) * q) >= sum_h(min(p, q))  # smaller
            >= sum_h(sqrt(p * q))**2  # cauchy
            >= exp(-KL) / 2  # jensen""",
            False,
        ),
    ],
)
def test_other_chains(name, chain, sound):
    reply = exercises.check(name, chain)
    assert reply.passed is sound, reply


@pytest.mark.parametrize("c", [0.3, 0.5, 1.0])
def test_giving_up_in_q_is_as_likely_as_the_lesson_says_from_both_sides(c):
    T = 10**6

    def gives_up(n, *_):
        successes = np.arange(n + 1)
        return successes * np.log(5 / 7) + (n - successes) * np.log(5 / 3) >= c * np.log(T)

    probability = wrong_pulls(gives_up, 0.5, 0.7, T, 700)[1] / T
    assert 0.6 * T**-c < probability < T**-c
