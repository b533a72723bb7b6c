"""What lessons 0 to 9 say: at ties, zeros and counts of 1, and where the text sends the reader."""

import json
import re
import threading
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import jupytext
import numpy as np
import pytest
from panel_parts import descendants
from scipy.stats import binom

import bandit_teach as bt
from bandit_teach import panels
from bandit_teach.adversaries import against_the_leader
from bandit_teach.lessons.common import drafts
from bandit_teach.panels.kit import runs

SOURCES = sorted((Path(__file__).parents[2] / "notebooks" / "src").glob("0*.md"))
ZEROS, HALVES = np.zeros((4, 2)), np.full((4, 2), 0.5)


def cells(lesson):
    return jupytext.read(SOURCES[lesson]).cells


def defined(lesson, name):
    """A function as the lesson prints it."""
    (cell,) = [cell for cell in cells(lesson) if f"def {name}(" in cell.source]
    names = {"np": np, "bt": bt}
    exec(cell.source.split("\n\n\n")[0], names)
    return names[name]


def button(panel, label):
    (found,) = [w for w in descendants(panel) if getattr(w, "description", "") == label]
    return found


def lines(panel, name):
    """Each line of this name, with the range of its y axis."""
    figure = panel.figure
    for line in figure.select_traces({"name": name}):
        axis = figure.layout[line.yaxis.replace("y", "yaxis")]
        ends = np.array(axis.range, float)
        yield np.array(line.y), 10**ends if axis.type == "log" else ends


@pytest.mark.parametrize(
    ("name", "setting", "words"),
    [
        ("hedge_steps", {"table": ZEROS}, "costs Hedge 0.00. Every expert has that same loss"),
        ("hedge_steps", {"table": [[1, 1, 0]] * 2}, "belongs to expert 1 and expert 2."),
        ("hedge_on_data", {"table": HALVES}, "that of expert 1 and expert 2."),
        ("exploration_rate", {"means": [0.5, 0.5], "T": 100}, "every ε costs 0"),
        ("greedy_trap", {"means": [1, 0]}, "in 0 of the 400 trials"),
        ("estimate_average", {"weights": [0.5, 0, 0.25, 0.25]}, "never drawn"),
        ("estimate_variance", {"weight": 1}, "is 0.6, with variance 0"),
        ("exp3_steps", {"table": ZEROS}, "loses 0. Every estimate is 0"),
        ("exp3_regret", {"table": np.full((50, 3), 0.1)}, "in 0 of 200 runs, and below zero in 0"),
        ("paint_losses", {"losses": [[0, 1, 0]] * 8}, "that of arm 1 and arm 3."),
        ("exp3_comeback", {"good": 0}, "no weight changes"),
        ("link_parabola", {"x": -0.05}, "1.05127 > 1.05125"),  # e^0.05, and 1 + 0.05 + 0.00125
        ("link_parabola", {"x": 0}, "1 = 1. Link 1 holds"),
        ("link_parabola", {"x": -0.001}, "At x = -0.001, e⁻ˣ is above the parabola"),
        ("link_parabola", {"x": 1e-7}, "below the parabola, by about |x|³/6 ≈ 1.7e-22. Link 1 h"),
        ("lemma_threshold", {"gap": 0.125}, "ln 10,000 / 0.125²⌉ = 11,790"),
        ("lemma_picture", {"worse": 0.601}, "0.75 and 0.751. Arm 2 is pulled"),
        ("estimate_outcomes", {"losses": [0, 0, 0.1234567, 0]}, "0.1234567 / 0.3 = 0.4115…"),
        ("regret_areas", {"means": [1, 0.87655]}, " × 0.12345 = "),
        ("play_optimist", {"moves": [0] * 149}, "You have 1 pull left"),
        ("ucb_steps", {"means": [1, 1], "t": 3}, "ties for highest"),
        ("ucb_steps", {"means": [1, 0], "t": 3}, "is highest"),
        ("regret_areas", {"means": [0.5, 0.5]}, "= 0."),
        ("lemma_cases", {"means": [1, 0], "alpha": 0}, "Of 1 pull of a worse arm"),
        ("lemma_cases", {"means": [0.5, 0.5]}, "no case is marked"),
        ("lemma_picture", {"worse": 0.6}, "0.75 and 0.75. Either arm can be pulled"),
        ("chernoff_bound", {"s": 1}, "of 1 sample is"),
        ("crossing", {"means": [0.5, 0.5], "T": 1000}, "both have pseudo-regret 0"),
        ("crossing", {"means": [0.5, 0.499], "T": 1000}, "within the random error"),
        ("thompson_steps", {"t": 1}, "which is untried"),
        ("kl_bonus", {"N": 1}, "from 1 pull has"),
    ],
)
def test_sentences_at_the_edges(name, setting, words):
    assert words in getattr(panels, name)(**setting).sentence


