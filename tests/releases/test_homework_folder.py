"""A homework folder that an earlier release made and marked goes on working. 0.1.0 had none."""

import csv
import os
import subprocess
import sys

import nbformat
import pytest
from checkouts import unpack_release
from model_student import submission

from bandit_teach._cli import main

pytestmark = pytest.mark.homework
CANVAS = "doejane_12345_67890_exp3_ucb"


def marks(folder):
    with (folder / "exp3_ucb_marks.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def mark_by_hand(folder, student, score):
    """As Formgrader saves it."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{folder}/gradebook.db") as book:
        grade = book.find_grade("written", "exp3_ucb", "exp3_ucb", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        book.find_comment("written", "exp3_ucb", "exp3_ucb", student).manual_comment = "And (3)?"
        book.db.commit()


# Version 0.2.0 took the whole of a file's name for the id, and so gave Jane the wrong numbers.
@pytest.mark.parametrize(
    ("version", "jane", "total"), [("0.2.0", CANVAS, "9.0"), ("0.3.0", "12345", "17.0")]
)
def test_a_round_begun_with_a_release_is_finished_today(tmp_path, version, jane, total):
    release = unpack_release(version, tmp_path / "release")
    folder, downloads = tmp_path / "class", tmp_path / "downloads"
    downloads.mkdir()
    [source] = release.glob("bandit_teach/**/exp3_ucb.ipynb")
    nbformat.write(submission(source, "12345"), first := downloads / f"{CANVAS}.ipynb")
    code = "import sys; from bandit_teach._cli import main; folder, downloads = sys.argv[1:]\n"
    code += "main(['homework', 'new', folder])\n"
    code += "main(['homework', 'mark', folder, '--collect', downloads])"
    environment = os.environ | {"PYTHONPATH": str(release), "BANDIT_TEACH_PATH": "numpy"}
    subprocess.run([sys.executable, "-c", code, folder, downloads], cwd=release, env=environment)

    def today(command, *flags):
        assert main(["homework", command, str(folder), "--assignment", "exp3_ucb", *flags]) == 0
        assert marks(folder).keys() == {jane}
        return marks(folder)[jane]

    before, table = marks(folder)[jane], (folder / "exp3_ucb_marks.csv").read_bytes()
    assert before["total"] == total
    mark_by_hand(folder, jane, 2)

    after = today("report")
    assert float(after["total"]) == float(total) + 2
    assert ("gives another id" in after["note"]) == (total == "9.0")
    assert all(after[key] == before[key] for key in before.keys() - {"note", "written", "total"})
    if version == "0.2.0":  # which kept no record of whether its table was edited
        assert (folder / "exp3_ucb_marks_old1.csv").read_bytes() == table
    assert "And (3)?" in (folder / "feedback" / jane / "exp3_ucb/exp3_ucb.html").read_text("utf-8")

    # She hands in again, and is marked on the numbers that she saw.
    content, second = first.read_bytes(), first.with_name("doejane_12345_67999_exp3_ucb-1.ipynb")
    nbformat.write(submission(source, "12345", written="Better."), first.rename(second))
    after = today("mark", "--collect", str(downloads))
    assert (after["total"], after["file"]) == ("19.0", second.name)
    assert "check the hand mark for written" in after["note"]
    assert (folder / "earlier" / jane / "exp3_ucb/1.ipynb").read_bytes() == content
