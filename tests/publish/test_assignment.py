"""The problems of the shipped assignment, without nbgrader or a kernel."""

import re

import nbformat
import numpy as np
import pytest
from model_student import answers, cells

from bandit_teach import exercises
from bandit_teach._publish.homework import EXAMPLE

SOURCE = nbformat.read(EXAMPLE, 4)
CELLS = cells(SOURCE)
PERSONAL = {"mean_and_variance": 2, "eta_and_bound": 3, "bound_in_points": 6, "two_rewards": 7}
TESTS = {"ix_weights": 1, "proof": 4, "ucb_pulls": 5} | PERSONAL


@pytest.fixture
def marked(monkeypatch):
    """Run one answer and its test cell, and return the exercise and the answer that meet there."""
    met = []
    monkeypatch.setattr(exercises.Exercise, "mark", lambda *pair: met.append(pair))

    def run(test, student, answer=None):
        names = {"student": student, "marked_id": student}
        answer = answer or CELLS[f"answer_{TESTS[test]}"].source
        for code in [CELLS[name].source for name in ("setup", "claim_4", "numbers_7")]:
            exec(code, names)
        exec(re.sub(r"(?m)^\w.*\.check\(.*$", "", answer), names)
        exec(CELLS[test].source, names)
        return met.pop()

    return run


@pytest.mark.parametrize("student", ["ada", "s1234567", "Zoë O'Neill"])
def test_answers_reached_another_way_are_right(marked, student):
    theirs = answers(SOURCE, student)
    for test in TESTS if student == "ada" else PERSONAL:
        exercise, answer = marked(test, student, theirs[f"answer_{TESTS[test]}"])
        assert exercise.check(answer), test


@pytest.mark.parametrize("test", PERSONAL)
def test_each_student_can_be_right_but_not_with_a_neighbours_answer(marked, test):
    size = 12 if test == "two_rewards" else 100
    pairs = [marked(test, f"s{number}") for number in range(size)]
    assert all(exercise.check(answer) for exercise, answer in pairs)
    copied = [bool(pairs[i][0].check(pairs[i - 1][1])) for i in range(size)]
    assert np.mean(copied) <= 0.02


@pytest.mark.parametrize("test", [test for test in TESTS if test not in ("proof", "two_rewards")])
def test_each_mistake_is_refused_and_named(marked, test):
    for number in range(50 if test in PERSONAL else 1):
        exercise, _ = marked(test, f"s{number}")
        for message, mistake in exercise.mistakes.items():
            reply = exercise.check(mistake)
            assert reply.passed is False and reply.text.startswith(message), number


def test_the_examples_are_true(marked):
    assert marked("ix_weights", "ada")[1](2, [0], [1.0], 0.5, 0.1) == pytest.approx(
        [0.303, 0.697], abs=5e-4
    )
    stacks = np.tile([0.9, 0.2], (20, 1))
    assert f"should be {marked('ucb_pulls', 'ada')[1](stacks, 20, 1).tolist()}" in (
        CELLS["answer_5"].source
    )


@pytest.mark.parametrize("reason", ["algebra", "estimate", "bounded", "share"])
def test_a_leap_is_no_proof(marked, reason):
    exercise, _ = marked("proof", "ada")
    assert not exercise.check(f"E(sum_k(w * (l - lhat))) <= gamma * K  # {reason}")


@pytest.mark.parametrize("chain", ["1e20 = 1e20  # algebra", "1e20\n= 1e20  # algebra"])
def test_a_chain_about_something_else_earns_nothing(marked, chain):
    exercise, _ = marked("proof", "ada")
    assert not exercise.check(chain)


def test_the_lessons_do_not_know_these_problems():
    assert not {*TESTS} & {*exercises.names()}
