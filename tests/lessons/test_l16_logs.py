"""What lesson 16 says, and its panels on the reader's own logs."""

import json
from fractions import Fraction

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach import exercises, panels
from bandit_teach.lessons.l16_logs import example_logs
from bandit_teach.lessons.l16_logs import panels as lesson16
from bandit_teach.logs.evaluation import estimate


def logs(eta, keenness, count=100):
    rng = np.random.default_rng(1)
    return [example_logs.exp3_log(eta, keenness, rng)[0] for _ in range(count)]


def test_the_best_arm_looks_worst_and_weighting_repairs_it():
    made = logs(0.01, 0.6)
    plain = np.array([log.means for log in made])
    assert np.mean(plain.argmax(axis=1) == 2) < 0.15 and np.mean(plain.argmin(axis=1) == 2) > 0.5
    weighted = np.array([[bt.evaluate({k: 1}, log).estimate for k in "ABC"] for log in made])
    truth = np.array([0.2, 0.25, 0.35]) + 0.6 * (1 - 0.75**20) / (0.25 * 20)
    assert weighted.mean(axis=0) == pytest.approx(truth, abs=0.015)


@pytest.mark.parametrize(("eta", "keenness"), [(0.001, 0.6), (0.01, 0)])
def test_either_cure_puts_the_best_arm_first(eta, keenness):
    assert all(log.means.argmax() == 2 for log in logs(eta, keenness, 20))


def test_effective_rows_fall_faster_than_rows_and_then_the_intervals_miss():
    def bars(eta):
        return next(t for t in panels.effective_rows(eta=eta).figure.data if t.type == "bar").y

    (rows, effective), (fewer_rows, fewer_effective) = bars(0.001), bars(0.02)
    assert effective > 0.95 * rows and fewer_effective < 0.3 * fewer_rows < 0.15 * rows
    more_rows, still_few = bars(0.2)
    assert more_rows > 2 * fewer_rows and still_few < 0.15 * effective
    worst = logs(0.2, 0.6, 40)
    results = [estimate(log, np.array([1, 0, 0])) for log in worst]
    with pytest.raises(ValueError, match="almost no chance"):
        bt.evaluate({"A": 1}, worst[np.argmin([r.weights.mean() for r in results])])
    assert np.mean([abs(r.estimate - 0.32) > 2 * r.standard_error for r in results]) > 0.6


def test_the_panels_games_earn_what_live_games_do():
    means, length = lesson16._games("EXP3", example_logs.split_log((0.5, 0.3, 0.2), 3), 50, 40, 0)
    live = bt.simulate(bt.EXP3(), bt.Bernoulli([0.2, 0.25, 0.35]), 50, 500).pseudo_regret.mean()
    assert (len(means), length) == (40, 50)
    assert means.mean() == pytest.approx(0.35 - live / 50, abs=3 * means.std() / np.sqrt(40))


def test_what_waiting_costs():
    arms = bt.Bernoulli([0.2, 0.25, 0.35])

    def regrets(delay, batch):
        names = "UCB1", "EXP3", "Thompson"
        return np.array([lesson16._regrets(n, arms, 1, delay, batch).mean() for n in names])

    prompt, delayed = regrets(0, 1), regrets(500, 1)
    assert (prompt < regrets(0, 200)).all() and (regrets(0, 200) < 2 * prompt).all()
    assert np.argmax(regrets(0, 500) - prompt) == 0
    assert delayed[2] < 0.7 * delayed[:2].min()


@pytest.mark.parametrize(
    "columns",
    [
        (["A"], [1]),
        (["A", "B"], [0, 0]),
        (["<b>x</b>", "$y$"] * 30, [1, 0, 0] * 20, [0.5, 1e-40] + [0.5] * 58),
        (range(300), [0, 1, 0] * 100),
    ],
)
def test_the_panels_take_any_log(columns):
    log = bt.Log(*columns)
    opened = [panels.log_weights(log=log, policy=policy) for policy in lesson16._POLICIES]
    for panel in [*opened, panels.replay_games(log=log)]:
        assert panel.figure.data and "Simulated" not in panel.sentence
        assert not {"nan", "inf"} & {*panel.sentence.split()}
        assert "<b>" not in json.dumps(panel.figure.to_plotly_json(), default=str)


