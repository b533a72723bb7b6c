"""What the checker says to answers that it has no special message for."""

import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bandit_teach import exercises
from bandit_teach._support.typed import read_number
from bandit_teach.exercises import Construction, Function, Number, functions


def test_the_smallest_failing_input_is_shown():
    def only_for_two_arms(losses, arms):
        return (
            losses[np.arange(len(arms)), arms].sum() - losses.sum(axis=0)[:2].min() + len(arms) // 2
        )

    text = exercises.check("bandit_regret", only_for_two_arms).text
    assert text.startswith("bandit_regret(losses=[[0, 1], [0.8, 0]], arms=[0, 1]) should give")
    assert text.split()[-5:] == ["-0.8", "but", "yours", "gives", "0.2"]


def test_an_exception_is_shown_at_the_readers_line():
    def broken(losses, eta):
        totals = losses.sum(axis=0)
        return np.average(totals, weights=[1, 2, 3])

    text = exercises.check("weights_from_table", broken).text
    assert "in broken:\n    return np.average(totals, weights=[1, 2, 3])" in text
    assert f"line {broken.__code__.co_firstlineno + 2}" in text


def test_a_wrong_signature_is_explained():
    assert "positional argument" in exercises.check("mix_loss", lambda weights: 0).text


def test_changing_an_input_is_a_mistake_even_with_the_right_result():
    def in_place(weights, arm, loss, eta):
        weights[arm] *= np.exp(-eta * loss / weights[arm])
        return weights / weights.sum()

    for _ in range(2):  # and it does not spoil the next attempt
        assert "in place" in exercises.check("exp3_update", in_place).text


def test_another_arrangement_passes():
    def with_logarithms(weights, arm, loss, eta):
        logs = [np.log(w) - (k == arm) * eta * loss / w for k, w in enumerate(weights)]
        return [np.exp(x - np.logaddexp.reduce(logs)) for x in logs]

    assert exercises.check("exp3_update", with_logarithms)


def test_an_unattempted_exercise_is_neither_right_nor_wrong():
    assert exercises.check("mix_loss", lambda *case: ...).passed is None
    assert exercises.check("exp3_tuning", ...).passed is None
    assert "return" in exercises.check("mix_loss", lambda *case: None).text


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("estimate_variance", 12.2, "Correct"),
        ("estimate_variance", 12, "Correct"),
        ("estimate_variance", 10, "10 is not right. Ask for a hint"),
        ("waiting_round", 100, "100 is not right. Ask for a hint"),
        ("worst_gap", 0.1, "0.1 is not right. Ask for a hint"),
        ("rounds_needed", 30_000, "is not right. Ask for a hint"),
        ("estimate_variance", 12.1, "not right. It is near"),
        ("estimate_variance", 12.17, "not right. It is near"),
        ("estimate_variance", 7, "not right. Ask for a hint"),
        ("estimate_variance", [1, 2], "one number"),
        ("estimate_variance", "x", "one number"),
        ("estimate_variance", 12.16 + 1j, "one number"),
        ("estimate_variance", np.inf, "not right"),
        ("greedy_lock_in", "3/20", "Correct"),
        ("greedy_lock_in", " 15 % ", "Correct"),
        ("greedy_lock_in", Fraction(3, 20), "Correct"),
        ("greedy_lock_in", "35%", "the better one cures"),
        ("error_and_simple_regret", [Fraction(1, 5), "4%"], "Correct"),
        ("error_and_simple_regret", [0.2, 0.5], "In your list, 0.5 is not right"),
        ("rounds_needed", 35_000, "Correct"),
        ("rounds_needed", "34,539", "Correct"),
        ("rounds_needed", 6.91 / 0.0002, "Correct"),
        ("rounds_needed", 34_000, "not right"),
        ("rounds_needed", 69_000, "lost the 2"),
        ("exp3_tuning", 0.010, "Correct"),
        ("exp3_tuning", 0.0101, "not right"),
        ("waiting_round", 135, "Correct"),
        ("waiting_round", 133, "not right"),
        ("regret_by_hand", 12.6, "not right. Ask for a hint"),
        ("regret_by_hand", 10, "not right. Ask for a hint"),
        ("expected_overhead", 2.29, "not right"),
        ("expected_overhead", 2.301, "not right"),
    ],
)
def test_a_number_is_judged_by_the_figures_given(name, answer, words):
    reply = exercises.check(name, answer)
    assert words in reply.text
    assert reply.passed is (words == "Correct")


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-9, 1e9), st.sampled_from([1, -1]), st.integers(2, 15))
def test_every_true_rounding_passes_and_two_off_in_the_third_figure_does_not(size, sign, figures):
    exact = sign * size
    assert Number(solution=exact).check(f"{exact:.{figures}g}")
    digits, exponent = f"{exact:.2e}".split("e")
    off = float(digits) + 0.02 * sign
    if not f"{off:.2f}".endswith("0"):  # which would be an answer of two figures
        assert not Number(solution=exact).check(f"{off:.2f}e{exponent}")


