"""Each link as a property, and the exact expectations against a slow, plain enumeration."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, strategies
from strategies import rates, seeds, tables

import bandit_teach as bt
from bandit_teach.lessons.common.exp3_proof import (
    expectations,
    parabola,
    slack,
    soft_minimum,
    terms,
)


@given(strategies.floats(1e-3, 50))
def test_link_1_holds_on_the_right_only(x):
    assert math.exp(-x) < parabola(x) < math.exp(-x) + x**3 / 6 + 1e-15
    assert math.exp(x) > parabola(-x)


@given(tables(20), rates, seeds)
def test_links_2_and_3_hold_on_every_run(losses, eta, seed):
    run = bt.trace(bt.EXP3(eta), bt.LossTable(losses), seed=seed)
    dot, mix, overhead = terms(run.weights, run.estimates, eta)
    totals = run.estimates.cumsum(axis=0)
    assert dot == pytest.approx(run.observed)
    assert (mix <= dot + 1e-9).all() and (dot <= mix + eta / 2 * overhead + 1e-9).all()
    assert mix.cumsum() == pytest.approx(soft_minimum(totals, eta), abs=1e-9)
    assert (mix.cumsum() <= totals.min(axis=1) + math.log(losses.shape[1]) / eta + 1e-9).all()


@given(tables(4), rates)
def test_links_4_to_6_hold_in_expectation_and_the_slack_adds_up(losses, eta):
    table = bt.LossTable(losses)
    exact = expectations(table, eta)
    assert exact.totals == pytest.approx(losses.sum(axis=0))
    assert exact.overhead == pytest.approx(np.sum(losses**2))
    regret, gaps = slack(table, eta, exact)
    assert min(gaps.values()) > -1e-9 and gaps[5] == pytest.approx(0, abs=1e-9)
    assert regret + sum(gaps.values()) == pytest.approx(bt.bounds.exp3(*losses.shape, eta))


def test_against_a_plain_enumeration():
    losses, eta = np.array([[0.2, 0.9], [1.0, 0.1], [0.5, 0.6]]), 0.7
    paid = least = mix = 0
    for arms in itertools.product(range(2), repeat=3):
        chance, totals = 1, np.zeros(2)
        for loss, arm in zip(losses, arms, strict=True):
            weight = math.exp(-eta * totals[arm]) / np.exp(-eta * totals).sum()
            chance *= weight
            totals[arm] += loss[arm] / weight
        paid += chance * losses[range(3), arms].sum()
        least += chance * totals.min()
        mix -= chance * math.log(np.exp(-eta * totals).mean()) / eta
    exact = expectations(bt.LossTable(losses), eta)
    assert (exact.dot, exact.least_total, exact.mix) == pytest.approx((paid, least, mix))
    assert list(slack(bt.LossTable(losses), eta, exact)[1]) == [2, 3, 4, 5, 6]


def test_the_lectures_game():
    table = bt.LossTable([[0.6, 0.7, 0.8, 0.9]] * 5)
    assert slack(table, 1, expectations(table, 1))[0] == pytest.approx(0.718590, abs=1e-6)


def test_no_bias_even_when_weights_underflow():
    assert expectations(bt.LossTable(np.ones((7, 3))), 10).totals == pytest.approx([7, 7, 7])


def test_too_many_sequences_are_refused():
    with pytest.raises(ValueError, match=r"4\^9 .* limit is 100,000"):
        expectations(bt.LossTable(np.ones((9, 4))), 1)


def test_arms_lie_on_the_last_axis_however_many_come_before():
    weights, estimates = np.array([[[0.25, 0.75]]]), np.array([[[2.0, 4.0]]])
    mix = -math.log(0.25 * math.exp(-2) + 0.75 * math.exp(-4))
    assert np.ravel(terms(weights, estimates, 1)) == pytest.approx([3.5, mix, 13])


def test_the_soft_minimum_of_totals_that_are_far_apart():
    totals = np.array([[[3.0, 5000.0]]])
    assert soft_minimum(totals, 2).item() == pytest.approx(3 + math.log(2) / 2)


def test_the_largest_game_within_the_limit_is_summed():
    assert expectations(bt.LossTable(np.ones((16, 2))), 1).dot == pytest.approx(16)
