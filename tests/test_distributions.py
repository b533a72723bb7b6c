"""Arms with any rewards, and Gaussian arms with a σ each."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bandit_teach as bt

MIXED = [stats.expon(scale=2), stats.Normal(mu=1, sigma=3), [0, 0, 5], stats.poisson(0.5)]
EVEN = bt.ExploreThenCommit(10**6)


def test_the_rewards_have_each_arms_law_and_the_regret_uses_the_means():
    arms = bt.Distributions(MIXED)
    assert arms.means == pytest.approx([2, 1, 5 / 3, 0.5]) and arms.gaps[3] == 1.5
    run = bt.trace(EVEN, arms, 4000, delay=3)
    seen = [run.observed[run.arms == k] for k in range(4)]
    assert stats.kstest(seen[0], MIXED[0].cdf).pvalue > 0.001
    assert stats.kstest(seen[1], stats.norm(1, 3).cdf).pvalue > 0.001
    assert {*seen[2]} == {0, 5} and seen[2].mean() == pytest.approx(5 / 3, abs=0.25)
    assert run.pseudo_regret == pytest.approx(1000 * (1 + 1 / 3 + 1.5))


def test_ucb_on_beta_arms_matches_an_independent_implementation():
    arms = bt.Distributions([stats.beta(3, 7), stats.beta(4, 6), stats.beta(5, 5)])
    assert bt.simulate(bt.UCB(1), arms, 5000, 100).pseudo_regret.mean() == pytest.approx(
        112.2, abs=2.5
    )


def test_learners_meet_the_same_rewards_whatever_the_horizon():
    arms = bt.Distributions([stats.skewnorm(3), stats.beta(2, 2)])
    one, other = bt.trace(bt.UCB(), arms, 300), bt.trace(EVEN, arms, 700)
    same = one.arms == other.arms[:300]
    assert same.sum() > 99 and (one.observed == other.observed[:300])[same].all()


def test_each_run_may_have_its_own_arms():
    runs = bt.simulate(bt.UCB(0), lambda rng: bt.Distributions(rng.permutation(3)[:, None]), 9, 20)
    assert (runs.pseudo_regret == 3).all() and {*runs.pulls.argmax(axis=1)} == {0, 1, 2}


@pytest.mark.parametrize(
    ("arm", "is_bounded", "sigma"),
    [
        (stats.beta(3, 7), True, 0.5),
        (stats.bernoulli(0.2), True, 0.5),
        (stats.rv_discrete(values=([0.25, 0.75], [0.5, 0.5])), True, 0.25),
        (stats.rv_histogram(([1, 3], [0, 0.2, 0.4]), density=False), True, 0.2),
        (stats.uniform(-1, 4), False, 2),
        (stats.norm(0, 0.7), False, 0.7),
        (stats.Normal(mu=0, sigma=2), False, 2),
        (stats.expon(scale=0.01), False, np.inf),
        (stats.t(3), False, np.inf),
        ([0.5, 1.5], False, 0.5),
    ],
)
def test_what_needs_rewards_in_the_unit_interval_refuses_others(arm, is_bounded, sigma):
    arms = bt.Distributions([arm, [0.5]])
    assert (arms.is_bounded, arms.sub_gaussian) == (is_bounded, pytest.approx(sigma))
    for method in bt.EXP3(), bt.KLUCB(), bt.Thompson(), bt.Hedge(), bt.SuccessiveElimination():
        if is_bounded:
            assert bt.explore(method, arms, 20).pulls.sum() == pytest.approx(20)
        else:
            with pytest.raises(ValueError, match=r"needs rewards or losses in \[0, 1\]"):
                bt.explore(method, arms, 20)


@pytest.mark.parametrize(
    "arms",
    [
        bt.Distributions([stats.norm(0.5, 2), stats.norm(0, 1)]),
        bt.Gaussian([0.5, 0], [2, 1]),
    ],
    ids=repr,
)
@pytest.mark.parametrize("method", [bt.RoundRobin(), EVEN], ids=repr)
def test_the_chance_of_naming_the_wrong_arm_is_the_closed_form(arms, method):
    wrong = bt.identify(method, arms, 20, runs=20_000).mean()
    assert wrong == pytest.approx(stats.norm.cdf(-0.5 / np.sqrt(5 / 10)), abs=0.01)


def test_elimination_on_observed_rewards_stops_as_on_coins():
    coins, seen = bt.Bernoulli([0.75, 0.25]), bt.Distributions([[1, 1, 1, 0], [1, 0, 0, 0]])
    one, other = (
        bt.explore(bt.SuccessiveElimination(), x, 10**5, 300).pulls for x in (coins, seen)
    )
    assert stats.ttest_ind(one[:, 0], other[:, 0]).pvalue > 0.001


def test_a_table_of_rewards_with_round_numbers_or_totals_is_refused():
    frame = pd.DataFrame({"a": [0.5, 0.1, 0.3, 0.1], "b": [0, 1, 1, 0]})
    assert bt.Distributions(frame).means == pytest.approx([0.25, 0.5])
    with pytest.raises(ValueError, match="'round' counts the rows"):
        bt.Distributions(frame.assign(round=[1, 2, 3, 4]))
    with pytest.raises(ValueError, match="holds the totals"):
        bt.Distributions(pd.concat([frame, frame.sum().to_frame().T], ignore_index=True))


def test_names_come_from_keys_columns_and_groups():
    frame = pd.DataFrame({"page": [*"baab"], "sale": [1, 2, 4, 7]})
    grouped = bt.Distributions(frame.groupby("page").sale.agg(list))
    assert (grouped.names, grouped.means.tolist()) == (("a", "b"), [3, 4])
    assert bt.Distributions(frame[["sale"]]).names == ("sale",)


@pytest.mark.parametrize(
    ("arms", "message"),
    [
        ([0.5, 0.4], "use Bernoulli or Gaussian"),
        ([stats.cauchy()], "one finite mean, not nan"),
        ([stats.beta(-1, 2)], "Check its parameters"),
        ([stats.norm([0, 1])], "one finite mean"),
        ([stats.bernoulli(0.5, loc=0.25)], "loc must be a whole number"),
        ([stats.beta], "lacks its parameters"),
        ([stats.Normal], "lacks its parameters"),
        ({"a": [1, None]}, "rewards of a .* row 2"),
        ([[]], "not 0"),
        (stats.norm(), "must be a list"),
    ],
)
def test_bad_arms(arms, message):
    with pytest.raises(ValueError, match=message):
        bt.Distributions(arms)


def test_a_sigma_for_each_arm():
    arms = bt.Gaussian({"a": 0, "b": 1}, {"b": 0, "a": 3})
    run = bt.trace(EVEN, arms, 2000)
    assert [run.observed[run.arms == k].std() for k in (0, 1)] == pytest.approx([3, 0], abs=0.2)
    one, each = (bt.simulate(bt.UCB(), bt.Gaussian([0, 1], s), 300, 5) for s in (2, [2, 2]))
    assert (one.curves == each.curves).all()
    for sigma, message in ([1, 2, 3], "3 numbers"), ({"a": 1, "c": 1}, "'c'"), ([1, -1], "not -1"):
        with pytest.raises(ValueError, match=message):
            bt.Gaussian({"a": 0, "b": 1}, sigma)
