"""The rounds that were asked for, and many runs with a table each."""

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach import simulation

COINS = bt.Bernoulli([0.6, 0.5, 0.3])
TABLE = bt.LossTable(np.random.default_rng(0).random((300, 3)))


@pytest.mark.parametrize("learner", [bt.EXP3(), bt.Thompson(), bt.Hedge()], ids=repr)
@pytest.mark.parametrize("world", [COINS, TABLE], ids=["coins", "table"])
def test_the_rounds_are_those_of_the_trace_in_the_order_given(learner, world):
    asked, run = [250, 11, 12, 11], bt.trace(learner, world, 300, seed=3)
    runs = bt.simulate(learner, world, 300, seed=3, rounds=asked)
    assert runs.rounds.tolist() == asked
    assert runs.curves[0] == pytest.approx(run.curve[np.array(asked) - 1])
    final = runs.regret if world is TABLE else runs.pseudo_regret
    assert final == pytest.approx([run.curve[-1]])
    if run.arms is not None and world is COINS:
        assert runs.mean_reward == pytest.approx(COINS.means[run.arms[np.array(asked) - 1]])


def test_the_horizon_defaults_to_the_table_and_then_to_the_last_round():
    assert bt.simulate(bt.UCB(), TABLE, rounds=[5]).T == 300
    assert bt.simulate(bt.UCB(), COINS, rounds=np.geomspace(1, 100, 3)).T == 100


@pytest.mark.parametrize(
    ("rounds", "message"),
    [
        (range(10), "from 1 .* not 0"),
        ([5, 101], "from 1 to 100, not 101"),
        ([2.5], "not 2.5"),
        ([np.nan], "not nan"),
        (50, "a list such as"),
        ([], "a list such as"),
        (range(1, 10**9), "limit"),
    ],
)
def test_bad_rounds(rounds, message):
    with pytest.raises(ValueError, match=message):
        bt.simulate(bt.UCB(), COINS, 100, rounds=rounds)


def test_ucb_has_sutton_and_bartos_spike_in_round_11():
    def testbed(rng):
        return bt.Gaussian(rng.normal(size=10))

    runs = bt.simulate(bt.UCB(2), testbed, runs=4000, rounds=[11, 12])
    assert runs.mean_reward == pytest.approx([1.09, 0.92], abs=0.04)


def test_batches_play_every_problem_once_with_luck_of_their_own(monkeypatch):
    monkeypatch.setattr(simulation, "MAX_CELLS", 1000)  # room for five runs
    made = []

    def problem(rng):
        made.append(rng.random())
        return bt.Bernoulli(np.tile([made[-1], 0], (60, 1)))

    runs = bt.simulate(bt.EXP3(), problem, runs=12)
    gaps = np.array(made[1:])
    assert len({*made}) == 12 and runs.pseudo_regret == pytest.approx(runs.pulls[:, 1] * gaps)
    on_worse = np.diff(runs.curves, prepend=0) > 0
    assert runs.best_arm_share == pytest.approx(1 - on_worse.mean(axis=0))
    assert runs.mean_reward == pytest.approx(gaps @ ~on_worse / 12)
    assert len({*map(bytes, on_worse[:, :30])}) == 12
    assert (bt.simulate(bt.EXP3(), problem, runs=12, rounds=[3]).pulls == runs.pulls).all()
