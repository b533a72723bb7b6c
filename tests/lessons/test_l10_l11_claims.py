"""What lessons 10 and 11 tell the reader to look for, and their panels on the reader's own data."""

import re

import numpy as np
import pytest
from scipy import stats

import bandit_teach as bt
from bandit_teach import exercises, panels
from bandit_teach.lessons.l10_online_learning import panels as lesson10
from bandit_teach.lessons.l11_pure_exploration import panels as lesson11
from bandit_teach.online.streams import MESSAGES


def numbers(text):
    return [float(x.replace(",", "")) for x in re.findall(r"-?\d[\d,]*(?:\.\d+)?", text)]


def test_the_filter_game_counts_the_readers_mistakes():
    moves = ["spam" if label else "keep" for label in MESSAGES.values()]
    assert "you 0," in panels.play_filter(moves=moves).sentence
    assert "you 2," in panels.play_filter(moves=["keep", "spam", *moves[2:]]).sentence
    assert "must be one of" in panels.play_filter(moves=["delete"]).sentence


@pytest.mark.parametrize("seed", range(3))
def test_the_online_learner_wins_only_under_drift(seed):
    for drift in ("sudden", "gradual", "none"):
        _, once, online, *_ = numbers(panels.drifting_stream(drift=drift, seed=seed).sentence)
        assert once <= online + 1 if drift == "none" else once > 2 * online


def test_the_drawn_chance_of_error_is_the_share_of_wrong_labels():
    streams = [lesson10._drift("gradual", seed) for seed in range(10)]
    wrong = [(np.vecdot(w, x) > 0) != y for _, x, y, w in streams]
    drawn = [lesson10._chance_of_error(w, truth) for truth, _, _, w in streams]
    assert np.mean(wrong) == pytest.approx(np.mean(drawn), abs=0.02)


@pytest.mark.parametrize(("loss1", "loss2", "eta"), [(1, 2, 1), (2.5, 0.3, 0.5), (0, 3, 20)])
def test_the_leader_with_entropy_is_hedge(loss1, loss2, eta):
    _, searched, _, formula = numbers(
        panels.entropy_leader(loss1=loss1, loss2=loss2, eta=eta).sentence
    )
    assert searched == formula == round(1 / (1 + np.exp(eta * (loss1 - loss2))), 3)


def test_the_readers_table_goes_into_the_leaders_panel():
    panel = panels.leader_on_data(data=([1, 1, 1], [0, 3, 6], "squared"))
    # The leader predicts 0, 0, 1.5 and, with λ = 1, 0, 0, 1. The best constant is 3.
    assert numbers(panel.sentence)[:5] == pytest.approx([3, 18, 11.25, 1, 16], abs=0.06)
    for bad, message in [(5, "features, labels, loss"), ([[1] * 2000] * 2 + ["linear"], "1,500")]:
        with pytest.raises(ValueError, match=message):
            panel.set(data=bad)


def test_the_budget_game_scores_the_arm_named():
    pulls = [f"pull {k}" for k in (1, 2, 3, 4)] * 5
    ends = [panels.spend_budget(moves=[*pulls, f"name {k}"]).sentence for k in (1, 2, 3, 4)]
    assert sorted(numbers(end)[-2] for end in ends if "lower" in end) == [0.1, 0.2, 0.4]
    assert {numbers(end)[-1] for end in ends} == {17.5}
    assert sum("which is right" in end for end in ends) == 1
    assert "Move 21 must" in panels.spend_budget(moves=[*pulls, "pull 1"]).sentence


@pytest.mark.parametrize("seed", range(2))
def test_the_best_earner_is_the_worst_namer(seed):
    regrets, errors = lesson11._scores(bt.Bernoulli([0.7, 0.4, 0.4]), 200, 5000, seed, 8)
    assert regrets.argmin() == errors.argmax()
    assert regrets[:3].min() > regrets[3:].max()  # the three specialists earn least


def test_methods_that_tie_are_all_named():
    sentence = panels.error_by_budget(T=500, K=2, gap=0.4).sentence
    fewest = sentence.split("Fewest")[1]
    assert all(name in fewest for name in ["a tie", *lesson11.PHASED, "at 0.00%"])
    assert "All 8 methods tie" in panels.regret_against_error(T=50, means=[1, 0]).sentence
    assert "arms are equal" in panels.regret_against_error(T=50, means=[0.5, 0.5]).sentence


def test_sentences_at_gaps_of_zero_and_counts_of_one():
    assert "shared by arm 1 and arm 3" in panels.study_size(means=[1, 0.2, 1]).sentence
    assert "by 1 percentage point." in panels.study_size(means=[0.01, 0]).sentence
    means = np.linspace(0.1, 0.9, 10)
    assert "to 1 pull each" in panels.elimination_steps(T=50, means=means).sentence
    sentence = panels.leader_on_data(data=([1], [2], "squared")).sentence
    assert "Over 1 row " in sentence and "30 and 100 tie" in sentence


@pytest.mark.parametrize("seed", range(2))
def test_peeking_breaks_the_promise_that_elimination_keeps(seed):
    *_, high = numbers(panels.when_to_stop(gap=0.1, seed=seed).sentence)
    *_, low, _ = numbers(panels.when_to_stop(gap=0.1, seed=seed, peek=True).sentence)
    assert high < 5 < low


def test_study_sizes_match_the_normal_approximation_and_follow_the_menu():
    panel = panels.study_size(means=bt.Bernoulli.from_counts([60, 50], [100, 100], ["new", "old"]))
    assert "new, leads old by 10 " in panel.sentence
    assert panel._controls["study"].widget.value == "your own"
    panel.set(study="aspirin")
    means = bt.data.aspirin().means
    needed = 2 * stats.norm.ppf(0.95) ** 2 * (means * (1 - means)).sum() / np.ptp(means) ** 2
    assert numbers(panel._view.picture["rows"][1][1]) == pytest.approx([needed], rel=0.2)
    panel.set(means=[0.5, 0.5])
    assert "undecided" in panel._view.picture["rows"][-1][1]


@pytest.mark.parametrize(
    ("name", "answer", "advice"),
    [
        ("beat_hindsight", [1, -1] * 50, "too often"),
        ("beat_hindsight", [1] * 100, "must be made to pay more"),
        ("beat_hindsight", [5] * 50 + [-5] * 50, "5 does not"),
        ("hardest_means", [0.9, 0.1], "too easy"),
        ("hardest_means", [0.9, 0.82], "too little variance"),
        ("hardest_means", [0.5, 0.501], "too small to cost"),
        ("hardest_means", [0.5, 0.5], "equal arms"),
    ],
)
def test_a_failed_construction_is_told_why(name, answer, advice):
    reply = exercises.check(name, answer)
    assert not reply and advice in reply.text


def test_the_hardest_means_error_rate_is_round_robins():
    exact = numbers(exercises.check("hardest_means", [0.45, 0.55]).text)[1] / 100
    named = bt.identify(bt.RoundRobin(), bt.Bernoulli([0.45, 0.55]), 100, runs=40_000)
    assert np.mean(named == 0) == pytest.approx(exact, abs=0.008)
