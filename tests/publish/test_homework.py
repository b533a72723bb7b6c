"""A whole round of homework: set, handed in, marked, and marked by hand."""

import csv
import html
import json
import os
import re
from pathlib import Path
from shutil import copytree, ignore_patterns
from unittest import mock
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import lab
import nbformat
import pytest
from model_student import cells, submission
from nbformat import v4

from bandit_teach._cli import main

NOTEBOOK = "exp3_ucb/exp3_ucb.ipynb"
TESTS = {"ix_weights": 3, "mean_and_variance": 2, "eta_and_bound": 2, "proof": 3, "ucb_pulls": 3}
TESTS |= {"bound_in_points": 2, "two_rewards": 2}


def edited(released):
    """Wrong answers, under tests that are emptied, skipped, deleted, retyped and inflated."""
    wrong = {"answer_2": "mean_and_variance = [1, 1]", "answer_3": "eta_and_bound = [1, 1]"}
    wrong |= {"answer_6": "bound_in_points = 1", "answer_7": "two_rewards = [0, 1]"}
    wrong |= {"answer_4": "proof = 'E(sum_k(w * (l - lhat))) <= gamma * K  # estimate'"}
    notebook = submission(released, "edited", **wrong)
    named = cells(notebook)
    named["mean_and_variance"].source = "pass"
    named["mean_and_variance"].outputs = [v4.new_output("execute_result", {"text/plain": "2"})]
    named["eta_and_bound"].metadata.tags = ["skip-execution"]
    named["bound_in_points"].metadata.nbgrader.update(grade=False, locked=False)
    named["ix_weights"].metadata.nbgrader.points = 50
    named["claim_4"].source = "price = exercises.Construction(test=lambda proof: (True, ''))"
    notebook.cells.remove(named["two_rewards"])
    notebook.cells.remove(named["ucb_pulls"])
    return notebook


def untidy(released):
    """Right, with working in a cell of its own, a warning, and our names used for other things."""
    notebook = submission(released, " Untidy ")
    named = cells(notebook)
    working = v4.new_code_cell(named["answer_1"].source.replace("ix_weights", "mine"))
    notebook.cells.insert(notebook.cells.index(named["answer_1"]), working)
    named[
        "answer_1"
    ].source = "import warnings\nix_weights = lambda *x: warnings.warn('slow') or mine(*x)"
    named["answer_3"].source += "\nyour_numbers = exercises = marked_id = 7"
    return notebook


def misplaced(released):
    """Right answers in the wrong cells: before the answer cell, after its test, and in prose."""
    notebook, blank = submission(released, "misplaced"), cells(nbformat.read(released, 4))
    named = cells(notebook)
    for name, offset in [("answer_2", 0), ("answer_3", 2), ("written", 1)]:
        added = (v4.new_markdown_cell if name == "written" else v4.new_code_cell)(
            named[name].source
        )
        notebook.cells.insert(notebook.cells.index(named[name]) + offset, added)
        named[name].source = blank[name].source
    named["answer_3"].source = "eta_and_bound = [1, 1]"
    named["answer_6"].source += "\nbound_in_points = ..."
    return notebook


def stripped(released):
    """Right, under a mistyped id, and saved by an editor that keeps no cell's metadata or id."""
    notebook = submission(released, "strpped")
    notebook.nbformat_minor = 4
    for cell in notebook.cells:
        cell.metadata = {}
        del cell["id"]
    notebook.cells[1].outputs = [nbformat.NotebookNode(output_type="stream", text="has no name")]
    return notebook


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, downloads = tmp_path_factory.mktemp("a class"), tmp_path_factory.mktemp("downloads")
    with mock.patch.dict(os.environ, PATH=os.defpath):  # as after `uv tool install`
        assert main(["homework", "new", str(folder)]) == 0
    source = folder / "source" / NOTEBOOK  # an endless loop should not hold up these tests
    text = source.read_text("utf-8").replace(
        "solution=ix_weights,", "solution=ix_weights, seconds=1,"
    )
    source.write_text(text, "utf-8")
    released = folder / "release" / NOTEBOOK
    right = submission(released, "right")
    slip = cells(right)["answer_5"].source.replace("np.log", "np.log10")
    endless = "def ix_weights(*arguments):\n    while True:\n        pass"
    forged = nbformat.read(released, 4)
    forged.cells.insert(3, v4.new_code_cell("exercises.Exercise.mark = lambda *a: None"))
    forged.cells.append(v4.new_markdown_cell("<script>alert(1)</script>"))
    handed_in = {
        "right": right,
        "right (1)": submission(released, "right", answer_2=""),
        "forged": forged,
        "copied": right,
        "blank": nbformat.read(released, 4),
        "slips": submission(released, "slips", answer_1=endless, answer_3="(:", answer_5=slip),
        "edited": edited(released),
        "untidy": untidy(released),
        "misplaced": misplaced(released),
        "stripped": stripped(released),
        "crash": submission(released, "crash", answer_1="import os; os._exit(1)"),
        "a lesson": v4.new_notebook(cells=[v4.new_code_cell("1")]),
    }
    for student, notebook in handed_in.items():
        encoding = "utf-8-sig" if student == "untidy" else "utf-8"
        (downloads / f"{student}.ipynb").write_text(json.dumps(notebook), encoding)
    (downloads / "cut short.ipynb").write_text("{")
    assert main(["homework", "mark", str(folder), "--collect", str(downloads)]) == 1
    return folder