@pytest.mark.parametrize("panel", [panels.log_weights, panels.replay_games])
def test_a_panel_lists_each_arms_rate_and_what_it_assumes(panel):
    paid = [1] * 140 + [0] * 62
    opened = panel(log=bt.Log(["A", "B"] * 202, np.repeat(paid, 2)))
    plain = "0.693 | " * (panel is panels.log_weights)
    assert f"“B” | 202 rows | {plain}0.693 ± 0.033" in opened._repr_mimebundle_()["text/plain"]
    assert "assume a fixed random split" in opened.sentence and "changes" not in opened.sentence
    learnt = logs(0.003, 0.6, 1)[0]
    assert "fixed" not in panel(log=learnt).sentence
    unknown = panel(log=bt.Log(learnt.arms, learnt.rewards))
    said = "contradict a fixed split" if plain else "rates are not estimated"
    assert said in unknown.sentence and "always" not in unknown._repr_mimebundle_()["text/plain"]


@pytest.mark.parametrize("probabilities", [None, [0.5] * 6002])
@pytest.mark.parametrize("policy", lesson16._POLICIES)
def test_a_mistyped_arm_is_named_and_left_out(policy, probabilities):
    paid = np.repeat(np.arange(3000) % 25 < 3, 2)
    log = bt.Log(["Control", "New"] * 3000 + ["Contorl"] * 2, [*paid, 1, 1], probabilities)
    sentence = panels.log_weights(log=log, policy=policy).sentence
    assert "would earn 0.12 " in sentence and "leaves out “Contorl” (2 rows)" in sentence


def test_large_rates_are_written_out():
    panel = panels.log_weights(log=bt.Log(["A", "B"] * 2, [1000, 300, 1800, 500]))
    assert "2 rows | 1,400 | 1,400 ± 400" in panel._repr_mimebundle_()["text/plain"]


def test_a_broken_replay_shows_no_result():
    arms = ["A", "B"] * 2000
    for broken in sorted(arms), [*arms[:900], "C", *arms[901:]]:
        with pytest.raises(ValueError, match="The replay used only"):
            _ = panels.replay_games(log=bt.Log(broken, np.ones(4000))).figure


def test_rewards_in_euros():
    log = bt.Log(["A", "B"] * 2, [-10, 30, -20, 0])
    assert (
        "“B” would earn 15 " in panels.log_weights(log=log, policy=lesson16._POLICIES[2]).sentence
    )
    assert "rescale" in panels.replay_games(log=log).sentence
    with pytest.raises(ValueError, match=r"bt\.Log"):
        panels.replay_games(log={"variant": ["A"]})


def test_the_length_of_a_replay_by_replaying():
    rng = np.random.default_rng(0)
    waits = rng.geometric(rng.choice([0.8, 0.1, 0.1], 10**6))
    assert exercises.check("replay_length", round(12_000 / waits.mean(), -1))
    assert "even split" in exercises.check("replay_length", 4000).text


def test_clipping_by_a_loop():
    def by_loop(weights, rewards, cap):
        pairs = zip(weights, rewards, strict=True)
        return sum((cap if w > cap else w) * r for w, r in pairs) / len(rewards)

    assert exercises.check("clipped_estimate", by_loop)


def test_a_paradox_of_ones_own():
    rows = [("A", 1, 0.5), ("A", 0, Fraction(1, 10)), ("B", 1, 0.5), *[("B", 0, 0.9)] * 2]
    assert exercises.check("reversed_verdict", rows)  # 1/2 > 1/3, and 1/6 < 9/19
    assert exercises.check(
        "reversed_verdict", bt.Log(*zip(*rows[:1], ("A", 0, 0.1), *rows[2:], strict=True))
    )
    assert not exercises.check("reversed_verdict", [(arm, r, 0.5) for arm, r, _ in rows])
    assert "list of rows" in exercises.check("reversed_verdict", [1, 2]).text
    assert "both" in exercises.check("reversed_verdict", rows[:2]).text
