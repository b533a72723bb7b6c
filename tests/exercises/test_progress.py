"""`exercises.progress`, on lessons that were saved with real replies."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from bandit_teach import exercises

SHIPPED = Path(__file__).parents[2] / "notebooks"
RIGHT, WRONG = 0.15, 0.8  # for greedy_lock_in: 0.3 × 0.5
CHECK = 'exercises.check("greedy_lock_in", answer)'


def shown(reply):
    return new_output(
        "execute_result", {"text/plain": repr(reply), "text/html": reply._repr_html_()}
    )


def as_in_the_first_release(text):
    html = f'<pre style="border-left:4px solid #009988">{text}</pre>'
    return new_output("execute_result", {"text/plain": text, "text/html": html})


def save(path, source, *outputs):
    cells = [new_markdown_cell("# 2. <Mine>", id="it"), new_code_cell(source, outputs=[*outputs])]
    nbformat.write(new_notebook(cells=cells), path)


def checked(answer):
    return shown(exercises.check("greedy_lock_in", answer))


def printed(text):
    return new_output("stream", text=text)


def test_the_shipped_lessons_have_no_pass_and_each_exercise_has_a_link(monkeypatch):
    monkeypatch.chdir(SHIPPED)
    progress = exercises.progress()
    assert (progress.done, progress.notes) == ([], [])
    links = re.findall(r'href="([^"#]*)#cell-id=([^"]*)" title="(\w+)"', progress._repr_html_())
    assert [name for *_, name in links] == exercises.names()
    cells = {path.name: nbformat.read(path, 4).cells for path in SHIPPED.glob("*.ipynb")}
    for path, question, name in links:
        at = [cell.id for cell in cells[path]].index(question)
        assert any(f'check("{name}"' in cell.source for cell in cells[path][at : at + 2])


@pytest.mark.parametrize(
    ("source", "outputs", "counts"),
    [
        (CHECK, [checked(RIGHT)], True),
        ("check(name, answer)", [checked(RIGHT), shown(exercises.solution("trap_greedy"))], True),
        (CHECK, [as_in_the_first_release("✓ Correct.")], True),
        (f"print({CHECK})", [printed("✓ Correct.\n")], True),
        (CHECK, [checked(WRONG)], False),
        (CHECK, [checked(...)], False),
        (CHECK, [], False),
        (CHECK, [as_in_the_first_release("✗ No.")], False),
        (CHECK, [shown(exercises.solution("greedy_lock_in"))], False),
        (CHECK, [checked(WRONG), printed("✓ my own test\n")], False),
        (CHECK, [printed("✓ my own test\n"), new_output("error", ename="E", evalue="")], False),
        (CHECK, [shown(exercises.Number(solution=1).check(1))], False),
        (f"# {CHECK}", [printed("✓ my own test\n")], False),
        (f'{CHECK}\nexercises.check("trap_greedy", 1)', [printed("✓ Correct.\n✗ No.\n")], False),
    ],
)
def test_only_the_verdict_on_an_answer_counts(tmp_path, source, outputs, counts):
    save(tmp_path / "02_bandit_feedback.ipynb", source, *outputs)
    assert exercises.progress(tmp_path).done == ["greedy_lock_in"] * counts


def test_a_proofs_solution_is_no_pass(tmp_path):
    save(
        tmp_path / "14_a.ipynb",
        'exercises.check("prove_commit", ...)',
        shown(exercises.solution("prove_commit")),
    )
    assert exercises.progress(tmp_path).done == []


def test_the_next_exercise_follows_the_route_into_the_copy_with_the_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("01_dot_loss_game.ipynb", "02_bandit_feedback.ipynb"):
        shutil.copy(SHIPPED / name, name)
    source = f'{CHECK}\nexercises.check("trap_greedy", ...)'
    save(tmp_path / "02_my copy.ipynb", source, checked(RIGHT))
    page = exercises.progress()._repr_html_()
    assert re.search('next is <a href="02_my%20copy.ipynb#cell-id=it"[^>]*>trap_greedy<', page)
    assert "&lt;Mine&gt;" in page and "<Mine>" not in page


@pytest.mark.parametrize("damage", [b"", b"\xff{", b"[]", b'{"cells": [1]}', b'{"cells": null}'])
def test_a_damaged_or_missing_lesson_is_skipped_with_a_note(tmp_path, damage):
    save(tmp_path / "02_bandit_feedback.ipynb", CHECK, checked(RIGHT))
    (tmp_path / "04_exp3.ipynb").write_bytes(damage)
    progress = exercises.progress(str(tmp_path))
    assert progress.done == ["greedy_lock_in"]
    for text in (repr(progress), progress._repr_html_()):
        assert "04_exp3.ipynb is damaged" in text and "folder: 1, 3, 5, 6," in text


def test_a_folder_that_does_not_exist_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"no folder .*absent"):
        exercises.progress(tmp_path / "absent")


def test_in_a_browser_the_website_lists_the_work(tmp_path, monkeypatch):
    exercises.names()  # so that nothing is imported on the pretended platform
    monkeypatch.setattr("sys.platform", "emscripten")
    with pytest.raises(ValueError, match="front page"):
        exercises.progress(tmp_path)
    (tmp_path / ".progress.json").write_text(
        '[["1. A", {"x": "a.html#x", "y": "a.html#y"}, ["x"]]]'
    )
    progress = exercises.progress(tmp_path)
    assert progress.done == ["x"] and 'next is <a href="a.html#y"' in progress._repr_html_()