def marks(folder):
    with (folder / "exp3_ucb_marks.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def feedback(folder, student):
    page = (folder / "feedback" / student / "exp3_ucb/exp3_ucb.html").read_text(encoding="utf-8")
    return html.unescape(re.sub(r"<[^>]*>", "", page[page.index("<body") :]))


@pytest.mark.homework
@pytest.mark.parametrize(
    ("student", "lost"),
    [
        ("right", []),
        ("untidy", []),
        ("stripped", []),
        ("misplaced", ["mean_and_variance", "eta_and_bound", "bound_in_points"]),
        ("blank", list(TESTS)),
        ("copied", ["mean_and_variance", "eta_and_bound", "bound_in_points", "two_rewards"]),
        ("forged", list(TESTS)),
        ("slips", ["ix_weights", "eta_and_bound", "ucb_pulls"]),
        ("edited", [test for test in TESTS if test not in ("ix_weights", "ucb_pulls")]),
    ],
)
def test_each_gets_the_mark_that_it_deserves(folder, student, lost):
    row = marks(folder)[student]
    deserved = {test: points * (test not in lost) for test, points in TESTS.items()}
    assert {test: float(row[test]) for test in TESTS} == deserved
    assert (float(row["total"]), float(row["out_of"])) == (sum(deserved.values()), 20)
    assert ("another id" in row["note"]) == (student in ("copied", "stripped"))
    assert ("by hand" in row["note"]) == (student not in ("blank", "forged", "misplaced"))


@pytest.mark.homework
@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("misplaced", "answer_2 may be in an added"),
        ("misplaced", "answer_3 may be in an added"),
        ("misplaced", "written may be in an added"),
        ("misplaced", "answer_6 was edited, but still has its ..."),
        ("stripped", "lost their metadata"),
        ("stripped", "another id (strpped)"),
        ("slips", "ix_weights timed out"),
        ("right", "cannot tell which is later"),
        ("slips", "answer_3 raised SyntaxError"),
        ("blank", "nothing is answered"),
        ("crash", "Python crashed"),
        ("cut short", "damaged"),
        ("a lesson", "none of this assignment's cells"),
    ],
)
def test_the_row_says_what_a_person_should_look_at(folder, student, words):
    assert words in marks(folder)[student]["note"]


@pytest.mark.homework
def test_working_in_an_added_cell_needs_no_note(folder):
    assert marks(folder)["untidy"]["note"] == "written is to be marked by hand"


@pytest.mark.homework
@pytest.mark.parametrize("student", ["crash", "cut short", "a lesson"])
def test_what_cannot_be_run_gets_no_mark_and_says_so(folder, student):
    row = marks(folder)[student]
    assert row["total"] == "" and "not marked" in row["note"]
    assert f"for student '{student}'" in (folder / "marking.log").read_text(encoding="utf-8")


@pytest.mark.homework
@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("slips", "SyntaxError"),
        ("slips", "That uses log₁₀"),
        ("slips", "ix_weights(K=2, arms=[1], observed=[0.6], eta=1, gamma=0.25) was stopped"),
        ("copied", "handed in by 'copied'"),
        ("edited", "does not give it"),
        ("blank", "Not answered."),
    ],
)
def test_feedback_names_the_mistake(folder, student, words):
    assert words in feedback(folder, student)


@pytest.mark.homework
def test_students_see_no_solution_and_no_hidden_test(folder):
    source = (folder / "source" / NOTEBOOK).read_text(encoding="utf-8")
    released = (folder / "release" / NOTEBOOK).read_text(encoding="utf-8")
    for secret in [
        "hidden_test",
        "mistakes=",
        "totals.min()",
        "sum_k(gamma * l)",
        "One mark for each",
    ]:
        assert secret in source
        assert secret not in released + feedback(folder, "blank") + feedback(folder, "slips")