def test_a_weight_is_said_to_rise_only_when_it_does():
    def titles(good):
        return json.dumps(panels.exp3_comeback(good=good).figure.to_dict()["layout"])

    assert "rises" in titles(0.5) and "rises" not in titles(0)


def test_a_tie_for_the_best_arm_names_them_all():
    def totals(seed):
        return np.sum(panels.play_bandit(seed=seed, moves=[0] * 20).figure.data[0].z, axis=1)

    seed = next(seed for seed in range(99) if np.ptp(np.sort(totals(seed))[:2]) == 0)
    first, second = np.flatnonzero(totals(seed) == totals(seed).min()) + 1
    sentence = panels.play_bandit(seed=seed, moves=[0] * 20).sentence
    assert f"for arm {first} and arm {second}," in sentence


def test_no_round_is_spent_without_trust():
    panel = panels.play_learner()
    play = button(panel, "Play these weights")
    play.click()
    panel.set(trust1=0, trust2=0, trust3=0)
    assert play.disabled and "To play round 2, trust at least one" in panel.sentence
    play.click()  # a click that was already on its way
    panel.set(trust2=1)
    play.click()
    assert "In round 2 you paid 0.00 × " in panel.sentence


def test_starting_again_keeps_the_pulls_made_for_the_reader():
    panel = panels.play_optimist()
    opening = panel.sentence
    button(panel, "Pull arm 2 five times").click()
    assert "130 pulls left" in panel.sentence
    button(panel, "Start again").click()
    assert panel.sentence == opening
    button(panel, "New arms").click()
    assert "135 pulls left" in panel.sentence


def test_the_curve_of_rates_is_hedges_regret():
    (curve,) = panels.hedge_rate(T=50, K=3).figure.select_traces({"name": "against the leader"})
    losses = against_the_leader(50, 3).losses
    printed = defined(1, "hedge_regret")
    assert curve.y == pytest.approx([printed(losses, eta) for eta in curve.x])


def test_the_areas_fill_their_plot():
    figure = panels.regret_areas(T=10**4).figure
    widths = [bar.width for bar in figure.data if bar.xaxis == "x" and bar.y[0] > 0]
    assert len(widths) == 4 and sum(widths) == figure.layout.xaxis.range[1]


@pytest.mark.parametrize(
    ("name", "setting", "line"),
    [
        ("ucb_regret", {}, "bound"),
        ("crossing", {"means": [0.5, 0.49], "T": 2000}, "UCB"),
        ("crossing", {"means": [1, 0], "T": 2000}, "EXP3"),
        ("link_overhead", {"T": 2000, "eta": 1}, "running mean"),
    ],
)
def test_a_line_that_matters_is_in_sight(name, setting, line):
    drawn = list(lines(getattr(panels, name)(**setting), line))
    assert drawn
    for y, (bottom, top) in drawn:
        assert bottom <= y.min() and y.max() <= top
        assert y.max() > bottom + (top - bottom) / 200


@pytest.mark.parametrize("rates", [(0.6, 0.4), (0.4, 0.6)])
def test_the_greedy_cell_sticks_three_times_in_ten_in_either_order(rates):
    greedy_counts, rng = defined(2, "greedy_counts"), np.random.default_rng(0)
    stuck = [greedy_counts(rates, 60, rng)[np.argmin(rates)] > 45 for _ in range(500)]
    assert np.mean(stuck) == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize(
    ("opponent", "move", "hits"),
    [("UCB", "likelier", [30]), ("EXP3", "likelier", range(9, 25)), ("EXP3", "drawn", [30])],
)
def test_only_a_random_draw_escapes_an_adversary_who_watches(opponent, move, hits):
    for seed in range(5):
        sentence = panels.outguess(opponent=opponent, seed=seed, moves=[move] * 30).sentence
        assert int(re.search(r"took the loss in (\d+)", sentence)[1]) in hits


def test_a_move_names_the_arm_that_loses():
    losses = panels.outguess(moves=[0, 1, 1]).figure.data[1].z
    assert [row[2:] for row in map(list, losses)] == [[1, 0, 0], [0, 1, 1]]
    assert "A move" in panels.outguess(moves=[2]).sentence


def test_the_ambush_breaks_the_bound():
    adversary = bt.Adversary(defined(8, "ambush"), K=2)
    regret = bt.simulate(bt.EXP3(), adversary, T=500, runs=200, seed=1).regret
    assert regret.mean() - 3 * regret.std() / 200**0.5 > (2 * 500 * 2 * np.log(2)) ** 0.5


def test_data_correct_an_optimistic_prior_and_not_a_pessimistic_one():
    pessimistic, optimistic = (panels.wrong_prior(mean=m, strength=100, T=2000) for m in (0.1, 0.9))
    assert "round only" in pessimistic.sentence.split("uniform")[0]
    assert "round only" not in optimistic.sentence
    assert "from round 1 on," in panels.wrong_prior(means=[0.5, 0.5], T=100).sentence


