"""Pure exploration, against exact binomial sums and a pull-by-pull version."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

import bandit_teach as bt
from bandit_teach.exploration import learner_answers, wilson_interval
from bandit_teach.learners import RewardEXP3

PHASED = [bt.RoundRobin(), bt.SuccessiveRejects(), bt.SequentialHalving()]
METHODS = [*PHASED, bt.SuccessiveElimination(0.1)]
LEARNERS = [bt.UCB(), bt.Thompson(), bt.EXP3(), bt.Hedge(), RewardEXP3(0.02, 0.2)]
RUNS = 40_000


def exact_naming(means, schedule, wins):
    """The chance of naming each arm, summed over every outcome and every way to break the ties."""
    chances = np.zeros(len(means))
    if not schedule:
        chances[[*wins]] = 1
        return chances
    (n, keep), live = schedule[0], [*wins]
    for new in itertools.product(range(n + 1), repeat=len(live)):
        terms = zip(live, new, strict=True)
        p = math.prod(math.comb(n, s) * means[k] ** s * (1 - means[k]) ** (n - s) for k, s in terms)
        after = {k: wins[k] + s for k, s in zip(live, new, strict=True)}
        best = sum(sorted(after.values())[-keep:])
        tied = [c for c in itertools.combinations(live, keep) if sum(map(after.get, c)) == best]
        for kept in tied:
            rest = exact_naming(means, schedule[1:], {k: after[k] for k in kept})
            chances += p / len(tied) * rest
    return chances


def assert_frequencies(sample, chances):
    seen = np.bincount(sample, minlength=len(chances)) / len(sample)
    assert (abs(seen - chances) <= 4.5 * np.sqrt(chances * (1 - chances) / len(sample))).all()


@pytest.mark.parametrize(
    ("method", "means", "T", "schedule"),
    [  # The schedules are worked by hand: (new pulls of each live arm, arms kept).
        (bt.RoundRobin(), [0.4, 0.6], 21, [(10, 1)]),
        (bt.RoundRobin(), [0.5, 0.3, 0.7], 9, [(3, 1)]),
        (bt.SuccessiveRejects(), [0.5, 0.3, 0.7], 14, [(3, 2), (2, 1)]),
        (bt.SuccessiveRejects(), [0.5, 0.3, 0.7, 0.6], 10, [(1, 3), (1, 2), (0, 1)]),
        (bt.SequentialHalving(), [0.5, 0.3, 0.7], 13, [(2, 2), (3, 1)]),
        (bt.SequentialHalving(), [0.5, 0.3, 0.7, 0.6, 0.2], 15, [(1, 3), (1, 2), (2, 1)]),
    ],
)
def test_answers_follow_the_exact_law(method, means, T, schedule):
    result = bt.explore(method, bt.Bernoulli(means), T, RUNS)
    chances = exact_naming(means, schedule, dict.fromkeys(range(len(means)), 0))
    assert_frequencies(result.named, chances)
    assert (result.pulls.max(axis=1) == sum(n for n, _ in schedule)).all()
    assert not result.undecided.any()


@pytest.mark.parametrize(
    ("method", "T", "pulls"),
    [
        (bt.RoundRobin(), 103, [25, 25, 25, 25]),
        (bt.SuccessiveRejects(), 100, [16, 21, 31, 31]),
        (bt.SuccessiveRejects(), 80, [12, 16, 24, 24]),  # 76 / c is exactly 48
        (bt.SequentialHalving(), 100, [12, 12, 37, 37]),
    ],
)
def test_pulls_and_cost_on_arms_with_no_noise(method, T, pulls):
    result = bt.explore(method, bt.Gaussian([0, 1, 2, 3], sigma=0), T)
    assert result.pulls.tolist() == [pulls]
    assert result.pseudo_regret == [3 * pulls[0] + 2 * pulls[1] + pulls[2]]
    assert (result.named, result.simple_regret) == (3, 0)


def test_gaussian_error_rate_and_simple_regret():
    result = bt.explore(bt.RoundRobin(), bt.Gaussian([-1, -1.5], sigma=2), 32, RUNS)
    error = stats.norm.cdf(-0.5 / math.sqrt(2 * 4 / 16))
    assert_frequencies(result.named, np.array([1 - error, error]))
    assert (result.simple_regret == 0.5 * result.named).all()


@pytest.mark.parametrize("method", [*METHODS, bt.UCB()], ids=repr)
def test_no_budget_is_overspent_and_a_small_one_is_refused(method):
    rng = np.random.default_rng(0)
    for K in (1, 2, 3, 4, 5, 8, 9, 17):
        least = {bt.SuccessiveRejects: K + 1, bt.SequentialHalving: K * (K - 1).bit_length()}
        arms, least = bt.Bernoulli(rng.random(K)), max(1, least.get(type(method), K))
        for T in (least, least + 1, *rng.integers(least, 400, 4)):
            result = bt.explore(method, arms, T, runs=5)
            assert (result.pulls.sum(axis=1) <= T).all()
            assert K == 1 or (result.pulls >= 1).all()
            assert set(result.named) <= set(range(K))
        if least > 1:
            with pytest.raises(ValueError, match=f"too small.*T ≥ {least}"):
                bt.identify(method, arms, least - 1)


@pytest.mark.parametrize("method", [*METHODS, *LEARNERS], ids=repr)
def test_names_a_clear_winner_and_favours_no_equal_arm(method):
    assert bt.identify(method, bt.Bernoulli([0.1, 0.9, 0.2]), 600, runs=20).tolist() == [1] * 20
    assert_frequencies(bt.identify(method, bt.Bernoulli([1, 1, 1]), 12, 3000), np.ones(3) / 3)


@pytest.mark.parametrize("method", [*METHODS, bt.Thompson()], ids=repr)
def test_the_seed_decides(method):
    arms = bt.Bernoulli([0.5, 0.45, 0.4])
    first, other, again = (bt.identify(method, arms, 30, 100, seed).tolist() for seed in (1, 2, 1))
    assert first == again != other


def test_a_learner_names_its_best_mean_and_not_its_favourite():
    class Stubborn:
        """Pulls the third arm never, the first once, and the second ever after."""

        def __init__(self, K, rng): ...

        def choose(self, t):
            return min(t - 1, 1)

        def learn(self, arm, reward): ...

    assert bt.identify(Stubborn, bt.Gaussian([3, 2, 9], sigma=0), 10) == [0]
    assert bt.identify(Stubborn, bt.Gaussian([-3, -2, 9], sigma=0), 10) == [1]


def test_a_learner_plays_as_it_does_in_simulate_at_every_budget():
    arms = bt.Bernoulli([0.5, 0.4, 0.3])
    for T, result in zip([20, 90], learner_answers(bt.UCB(), arms, [20, 90], 50, 3), strict=True):
        runs = bt.simulate(bt.UCB(), arms, T, 50, seed=3)
        assert (result.pulls == runs.pulls).all()
        assert np.allclose(result.pseudo_regret, runs.pseudo_regret)


def margin(n, K, delta):
    return 2 * math.sqrt(math.log(4 * K * n**2 / delta) / (2 * n))


@pytest.mark.parametrize("delta", [1, 0.05, 1e-9])
@pytest.mark.parametrize("K", [2, 5])
def test_elimination_stops_in_the_first_round_that_the_margin_allows(K, delta):
    n = next(n for n in itertools.count(1) if margin(n, K, delta) < 1)
    method, arms = bt.SuccessiveElimination(delta), bt.Bernoulli([0] * (K - 1) + [1])
    result = bt.explore(method, arms, 10**6)
    assert result.pulls.tolist() == [[n] * K] and not result.undecided
    assert bt.explore(method, arms, n * K - 1).undecided


def test_elimination_has_the_exact_law_of_stopping_times():
    good, bad, delta, longest = 0.85, 0.2, 0.2, 400
    up, down = good * (1 - bad), bad * (1 - good)
    leads, stopping = np.arange(-longest, longest + 1), [0.0]
    going = 1.0 * (leads == 0)
    for n in range(1, longest):  # the chance of each lead, among the runs still going
        going = np.convolve(going, [down, 1 - up - down, up], "same")
        out = abs(leads) / n > margin(n, 2, delta)
        stopping.append(going[out].sum())
        going[out] = 0
    result = bt.explore(bt.SuccessiveElimination(delta), bt.Bernoulli([good, bad]), 10**6, RUNS)
    seen = np.bincount(result.pulls[:, 0], minlength=longest).cumsum() / RUNS
    assert abs(seen - np.cumsum(stopping)).max() < 2 / math.sqrt(RUNS)  # Kolmogorov's test
    assert result.named.mean() <= delta


def test_elimination_drops_arms_one_by_one_like_the_plain_algorithm():
    means, rng, plain = np.array([0.95, 0.5, 0.05]), np.random.default_rng(0), []
    for _ in range(200):
        live, wins, pulls = np.arange(3), np.zeros(3), np.zeros(3)
        while len(live) > 1:
            wins[live] += rng.random(len(live)) < means[live]
            pulls[live] += 1
            n = pulls.max()
            live = live[(wins[live].max() - wins[live]) / n <= margin(n, 3, 0.5)]
        plain.append(pulls)
    ours = bt.explore(bt.SuccessiveElimination(0.5), bt.Bernoulli(means), 10**6, 2000).pulls
    assert stats.ttest_ind(plain, ours).pvalue.min() > 0.001


def test_equal_best_arms_use_up_the_budget_and_no_more():
    result = bt.explore(bt.SuccessiveElimination(), bt.Bernoulli([0.9, 0.1, 0.9]), 10**6, 50)
    assert result.undecided.all() and set(result.named) == {0, 2}
    assert set(result.pulls.sum(axis=1)) <= {10**6 - 1, 10**6}


@pytest.mark.parametrize(("errors", "runs"), [(0, 50), (3, 50), (50, 50), (107, 20_000)])
def test_the_interval_is_wilsons(errors, runs):
    peer = stats.binomtest(errors, runs).proportion_ci(method="wilson")
    assert wilson_interval(errors, runs) == pytest.approx(peer, rel=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"method": bt.RoundRobin}, r"RoundRobin\(\), with brackets"),
        ({"method": "round robin"}, "'round robin'"),
        ({"environment": bt.LossTable([[0, 1]])}, "Gaussian or Distributions"),
        ({"method": bt.SuccessiveElimination()}, "can pay outside"),
        ({"method": bt.Thompson()}, "can pay outside"),
        ({"T": 2.5}, "whole number"),
        ({"T": 10**10}, "1,000,000,000"),
        ({"runs": 0}, "runs"),
        ({"runs": 10**7}, "memory"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_explained(change, message):
    with pytest.raises(ValueError, match=message):
        bt.identify(
            **{"method": bt.RoundRobin(), "environment": bt.Gaussian([0, 1]), "T": 9} | change
        )


@pytest.mark.parametrize("delta", [0, -1, 5, float("nan"), "5%"])
def test_delta_is_a_probability(delta):
    with pytest.raises(ValueError, match="delta"):
        bt.SuccessiveElimination(delta)
