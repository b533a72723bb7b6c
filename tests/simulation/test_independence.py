"""A learner that mixes its runs is refused, in whatever round. A right one never is."""

import numpy as np
import pytest
from scipy import stats

import bandit_teach as bt
from bandit_teach.primitives import argmax, beta, sample

COINS = bt.Bernoulli([0.6, 0.5, 0.3])


class Counting(bt.Learner):
    def reset(self, K, runs):
        self.total, self.count = np.zeros((K, runs)), np.ones((K, runs))

    def choose(self, u, rng):
        return argmax(beta(rng, 1 + self.total, self.count - self.total), u)

    def learn(self, arm, reward):
        self.total[arm] += reward
        self.count[arm] += 1


def variant(**methods):
    return type("Variant", (Counting,), methods)()


def index(function):
    return variant(choose=lambda self, t, u, rng: argmax(function(self, t, rng), u))


def by_number(self, arm, reward):
    self.total[arm.number] += reward
    self.count[arm.number] += 1


def first_runs_reward(self, arm, reward):
    Counting.learn(self, arm, reward[0])


def mean_in_one_round(self, t, rng):
    return self.total.mean(axis=1, keepdims=True) + 0 * self.count if t == 391 else self.total


@pytest.mark.parametrize("runs", [2, 3, 20])
@pytest.mark.parametrize(
    "learner",
    [
        variant(learn=by_number),
        variant(learn=first_runs_reward),
        index(mean_in_one_round),
        index(lambda s, t, rng: s.total / s.count + np.sqrt(np.log(s.count.sum()) / s.count)),
        index(lambda s, t, rng: rng.normal(s.total / s.count, 1 / np.sqrt(s.count.sum()))),
        index(lambda s, t, rng: s.total / s.count.sum() + rng.gumbel(size=s.count.shape)),
        bt.IndexRule(lambda m, n, t, rng: m + rng.random(m.shape) / n.sum()),
        bt.IndexRule(lambda m, n, t: m + 1 / (n.sum() if t > 300 else n)),
    ],
)
def test_mixing_is_refused(learner, runs):
    with pytest.raises(ValueError, match=r"mixe[sd] different runs"):
        bt.simulate(learner, COINS, 400, runs)


def draws_in_reset(self, K, runs, rng):
    self.total, self.count = rng.random((K, runs)), np.ones((K, runs))


def keeps_a_generator(self, K, runs, rng):
    Counting.reset(self, K, runs)
    self.own = np.random.default_rng(rng.integers(2**32))


def rounds_its_reward(self, arm, reward):
    Counting.learn(self, arm, self.rng.binomial(1, reward / 2))


def keeps_rng(self, K, runs, rng):
    Counting.reset(self, K, runs)
    self.rng = rng


def draws_where_needed(self, t, rng):
    scores, explores = self.total / self.count, rng.random(self.total.shape) < 0.3
    scores[explores] = rng.random(explores.sum())
    return scores


def draws_run_by_run(self, t, rng):
    return np.transpose(
        [rng.beta(1 + a, b) for a, b in zip(self.total.T, self.count.T, strict=True)]
    )


def keeps_a_generator_for_each_run(self, K, runs):
    Counting.reset(self, K, runs)
    self.own = [np.random.RandomState(run) for run in range(runs)]


def chooses_by_each_generator(self, u):
    return argmax(self.total + np.transpose([own.rand(3) for own in self.own]), u)


def draws_in_learn(self, arm, reward):
    self.total = self.own.beta(1 + self.total, 1 + 5 * reward)


@pytest.mark.parametrize("scores", [draws_where_needed, draws_run_by_run])
def test_mixing_in_learn_is_refused_though_the_draws_cannot_be_followed(scores):
    learner = variant(choose=type(index(scores)).choose, learn=by_number)
    with pytest.raises(ValueError, match="mixes different runs"):
        bt.simulate(learner, COINS, 50, 20)


def test_weights_that_are_normalised_over_all_the_runs_are_refused():
    class Slip(bt.Hedge):
        def choose(self):
            weights = np.exp(-self.eta * self.total_loss)
            return weights / weights.sum()

    with pytest.raises(ValueError, match=r"sum to 1 in each run.*axis=0"):
        bt.simulate(Slip(0.1), COINS, 50, 20)


RIGHT = [
    variant(reset=keeps_a_generator_for_each_run, choose=chooses_by_each_generator),
    variant(reset=keeps_a_generator, learn=draws_in_learn, choose=lambda s, u: argmax(s.total, u)),
    Counting(),
    variant(reset=draws_in_reset),
    variant(reset=keeps_rng, learn=rounds_its_reward),
    variant(reset=keeps_a_generator, choose=lambda s, u: argmax(s.own.normal(s.total), u)),
    index(draws_where_needed),
    index(draws_run_by_run),
    index(lambda s, t, rng: rng.beta(1 + s.total.T, s.count.T).T),
    index(lambda s, t, rng: stats.gamma.rvs(1 + s.total, random_state=rng) / s.count),
    index(lambda s, t, rng: s.total * (rng.random() < 0.9) + rng.permutation(3)[:, None]),
    variant(choose=lambda s, u: sample(np.exp(0.1 * (s.total - s.total.max())), u)),
    type("Mine", (bt.TsallisINF,), {})(),
    type("Mine", (bt.EpsilonGreedy,), {})(0.2),
    bt.IndexRule(lambda m, n, t, rng: rng.beta(1 + m * n, 1 + n - m * n)),
]


@pytest.mark.parametrize("runs", [2, 3, 7])
@pytest.mark.parametrize("learner", RIGHT)
def test_a_right_learner_is_never_refused(learner, runs):
    assert bt.simulate(learner, COINS, 120, runs, delay=runs % 2).pulls.sum() == 120 * runs


def test_the_check_changes_no_pull():
    mine, ours = (bt.simulate(x, COINS, 200, 9).pulls for x in (Counting(), bt.Thompson()))
    assert (mine == ours).all()


def test_rounding_that_grows_is_not_taken_for_mixing():
    class Sensitive(bt.Learner):
        def reset(self, K, runs):
            self.estimates = np.zeros((K, runs))
            self.noise = 1e-16 * runs  # as a sum in another order would give

        def choose(self, u):
            scores = np.exp(-0.1 * (self.estimates - self.estimates.min(axis=0)))
            self.weights = scores / scores.sum(axis=0) + self.noise
            return sample(self.weights, u)

        def learn(self, arm, loss):
            self.estimates[arm] += loss / self.weights[arm]

    assert bt.simulate(Sensitive(), COINS, 5000, 10).pulls.sum() == 50_000