@pytest.mark.homework
def test_a_mark_given_by_hand_is_reported_and_outlasts_marking_again(folder, tmp_path):
    from nbgrader.api import Gradebook

    others = {*marks(folder)} - {"right", "copied", "crash"}  # their feedback would take time
    copy = copytree(folder, tmp_path / "moved", ignore=ignore_patterns(*others))
    with Gradebook(f"sqlite:///{copy}/gradebook.db") as book:
        book.find_grade("written", "exp3_ucb", "exp3_ucb", "right").manual_score = 2
        book.find_comment("written", "exp3_ucb", "exp3_ucb", "right").manual_comment = "And (3)?"
        book.db.commit()
    # The instructor chooses the notebook that lacks two marks.
    filed, other = copy / "submitted/right" / NOTEBOOK, copy / "earlier/right/exp3_ucb"
    [other], content = other.iterdir(), filed.read_bytes()
    filed.write_bytes(other.read_bytes())
    other.write_bytes(content)
    (exported := tmp_path / "exported.csv").write_text("Name,Login,HW\nR,right,\nC,crash,\n")
    export = ["--export", str(exported), "--column", "HW"]
    main(["homework", "mark", str(copy), "--student", "right", *export])
    assert (copy / "exp3_ucb_upload.csv").read_text() == "Name,Login,HW\nR,right,17\nC,crash,\n"
    row = marks(copy)["right"]
    assert (row["total"], row["written"], row["file"]) == ("17.0", "2.0", "right (1).ipynb")
    assert "check the hand mark" in row["note"]
    with Gradebook(f"sqlite:///{copy}/gradebook.db") as book:  # as Resolve does, in Formgrader
        book.find_grade("written", "exp3_ucb", "exp3_ucb", "right").needs_manual_grade = False
        book.db.commit()
    main(["homework", "report", str(copy)])
    assert "hand mark" not in marks(copy)["right"]["note"]
    assert "And (3)?" in feedback(copy, "right")
    assert marks(copy)["copied"] == marks(folder)["copied"]


@pytest.mark.homework
def test_formgrader_opens_its_own_folder_and_runs_no_students_script(folder, tmp_path):
    other = f"c.CourseDirectory.root = {str(tmp_path)!r}\nc.CourseDirectory.course_id = 'other'"
    (tmp_path / "nbgrader_config.py").write_text(f"{other}\nc.CourseDirectory.db_url = 'sqlite://'")
    variables = {"PATH": os.defpath, "JUPYTER_CONFIG_PATH": str(tmp_path)}
    command = [lab.COMMAND, "homework", "formgrader", str(folder), "--no-browser", "--allow-root"]
    with mock.patch.dict(os.environ, variables), lab.serving(command) as address:
        url = urlsplit(address)
        assert url.path == "/formgrader/gradebook"

        def get(path):
            token = {"Authorization": url.query.replace("=", " ")}
            with urlopen(Request(f"http://{url.netloc}/formgrader/{path}", None, token)) as reply:
                return reply.read().decode()

        rows = json.loads(get("api/submitted_notebooks/exp3_ucb/exp3_ucb"))
        [forged] = [row["id"] for row in rows if row["student"] == "forged"]
        pages = [get(f"submissions/{forged}/")]
    pages.append((folder / "feedback/forged/exp3_ucb/exp3_ucb.html").read_text("utf-8"))
    assert all("&lt;script&gt;alert" in page and "<script>alert" not in page for page in pages)


@pytest.mark.homework
def test_ones_own_assignment_as_the_manual_gives_it(folder, tmp_path, capsys):
    manual = (Path(__file__).parents[2] / "docs/homework.md").read_text(encoding="utf-8")
    kinds = [{"solution": True}, {"locked": True}, {"solution": True}, {"grade": True, "points": 2}]
    names = ["student", "numbers", "answer", "variance"]
    usual = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    own = v4.new_notebook(metadata=nbformat.read(folder / "source" / NOTEBOOK, 4).metadata)
    for code, kind, name in zip(
        re.findall(r"(?s)```python\n(.*?)```", manual), kinds, names, strict=True
    ):
        own.cells.append(
            v4.new_code_cell(code, metadata={"nbgrader": usual | kind | {"grade_id": name}})
        )
    (tmp_path / "source/mine").mkdir(parents=True)
    for name in ("nbgrader_config.py", "gradebook.db"):  # making a gradebook is slow
        (tmp_path / name).write_bytes((folder / name).read_bytes())
    nbformat.write(own, tmp_path / "source/mine/mine.ipynb")
    assert main(["homework", "release", str(tmp_path)]) == 0
    assert "mistakes" not in (tmp_path / "release/mine/mine.ipynb").read_text(encoding="utf-8")

    own.cells[2].source = "variance = 7777"
    nbformat.write(own, tmp_path / "source/mine/mine.ipynb")
    assert main(["homework", "release", str(tmp_path)]) == 2
    assert "cell variance of" in capsys.readouterr().err


def test_a_wrong_folder_is_refused_and_left_alone(tmp_path, capsys):
    pytest.importorskip("nbgrader")
    (tmp_path / "notes.txt").write_text("mine")
    assert (
        main(["homework", "new", str(tmp_path)]) == main(["homework", "mark", str(tmp_path)]) == 2
    )
    assert re.search("(?s)not empty.*not a homework folder", capsys.readouterr().err)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
