"""What holds for every exercise of every lesson."""

import inspect
import re
from pathlib import Path

import numpy as np
import pytest

from bandit_teach import exercises
from bandit_teach.exercises import Construction, Function, Number

ALL = {name: exercises._find(name) for name in exercises.names()}
SOURCES = sorted((Path(__file__).parents[2] / "notebooks" / "src").glob("[0-9]*.md"))
CHECK = r'exercises\.check\(\s*"(\w+)"'
TEXTS = [source.read_text(encoding="utf-8") for source in SOURCES]
MISTAKES = [(name, message) for name in ALL for message in getattr(ALL[name], "mistakes", ())]


def right_answer(exercise):
    is_built = isinstance(exercise, Construction) and callable(exercise.solution)
    return exercise.solution() if is_built else exercise.solution


def source_of(name):
    (text,) = [text for text in TEXTS if name in re.findall(CHECK, text)]
    return text


def namespace_of(name):
    """What the lesson imports, which is no more than a reader has when they paste a solution."""
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", source_of(name), re.S | re.M))
    namespace = {}
    exec("\n".join(re.findall(r"^(?:from \S+ )?import [^(\n]*$", code, re.M)), namespace)
    return namespace


@pytest.mark.parametrize("name", ALL)
def test_the_solution_passes(name):
    assert exercises.check(name, right_answer(ALL[name])).passed is True


@pytest.mark.parametrize(
    "name", [name for name in ALL if isinstance(ALL[name], Function | Number | Construction)]
)
def test_the_printed_solution_passes_when_pasted_into_its_lesson(name):
    exercise, text, namespace = ALL[name], exercises.solution(name).text, namespace_of(name)
    if callable(exercise.solution):
        exec(text, namespace)
        pasted = re.search(r"# Give (\S+) as your answer", text)
        answer = eval(pasted[1] if pasted else exercise.solution.__name__, namespace)
    else:
        answer = eval(text.splitlines()[0], namespace)
    assert exercises.check(name, answer)


@pytest.mark.parametrize("name", ALL)
def test_another_form_of_the_solution_passes(name):
    exercise = ALL[name]
    answer = right_answer(exercise)
    if isinstance(exercise, Function):
        assert exercises.check(name, lambda *case: np.asarray(answer(*case)).tolist())
    elif isinstance(exercise, Number) and np.asarray(answer).dtype == float:
        for figures in range(exercise.figures, 7):
            assert exercises.check(name, [f"{x:.{figures}g}" for x in np.ravel(answer)])
    else:
        assert exercises.check(name, answer.tolist() if hasattr(answer, "tolist") else answer)


@pytest.mark.parametrize(("name", "message"), MISTAKES)
def test_each_mistake_gets_its_own_message(name, message):
    reply = exercises.check(name, ALL[name].mistakes[message])
    assert reply.passed is False
    assert reply.text.startswith(message)


@pytest.mark.parametrize("name", ALL)
def test_an_empty_or_constant_answer_never_passes(name):
    exercise = ALL[name]
    answers = [..., None, [], "", {}, 0, 1, True, float("nan"), [0, 0], [[0, 0], [0, 0]], print]
    if isinstance(exercise, Function):
        answers += [exercise.solution(*case) for case in exercise.cases]
    elif isinstance(exercise, Construction) and np.ndim(right_answer(exercise)):
        answers += [np.full(np.shape(right_answer(exercise)), value) for value in (0, 0.5, 1)]
    for answer in answers:
        assert not exercises.check(name, answer), answer
        assert not exercises.check(name, lambda *case, answer=answer: answer), answer


@pytest.mark.parametrize("name", ALL)
def test_hints_come_one_at_a_time_and_then_point_to_the_solution(name):
    hints = ALL[name].hints
    assert len(hints) >= 2
    for given, _ in enumerate(hints, 1):
        text = exercises.hint(name, given).text
        assert [other for other in hints if other in text] == hints[:given]
    assert "solution" in exercises.hint(name, len(hints) + 1).text
    assert ALL[name].why in exercises.solution(name).text


@pytest.mark.parametrize("source", SOURCES[1:], ids=lambda path: path.stem)
def test_a_lesson_sets_several_kinds_of_exercise_in_order_and_shows_no_solution(source):
    text, names = source.read_text(encoding="utf-8"), exercises.names(int(source.name[:2]))
    assert re.findall(CHECK, text) == names
    assert len({type(ALL[name]) for name in names}) >= 3
    for name in names:
        if callable(ALL[name].solution):
            assert inspect.getsource(ALL[name].solution).split(":\n", 1)[1] not in text


def test_every_exercise_is_set_in_exactly_one_lesson():
    assert re.findall(CHECK, "".join(TEXTS)) == exercises.names()
