"""What `simulate` and `trace` report, and what they refuse."""

import numpy as np
import pytest
from hypothesis import given
from strategies import seeds, tables

import bandit_teach as bt

COINS = bt.Bernoulli([0.7, 0.5, 0.1])
TABLE = bt.LossTable([[0, 1], [1, 0], [0.5, 0.5]])


@pytest.mark.parametrize("learner", [bt.UCB(), bt.EXP3()], ids=repr)
@given(losses=tables(), seed=seeds)
def test_regret_is_what_was_paid_minus_the_best_column(learner, losses, seed):
    run = bt.trace(learner, bt.LossTable(losses), seed=seed)
    paid = [losses[t, arm] for t, arm in enumerate(run.arms)]
    curve = [sum(paid[:t]) - losses[:t].sum(axis=0).min() for t in range(1, len(losses) + 1)]
    assert run.observed.tolist() == paid
    assert run.curve == pytest.approx(curve) and run.regret == pytest.approx(curve[-1])
    runs = bt.simulate(learner, bt.LossTable(losses), seed=seed)
    assert runs.curves[0] == pytest.approx(curve) and runs.regret == pytest.approx(curve[-1:])


@pytest.mark.parametrize("learner", [bt.UCB(), bt.EXP3(), bt.Thompson(), bt.Hedge()], ids=repr)
def test_pseudo_regret_is_pulls_times_gaps(learner):
    runs = bt.simulate(learner, COINS, 5000, 4)
    assert runs.pulls.shape == (4, 3) and runs.pulls.sum(axis=1) == pytest.approx(5000)
    assert runs.pseudo_regret == pytest.approx(runs.pulls @ [0, 0.2, 0.6])
    assert (runs.pulls.argmax(axis=1) == 0).all()  # each takes rewards the right way round
    assert 200 <= len(runs.rounds) <= 300 and runs.rounds[[0, -1]].tolist() == [1, 5000]

    one, run = bt.simulate(learner, COINS, 5000), bt.trace(learner, COINS, 5000)
    assert one.curves[0] == pytest.approx(run.curve[one.rounds - 1])
    assert one.pulls[0] == pytest.approx(run.pulls)


def test_ucb_takes_losses_the_right_way_round():
    run = bt.trace(bt.UCB(0.1), bt.LossTable([[0.75, 0.25]] * 100))
    assert run.pulls[1] > 90
    assert (run.lcb[-1] + run.ucb[-1]) / 2 == pytest.approx([0.25, 0.75])


def test_hedge_sees_independent_arms():
    # After one round, the second coin leads with chance 0.3 × 0.5 and ties with chance 0.5.
    pulls = bt.simulate(bt.FollowTheLeader(), bt.Bernoulli([0.7, 0.5]), 2, 20_000).pulls
    assert pulls[:, 1].mean() == pytest.approx(0.5 + 0.15 + 0.25, abs=0.01)


def test_a_shorter_game_plays_the_start_of_the_table():
    assert bt.simulate(bt.Hedge(0), TABLE, T=1).regret == pytest.approx([0.5])
    assert bt.trace(bt.Hedge(0), TABLE, T=1).regret == pytest.approx(0.5)


def test_the_regrets_are_never_mixed_up():
    with pytest.raises(AttributeError, match="have pseudo_regret"):
        _ = bt.simulate(bt.UCB(), COINS, 5).regret
    with pytest.raises(AttributeError, match="has regret"):
        _ = bt.trace(bt.UCB(), TABLE).pseudo_regret


def test_whole_numbers_may_be_written_as_floats():
    assert bt.simulate(bt.UCB(), COINS, 1e2, np.int64(2)).pulls.sum() == 200


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((bt.UCB(), COINS), "give the number of rounds"),
        ((bt.UCB(), COINS, 0), "T must be a whole number from 1 to 1,000,000,000, not 0"),
        ((bt.UCB(), COINS, 2.5), "not 2.5"),
        ((bt.UCB(), COINS, 10**12), "not 1000000000000"),
        ((bt.UCB(), TABLE, 4), "from 1 to 3, not 4"),
        ((bt.UCB(), COINS, 5, 0), "runs must be .* not 0"),
        ((bt.UCB(), COINS, 5, 1, -1), "seed must be .* not -1"),
        ((bt.UCB(), COINS, 5, 1, None), "seed must be .* not None"),
        ((bt.UCB(), COINS, 1000, 10**9), "the limit is 50,000,000"),
        ((bt.UCB(), [0.5, 0.4], 5), r"Gaussian or Distributions, not \[0.5, 0.4\]"),
        ((bt.UCB, COINS, 5), r"UCB\(\), with brackets"),
        (("ucb", COINS, 5), "not 'ucb'"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(ValueError, match=message):
        bt.simulate(*arguments)


def test_too_long_a_trace_is_refused():
    with pytest.raises(ValueError, match="the limit is 50,000,000"):
        bt.trace(bt.UCB(), COINS, 10**8)


@pytest.mark.parametrize("kind", [bt.Hedge, bt.EXP3, bt.Thompson, bt.KLUCB, bt.TsallisINF])
def test_unbounded_rewards_are_refused_where_they_make_no_sense(kind):
    with pytest.raises(ValueError, match="can pay outside"):
        bt.simulate(kind(), bt.Gaussian([0.5, 0.4]), 5)


def test_the_memory_limit_counts_the_curves_and_the_arms():
    with pytest.raises(ValueError, match="needs 190,000,000 numbers"):  # 1 round and 6 × 3 arms
        bt.simulate(bt.UCB(), COINS, 1, runs=10**7)


def test_the_curves_have_a_point_at_every_two_hundredth_and_sixty_on_a_log_scale():
    T = 1_000_000
    rounds = set(bt.simulate(bt.FollowTheLeader(), COINS, T).rounds.tolist())
    assert rounds == {*range(5000, T + 1, 5000)} | {round(T ** (i / 59)) for i in range(60)}


def test_every_round_between_two_points_of_the_curve_is_paid_for():
    runs = bt.simulate(bt.EXP3(), bt.LossTable([[0.25, 1]] * 1000), runs=3)
    assert runs.regret == pytest.approx(0.75 * runs.pulls[:, 1])


def test_a_frame_has_a_row_for_each_run_and_round():
    runs = bt.simulate(bt.UCB(), bt.Bernoulli([0.5, 0.3]), 400, 3)
    frame = runs.to_frame()
    assert list(frame) == ["round", "run", "regret"]
    table = frame.pivot(index="run", columns="round", values="regret")
    assert (table.columns == runs.rounds).all() and (table.to_numpy() == runs.curves).all()