def test_trying_every_arm_first_reverses_the_testbeds_lesson():
    assert panels.ten_armed_testbed().sentence.endswith("goes to ε = 0.1.")
    panel = panels.ten_armed_testbed(tries_all=True)
    cost = {line.name: line.y[-1] for line in panel.figure.data if line.yaxis == "y3"}
    assert cost["greedy"] < cost["ε = 0.1"]


def test_greedy_tosses_bias_the_share_of_heads_and_taking_turns_does_not():
    share_of_heads, rng = defined(6, "share_of_heads"), np.random.default_rng(1)
    in_turn, greedy = (np.mean([share_of_heads(g, rng) for _ in range(500)]) for g in (False, True))
    assert in_turn == pytest.approx(0.5, abs=0.015) and greedy < 0.42


def test_the_fast_learner_has_less_regret_than_ucb1_on_rare_wins():
    (cell,) = [cell for cell in cells(9) if "class VarianceUCB" in cell.source]
    names = {"np": np, "bt": bt}
    exec(cell.source.rpartition("\n\n\n")[0], names)
    means = [0.1, 0.05, 0.05]
    assert final_cost(names["VarianceUCB"](1), means, 2000) < 0.6 * final_cost(
        bt.UCB(1), means, 2000
    )


def each_step_takes(seconds, monkeypatch):
    monkeypatch.setattr(drafts, "time", SimpleNamespace(perf_counter=count(0, seconds).__next__))


@pytest.mark.parametrize(
    ("seconds", "pictures"), [(99, [[0, 3], [0, 1, 2, 3]]), (0, [[0, 1, 2, 3]])]
)
def test_a_rough_picture_comes_first_only_if_slow_and_repeats_no_work(
    monkeypatch, seconds, pictures
):
    each_step_takes(seconds, monkeypatch)
    simulated = []
    drawn = list(drafts.rough_first(simulated.append, range(4), lambda done: ([*done], "All.")))
    assert [figure for figure, _ in drawn] == pictures and sorted(simulated) == [0, 1, 2, 3]
    assert [words for _, words in drawn] == [drafts.DRAFT, "All."][-len(pictures) :]


@pytest.mark.parametrize(
    "name",
    [
        "exploration_rate",
        "ucb_worst_runs",
        "regret_by_gap",
        "both_worlds",
        "ten_armed_testbed",
        "league",
    ],
)
def test_a_rough_picture_can_be_drawn_and_leaves_no_trace(monkeypatch, name):
    shown, opened = [], getattr(panels, name)
    for seconds in (99, 0):
        each_step_takes(seconds, monkeypatch)
        panel = opened(T=opened.controls["T"].rungs[0])
        shown.append((panel.figure, panel.sentence))
    assert shown[0] == shown[1]


def final_cost(learner, means, T):
    return bt.simulate(learner, bt.Bernoulli(means), T, runs=30).pseudo_regret.mean()


def test_ucbs_curve_is_straight_on_a_log_axis_within_the_browsers_horizon():
    first, second = np.diff([final_cost(bt.UCB(), [0.9, 0.3, 0.1], 10**n) for n in (2, 3, 4)])
    assert second / first == pytest.approx(1.1, abs=0.25)  # for √T it would be 3.2


def test_the_pulls_approach_the_diamonds_within_the_browsers_horizon():
    def shares(T):
        data = panels.ucb_theorem(T=T).figure.data
        (diamonds,) = [trace.y for trace in data if trace.name == "2α ln T / Δ²"]
        return np.divide(data[0].y, diamonds)

    assert (shares(500) + 0.2 < shares(10**4)).all() and (shares(10**4) < 1).all()


@pytest.mark.parametrize("T", [8, 64, 1000])
def test_explore_then_commit_meets_its_bound_for_every_gap(T):
    m, gaps = round(T ** (2 / 3)), np.linspace(0.01, 1, 100)
    # Coins at ½ ± Δ/2: the better one's wins plus the worse one's failures are binomial.
    wrong = binom.cdf(m, 2 * m, 0.5 + gaps / 2) - binom.pmf(m, 2 * m, 0.5 + gaps / 2) / 2
    exact, bound = m * gaps + (T - 2 * m) * gaps * wrong, gaps * (m + T * np.exp(-m * gaps**2))
    assert (exact <= bound).all() and bound.max() <= m + T / np.sqrt(2 * np.e * m) < 1.5 * m


@pytest.mark.parametrize("can_compile", [True, False])
def test_in_parallel_keeps_the_order_and_needs_threads_only_with_numba(monkeypatch, can_compile):
    monkeypatch.setattr("bandit_teach._compiled.available", lambda: can_compile)
    squares, threads = zip(
        *runs.in_parallel(lambda n: (n * n, threading.get_ident()), range(5)), strict=True
    )
    assert squares == (0, 1, 4, 9, 16)
    assert (threading.get_ident() in threads) != can_compile
    with pytest.raises(ZeroDivisionError):
        runs.in_parallel(lambda n: 1 / n, [1, 0])