@settings(derandomize=True, deadline=None)
@given(st.floats(1e-6, 1e6))
def test_more_figures_are_asked_for_only_within_five_per_cent(exact):
    guess = float(f"{exact:.1g}")
    if "significant figures" in Number(solution=exact).check(guess).text:
        assert abs(guess / exact - 1) < 0.050001
    assert "at least 2 significant figures" in Number(solution=1.02 * 7).check(7).text


def test_a_count_may_not_be_rounded():
    assert Number(solution=1234).check(1234.0)
    assert not Number(solution=1234).check(1230)
    assert Number(solution=1234.0).check(1230)
    assert not Number(solution=1234.0, figures=4).check(1230)


@pytest.mark.parametrize("text", ["0,25", "1,00", "0,250", "1/0", "nan", "1/2/3", "", "1e999"])
def test_text_that_is_not_plainly_a_number_is_refused(text):
    with pytest.raises(ValueError, match="not a number"):
        read_number(text)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("useless_bound", [0.2, 0.215]),
        ("useless_bound", [Fraction(1, 2), Fraction(103, 200)]),
        ("quiet_weights", ["1/10", "20%", Fraction(7, 10)]),
        ("quiet_weights", np.array([Fraction(n, 10) for n in (1, 2, 7)])),
        ("usually_over", [0.29, 0.31, 0.4]),
        ("stick_ucb", [0.7, 0.6]),
        ("trap_greedy", [[1, "9/10"]] * 2 + [[0, Fraction(9, 10)]] * 98),
        ("hardest_means", [0.45, 0.55]),  # where the last hint leads
        ("hardest_means", [0.5, 0.6]),
    ],
)
def test_a_construction_may_use_fractions_and_meet_its_goal_exactly(name, answer):
    assert exercises.check(name, answer)


def test_a_near_miss_does_not_read_as_the_goal():
    assert "probability 0.599;" in exercises.check("usually_over", [0.3, 0.299, 0.401]).text


def endless(x):
    while x > 1:
        x = np.abs(x)
    return x


def endless_on_one_line(x):
    while x > 1: pass  # noqa: E701  # fmt: skip
    return x


def endless_and_empty(x):
    if x > 1:
        while True: pass  # noqa: E701  # fmt: skip
    return x


def endless_in_a_helper(x):
    return endless_and_empty(x)


def endless_and_catching(x):
    while x > 1:
        try:  # noqa: SIM105
            np.average([x] * 100)
        except:  # noqa: E722
            pass
    return x


def branching(x):
    return sum(branching(x - 0.001) + branching(x - 0.002) for _ in range(x > 1.9)) + x


@pytest.mark.parametrize(
    "function", [endless, endless_on_one_line, endless_and_empty, endless_and_catching, branching]
)
def test_a_function_that_never_returns_is_stopped_and_the_input_named(function):
    debugger = sys.gettrace()
    exercise = Function(solution=lambda x: x, cases=[(1,), (2,)], seconds=0.3)
    text = exercise.check(function).text
    assert text.startswith("f(x=2) was stopped after 0.3 seconds")
    assert function.__name__ in text or "genexpr" in text
    assert sys.gettrace() is debugger
    assert replace(exercise, seconds=5).check(lambda x: x)


def test_the_time_limit_works_on_a_thread():
    exercise = Function(solution=lambda x: x, cases=[(2,)], seconds=0.05)
    with ThreadPoolExecutor() as pool:
        assert "was stopped" in pool.submit(exercise.check, endless_in_a_helper).result().text


def test_time_in_which_the_function_does_not_compute_is_not_counted():
    def kept_waiting(x):
        for _ in range(10):
            time.sleep(0.04)
        return x

    assert Function(solution=lambda x: x, cases=[(1,)], seconds=0.2).check(kept_waiting)


def test_a_browsers_clock_forgives_a_long_pause_and_still_stops_a_loop(monkeypatch):
    asleep = [0]
    monkeypatch.setattr(functions, "_clock", lambda: time.monotonic() + asleep[0])

    def suspended(x):
        asleep[0] += 3600
        time.sleep(0.02)
        return x

    exercise = Function(solution=lambda x: x, cases=[(2,)])
    assert exercise.check(suspended)
    assert "was stopped" in replace(exercise, seconds=0.05).check(endless_and_empty).text


