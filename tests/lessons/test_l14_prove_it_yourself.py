"""Lesson 14: the lines to order, the counterexamples that they quote, and the debuggers."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest

import bandit_teach as bt
from bandit_teach import exercises, panels
from bandit_teach.exercises import Line, Order
from bandit_teach.lessons.common.ucb_proof import ever_too_low, threshold
from bandit_teach.lessons.l14_prove_it_yourself import debugging
from bandit_teach.lessons.l14_prove_it_yourself.exercises import EXERCISES
from bandit_teach.lessons.l14_prove_it_yourself.panels import ESTIMATES, WEIGHTS

SOURCE = Path(__file__).parents[2] / "notebooks" / "src" / "14_prove_it_yourself.md"
ORDERS = [name for name, exercise in EXERCISES.items() if isinstance(exercise, Order)]


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("order_parabola", "edfagc"),
        ("order_exp3", "I, G, F, C, H, B, E"),
        ("order_chernoff", ["D", "H", "E", "A", "F", "G", "B"]),
        ("order_counting", "J D A G F B H E"),
        ("order_split", "F → E → A → G → D → B"),
        ("find_the_flaw", 6),
    ],
)
def test_another_right_answer_passes(name, answer):
    assert exercises.check(name, answer)


def test_exactly_the_orders_that_respect_the_argument_pass():
    # F opens and B closes; D may stand anywhere among E, A and G, which keep their order.
    orders = map("".join, itertools.permutations("ABDEFG"))
    passing = {order for order in orders if exercises.check("order_split", order)}
    assert passing == {"FDEAGB", "FEDAGB", "FEADGB", "FEAGDB"}


@pytest.mark.parametrize("name", ORDERS)
def test_a_false_line_a_missing_one_and_a_repeated_one_are_each_refused(name):
    exercise = EXERCISES[name]
    letters = exercise.solution.split()
    for letter, line in exercise.lines.items():
        if line.flaw:
            reply = exercises.check(name, [*letters, letter])
            assert line.flaw in reply.text
        else:
            reply = exercises.check(name, [other for other in letters if other != letter])
            assert re.search("too soon|not been reached", reply.text)
        assert reply.passed is False
    assert "already" in exercises.check(name, letters[:1] + letters).text


def test_the_first_line_that_comes_too_soon_is_named():
    assert exercises.check("order_exp3", "C H B F").text.startswith("Look again at line H.")


def test_an_order_whose_solution_fails_is_refused():
    with pytest.raises(ValueError, match="does not pass"):
        Order(lines={"A": Line("So.", needs="B"), "B": Line("Since.")}, solution="A B")


def test_the_lesson_opens_with_nothing_passed_and_nothing_wrong():
    cells = re.findall(
        r'check\(\s*"(\w+)",\s*(?:"""(.*?)"""|\.\.\.)', SOURCE.read_text("utf-8"), re.S
    )
    assert [name for name, _ in cells] == list(EXERCISES)
    for name, start in cells:
        assert exercises.check(name, start or ...).passed is None, name


def test_chernoffs_bound_fails_at_a_chosen_count_by_the_factor_quoted():
    assert ever_too_low(1000, 2.5) / 1000**-2.5 == pytest.approx(4, abs=0.5)


def exp3(eta, T, K, estimate="EXP3's own"):
    return debugging.Variant(ESTIMATES[estimate], WEIGHTS["EXP3's own"], eta, T, K)


def test_the_debugger_gives_exp3s_exact_regret_and_overhead():
    table = np.array([[0.6, 0.7, 0.8, 0.9]] * 5)
    exact = debugging.links(exp3(1.0, 5, 4), table)
    assert exact.paid - 3 == pytest.approx(0.718590, abs=1e-6)
    assert exact.overhead == pytest.approx(2.3)
    assert exact.totals == pytest.approx(table.sum(axis=0)) and not exact.failures.any()


def test_the_debugger_on_one_round_by_hand():
    # Arm 1 gives the estimates (1 − 1/½, 1) = (−1, 1), and arm 2 gives (1, 1).
    exact = debugging.links(exp3(1.0, 1, 2, "from rewards"), np.array([[0.0, 1.0]]))
    assert exact.failures[0] == 0.5 and exact.least_total == 0 and exact.overhead == 1


def test_simulated_regret_agrees_with_the_exact_one():
    table, variant = np.array([[0.4, 0.8]] * 6), exp3(1.0, 6, 2, "clipped")
    finals = debugging.regrets(variant, np.repeat([table], 20_000, axis=0))[:, -1]
    exact = debugging.links(variant, table).paid - 2.4
    assert finals.mean() == pytest.approx(exact, abs=4 * finals.std() / 20_000**0.5)


@pytest.mark.parametrize(
    ("change", "broken", "regret_is_bounded"),
    [
        ({}, [], True),
        ({"estimate": "no division"}, ["the bridge", "link 5"], False),
        ({"estimate": "from rewards"}, ["link 1", "link 2"], False),
        ({"estimate": "clipped"}, ["the bridge", "link 5"], False),
        ({"weights": "the leader only"}, ["link 3", "link 5"], False),
        ({"weights": "too gentle"}, ["link 3"], False),
        ({"estimate": "2 * drawn * l / w"}, ["link 5", "link 6"], True),
        ({"estimate": "drawn * l / (w + eta / 2)"}, ["the bridge", "link 5"], True),
    ],
)
def test_each_variant_breaks_what_the_lesson_says(change, broken, regret_is_bounded):
    panel = panels.exp3_debugger(**change)
    rows = panel._repr_mimebundle_()["text/plain"].splitlines()
    assert [row.split(" | ")[0] for row in rows if row.endswith("✗")] == broken
    regrets = [
        float(mean) for mean in re.findall(r"(-?[\d.]+) ±", panel.sentence.replace("−", "-"))
    ]
    assert (max(regrets) < bt.bounds.exp3(2000, 2)) == regret_is_bounded


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"estimate": "drawn * loss / w"}, "no symbol loss"),
        ({"estimate": "l / drawn"}, "not always a finite number"),
        ({"weights": "-Lhat"}, "not all of them 0"),
    ],
)
def test_a_bad_formula_is_explained(change, words):
    assert words in panels.exp3_debugger(**change).sentence


def test_a_variant_that_uses_the_round_on_three_arms():
    table = np.array([[1, 0, 0.5], [0.2, 1, 0], [1, 0.3, 0], [0, 1, 0.6]])
    paid = dot = 0
    for draws in itertools.product(range(3), repeat=4):
        chance, totals, run_dot = 1, np.zeros(3), 0
        for t, arm in enumerate(draws, 1):
            w = np.exp(-totals * t) / np.exp(-totals * t).sum()
            chance *= w[arm]
            totals[arm] += table[t - 1, arm] / t
            run_dot += w[arm] * table[t - 1, arm] / t
        paid += chance * table[range(4), draws].sum()
        dot += chance * run_dot
    variant = debugging.Variant("drawn * l / t", "exp(-Lhat * t)", 1, 4, 3)
    assert debugging.links(variant, table)[:2] == pytest.approx([paid, dot])
    played = debugging.regrets(variant, np.broadcast_to(table, (200_000, 4, 3)))[:, -1] + 1.1
    assert played.mean() == pytest.approx(paid, abs=4 * played.std() / 200_000**0.5)


def test_one_negative_weight_or_half_width_is_refused():
    variant = debugging.Variant("l", "Lhat", 1, 4, 2)
    for totals in [[2.0, -1.0]], [[1.0, 1.0], [0.0, 0.0]]:
        with pytest.raises(ValueError, match="at least 0, and not all"):
            variant.weights(np.array(totals), 1)
    with pytest.raises(ValueError, match="reaches -2"):
        debugging.half_widths("3 - N", 5)


def test_the_ucb_debugger_at_its_extremes():
    # With no width an accident is certain in every round but the first.
    assert debugging.allowed_pulls(np.zeros((4, 4)), 1.0)[1].tolist() == [0, 1, 2, 3]
    # So large a gap drowns the noise: arm 2 is pulled if 5/N₂ − 1 > 5/N₁.
    pulls = debugging.worse_pulls(debugging.half_widths("5e6 / N", 9), 1e6, 1)
    assert pulls[0].tolist() == [0, 1, 1, 2, 2, 2, 3, 3, 3]


def test_the_ucb_debugger_agrees_with_the_theorem_and_with_ucb():
    widths = debugging.half_widths("sqrt(2 * 4 * log(t) / N)", 400)
    granted, accidents = debugging.allowed_pulls(widths, 1.0)
    assert granted[-1] == threshold(400, 1.0, 4)
    assert accidents[-1] == pytest.approx(sum(2 * (t - 1) * t**-4.0 for t in range(2, 401)))
    ours = debugging.worse_pulls(widths, 1.0, 500)[:, -1]
    theirs = bt.simulate(bt.UCB(4), bt.Gaussian([1, 0]), T=400, runs=500, seed=0).pulls[:, 1]
    assert ours.mean() == pytest.approx(theirs.mean(), abs=4 * ours.std() * (2 / 500) ** 0.5)


@pytest.mark.parametrize(
    ("half_width", "verdicts"),
    [
        ("sqrt(2 * 2.1 * log(t) / N)", "✓✓"),
        ("sqrt(2 * 2 * log(t) / N)", "✓✗"),
        ("sqrt(4 * log(T) / N)", "✓✓"),
        ("no ln t", "✓✗"),
        ("t for ln t", "✗✓"),
    ],
)
def test_each_half_width_breaks_what_the_lesson_says(half_width, verdicts):
    text = panels.ucb_debugger(half_width=half_width)._repr_mimebundle_()["text/plain"]
    assert "".join(re.findall("[✓✗]", text)) == verdicts
