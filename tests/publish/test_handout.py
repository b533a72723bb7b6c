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
from bandit_teach._publish.handout.instructions import without_instructions
from bandit_teach._publish.handout.paper import as_handout
from bandit_teach._support import shipped


def handout(folder, *arguments):
    command = [lab.COMMAND, "handout", *arguments, f"--dir={folder}"]
    environment = os.environ | {"CHROMIUM": lab.CHROMIUM}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def words(path):
    return " ".join(word for page in PdfReader(path).pages for word in page.extract_text().split())


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("Look. Press **Draw again** a few times. It varies.", "Look. It varies."),
        ("Slide **η**. Then drag it below 0.", ""),
        ("Raise **T** to 2.5, and the bars fall.", "If you raise **T** to 2.5, the bars fall."),
        (
            "Drag **η** to 3.\nNow it is tight.",
            "Suppose that you move **η** to 3. Now it is tight.",
        ),
        ("Set **T** to 9, and press ▶. It ends.", "Suppose that you set **T** to 9. It ends."),
        ("Look. After that, set **T** to 9.", "Look."),
        ("Prove it, and run the cell.", "Prove it."),
        ("Replace each `...` and run the cell. Good luck.", "Good luck."),
        *((same, same) for same in ("Choose a **prior**.", "Click rates are low.", "Set $x = 1$.")),
    ],
)
def test_instructions_are_left_out_or_become_conditions(text, printed):
    assert without_instructions(text, "rounds T\nrate η") == printed


@pytest.mark.parametrize("path", shipped.notebooks(), ids=lambda path: path.stem)
def test_no_lessons_handout_asks_for_a_button_or_loses_a_formula(path, monkeypatch):
    def prose(notebook):
        return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")

    monkeypatch.setattr("bandit_teach.exercises.names", list)  # so that no proof is checked
    lesson = nbformat.read(path, 4)
    before = prose(lesson)
    as_handout(lesson, path, solutions=True)
    paragraphs = re.sub(r"(?m)^\|.*", "", prose(lesson))
    assert re.findall(r"Draw again|(?:[Pp]ress|Drag|Slide|Tick) (?:\*\*|▶).*", paragraphs) == []
    assert prose(lesson).count("$$") == before.count("$$")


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
    assert "The notebook has a game here" in text
    question = panels.leader_trap.__doc__.splitlines()[0]
    for page in PdfReader(tmp_path / "out.pdf").pages:
        on_page = " ".join(page.extract_text().split())
        assert on_page.count("Part ") == on_page.count(question)
    assert list(PdfReader(tmp_path / "out.pdf").pages[0].mediabox[2:]) == [612, 792]
