"""`bandit-teach handout`, judged by what is on the PDF's pages."""

import os
import re
import subprocess

import lab
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from pypdf import PdfReader

from bandit_teach import panels
from bandit_teach._publish.handout.paper import as_handout
from bandit_teach._support import shipped


def handout(folder, *arguments):
    command = [lab.COMMAND, "handout", *arguments, f"--dir={folder}"]
    environment = os.environ | {"CHROMIUM": lab.CHROMIUM}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def words(path):
    return " ".join(word for page in PdfReader(path).pages for word in page.extract_text().split())


def prose(cells):
    return " ".join(cell.source for cell in cells if cell.cell_type == "markdown").split()


@pytest.mark.parametrize("path", shipped.notebooks(), ids=lambda path: path.stem)
def test_the_text_is_printed_as_it_was_written(path, monkeypatch):
    monkeypatch.setattr("bandit_teach.exercises.names", list)  # so that no proof is checked
    lesson = nbformat.read(path, 4)
    written = prose(c for c in lesson.cells if "screen-only" not in c.metadata.get("tags", []))
    as_handout(lesson, path, solutions=True)
    top, *rest = lesson.cells
    assert path.name in top.source
    without_its_own_top_line = re.sub(r"\*Press \*\*▶ Bring .*?\.\* ?", "", " ".join(written))
    assert prose(rest) == without_its_own_top_line.split()


def test_a_tagged_cell_is_left_out_and_code_in_the_text_stays_whole(tmp_path):
    code = "~~~text\nimport pandas\n\n# a comment\nread()\n~~~"
    tag = {"tags": ["screen-only"]}
    cells = [new_markdown_cell("Click.", metadata=tag), new_code_cell("1", metadata=tag)]
    notebook = new_notebook(cells=[*cells, new_markdown_cell(code), new_code_cell("panels.f()")])
    as_handout(notebook, tmp_path / "mine.ipynb", solutions=False)
    assert [cell.source for cell in notebook.cells[1:]] == [code, "panels.f()"]


@pytest.mark.browser
def test_a_lesson_with_its_formulas_pictures_and_solutions(tmp_path):
    done = handout(tmp_path, "5", "--solutions")
    assert done.returncode == 0, done.stderr
    assert done.stderr == ""
    path = tmp_path / "05_exp3_proof_solutions.pdf"
    text = words(path)
    lesson = nbformat.read(shipped.lesson("5"), 4).cells
    for cell in lesson:
        if cell.source.startswith("panels."):
            assert cell.outputs[0].data["text/plain"].splitlines()[0] in text
    assert text.startswith("To move the controls")
    assert "summed mix loss" in text  # a legend: the pictures are drawn, and as vectors
    assert "two factors of" in text  # a prediction's answer
    assert text.count("Solution") == sum(cell.source.count("exercises.check(") for cell in lesson)
    assert not {"$", "\\"} & set(text)
    assert b"MJXTEX" in path.read_bytes() or b"MathJax" in path.read_bytes()
    assert b"127.0.0.1" not in path.read_bytes()
    assert [round(side) for side in PdfReader(path).pages[0].mediabox[2:]] in (
        [595, 842],
        [596, 843],
    )


@pytest.mark.browser
def test_without_solutions_nothing_gives_an_answer_away(tmp_path):
    cells = [
        new_markdown_cell("Guess.\n\n<details><summary>Answer</summary>\n\nSeven.\n\n</details>"),
        new_code_cell("from bandit_teach import exercises"),
        new_code_cell('exercises.check("expected_overhead", ...)'),
        new_code_cell('exercises.solution("expected_overhead")'),
        new_code_cell('exercises.check("order_parabola", "E D F A G C")'),
        new_code_cell('exercises.check("prove_overhead", ...)'),
        new_code_cell("print(6 * 7)\n1 / 0"),
        new_code_cell("from bandit_teach import panels\npanels.play_adversary()"),
        new_code_cell("so_far = [0, 1]\npanels.play_bandit(moves=so_far)"),
        *(
            cell
            for number in range(3)
            for cell in (
                new_markdown_cell(f"## Part {number}\n\n" + "Words.\n\n" * 6),
                new_code_cell("panels.leader_trap()"),
            )
        ),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "my talk #1.ipynb")
    done = handout(tmp_path, "my talk #1.ipynb", "-o", "out.pdf", "--paper=Letter")
    assert done.returncode == 0, done.stderr
    assert "A cell failed, and the handout says so: ZeroDivisionError" in done.stderr
    text = words(tmp_path / "out.pdf")
    assert all(shown in text for shown in ("Guess.", "42", "exercises.check", "division by zero"))
    assert not any(hidden in text for hidden in ("Seven", "Answer", "2.3", "Solution", "Proved"))
    assert "never falls" in text and "Any rearranging" in text  # a proof's lines, and its facts
    assert not re.search("Not (finished|attempted) yet|Start again", text)
    assert text.count("The notebook has a game here") == 1  # the other game is under way
    question = panels.leader_trap.__doc__.splitlines()[0]
    for page in PdfReader(tmp_path / "out.pdf").pages:
        on_page = " ".join(page.extract_text().split())
        assert on_page.count("Part ") == on_page.count(question)
    assert list(PdfReader(tmp_path / "out.pdf").pages[0].mediabox[2:]) == [612, 792]