def test_a_hint_and_a_solution_have_their_labels_and_a_verdict_has_none():
    def label(reply):
        return re.findall(r"^<div [^>]*><b [^>]*>(\w+)</b>", reply._repr_html_())

    for name in ("mix_loss", "waiting_round", "stick_ucb", "prove_overhead"):
        assert label(exercises.hint(name)) == ["Hint"]
        assert label(exercises.solution(name)) == ["Solution"]
        assert label(exercises.check(name, 1)) == []


@pytest.mark.parametrize("name", ["stick_ucb", "useless_bound", "wasteful_epsilon"])
@pytest.mark.parametrize("answer", [0.7, [0.7], [0.1] * 6])
def test_an_exercise_that_wants_means_says_that_it_wants_a_list(name, answer):
    assert exercises.check(name, answer).text.startswith("Give a list of 2")


def test_a_constructed_function_is_stopped_too():
    exercise = Construction(test=lambda f: (f(2) == 2, ""), solution=lambda: abs, seconds=0.05)
    assert exercise.check(endless).text.startswith("endless(2) was stopped")


def test_ones_own_function_may_return_more_than_numbers():
    def best(means):
        return max(means, key=means.get), sorted(means.values())

    exercise = Function(solution=best, cases=[({"a": 0.2, "b": 0.3},)])
    assert exercise.check(lambda means: ["b", np.array([0.2, 0.1 + 0.2])])
    assert not exercise.check(lambda means: ["a", [0.2, 0.3]])
    assert "in place" in exercise.check(lambda means: means.popitem()).text


def test_a_badly_set_exercise_says_how_to_set_it():
    with pytest.raises(ValueError, match=r"\[\(1,\), \(3,\)\]"):
        Function(solution=abs, cases=[1, 3])
    with pytest.raises(ValueError, match="message: wrong answer"):
        Number(solution=1, mistakes={2: "Too many."})


def test_a_reply_tells_a_page_what_was_passed():
    html = exercises.check("regret_by_hand", 13)._repr_html_()
    assert 'data-exercise="regret_by_hand" data-passed="true"' in html


def test_a_notebook_shows_every_reply_of_a_cell_once_and_help_above_a_proof():
    from nbclient import execute
    from nbformat import v4

    hint, check, first = "e.hint()", "e.check(2)", "Hint 1 of 2. A\nThe method .hint(2) gives"
    proof = "p = Order(lines={'A': Line('True.')}, solution='A', hints=['Begin.'])"
    cells = {
        "from bandit_teach.exercises import Number\ne = Number(solution=2, hints=['A', 'B'])": [],
        f"{hint}\n{check}": [first, "✓ Correct."],
        f"{check}\n{hint}": ["✓ Correct.", first],
        "e.hint(2)": ["Hint 1 of 2. A\nHint 2 of 2. B"],
        f"from bandit_teach.exercises import Line, Order\n{proof}": [],
        "p.check('B')\np.hint()": ["Hint 1 of 1. Begin.", "✗ Give letters from A"],
        "p.check('B')\np.hint()\np.worked()\nx = 1": ["Hint 1", '"A" is one', "✗ Give letters"],
        f"{check}\nx = 1": ["✓ Correct."],
        f"print({check})": ["✓ Correct."],
        f"assert {check}": [],
    }
    notebook = execute(v4.new_notebook(cells=[v4.new_code_cell(code) for code in cells]))
    for cell, wanted in zip(notebook.cells, cells.values(), strict=True):
        shown = [output.get("text") or output.data["text/plain"] for output in cell.outputs]
        assert [text[: len(start)] for text, start in zip(shown, wanted, strict=True)] == wanted


def test_asking_again_gives_the_same_hint_with_the_later_ones_folded():
    exercise = Number(solution=2, hints=["Apple", "Pear", "Plum"])
    reply = exercise.hint()
    assert reply == exercise.hint() and "Pear" not in reply.text
    folds = [re.findall("Apple|Pear|Plum|worked", x) for x in reply.html.split("<details>")]
    assert folds == [["Apple"], ["Pear"], ["Plum", "worked"]]
    assert "<details>" not in exercise.hint(3).html
    assert "worked" in Number(solution=2).hint().text
    with pytest.raises(ValueError, match="number must be a whole number of at least 1"):
        exercise.hint(0)


def test_a_formula_in_any_hint_comes_with_mathml():
    assert "<mfrac>" in Number(solution=0.5, hints=[r"It is $\frac{1}{2}$."]).hint()._repr_html_()


def test_the_readers_text_stays_text():
    assert "<b>" not in exercises.check("estimate_variance", "<b>")._repr_html_()


def test_an_unknown_exercise_suggests_near_ones():
    with pytest.raises(ValueError, match=r"'mixloss'.* are mix_loss, \w+, \w+\.$"):
        exercises.hint("mixloss")
